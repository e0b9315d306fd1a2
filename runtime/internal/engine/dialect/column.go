package dialect

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Column is a field as one database keeps it.
type Column struct {
	Stored
	Field *resource.Field
	// Ref is the column with its table, or a derived field's expression.
	Ref string
	// Order is what ORDER BY takes, and Position what a cursor remembers of it.
	Order, Position string
	// Fault says why no query may use the column. It is empty if they may.
	Fault Fault
	// Misfit has the values that the column's type allows and a query would misread.
	Misfit Misfit
	// Caution is what an operator should know of the column, if anything.
	Caution string
	// Significant, unless it is zero, is the number of digits to which a float total prints.
	Significant int

	dialect Dialect
	// untyped is the dialect's trait of that name.
	untyped bool
	// family is that of the column's type, and as the one in which it is compared.
	family, as family
	// derived is true of an expression.
	derived bool
	// civil is true of a date in a column of times without a zone. It is the date that is stored.
	civil bool
	// zero is what a NULL prints as, if the column may hold one and its field cannot.
	zero value.Value
	// sentinels is set for a field with null=, and list for a list.
	sentinels *sentinels
	list      *list
	// alone and followed are set if a NULL prints as zero, for a key that is the last to be
	// asked for and for one that is not. ranks is set in the column of their rank.
	alone, followed, ranks *ranking

	// The dialect's prepare may change the rest.

	// compared is the left side of a comparison, and place the placeholder on its right.
	compared, place string
	// exact is compared too where equal values may print differently.
	exact, exactPlace string
	// printedPlace is the placeholder that is compared with the column's printed text.
	printedPlace string
	// sought is compared with a position, whose placeholder is soughtPlace.
	sought, soughtPlace string
	// near, if no index serves sought, writes a range round a position that one does, and an AND.
	near func(s *SQL, k Key, position driver.Value)
	// loaded is what loads the column into a record, and signed what arithmetic reads, if not Ref.
	loaded, signed string
	// sumScale is the number of places to which a sum is rounded, if any. roughSum is true
	// if it may still differ from the exact sum.
	sumScale string
	roughSum bool
	// tick is the step between the times that the database keeps.
	tick time.Duration
	// lossy is true if the connection shows a character that it lacks as a question mark.
	lossy bool
}

// Column returns the expressions for a field.
func (d Dialect) Column(f *resource.Field, s Stored) *Column {
	return d.complete(&Column{Stored: s, Field: f, Ref: Table + "." + s.Quoted}).withRankings(s.MayBeNull && !f.Nullable)
}

// complete works out the rest of a column from its field, its type and what it reads.
func (d Dialect) complete(c *Column) *Column {
	c.dialect, c.untyped, c.family, c.tick = d, d.Traits().untyped, d.family(c.Type), time.Microsecond
	c.as, c.compared, c.place, c.exactPlace, c.printedPlace = c.family, c.Ref, Var, Var, Var
	if c.textual() {
		c.readNumbers(c.Ref)
	}
	if d.prepare(c); c.derived || c.Field.Encoded {
		c.Misfit = Misfit{}
	} else if c.Field.Kind == resource.UUID && c.textual() {
		c.Misfit = mixedCase(c)
	}
	if c.MayBeNull && !c.Field.Nullable {
		c.zero = zeroOf(c.Field)
	}
	c.Order = cmp.Or(c.Order, c.compared)
	c.sought, c.soughtPlace = cmp.Or(c.sought, c.Order), cmp.Or(c.soughtPlace, c.place)
	c.Position = cmp.Or(c.Position, c.sought)
	if c.Field.Kind != resource.Time || c.Field.Encoded {
		return c
	}
	if !c.as.timed() {
		c.Fault = c.Refusal("has the type "+c.SQLType+", which does not compare as a time",
			"give it a date or timestamp type")
	}
	if c.Field.As == resource.AsDate && c.Wall != nil {
		c.civil, c.Wall = true, time.UTC
	}
	return c
}

func (c *Column) typeIs(names ...string) bool { return slices.Contains(names, c.Type) }

