package query

import (
	"database/sql/driver"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// mostKeys bounds the keys of related records that one statement may name.
const mostKeys = 2000

// A keyReader finds the keys of visible records. In SQL those can then stand in for a
// check or a hook, which the database cannot run.
type keyReader struct {
	budget *budget
	// left is how many more visible records it may read.
	left int
}

// read returns the keys of the visible records that meet a filter, or nil if there are
// too many to read. The table must have a key of one column.
func (k *keyReader) read(a *Access, filter *arguments.Filter) ([]driver.Value, error) {
	s := a.scan(table.Select{
		Load: a.load(filter.Fields(), nil), Where: a.where(filter),
		Order: dialect.Order{{Column: a.table.Key()}}, Limit: firstBatch,
	}, k.budget)
	s.related = true
	keys := []driver.Value{}
	for ; k.left > 0; k.left-- {
		row, ok, err := s.next()
		switch {
		case err != nil:
			return nil, err
		case k.budget.spent():
			a.overBudget()
			return nil, nil
		case !ok:
			return keys, nil
		case a.meets(filter, row.Row, nil):
			keys = append(keys, row.Position[0])
		}
	}
	return nil, nil
}

// MaySee makes an access a [table.Viewer].
func (a *Access) MaySee(records table.Where) bool {
	if !a.checks() {
		return true
	}
	a.rescues = true // since such a record may not load
	q := table.Select{Load: a.load(nil, nil), Where: records, Order: a.orderBy(nil), Limit: firstBatch}
	s := a.scan(q, a.call.newBudget())
	_, seen, err := s.next()
	return seen || err != nil || s.budget.spent()
}
