package table

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A subquery selects from one model inside another's statement. It passes through
// GORM's query callbacks as any read of that model does, so soft delete and a tenancy
// plugin apply to it.
//
// GORM's own subqueries will not do. They run as a dry run, which some plugins skip, and
// they lose a plugin's error.
type subquery struct {
	session Session
	model   *schema.Schema
	columns *dialect.SQL
	// join and where may be nil.
	join  *dialect.SQL
	where *condition
}

// Build writes the subquery into a statement.
func (q *subquery) Build(b clause.Builder) {
	outer, ok := b.(*gorm.Statement)
	if !ok {
		_ = b.AddError(errors.New("a plugin builds SQL without a statement"))
		return
	}
	built, err := q.rehearse(outer.Vars)
	if err != nil {
		_ = outer.AddError(err)
		return
	}
	outer.SQL.WriteString(built.sql)
	outer.Vars = built.vars
}

// A rehearsal is a query as the callbacks left it, just before it would have been sent.
type rehearsal struct {
	where *condition
	sql   string
	vars  []any
	pool  gorm.ConnPool
	err   error
}

var (
	rehearsalClauses = []string{"SELECT", "FROM", "WHERE", "agentkit:stop"}
	errNotBuilt      = errors.New("a GORM plugin answered a subquery itself, so it cannot be made part of a query")
)

// rehearse runs the callbacks without sending the query. Its values follow vars.
func (q *subquery) rehearse(vars []any) (*rehearsal, error) {
	db := q.session.db.Session(&gorm.Session{Context: q.session.ctx, Logger: logger.Discard})
	db = db.Model(reflect.New(q.model.ModelType).Interface()).Clauses(clause.Select{Expression: q.columns})
	if q.model.ModelType.Name() == "" { // a join table that GORM made up
		db = db.Table(q.model.Table)
	}
	if q.join != nil && !q.join.Empty() {
		db = db.Clauses(clause.From{Joins: []clause.Join{{Expression: q.join}}})
	}
	where := cmp.Or(q.where, new(condition))
	where.written = false
	where.addTo(db.Statement)
	r := &rehearsal{where: where}
	db.Statement.Vars, db.Statement.BuildClauses = slices.Clip(vars), rehearsalClauses
	db.Statement.Clauses["agentkit:stop"] = clause.Clause{Expression: r}
	db = db.Find(reflect.New(reflect.SliceOf(reflect.PointerTo(q.model.ModelType))).Interface())
	if r.sql == "" {
		return nil, cmp.Or(db.Error, errNotBuilt)
	}
	return r, cmp.Or(r.err, where.checkWritten())
}

// rehearse rehearses a query that selects 1 for each record. The condition may be nil.
func (m *Model) rehearse(s Session, where *condition) (*rehearsal, error) {
	q := subquery{session: s, model: m.Schema, columns: new(dialect.SQL).Write("1"), where: where}
	return q.rehearse(nil)
}

// Build is the query's last clause. It keeps the SQL, and stops GORM with the one error
// that tracing plugins do not take for a failure.
func (r *rehearsal) Build(b clause.Builder) {
	stmt, ok := b.(*gorm.Statement)
	if !ok {
		return
	}
	r.sql, r.vars, r.pool = strings.TrimSpace(stmt.SQL.String()), stmt.Vars, dialect.Unprepared(stmt.ConnPool)
	r.err = cmp.Or(stmt.Error, r.where.refusal(stmt))
	stmt.Error = gorm.ErrRecordNotFound
}

// routeTries is how often [Link.Joinable] asks where the target is read. A plugin may
// pick among replicas at random, and then one of the tries meets the owner's.
const routeTries = 100

// Joinable reports whether one statement can read both ends of the link. It cannot if a
// plugin sends their models to different databases.
func (l *Link) Joinable(s Session, owner *Table) (bool, error) {
	if !l.SameDatabase || !s.HasPlugins() || owner.Type == l.Target.Type {
		return l.SameDatabase, nil
	}
	home, err := owner.route(s)
	if err != nil || !reflect.ValueOf(home).Comparable() {
		return false, err
	}
	for range routeTries {
		if pool, err := l.Target.route(s); err != nil || pool == home {
			return err == nil, err
		}
	}
	return false, nil
}

// route returns the pool to which the callbacks would send a query of the model.
func (m *Model) route(s Session) (gorm.ConnPool, error) {
	r, err := m.rehearse(s, nil)
	if err != nil {
		return nil, err
	}
	return r.pool, nil
}
