package table

import (
	"database/sql/driver"
	"reflect"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// Callers choose their filters, so a table's cache is bounded in number and in size.
const (
	mostCached    = 128
	longestCached = 8 << 10
)

// A shape is all that a statement's SQL depends on. Statements of one shape differ only
// in their bound values.
type shape struct {
	columns, extras, orderBy, hint string
	// scope has the text of the grant's conditions, after that of the SQL around them.
	scope, asked string

	// limit is zero if it is bound.
	limit int

	fenced, withDeleted, offset, lock, skipLocked bool
}

func newStatementCache() *lru.Cache[shape, string] {
	cache, _ := lru.New[shape, string](mostCached) // it fails only for a size below one
	return cache
}

// sqlOf returns a statement as the driver takes it. GORM writes each shape once.
func (t *Table) sqlOf(s Session, st *statement) (text string, vars []any, err error) {
	key, vars, cacheable := t.shapeOf(s, st)
	if cacheable {
		text, _ = t.statements.Get(key)
	}
	if text == "" {
		built, err := t.build(s, st)
		if err != nil {
			return "", nil, err
		}
		// What the guard puts round a statement may change with each, and is not kept.
		text = strings.TrimSuffix(strings.TrimPrefix(built.SQL.String(), st.guard.Before), st.guard.After)
		// Soft delete may have bound a value of its own.
		if cacheable && len(built.Vars) == len(vars) && len(text) <= longestCached {
			t.statements.Add(key, text)
		}
		vars = built.Vars
	}
	return st.guard.Before + text + st.guard.After, vars, nil
}

// build has GORM write the statement, without sending it.
func (t *Table) build(s Session, st *statement) (*gorm.Statement, error) {
	db := s.DB().Model(reflect.New(t.Type).Interface())
	st.prepare(db.Statement)
	if err := buildBare(db); err != nil {
		return nil, err
	}
	return db.Statement, st.where.checkWritten()
}

// shapeOf returns the shape and the values of a plain query for records. Any other has no
// shape, and GORM writes it each time.
func (t *Table) shapeOf(s Session, st *statement) (_ shape, vars []any, ok bool) {
	if st.join != nil || st.layers != nil || !t.writesAlike(s) {
		return shape{}, nil, false
	}
	scope, asked := &st.where.scope, &st.where.asked
	key := shape{
		columns: st.columns, extras: strings.Join(append(slices.Clip(st.extras), st.derived...), "\n"),
		orderBy: st.orderBy, hint: st.guard.Hint, scope: scope.Text(), asked: asked.Text(),
		fenced: st.where.fenced, withDeleted: s.db.Statement.Unscoped || st.where.deleted,
		offset: st.offset > 0, lock: st.lock, skipLocked: st.skipLocked,
	}
	vars = make([]any, 0, len(scope.Vars())+len(asked.Vars())+1)
	for _, v := range scope.Vars() {
		term, isTerm := v.(clause.Expr)
		if !isTerm {
			return shape{}, nil, false
		}
		key.scope, vars = key.scope+dialect.Var+term.SQL, append(vars, term.Vars...)
	}
	if vars = append(vars, asked.Vars()...); slices.ContainsFunc(vars, expands) {
		return shape{}, nil, false
	}
	if st.literalLimit() {
		key.limit = st.limit
	} else {
		vars = append(vars, st.limit)
	}
	if key.offset {
		vars = append(vars, st.offset)
	}
	return key, vars, true
}

// writesAlike reports whether GORM adds the same to each of the model's queries. An
// application's own clause, or builder of clauses, may read the call's context.
func (t *Table) writesAlike(s Session) bool {
	for _, c := range t.Schema.QueryClauses {
		if _, softDelete := c.(gorm.SoftDeleteQueryClause); !softDelete {
			return false
		}
	}
	builders := s.db.ClauseBuilders
	return builders["SELECT"] == nil && builders["FROM"] == nil && builders["WHERE"] == nil
}

// expands reports whether GORM may write a value as anything but one placeholder, as it
// does a list or a subquery.
func expands(v any) bool {
	switch v.(type) {
	case gorm.Valuer, clause.Expression:
		return true
	case driver.Valuer, time.Time:
		return false
	}
	kind := reflect.ValueOf(v).Kind()
	return kind != reflect.String && (kind < reflect.Bool || kind > reflect.Float64)
}
