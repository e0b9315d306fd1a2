package table

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

// A statement is a query as SQL. It is GORM's from SELECT to WHERE, where plugins add
// to it, and ours round that, so that none of them can change the order or lift the
// limit. A field that changes the SQL belongs in [shape] too.
type statement struct {
	// columns are scanned into the records, and extras beside them, into each row's Position.
	columns string
	extras  []string
	// load, if the query gives records, says which further columns they need.
	load  *Load
	join  *dialect.SQL
	where *condition
	// layers, from the innermost, each select from what is within.
	layers []layer
	// results counts the extra columns of the outermost layer, if it makes its own.
	results       int
	orderBy       string
	limit, offset int
	bytes         int
	// reuses lets the database reuse a plan. See [pace].
	reuses bool

	lock, skipLocked bool

	table *Table
	guard dialect.Guard
	// sent is the statement that GORM is to send, or nil if it only writes the SQL.
	sent *gorm.Statement
	// derived are the extra columns that load needs, after the others.
	derived []string
}

func (st *statement) literalLimit() bool { return st.reuses || st.limit == 1 }

// A layer is a query round another.
type layer struct {
	columns string
	// rest follows its FROM clause, and may be nil.
	rest *dialect.SQL
}

var clauseOrder = []string{"agentkit:head", "SELECT", "FROM", "WHERE", "agentkit:tail"}

var (
	errChanged  = errors.New("a GORM plugin replaced the rows of a query, which makes paging impossible")
	errOmits    = errors.New("a GORM plugin omits columns, which a check may need and a result would show; leave them undeclared, or make them restricted")
	errUnscoped = errors.New("a GORM plugin replaced the WHERE clause of a query, and the scope with it")
)

// run keeps a batch near its bytes. It asks for as many records as fitted last time,
// and if they turn out larger, gives the query up and asks for fewer. It also gives up
// a reused plan that turns out slow.
func (t *Table) run(s Session, st *statement) (Batch, error) {
	grouped := st.results > 0 && st.load == nil
	if size := int(t.recordBytes.Load()); st.bytes > 0 && size > 0 && !grouped {
		st.limit = min(st.limit, max(st.bytes/size, 1))
	}
	// Giving a query up may close its connection, which a transaction would not survive.
	stoppable := st.bytes > 0 && st.limit > 1 && !s.inTransaction()
	// Only a page that is read directly is paced, so that no hook is cut short for it.
	paced := stoppable && st.orderBy != "" && st.layers == nil && t.Dialect.Traits().ReusesPlans && t.readsDirectly(s)
	for st.reuses = paced && t.pace.reuses() && s.canAskTwice(); ; st.reuses = false {
		into := &sink{Context: s.ctx, room: st.bytes, grouped: grouped}
		if st.reuses {
			into.Context, into.stop = context.WithTimeout(s.ctx, patience)
		} else if stoppable && st.limit > 1 {
			into.Context, into.stop = context.WithCancel(s.ctx)
		}
		began := time.Now()
		rows, err := t.scan(s, st, into)
		givenUp := into.Err() != nil && s.ctx.Err() == nil
		if into.stop != nil {
			into.stop()
		}
		if paced {
			t.pace.note(time.Since(began))
		}
		if st.bytes > 0 && grouped && into.bytes > st.bytes {
			return Batch{}, ErrLargeGroups
		} else if st.bytes > 0 && !grouped && len(into.rows) > 0 {
			t.recordBytes.Store(int64(into.bytes / len(into.rows)))
		}
		switch {
		case err == nil:
			return Batch{Rows: rows, Full: len(rows) == st.limit}, nil
		case !givenUp && (!st.reuses || s.ctx.Err() != nil):
			return Batch{}, t.explain(s, err)
		case into.fit > 0:
			st.limit = max(min(into.fit, st.limit)-1, 1)
		}
	}
}

func (t *Table) scan(s Session, st *statement, into *sink) ([]Row, error) {
	size, n := min(st.limit, 128), len(st.extras)
	if st.results > 0 {
		n = st.results
	}
	own := n
	st.derived = nil
	if into.derivation = t.derive(s, st.load); into.derivation != nil {
		st.derived = into.derivation.selected()
		n += len(st.derived)
	}
	if n > maxExtras {
		return nil, fmt.Errorf("a query needs %d values beside the model's columns, and can have %d", n, maxExtras)
	}
	into.extras, into.rows, into.values = n, make([]Row, 0, size), make([]driver.Value, 0, size*n)
	st.table, st.guard, st.where.written = t, t.Dialect.Guard(s.ctx, st.limit > 1), false
	read := t.readThroughGORM
	if t.readsDirectly(s) {
		read = t.readDirectly
	}
	if err := s.shield(t.Dialect, func() error { return read(s, st, into) }); err != nil {
		return nil, err
	}
	return into.result(own)
}

