package offer

import (
	"slices"

	"github.com/agentkit/agentkit/resource"
)

// A result is described, not constrained: no field is required, since fields and
// restricted leave some out, and no enum is given, since a column can hold more
// than was declared.
func outputSchema(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) *schema {
	var result *schema
	switch a {
	case resource.Aggregate:
		result = listOf(groupSchema(s))
		property(result, "next_cursor", &schema{Type: "string"})
	case resource.Get:
		result = object()
		property(result, "row", orNull(rowSchema(s, related)))
		property(result, "note", &schema{Type: "string"})
		result.Required = []string{"row"}
	default:
		result = listOf(rowSchema(s, related))
		property(result, "next_cursor", &schema{Type: "string"})
	}
	property(result, "clipped", array(&schema{Type: "string"}, ""))
	return result
}

func listOf(row *schema) *schema {
	list := object()
	property(list, "rows", array(row, ""))
	property(list, "denied", &schema{Type: "integer"})
	property(list, "truncated", &schema{Type: "boolean"})
	property(list, "note", &schema{Type: "string"})
	list.Required = []string{"rows", "truncated"}
	return list
}

// rowSchema leaves the includes out if related is nil.
func rowSchema(s *resource.Spec, related map[string]*resource.Spec) *schema {
	row := object()
	for i := range s.Fields {
		f := &s.Fields[i]
		if f.List {
			property(row, f.Name, orNull(array(printedSchema(f, true), "")))
		} else {
			property(row, f.Name, printedSchema(f, f.Nullable))
		}
	}
	for _, inc := range s.Includes {
		target, nested := related[inc.Target], object()
		if target == nil {
			continue
		}
		if targetNames(s, target, func(*resource.Field) bool { return true }) != nil {
			nested = rowSchema(target, nil)
		}
		if inc.Many {
			property(row, inc.Name, listOf(nested))
		} else {
			property(row, inc.Name, orNull(nested))
		}
	}
	return row
}

// groupSchema leaves out the fields of related records and the rarer metrics, which
// would be most of it.
func groupSchema(s *resource.Spec) *schema {
	row := object()
	for i := range s.Fields {
		if f := &s.Fields[i]; Groupable(s, f) {
			property(row, f.Name, printedSchema(f, f.Nullable || f.List))
		}
	}
	for _, m := range Metrics(s) {
		switch f := s.Fields[m.Field]; {
		case row.Properties[m.Name] != nil:
			row.Properties[m.Name] = anyOf("string", "number", "boolean", "null") // a field has the same name
		case m.Function == Count:
			property(row, m.Name, &schema{Type: "integer"})
		case f.IsTime(), !slices.Contains([]Function{Sum, Avg, Min, Max}, m.Function):
		case m.Function == Avg && f.Kind == resource.Int:
			property(row, m.Name, anyOf("number", "null"))
		default:
			property(row, m.Name, printedSchema(&f, true))
		}
	}
	return row
}

// printedSchema describes the field in a result. Integers beyond 2^53, NaN and the
// infinities print as strings.
func printedSchema(f *resource.Field, nullable bool) *schema {
	types := []string{"string"}
	switch {
	case len(f.Values) > 0, f.As != "":
	case f.Kind == resource.Custom, f.Kind == resource.Opaque:
		return anyOf("string", "number", "boolean", "null")
	case f.Kind == resource.Bool:
		types = []string{"boolean"}
	case f.Kind == resource.Int:
		types = []string{"integer", "string"}
	case f.Kind == resource.Float:
		types = []string{"number", "string"}
	}
	if nullable {
		types = append(types, "null")
	}
	return anyOf(types...)
}

func anyOf(types ...string) *schema {
	if len(types) == 1 {
		return &schema{Type: types[0]}
	}
	s := &schema{}
	for _, t := range types {
		s.AnyOf = append(s.AnyOf, &schema{Type: t})
	}
	return s
}

func orNull(s *schema) *schema { return &schema{AnyOf: []*schema{s, {Type: "null"}}} }