func (c *Column) textual() bool { return c.family == texts }

func (c *Column) binary() bool { return c.family == binaries || c.family == bits }

// counts reports whether the field is a number that is stored as it is.
func (c *Column) counts() bool {
	k := c.Field.Kind
	return !c.Field.Encoded && (k == resource.Int || k == resource.Duration || k == resource.Decimal || k == resource.Float)
}

// readNumbers has a number that is stored as some text compared as a number.
func (c *Column) readNumbers(text string) {
	switch {
	case !c.counts():
	case c.Field.Kind == resource.Float:
		c.as, c.compared = floats, c.dialect.convert(text, resource.Float)
	default:
		c.as, c.compared = decimals, c.dialect.convert(text, resource.Decimal)
	}
}

// SelectList returns what loads the columns into a record.
func SelectList(columns []*Column) string {
	var b strings.Builder
	b.Grow(24 * len(columns))
	for i, c := range columns {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(cmp.Or(c.loaded, c.Ref))
	}
	return b.String()
}

func (c *Column) isDate() bool { return c.as == dates }

// padsLabels reports whether the column holds an enum that PostgreSQL pads with spaces.
func (c *Column) padsLabels() bool { return c.Field.Values != nil && c.Type == "BPCHAR" }

// Settles reports whether [Column.Settle] may change a value. Most columns can skip that call,
// which is worth it for each value of a page.
func (c *Column) Settles() bool { return c.isDate() || c.civil || c.padsLabels() || c.sentinels != nil }

// Settle returns a value read from the column as it prints. A date becomes midnight
// UTC, whatever the zones of the server and the connection, and a value that stands
// for none becomes null.
func (c *Column) Settle(v value.Value) value.Value {
	if v.Form() == value.Time && (c.isDate() || c.civil) {
		y, m, d := v.Time().Date()
		v = value.OfTime(time.Date(y, m, d, 0, 0, 0, 0, time.UTC))
	}
	if v.Form() == value.Text && c.padsLabels() {
		v = value.OfText(strings.TrimRight(v.Text(), " "))
	}
	if c.sentinels != nil && c.sentinels.has(v) {
		return value.Value{}
	}
	return v
}

// Fixed reports whether every position in the column is short.
func (c *Column) Fixed() bool {
	k := c.Field.Kind
	return !c.Field.Encoded && (k == resource.Bool || k == resource.Int || k == resource.Duration || k == resource.Time)
}

// Expression returns the column of a field with sql=. The expression has no value
// in it, and own is what the driver reports of its type.
func (d Dialect) Expression(f *resource.Field, expr string, own Stored) (*Column, error) {
	expr = "(" + expr + ")"
	if f.Kind != resource.Time {
		return d.computed(f, d.convert(expr, f.Kind), d.typeOf(f.Kind), own.Connection), nil
	}
	expr, typeName := d.convertTime(expr, own.Type)
	if !d.family(typeName).timed() {
		return nil, fmt.Errorf("it has type=time, but the database gives it the type %s; cast it to a timestamp",
			own.SQLType)
	}
	return d.computed(f, expr, typeName, own.Connection), nil
}

// Signed returns an expression with this column read as a signed number. Bits stay as
// they are, since a cast would lose the highest.
func (c *Column) Signed(expr string) string {
	if c.signed == "" || bitwise.MatchString(expr) {
		return expr
	}
	return strings.ReplaceAll(expr, c.Ref, c.signed)
}

var bitwise = regexp.MustCompile(`(?i)[&|^~]|<<|>>|\b(bit_count|bin|hex|oct)\b`)

// computed returns the column for an expression that gives the field's own type.
func (d Dialect) computed(f *resource.Field, expr, typeName string, c Connection) *Column {
	s := Stored{Type: typeName, SQLType: typeName, MayBeNull: true}
	return d.complete(&Column{Stored: s.on(c), Field: f, Ref: expr, derived: true})
}

// Derived reports whether the column is an expression, which no record holds.
func (c *Column) Derived() bool { return c.derived }
