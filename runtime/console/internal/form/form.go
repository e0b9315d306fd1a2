// Package form builds the controls of a tool's HTML form, and the tool's
// arguments from what was typed into them.
package form

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A Form is the controls of one tool, with what was typed into them.
type Form struct {
	Controls []*Control
	// Raw, if it is not empty, is the whole arguments, in place of the controls.
	Raw     string
	RawMark Mark

	faults []fault
}

// A Mark says what is wrong with an input, or is empty.
type Mark struct{ Problem string }

// A fault is a problem with one input. A doubt is one that the tool is left to
// judge, since it may take more than its schema says.
type fault struct {
	mark          *Mark
	name, problem string
	doubt         bool
}

// A Control edits one argument.
type Control struct {
	// Kind is "text", "code", "select", "checks", "order", "filter", "object" or "json".
	Kind string
	// Name is the argument's, and Input the form field's.
	Name, Input       string
	Description, Hint string
	Required          bool
	// More has the choices that are rarely wanted.
	Choices, More []string
	// Values has one entry for each input, but in "checks" one for each tick.
	Values []string
	// Members are those of an "object", and Sections those of a "filter".
	Members  []*Control
	Sections []*Section
	Mark

	schema schema
}

// New returns the form of a tool, filled in with the values. The resource of a
// generated tool knows more than its schema spells out; it is nil for any other.
func New(inputSchema json.RawMessage, r *Resource, values url.Values) *Form {
	f := &Form{Raw: strings.TrimSpace(values.Get("raw")), Controls: controls("arg", parse(inputSchema), values)}
	if r != nil {
		r.refine(f.Controls, values)
	}
	slices.SortStableFunc(f.Controls, func(a, b *Control) int { return a.place() - b.place() })
	return f
}

// place puts what is required first, and the wide controls together.
func (c *Control) place() int {
	if c.Required && c.Kind != "object" {
		return -1
	}
	return slices.Index([]string{"object", "filter", "checks", "order", "select", "text", "json"}, c.Kind)
}

func controls(prefix string, object schema, values url.Values) (all []*Control) {
	for _, property := range object.Properties {
		c := &Control{Name: property.Name, Input: prefix + "." + property.Name, Required: slices.Contains(object.Required, property.Name)}
		s := parse(property.Value)
		c.Description = s.Description
		c.edit(s, values)
		all = append(all, c)
	}
	return all
}

// edit makes c the kind of control that suits the schema.
func (c *Control) edit(s schema, values url.Values) {
	c.Kind, c.Hint, c.Values, c.schema = "json", s.hint(), []string{values.Get(c.Input)}, s
	switch listed := s.list() && len(s.Items.choices()) > 0; {
	case s.flat():
		c.Kind, c.Members = "object", controls(c.Input, s, values)
	case listed && c.Name == "sort":
		c.Kind, c.Choices, c.Values = "order", s.Items.choices(), make([]string, offer.MaxSortKeys)
		copy(c.Values, values[c.Input])
	case listed:
		c.Kind, c.Choices, c.Values = "checks", s.Items.choices(), values[c.Input]
	case len(s.choices()) > 0:
		c.Kind, c.Choices = "select", s.choices()
	case s.scalar() || s.list():
		c.Kind = "text"
	}
}

// Omit removes the control of an argument that the page sets itself.
func (f *Form) Omit(name string) {
	f.Controls = slices.DeleteFunc(f.Controls, func(c *Control) bool { return c.Name == name })
}

// Enlarge gives a text argument a box of several lines.
func (f *Form) Enlarge(name string) {
	for _, c := range f.Controls {
		if c.Name == name {
			c.Kind, c.Hint = "code", ""
		}
	}
}

// HasMore reports whether one of the rarer choices is ticked.
func (c *Control) HasMore() bool {
	return slices.ContainsFunc(c.More, func(choice string) bool { return slices.Contains(c.Values, choice) })
}

// Arguments returns what the form says, leaving out the controls that are empty.
// If it cannot, it marks every input at fault, and its error is safe to show.
func (f *Form) Arguments() (ordered.Object, error) {
	var arguments ordered.Object
	if f.Raw == "" {
		arguments = f.object(f.Controls)
	} else if err := json.Unmarshal([]byte(f.Raw), &arguments); err != nil {
		f.faults = append(f.faults, fault{mark: &f.RawMark, name: "the arguments as JSON", problem: "cannot be read: " + err.Error()})
	}
	if slices.ContainsFunc(f.faults, func(f fault) bool { return !f.doubt }) {
		return nil, errors.New(f.MarkFaults())
	}
	return arguments, nil
}

// MarkFaults marks every input that [Form.Arguments] found wrong or doubtful, and
// says what is wrong with each.
func (f *Form) MarkFaults() string {
	var all []string
	for _, fault := range f.faults {
		fault.mark.Problem = fault.name + " " + fault.problem
		all = append(all, fault.mark.Problem)
	}
	return strings.Join(all, "; ")
}

// judge notes what is wrong with an encoded value, and passes it on.
func (f *Form) judge(mark *Mark, name string, s schema, value json.RawMessage, err error) json.RawMessage {
	if err != nil {
		f.faults = append(f.faults, fault{mark: mark, name: name, problem: err.Error()})
	} else if doubt := s.doubt(value); doubt != "" {
		f.faults = append(f.faults, fault{mark, name, doubt, true})
	}
	return value
}

func (f *Form) object(controls []*Control) (members ordered.Object) {
	for _, c := range controls {
		value := f.value(c)
		if value == nil && c.Required {
			f.faults = append(f.faults, fault{&c.Mark, c.Name, "is required", true})
		}
		members = members.With(c.Name, value)
	}
	return members
}

func (f *Form) value(c *Control) json.RawMessage {
	switch {
	case c.Kind == "filter":
		return unlessEmpty(f.filter(c.Sections))
	case c.Kind == "object":
		return unlessEmpty(f.object(c.Members))
	case strings.TrimSpace(strings.Join(c.Values, "")) == "":
		return nil
	case c.Kind == "checks" || c.Kind == "order":
		value, err := c.schema.encodeList(c.Values)
		return f.judge(&c.Mark, c.Name, c.schema, value, err)
	}
	value, err := c.schema.encode(c.Values[0])
	// Text that is wrong is not also missing.
	return []byte(cmp.Or(string(f.judge(&c.Mark, c.Name, c.schema, value, err)), "null"))
}

func unlessEmpty(o ordered.Object) json.RawMessage {
	if len(o) == 0 {
		return nil
	}
	return o.JSON()
}
