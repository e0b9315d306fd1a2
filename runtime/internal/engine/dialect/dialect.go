// Package dialect writes SQL that means the same on every supported database.
//
// A [Database] has everything in which they differ, in the files that are named for it. The
// other files hold what they share, and no other package names a database. The SQL is pinned
// in testdata.
package dialect

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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

// A Database is all that differs from one database to the next. A new one does not compile
// until it has answered every question, either itself or by embedding [standard].
type Database interface {
	// The server, and its errors.

	Traits() *Traits
	// Guard returns the guard for one statement, which may give several rows.
	Guard(ctx context.Context, several bool) Guard
	// Cause says what may have made a query fail.
	Cause(err error) Cause
	// Conflicts reports whether a transaction lost to another, and could succeed if it were run again.
	Conflicts(err error) bool
	// violation says which rule a write broke, by the error of a driver.
	violation(err error) Violation
	Holding() Holding

	// Its catalog.

	// PlaceQuery gives a name that tells the database from others.
	PlaceQuery() string
	// settingsQuery gives a time without a zone, and the texts of a [Connection].
	settingsQuery() string
	// columnsQuery takes a schema and a table. For each column it gives the name, and
	// the fields of [Stored] from Type to Unordered.
	columnsQuery() string
	// rulesQueries each take a schema and a table. A row has a column's name, and one of
	// the facts of [Rules]: default, drawn, counter, generated, barred, trigger, diverted, refers,
	// narrow or constraint. Its third value is the fact's expression or constraint, if it has one.
	rulesQueries() []string
	// indexesQuery gives the [Indexes] of a table.
	indexesQuery(db *gorm.DB, table, quoted string) *gorm.DB
	// product reads what versionQuery gave.
	product(version string) product

	// How it keeps values.

	family(typeName string) family
	// prepare sets those expressions of a new column that are not simply the column, and its misfit.
	prepare(c *Column)
	// indexKey returns the key as the database can index it, which may be not at all.
	indexKey(c *Column, key IndexKey) IndexKey
	// capacity returns what the column can hold.
	capacity(c *Column) capacity
	// fitTime returns the time to hand to the driver, or says what was expected.
	fitTime(c *Column, t time.Time) (time.Time, error)

	// SQL without bound values.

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
	// digest returns terms that tell apart rows which differ in the expressions. None is NULL.
	digest(exprs []string) string
	// storedKey is [Column.StoredKey] for a column that is not an integer.
	storedKey(c *Column) string
	// copyOf is [Column.Copy].
	copyOf(c *Column) string
	// rows writes a query that gives n rows with these columns.
	rows(s *SQL, names []string, n int, cell func(row, column int))

	// What an agent, a cursor or a policy gave, as bound values.

	// bind returns a value as the connection can send it.
	bind(c *Column, b bound) bound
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
	// putBack returns what to assign for a value that copyOf gave.
	putBack(c *Column, copied driver.Value) bound
	// exactly returns a scope's term with arguments that equal only the very same text, if
	// the database would compare it more loosely.
	exactly(term clause.Expr, columns map[string]Stored) (exact clause.Expr, differs bool)

	// JSON and lists. A value of another shape gives NULL.

	// member returns the node at some keys of the column's document. A key names a
	// member of an object, and never an index. It holds nothing but letters, digits,
	// underscores and hyphens, which [resource.Spec.Check] sees to.
	member(c *Column, keys []string) node
	// list returns the list at some keys of the column, whose elements are of a field.
	list(c *Column, keys []string, element *resource.Field) *list

	// Search.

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

// standard has the answers that PostgreSQL and SQLite give alike.
type standard struct{}

func (standard) bind(_ *Column, b bound) bound { return b }

func (standard) copyOf(c *Column) string { return c.dialect.storedKey(c) }

func (standard) indexable(_ []*Column, t arguments.Term) ([]arguments.Term, bool) {
	return []arguments.Term{t}, true
}

func (standard) ceiling(c *Column, d decimal.Decimal) (bound, bool) {
	return bound{place: c.dialect.convert(Var, resource.Decimal), value: d.String()}, true
}

func (standard) exactly(term clause.Expr, _ map[string]Stored) (clause.Expr, bool) {
	return term, false
}

// rows writes VALUES, whose columns the database numbers from 1.
func (standard) rows(s *SQL, names []string, n int, cell func(row, column int)) {
	s.Write("SELECT ").Join(len(names), ",", func(j int) { s.Write("column", strconv.Itoa(j+1), " AS ", names[j]) })
	s.Write(" FROM (VALUES (").Join(n, "),(", func(i int) {
		s.Join(len(names), ",", func(j int) { cell(i, j) })
	}).Write(")) AS agentkit_values")
}
