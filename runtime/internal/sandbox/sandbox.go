// Package sandbox runs an agent's SQL in a throwaway SQLite that has a memory of its
// own. The only data in it are the rows that its tables load, so whatever the SQL does,
// it can tell nothing else. What is guarded here is time, memory, files, and answers
// that would be silently wrong.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

const (
	// SQLite looks at the deadline only between instructions, and not between all. These
	// two bound the work from one look to the next: the length of a statement, and that of
	// a value. The second grows with the rows that are loaded.
	longestSQL  = 16 << 10
	longestText = 128 << 10

	deepestExpression = 200
	mostArguments     = 100

	// SQLite itself has a quarter of the query's memory, within these.
	smallestHeap, largestHeap = 2 << 20, 1 << 30
)

// A box is one query's SQLite, and the rows that it has loaded.
type box struct {
	sqltable.Query
	// ctx ends with the first failure, which is its cause. Run then gives no result, so code that
	// SQLite calls hands no errors back: it reports them to fail, and its loops ask ended.
	ctx  context.Context
	stop context.CancelCauseFunc
	// requests has work for the goroutine that called Run.
	requests chan func()

	conn   *sqlite3.Conn
	spill  spill
	clock  clock
	tables []*table
	plans  []*plan
	// collations has, by name, what each collation compares in place of a text.
	collations map[string]func(string) sqltable.Value
	// lowerSQL is the statement in lower case.
	lowerSQL string
	// literals has the statement's text literals.
	literals map[string]bool

	// What the query has used, and the longest value that it may make.
	records, loads, longest int
}

// Run is a [sqltable.Sandbox].
func Run(ctx context.Context, q sqltable.Query) (*sqltable.Result, error) {
	b := &box{Query: q, requests: make(chan func()), longest: longestText, lowerSQL: strings.ToLower(q.SQL)}
	b.ctx, b.stop = context.WithCancelCause(ctx)
	defer b.stop(nil)
	answered := make(chan *sqltable.Result, 1)
	go func() {
		defer close(answered)
		defer q.Done()
		defer b.close()
		defer b.survive()
		result, err := b.answer()
		b.fail(b.explain(err))
		answered <- result
	}()
	for {
		select {
		case request := <-b.requests:
			request()
			q.Idle()
		case result := <-answered:
			if !b.ended() {
				return result, nil
			}
			return nil, context.Cause(b.ctx)
		case <-b.ctx.Done():
			return nil, context.Cause(b.ctx)
		}
	}
}

// outside runs the application's code on the goroutine that called Run. So none of it
// runs after Run has returned, and its panics are not taken for SQLite's.
func (b *box) outside(work func() error) {
	if b.ended() {
		return
	}
	done := make(chan struct{})
	request := func() {
		err := context.Canceled // in case of a panic
		defer func() { b.fail(err); close(done) }()
		err = work()
	}
	select {
	case b.requests <- request:
		<-done
	case <-b.ctx.Done():
	}
}

// fail ends the query with err, unless that is nil. SQLite keeps only the text of an
// error, and takes none from a collation.
func (b *box) fail(err error) {
	if err != nil {
		b.stop(err)
	}
}

func (b *box) ended() bool { return b.ctx.Err() != nil }

func (b *box) refuse(format string, args ...any) { b.stop(refusal(format, args...)) }

func refusal(format string, args ...any) error {
	return core.ArgumentError(fmt.Sprintf(format, args...))
}

// survive recovers from the panic by which SQLite says that its heap or its stack is full,
// and from that which ends a sort after the query has ended.
func (b *box) survive() {
	v := recover()
	if err, ok := v.(error); ok && strings.Contains(err.Error(), "out of memory") {
		b.stop(b.Memory.Spent())
	} else if v != nil {
		b.stop(fmt.Errorf("the SQL sandbox stopped: %v", v))
	}
}

// hold charges the query's memory, or gives some back.
func (b *box) hold(bytes int) { b.fail(b.Memory.Hold(bytes)) }

// mentions is false if the statement is sure not to have the word.
func (b *box) mentions(word string) bool { return strings.Contains(b.lowerSQL, word) }

func (b *box) close() {
	release(b.conn)
	release(b.clock.conn)
	vfs.Unregister(b.spill.name)
}

// release frees a connection's memory, which the garbage collector does not know of.
func release(conn *sqlite3.Conn) {
	if conn.Close() == nil { // as it is after a panic within SQLite
		return
	}
	for _, stmt := range slices.Collect(conn.Stmts()) {
		func() {
			defer func() { _ = recover() }() // it repeats its last failure
			_ = stmt.Close()
		}()
	}
	_ = conn.Close()
}

