package offer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentkit/agentkit/resource"
)

type schema = jsonschema.Schema

func object() *schema { return &schema{Type: "object", Properties: map[string]*schema{}} }

func openObject(description string) *schema { return &schema{Type: "object", Description: description} }

func closedObject() *schema {
	s := object()
	s.AdditionalProperties = &schema{Not: &schema{}}
	return s
}

func property(s *schema, name string, value *schema) {
	s.Properties[name] = value
	s.PropertyOrder = append(s.PropertyOrder, name)
}

func enum(names ...string) *schema {
	s := &schema{Type: "string"}
	for _, name := range names {
		s.Enum = append(s.Enum, name)
	}
	return s
}

func array(items *schema, description string) *schema {
	return &schema{Type: "array", Items: items, Description: description}
}

func inputSchema(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) *schema {
	root := closedObject()
	for _, name := range Arguments(s, a) {
		key := a == resource.Get && slices.Contains(s.Key, name)
		if key {
			property(root, name, givenSchema(s.Field(name)))
		} else {
			property(root, name, argumentSchema(s, a, name, related))
		}
		if key || a == resource.Search && name == "query" {
			root.Required = append(root.Required, name)
		} else if a == resource.Search && !explains(s, a) && name != "filter" {
			root.Properties[name].Description = "" // the list tool has said it
		}
	}
	return root
}

func argumentSchema(s *resource.Spec, a resource.Ability, name string, related map[string]*resource.Spec) *schema {
	switch name {
	case "query":
		return &schema{Type: "string", Description: queryHint(s)}
	case "filter":
		return filterSchema(s, a, related)
	case "sort":
		return sortSchema(s, a)
	case "fields":
		return fieldsSchema(s, related)
	case "include":
		return includeSchema(s)
	case "limit":
		return &schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(s.MaxResults))}
	case "cursor":
		return &schema{Type: "string", Description: "next_cursor; repeat the other arguments."}
	case "group_by":
		return groupBySchema(s, related)
	case "interval":
		interval := enum(string(Day), string(Week), string(Month))
		interval.Description = "Buckets a time in group_by; default day. Weeks start on Monday. Empty ones are left out."
		return interval
	case "time_zone":
		return &schema{Type: "string", Description: "IANA; default UTC."}
	case "having":
		return openObject(`Keeps groups by any metric, as in {"count": {"gt": 5}}.`)
	}
	return metricsSchema(s)
}

// unnamed reports whether a caller of this resource may lack a permission to know the fields
// of a relation's target. No schema of this resource may then tell of them.
func unnamed(s, target *resource.Spec) bool {
	return slices.ContainsFunc(target.Requires, func(p string) bool { return !slices.Contains(s.Requires, p) })
}

// targetNames returns the fields of a relation's target that match, unless they are [unnamed].
func targetNames(s *resource.Spec, target *resource.Spec, match func(*resource.Field) bool) []string {
	if unnamed(s, target) {
		return nil
	}
	return FieldNames(target, match)
}

// examplePath returns a quoted name that goes through the relation.
func examplePath(s *resource.Spec, inc resource.Include, target *resource.Spec) string {
	names := targetNames(s, target, func(f *resource.Field) bool {
		return Plain(f) && !f.Restricted && !slices.Contains(target.Key, f.Name) && !strings.HasSuffix(f.Name, "_id")
	})
	return `"` + inc.Name + "." + append(names, "FIELD")[0] + `"`
}

func fieldsSchema(s *resource.Spec, related map[string]*resource.Spec) *schema {
	hint := "Default all of " + strings.Join(FieldNames(s, func(*resource.Field) bool { return true }), ", ") + "."
	if len(s.Includes) > 0 {
		hint += " Also any related field, as in " + examplePath(s, s.Includes[0], related[s.Includes[0].Target]) + "."
	}
	return array(&schema{Type: "string"}, hint)
}

