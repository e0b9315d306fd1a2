package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A capacity is what a column can hold. A zero sets no limit.
type capacity struct {
	// labels are those of an enum.
	labels []string
	// Text has at most so many characters and bytes. If it is padded, spaces at its end are lost.
	characters int
	bytes      int64
	padded     bool
	// An integer has so many bits, and a decimal so many digits, of which scale follow the point.
	bits          int
	unsigned      bool
	digits, scale int
}

// Fit returns a value as the column will store it, in the form that its driver needs. It
// refuses one that the column would refuse, cut or round, with an error that says what was
// expected. Where columns have no sizes, text is held to the size in the field's tag.
func (c *Column) Fit(v value.Value, tagged int) (value.Value, error) {
	room := c.dialect.capacity(c)
	switch kind := c.Field.Kind; {
	case c.Field.Encoded, kind == resource.Custom:
		return v, nil // only the type's own code knows what is stored
	case kind == resource.Time && c.isDate() && !v.Time().Equal(v.Time().Truncate(day)):
		return v, errors.New(`a date, such as "2026-12-01"`)
	case kind == resource.Time:
		t, err := c.FitTime(v.Time())
		return value.OfTime(t), err
	case kind == resource.String && c.family == uuids:
		id, err := uuid.Parse(v.Text())
		if err != nil {
			return v, value.ErrUUID
		}
		return value.OfText(id.String()), nil
	case kind == resource.String && c.family == documents && !json.Valid([]byte(v.Text())):
		return v, errors.New("text that is valid JSON")
	case kind == resource.String && c.addresses() && !c.reads(v.Text()):
		return v, errors.New(`an IP address, such as "192.0.2.1"`)
	case kind == resource.String:
		if c.untyped && room.characters == 0 {
			room.characters = tagged
		}
		return room.text(v.Text())
	case kind == resource.Decimal, v.Form() == value.Int, v.Form() == value.Uint:
		n, _ := v.Decimal()
		return v, room.number(n)
	case v.Form() == value.Float:
		return v, room.number(decimal.NewFromFloat(v.Float()))
	}
	return v, nil
}

// Padded reports whether the column is a char(n), in which spaces at the end do not count.
func (c *Column) Padded() bool { return c.dialect.capacity(c).padded }

// TakesEmptyText reports whether "" is a value of the column's type.
func (c *Column) TakesEmptyText() bool {
	if labels := c.dialect.capacity(c).labels; len(labels) > 0 {
		return slices.Contains(labels, "")
	}
	return c.untyped || c.textual() || c.family == binaries
}

// FitTime returns a time as the column will store it.
func (c *Column) FitTime(t time.Time) (time.Time, error) { return c.dialect.fitTime(c, t) }

func (room capacity) text(s string) (_ value.Value, err error) {
	if room.padded {
		s = strings.TrimRight(s, " ")
	}
	switch {
	case len(room.labels) > 0 && !slices.Contains(room.labels, s):
		err = errors.New("one of: " + strings.Join(room.labels, ", "))
	case room.bytes > 0 && int64(len(s)) > room.bytes:
		err = fmt.Errorf("text of at most %d bytes", room.bytes)
	case room.characters > 0 && utf8.RuneCountInString(s) > room.characters:
		err = fmt.Errorf("text of at most %d characters", room.characters)
	}
	return value.OfText(s), err
}

func (room capacity) number(n decimal.Decimal) error {
	if room.bits > 0 {
		least, most := int64(-1)<<(room.bits-1), uint64(1)<<(room.bits-1)-1
		if room.unsigned {
			least, most = 0, 2*most+1
		}
		if !n.IsInteger() || n.LessThan(decimal.NewFromInt(least)) || n.GreaterThan(decimal.NewFromUint64(most)) {
			return value.Between(least, most)
		}
	}
	whole, rounded := room.digits-room.scale, n.Round(int32(room.scale))
	if room.digits > 0 && (!rounded.Equal(n) || rounded.Abs().GreaterThanOrEqual(decimal.New(1, int32(whole)))) {
		return fmt.Errorf("a number with at most %d digits before the point, and %d after it", whole, room.scale)
	}
	return nil
}

var sizeInType = regexp.MustCompile(`\( *(\d+) *(?:, *(\d+) *)?\)`)

// declaredSize returns the numbers in a type such as varchar(20) or decimal(12,2), or zeros.
func declaredSize(sqlType string) (width, scale int) {
	if m := sizeInType.FindStringSubmatch(sqlType); m != nil {
		width, _ = strconv.Atoi(m[1])
		scale, _ = strconv.Atoi(m[2])
	}
	return width, scale
}

// cutTo keeps some digits of a time's fraction.
func cutTo(t time.Time, digits int) time.Time {
	return t.Truncate(time.Second / time.Duration(math.Pow10(min(digits, 9))))
}

// onItsClock gives a column without a zone the clock on which the driver will read it.
func (c *Column) onItsClock(t time.Time) time.Time {
	switch {
	case c.civil:
		return fromWall(t.UTC(), c.Zone)
	case c.Wall != nil:
		return t.In(c.Wall)
	}
	return t
}
