package table

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// A Handle is a GORM handle that is known to carry nothing into a query.
type Handle struct {
	db *gorm.DB
	// routed is true if the handle tells dbresolver which database to use.
	routed bool
	// values is the handle's own context, if it has one.
	values context.Context
}

// NewHandle refuses a handle with state of its own, which would either leak into
// every query or be dropped without a word.
func NewHandle(db *gorm.DB) (Handle, error) {
	if db == nil || db.Config == nil || db.Statement == nil {
		return Handle{}, errors.New("the database handle is nil or was never opened")
	}
	if db.Error != nil {
		return Handle{}, fmt.Errorf("the database handle has failed: %w", db.Error)
	}
	what, routed := state(db)
	if what != "" {
		return Handle{}, fmt.Errorf("the database handle carries %s; pass a plain one, and put conditions in policy.Where", what)
	}
	// GORM's default logger prints SQL and values to stdout.
	h := Handle{db: db.Session(&gorm.Session{NewDB: !routed, Logger: logger.Discard}), routed: routed}
	if ctx := db.Statement.Context; ctx != nil && ctx != context.Background() {
		h.values = context.WithoutCancel(ctx)
	}
	return h, nil
}

// state names what a handle carries, beside the settings and clauses by which
// dbresolver picks a database.
func state(db *gorm.DB) (what string, routed bool) {
	s := db.Statement
	var settings, clauses bool
	note := func(other *bool, key any) {
		name, _ := key.(string)
		if strings.HasPrefix(name, resolverPrefix) {
			routed = true
		} else {
			*other = true
		}
	}
	for key := range s.Settings.Range {
		note(&settings, key)
	}
	for name := range s.Clauses {
		note(&clauses, name)
	}
	switch {
	case clauses, len(s.Joins)+len(s.Preloads)+len(s.Selects)+len(s.Omits)+s.SQL.Len() > 0, s.Distinct:
		what = "clauses"
	case hasScopes(s):
		what = "Scopes"
	case s.Table != "", s.TableExpr != nil, s.Model != nil:
		what = "a Table or Model"
	case s.Unscoped:
		what = "Unscoped"
	case s.SkipHooks:
		what = "SkipHooks"
	case db.DryRun:
		what = "DryRun"
	case settings:
		what = "Set values"
	}
	return what, routed
}

// A Session is a handle during one call.
type Session struct {
	db     *gorm.DB
	ctx    context.Context
	fenced bool
	// deleted is set by [Session.PastSoftDelete].
	deleted bool
	// shielded is set by [Session.Shielded].
	shielded bool
}

// Session takes values from the handle's context before the call's, and
// cancellation from the call's alone. If statements is not nil, it gets the SQL.
func (h Handle) Session(ctx context.Context, statements *[]string) Session {
	s := Session{db: h.db, ctx: ctx}
	if h.values != nil {
		s.ctx = merged{ctx, h.values}
	}
	if statements != nil {
		s.db = h.db.Session(&gorm.Session{NewDB: !h.routed, Logger: recorder{logger.Discard, statements}})
	}
	return s
}

// WithDeleted returns a session that also finds soft-deleted records.
func (s Session) WithDeleted() Session {
	s.db = s.db.Unscoped().Session(&gorm.Session{})
	return s
}

// Context returns the context of the session's queries.
func (s Session) Context() context.Context { return s.ctx }

// DB returns a fresh GORM session, for statements about the schema.
func (s Session) DB() *gorm.DB { return s.db.WithContext(s.ctx) }

type merged struct {
	context.Context
	first context.Context
}

func (m merged) Value(key any) any {
	if v := m.first.Value(key); v != nil {
		return v
	}
	return m.Context.Value(key)
}

type recorder struct {
	logger.Interface
	statements *[]string
}

func (r recorder) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	sql, _ := statement()
	*r.statements = append(*r.statements, sql)
}
