// Package dialect writes SQL that means the same on every supported database.
//
// A [Database] has everything in which they differ, in the files that are named for it:
// one for its server, and for PostgreSQL and MySQL another for its columns. The other files hold
// what they share, and no other package names a database. The SQL is pinned in testdata.
package dialect

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// A Dialect writes SQL for one database.
type Dialect struct{ Database }

// Of returns the dialect of a handle. It sends no query. Any other database is refused,
// since nothing here is known to hold on it.
func Of(db *gorm.DB) (Dialect, error) {
	switch db.Name() {
	case "postgres":
		return Dialect{postgres{}}, nil
	case "mysql":
		return Dialect{mysql{}}, nil
	case "sqlite", "sqlite3":
		return Dialect{sqlite{}}, nil
	}
	return Dialect{}, fmt.Errorf("the database %q is not supported; use PostgreSQL, MySQL, MariaDB or SQLite", db.Name())
}

// A Database is all that differs from one database to the next. No method has a
// default, so a new database does not compile until it has answered every question.
type Database interface {
	server
	types
	expressions
	values
	documentReader
	searcher
	writer
	keeper
}

// standard has the answers that most databases give alike.
type standard struct{}

func (standard) bind(_ *Column, place string, v any) bound { return bound{place: place, value: v} }

func (standard) copyOf(c *Column) string { return c.dialect.storedKey(c) }

func (standard) indexable(_ []*Column, t arguments.Term) ([]arguments.Term, bool) {
	return []arguments.Term{t}, true
}

// Traits are the ways in which a database behaves that its callers must allow for.
type Traits struct {
	// Embedded is true of a database that runs in this process. It has one writer at a
	// time, whose transaction takes the lock with its first write.
	Embedded bool
	// Strict is true if the database converts no value by itself, and fails a query on
	// a value that it is told to convert and cannot.
	Strict bool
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
	// loose is true if text may equal other text by default, or a number.
	loose bool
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

// server runs statements, and reads the catalog.
type server interface {
	Traits() *Traits
	// Guard returns the guard for one statement, which may give several rows.
	Guard(ctx context.Context, several bool) Guard
	// Cause says what may have made a query fail.
	Cause(err error) Cause
	// Conflicts reports whether a transaction lost to another, and could succeed if it were run again.
	Conflicts(err error) bool

	// settingsQuery gives a time without a zone, and the texts of a [Connection].
	settingsQuery() string
	// columnsQuery takes a schema and a table. For each column it gives the name, and
	// the fields of [Stored] from Type to Unordered.
	columnsQuery() string
	// indexesQuery gives the [Indexes] of a table.
	indexesQuery(db *gorm.DB, table, quoted string) *gorm.DB
	// product reads what versionQuery gave.
	product(version string) product
}

// types says how a database keeps values.
type types interface {
	family(typeName string) family
	// prepare sets those expressions of a new column that are not simply the column, and its misfit.
	prepare(c *Column)
	// indexKey returns the key as the database can index it, which may be not at all.
	indexKey(c *Column, key IndexKey) IndexKey
	// capacity returns what the column can hold.
	capacity(c *Column) capacity
	// fitTime returns the time to hand to the driver, or says what was expected.
	fitTime(c *Column, t time.Time) (time.Time, error)
}

// expressions writes SQL without bound values.
type expressions interface {
	// literal writes a value so that no setting of the server changes where it ends.
	literal(v driver.Value) string
	// convertTime makes a time of an expression of a type, and names the result's type.
	convertTime(expr, typeName string) (converted, as string)
	// printed returns the column as the text that a string field reads, compared by its bytes.
	printed(c *Column) string
	// group is [Column.Group] for a string, a time, or a uuid that is not kept as text.
	group(c *Column) string
	// zeroTime returns Go's zero time, as the column is compared.
	zeroTime(c *Column) string
	// seconds returns a time as whole seconds since 1970, on its own clock if it has no zone.
	seconds(c *Column) string
	// digest returns ORDER BY terms that tell apart rows which differ in the expressions.
	digest(exprs []string) string
	// storedKey is [Column.StoredKey] for a column that is not an integer.
	storedKey(c *Column) string
	// rows writes a query that gives n rows with these columns.
	rows(s *SQL, names []string, n int, cell func(row, column int))
}

// values turns what an agent or a cursor gave into bound values.
type values interface {
	// bind returns a value as the connection can send it.
	bind(c *Column, place string, v any) bound
	// ceiling returns the first decimal that the database can hold and that is not
	// below d, and whether that is d.
	ceiling(c *Column, d decimal.Decimal) (_ bound, equal bool)
	// notFinite returns the operands for NaN or an infinity.
	notFinite(c *Column, x float64) []operand
	// instant returns the bound for a time in UTC, between the years 1 and 9999.
	instant(c *Column, t time.Time) bound
	// readTime reads a time that the driver gave as text.
	readTime(c *Column, text string) (time.Time, error)
	// position returns the two sides of a comparison with a position, as the driver read it.
	position(c *Column, position driver.Value) (left string, _ bound)
	// key returns a link's key in the column's type.
	key(c *Column, key driver.Value) bound
}

// documentReader reads JSON and lists. It gives NULL for a value of another shape.
type documentReader interface {
	// member returns the node at some keys of the column's document. A key names a
	// member of an object, and never an index. It holds nothing but letters, digits,
	// underscores and hyphens, which [resource.Spec.Check] sees to.
	member(c *Column, keys []string) node
	// list returns the list at some keys of the column, whose elements are of a field.
	list(c *Column, keys []string, element *resource.Field) *list
}

// searcher finds words.
type searcher interface {
	// like writes the condition that the column matches a LIKE pattern for a text, in any case.
	like(s *SQL, c *Column, text string)
	// indexable returns what a full-text index can find of a term, and whether that is all.
	indexable(columns []*Column, t arguments.Term) (found []arguments.Term, whole bool)
	// match writes the condition that the index holds all the terms. If the index does not split
	// words out of [unspacedText], a record with such text may meet contains, unless that is empty.
	match(s *SQL, f *FullText, terms []arguments.Term, contains *SQL)
	// createFullText returns the statements that create the index.
	createFullText(f *FullText) []string
	// fullTextQuery gives whether the index is there and kept up to date.
	fullTextQuery(db *gorm.DB, f *FullText) *gorm.DB
}

// A Cause is what may have made a query fail.
type Cause uint8

// The causes.
const (
	// NoRecord is a fault of the connection, the statement or the server.
	NoRecord Cause = iota
	// SomeRecord is an error that the values of one record may have caused.
	SomeRecord
	// StalePlan is the same, or else a plan that a connection has kept past a migration.
	StalePlan
	// Overflow is the same, or else a sum of integers that the database has no type for.
	Overflow
)

// driverSays reports whether the innermost error starts with any of some texts. No driver is
// imported here, so an error without a method for its code is known by its words.
func driverSays(err error, starts ...string) bool {
	err = innermost(err)
	says := func(start string) bool { return strings.HasPrefix(err.Error(), start) }
	return err != nil && slices.ContainsFunc(starts, says)
}
