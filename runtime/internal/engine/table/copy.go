package table

import (
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// Columns are some of a table's, by name.
type Columns map[string]*dialect.Column

// Copy returns a record's fields as [dialect.Column.Copy] gives them, past any hook, plugin
// or soft delete. It returns nil if the record is gone.
func (t *Table) Copy(s Session, pin Pin, fields []*schema.Field) (map[string]driver.Value, error) {
	columns := Columns{}
	for _, f := range fields {
		columns[f.DBName] = t.Column(f)
	}
	return columns.copy(func(list *dialect.SQL) (*sql.Rows, error) {
		p, err := t.locate(s)
		if err != nil {
			return nil, err
		}
		return p.pinned(list, pin, t.Dialect.Traits().ForUpdate)
	})
}

// A Hold says how to lock a record that a write refers to.
type Hold struct {
	// Hooked is true if a hook may go on to update it. Two writes that shared a lock would then deadlock.
	Hooked bool
	// First is true if the transaction holds no record yet, and so can wait without a deadlock.
	First bool
}

// Hold keeps a record from changing until the session's transaction ends. It reports whether
// it did, which it cannot outside a transaction, or where the database allows no such lock.
func (t *Table) Hold(s Session, row Row, hold Hold) (held bool, _ error) {
	how := t.Dialect.Holding()
	if _, begun := s.db.Statement.ConnPool.(gorm.TxCommitter); !begun || how.Lock == "" || t.Identifying() == nil {
		return false, nil
	}
	p, err := t.locate(s)
	if held = true; err == nil && how.Allowed != "" {
		err = p.pool.QueryRowContext(s.ctx, how.Allowed, t.Quote(p.name)).Scan(&held)
	}
	if err != nil || !held {
		return false, err
	}
	pin, err := t.Pin(s.ctx, row)
	if err != nil {
		return false, err
	}
	lock, one := how.Lock, new(dialect.SQL).Write("1")
	if how.Shared != "" && !hold.Hooked {
		lock = how.Shared
	} else if !hold.First {
		lock += how.NoWait
	}
	rows, err := p.pinned(one, pin, lock)
	if how.Denies(err) {
		rows, err = p.pinned(one, pin, how.Shared)
	}
	if err != nil {
		return false, err
	}
	defer rows.Close()
	rows.Next()
	return true, rows.Err()
}

// pinned selects from one record.
func (p prober) pinned(list *dialect.SQL, pin Pin, lock string) (*sql.Rows, error) {
	stmt := p.session.DB().Table(p.name).Statement
	new(dialect.SQL).Write("SELECT ").Append(list).Write(" FROM ", p.Quote(p.name), " WHERE ").
		Append(pin).Write(lock).Build(stmt)
	return p.pool.QueryContext(p.session.ctx, stmt.SQL.String(), stmt.Vars...)
}

// CopyOf is [Table.Copy] for the first row that a query finds.
func (c Columns) CopyOf(query *gorm.DB) (map[string]driver.Value, error) {
	return c.copy(func(list *dialect.SQL) (*sql.Rows, error) {
		return query.Clauses(clause.Select{Expression: list}).Rows()
	})
}

func (c Columns) copy(query func(list *dialect.SQL) (*sql.Rows, error)) (map[string]driver.Value, error) {
	copied := map[string]driver.Value{}
	if len(c) == 0 {
		return copied, nil
	}
	names, list := slices.Sorted(maps.Keys(c)), new(dialect.SQL)
	rows, err := query(list.Join(len(names), ",", func(i int) { list.Write(c[names[i]].Copy()) }))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if !rows.Next() {
		return nil, rows.Err()
	}
	values, into := make([]any, len(c)), make([]any, len(c))
	for i := range values {
		into[i] = &values[i]
	}
	err = rows.Scan(into...)
	for i, name := range names {
		copied[name] = values[i]
	}
	return copied, err
}

// JoinColumns returns what a relation's join table stores beside the link. That may be more
// than its Go type has.
func (t *Table) JoinColumns(s Session, relation int) (Columns, error) {
	r, pool := t.Relations[relation], dialect.Unprepared(s.db.Statement.ConnPool)
	// The text is new each time, since a prepared statement would answer as of then.
	query := "SELECT * FROM " + t.Quote(r.through.Table) + " WHERE 1=0 /* " + rand.Text() + " */"
	all, err := columnTypes(pool.QueryContext(s.ctx, query))
	all = slices.DeleteFunc(all, func(c *sql.ColumnType) bool {
		return slices.ContainsFunc(slices.Concat(r.toOwn, r.toRelated), func(f *schema.Field) bool {
			return strings.EqualFold(f.DBName, c.Name())
		})
	})
	if err != nil || len(all) == 0 {
		return nil, err
	}
	stored, err := t.Dialect.Describe(s.ctx, pool, r.through.Table)
	if err == nil {
		err = t.Dialect.DescribeRules(s.ctx, pool, r.through.Table, stored)
	}
	columns := Columns{}
	for _, c := range all {
		column := stored[strings.ToLower(c.Name())]
		column.Quoted = t.Quote(c.Name())
		columns[c.Name()] = t.Dialect.Column(&resource.Field{Kind: resource.Opaque}, column)
	}
	return columns, err
}
