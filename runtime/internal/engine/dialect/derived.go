package dialect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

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
