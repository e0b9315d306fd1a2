package dialect

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// Traits are the ways in which a database behaves that its callers must allow for.
type Traits struct {
	// Embedded is true of a database that runs in this process. It has one writer at a
	// time, whose transaction takes the lock with its first write.
	Embedded bool
	// Strict is true if the database converts no value by itself, and fails a query on
	// a value that it is told to convert and cannot.
	Strict bool
	// Aborts is true if a statement that fails leaves its transaction unable to run another.
	Aborts bool
	// CountsChanges is true if an UPDATE counts only the rows whose values it changed.
	CountsChanges bool
	// Lateral is true if a subquery in FROM can read the row that it is joined to.
	Lateral bool
	// Prepares is true if a guarded statement may be kept prepared, as GORM's PrepareStmt does. Where
	// guards make ever new texts, ours would use up the server's limit and fail the application's own.
	Prepares bool
	// ReusesPlans is true if a page with a literal LIMIT is soon no longer planned for its own values.
	ReusesPlans bool
	// ForUpdate follows a SELECT whose rows are to be locked. It is empty if rows have no locks.
	ForUpdate string

	// untyped is true if a column's type is only a hint, so that it may hold any value.
	// Such a database has no exact decimals, and compares any two numbers.
	untyped bool
	// seeksRows is true if an index serves a comparison of rows, such as (a,b) > (1,2).
	seeksRows bool
	// words, if it is set, names the way in which a full-text index splits text. It is part of
	// the index's name, so that one which splits otherwise is never taken for it.
	words string
	// sameAs is the operator that also takes two NULLs for equal.
	sameAs string
	// inNothing and notInNothing stand for IN and NOT IN with no values.
	inNothing, notInNothing string
	// divide is the operator that gives the whole part of a quotient.
	divide string
	// versionQuery gives what the server says that it is. Any product must be able to answer it.
	versionQuery string
	storage      *Storage

	// The rest are templates for [fill]. ascending and descending are ORDER BY terms that put NULLs last.
	ascending, descending string
	// digits gives a float as the exact number that a field reads from it, and dividend a number
	// in a type whose quotient keeps [Places] places.
	digits, dividend string
	// missed tests a column for [unspacedText], if no index can find the words within that.
	missed string
	// yearMonth turns days since 0001-01-01 into a number such as 202603.
	yearMonth string
	kinds     map[resource.Kind]typed
}

// typed has the type of an expression that gives a kind, and the cast that makes one.
type typed struct{ name, cast string }

func (d Dialect) typeOf(kind resource.Kind) string { return d.Traits().kinds[kind].name }

// convert casts an expression to a kind. It rounds to an integer, and leaves a time or a uuid as it is.
func (d Dialect) convert(expr string, kind resource.Kind) string {
	return fill(cmp.Or(d.Traits().kinds[kind].cast, "$"), expr)
}

// Divide returns the whole part of an integer expression divided by a number.
func (d Dialect) Divide(expr string, by int64) string {
	return fmt.Sprintf("(%s%s%d)", expr, d.Traits().divide, by)
}

// OrderTerm returns an ORDER BY term that puts NULLs last.
func (d Dialect) OrderTerm(expr string, descending, mayBeNull bool) string {
	switch {
	case mayBeNull && descending:
		return fill(d.Traits().descending, expr)
	case mayBeNull:
		return fill(d.Traits().ascending, expr)
	case descending:
		return expr + " DESC"
	}
	return expr
}

// Storage is what package store needs to keep agentkit's own tables in a database.
type Storage struct {
	// Types replaces the portable column types of a schema file, such as {name}.
	Types *strings.Replacer
	// Parameters bounds the placeholders of one INSERT.
	Parameters int
	// OnConflict follows an INSERT, and comes before the assignments for a row whose
	// key is taken. In it, {key} stands for the columns of the key.
	OnConflict string
	// OnTaken follows an INSERT that may find its key taken, and then must not count as one
	// row. It may change the lowest bit of the integer that {column} stands for.
	OnTaken string
	// Proposed is the format of the value that the INSERT had for a column.
	Proposed string
	// Greatest is the function that picks the greater of two values.
	Greatest string
	// Names lists the columns and indexes of a table, whose name it takes twice. It
	// reads the catalog, so it waits for no lock.
	Names string
}

// Storage returns the database's.
func (d Dialect) Storage() *Storage { return d.Traits().storage }

// Holding is how a write keeps a record that it refers to from changing.
type Holding struct {
	// Lock follows a SELECT of the record. It is empty if rows have no locks.
	Lock string
	// NoWait follows Lock where the database is slow to notice a deadlock.
	NoWait string
	// Shared is the lock to prefer where Lock would hold up others who refer to the record.
	// It also serves if Lock fails with an error that begins with Denied.
	Shared, Denied string
	// Allowed, unless it is empty, takes a quoted table and says whether its rows can be locked.
	Allowed string
	// Fresh is the isolation under which each statement reads what is committed by then.
	Fresh sql.IsolationLevel
}

// Denies reports whether the error is for a Lock that the database's user may not take.
func (h Holding) Denies(err error) bool {
	return err != nil && h.Denied != "" && driverSays(err, h.Denied)
}
