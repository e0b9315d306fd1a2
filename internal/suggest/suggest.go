// Package suggest finds the name that someone probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work that one hostile name can cause.
const longest = 200

// Closest returns the candidate nearest to name, ignoring case and underscores,
// or "" if none is near. Ties go to the earliest.
func Closest(name string, candidates []string) string {
	if len(name) > longest {
		return ""
	}
	name = fold(name)
	best, limit := "", min(len(name)/3+1, len(name)-1, 3)+1
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(name, fold(c)); d < limit {
			best, limit = c, d
		}
	}
	return best
}

func fold(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
