package dialect

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Group returns the expression that groups and orders records as their field
// prints: text by its bytes, and a NULL as the zero value where it reads as one.
func (c *Column) Group() string {
	switch kind := c.Field.Kind; {
	case c.sentinels != nil:
		return c.sentinels.hide(c.sentinels.plain.Group())
	case kind == resource.UUID && c.textual():
		return c.uuidDigits()
	case kind == resource.String, kind == resource.UUID, kind == resource.Time:
		return c.dialect.group(c)
	case kind == resource.Bool && c.as == booleans:
		return c.orZero(c.compared, "FALSE")
	case kind == resource.Bool && !c.as.numeric() && c.as != bits:
		return c.orZero("(lower("+c.dialect.convert(c.Ref, resource.String)+") IN ('1','t','true'))", "FALSE")
	case kind == resource.Float:
		return c.Measured()
	}
	return c.orZero(c.compared, "0")
}

// uuidDigits returns a uuid that is kept as text without what differs between its spellings.
func (c *Column) uuidDigits() string {
	digits := "lower(" + c.dialect.convert(c.Ref, resource.String) + ")"
	for _, part := range []string{"urn:uuid:", "{", "}", "-"} {
		digits = "replace(" + digits + ",'" + part + "','')"
	}
	if c.untyped { // where it may be 16 bytes all the same
		return "iif(typeof(" + c.Ref + ")='blob',lower(hex(" + c.Ref + "))," + digits + ")"
	}
	return c.dialect.printed(&Column{Ref: digits, family: texts})
}

func (c *Column) orZero(expr, zero string) string {
	if c.MayBeNull && !c.Field.Nullable {
		return "COALESCE(" + expr + "," + zero + ")"
	}
	return expr
}

// Exact reports whether the database sums the column as Go would.
func (c *Column) Exact() bool { return !c.roughSum }

// Measured returns the expression that is summed, and whose least, greatest and
// middle values are taken.
func (c *Column) Measured() string {
	switch kind := c.Field.Kind; {
	case kind == resource.Time:
		return c.orZero(c.compared, c.dialect.zeroTime(c))
	case kind == resource.Float:
		return c.dialect.convert(c.orZero(c.compared, "0"), resource.Float)
	case c.as == floats:
		return fill(c.dialect.Traits().digits, c.orZero(c.compared, "0"))
	}
	return c.orZero(c.compared, "0")
}

// Distinct returns an expression that differs between records as their field prints.
func (c *Column) Distinct() string {
	switch {
	case c.Field.As == resource.AsDate:
		return Buckets{Interval: offer.Day, Zone: time.UTC}.SQL(c)
	case c.Field.Kind == resource.Time:
		return c.Measured()
	}
	return c.Group()
}

// Sum returns the sum of an expression that holds [Column.Measured].
func (c *Column) Sum(expr string) string {
	if c.sumScale != "" {
		return "round(sum(" + expr + ")," + c.sumScale + ")"
	}
	return "sum(" + expr + ")"
}

// Places is how many decimal places an average has.
const Places = 10

// Ratio returns one expression divided by another, as exactly as the result prints.
func (c *Column) Ratio(over, under string) string {
	under = "NULLIF(" + under + ",0)"
	if c.Field.Kind == resource.Float {
		return "((" + over + ")/" + under + ")"
	}
	return fmt.Sprintf("round(%s/%s,%d)", fill(c.dialect.Traits().dividend, over), under, Places)
}

// Figure returns a column for a total that the expression holds, which may be NULL.
// It is compared as this column is if like is set, and otherwise as an exact number.
func (c *Column) Figure(expr string, like bool) *Column {
	figure := *c
	switch {
	case !like:
		figure = *c.dialect.Column(&resource.Field{Kind: resource.Decimal}, Stored{Type: c.dialect.typeOf(resource.Decimal)})
	case c.Field.Kind == resource.Float:
		figure.as, figure.place = floats, Var
	case c.as.numeric() && !c.Field.IsTime() && !c.untyped: // whose average need not be whole
		figure.as, figure.place = decimals, c.dialect.convert(Var, resource.Decimal)
	}
	figure.sentinels = nil
	field := *figure.Field
	field.Nullable = true
	figure.Field, figure.MayBeNull, figure.Ref, figure.compared, figure.exact = &field, true, expr, expr, ""
	return &figure
}

var errUnreadable = errors.New("the database gave a value of another type than its field has")

// Number reads an exact number, or a float if the field is one.
func (c *Column) Number(raw driver.Value) (value.Value, error) {
	if raw == nil {
		return value.Value{}, nil
	}
	if c.Field.Kind == resource.Float {
		x, err := strconv.ParseFloat(text(raw), 64)
		return value.OfFloat(x), unreadable(err)
	}
	d, err := decimal.NewFromString(text(raw))
	return value.OfNumber(d.String()), unreadable(err)
}

func text(raw driver.Value) string {
	if b, ok := raw.([]byte); ok {
		return string(b)
	}
	return fmt.Sprint(raw)
}

// unreadable drops the cause, which quotes the value.
func unreadable(err error) error {
	if err != nil {
		return errUnreadable
	}
	return nil
}

// Decode reads what the driver gave for [Column.Group] or [Column.Measured] as the
// value that a record's field would have.
func (c *Column) Decode(raw driver.Value) (value.Value, error) {
	switch kind := c.Field.Kind; {
	case raw == nil && kind == resource.UUID && !c.Field.Nullable:
		return value.OfUUID(uuid.Nil), nil
	case raw == nil:
		return value.Value{}, nil
	case kind == resource.String:
		var s sql.NullString // which spells a time or a number as it does for a field
		err := s.Scan(raw)
		return c.Settle(value.OfText(s.String)), unreadable(err)
	case kind == resource.Bool:
		b, err := strconv.ParseBool(text(raw))
		return value.OfBool(b), unreadable(err)
	case kind == resource.UUID:
		var id uuid.UUID
		err := id.Scan(raw)
		return value.OfUUID(id), unreadable(err)
	case kind == resource.Time:
		t, err := c.decodeTime(raw)
		return c.Settle(value.OfTime(t)), unreadable(err)
	}
	v, err := c.Number(raw)
	switch d, _ := v.Decimal(); {
	case c.Field.Kind == resource.Decimal:
		v = value.OfText(v.Text())
	case c.Field.Kind != resource.Float:
		v = value.OfWhole(d)
	case c.Float32:
		v = value.OfFloat32(float32(v.Float()))
	}
	return v, err
}

func (c *Column) decodeTime(raw driver.Value) (time.Time, error) {
	switch v := raw.(type) {
	case time.Time:
		if v.Year() == 1 && v.YearDay() == 1 { // zeroTime, on the connection's clock
			return time.Time{}, nil
		}
		if c.Wall != nil { // which for JSON is not the driver's
			v = fromWall(v, c.Wall)
		}
		return v, nil
	case int64:
		return time.Unix(v, 0).UTC(), nil
	}
	return c.dialect.readTime(c, text(raw))
}
