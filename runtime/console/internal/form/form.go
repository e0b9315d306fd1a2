// Package form builds an HTML form's controls from a tool's input schema, and the
// tool's arguments from what was typed into them.
package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A Form is the controls of one tool, with what was typed into them.
type Form struct {
	Controls []Control
	// Raw, if it is not empty, is the whole arguments, in place of the controls.
	Raw string
}

// A Control edits one argument.
type Control struct {
	// Kind is "text", "select", "checks", "order", "filter" or "json".
	Kind string
	// Name is the argument's, and Input the form field's.
	Name, Input       string
	Description, Hint string
	Required          bool
	Choices           []string
	// Values has one entry for each input, but in "checks" one for each tick.
	Values     []string
	Conditions []Condition

	schema schema
}

// A Condition is one comparison of a filter.
type Condition struct {
	Field, Input, Description, Hint string
	// Second is true for the other end of a range. Folded is true for an empty
	// condition far down a long filter.
	Second, Folded     bool
	Operators, Choices []string
	Operator, Value    string

	operators ordered.Object
}

const (
	// sortKeys is how many keys a generated tool sorts by.
	sortKeys = 3
	// unfolded is how many fields of a filter always show.
	unfolded = 4
)

// New returns the form of a schema, filled in with the values.
func New(inputSchema json.RawMessage, values url.Values) Form {
	root, f := parse(inputSchema), Form{Raw: strings.TrimSpace(values.Get("raw"))}
	for _, property := range root.Properties {
		c := control(property.Name, parse(property.Value), values)
		c.Required = slices.Contains(root.Required, c.Name)
		f.Controls = append(f.Controls, c)
	}
	slices.SortStableFunc(f.Controls, func(a, b Control) int { return a.place() - b.place() })
	return f
}

// place puts what is required first, and the wide controls together.
func (c Control) place() int {
	if c.Required {
		return -1
	}
	return slices.Index([]string{"filter", "checks", "order", "select", "text", "json"}, c.Kind)
}

func control(name string, s schema, values url.Values) Control {
	c := Control{Kind: "json", Name: name, Input: "arg." + name, Description: s.Description, Hint: s.hint(), schema: s}
	c.Values = []string{values.Get(c.Input)}
	switch items := parse(s.Items).choices(); {
	case s.filter():
		c.Kind, c.Conditions = "filter", conditions(c.Input, s, values)
	case s.list() && len(items) > 0 && name == "sort":
		c.Kind, c.Choices, c.Values = "order", items, make([]string, sortKeys)
		copy(c.Values, values[c.Input])
	case s.list() && len(items) > 0:
		c.Kind, c.Choices, c.Values = "checks", items, values[c.Input]
	case len(s.choices()) > 0:
		c.Kind, c.Choices = "select", s.choices()
	case s.scalar() || s.list():
		c.Kind = "text"
	}
	return c
}

func conditions(prefix string, filter schema, values url.Values) (all []Condition) {
	for place, field := range filter.Properties {
		s := parse(field.Value)
		operators := s.Properties
		equal := parse(operators.Get("eq"))
		c := Condition{Field: field.Name, Description: s.Description, Hint: equal.hint(), Choices: equal.choices(), operators: operators}
		for _, operator := range operators {
			c.Operators = append(c.Operators, operator.Name)
		}
		// A time has an order and no "in", and is mostly asked for as a range.
		defaults := []string{"eq"}
		if operators.Get("gte") != nil && operators.Get("lt") != nil && operators.Get("in") == nil {
			defaults, c.Hint = []string{"gte", "lt"}, dateHint
		}
		for i, operator := range defaults {
			c.Input, c.Second, c.Operator = fmt.Sprintf("%s.%s.%d", prefix, field.Name, i), i > 0, operator
			if c.Value = values.Get(c.Input); values.Has(c.Input + ".op") {
				c.Operator = values.Get(c.Input + ".op")
			}
			c.Folded = place >= unfolded && c.Value == "" && c.Operator != "is_null"
			all = append(all, c)
		}
	}
	return all
}

// Folded reports whether any of the control's conditions is.
func (c Control) Folded() bool {
	return slices.ContainsFunc(c.Conditions, func(c Condition) bool { return c.Folded })
}

// Arguments returns what the form says, leaving out the controls that are empty.
// A cursor that is not empty replaces the form's own. The error is safe to show.
func (f Form) Arguments(cursor string) (json.RawMessage, error) {
	arguments, err := f.members()
	if err != nil {
		return nil, err
	}
	if cursor != "" {
		arguments = slices.DeleteFunc(arguments, func(m ordered.Member) bool { return m.Name == "cursor" })
		arguments = append(arguments, ordered.Member{Name: "cursor", Value: ordered.Quote(cursor)})
	}
	return arguments.JSON(), nil
}

func (f Form) members() (arguments ordered.Object, _ error) {
	if f.Raw != "" {
		if err := json.Unmarshal([]byte(f.Raw), &arguments); err != nil {
			return nil, fmt.Errorf("the arguments as JSON cannot be read: %w", err)
		}
		return arguments, nil
	}
	for _, c := range f.Controls {
		value, err := c.value()
		if err != nil {
			return nil, fmt.Errorf("%s %w", c.Name, err)
		}
		if value != nil {
			arguments = append(arguments, ordered.Member{Name: c.Name, Value: value})
		}
	}
	return arguments, nil
}

func (c Control) value() (json.RawMessage, error) {
	switch {
	case c.Kind == "filter":
		return c.filter()
	case strings.TrimSpace(strings.Join(c.Values, "")) == "":
		return nil, nil
	case c.Kind == "checks" || c.Kind == "order":
		return c.schema.encodeList(c.Values)
	}
	return c.schema.encode(c.Values[0])
}

func (c Control) filter() (json.RawMessage, error) {
	var fields ordered.Object
	for _, field := range c.schema.Properties {
		var comparisons ordered.Object
		for _, condition := range c.Conditions {
			if condition.Field != field.Name {
				continue
			}
			value, err := condition.value()
			if value != nil && comparisons.Get(condition.Operator) != nil {
				err = errors.New("is given twice")
			}
			if err != nil {
				return nil, fmt.Errorf("on %s: %.20s %w", field.Name, condition.Operator, err)
			}
			if value != nil {
				comparisons = append(comparisons, ordered.Member{Name: condition.Operator, Value: value})
			}
		}
		if comparisons != nil {
			fields = append(fields, ordered.Member{Name: field.Name, Value: comparisons.JSON()})
		}
	}
	if fields == nil {
		return nil, nil
	}
	return fields.JSON(), nil
}

func (c Condition) value() (json.RawMessage, error) {
	operator := c.operators.Get(c.Operator)
	switch {
	case operator == nil:
		return nil, errors.New("is not one of its operators")
	case c.Value != "":
		return parse(operator).encode(c.Value)
	case c.Operator == "is_null":
		return json.RawMessage("true"), nil
	}
	return nil, nil
}
