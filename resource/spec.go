// Package resource describes, as plain data, what agents may see of a model.
//
// The generator builds a [Spec] from declarations and writes it into the
// generated code and the surface file. The runtime derives each tool's
// arguments, schemas and description from the same value, so the three cannot
// disagree.
package resource

import (
	"fmt"
	"slices"
)

// A Spec is everything that agents can reach of one model. It has no implicit
// defaults beyond its zero values: the generator fills in names, abilities, key
// and ceiling.
type Spec struct {
	// Name and Plural are the snake-case nouns in the tools' names.
	Name, Plural string
	// Description tells a model what the records are.
	Description string
	// Version prefixes the tools' names with "v1__", "v2__" and so on. Zero adds
	// no prefix.
	Version int
	// Successor deprecates the resource. It is the [Spec.ID] of the one to use
	// instead.
	Successor string
	// Removal is the date, as YYYY-MM-DD, on which a deprecated resource goes.
	Removal string

	// MaxResults is the most rows that one result holds.
	MaxResults int
	// Abilities yield one tool each. Those of SQL and Undo are shared with other resources.
	Abilities []Ability
	// Key has the wire names of the fields that identify a record: the primary
	// key when all of it is exposed and unrestricted, or the field named by key=.
	// It is empty when there is neither.
	Key []string
	// Order is the default order, as wire names with "-" for descending. Empty
	// means the key's order.
	Order []string
	// Denied says when a list counts the records that it withheld.
	Denied DeniedMode
	// Search says how a query's words are matched.
	Search SearchMode
	// Requires lists the scopes that a caller must hold to see the tools.
	Requires []string

	// AfterFind says that the model has that hook, and that the generator has held the
	// queries to fields that the hook leaves alone or that Unmasked names.
	AfterFind bool
	// Unmasked has the wire names of the fields, exposed or not, whose stored values are
	// declared to be no secret, whatever a hook does to them.
	Unmasked []string
	// HookKeeps and HookDiscards have the Go paths of the fields, exposed or not, that a
	// BeforeSave or BeforeUpdate hook assigns though an update does not name them. The
	// first are stored and the second are not. Any other such field refuses the update.
	// In a create they say whether a zero that the hooks leave replaces the table's default.
	HookKeeps, HookDiscards []string

	// Fields is the allowlist, in the order that rows print it.
	Fields []Field
	// Includes are the relations that a call may expand.
	Includes []Include

	// MaxWrites is the most records that one write may name. Zero means one.
	MaxWrites int
	// WriteRequires lists the permissions that a write needs beside Requires and
	// mcp:write.
	WriteRequires []string
	// Actions are the writes that run the application's own code.
	Actions []Action
}

// An Action is a named write that runs the application's own code on a record.
type Action struct {
	// Name is the snake-case verb in the tool's name, such as "solve".
	Name string
	// Description tells a model what the action does.
	Description string
	// NoTransaction is true for an action whose code opens its own connection.
	NoTransaction bool
	// Inputs are the action's arguments. Path is the Go field of its struct, and a
	// Nullable input is optional.
	Inputs []Field
}

// An Ability is one kind of tool.
type Ability string

// The abilities.
const (
	Get       Ability = "get"
	List      Ability = "list"
	Search    Ability = "search"
	Aggregate Ability = "aggregate"
	Create    Ability = "create"
	Update    Ability = "update"
	Delete    Ability = "delete"
	// SQL makes the resource a table of the two tools that its package shares.
	SQL Ability = "sql"
	// Undo lets the resource's updates and soft deletes be taken back, by the one tool
	// undo_change that its package shares.
	Undo Ability = "undo"
)

// A DeniedMode says which lists count the records that a caller was refused.
// The zero value means [DeniedCoarse].
type DeniedMode string

// The modes, from the one that reveals least.
const (
	// DeniedNever counts nothing.
	DeniedNever DeniedMode = "never"
	// DeniedCoarse counts in lists in default order whose filter is empty, or is
	// one condition on an enum or a boolean. Included lists have no count, and
	// short pages leave theirs to the last page.
	DeniedCoarse DeniedMode = "coarse"
	// DeniedEquality counts in lists in default order whose filters are only eq
	// or in, on fields that are neither keys nor unique. An agent can then find
	// a withheld record's filterable values by guessing.
	DeniedEquality DeniedMode = "equality"
	// DeniedAlways counts in every query but a lookup by key or unique field.
	DeniedAlways DeniedMode = "always"
)

// A SearchMode says how a query's words are matched. The zero value means
// [SearchLike].
type SearchMode string

// The search modes.
const (
	// SearchLike matches substrings and needs no index.
	SearchLike SearchMode = "like"
	// SearchFullText matches whole words through the database's full-text index.
	SearchFullText SearchMode = "fulltext"
)

// An Include is a relation that a call may expand, one level deep.
type Include struct {
	// Name is the wire name, in the include argument and in rows.
	Name string
	// Path is the Go selector of the relation's field on the model.
	Path string
	// Target is the [Spec.ID] of the resource whose policy and allowlist the
	// related records pass through.
	Target string
	// Many is true for has-many and many-to-many relations.
	Many bool
	// HasOne is true for a to-one relation whose target refers to the record. In any
	// other, the record's own fields are a foreign key, which a write must answer for.
	HasOne bool
	// On links a relation that the model lacks, whose Path is then empty. It has
	// pairs of Go selectors on the model and on the target: "OrgID:OrgID,Code:Key".
	On string
	// Creatable and Updatable say which writes may change the relation. If it is Joined,
	// which means many-to-many, they change its links. Otherwise a create makes its children.
	Creatable, Updatable, Joined bool
	// Fills has the wire names, with commas between, of the exposed fields by which such a
	// child refers to its parent.
	Fills string
}

// ID identifies the resource among those generated together: its name with its
// version prefix, such as "ticket" or "v2__ticket".
func (s *Spec) ID() string {
	if s.Version == 0 {
		return s.Name
	}
	return fmt.Sprintf("v%d__%s", s.Version, s.Name)
}

// Can reports whether the resource has the ability.
func (s *Spec) Can(a Ability) bool { return slices.Contains(s.Abilities, a) }

// Field returns the exposed field with the wire name, or nil.
func (s *Spec) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}
