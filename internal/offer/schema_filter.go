package offer

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// explains reports whether the ability's tool explains the arguments that it shares with
// the resource's other tools. That is the list tool, where there is one.
func explains(s *resource.Spec, a resource.Ability) bool {
	return a == resource.List || !s.Can(resource.List)
}

// filterSchema is an open object, with its grammar in words. The words are in the schema
// because a catalog's search clips descriptions, and a server's instructions often never
// reach the model. No member is declared, or a strict client would forbid all others.
func filterSchema(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) *schema {
	form := "{NAME: {OP: value}}. OP: " + operatorNames(s) + "."
	if explains(s, a) {
		return openObject(form + " " + filterRules(s) + " " + filterNames(s, a, related))
	}
	if form = "As in " + ToolName(s, resource.List) + ": " + form; a == resource.Aggregate {
		form += " " + filterNames(s, a, related)
	}
	return openObject(form)
}

// followedIncludes returns the relations that filters and groups may go through.
func followedIncludes(s *resource.Spec, related map[string]*resource.Spec) []resource.Include {
	return slices.DeleteFunc(slices.Clone(s.Includes), func(inc resource.Include) bool { return !Follows(s, inc, related[inc.Target]) })
}

// takes returns a test of whether a filter can apply the operator to a field.
func takes(s *resource.Spec, op Operator) func(*resource.Field) bool {
	return func(f *resource.Field) bool { return slices.Contains(Operators(s, f), op) }
}

func operatorNames(s *resource.Spec) string {
	names := []string{string(Eq)}
	for _, op := range []Operator{Ne, In, NotIn, Gt, Gte, Lt, Lte, IsNull, Has} {
		if FieldNames(s, takes(s, op)) != nil {
			names = append(names, string(op))
		}
	}
	return strings.Join(names, ", ")
}

// filterRules returns the rules that this resource's fields have a use for.
func filterRules(s *resource.Spec) string {
	rules := []string{"All must hold."}
	if Lists(s) {
		rules = []string{`All must hold. "or": [filters] holds if any does.`}
	}
	ranged := takes(s, Gt)
	if FieldNames(s, func(f *resource.Field) bool { return f.Nullable && ranged(f) }) != nil {
		rules = append(rules, "Ranges skip nulls.")
	}
	if Lists(s) && len(FieldNames(s, ranged)) > 1 {
		rules = append(rules, `A value may be {"field": NAME}.`)
	}
	if FieldNames(s, func(f *resource.Field) bool { return f.IsTime() && ranged(f) }) != nil {
		rules = append(rules, "A time or date is RFC 3339, now, now-7d, now+12h (min, h, d, w, mo, y), or a whole period, "+
			"which eq matches: YYYY-MM-DD, today, yesterday, or this_, last_ or next_ with week (from Monday), month or year.")
	}
	return strings.Join(rules, " ")
}

// filterNames lists the fields and relations of a filter.
func filterNames(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) string {
	var names []string
	add := func(name, values string, explanation ...string) {
		if !explains(s, a) {
			explanation = nil
		}
		names = append(names, annotate(name, append([]string{values}, explanation...)...))
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; len(Operators(s, f)) > 0 {
			add(f.Name, strings.Join(enumLabels(f), "|"), filterForm(f), fieldNote(f))
		}
	}
	for _, inc := range followedIncludes(s, related) {
		add(inc.Name, "", relationForm(s, inc, related[inc.Target]))
	}
	return "NAME: " + strings.Join(names, ", ") + "."
}

func filterForm(f *resource.Field) string {
	switch {
	case !f.Filterable:
		return "eq or in"
	case f.List:
		return "a list; has matches any of the values"
	case len(f.Values) > 0:
		return ""
	case f.As == resource.AsDate:
		return "date"
	case f.IsTime():
		return "time"
	case f.Kind == resource.Duration:
		return "duration, such as 1h30m"
	case f.Kind == resource.String, f.Kind == resource.Custom:
		return "exact text"
	}
	return string(f.Kind)
}

func relationForm(s *resource.Spec, inc resource.Include, target *resource.Spec) string {
	filter := "a filter"
	names := targetNames(s, target, func(f *resource.Field) bool { return len(Operators(target, f)) > 0 })
	if names != nil {
		filter += " by " + strings.Join(names, ", ")
	}
	if inc.Many {
		return `{"some" or "none": {} or ` + filter + "}"
	}
	return filter
}
