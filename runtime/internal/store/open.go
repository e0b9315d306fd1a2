package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Open returns a handle on db, once it has run what is missing of the schema's
// migrations. It runs no DDL if nothing is missing, so a server needs no right to. If
// something stays missing, the error is a [MissingError].
func Open(ctx context.Context, db *gorm.DB, schema Schema) (DB, error) {
	m, _ := ctx.Value(modeKey{}).(mode)
	d, err := newDB(db, schema, m)
	if err != nil {
		return DB{}, err
	}
	return d, d.migrate(ctx)
}

// Existing is [Open] without DDL.
func Existing(ctx context.Context, db *gorm.DB, schema Schema) (DB, error) {
	return Open(Frozen(ctx), db, schema)
}

// A mode is how a command decides for the tables that the application's own functions
// open under it. Their context is all that such a function passes on.
type mode struct {
	frozen bool
	survey func(State)
}

type modeKey struct{}

// Frozen returns a context under which [Open] changes nothing.
func Frozen(ctx context.Context) context.Context {
	m, _ := ctx.Value(modeKey{}).(mode)
	m.frozen = true
	return context.WithValue(ctx, modeKey{}, m)
}

// Surveyed returns a context under which [Open] changes nothing, reports what it
// finds, and succeeds even if tables are missing.
func Surveyed(ctx context.Context, report func(State)) context.Context {
	return context.WithValue(ctx, modeKey{}, mode{frozen: true, survey: report})
}

// A MissingError says that part of a schema is missing, and was not created.
type MissingError struct {
	State
	// Refusal is the database's answer to the attempt, or nil if none was made.
	Refusal error
}

// Summary says what is missing, without the SQL.
func (e *MissingError) Summary() string {
	summary := "the database lacks " + strings.Join(e.Missing, ", ")
	if e.Refusal != nil {
		summary += fmt.Sprintf(", and refused the change (%v)", e.Refusal)
	}
	return summary
}

func (e *MissingError) Error() string {
	return e.Summary() + "; create what is missing with:\n\n" + strings.Join(e.Statements, ";\n") + ";"
}

// Repair creates again whatever has been dropped since [Open], unless that was
// told to change nothing. It reports whether it did.
func (d DB) Repair(ctx context.Context) bool {
	if d.mode.frozen {
		return false
	}
	state, err := d.inspect(ctx)
	return err == nil && state.Missing != nil && d.apply(ctx, state) == nil
}

// migrate takes no lock. When replicas start at once, those that lose the race for a
// statement get an error, look again, and go on with what is still missing. So it gives
// up only after several failures in which nobody made progress.
func (d DB) migrate(ctx context.Context) error {
	left := math.MaxInt
	for failures := 1; ; failures++ {
		state, err := d.inspect(ctx)
		switch {
		case errors.As(err, new(versionError)):
			return err
		case err != nil:
			err = fmt.Errorf("inspecting the %s tables: %w", d.schema.Name, err)
		case d.mode.frozen:
			return d.judge(ctx, state)
		default:
			if err = d.apply(ctx, state); err == nil {
				return nil
			}
			err = &MissingError{state, err}
		}
		if n := len(state.Statements); n > 0 && n < left {
			failures, left = 1, n
		}
		if failures == 6 || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Duration(failures) * (20*time.Millisecond + rand.N(40*time.Millisecond)))
	}
}

func (d DB) judge(ctx context.Context, state State) error {
	switch {
	case d.mode.survey != nil:
		if state.Missing == nil {
			state.Unwritable = d.probe(ctx)
		}
		d.mode.survey(state)
	case state.Missing != nil:
		return &MissingError{State: state}
	}
	return nil
}

func (d DB) apply(ctx context.Context, state State) error {
	for _, statement := range state.Statements {
		if _, err := d.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
