// Package surface reads, writes and compares agentkit.surface.yaml: the
// committed record of everything that agents can reach.
//
// [Diff] judges each change on two axes, whether it exposes more and whether it
// breaks clients. It sees declarations only: not policies, hooks or hand-written
// tools.
package surface

import (
	"strconv"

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

// declared says where the field's value comes from, as its declaration does.
func (f *Field) declared() string {
	switch {
	case f.SQL != "":
		return "sql=" + strconv.Quote(f.SQL)
	case f.JSON != "":
		return "json=" + f.Path + "." + f.JSON
	case f.Method != "":
		return "method=" + f.Method
	}
	return f.Path
}

// source says how the relation is linked: its Go field, or its declared on=.
func (inc *Include) source() string {
	if inc.On != "" {
		return "on=" + inc.On
	}
	return inc.Path
}
