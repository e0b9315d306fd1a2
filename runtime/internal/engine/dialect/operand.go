package dialect

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// An operand is what a column holds when its field prints as an agent's value:
// one value, or those from from up to until, where storage is finer than print.
type operand struct {
	from, until bound
	ranged      bool
	// printed operands are compared with the column's text, which no index serves.
	// They are text that the column's own type might answer with an error.
	printed bool
}

// A bound is a value with its placeholder. The zero bound is past every value.
type bound struct {
	place string
	value any
	// first is true of the bound before every value.
	first bool
	// strays are conditions for values that are stored after the bound and print before it.
	// A change of clocks makes some, and so does a date with a zero month or day.
	strays []string
}

func (b bound) past() bool { return b.place == "" && !b.first }

func (c *Column) at(v any) bound { return bound{place: c.place, value: v} }

// write appends a bound.
func (c *Column) write(s *SQL, b bound) {
	b = c.dialect.bind(c, b)
	s.Bind(b.place, b.value)
}

func (c *Column) oneOf(values ...any) []operand {
	operands := make([]operand, len(values))
	for i, v := range values {
		operands[i].from = c.at(v)
	}
	return operands
}

// operands returns all that the column may hold for a value. A value that can be
// in a range has at most one.
func (c *Column) operands(ctx context.Context, v value.Value) ([]operand, error) {
	switch {
	case c.Encode != nil:
		stored, ok, err := c.Encode(ctx, v)
		if !ok || err != nil {
			return nil, err
		}
		return c.encoded(stored), nil
	case v.Form() == value.Time:
		return c.span(v.Time(), v.Until()), nil
	case v.Form() == value.Float:
		return c.float(v.Float()), nil
	case v.Form() == value.Bool:
		return c.boolean(v.Bool()), nil
	case v.Form() != value.Text, c.Field.Kind == resource.Decimal:
		return []operand{c.number(v)}, nil
	case c.Field.Kind == resource.UUID:
		return c.uuid(v.Text()), nil
	}
	return c.text(v.Text()), nil
}

// encoded returns the operands for what a field's own code stores.
func (c *Column) encoded(stored driver.Value) []operand {
	switch v := stored.(type) {
	case uuid.UUID:
		return c.uuid(v.String())
	case string:
		if id, err := uuid.Parse(v); err == nil && c.Field.Kind == resource.UUID {
			return c.uuid(id.String())
		}
		return c.text(v)
	case []byte:
		return c.raw(v)
	case int64:
		if !c.as.numeric() && c.as != bits && !c.untyped {
			return c.text(strconv.FormatInt(v, 10))
		}
	case bool:
		return c.boolean(v)
	case time.Time:
		return c.span(v, v.Add(time.Nanosecond))
	}
	return c.oneOf(stored)
}

func (c *Column) raw(b []byte) []operand {
	switch {
	case c.as == bits && len(b) <= 8: // which compares as a number
		var n uint64
		for _, next := range b {
			n = n<<8 | uint64(next)
		}
		return []operand{c.number(value.OfUint(n))}
	case c.as == uuids && len(b) == len(uuid.Nil):
		return c.uuid(uuid.UUID(b).String())
	case c.untyped:
		return c.oneOf(b, string(b))
	}
	return c.text(string(b))
}

// uuid returns the spellings that all print as one canonical text.
func (c *Column) uuid(canonical string) []operand {
	if c.as == uuids {
		return c.oneOf(canonical)
	}
	var operands []operand
	room := c.dialect.capacity(c).characters
	for _, text := range []string{canonical, strings.ToUpper(canonical)} {
		digits := strings.ReplaceAll(text, "-", "")
		for _, spelling := range []string{text, digits, "{" + text + "}", "urn:uuid:" + text} {
			if room == 0 || c.untyped || len(spelling) <= room {
				operands = append(operands, c.text(spelling)...)
			}
		}
	}
	if id, err := uuid.Parse(canonical); err == nil && (c.as == binaries || c.untyped) {
		operands = append(operands, c.oneOf(id[:])...)
	}
	return operands
}

func (c *Column) boolean(b bool) []operand {
	digit, words := "0", "false False FALSE f F"
	if b {
		digit, words = "1", "true True TRUE t T"
	}
	switch {
	case c.as == booleans, !c.dialect.Traits().Strict && (c.as.numeric() || c.as == bits):
		return c.oneOf(b)
	case c.as.numeric(), c.Type == "BIT":
		return c.text(digit)
	}
	operands := c.text(digit)
	for word := range strings.FieldsSeq(words) {
		operands = append(operands, c.text(word)...)
	}
	return operands
}

// text returns the operands for a value that the driver reads as this text. They
// are in the column's own type wherever the text is sure to be one of its values.
func (c *Column) text(text string) []operand {
	switch {
	case c.as.timed():
		if t, ok := c.parseTime(text); ok {
			return c.span(t, t.Add(time.Nanosecond))
		}
	case c.untyped:
		return c.anyClass(text)
	case c.as == texts:
		if !c.lossy || !strings.Contains(text, "?") {
			return c.oneOf(text)
		}
	case c.as == binaries && c.Width > 0 && int64(len(text)) > c.Width:
		return nil
	case c.as == binaries:
		return c.oneOf([]byte(text))
	case c.as.numeric():
		return c.numeral(text)
	case c.as == uuids:
		if id, err := uuid.Parse(text); err != nil || id.String() != text {
			return nil
		}
		return c.oneOf(text)
	case c.reads(text):
		return c.oneOf(text)
	}
	return []operand{{from: bound{place: c.printedPlace, value: text}, printed: true}}
}

// anyClass returns text in each of the forms in which an untyped column may have kept it.
func (c *Column) anyClass(text string) []operand {
	if c.as == texts || c.as == integers || c.as == floats {
		return c.oneOf(text)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && c.as == binaries && strconv.FormatInt(n, 10) == text {
		return c.oneOf(text, []byte(text), n)
	}
	return c.oneOf(text, []byte(text))
}

var syntax = map[string]*regexp.Regexp{
	"BOOL":    regexp.MustCompile(`^(true|false)$`),
	"TIME":    regexp.MustCompile(`^([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?$`),
	"MACADDR": regexp.MustCompile(`^[0-9a-f]{2}(:[0-9a-f]{2}){5}$`),
	"BIT":     regexp.MustCompile(`^[01]+$`),
	"INTERVAL": regexp.MustCompile(`^(?:-?\d{1,6} years?(?: |$))?(?:[-+]?\d{1,2} mons?(?: |$))?` +
		`(?:[-+]?\d{1,8} days?(?: |$))?(?:[-+]?\d{2,8}(?::[0-5]\d){2}(?:\.\d{1,6})?)?$`),
}

// reads reports whether the column's type is sure to read the text without an error.
func (c *Column) reads(text string) bool {
	switch {
	case c.as == enums:
		return slices.Contains(c.Labels, text)
	case c.as == documents:
		return c.Encode != nil && json.Valid([]byte(text)) && !strings.Contains(text, `\u0000`)
	case c.addresses():
		addr, notAddress := netip.ParseAddr(text)
		_, notPrefix := netip.ParsePrefix(text)
		return notAddress == nil && addr.Zone() == "" || notPrefix == nil
	}
	return syntax[c.Type] != nil && text != "" && syntax[c.Type].MatchString(text)
}

func (c *Column) addresses() bool { return c.typeIs("INET", "CIDR", "INET4", "INET6") }
