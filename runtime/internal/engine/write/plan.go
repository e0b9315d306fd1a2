package write

import (
	"errors"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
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
}

// A mutation is an operation on one record. The mutations of a call may be of different
// resources. Each step of an attempt fills in the fields under its name.
type mutation struct {
	*operation
	// key is unknown for a create until it is applied.
	key key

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

	// Apply: saved is the copy of checked that GORM and the hooks were given, and
	// defaulted has the columns for which a create took a default that no tag foretold.
	saved     table.Record
	defaulted []*schema.Field
}

// plan turns the request into its mutations, in the order in which they are applied.
func (r *run) plan() (err error) {
	if r.main, err = r.operation(r.tool, r.request); err != nil {
		return err
	}
	if r.tool.Ability == resource.Create {
		r.mutations = []mutation{{operation: r.main}}
	}
	for _, k := range r.request.keys {
		r.mutations = append(r.mutations, mutation{operation: r.main, key: k})
	}
	return r.reads.Connect()
}

// operation runs a write's policies, reads its values, and gets the grants of the
// records that they name.
func (r *run) operation(t *Tool, request *request) (_ *operation, err error) {
	op := &operation{tool: t, expect: request.expect}
	if op.access, op.permit, err = t.authorize(r.reads, r.call.Caller); err != nil {
		return nil, err
	}
	if err := r.reads.Connect(); err != nil {
		return nil, err
	}
	if op.values, err = t.readValues(request, op.access.Table()); err != nil {
		return nil, err
	}
	used := op.expect.Fields()
	for _, e := range op.values.edits {
		used = append(used, e.index)
	}
	if err := op.access.Admit(used); err != nil {
		return nil, err
	}
	for _, relation := range t.foreign {
		names := op.linkNames(relation)
		if names == nil {
			continue
		}
		if _, err := op.access.Follow(relation); errors.Is(err, core.ErrForbidden) {
			return nil, invalid("set.%s names a record of a kind that you may not view; leave it out", names[0])
		} else if err != nil {
			return nil, err
		}
		op.foreign = append(op.foreign, relation)
	}
	return op, nil
}

// inputs returns an action's inputs as they print.
func (op *operation) inputs() (inputs []FieldChange) {
	for _, e := range op.values.inputs {
		f := &op.tool.action.Inputs[e.index]
		inputs = append(inputs, FieldChange{Name: f.Name, To: printed(f, e.value)})
	}
	return inputs
}
