package resource

import (
	"slices"
	"strings"
)

// filterSchema spells the filter out in one tool of a resource. Where that is the list
// tool, the others name the fields and refer to it.
func (s *Spec) filterSchema(a Ability, related map[string]*Spec) *schema {
	if a != List && s.Can(List) {
		return &schema{Type: "object", Description: s.filterSummary(related)}
	}
	filter := object()
	filter.Description = s.filterHint()
	for i := range s.Fields {
		if f := &s.Fields[i]; len(s.Operators(f)) > 0 {
			property(filter, f.Name, s.conditionSchema(f))
		}
	}
	for _, inc := range s.Includes {
		if target := related[inc.Target]; s.Follows(inc, target) {
			property(filter, inc.Name, s.relationSchema(inc, target))
		}
	}
	if s.Lists() && filter.Properties["or"] == nil {
		property(filter, "or", array(&schema{Type: "object"}, "Filters like this one, of which one must hold."))
	}
	return filter
}

func (s *Spec) filterSummary(related map[string]*Spec) string {
	var names []string
	for i := range s.Fields {
		if f := &s.Fields[i]; len(f.Values) > 0 && f.Filterable {
			names = append(names, f.Name+" ("+strings.Join(f.labels(), "|")+")")
		} else if len(s.Operators(f)) > 0 {
			names = append(names, f.Name)
		}
	}
	for _, inc := range s.Includes {
		if s.Follows(inc, related[inc.Target]) {
			names = append(names, inc.Name)
		}
	}
	return "The filter of " + s.ToolName(List) + `, as in {NAME: {"eq": …}}, by ` + strings.Join(names, ", ") + "."
}

func (s *Spec) filterHint() string {
	hint := "All conditions must hold."
	some := func(match func(*Field) bool) bool {
		return s.Names(func(f *Field) bool { return f.Filterable && match(f) }) != nil
	}
	ranged := func(f *Field) bool { return slices.Contains(f.Operators(), Gt) }
	if some(func(f *Field) bool { return f.Nullable && ranged(f) }) {
		hint += " Ranges skip nulls; to keep them, add is_null in an or."
	}
	if s.Lists() && len(s.Names(func(f *Field) bool { return f.Filterable && ranged(f) })) > 1 {
		hint += ` Compare two fields with {"gt": {"field": NAME}}.`
	}
	if some((*Field).IsTime) {
		hint += " A time or date is RFC 3339, now, now-7d or now+12h (min, h, d, w, mo, y), or a whole period, which eq matches: YYYY-MM-DD, today, yesterday, this_week, last_month, last_year, …."
	}
	return hint
}

func (s *Spec) conditionSchema(f *Field) *schema {
	condition, operators := object(), s.Operators(f)
	condition.Description = f.hint()
	for _, op := range operators {
		operand := f.operand()
		if op != operators[0] {
			operand.Enum = nil // the first has listed them
		}
		switch op {
		case In, NotIn, Has:
			operand = array(operand, "")
		case IsNull:
			operand = &schema{Type: "boolean"}
		}
		property(condition, string(op), operand)
	}
	return condition
}

func (s *Spec) relationSchema(inc Include, target *Spec) *schema {
	fields := ""
	if names := s.targetNames(target, func(f *Field) bool { return len(target.Operators(f)) > 0 }); names != nil {
		fields = ", by " + strings.Join(names, ", ")
	}
	if !inc.Many {
		return &schema{Type: "object", Description: "A filter on the related " + strings.ReplaceAll(target.Name, "_", " ") + fields + "."}
	}
	quantified := object()
	quantified.Description = "Filters on the related " + strings.ReplaceAll(target.Plural, "_", " ") + fields + "; {} is any."
	property(quantified, "some", &schema{Type: "object"})
	property(quantified, "none", &schema{Type: "object"})
	return quantified
}
