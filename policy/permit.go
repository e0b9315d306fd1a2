package policy

import (
	"context"
	"errors"

	"gorm.io/gorm"
)

// ErrNeedsApproval is what a write's check returns, wrapped or not, to allow the
// write once a person has agreed to it.
var ErrNeedsApproval = errors.New("the write needs a person's approval")

// A Permit is what one caller may create, update, delete or undo of the records of type
// T during one call. The zero Permit forbids.
//
// A permit never widens a [Grant]: a write reaches only the records that the
// caller can get, and is rolled back if it would move one out of the scope.
type Permit[T any] struct {
	check func(before, after *T) error
	err   error
}

// PermitIf decides on each record. Before is nil for a create, and after for a
// delete. The check may fill in after, such as its tenant and its author.
//
// It returns nil to allow the write, [ErrNeedsApproval] to ask a person first,
// and runtime.ErrForbidden or a runtime.PublicError to refuse. Any other error,
// or a panic, refuses too and is concealed. So does a nil check.
//
// The check runs while the record is locked, and may run more than once for one
// write. Load what it needs beforehand, in the policy's method.
func PermitIf[T any](check func(before, after *T) error) Permit[T] {
	if check == nil {
		return Permit[T]{err: errors.New("policy.PermitIf: the check is nil")}
	}
	return Permit[T]{check: check}
}

// Decide returns the permit's check, which is nil if the permit forbids. A permit
// with a mistake in it gives the reason. The runtime calls Decide; so can a
// policy's own tests.
func (p Permit[T]) Decide() (check func(before, after *T) error, err error) {
	return p.check, p.err
}

// An Action is the permit of a write that runs the application's own code on
// records of type T, with the inputs In. The zero Action forbids.
type Action[T, In any] struct {
	check func(*T, In) error
	run   func(context.Context, *gorm.DB, *T, In) error
	err   error
}

// Do permits an action. Check decides on each record as that of [PermitIf] does,
// and must have no effects. Run acts on each record once all have passed, and
// writes through tx: if it returns an error, everything is rolled back. A nil
// function refuses the call.
//
// For an action declared with transaction=false, tx is a plain handle, the record
// is not locked, and nothing can be rolled back.
func Do[T, In any](check func(*T, In) error, run func(ctx context.Context, tx *gorm.DB, record *T, in In) error) Action[T, In] {
	if check == nil || run == nil {
		return Action[T, In]{err: errors.New("policy.Do: a function is nil")}
	}
	return Action[T, In]{check: check, run: run}
}

// Decide returns the action's functions, which are nil if it forbids. An action
// with a mistake in it gives the reason. The runtime calls Decide; so can a
// policy's own tests.
func (a Action[T, In]) Decide() (check func(*T, In) error, run func(context.Context, *gorm.DB, *T, In) error, err error) {
	return a.check, a.run, a.err
}
