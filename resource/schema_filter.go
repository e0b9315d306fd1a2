package resource

import (
	"slices"
	"strings"
)

// explains reports whether the ability's tool explains the arguments that it shares with
// the resource's other tools. That is the list tool, where there is one.
func (s *Spec) explains(a Ability) bool { return a == List || !s.Can(List) }

// filterSchema is an open object, with its grammar in words. The words are in the schema
// because a catalog's search clips descriptions, and a server's instructions often never
// reach the model. No member is declared, or a strict client would forbid all others.
func (s *Spec) filterSchema(a Ability, related map[string]*Spec) *schema {
	form := "{NAME: {OP: value}}. OP: " + s.operatorNames() + "."
	if s.explains(a) {
		return openObject(form + " " + s.filterRules() + " " + s.filterNames(a, related))
	}
	if form = "As in " + s.ToolName(List) + ": " + form; a == Aggregate {
		form += " " + s.filterNames(a, related)
	}
	return openObject(form)
}

// followed returns the relations that filters and groups may go through.
func (s *Spec) followed(related map[string]*Spec) []Include {
	return slices.DeleteFunc(slices.Clone(s.Includes), func(inc Include) bool { return !s.Follows(inc, related[inc.Target]) })
}

// takes returns a test of whether a filter can apply the operator to a field.
func (s *Spec) takes(op Operator) func(*Field) bool {
	return func(f *Field) bool { return slices.Contains(s.Operators(f), op) }
}

func (s *Spec) operatorNames() string {
	names := []string{string(Eq)}
	for _, op := range []Operator{Ne, In, NotIn, Gt, Gte, Lt, Lte, IsNull, Has} {
		if s.Names(s.takes(op)) != nil {
			names = append(names, string(op))
		}
	}
	return strings.Join(names, ", ")
}

// filterRules returns the rules that this resource's fields have a use for.
func (s *Spec) filterRules() string {
	rules := []string{"All must hold."}
	if s.Lists() {
		rules = []string{`All must hold. "or": [filters] holds if any does.`}
	}
	ranged := s.takes(Gt)
	if s.Names(func(f *Field) bool { return f.Nullable && ranged(f) }) != nil {
		rules = append(rules, "Ranges skip nulls.")
	}
	if s.Lists() && len(s.Names(ranged)) > 1 {
		rules = append(rules, `A value may be {"field": NAME}.`)
	}
	if s.Names(func(f *Field) bool { return f.IsTime() && ranged(f) }) != nil {
		rules = append(rules, "A time or date is RFC 3339, now, now-7d, now+12h (min, h, d, w, mo, y), or a whole period, "+
			"which eq matches: YYYY-MM-DD, today, yesterday, or this_, last_ or next_ with week (from Monday), month or year.")
	}
	return strings.Join(rules, " ")
}

// filterNames lists the fields and relations of a filter.
func (s *Spec) filterNames(a Ability, related map[string]*Spec) string {
	var names []string
	add := func(name, values string, explanation ...string) {
		if !s.explains(a) {
			explanation = nil
		}
		names = append(names, annotate(name, append([]string{values}, explanation...)...))
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; len(s.Operators(f)) > 0 {
			add(f.Name, strings.Join(f.labels(), "|"), f.filterForm(), f.note())
		}
	}
	for _, inc := range s.followed(related) {
		add(inc.Name, "", s.relationForm(inc, related[inc.Target]))
	}
	return "NAME: " + strings.Join(names, ", ") + "."
}

func (f *Field) filterForm() string {
	switch {
	case !f.Filterable:
		return "eq or in"
	case f.List:
		return "a list; has matches any of the values"
	case len(f.Values) > 0:
		return ""
	case f.As == AsDate:
		return "date"
	case f.IsTime():
		return "time"
	case f.Kind == Duration:
		return "duration, such as 1h30m"
	case f.Kind == String, f.Kind == Custom:
		return "exact text"
	}
	return string(f.Kind)
}

func (s *Spec) relationForm(inc Include, target *Spec) string {
	filter := "a filter"
	if names := s.targetNames(target, func(f *Field) bool { return len(target.Operators(f)) > 0 }); names != nil {
		filter += " by " + strings.Join(names, ", ")
	}
	if inc.Many {
		return `{"some" or "none": {} or ` + filter + "}"
	}
	return filter
}
