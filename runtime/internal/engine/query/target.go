package query

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// Context returns the context under which the call's policies run.
func (c *Call) Context() context.Context { return c.ctx }

// Join moves every access of the call that is on the engine's own database into a
// transaction, until leave is called.
func (c *Call) Join(tx *gorm.DB) (leave func(), err error) {
	sessions := make([]table.Session, len(c.accesses))
	var statements *[]string
	if c.tally.Explain {
		statements = &c.tally.Statements
	}
	for i, a := range c.accesses {
		if sessions[i] = a.session; a.Elsewhere() {
			continue
		}
		ctx := a.session.Context()
		handle, err := table.NewHandle(tx.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		a.session = handle.Session(ctx, statements)
	}
	return func() {
		for i, session := range sessions {
			c.accesses[i].session = session
		}
	}, nil
}

// Elsewhere reports whether policy.On or a plugin leads the access to another database
// than the engine's.
func (a *Access) Elsewhere() bool {
	db := a.session.DB()
	routed := len(db.Plugins) > 0 || a.session.HasPlugins()
	if a.on == nil && !routed {
		return false
	}
	if db = store.Primary(db); routed {
		db = db.Session(&gorm.Session{DryRun: true}).Find(a.source.NewSlice(0))
	}
	// dbresolver picks one of its sources each time, so one pick that differs proves nothing.
	const picks = 256
	theirs, _ := db.DB()
	for range picks {
		if own, _ := store.Primary(a.call.engine.Handle.Session(a.call.ctx, nil).DB()).DB(); own == theirs {
			return own == nil && a.on != nil
		}
	}
	return true
}

// DB returns a fresh handle on the access's database, or on its transaction.
func (a *Access) DB() *gorm.DB { return a.session.DB() }

// Session returns where the access reads. What a table reads there by itself, as in
// [table.Table.Bare], heeds no scope, so ask only about a record that the call has locked or written.
func (a *Access) Session() table.Session { return a.session }

// Table returns the access's table, once the call has connected.
func (a *Access) Table() *table.Table { return a.table }

// Shows reports whether a field is open or revealed.
func (a *Access) Shows(field int) bool { return !a.hides(field) }

// Admit refuses the first of the fields that is not revealed.
func (a *Access) Admit(fields []int) error { return a.admit(&arguments.Request{Fields: fields}) }

// Follow returns the access to a relation's records, if the caller may follow it.
func (a *Access) Follow(relation int) (*Access, error) { return a.target(relation) }

// Conditions returns as text what the grant and any plugin narrow the records by, and
// whether a check follows. Equal conditions give the same records.
func (a *Access) Conditions() (conditions []string, checked bool) {
	stmt := &gorm.Statement{DB: a.DB()}
	for _, term := range a.scope {
		term.Build(stmt)
		conditions = append(conditions, stmt.SQL.String())
	}
	if a.session.HasPlugins() {
		dry := a.DB().Session(&gorm.Session{DryRun: true}).Unscoped().Find(a.source.NewSlice(0)).Statement
		if _, narrowed := dry.Clauses["WHERE"]; narrowed || dry.Error != nil || strings.Contains(dry.SQL.String(), " JOIN ") {
			conditions, stmt.Vars = append(conditions, dry.SQL.String()), append(stmt.Vars, dry.Vars...)
		}
	}
	for _, arg := range stmt.Vars {
		bound, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			bound = rand.Text() // which equals no other
		}
		conditions = append(conditions, fmt.Sprintf("%T %[1]v", bound))
	}
	return conditions, a.checks()
}

// Locking is whether a lookup holds its record until the transaction ends.
type Locking int

// The ways to lock. LockIfFree finds nothing while another transaction holds the record.
const (
	NoLock Locking = iota
	LockIfFree
	Lock
)

// errSeveral refuses a key that should name one record.
const errSeveral core.ArgumentError = "this key names more than one record, so it cannot be used"

// A Target is what a lookup by key found.
type Target struct {
	// Row is whole. Its Record is nil if no such record is in scope.
	Row table.Row
	// Visible is true if the record has passed the check too.
	Visible bool
}

// Lookup loads the record with a key, as a get does. If an expression fails on the record,
// its derived fields are null, so that a write can repair it.
func (a *Access) Lookup(key *arguments.Filter, lock Locking) (Target, error) {
	return a.byKey(&table.Select{
		Load:  table.Load{Whole: true, Fields: a.source.all, Late: a.allowsLate, OrNull: true, Pinned: true},
		Where: table.Where{Scope: a.scope, Filter: key}, Lock: lock != NoLock, SkipLocked: lock == LockIfFree,
	})
}

// Reload loads a record that the call has written. It fails if an expression does, since
// the write would leave a record that cannot be read.
func (a *Access) Reload(pin table.Pin, lock bool) (Target, error) {
	return a.byKey(&table.Select{
		Load: table.Load{Whole: true, Fields: a.source.all}, Where: table.Where{Scope: a.scope, Pin: pin}, Lock: lock,
	})
}

