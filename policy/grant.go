// Package policy says who is asking ([Caller]) and what they get ([Grant]).
//
// An application writes one method per resource. It runs once per call, loads
// whatever the decision needs, and returns [Deny], [AllowIf] or [AllowAll].
// Every mistake in a grant refuses the call.
package policy

import (
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// A Grant is what one caller gets of the records of type T during one call.
// The zero Grant denies.
type Grant[T any] struct {
	check    func(*T) bool
	decision Decision
	err      error
}

// Deny refuses the call with a fixed "forbidden" error.
func Deny[T any]() Grant[T] { return Grant[T]{} }

// AllowIf shows the records in scope for which check returns true. The check
// sees the whole record, after GORM's hooks. If it panics, that record is
// refused and the panic is logged. A nil check refuses the call.
func AllowIf[T any](check func(*T) bool, options ...Option) Grant[T] {
	g := AllowAll[T](options...)
	g.check = check
	if check == nil {
		g.err = errors.New("policy.AllowIf: the check is nil")
	}
	return g
}

// AllowAll shows every record in scope: the [Where] and [Through] options are the whole policy.
func AllowAll[T any](options ...Option) Grant[T] {
	g := Grant[T]{decision: Decision{Allowed: true}}
	for _, o := range options {
		if o.apply == nil {
			g.err = errors.New("policy: an option is the zero Option")
		} else if err := o.apply(&g.decision); err != nil {
			g.err = err
		}
	}
	return g
}

// A Decision is what a grant says, apart from its per-record check.
type Decision struct {
	// Allowed is false for a denial.
	Allowed bool
	// Scope has the conditions of [Where], all of which a record must meet.
	Scope []clause.Expr
	// Through has the wire names given to [Through].
	Through []string
	// Revealed has the wire names given to [Reveal].
	Revealed []string
	// DB is the handle given to [On], or nil.
	DB *gorm.DB
}

// Decide returns what the grant says and its per-record check, which is nil
// under [AllowAll]. A grant with a mistake in it gives a denial and the reason.
// The runtime calls Decide; so can a policy's own tests.
func (g Grant[T]) Decide() (Decision, func(*T) bool, error) {
	if g.err != nil {
		return Decision{}, nil, g.err
	}
	return g.decision, g.check, nil
}

// An Option narrows or redirects a grant.
type Option struct{ apply func(*Decision) error }

// Through limits a grant to the records whose relation leads to a record that the
// caller can see, so that the parent's rule is written once. The name is the wire name
// of an included to-one relation. The parent's scope becomes SQL. Its check runs in Go,
// and results then have no denied count.
//
// A record whose link is null is hidden. A caller who is denied the parent is denied
// this resource too. Any other name, or a cycle of Through, refuses the call.
func Through(relation string) Option {
	return Option{func(d *Decision) error {
		d.Through = append(d.Through, relation)
		return nil
	}}
}

// Reveal shows the restricted fields with these wire names, on every visible
// row, and lets queries use them. Any other name refuses the call.
func Reveal(wireNames ...string) Option {
	return Option{func(d *Decision) error {
		d.Revealed = append(d.Revealed, wireNames...)
		return nil
	}}
}

// On runs the call on another handle: a tenant's database, a replica, or a
// handle whose context a GORM plugin reads. Values come from the handle's
// context, and cancellation from the call's. A nil handle, a second On, or a
// handle that carries conditions or settings of its own refuses the call.
func On(db *gorm.DB) Option {
	return Option{func(d *Decision) error {
		if db == nil {
			return errors.New("policy.On: the handle is nil")
		}
		if d.DB != nil {
			return errors.New("policy.On: given twice")
		}
		d.DB = db
		return nil
	}}
}
