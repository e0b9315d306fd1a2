package table

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// reprobeAfter is how long a migration that fails no query can go unnoticed.
const reprobeAfter = 30 * time.Second

// ErrChanged marks the failure of a query whose table has been migrated since it
// was described. It has been described again, so the call may be repeated.
var ErrChanged = errors.New("the table has changed")

// Table returns the model's table as the database last described it.
func (m *Model) Table(s Session) (*Table, error) {
	t := m.table.Load()
	if t == nil {
		return m.Probe(s)
	}
	// One call asks again, while the others go on.
	if due, now := t.due.Load(), time.Now().UnixNano(); now >= due && t.due.CompareAndSwap(due, now+int64(reprobeAfter)) {
		if fresh, err := m.Probe(s); err == nil {
			return fresh, nil
		}
	}
	return t, nil
}

// Probe asks the database to describe the model's table.
func (m *Model) Probe(s Session) (*Table, error) { return m.probe(s, false) }

// probe keeps the table that it has if nothing differs, unless renew is set.
func (m *Model) probe(s Session, renew bool) (*Table, error) {
	p, err := m.locate(s)
	if err != nil {
		return nil, err
	}
	t, err := p.table()
	if err != nil {
		return nil, err
	}
	switch old := m.table.Load(); {
	case old != nil && !renew && old.description == t.description:
		return old, nil
	case old != nil, m.changed.Load():
		// Connections keep a statement's plan by its text, and a stale plan fails.
		t.version = "/* " + rand.Text()[:8] + " */ "
		m.changed.Store(true)
	}
	t.due.Store(time.Now().Add(reprobeAfter).UnixNano())
	if t.Missing != nil { // a migration may be about to add them
		m.table.Store(nil)
	} else {
		m.table.Store(t)
	}
	return t, nil
}

// explain returns the error of a failed query, with its cause if that is a migration.
func (t *Table) explain(s Session, err error) error {
	if s.ctx.Err() != nil {
		return err
	}
	if t.Missing != nil {
		// A record is never loaded without them, since a check could read a zero value and allow what it should refuse.
		return fmt.Errorf("the table %s lacks the columns %s; migrate it, or take them out of %s: %w", t.Schema.Table, strings.Join(t.Missing, ", "), t.Type.Name(), err)
	}
	cause := t.Dialect.Cause(err)
	err = Failure{err, cause != dialect.NoRecord}
	switch fresh, failed := t.probe(s, cause == dialect.StalePlan); {
	case errors.As(failed, new(expressionError)):
		return failed
	case failed != nil: // as it does in a transaction that the query has aborted
		t.due.Store(0)
	case fresh != t:
		return fmt.Errorf("%w: %w", ErrChanged, err)
	}
	return err
}

// A Failure is the error of a query, which one of its records may have caused.
type Failure struct {
	error
	// Computed is true if the database may have failed on that record's values.
	Computed bool
}

func (f Failure) Unwrap() error { return f.error }

// A prober runs queries about a table, on the connection and under the name that
// GORM's plugins pick for it. Those queries return no stored value.
type prober struct {
	*Model
	session Session
	pool    gorm.ConnPool
	// name may have its schema's before it.
	name string
}

var quotedTable = regexp.MustCompile("^[\"`]([^\"`.]+)[\"`](?:(\\.)[\"`]([^\"`.]+)[\"`])?$")

// locate has GORM write a query of the table, and runs it to see that it can be read.
func (m *Model) locate(s Session) (prober, error) {
	dry := s.db.Session(&gorm.Session{DryRun: true, Context: s.ctx, Logger: logger.Discard})
	dry = dry.Model(reflect.New(m.Type).Interface()).
		Clauses(clause.Select{Expression: new(dialect.SQL).Write("1")}).Where("1=0").
		Find(reflect.New(reflect.SliceOf(m.Type)).Interface())
	if dry.Error != nil {
		return prober{}, dry.Error
	}
	stmt := dry.Statement
	p := prober{Model: m, session: s, pool: dialect.Unprepared(stmt.ConnPool), name: stmt.Table}
	if stmt.TableExpr != nil {
		p.name = m.Schema.Table
		if parts := quotedTable.FindStringSubmatch(stmt.TableExpr.SQL); parts != nil {
			p.name = strings.Join(parts[1:], "")
		}
	}
	_, err := columnTypes(p.pool.QueryContext(s.ctx, stmt.SQL.String(), stmt.Vars...))
	return p, err
}

func columnTypes(rows *sql.Rows, err error) ([]*sql.ColumnType, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.ColumnTypes()
}

// probed is the alias of the table in a query that GORM does not write.
const probed = "agentkit_probed"

// selecting returns a query of the table, with no scope.
func (p prober) selecting(columns, condition string) string {
	query := "SELECT " + columns + " FROM " + p.Quote(p.name) + " AS " + probed + " WHERE " + condition
	return strings.ReplaceAll(query, dialect.Table, probed)
}

// report returns what the driver says of a select list, by names in lower case. The
// query's text is new each time, since a prepared one would answer as of then.
func (p prober) report(columns, condition string) (map[string]dialect.Stored, error) {
	connection, err := p.Dialect.Connection(p.session.ctx, p.pool)
	if err != nil {
		return nil, err
	}
	query := p.selecting(columns, "1=0 AND "+condition) + " /* " + rand.Text() + " */"
	types, err := columnTypes(p.pool.QueryContext(p.session.ctx, query))
	stored := map[string]dialect.Stored{}
	for _, t := range types {
		stored[strings.ToLower(t.Name())] = dialect.Reported(t, connection)
	}
	return stored, err
}

// describe asks the catalog, and the driver for a table that it does not list.
func (p prober) describe() (map[string]dialect.Stored, error) {
	stored, err := p.Dialect.Describe(p.session.ctx, p.pool, p.name)
	switch {
	case err != nil:
		return nil, err
	case len(stored) == 0:
		return p.report("*", "1=1")
	case p.Spec.Can(resource.Create), p.Spec.Can(resource.Update):
		err = p.Dialect.DescribeRules(p.session.ctx, p.pool, p.name, stored)
	}
	return stored, err
}

// any reports whether a condition holds for any row. It reads the whole table without a
// scope, so only doctor may use it.
func (p prober) any(condition string) (holds bool, err error) {
	err = p.pool.QueryRowContext(p.session.ctx, "SELECT EXISTS ("+p.selecting("1", condition)+")").Scan(&holds)
	return holds, err
}
