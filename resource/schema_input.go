package resource

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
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

func (s *Spec) inputSchema(a Ability, related map[string]*Spec) *schema {
	root := closedObject()
	for _, name := range s.Arguments(a) {
		key := a == Get && slices.Contains(s.Key, name)
		if key {
			property(root, name, s.Field(name).given())
		} else {
			property(root, name, s.argument(a, name, related))
		}
		if key || a == Search && name == "query" {
			root.Required = append(root.Required, name)
		} else if a == Search && !s.explains(a) && name != "filter" {
			root.Properties[name].Description = "" // the list tool has said it
		}
	}
	return root
}

func (s *Spec) argument(a Ability, name string, related map[string]*Spec) *schema {
	switch name {
	case "query":
		return &schema{Type: "string", Description: s.queryHint()}
	case "filter":
		return s.filterSchema(a, related)
	case "sort":
		return s.sortSchema(a)
	case "fields":
		return s.fieldsSchema(related)
	case "include":
		return s.includeSchema()
	case "limit":
		return &schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(s.MaxResults))}
	case "cursor":
		return &schema{Type: "string", Description: "next_cursor; repeat the other arguments."}
	case "group_by":
		return s.groupBySchema(related)
	case "interval":
		interval := enum(string(Day), string(Week), string(Month))
		interval.Description = "Buckets a time in group_by; default day. Weeks start on Monday. Empty ones are left out."
		return interval
	case "time_zone":
		return &schema{Type: "string", Description: "IANA; default UTC."}
	case "having":
		return openObject(`Keeps groups by any metric, as in {"count": {"gt": 5}}.`)
	}
	return s.metricsSchema()
}

// targetNames returns the fields of a relation's target that match, unless a caller of this
// resource may lack a permission to know them.
func (s *Spec) targetNames(target *Spec, match func(*Field) bool) []string {
	if slices.ContainsFunc(target.Requires, func(p string) bool { return !slices.Contains(s.Requires, p) }) {
		return nil
	}
	return target.Names(match)
}

// example returns a quoted name that goes through the relation.
func (s *Spec) example(inc Include, target *Spec) string {
	names := s.targetNames(target, func(f *Field) bool {
		return f.Plain() && !f.Restricted && !slices.Contains(target.Key, f.Name) && !strings.HasSuffix(f.Name, "_id")
	})
	return `"` + inc.Name + "." + append(names, "FIELD")[0] + `"`
}

func (s *Spec) fieldsSchema(related map[string]*Spec) *schema {
	hint := "Default all of " + strings.Join(s.Names(func(*Field) bool { return true }), ", ") + "."
	if len(s.Includes) > 0 {
		hint += " Also any related field, as in " + s.example(s.Includes[0], related[s.Includes[0].Target]) + "."
	}
	return array(&schema{Type: "string"}, hint)
}

func (s *Spec) groupBySchema(related map[string]*Spec) *schema {
	var examples []string
	for _, inc := range s.followed(related) {
		examples = append(examples, s.example(inc, related[inc.Target]))
	}
	names := s.Names(s.Groupable)
	if examples != nil {
		names = append(names, "or any related field, as in "+strings.Join(examples, ", "))
	}
	return array(&schema{Type: "string"}, "Up to 3 of "+strings.Join(names, ", ")+". Leave out for one overall row.")
}

func (s *Spec) metricsSchema() *schema {
	parts, totals := []string{"count (the default)"}, "sum_X, avg_X, min_X, max_X"
	if s.Lists() {
		totals += ", median_X, p90_X, p95_X, p99_X"
	}
	// Totals of foreign keys are accepted, but are not worth a model's attention.
	if numbers := s.Names(func(f *Field) bool { return s.Measurable(f) && !strings.HasSuffix(f.Name, "_id") }); numbers != nil {
		parts = append(parts, totals+" for X in "+strings.Join(numbers, ", "))
	}
	if times := s.Names(func(f *Field) bool { return f.IsTime() && f.Plain() }); s.Lists() && times != nil {
		parts = append(parts, "min_X, max_X for "+strings.Join(times, ", "))
	}
	if s.Lists() && s.Names(func(f *Field) bool { return f.Filterable && !f.List }) != nil {
		parts = append(parts, "distinct_X for a field of filter")
	}
	return array(&schema{Type: "string"}, strings.Join(parts, "; ")+". All but count skip nulls.")
}

func (s *Spec) queryHint() string {
	matching := "Matches parts of words"
	if s.Search == SearchFullText {
		matching = "Matches whole words only, with no stemming"
	}
	searched := strings.Join(s.Names(func(f *Field) bool { return f.Searchable }), ", ")
	return `Words that must all occur, "a phrase", OR between alternatives. ` + matching + ", ignoring case, in " + searched + "."
}

func (s *Spec) sortSchema(a Ability) *schema {
	if a == Aggregate {
		return array(&schema{Type: "string"}, `Up to 3 of this call's group_by or metrics; -count is descending.`)
	}
	var keys []string
	hint := "Up to 3; - is descending. Nulls come last."
	for i := range s.Fields {
		if f := &s.Fields[i]; f.Sortable {
			keys, hint = append(keys, f.Name, "-"+f.Name), hint+f.ascent()
		}
	}
	return array(enum(keys...), hint)
}

// ascent tells the order of an enum, which follows what is stored and not the labels.
func (f *Field) ascent() string {
	if len(f.Values) == 0 {
		return ""
	}
	ordered := Field{Values: slices.SortedFunc(slices.Values(f.Values), func(a, b Choice) int {
		x, _ := strconv.ParseFloat(a.Stored, 64)
		y, _ := strconv.ParseFloat(b.Stored, 64)
		if f.Kind == Int {
			return cmp.Compare(x, y)
		}
		return strings.Compare(a.Stored, b.Stored)
	})}
	return " " + f.Name + " ascends " + strings.Join(ordered.labels(), ", ") + "."
}

func (s *Spec) includeSchema() *schema {
	var names []string
	for _, inc := range s.Includes {
		names = append(names, inc.Name)
	}
	return array(enum(names...), "Related records to add.")
}

func (f *Field) operand() *schema {
	switch {
	case len(f.Values) > 0:
		return enum(f.labels()...)
	case f.Kind == Bool:
		return &schema{Type: "boolean"}
	case f.Kind == Int && f.As == "":
		return &schema{Type: "integer"}
	case f.Kind == Float:
		return &schema{Type: "number"}
	}
	return &schema{Type: "string"}
}

func (f *Field) labels() []string {
	labels := make([]string, len(f.Values))
	for i, c := range f.Values {
		labels[i] = c.Wire()
	}
	return labels
}
