package write

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

const unchanged = "; nothing was changed"

// The refusals are fixed, so that none tells more than that it applies.
const (
	errElsewhere core.PublicError   = "this caller's records are in another database, where this tool cannot write"
	errLeft      core.ArgumentError = "the change would put the record outside what you may view" + unchanged
	errUntouched core.PublicError   = "a record could not be written: the application protects it" + unchanged
	errConflict  core.PublicError   = "another change got in the way" + unchanged + ", so repeat the call"

	errTooLarge     core.ArgumentError = "these records are too large to change in one call; name fewer of them" + unchanged
	errUnrecordable core.ArgumentError = "the record of this change would be over 7 MiB; name fewer records, " +
		"or set shorter values" + unchanged
	errTooManyWaiting core.PublicError = "too many of your requests wait for approval; ask the user to approve or " +
		"reject some, or wait until they expire" + unchanged
)

// Missing is the error for the records with these keys, whether they are hidden or do
// not exist.
type Missing string

func (m Missing) Error() string {
	return "no such record, or you may not view it: " + string(m) + unchanged
}

func (m Missing) Unwrap() error { return core.ArgumentError(m.Error()) }

// Refused says which of several records an error is about.
type Refused struct {
	Key string
	Err error
}

func (r *Refused) Error() string { return r.Err.Error() }

func (r *Refused) Unwrap() error { return r.Err }

// An Unknown is the error of a write that may or may not have happened.
type Unknown struct {
	RequestID string
	// Started is true for an action without a transaction, which never runs again.
	Started bool
	// Cause is nil if an earlier call began the action.
	Cause error
}

// Error says what the agent should do, and leaves the cause out.
func (u *Unknown) Error() string {
	if u.Started {
		return fmt.Sprintf("the outcome is unknown: the action was started as request_id %q, and has not reported success; it never runs twice under that id, so check the record before you try another", u.RequestID)
	}
	return fmt.Sprintf("the outcome is unknown; repeat the call with request_id %q, which cannot write twice", u.RequestID)
}

// needsApproval takes no joined errors, since the others among them are refusals.
func needsApproval(err error) bool {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err == policy.ErrNeedsApproval //nolint:errorlint // errors.Is would look inside a join
}

func (op *operation) required(fields ...string) error {
	return invalid("%s is required%s", op.name(fields, " is required. "), unchanged)
}

// violation returns the answer to a transaction that certainly failed, because it lost to
// another or broke a deferred constraint. It returns nil for any other error.
func (l *Ledger) violation(err error) error {
	if l.conflicts(err) {
		return errConflict
	} else if broke := l.dialect.Violation(err).Broke; broke != dialect.NotNull && broke != dialect.ColumnType {
		return broken(broke, "a value")
	}
	return nil
}

// violation returns the answer to a statement that the database refused because of the
// call, or nil if something else is the cause.
func (m *mutation) violation(err error) error {
	t := m.table()
	v := t.Dialect.Violation(err)
	var named, omitted []string
	for _, name := range m.tool.settable {
		i := t.Index(name)
		concerned := v.Concerns(t.Columns[i]) || v.Broke == dialect.ForeignKey && v.Names == nil && t.Columns[i].Rules.Refers
		if concerned && m.edit(i) != nil {
			named = append(named, name)
		} else if concerned && m.tool.Ability == resource.Create && m.access.Shows(i) {
			omitted = append(omitted, name)
		}
	}
	if named == nil && len(m.given) == 1 && len(m.edits) == 1 && m.stored != nil && v.Broke >= dialect.Check {
		named = []string{m.edits[0].field.Name}
	}
	switch {
	case v.Broke == dialect.ForeignKey && m.tool.Ability == resource.Delete:
		return invalid("other records still refer to this one, so it cannot be deleted%s", unchanged)
	case omitted != nil && (v.Broke == dialect.NotNull || named == nil && v.Names != nil): // its zero will not do
		return m.required(omitted[0])
	case v.Broke == dialect.NotNull && named == nil: // no call could have filled it
		return nil
	case named == nil:
		return broken(v.Broke, "a value")
	}
	return broken(v.Broke, m.name(named, " with "))
}

// broken says what kind of rule the subject broke, or returns nil if it broke none. It
// repeats nothing that the database said, which may quote a hidden value.
func broken(rule dialect.Constraint, subject string) error {
	problem, known := map[dialect.Constraint]string{
		dialect.Unique:     subject + " must be unique, and is already taken",
		dialect.ForeignKey: subject + " would break a link between records, since it names none or others refer to it",
		dialect.NotNull:    subject + " cannot be empty",
		dialect.Check:      subject + " breaks a rule of the database",
		dialect.ColumnType: subject + " is not one that its column can hold",
		dialect.Trigger:    "a trigger of the database refused the change",
	}[rule]
	if !known {
		return nil
	}
	return core.ArgumentError(problem + unchanged)
}

// unreadable explains why a record that was just written could not be loaded.
func (m *mutation) unreadable(err error) error {
	computes := slices.ContainsFunc(m.tool.spec.Fields, func(f resource.Field) bool { return f.SQL != "" })
	if d := m.table().Dialect; computes && (d.Violation(err).Broke == dialect.ColumnType || d.Cause(err) == dialect.Overflow) {
		return invalid("a computed field cannot be worked out from the new values, as after a division by zero%s", unchanged)
	}
	return err
}

// conflicts reports whether a transaction lost to another, and could succeed if it were run again.
func (l *Ledger) conflicts(err error) bool {
	return errors.Is(err, errConflict) || l.dialect.Conflicts(err)
}
