// Package surface reads, writes and compares agentkit.surface.yaml: the
// committed record of everything that agents can reach.
//
// [Diff] judges each change on two axes, whether it exposes more and whether it
// breaks clients. It sees declarations only: not policies, hooks or hand-written
// tools.
package surface

import (
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/internal/notation"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A Surface is the resources of one tools package. The zero Surface exposes nothing.
type Surface struct {
	// SQLTools has the two tools that read the resources' tables, if any has one.
	SQLTools  []string   `yaml:"sqlTools,omitempty"`
	Resources []Resource `yaml:"resources"`
}

// A Resource is what agents can reach of one model, with every default spelt out.
type Resource struct {
	// ID is the [resource.Spec.ID].
	ID string `yaml:"resource"`
	// Model is the Go type, with its import path.
	Model string `yaml:"model"`
	// Policy is the method of the generated Policies that decides.
	Policy      string   `yaml:"policy"`
	Description string   `yaml:"description,omitempty"`
	Tools       []string `yaml:"tools,flow"`
	// Table is the resource's name in SQL, which can compute over all its fields.
	Table      string              `yaml:"sqlTable,omitempty"`
	Requires   []string            `yaml:"requires,flow,omitempty"`
	MaxResults int                 `yaml:"maxResults"`
	Denied     resource.DeniedMode `yaml:"denied"`
	// Search is empty when no tool takes a query.
	Search    resource.SearchMode `yaml:"search,omitempty"`
	Key       []string            `yaml:"key,flow,omitempty"`
	Order     []string            `yaml:"order,flow,omitempty"`
	Successor string              `yaml:"successor,omitempty"`
	Removal   string              `yaml:"removal,omitempty"`
	// Unmasked has the fields that queries may use although a hook may change them.
	Unmasked []string `yaml:"unmasked,flow,omitempty"`
	// HookKeeps has the Go fields that an update stores when a hook assigns them.
	HookKeeps []string `yaml:"hookKeeps,flow,omitempty"`
	// MaxWrites and WriteRequires are set only beside Writes.
	MaxWrites     int       `yaml:"maxWrites,omitempty"`
	WriteRequires []string  `yaml:"writeRequires,flow,omitempty"`
	Fields        []Field   `yaml:"fields,omitempty"`
	Includes      []Include `yaml:"includes,omitempty"`
	// Writes has those of Tools that change records.
	Writes []Write `yaml:"writes,omitempty"`
}

// A Write is a tool that creates, updates or deletes records, undoes a change, or runs an action.
type Write struct {
	Tool string `yaml:"tool"`
	// Policy is the method of the generated Policies that permits it.
	Policy string `yaml:"policy"`
	// Action is the Go type of an action's inputs, in the tools package.
	Action        string `yaml:"action,omitempty"`
	NoTransaction bool   `yaml:"noTransaction,omitempty"`
	Description   string `yaml:"description,omitempty"`
	// Inputs are an action's arguments. A Nullable one is optional.
	Inputs []Field `yaml:"inputs,omitempty"`
	// Batch says that it takes records, to create several, or keys, to name several by a composite key.
	Batch bool `yaml:"batch,omitempty"`
	// Children has the includes whose records it creates, and Links those whose links it changes.
	Children []string `yaml:"children,flow,omitempty"`
	Links    []string `yaml:"links,flow,omitempty"`
}

// A Field is one returned value, with the uses that some tool offers for it.
type Field struct {
	Name string `yaml:"name"`
	// Path is the Go selector behind the name. It is empty beside SQL and Method.
	Path string `yaml:"go,omitempty"`
	// SQL, JSON and Method are the source of a derived field, as in [resource.Field].
	SQL    string `yaml:"sql,omitempty"`
	JSON   string `yaml:"json,omitempty"`
	Method string `yaml:"method,omitempty"`
	// Column is set only when a gorm tag names the column or prefixes it. Beside SQL
	// it has each such column, with commas between.
	Column string        `yaml:"column,omitempty"`
	Kind   resource.Kind `yaml:"type"`
	// List says that the field holds many values of the Kind.
	List bool            `yaml:"list,omitempty"`
	As   resource.Format `yaml:"as,omitempty"`
	// Marshaller is the method that decides what a custom type prints.
	Marshaller string `yaml:"marshaller,omitempty"`
	Nullable   bool   `yaml:"nullable,omitempty"`
	// Null has the stored values that count as null.
	Null       []string `yaml:"nullValues,omitempty"`
	Restricted bool     `yaml:"restricted,omitempty"`
	Filter     []string `yaml:"filter,omitempty"`
	Search     bool     `yaml:"search,omitempty"`
	Sort       bool     `yaml:"sort,omitempty"`
	// Group and Measure say that the aggregate tool groups by the field, and gives
	// its sum, average, least and greatest.
	Group   bool `yaml:"group,omitempty"`
	Measure bool `yaml:"measure,omitempty"`
	// Create and Update say which tools set the field. Required and Unchecked are
	// as in [resource.Field].
	Create    bool `yaml:"create,omitempty"`
	Update    bool `yaml:"update,omitempty"`
	Required  bool `yaml:"required,omitempty"`
	Unchecked bool `yaml:"unchecked,omitempty"`
	// Values are an enum's values as agents see them. Stored has what each one
	// stands for, if any differs.
	Values      []string `yaml:"values,omitempty"`
	Stored      []string `yaml:"stored,omitempty"`
	Description string   `yaml:"description,omitempty"`
}

// An Include is a relation that a call may expand.
type Include struct {
	Name string `yaml:"name"`
	// Path is the Go selector of the relation.
	Path string `yaml:"go,omitempty"`
	// Target is the ID of the resource that the related records pass through.
	Target string `yaml:"resource"`
	Many   bool   `yaml:"many,omitempty"`
	// On links a relation that the model lacks: pairs of Go selectors, on the model
	// and on the target.
	On string `yaml:"links,omitempty"`
}

// Describe returns what the spec lets agents reach. A spec does not know the Go
// side, so Model, Policy, Action, Column and Marshaller are left for the caller.
func Describe(s *resource.Spec) Resource {
	r := Resource{
		ID: s.ID(), Description: s.Description, Requires: slices.Clone(s.Requires), MaxResults: s.MaxResults,
		Denied: cmp.Or(s.Denied, resource.DeniedCoarse), Key: slices.Clone(s.Key), Order: slices.Clone(s.Order),
		Successor: s.Successor, Removal: s.Removal, Table: offer.TableName(s), Unmasked: slices.Clone(s.Unmasked),
		HookKeeps: slices.Clone(s.HookKeeps),
	}
	for _, a := range offer.AllAbilities(s) {
		r.Tools = append(r.Tools, offer.ToolName(s, a))
		if a.Writes() {
			r.Writes = append(r.Writes, describeWrite(s, a))
			r.MaxWrites, r.WriteRequires = max(s.MaxWrites, 1), slices.Clone(s.WriteRequires)
		}
	}
	for i := range s.Fields {
		f := describeField(s, &s.Fields[i])
		if r.Fields = append(r.Fields, f); f.Search {
			r.Search = cmp.Or(s.Search, resource.SearchLike)
		}
	}
	for _, inc := range s.Includes {
		r.Includes = append(r.Includes, Include{Name: inc.Name, Path: inc.Path, Target: inc.Target, Many: inc.Many, On: inc.On})
	}
	return r
}

func describeWrite(s *resource.Spec, a resource.Ability) Write {
	w := Write{Tool: offer.ToolName(s, a)}
	w.Children, w.Links = offer.IncludeNames(s, offer.Children(s, a)), offer.IncludeNames(s, offer.Links(s, a))
	w.Batch = offer.MostRecords(s, a) > 1 && a != resource.Undo && (a == resource.Create || len(s.Key) > 1)
	if action := s.Action(a); action != nil {
		w.NoTransaction, w.Description = action.NoTransaction, action.Description
		for i := range action.Inputs {
			w.Inputs = append(w.Inputs, describeValue(&action.Inputs[i]))
		}
	}
	return w
}

func describeField(s *resource.Spec, f *resource.Field) Field {
	d := describeValue(f)
	d.Search = f.Searchable && (s.Can(resource.Search) || s.Can(resource.Aggregate))
	d.Sort, d.Group, d.Measure = f.Sortable && offer.Lists(s), offer.Groupable(s, f), offer.Measurable(s, f)
	if offer.Lists(s) || s.Can(resource.Aggregate) {
		for _, op := range offer.Operators(s, f) {
			d.Filter = append(d.Filter, string(op))
		}
	}
	return d
}

// describeValue leaves out what queries may do with the field.
func describeValue(f *resource.Field) Field {
	d := Field{
		Name: f.Name, Path: f.Path, SQL: f.SQL, JSON: f.JSON, Method: f.Method, Kind: f.Kind, List: f.List, As: f.As,
		Nullable: f.Nullable, Null: slices.Clone(f.Null), Restricted: f.Restricted, Description: f.Description,
		Create: f.Creatable, Update: f.Updatable, Required: f.Required, Unchecked: f.Unchecked,
	}
	for _, c := range f.Values {
		d.Values, d.Stored = append(d.Values, c.Wire()), append(d.Stored, c.Stored)
	}
	if slices.Equal(d.Values, d.Stored) {
		d.Stored = nil
	}
	return d
}

// declared says where the field's value comes from, as its declaration does.
func (f *Field) declared() string {
	return notation.Source{Path: f.Path, SQL: f.SQL, JSON: f.JSON, Method: f.Method}.String()
}

// source says how the relation is linked: its Go field, or its declared on=.
func (inc *Include) source() string {
	if inc.On != "" {
		return "on=" + inc.On
	}
	return inc.Path
}
