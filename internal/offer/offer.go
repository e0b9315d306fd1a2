// Package offer works out what follows from a [resource.Spec]: whether it is valid, its tools'
// names, descriptions and schemas, and the arguments, operators and metrics that they take.
// The generator and the runtime both ask it, so they cannot disagree.
package offer

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// DefaultMaxResults is the row ceiling of a resource that declares none.
const DefaultMaxResults = 25

// AllAbilities returns one ability for each of the resource's own tools: Abilities without
// SQL, and then the name of each action.
func AllAbilities(s *resource.Spec) []resource.Ability {
	all := slices.DeleteFunc(slices.Clone(s.Abilities), func(a resource.Ability) bool { return a == resource.SQL })
	for _, action := range s.Actions {
		all = append(all, resource.Ability(action.Name))
	}
	return all
}

// Writes reports whether the ability changes records: it is create, update, delete, undo or
// the name of an action.
func Writes(a resource.Ability) bool {
	return a != resource.Get && a != resource.List && a != resource.Search && a != resource.Aggregate && a != resource.SQL
}

// Action returns the action that the ability names, or nil.
func Action(s *resource.Spec, a resource.Ability) *resource.Action {
	if i := slices.IndexFunc(s.Actions, func(action resource.Action) bool { return action.Name == string(a) }); i >= 0 {
		return &s.Actions[i]
	}
	return nil
}

// ToolName returns the name of the tool that gives the ability, which may be the
// name of an action.
func ToolName(s *resource.Spec, a resource.Ability) string {
	if a == resource.Undo {
		return "undo_change"
	}
	noun := s.Plural
	if a == resource.Get || Writes(a) {
		noun = s.Name
	}
	return prefix(s) + string(a) + "_" + noun
}

// Operators returns the filter operators that calls may use on f: all that suit
// its type if it is filterable, eq and in if it is the single key of a resource
// with a get tool, and otherwise none.
func Operators(s *resource.Spec, f *resource.Field) []Operator {
	switch {
	case f.Filterable:
		return OperatorsOfType(f)
	case s.Can(resource.Get) && len(s.Key) == 1 && s.Key[0] == f.Name:
		return []Operator{Eq, In}
	}
	return nil
}

// Measurable reports whether the aggregate tool offers sum_, avg_, min_ and max_
// of f: it is a plainly stored number, and no key or enum.
func Measurable(s *resource.Spec, f *resource.Field) bool {
	numeric := slices.Contains([]resource.Kind{resource.Int, resource.Float, resource.Decimal, resource.Duration}, f.Kind)
	plain := f.As == "" && len(f.Values) == 0 && Plain(f)
	return s.Can(resource.Aggregate) && numeric && plain && !slices.Contains(s.Key, f.Name)
}

// Groupable reports whether the aggregate tool can group by f. A list groups by
// element.
func Groupable(s *resource.Spec, f *resource.Field) bool {
	return s.Can(resource.Aggregate) && f.Filterable && (f.List || printsAsHeld(f)) && f.Method == ""
}

// GroupableNames returns the wire names of the fields that are [Groupable].
func GroupableNames(s *resource.Spec) []string {
	return FieldNames(s, func(f *resource.Field) bool { return Groupable(s, f) })
}

// An Operator is a comparison in a filter.
type Operator string

// The operators.
const (
	Eq     Operator = "eq"
	Ne     Operator = "ne"
	In     Operator = "in"
	NotIn  Operator = "not_in"
	Gt     Operator = "gt"
	Gte    Operator = "gte"
	Lt     Operator = "lt"
	Lte    Operator = "lte"
	IsNull Operator = "is_null"
	// Has holds for a list with the value, or with any of several.
	Has Operator = "has"
)

// OperatorsOfType returns the operators that suit the field's type, whether or not it
// is filterable.
func OperatorsOfType(f *resource.Field) []Operator {
	var ops []Operator
	switch {
	case f.Kind == resource.Opaque, f.Encoded && f.IsTime(), f.Method != "":
		return nil
	case f.List:
		return []Operator{Has}
	case f.Kind == resource.Bool:
		ops = []Operator{Eq, Ne}
	case f.IsTime():
		ops = []Operator{Eq, Ne, Gt, Gte, Lt, Lte}
	case f.Encoded, len(f.Values) > 0, f.Kind == resource.String, f.Kind == resource.UUID, f.Kind == resource.Custom:
		ops = []Operator{Eq, Ne, In, NotIn}
	default:
		ops = []Operator{Eq, Ne, In, NotIn, Gt, Gte, Lt, Lte}
	}
	if f.Nullable && !f.Encoded {
		ops = append(ops, IsNull)
	}
	return ops
}

// prefix returns what the resource's version puts before its names.
func prefix(s *resource.Spec) string { return strings.TrimSuffix(s.ID(), s.Name) }
