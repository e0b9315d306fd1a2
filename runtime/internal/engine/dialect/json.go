package dialect

import (
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
)

// A node is a place in a JSON document, as expressions.
type node struct {
	// json is the node as JSON, and content its scalar.
	json, content string
	// These conditions test its type, and isDecimal whether a string spells a number.
	isString, isNumber, isArray, isDecimal string
	// size is a number's absolute value. whole is the number as an integer, or NULL. Where it
	// cannot be NULL by itself, isWhole has the further condition, after an AND.
	size, whole, isWhole string
	// Each of these is NULL unless the node is a boolean, or a string spells a time or a date.
	boolean, time, date string
}

// array returns the node if it is an array, or else NULL.
func (n node) array() string { return when(n.isArray, n.json) }

// scalar returns the node's value if it is of the field's type, or else NULL. A cast is
// reached only by a value that it takes without an error or a warning.
func (d Dialect) scalar(n node, f *resource.Field) string {
	switch f.Kind {
	case resource.Int:
		return when(n.isNumber+n.isWhole, n.whole)
	case resource.Float:
		inRange := n.size + "=0 OR " + n.size + " BETWEEN 5e-324 AND 1.7976931348623157e308"
		return when(n.isNumber, when(inRange, d.convert(n.content, f.Kind)))
	case resource.Decimal: // which Go's decimals write as a string
		return when(n.isNumber+" OR "+n.isString+" AND "+n.isDecimal, when(n.size+"<1e35", d.convert(n.content, f.Kind)))
	case resource.Bool:
		return n.boolean
	case resource.Time:
		if f.As == resource.AsDate {
			return when(n.isString, "COALESCE("+n.date+","+n.time+")")
		}
		return when(n.isString, n.time)
	}
	return when(n.isString, n.content)
}

// wholeNumber casts an exact number to a type of 64 bits, or gives NULL if it is no such integer.
func wholeNumber(size, exact, as string) string {
	fits := fill("$=floor($) AND $ BETWEEN -9223372036854775808 AND 9223372036854775807", exact)
	return when(size+"<1e19", when(fits, cast(exact, as)))
}

const (
	decimalPattern = `-{0,1}(0|[1-9][0-9]*)([.][0-9]+){0,1}`
	// datePattern and timePattern match the dates and times of RFC 3339 that exist.
	datePattern = `(` + yearPattern +
		`-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)` +
		`|([0-9]{2}` + leapPattern + `|` + leapPattern + `00)-02-29)`
	timePattern = datePattern + `T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]{1,9}){0,1}(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])`
	yearPattern = `([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])`
	leapPattern = `(0[48]|[2468][048]|[13579][26])`
)

func keys(f *resource.Field) []string {
	return strings.FieldsFunc(f.JSON, func(r rune) bool { return r == '.' })
}

// jsonPath spells keys as SQL's JSON functions take them.
func jsonPath(keys []string) string {
	if len(keys) == 0 {
		return "$"
	}
	return `$."` + strings.Join(keys, `"."`) + `"`
}

// Member returns the column of a field with json=, whose document is in c.
func (c *Column) Member(f *resource.Field) *Column {
	return c.scalarAt(c.dialect.member(c, keys(f)), f)
}

func (c *Column) scalarAt(n node, f *resource.Field) *Column {
	d, connection := c.dialect, c.Connection
	connection.Wall = time.UTC
	return d.computed(f, "("+d.scalar(n, f)+")", d.typeOf(f.Kind), connection)
}
