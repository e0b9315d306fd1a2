package review

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/page"
)

// summarise gives a phrase for each kind of record in the change, and for what is done to it.
func (l *Ledger) summarise(c runtime.Change) string {
	var phrases []string
	for rest := slices.Clone(c.Records); len(rest) > 0; {
		first := rest[0]
		var alike []runtime.RecordChange
		rest = slices.DeleteFunc(rest, func(r runtime.RecordChange) bool {
			if r.Resource != first.Resource || r.Ability != first.Ability {
				return false
			}
			alike = append(alike, r)
			return true
		})
		phrases = append(phrases, cmp.Or(verb(alike), "run “"+c.Tool+"” on")+" "+l.count(first.Resource, len(alike)))
	}
	return cmp.Or(and(phrases), "run “"+c.Tool+"”")
}

func (l *Ledger) count(id string, n int) string {
	spec := l.specs[id]
	switch {
	case spec == nil:
		return page.Plural(n, "record")
	case n == 1:
		return "1 " + words(spec.Name)
	}
	return page.Count(n) + " " + words(spec.Plural)
}

// verb is empty for the records of a tool that the application no longer has.
func verb(records []runtime.RecordChange) string {
	switch ability := records[0].Ability; ability {
	case "", resource.Create, resource.Delete:
		return string(ability)
	case resource.Update:
		return updateVerb(records)
	case resource.Undo:
		return "undo a change to"
	default:
		return "run “" + words(string(ability)) + "” on"
	}
}

// An agent chooses the values, so only one that cannot pass for more of the sentence stands in it.
var plainValue = regexp.MustCompile(`^"?[\w.-]{1,30}"?$`)

// updateVerb names the fields only if that is the whole truth about every record.
func updateVerb(records []runtime.RecordChange) string {
	const mostNames = 3
	fields, sameValues := records[0].Fields, true
	for _, r := range records {
		sameNames := slices.EqualFunc(r.Fields, fields, func(a, b runtime.FieldChange) bool {
			sameValues = sameValues && bytes.Equal(a.To, b.To)
			return a.Name == b.Name
		})
		if r.Withheld || !sameNames || len(fields) == 0 || len(fields) > mostNames {
			return "change"
		}
	}
	if len(fields) == 1 && sameValues && plainValue.Match(fields[0].To) {
		return "set " + words(fields[0].Name) + " to " + value(fields[0].To) + " on"
	}
	var names []string
	for _, f := range fields {
		names = append(names, words(relationOf(f.Name)))
	}
	return "change " + and(slices.Compact(names)) + " of"
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func and(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