// readThroughGORM loads the records with Find, so that hooks and plugins see them.
func (t *Table) readThroughGORM(s Session, st *statement, into *sink) (err error) {
	tx := s.db.Model(reflect.New(t.Type).Interface())
	st.prepare(tx.Statement)
	tx.Statement.ConnPool, tx.Statement.Context, into.query = t.poolOf(tx.Statement), into, tx
	dest := t.NewSlice(cap(into.rows))
	defer func() {
		if v := recover(); v != nil { // in a hook, perhaps on a record that the check refuses
			err = redact.Panic(v)
		}
		st.guard.Release(into.Context, tx.Statement.ConnPool, tx.Error != nil)
	}()
	st.sent = tx.Statement
	tx = tx.Find(dest)
	records := reflect.ValueOf(dest).Elem()
	switch {
	case tx.Error != nil && into.Err() == nil && into.unreadable != nil:
		return t.unreadable(s, into.unreadable, tx.Error)
	case tx.Error != nil && into.Err() == nil && into.extras == 0 && records.Len() == 1:
		return t.unreadable(s, records.Index(0).Interface(), tx.Error)
	case tx.Error != nil:
		return tx.Error
	}
	return cmp.Or(st.where.checkWritten(), into.match(records))
}

// checkWritten fails if the statement was built without the condition.
func (c *condition) checkWritten() error {
	if !c.empty() && !c.written {
		return errUnscoped
	}
	return nil
}

// Each of these views of a statement builds one part of it.
type (
	head      statement
	selection statement
	tail      statement
)

func (st *statement) prepare(stmt *gorm.Statement) {
	stmt.BuildClauses = clauseOrder
	if st.layers != nil || st.guard.Before != "" || st.table.version != "" {
		stmt.Clauses[clauseOrder[0]] = clause.Clause{Expression: (*head)(st)}
	}
	stmt.Clauses["SELECT"] = clause.Clause{Name: "SELECT", Expression: (*selection)(st)}
	if st.join != nil {
		stmt.AddClause(clause.From{Joins: []clause.Join{{Expression: st.join}}})
	}
	st.where.addTo(stmt)
	stmt.Clauses[clauseOrder[4]] = clause.Clause{Expression: (*tail)(st)}
}

func write(b clause.Builder, parts ...string) {
	for _, p := range parts {
		dialect.Build(b, p)
	}
}

func (h *head) Build(b clause.Builder) {
	write(b, h.guard.Before, h.table.version)
	hint := h.guard.Hint
	for _, l := range slices.Backward(h.layers) {
		write(b, "SELECT ", hint, l.columns, " FROM (")
		hint = ""
	}
}

func (s *selection) Build(b clause.Builder) {
	if stmt, ok := b.(*gorm.Statement); ok {
		stmt.Schema = s.table.shadow
		stmt.SQL.Grow(3*len(s.columns) + 256)
	}
	if s.layers == nil {
		write(b, s.guard.Hint)
	}
	write(b, s.columns)
	for i, extra := range append(slices.Clip(s.extras), s.derived...) {
		if i > 0 || s.columns != "" {
			write(b, ",")
		}
		write(b, extra, " AS ", extraNames[i])
	}
}

func (t *tail) Build(b clause.Builder) {
	if stmt, ok := b.(*gorm.Statement); ok {
		_ = stmt.AddError(t.where.refusal(stmt))
	}
	for _, l := range t.layers {
		if write(b, ") AS agentkit_rows "); l.rest != nil {
			l.rest.Build(b)
			write(b, " ")
		}
	}
	if t.orderBy != "" {
		write(b, "ORDER BY ", t.orderBy, " ")
	}
	if (*statement)(t).literalLimit() {
		write(b, "LIMIT ", strconv.Itoa(t.limit))
	} else {
		dialect.Build(b, "LIMIT "+dialect.Var, t.limit)
	}
	if t.offset > 0 {
		dialect.Build(b, " OFFSET "+dialect.Var, t.offset)
	}
	if lock := t.table.Dialect.Traits().ForUpdate; t.lock && lock != "" {
		if write(b, lock); t.skipLocked {
			write(b, " SKIP LOCKED")
		}
	}
	write(b, t.guard.After)
	// Only now have the plugins picked the pool, and is the size known.
	if stmt := t.sent; stmt != nil && stmt.Error == nil {
		pool, err := t.guard.Enter(stmt.Context, stmt.ConnPool, stmt.SQL.Len())
		stmt.ConnPool, _ = pool, stmt.AddError(err)
	}
}