// byKey runs a query that has a pin, or a key for its filter.
func (a *Access) byKey(q *table.Select) (Target, error) {
	switch q.Limit = 1; {
	case q.Where.Pin != nil:
	case q.Where.Filter.Impossible():
		return Target{}, nil
	case a.maySpan(q.Where.Filter):
		q.Limit = 2
	}
	rows, err := a.find(q)
	if err != nil || len(rows) == 0 {
		return Target{}, err
	}
	found := Target{Row: rows[0], Visible: slices.ContainsFunc(rows, a.allows)}
	if !found.Visible {
		a.call.tally.Refused++
	} else if len(rows) > 1 {
		return Target{}, errSeveral
	}
	return found, nil
}

// maySpan reports whether several records may print as this key, though theirs are unique
// in the table. A part may be the date of a time, or the zero as which a NULL prints.
func (a *Access) maySpan(key *arguments.Filter) bool {
	if key.Kind != arguments.Compare {
		return slices.ContainsFunc(key.Terms, a.maySpan)
	}
	c := a.table.Columns[key.Field]
	if c.Field.As == resource.AsDate || !c.MayBeNull {
		return c.Field.As == resource.AsDate
	}
	blank := table.Row{Record: reflect.New(a.table.Type).Interface()}
	zero, _ := value.Append(nil, c.Field, a.table.Value(key.Field, blank))
	given, _ := value.Append(nil, c.Field, key.Values[0])
	return bytes.Equal(zero, given)
}

// Masks reports whether a hook or a plugin may change the records that the access loads.
func (a *Access) Masks() bool { return a.table.Schema.AfterFind || a.session.HasPlugins() }

// Masked returns the exposed fields in which a hook or a callback has changed a row that
// [Access.Lookup] gave. Without a record, those are all that it could change.
func (a *Access) Masked(row table.Row) (fields []int, _ error) {
	if !a.masks() {
		return nil, nil
	} else if row.Record == nil {
		return a.source.all, nil
	}
	pin, err := a.table.Pin(a.call.ctx, row)
	if err != nil {
		return nil, err
	}
	bare, err := a.table.Bare(a.session.PastSoftDelete(), pin, nil, false)
	if err != nil || bare == nil {
		return a.source.all, err
	}
	return slices.DeleteFunc(slices.Clone(a.source.all), func(i int) bool {
		if offer.Derived(&a.source.Spec.Fields[i]) { // which may come from any column
			return reflect.DeepEqual(bare, row.Record)
		}
		return reflect.DeepEqual(a.table.Read[i](bare), a.table.Read[i](row.Record))
	}), nil
}

// Meets reports whether a record's own fields, as they print, meet the filter.
func (a *Access) Meets(filter *arguments.Filter, row table.Row) bool {
	return a.meets(filter, row, nil)
}

// BeginHolding comes before a transaction locks any record. If the one before it gave up on
// a busy record, this one waits for that now, when it cannot deadlock.
func (c *Call) BeginHolding(hooked bool) error {
	await := c.awaitBusy
	if c.hooked, c.awaitBusy = hooked, nil; await == nil {
		return nil
	}
	return await()
}

// Held returns what find gives once that can no longer change before the write commits. It
// locks only a record that is visible, since waiting for another would tell that it exists.
func (a *Access) Held(find func() (Target, error)) (Target, error) {
	found, err := find()
	if err != nil || !found.Visible {
		return found, err
	}
	held, err := a.table.Hold(a.session, found.Row, table.Hold{Hooked: a.call.hooked})
	if err != nil {
		a.call.awaitBusy = func() error {
			_, err := a.table.Hold(a.session, found.Row, table.Hold{Hooked: a.call.hooked, First: true})
			return err
		}
	} else if held {
		return find()
	}
	return found, err
}

// Reaches reports whether the key leads, through a to-one relation that
// [Access.Follow] has allowed, to a record that the caller can see. That record is held.
func (a *Access) Reaches(relation int, key []driver.Value) (bool, error) {
	r := (&plan{access: a}).relation(relation)
	t := r.target
	found, err := t.Held(func() (Target, error) {
		members, _, err := r.find(&table.Families{
			Load: table.Load{Whole: true, Late: t.allowsLate}, Where: table.Where{Scope: t.scope},
			Keys: [][]driver.Value{key}, Size: 1, Limit: 1,
		})
		if err != nil || len(members) == 0 {
			return Target{}, err
		}
		return Target{Row: members[0].Row, Visible: t.allows(members[0].Row)}, nil
	})
	return found.Visible, err
}

var subquery = regexp.MustCompile(`(?i)\bselect\b`)

// ReadsOthers reports whether the scope depends on other records than the one that it judges.
func (a *Access) ReadsOthers() bool {
	return a.parents != nil || slices.ContainsFunc(a.scope, func(term clause.Expr) bool {
		return subquery.MatchString(term.SQL)
	})
}
