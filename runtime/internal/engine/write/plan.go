package write

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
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
	// edits and inputs are the call's values, each known to fit. Notes are for the result.
	edits, inputs []edit
	notes         []string
	// foreign has the relations whose keys the edits set.
	foreign []int
	links   []link
	// at says where the values stand in the call, such as "set" or "records[1].lines[0]".
	at string
	// isChild is true of a create that belongs to an earlier one, whose relation leads to it.
	isChild  bool
	relation int
	// isLink is true of the write of a join row, for which a call gives no values.
	isLink bool
	// reverses is nil unless the operation is an undo.
	reverses *reversal
}

func (op *operation) table() *table.Table { return op.access.Table() }

func (op *operation) schema() *schema.Schema { return op.table().Schema }

func (op *operation) context() context.Context { return op.access.DB().Statement.Context }

// A mutation is an operation on one record. The mutations of a call may be of different
// resources. Each step of an attempt fills in the fields under its name.
type mutation struct {
	*operation
	// key is zero for a create.
	key       key
	parent    *mutation
	offspring []*mutation

	// Load: stored is the record, of which the application gets only copies, and was is
	// how its fields print. Both are nil for a create.
	stored table.Record
	was    []FieldChange
	// pin names the record to the database. A create has one once it is applied.
	pin table.Pin
	// linked has all the targets of each relation that the call names, and relinks those of
	// the operation's links that change something.
	linked  map[int][]table.Record
	relinks []*link
	// preset has the values of an undo, of a join row, or those that a parent's permit gave its child.
	preset preset

	// Check: checked is the record that a create or an update is to store, as the permit
	// left it, and given has the columns that the call named or the permit changed.
	checked       table.Record
	given         []*schema.Field
	needsApproval bool
	// adopted has the columns by which a child refers to its parent.
	adopted []*schema.Field
	// blanks has the changes between NULL and a zero, which print alike.
	blanks []FieldChange

	// Apply: saved is the copy of checked that GORM and the hooks were given, and
	// defaulted has the columns for which a create took a default that no tag foretold.
	saved     table.Record
	defaulted []*schema.Field
	// afterHooks runs the hooks of a create that wait for its children and links, or is nil.
	afterHooks func() error
	// copies is nil unless the mutation can be undone.
	copies *copies
}

// A preset is the values that a record holds in some columns.
type preset struct {
	record  table.Record
	columns []*schema.Field
}

func (p preset) assignTo(record table.Record) {
	for _, f := range p.columns {
		assign(record, p.record, f)
	}
}

// plan turns the arguments into mutations, in the order in which they are applied.
func (r *run) plan() (err error) {
	if r.request, err = r.tool.parse(r.call.Arguments, r.call.Caller, r.call.Limits); err != nil {
		return err
	}
	switch r.tool.Ability {
	case resource.Undo:
		err = r.planUndo()
	case resource.Create:
		err = r.planRecords()
	default:
		var op *operation
		op, err = r.operation(r.tool, r.request.args["set"], "set", r.request.links)
		for _, k := range r.request.keys {
			r.planned = append(r.planned, mutation{operation: op, key: k})
		}
	}
	if err != nil {
		return err
	}
	r.main = r.planned[0].operation
	return r.reads.Connect()
}

// planRecords plans the create of set, or of each of records. All get the call's links.
func (r *run) planRecords() error {
	set, records := r.request.args["set"], r.request.args["records"]
	r.created = map[*resource.Spec]int{}
	if jsonx.Null(records) || jsonx.Absent(records) && !jsonx.Absent(set) {
		return r.planCreate(r.tool, set, "set", r.request.links)
	}
	if !jsonx.Absent(set) {
		return invalid("give either set or records")
	} else if jsonx.Absent(records) {
		return invalid("records is empty; give at least one")
	}
	for i, record := range jsonx.List(records) {
		if err := r.planCreate(r.tool, record, fmt.Sprintf("records[%d]", i), r.request.links); err != nil {
			return err
		}
	}
	return nil
}

// authorized returns an operation without values. It runs a write's policies once a call.
func (r *run) authorized(t *Tool) (_ *operation, err error) {
	op := &operation{tool: t, at: "set"}
	i := slices.IndexFunc(r.permits, func(op operation) bool { return op.tool.spec == t.spec && op.tool.Ability == t.Ability })
	if i >= 0 {
		op.access, op.permit = r.permits[i].access, r.permits[i].permit
		return op, nil
	}
	if op.access, op.permit, err = t.authorize(r.reads, r.call.Caller); err != nil {
		return nil, err
	}
	r.permits = append(r.permits, *op)
	return op, r.reads.Connect()
}

// operation reads a write's values, whose set stands at a place in the call.
func (r *run) operation(t *Tool, set json.RawMessage, at string, links []link) (*operation, error) {
	op, err := r.authorized(t)
	if err != nil {
		return nil, err
	}
	op.at = at
	if err = op.readValues(set, r.request); err == nil {
		err = r.admit(op, links)
	}
	return op, op.place(err)
}

// name returns fields as the call has them, such as "records[1].number", with a separator.
func (op *operation) name(fields []string, separator string) string {
	return op.at + "." + strings.Join(fields, separator+op.at+".")
}

// place makes an error say which of the call's new records it is about, unless it does.
func (op *operation) place(err error) error {
	text, _ := errors.AsType[core.ArgumentError](err)
	placed := strings.HasPrefix(string(text), op.at) || errors.As(err, new(*Refused))
	if err == nil || placed || op.at == "set" || op.reverses != nil {
		return err
	}
	return &Refused{Key: op.at, Err: err}
}

// admit refuses a field that is not revealed, and gets the grants of the records that the
// operation's values and links name.
func (r *run) admit(op *operation, links []link) error {
	used := r.request.expect.Fields()
	for _, e := range op.edits {
		used = append(used, e.index)
	}
	if err := op.access.Admit(used); err != nil {
		return err
	}
	for _, e := range op.edits {
		if err := op.table().UnguardedKey(e.index); err != nil {
			return err
		}
	}
	for relation, inc := range op.tool.spec.Includes {
		names := op.linkNames(relation)
		if inc.Many || inc.HasOne || names == nil {
			continue
		}
		if _, err := op.access.Follow(relation); errors.Is(err, core.ErrForbidden) {
			return invalid("%s.%s names a record of a kind that you may not view; leave it out", op.at, names[0])
		} else if err != nil {
			return err
		}
		op.foreign = append(op.foreign, relation)
	}
	return r.planLinks(op, links)
}
