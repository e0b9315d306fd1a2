package resource

import (
	"slices"
	"strings"
)

// MostLinks is how many targets of one relation a call may link, and how many it may unlink.
const MostLinks = 100

// Settable returns the wire names of the fields that the write may set.
func (s *Spec) Settable(a Ability) []string {
	return s.Names(func(f *Field) bool { return a == Create && f.Creatable || a == Update && f.Updatable })
}

// Clearable returns the wire names of the fields that the write may make null.
func (s *Spec) Clearable(a Ability) []string {
	return s.Names(func(f *Field) bool { return a == Update && f.Updatable && f.Nullable && !f.Required })
}

// Children returns the indexes of the includes whose records the write may create.
func (s *Spec) Children(a Ability) []int { return s.written(a, false) }

// Links returns the indexes of the includes whose links the write may change.
func (s *Spec) Links(a Ability) []int { return s.written(a, true) }

func (s *Spec) written(a Ability, joined bool) (includes []int) {
	for i, inc := range s.Includes {
		if inc.Joined == joined && (a == Create && inc.Creatable || a == Update && inc.Updatable) {
			includes = append(includes, i)
		}
	}
	return includes
}

// IncludeNames returns the wire names of the includes with these indexes.
func (s *Spec) IncludeNames(includes []int) (names []string) {
	for _, i := range includes {
		names = append(names, s.Includes[i].Name)
	}
	return names
}

// Settable returns the wire names of the fields that a call may give a child, whose spec is target.
func (inc Include) Settable(target *Spec) []string {
	fills := strings.Split(inc.Fills, ",")
	return slices.DeleteFunc(target.Settable(Create), func(name string) bool { return slices.Contains(fills, name) })
}

// MostRecords returns how many records one call of the write may name.
func (s *Spec) MostRecords(a Ability) int {
	if action := s.Action(a); action != nil && action.NoTransaction {
		return 1
	}
	return max(s.MaxWrites, 1)
}

// Expectable reports whether a write's expect argument may name f: it is
// filterable, or it is updatable and stored as it prints.
func (s *Spec) Expectable(f *Field) bool {
	return (f.Filterable || f.Updatable && f.printsAsHeld()) && len(f.Operators()) > 0
}

func (s *Spec) writeArguments(a Ability) []string {
	if a == Undo {
		return []string{"change", "dry_run", "request_id"}
	}
	var names []string
	if a != Create {
		names = slices.Clone(s.Key)
	}
	if a != Create && len(s.Key) > 1 && s.MostRecords(a) > 1 {
		names = append(names, "keys")
	}
	if action := s.Action(a); action != nil {
		for _, input := range action.Inputs {
			names = append(names, input.Name)
		}
	}
	if s.Settable(a) != nil || s.Children(a) != nil {
		if names = append(names, "set"); a == Create {
			names = append(names, "records")
		}
	}
	if s.Clearable(a) != nil {
		names = append(names, "clear")
	}
	if s.Links(a) != nil {
		if names = append(names, "link"); a == Update {
			names = append(names, "unlink")
		}
	}
	if a != Create {
		names = append(names, "expect")
	}
	return append(names, "dry_run", "request_id")
}
