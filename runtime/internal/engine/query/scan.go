package query

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// The sizes of a scan's batches.
const (
	firstBatch  = 250
	batchGrowth = 4
	mostInBatch = 1000
)

// A visible is a record that has passed the check.
type visible struct {
	table.Row
	// refused counts the records that were refused before this one.
	refused int
	// related has a page for each include.
	related []*page
}

// A scanner reads the visible records of a query, in order, in growing batches.
type scanner struct {
	access *Access
	// query is for the next batch.
	query  table.Select
	budget *budget
	// related is true for records that one call may scan several times, such as a relation's.
	related bool
	buffer  []table.Row
	done    bool
	// refused counts the records that failed the check, and last is the position of the
	// last record that was examined.
	refused int
	last    []driver.Value
}

// scan takes a query for the first batch.
func (a *Access) scan(q table.Select, b *budget) *scanner {
	q.Limit, q.Bytes, q.Run = min(q.Limit, mostInBatch), a.call.batchBytes(), q.Order.Runs()[0]
	q.Where.Viewer = a
	return &scanner{access: a, query: q, budget: b, done: q.Where.Filter.Impossible()}
}

// next returns false at the end of the records, or of the budget.
func (s *scanner) next() (visible, bool, error) {
	for !s.budget.spent() {
		for len(s.buffer) == 0 {
			if s.done {
				return visible{}, false, nil
			}
			if err := s.fetch(); err != nil {
				return visible{}, false, err
			}
		}
		row := s.buffer[0]
		s.buffer[0], s.buffer, s.last = table.Row{}, s.buffer[1:], row.Position
		if s.access.allows(row) {
			return visible{Row: row, refused: s.refused}, true, nil
		}
		s.refused++
		switch {
		case s.access.passParent(s.budget, row):
		case s.related:
			s.budget.passRelated(s.access, s.byIdentity(row))
		default:
			s.budget.pass(row)
		}
	}
	return visible{}, false, nil
}

// byIdentity returns the row with a position that is the same in any order.
func (s *scanner) byIdentity(row table.Row) table.Row {
	var position []driver.Value
	for _, column := range s.access.table.Identity {
		i := slices.IndexFunc(s.query.Order, func(k dialect.Key) bool { return k.Column == column })
		if i < 0 {
			return row
		}
		position = append(position, row.Position[i])
	}
	if position != nil {
		row.Position = position
	}
	return row
}

func (s *scanner) keyless() bool { return s.access.table.Identity == nil }

func (s *scanner) fetch() error {
	q := &s.query
	batch, err := s.access.table.Find(s.access.session, q)
	if err != nil {
		return err
	}
	for i := 0; q.After != nil && i < len(batch.Rows); i++ {
		if reflect.DeepEqual(batch.Rows[i].Position, q.After) {
			return fmt.Errorf("paging does not advance: the database gave the record at a position as coming after it; "+
				"the order is %s", q.Order.By())
		}
	}
	s.buffer = batch.Rows
	switch runs := q.Order.Runs(); {
	case batch.Full:
		q.After, q.Limit = batch.Rows[len(batch.Rows)-1].Position, min(q.Limit*batchGrowth, mostInBatch)
	case s.keyless(), q.Run == runs[len(runs)-1]:
		s.done = true
	default:
		q.After, q.Run = nil, runs[slices.Index(runs, q.Run)+1]
	}
	return s.access.readParents(batch.Rows...)
}

// take returns up to n more visible records that meet the whole filter, and false once
// the scan has ended. The records that go to the post-filter together are chosen by
// counting visible ones only. If refused ones counted, a page's size could reveal them.
func (p *plan) take(s *scanner, n int) (rows []visible, more bool, err error) {
	rows, more = make([]visible, 0, min(n, firstBatch)), true
	for bytes := 0; len(rows) < n && bytes < s.query.Bytes; {
		var row visible
		if row, more, err = s.next(); !more {
			break
		}
		rows, bytes = append(rows, row), bytes+row.Bytes
	}
	if err == nil && p.postFilter != nil {
		rows, err = p.keepMatching(rows)
	}
	return rows, more, err
}
