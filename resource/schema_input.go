package resource

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

type schema = jsonschema.Schema

func object() *schema { return &schema{Type: "object", Properties: map[string]*schema{}} }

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

func (s *Spec) inputSchema(a Ability) *schema {
	root := closedObject()
	for _, name := range s.Arguments(a) {
		if a == Get && slices.Contains(s.Key, name) {
			key := s.Field(name).operand()
			key.Description = s.Field(name).hint()
			property(root, name, key)
			root.Required = append(root.Required, name)
		} else {
			property(root, name, s.argument(a, name))
		}
	}
	if a == Search {
		root.Required = []string{"query"}
	}
	return root
}

func (s *Spec) argument(a Ability, name string) *schema {
	switch name {
	case "query":
		return &schema{Type: "string", Description: s.queryHint()}
	case "filter":
		return s.filterSchema()
	case "sort":
		return s.sortSchema(a)
	case "fields":
		return array(enum(s.Names(func(*Field) bool { return true })...), "Return only these; default all.")
	case "include":
		return s.includeSchema()
	case "limit":
		return &schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(s.MaxResults))}
	case "cursor":
		return &schema{Type: "string", Description: "A result's next_cursor. Repeat the other arguments."}
	case "group_by":
		return array(enum(s.Names(s.Groupable)...), "Up to 3. Leave out for one overall row.")
	case "interval":
		interval := enum(string(Day), string(Week), string(Month))
		interval.Description = "Bucket for a time in group_by, shown as its first day; default day. Weeks start on Monday. Empty buckets are left out."
		return interval
	case "time_zone":
		return &schema{Type: "string", Description: "IANA zone of buckets and of dates in filter; default UTC."}
	}
	var names []string
	for _, m := range s.Metrics() {
		// Totals of foreign keys are accepted, but are not worth a model's attention.
		if m.Function == Count || !strings.HasSuffix(m.Name, "_id") {
			names = append(names, m.Name)
		}
	}
	return array(enum(names...), "Default count. The others skip nulls.")
}

func (s *Spec) queryHint() string {
	matching := "Matches parts of words"
	if s.Search == SearchFullText {
		matching = "Matches whole words only, with no stemming"
	}
	return `Words that must all occur, "a phrase", and OR between alternatives (a b OR c = both a and b, or c). ` + matching + ", ignoring case."
}

func (s *Spec) sortSchema(a Ability) *schema {
	if a == Aggregate {
		return array(&schema{Type: "string"}, `Up to 3 names from this call's group_by or metrics; "-count" is descending. Default: by group.`)
	}
	var keys []string
	for _, name := range s.Names(func(f *Field) bool { return f.Sortable }) {
		keys = append(keys, name, "-"+name)
	}
	return array(enum(keys...), `Up to 3; "-" is descending. Nulls come last.`)
}

func (s *Spec) includeSchema() *schema {
	var names []string
	for _, inc := range s.Includes {
		names = append(names, inc.Name)
	}
	return array(enum(names...), "Related records to add to each row.")
}

func (s *Spec) filterSchema() *schema {
	filter := closedObject()
	filter.Description = "All conditions must hold."
	timed := false
	for i := range s.Fields {
		f := &s.Fields[i]
		operators := object()
		operators.Description = f.hint()
		for _, op := range s.Operators(f) {
			switch op {
			case In, NotIn:
				property(operators, string(op), array(f.operand(), ""))
			case IsNull:
				property(operators, string(op), &schema{Type: "boolean"})
			default:
				property(operators, string(op), f.operand())
			}
		}
		if len(operators.Properties) > 0 {
			property(filter, f.Name, operators)
			timed = timed || f.IsTime()
		}
	}
	if timed {
		filter.Description += " A time is RFC 3339, or YYYY-MM-DD for that whole day (UTC)."
	}
	return filter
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

// hint adds to a field's note what its JSON type does not tell.
func (f *Field) hint() string {
	form := ""
	switch {
	case f.As == AsDate:
		form = "A date."
	case f.IsTime():
		form = "A time."
	case f.Kind == Duration:
		form = "A duration, such as 1h30m."
	case f.Kind == Decimal:
		form = "A decimal."
	case f.Kind == UUID:
		form = "A uuid."
	case f.Kind == String && len(f.Values) == 0:
		form = "Exact text."
	}
	return strings.TrimSpace(f.note() + " " + form)
}
