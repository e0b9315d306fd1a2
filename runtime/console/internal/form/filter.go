package form

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A Section is some conditions of a filter. One without a title always shows.
type Section struct {
	Title, Help string
	Conditions  []*Condition
	// Quantifier, if it is not nil, chooses "some" or "none" of a to-many relation.
	Quantifier *Control
	// Either is true if the conditions are the branches of "or".
	Either bool

	// relation is the include that the conditions are about, if any.
	relation string
}

// A Condition is one comparison of a filter.
type Condition struct {
	// Label names the condition to a screen reader.
	Label, Input, Description, Hint string
	// Fields is not empty if the operator picks the field.
	Fields, Operators, Choices []string
	Field, Operator, Value     string
	// Default is the operator that the form need not send.
	Default string
	// Folded is true for an empty condition far down a long filter.
	Folded bool
	// Join is "or" if the condition starts a branch of "or", and "and" if it continues
	// one. It is empty for the first, and in any other section.
	Join string
	Mark

	operands []operand
	// againstField is true if the value names another field.
	againstField bool
}

// An operand is a field or a metric that a filter can name.
type operand struct {
	name, description string
	operators         []string
	value             schema
}

// takes returns the value that goes with an operator.
func (o operand) takes(operator string) schema {
	switch offer.Operator(operator) {
	case offer.In, offer.NotIn, offer.Has:
		return listOf(o.value)
	case offer.IsNull:
		return schema{Type: "boolean"}
	}
	return o.value
}

// grid has a condition for each field, and two for a time, which is mostly asked
// for as a range.
func grid(prefix string, operands []operand, values url.Values) *Section {
	const unfolded = 4
	s := new(Section)
	for place, o := range operands {
		defaults := o.operators[:1]
		if slices.Contains(o.operators, "gte") && slices.Contains(o.operators, "lt") && !slices.Contains(o.operators, "in") {
			defaults = []string{"gte", "lt"}
		}
		for i, operator := range defaults {
			value := o.takes(operator)
			c := &Condition{
				Label: o.name + strings.Repeat(" second", i), Input: fmt.Sprintf("%s.%s.%d", prefix, o.name, i), Description: o.description,
				Hint: value.hint(), Operators: o.operators, Choices: value.choices(), Field: o.name, Default: operator, operands: []operand{o},
			}
			c.read(values)
			c.Folded = place >= unfolded && !c.filled()
			s.Conditions = append(s.Conditions, c)
		}
	}
	return s
}

// rows has conditions in which the operator picks the field: at least so many,
// and always an empty one after the last.
func rows(input, label string, least int, operands []operand, values url.Values) (all []*Condition) {
	const most = 20
	var fields, operators []string
	for _, o := range operands {
		fields = append(fields, o.name)
		operators = append(operators, slices.DeleteFunc(slices.Clone(o.operators), func(op string) bool { return slices.Contains(operators, op) })...)
	}
	for i := range most {
		c := &Condition{Label: fmt.Sprint(label, " ", i+1), Input: fmt.Sprintf("%s.%d", input, i), Fields: fields, Operators: operators, Default: operators[0], operands: operands}
		c.Field = values.Get(c.Input + ".field")
		if c.read(values); c.filled() {
			least = max(least, i+2)
		}
		all = append(all, c)
	}
	return all[:min(least, most)]
}

func (c *Condition) read(values url.Values) {
	c.Value, c.Operator = strings.TrimSpace(values.Get(c.Input)), cmp.Or(values.Get(c.Input+".op"), c.Default)
}

func (c *Condition) filled() bool {
	return c.Value != "" || c.Operator == "is_null" || c.Fields != nil && c.Field != ""
}

// Filled reports whether anything was typed into the section.
func (s *Section) Filled() bool {
	return slices.ContainsFunc(s.Conditions, (*Condition).filled) || s.Quantifier != nil && s.Quantifier.Values[0] != ""
}

// Folded reports whether any of the section's conditions is.
func (s *Section) Folded() bool {
	return slices.ContainsFunc(s.Conditions, func(c *Condition) bool { return c.Folded })
}

func (f *Form) filter(sections []*Section) (filter ordered.Object) {
	for _, s := range sections {
		switch {
		case !s.Filled():
		case s.Either:
			filter = filter.With("or", f.branches(s.Conditions))
		case s.Quantifier != nil:
			quantifier := cmp.Or(s.Quantifier.Values[0], "some")
			filter = filter.With(s.relation, ordered.Object{{Name: quantifier, Value: f.compare(nil, s.Conditions...).JSON()}}.JSON())
		case s.relation != "":
			filter = filter.With(s.relation, f.compare(nil, s.Conditions...).JSON())
		default:
			filter = f.compare(filter, s.Conditions...)
		}
	}
	return filter
}

// alternatives has the lines of an "or".
func alternatives(input string, operands []operand, values url.Values) *Section {
	s := &Section{
		Title: "or", Help: `One alternative must hold too. A line that starts with "and" belongs to the alternative above it.`,
		Conditions: rows(input, "line", 3, operands, values), Either: true,
	}
	for _, c := range s.Conditions[1:] {
		c.Join = cmp.Or(values.Get(c.Input+".join"), "or")
	}
	return s
}

func (f *Form) branches(conditions []*Condition) json.RawMessage {
	var branches []string
	for start, end := 0, 1; end <= len(conditions); end++ {
		if end < len(conditions) && conditions[end].Join == "and" {
			continue
		}
		if branch := f.compare(nil, conditions[start:end]...); len(branch) > 0 {
			branches = append(branches, string(branch.JSON()))
		}
		start = end
	}
	return json.RawMessage("[" + strings.Join(branches, ",") + "]")
}

// compare adds to a filter the conditions that are filled in.
func (f *Form) compare(filter ordered.Object, conditions ...*Condition) ordered.Object {
	for _, c := range conditions {
		if !c.filled() {
			continue
		}
		operators, _ := ordered.Parse(filter.Get(c.Field))
		s, value, err := c.encode()
		if err == nil && operators.Get(c.Operator) != nil {
			err = errors.New("has " + c.Operator + " twice")
		}
		filter = filter.With(c.Field, operators.With(c.Operator, f.judge(&c.Mark, cmp.Or(c.Field, c.Label), s, value, err)).JSON())
	}
	return filter
}

func (c *Condition) encode() (schema, json.RawMessage, error) {
	i := slices.IndexFunc(c.operands, func(o operand) bool { return o.name == c.Field })
	if i < 0 {
		return schema{}, nil, errors.New("needs a field from the list")
	}
	o := c.operands[i]
	s := o.takes(c.Operator)
	// Quotes keep what trimming would lose.
	text := c.Value
	if inner := ordered.Text([]byte(text)); inner == "" || inner != strings.TrimSpace(inner) {
		text = inner
	}
	switch {
	case !slices.Contains(o.operators, c.Operator):
		return s, nil, errors.New("takes only " + strings.Join(o.operators, ", "))
	case c.Value == "" && c.Operator != "is_null":
		return s, nil, errors.New("needs a value")
	case c.Value == "":
		return s, json.RawMessage("true"), nil
	case c.againstField:
		return schema{}, ordered.Object{{Name: "field", Value: ordered.Quote(text)}}.JSON(), nil
	}
	value, err := s.encode(text)
	return s, value, err
}
