package query

import (
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// WithDeleted returns an access that also finds soft-deleted records. It lifts nothing
// else, and lasts until the call joins or leaves a transaction.
func (a *Access) WithDeleted() *Access {
	lifted := *a
	lifted.session = a.session.PastSoftDelete()
	return &lifted
}

const errManyLinks core.ArgumentError = "these records have too many links to change in one call; name fewer of them"

// A LinkBudget bounds the records that [Access.Linked] reads for one write.
type LinkBudget struct{ budget *budget }

// NewLinkBudget returns a whole budget.
func (c *Call) NewLinkBudget() LinkBudget { return LinkBudget{c.newBudget()} }

// Linked returns all of a record's targets in a to-many relation that [Access.Follow] has
// allowed. They include those that the caller cannot see, so they are for a permit alone.
func (a *Access) Linked(relation int, record table.Record, within LinkBudget) (targets []table.Record, _ error) {
	r := (&plan{access: a}).relation(relation)
	all := *r.target
	all.scope, all.parents = nil, nil
	all.check = func(table.Record) bool { return true } // under a check, records load whole
	r.target = &all
	of, linked, err := r.families([]visible{{Row: table.Row{Record: record}}})
	if err != nil {
		return nil, err
	}
	const firstRound = 100
	how := &reading{size: firstRound, budget: within.budget}
	how.take = func(_ *family, row table.Row) bool {
		targets = append(targets, row.Record)
		how.budget.pass(row)
		return false
	}
	if err := r.read(linked, how); err != nil {
		return nil, err
	} else if of[0].spent {
		return nil, errManyLinks
	}
	return targets, nil
}