func groupBySchema(s *resource.Spec, related map[string]*resource.Spec) *schema {
	var examples []string
	for _, inc := range followedIncludes(s, related) {
		examples = append(examples, examplePath(s, inc, related[inc.Target]))
	}
	names := GroupableNames(s)
	if examples != nil {
		names = append(names, "or any related field, as in "+strings.Join(examples, ", "))
	}
	return array(&schema{Type: "string"}, "Up to 3 of "+strings.Join(names, ", ")+". Leave out for one overall row.")
}

func metricsSchema(s *resource.Spec) *schema {
	parts, totals := []string{"count (the default)"}, "sum_X, avg_X, min_X, max_X"
	if Lists(s) {
		totals += ", median_X, p90_X, p95_X, p99_X"
	}
	// Totals of foreign keys are accepted, but are not worth a model's attention.
	if numbers := FieldNames(s, func(f *resource.Field) bool { return Measurable(s, f) && !strings.HasSuffix(f.Name, "_id") }); numbers != nil {
		parts = append(parts, totals+" for X in "+strings.Join(numbers, ", "))
	}
	times := FieldNames(s, func(f *resource.Field) bool { return f.IsTime() && Plain(f) })
	if Lists(s) && times != nil {
		parts = append(parts, "min_X, max_X for "+strings.Join(times, ", "))
	}
	if Lists(s) && FieldNames(s, func(f *resource.Field) bool { return f.Filterable && !f.List }) != nil {
		parts = append(parts, "distinct_X for a field of filter")
	}
	return array(&schema{Type: "string"}, strings.Join(parts, "; ")+". All but count skip nulls.")
}

func queryHint(s *resource.Spec) string {
	matching := "Matches parts of words"
	if s.Search == resource.SearchFullText {
		matching = "Matches whole words only, with no stemming"
	}
	searched := strings.Join(FieldNames(s, func(f *resource.Field) bool { return f.Searchable }), ", ")
	return `Words that must all occur, "a phrase", OR between alternatives. ` + matching + ", ignoring case, in " + searched + "."
}

func sortSchema(s *resource.Spec, a resource.Ability) *schema {
	if a == resource.Aggregate {
		return array(&schema{Type: "string"}, `Up to 3 of this call's group_by or metrics; -count is descending.`)
	}
	var keys []string
	hint := "Up to 3; - is descending. Nulls come last."
	for i := range s.Fields {
		if f := &s.Fields[i]; f.Sortable {
			keys, hint = append(keys, f.Name, "-"+f.Name), hint+ascent(f)
		}
	}
	return array(enum(keys...), hint)
}

// ascent tells the order of an enum, which follows what is stored and not the labels.
func ascent(f *resource.Field) string {
	if len(f.Values) == 0 {
		return ""
	}
	ordered := resource.Field{Values: slices.SortedFunc(slices.Values(f.Values), func(a, b resource.Choice) int {
		x, _ := strconv.ParseFloat(a.Stored, 64)
		y, _ := strconv.ParseFloat(b.Stored, 64)
		if f.Kind == resource.Int {
			return cmp.Compare(x, y)
		}
		return strings.Compare(a.Stored, b.Stored)
	})}
	return " " + f.Name + " ascends " + strings.Join(enumLabels(&ordered), ", ") + "."
}

func includeSchema(s *resource.Spec) *schema {
	var names []string
	for _, inc := range s.Includes {
		names = append(names, inc.Name)
	}
	return array(enum(names...), "Related records to add.")
}

func operandSchema(f *resource.Field) *schema {
	switch {
	case len(f.Values) > 0:
		return enum(enumLabels(f)...)
	case f.Kind == resource.Bool:
		return &schema{Type: "boolean"}
	case f.Kind == resource.Int && f.As == "":
		return &schema{Type: "integer"}
	case f.Kind == resource.Float:
		return &schema{Type: "number"}
	}
	return &schema{Type: "string"}
}

func enumLabels(f *resource.Field) []string {
	labels := make([]string, len(f.Values))
	for i, c := range f.Values {
		labels[i] = Label(c)
	}
	return labels
}