func (b *box) answer() (*sqltable.Result, error) {
	switch {
	case len(b.SQL) > longestSQL:
		return nil, refusal("sql has %d bytes, and may have %d", len(b.SQL), longestSQL)
	case strings.ContainsRune(b.SQL, 0):
		return nil, refusal("sql has a NUL character")
	}
	if err := b.open(); err != nil {
		return nil, err
	}
	stmt, err := b.prepare()
	if err != nil {
		return nil, err
	}
	if err := b.review(); err != nil {
		return nil, err
	}
	return b.collect(stmt)
}

func (b *box) open() (err error) {
	heap := min(max(b.Memory.Limit/4, smallestHeap), largestHeap)
	b.Memory.Used += heap
	b.spill, b.clock.zones = b.newSpill(), map[string]*time.Location{}
	b.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(b.ctx, int64(heap)), "file::memory:?vfs="+b.spill.name)
	if err != nil {
		return err
	}
	b.conn.SetInterrupt(b.ctx)
	b.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	b.conn.Limit(sqlite3.LIMIT_LENGTH, b.longest)
	b.conn.Limit(sqlite3.LIMIT_EXPR_DEPTH, deepestExpression)
	b.conn.Limit(sqlite3.LIMIT_PARSER_DEPTH, deepestExpression)
	b.conn.Limit(sqlite3.LIMIT_FUNCTION_ARG, mostArguments)
	return errors.Join(
		b.conn.Exec("PRAGMA temp_store = file; PRAGMA cache_size = -1000"), // see spill
		b.addFunctions(),
		b.addCollations(),
		b.addTables(),
		b.conn.SetAuthorizer(b.authorize),
	)
}

func (b *box) prepare() (*sqlite3.Stmt, error) {
	stmt, rest, err := b.conn.Prepare(b.SQL)
	switch {
	case err != nil:
		return nil, err
	case stmt == nil, !stmt.ReadOnly(), stmt.ColumnCount() == 0:
		return nil, errNotSelect
	case stmt.BindCount() > 0:
		return nil, refusal("sql has a parameter; write its value in the text")
	}
	if second, _, err := b.conn.Prepare(rest); second != nil || err != nil {
		return nil, refusal("sql has more than one statement; send one SELECT, which may have WITH and UNION ALL")
	}
	return stmt, nil
}

// collect steps through the statement until the result is full.
func (b *box) collect(stmt *sqlite3.Stmt) (*sqltable.Result, error) {
	result, most, bytes := &sqltable.Result{Columns: columnNames(stmt)}, offer.DefaultMaxResults, 0
	for i, t := range b.tables {
		if i == 0 || t.MaxResults < most {
			most = t.MaxResults
		}
	}
	for stmt.Step() {
		if result.Truncated = len(result.Rows) == most || bytes > b.ResultBytes; result.Truncated {
			break
		}
		row := make([]sqltable.Value, len(result.Columns))
		for i := range row {
			v, ok := valueOf(stmt.ColumnValue(i))
			if !ok {
				return nil, refusal("the column %s is a blob; use hex() on it", result.Columns[i])
			}
			if err := b.Memory.Hold(len(v.Text)); err != nil {
				return nil, err
			}
			row[i], bytes = v, bytes+len(result.Columns[i])+len(v.Text)+1
		}
		result.Rows = append(result.Rows, row)
	}
	return result, stmt.Err()
}

// columnNames numbers the repeats of a name, since a row is a JSON object.
func columnNames(stmt *sqlite3.Stmt) []string {
	names, taken := make([]string, stmt.ColumnCount()), map[string]int{}
	for i := range names {
		own := stmt.ColumnName(i)
		for names[i] = own; taken[names[i]] > 0; names[i] = own + "_" + strconv.Itoa(taken[own]) {
			taken[own]++
		}
		taken[names[i]] = 1
	}
	return names
}

// valueOf returns false for a blob.
func valueOf(v sqlite3.Value) (sqltable.Value, bool) {
	switch v.Type() {
	case sqlite3.INTEGER:
		return sqltable.OfInt(v.Int64()), true
	case sqlite3.FLOAT:
		return sqltable.OfFloat(v.Float()), true
	case sqlite3.TEXT:
		return sqltable.OfText(v.Text()), true
	case sqlite3.NULL:
		return sqltable.Value{}, true
	}
	return sqltable.Value{}, false
}

func give(ctx sqlite3.Context, v sqltable.Value) {
	switch v.Kind {
	case sqltable.Int:
		ctx.ResultInt64(v.Int)
	case sqltable.Float:
		ctx.ResultFloat(v.Float())
	case sqltable.String:
		ctx.ResultText(v.Text)
	case sqltable.Null:
		ctx.ResultNull()
	}
}
