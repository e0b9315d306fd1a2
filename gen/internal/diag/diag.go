// Package diag holds what the generator has to say about a place in a file.
package diag

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"

	"github.com/agentkit/agentkit/internal/suggest"
)

// A Severity says whether a finding fails the command.
type Severity string

// The severities. Only Error fails.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// A Finding is one problem, or one change to a surface.
type Finding struct {
	Pos      token.Position
	Severity Severity
	// Rule is the stable id of a change or of a stale file. A mistake in a
	// declaration has none.
	Rule               string
	Widening, Breaking bool
	Message, Fix       string
}

// A List collects findings, so that one run reports them all.
type List []Finding

// Errorf adds an error. The fix may be empty.
func (l *List) Errorf(pos token.Position, fix, format string, args ...any) {
	*l = append(*l, Finding{Pos: pos, Severity: Error, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// Warnf adds a warning.
func (l *List) Warnf(pos token.Position, fix, format string, args ...any) {
	*l = append(*l, Finding{Pos: pos, Severity: Warning, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// Failed reports whether the list has an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == Error })
}

// Sorted returns the findings in source order, each once.
func (l List) Sorted() List {
	seen := map[Finding]bool{}
	l = slices.DeleteFunc(slices.Clone(l), func(f Finding) bool {
		again := seen[f]
		seen[f] = true
		return again
	})
	slices.SortStableFunc(l, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return l
}

// DidYouMean returns a fix that offers the candidate nearest to name, or
// otherwise if none is near.
func DidYouMean(name string, candidates []string, otherwise string) string {
	if near := suggest.Closest(name, candidates); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}

// Shift returns the position n bytes further along the line.
func Shift(pos token.Position, n int) token.Position {
	pos.Column += n
	return pos
}
