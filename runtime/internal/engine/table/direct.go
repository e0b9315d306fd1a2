package table

import (
	"database/sql"
	"errors"
	"reflect"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// readsDirectly reports whether GORM's callbacks would do nothing but build the query and
// scan it. It is asked for each query, since a plugin may be registered at any time.
func (t *Table) readsDirectly(s Session) bool { return t.scanPlan != nil && !s.HasPlugins() }

// readDirectly sends a cached statement, and scans its rows by the table's plan.
func (t *Table) readDirectly(s Session, st *statement, into *sink) (err error) {
	text, vars, err := t.sqlOf(s, st)
	if err != nil {
		return err
	}
	if r, explains := s.db.Logger.(recorder); explains {
		r.Trace(s.ctx, time.Time{}, func() (string, int64) { return s.db.Explain(text, vars...), 0 }, nil)
	}
	pool, err := st.guard.Enter(into.Context, t.poolOf(s.db.Statement), len(text))
	defer func() { st.guard.Release(into.Context, pool, err != nil) }()
	if err != nil {
		return err
	}
	rows, err := pool.QueryContext(into.Context, text, vars...)
	if err != nil {
		return err
	}
	return t.scanRows(s, rows, into)
}

func (t *Table) scanRows(s Session, rows *sql.Rows, into *sink) error {
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	if len(names) < into.extras {
		return errors.New("the database gave fewer columns than were asked for")
	}
	scanner := t.scanPlan.scanner(names, into.extras)
	for rows.Next() {
		record := reflect.New(t.Type)
		if err := scanner.scan(s.ctx, rows, record); err != nil && into.Err() == nil {
			return t.unreadable(s, record.Interface(), err)
		} else if err != nil {
			return err
		}
		into.values = scanner.appendExtras(into.values)
		into.add(record.Interface(), scanner.bytes)
	}
	return rows.Err()
}

// poolOf returns where the statement is to be sent.
func (t *Table) poolOf(stmt *gorm.Statement) gorm.ConnPool {
	if t.Dialect.Traits().Prepares {
		return stmt.ConnPool
	}
	return dialect.Unprepared(stmt.ConnPool)
}
