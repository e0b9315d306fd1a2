package query

import (
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// mostBatches is how many of a query's scans may hold a batch at once.
const mostBatches = 4

// resume lets a scan hold a batch. If too many do, the one that has waited longest gives
// up the rest of its own, and reads that again if the query goes on with it.
func (c *sqlCall) resume(s *scanner) {
	if n := len(c.recent); n > 0 && c.recent[n-1] == s {
		return
	}
	c.recent = slices.DeleteFunc(c.recent, func(other *scanner) bool { return other == s || len(other.buffer) == 0 })
	if c.recent = append(c.recent, s); len(c.recent) > mostBatches {
		oldest := c.recent[0]
		oldest.last = slices.Clone(oldest.last) // which is part of the batch
		oldest.query.After, oldest.query.Run = oldest.last, oldest.query.Order.RunAt(oldest.last)
		oldest.buffer, oldest.done, c.recent = nil, false, slices.Delete(c.recent, 0, 1)
	}
}

// A backlog is rows that were read before the sandbox asked for them. They are charged to the
// query's memory until it takes them.
type backlog struct {
	call  *sqlCall
	table *sqltable.Table
	// fields has the field behind each of the table's columns.
	fields []*resource.Field
	rows   []summary
}

func (b *backlog) add(row summary) error {
	b.rows = append(b.rows, row)
	return b.call.memory.Hold(row.bytes())
}

// take is [sqltable.Rows] for some of the columns.
func (b *backlog) take(columns []int, into []sqltable.Value) (_ bool, err error) {
	if len(b.rows) == 0 {
		return false, nil
	}
	row := b.rows[0]
	b.rows[0], b.rows = nil, b.rows[1:]
	b.call.memory.Used -= row.bytes()
	for i := 0; i < len(columns) && err == nil; i++ {
		into[i], err = b.call.cell(&b.table.Columns[columns[i]], b.fields[columns[i]], row[columns[i]])
	}
	return true, err
}

func (row summary) bytes() (n int) {
	for _, v := range row {
		n += table.GroupBytes/2 + len(v.Text())
	}
	return n
}
