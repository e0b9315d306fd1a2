package write

import (
	"cmp"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

const unchanged = "; nothing was changed"

// The refusals are fixed, so that none tells more than that it applies.
const (
	errElsewhere core.PublicError   = "this caller's records are in another database, where this tool cannot write"
	errLeft      core.ArgumentError = "the change would put the record outside what you may view" + unchanged
	errUnique    core.ArgumentError = "a value must be unique, and is already taken" + unchanged
	errLinked    core.ArgumentError = "the database refused the change, since it would break a link between records" + unchanged
	errRule      core.ArgumentError = "the database refused a value that breaks one of its rules" + unchanged
	errUntouched core.PublicError   = "a record could not be written: the application protects it, or it went with another of this call's records" + unchanged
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

// refusal returns the fixed answer to a write that the database refused, or else err.
func refusal(db *gorm.DB, err error) error {
	if conflicts(db, err) {
		return errConflict
	}
	return cmp.Or(violation(db, err), err)
}

// violation returns the fixed answer to a constraint that a write broke, or nil.
func violation(db *gorm.DB, err error) error {
	translator, _ := db.Dialector.(gorm.ErrorTranslator)
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		translated := cause
		if translator != nil {
			translated = translator.Translate(cause)
		}
		switch {
		case errors.Is(translated, gorm.ErrDuplicatedKey):
			return errUnique
		case errors.Is(translated, gorm.ErrForeignKeyViolated):
			return errLinked
		case errors.Is(translated, gorm.ErrCheckConstraintViolated):
			return errRule
		}
	}
	return nil
}

// conflicts reports whether a transaction lost to another, and could succeed if it were run again.
func conflicts(db *gorm.DB, err error) bool {
	d, unsupported := dialect.Of(db)
	return errors.Is(err, errConflict) || unsupported == nil && d.Conflicts(err)
}
