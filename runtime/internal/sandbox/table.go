package sandbox

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A table is a virtual table, and the rows that have been loaded for it. Every use of it
// in a query shares them.
type table struct {
	*sqltable.Table
	box     *box
	columns []*column
	// rows counts the loaded rows. A row's number is its rowid.
	rows  int32
	loads []*load
	// known is nil until the second load, which may meet rows again.
	known map[identity]int32
	// widest is the size of the largest row.
	widest int
}

// addTables names the tables. SQLite connects one when it meets its name in the query.
func (b *box) addTables() (err error) {
	connect := func(_ *sqlite3.Conn, name, _, _ string, _ ...string) (*table, error) { return b.connect(name) }
	for _, name := range b.Schema.Names() {
		err = errors.Join(err, sqlite3.CreateModule(b.conn, name, nil, connect)) //nolint:staticcheck // its successor needs Go 1.27
	}
	return err
}

func (b *box) connect(name string) (*table, error) {
	t := &table{box: b}
	if b.outside(func() (err error) { t.Table, err = b.Schema.Table(name); return err }); b.ended() {
		return nil, b.ctx.Err()
	}
	declarations := make([]string, len(t.Columns))
	for i := range t.Columns {
		c := &column{Column: &t.Columns[i], table: t, index: i}
		if err := c.collate(); err != nil {
			return nil, err
		}
		t.columns, declarations[i] = append(t.columns, c), c.declaration()
	}
	b.tables = append(b.tables, t)
	return t, b.conn.DeclareVTab("CREATE TABLE x (" + strings.Join(declarations, ", ") + ")")
}

func (c *column) declaration() string {
	affinity := "TEXT"
	if c.Type == sqltable.Real {
		affinity = "REAL"
	} else if c.numeric() {
		affinity = "INTEGER"
	}
	if c.Withheld { // which leaves it out of *, and keeps its name from meaning something else
		affinity += " HIDDEN"
	}
	return fmt.Sprintf("%s %s COLLATE %s", sqltable.Quote(c.Name), affinity, c.collation)
}

// planPrefix and a plan's number show in the compiled program.
const planPrefix = "plan "

// BestIndex takes every condition that it can use, and leaves SQLite to test each again.
func (t *table) BestIndex(info *sqlite3.IndexInfo) error {
	const lastBit = 63 // which stands for all further columns too
	for i, c := range t.columns {
		if info.ColumnsUsed>>min(i, lastBit)&1 == 0 || c.Withheld && i >= lastBit {
			continue
		}
		t.box.fail(c.readable())
		c.used = !c.Withheld
	}
	p := &plan{table: t}
	for i, constraint := range info.Constraint {
		if term, ok := t.term(info, i, constraint); ok {
			p.terms = append(p.terms, term)
			info.ConstraintUsage[i].ArgvIndex = len(p.terms)
		}
	}
	info.IdxNum, info.IdxStr = len(t.box.plans), planPrefix+strconv.Itoa(len(t.box.plans))
	info.EstimatedCost = p.estimate()
	info.EstimatedRows = int64(info.EstimatedCost)
	t.box.plans = append(t.box.plans, p)
	const planBytes = 256
	t.box.hold(planBytes * (1 + len(p.terms)))
	return t.box.ctx.Err()
}

// Open starts a pass over the table.
func (t *table) Open() (sqlite3.VTabCursor, error) { return &cursor{table: t}, nil }

// A cursor goes through some of a table's rows.
type cursor struct {
	table *table
	rows  []int32
	at    int
	// open is the load whose rows these are, if it is read only as far as SQLite goes.
	open *load
}

// Filter starts again, with a value for each of the plan's terms.
func (c *cursor) Filter(number int, _ string, args ...sqlite3.Value) error {
	c.at = -1
	c.rows, c.open = c.table.box.plans[number].find(args)
	return c.Next()
}

func (c *cursor) Next() error {
	if c.at++; c.open != nil && c.at == len(c.rows) {
		if c.at == len(c.open.rows) {
			c.open.advance()
		}
		c.rows = c.open.rows
	}
	return c.table.box.ctx.Err()
}

func (c *cursor) EOF() bool { return c.at >= len(c.rows) }

func (c *cursor) RowID() (int64, error) { return int64(c.rows[c.at]), nil }

func (c *cursor) Column(ctx sqlite3.Context, i int) error {
	if column := c.table.columns[i]; column.used {
		column.last = c.rows[c.at]
		give(ctx, column.shown(column.at(column.last)))
	} else {
		c.table.box.fail(errors.Join(column.readable(), errNotLoaded))
	}
	return c.table.box.ctx.Err()
}

var errNotLoaded = errors.New("SQLite read a column that it had not asked for")
