package write

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// An operation is one write of one resource, with its values, under the caller's grant
// and permit for that resource.
type operation struct {
	tool   *Tool
	access *query.Access
	permit Permit
	values *values
	// expect is nil if it holds no condition.
	expect *arguments.Filter
	// foreign has the relations whose keys the values set.
	foreign []int
	links   []link
	// at says where the values stand in the call, such as "records[1].lines[0]".
	at string
	// children counts the mutations after this create's own that make its children. For one
	// of those, relation is the parent's that leads to it.
	children, relation int
	// reverses is nil unless the operation is an undo.
	reverses *reversal
}

// A mutation is an operation on one record. The mutations of a call may be of different
// resources. Each step of an attempt fills in the fields under its name.
type mutation struct {
	*operation
	// key is unknown for a create until it is applied.
	key key
	surroundings

	// Load: stored is the record, of which the application gets only copies, and was is
	// how its fields print. Both are nil for a create.
	stored table.Record
	was    []FieldChange
	// pin names the record to the database. A create has one once it is applied.
	pin table.Pin

	// Check: checked is the record that a create or an update is to store, as the permit
	// left it, and given has the columns that the call named or the permit changed.
	checked       table.Record
	given         []*schema.Field
	needsApproval bool
	// blanks has the changes between NULL and a zero, which print alike.
	blanks []FieldChange

	// Apply: saved is the copy of checked that GORM and the hooks were given, and
	// defaulted has the columns for which a create took a default that no tag foretold.
	saved     table.Record
	defaulted []*schema.Field
	// afterHooks runs the hooks of a create that wait for its children and links, or is nil.
	afterHooks func() error
}

// surroundings are what a mutation's record is made from, beside the call's values.
type surroundings struct {
	parent    *mutation
	offspring []mutation
	// preset has the values of an undo, of a join row, or those that a parent's permit gave
	// its child. Adopted has the columns by which a child refers to its parent.
	preset  preset
	adopted []*schema.Field
	// linked has all the targets of each relation that the call names, and relinks those of
	// the operation's links that change something.
	linked  map[int][]table.Record
	relinks []link
	// copies is nil unless the mutation can be undone.
	copies *copies
}

// A preset is the values that a record holds in some columns.
type preset struct {
	record  table.Record
	columns []*schema.Field
}

// plan turns the request into its mutations, in the order in which they are applied.
func (r *run) plan() (err error) {
	switch r.tool.Ability {
	case resource.Undo:
		err = r.planUndo()
	case resource.Create:
		err = r.planRecords()
	default:
		var op *operation
		op, err = r.operation(r.tool, r.request, "set")
		for _, k := range r.request.keys {
			r.mutations = append(r.mutations, mutation{operation: op, key: k})
		}
	}
	if err != nil {
		return err
	}
	r.main = r.mutations[0].operation
	return r.reads.Connect()
}

// planRecords plans the create of set, or of each of records. All get the call's links.
func (r *run) planRecords() error {
	set, records := r.request.args["set"], r.request.args["records"]
	r.created = map[*resource.Spec]int{}
	if jsonx.Null(records) || jsonx.Absent(records) && !jsonx.Absent(set) {
		_, err := r.planCreate(r.tool, set, "set", r.request.links)
		return err
	}
	if !jsonx.Absent(set) {
		return invalid("give either set or records")
	} else if jsonx.Absent(records) {
		return invalid("records is empty; give at least one")
	}
	for i, record := range jsonx.List(records) {
		if _, err := r.planCreate(r.tool, record, fmt.Sprintf("records[%d]", i), r.request.links); err != nil {
			return err
		}
	}
	return nil
}

// authorized returns an operation without values. It runs a write's policies once a call.
func (r *run) authorized(t *Tool) (_ *operation, err error) {
	i := slices.IndexFunc(r.permits, func(op operation) bool { return op.tool.spec == t.spec && op.tool.Ability == t.Ability })
	if i < 0 {
		op := operation{tool: t}
		if op.access, op.permit, err = t.authorize(r.reads, r.call.Caller); err != nil {
			return nil, err
		}
		i, r.permits = len(r.permits), append(r.permits, op)
	}
	return &operation{tool: t, access: r.permits[i].access, permit: r.permits[i].permit, values: &values{}}, r.reads.Connect()
}

// operation reads a write's values, which stand at a place in the call.
func (r *run) operation(t *Tool, request *request, at string) (*operation, error) {
	op, err := r.authorized(t)
	if err != nil {
		return nil, err
	}
	op.expect, op.at = request.expect, at
	if op.values, err = t.readValues(request, op.access.Table()); err == nil {
		err = r.admit(op, request.links)
	}
	return op, op.place(err)
}

var mentionOfSet = regexp.MustCompile(`(^|\. |, |with )set([.: ])`)

// place makes an error about an operation's values say where they stand in the call.
func (op *operation) place(err error) error {
	text, ours := errors.AsType[core.ArgumentError](err)
	switch {
	case err == nil, op.at == "set", errors.As(err, new(*Refused)), ours && strings.HasPrefix(string(text), op.at):
		return err
	case ours && mentionOfSet.MatchString(string(text)):
		return core.ArgumentError(mentionOfSet.ReplaceAllString(string(text), "${1}"+op.at+"$2"))
	case op.reverses != nil:
		return err
	}
	return &Refused{Key: op.at, Err: err}
}

// admit refuses a field that is not revealed, and gets the grants of the records that the
// operation's values and links name.
func (r *run) admit(op *operation, links []link) error {
	used := op.expect.Fields()
	for _, e := range op.values.edits {
		used = append(used, e.index)
	}
	if err := op.access.Admit(used); err != nil {
		return err
	}
	for _, e := range op.values.edits {
		if err := op.access.Table().UnguardedKey(e.index); err != nil {
			return err
		}
	}
	for _, relation := range op.tool.foreign {
		names := op.linkNames(relation)
		if names == nil {
			continue
		}
		if _, err := op.access.Follow(relation); errors.Is(err, core.ErrForbidden) {
			return invalid("set.%s names a record of a kind that you may not view; leave it out", names[0])
		} else if err != nil {
			return err
		}
		op.foreign = append(op.foreign, relation)
	}
	return r.planLinks(op, links)
}

// inputs returns an action's inputs as they print.
func (op *operation) inputs() (inputs []FieldChange) {
	for _, e := range op.values.inputs {
		f := &op.tool.action.Inputs[e.index]
		inputs = append(inputs, FieldChange{Name: f.Name, To: printed(f, e.value)})
	}
	return inputs
}
