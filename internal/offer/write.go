package offer

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// MostLinks is how many targets of one relation a call may link, and how many it may unlink.
const MostLinks = 100

// Settable returns the wire names of the fields that the write may set.
func Settable(s *resource.Spec, a resource.Ability) []string {
	return FieldNames(s, func(f *resource.Field) bool {
		return a == resource.Create && f.Creatable || a == resource.Update && f.Updatable
	})
}

// Clearable returns the wire names of the fields that the write may make null.
func Clearable(s *resource.Spec, a resource.Ability) []string {
	return FieldNames(s, func(f *resource.Field) bool {
		return a == resource.Update && f.Updatable && f.Nullable && !f.Required
	})
}

// Children returns the indexes of the includes whose records the write may create.
func Children(s *resource.Spec, a resource.Ability) []int { return writtenIncludes(s, a, false) }

// Links returns the indexes of the includes whose links the write may change.
func Links(s *resource.Spec, a resource.Ability) []int { return writtenIncludes(s, a, true) }

func writtenIncludes(s *resource.Spec, a resource.Ability, joined bool) (includes []int) {
	for i, inc := range s.Includes {
		if inc.Joined == joined && (a == resource.Create && inc.Creatable || a == resource.Update && inc.Updatable) {
			includes = append(includes, i)
		}
	}
	return includes
}

// IncludeNames returns the wire names of the includes with these indexes.
func IncludeNames(s *resource.Spec, includes []int) (names []string) {
	for _, i := range includes {
		names = append(names, s.Includes[i].Name)
	}
	return names
}

// SettableInChild returns the wire names of the fields that a call may give a child, whose spec is target.
func SettableInChild(inc resource.Include, target *resource.Spec) []string {
	fills := strings.Split(inc.Fills, ",")
	return slices.DeleteFunc(Settable(target, resource.Create), func(n string) bool { return slices.Contains(fills, n) })
}

// MostRecords returns how many records one call of the write may name.
func MostRecords(s *resource.Spec, a resource.Ability) int {
	if action := Action(s, a); action != nil && action.NoTransaction {
		return 1
	}
	return max(s.MaxWrites, 1)
}

// Expectable reports whether a write's expect argument may name f: it is
// filterable, or it is updatable and stored as it prints.
func Expectable(s *resource.Spec, f *resource.Field) bool {
	return (f.Filterable || f.Updatable && printsAsHeld(f)) && len(OperatorsOfType(f)) > 0
}

func expectableNames(s *resource.Spec) []string {
	return FieldNames(s, func(f *resource.Field) bool { return Expectable(s, f) })
}

func writeArguments(s *resource.Spec, a resource.Ability) []string {
	if a == resource.Undo {
		return []string{"change", "dry_run", "request_id"}
	}
	var names []string
	if a != resource.Create {
		names = slices.Clone(s.Key)
	}
	if a != resource.Create && len(s.Key) > 1 && MostRecords(s, a) > 1 {
		names = append(names, "keys")
	}
	if action := Action(s, a); action != nil {
		for _, input := range action.Inputs {
			names = append(names, input.Name)
		}
	}
	if Settable(s, a) != nil || Children(s, a) != nil {
		if names = append(names, "set"); a == resource.Create {
			names = append(names, "records")
		}
	}
	if Clearable(s, a) != nil {
		names = append(names, "clear")
	}
	if Links(s, a) != nil {
		if names = append(names, "link"); a == resource.Update {
			names = append(names, "unlink")
		}
	}
	if a != resource.Create {
		names = append(names, "expect")
	}
	return append(names, "dry_run", "request_id")
}
