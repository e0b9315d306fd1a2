package dialect

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// unaccented returns the ASCII letter beneath an accented one, and any other character as it is.
func unaccented(r rune) rune {
	if parts := norm.NFD.String(string(r)); unicode.IsLetter(r) && parts[0] <= unicode.MaxASCII {
		return rune(parts[0])
	}
	return r
}

// accented has the Latin letters that are written over each ASCII one.
var accented = sync.OnceValue(func() map[rune]string {
	letters := map[rune]string{}
	for r := 'À'; r <= 'ỿ'; r++ {
		if base := unaccented(r); base != r {
			letters[base] += string(r)
		}
	}
	return letters
})

// anySpelling returns the GLOB pattern for values that contain an unaccented text, in any
// case and with any accents. It is empty if the text has only one spelling.
func anySpelling(text string) string {
	pattern, varies := "*", false
	for _, r := range text {
		class := string(r) + accented()[r]
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			class, varies = class+string(other)+accented()[other], true
		}
		if class != string(r) || strings.ContainsRune("*?[", r) {
			class = "[" + class + "]"
		}
		pattern += class
	}
	if !varies {
		return ""
	}
	return pattern + "*"
}
