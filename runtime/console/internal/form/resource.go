package form

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A Resource is what a generated tool exposes, and what its includes lead to.
type Resource struct {
	Spec *resource.Spec
	// Related has the target of each include, by the include's name.
	Related map[string]*resource.Spec
}

// refine rebuilds from the spec the controls whose schema is in words.
func (r *Resource) refine(controls []*Control, values url.Values) {
	writes := slices.ContainsFunc(controls, func(c *Control) bool { return c.Name == "request_id" })
	for _, c := range controls {
		if c.Required || writes && c.Name != "expect" {
			continue // a key or an action's input, whatever its name
		}
		switch c.Name {
		case "filter":
			c.Kind, c.Description, c.Sections = "filter", "All conditions must hold.", r.filter(c.Input, values)
		case "expect":
			c.Kind, c.Description = "filter", "What must still hold, or nothing is changed."
			c.Sections = []*Section{grid(c.Input, r.expectable(), values)}
			c.Sections[0].fold("Conditions")
		case "time_zone":
			c.schema.Format = zone
		case "limit":
			c.schema.Maximum = "" // a larger one is lowered
		case "having":
			c.Kind, c.Description = "filter", "Only the groups whose figures pass."
			c.Sections = []*Section{{Conditions: rows(c.Input, "having", 1, r.figures(), values)}}
		case "fields":
			c.offer("Return only these; default all.", offer.FieldNames(r.Spec, func(*resource.Field) bool { return true }), r.paths(r.Spec.Includes, func(*resource.Field) bool { return true }), values)
		case "group_by":
			c.offer("Up to 3. Leave out for one overall row.", offer.GroupableNames(r.Spec), r.paths(r.relations(), offer.Plain), values)
		case "metrics":
			common, rare := r.metrics()
			c.offer("Default count. The others skip nulls.", common, rare, values)
		}
	}
}

func (c *Control) offer(description string, choices, more []string, values url.Values) {
	c.edit(listOf(enum(slices.Concat(choices, more))), values)
	c.Description, c.Choices, c.More = description, choices, more
}

// fold hides the whole section behind its title.
func (s *Section) fold(title string) {
	s.Title = title
	for _, c := range s.Conditions {
		c.Folded = false
	}
}

// relations are the includes that a filter or a group can go through.
func (r *Resource) relations() []resource.Include {
	return slices.DeleteFunc(slices.Clone(r.Spec.Includes), func(inc resource.Include) bool {
		target := r.Related[inc.Name]
		return target == nil || !offer.Follows(r.Spec, inc, target)
	})
}

// paths are the matching fields of related records, as "customer.plan".
func (r *Resource) paths(includes []resource.Include, match func(*resource.Field) bool) (paths []string) {
	for _, inc := range includes {
		if target := r.Related[inc.Name]; target != nil && offer.Lists(r.Spec) {
			for _, name := range offer.FieldNames(target, match) {
				paths = append(paths, inc.Name+"."+name)
			}
		}
	}
	return paths
}

func (r *Resource) filter(input string, values url.Values) []*Section {
	own := operands(r.Spec, "")
	sections, all := []*Section{grid(input, own, values)}, slices.Clone(own)
	for _, inc := range r.relations() {
		sections = append(sections, r.through(inc, input+"."+inc.Name, values))
		all = append(all, operands(r.Related[inc.Name], inc.Name+".")...)
	}
	if !offer.Lists(r.Spec) || len(all) == 0 {
		return sections
	}
	if r.Spec.Field("or") == nil {
		sections = append(sections, alternatives(input+".or", all, values))
	}
	if len(own) > 1 {
		comparisons := []string{"eq", "ne", "gt", "gte", "lt", "lte"}
		s := &Section{Title: "field against field", Conditions: rows(input+".pair", "comparison", 1, own, values)}
		for _, c := range s.Conditions {
			c.Operators, c.Choices, c.Hint, c.againstField = comparisons, c.Fields, "another field", true
		}
		sections = append(sections, s)
	}
	return sections
}

func (r *Resource) through(inc resource.Include, input string, values url.Values) *Section {
	s := grid(input, operands(r.Related[inc.Name], ""), values)
	s.fold(inc.Name)
	s.relation = inc.Name
	for _, c := range s.Conditions {
		c.Label = inc.Name + "." + c.Label
	}
	if inc.Many {
		s.Quantifier = &Control{Name: inc.Name, Input: input, Description: "Some, or none, must match. With no condition: has any, or has none."}
		s.Quantifier.edit(enum([]string{"some", "none"}), values)
	}
	return s
}

func (r *Resource) expectable() []operand {
	return operandsBy(r.Spec, "", func(f *resource.Field) []offer.Operator {
		if offer.Expectable(r.Spec, f) {
			return offer.OperatorsOfType(f)
		}
		return nil
	})
}

func operands(spec *resource.Spec, prefix string) []operand {
	return operandsBy(spec, prefix, func(f *resource.Field) []offer.Operator { return offer.Operators(spec, f) })
}

func operandsBy(spec *resource.Spec, prefix string, operators func(*resource.Field) []offer.Operator) (all []operand) {
	for i := range spec.Fields {
		f := &spec.Fields[i]
		o := operand{name: prefix + f.Name, description: f.Description, value: valueOf(f)}
		for _, operator := range operators(f) {
			o.operators = append(o.operators, string(operator))
		}
		if len(o.operators) > 0 {
			all = append(all, o)
		}
	}
	return all
}

func valueOf(f *resource.Field) schema {
	switch {
	case len(f.Values) > 0:
		labels := make([]string, len(f.Values))
		for i, choice := range f.Values {
			labels[i] = offer.Label(choice)
		}
		return enum(labels)
	case f.IsTime():
		return schema{Type: "string", Format: moment}
	case f.Kind == resource.Bool:
		return schema{Type: "boolean"}
	case f.Kind == resource.Int && f.As == "":
		return schema{Type: "integer"}
	case f.Kind == resource.Float:
		return schema{Type: "number"}
	}
	return schema{Type: "string"}
}

// metrics leaves out the totals of foreign keys, which mean nothing.
func (r *Resource) metrics() (common, rare []string) {
	for _, m := range offer.Metrics(r.Spec) {
		switch {
		case strings.HasSuffix(m.Name, "_id") && !strings.HasPrefix(m.Name, "distinct_"):
		case m.Function == offer.Count || m.Function == offer.Sum || m.Function == offer.Avg:
			common = append(common, m.Name)
		default:
			rare = append(rare, m.Name)
		}
	}
	return common, rare
}

// figures are the metrics as operands.
func (r *Resource) figures() (all []operand) {
	common, rare := r.metrics()
	for _, name := range slices.Concat(common, rare) {
		o := operand{name: name, operators: []string{"gt", "gte", "lt", "lte", "eq", "ne"}, value: schema{Type: "number"}}
		if function, field, _ := strings.Cut(name, "_"); (function == "min" || function == "max") && r.Spec.Field(field).IsTime() {
			o.value = valueOf(r.Spec.Field(field))
		}
		all = append(all, o)
	}
	return all
}
