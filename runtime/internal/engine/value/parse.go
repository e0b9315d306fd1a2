package value

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// ErrUUID is the error for text that is no uuid.
var ErrUUID = errors.New("a uuid, such as 123e4567-e89b-12d3-a456-426614174000")

// Parse reads what an agent sent as a value of f. A time comes back as the span
// that it names, read in zone if it has no offset. The error's text is what was
// expected, as a noun phrase.
func Parse(f *resource.Field, raw json.RawMessage, zone *time.Location) (Value, error) {
	text, ok := jsonx.Text(raw)
	switch {
	case !ok:
		return Value{}, errors.New("a single value")
	case strings.ContainsRune(text, 0):
		return Value{}, errors.New("text without a NUL character")
	case len(f.Values) > 0:
		return parseChoice(f, text)
	case f.As == resource.AsDate:
		return parseTime(text, time.UTC)
	case f.IsTime():
		return parseTime(text, zone)
	}
	switch f.Kind {
	case resource.Bool:
		b, ok := jsonx.Bool(raw)
		return OfBool(b), unless(ok, "true or false")
	case resource.Int:
		return parseInt(text)
	case resource.Float:
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return OfFloat(x), unless(err == nil, "a number")
	case resource.Duration:
		d, err := time.ParseDuration(strings.TrimSpace(text))
		return OfInt(int64(d)), unless(err == nil, `a duration, such as "90m" or "1h30m"`)
	case resource.Decimal:
		d, ok := jsonx.Number(raw)
		if !ok {
			return Value{}, errors.New(`a decimal number, such as "12.50"`)
		}
		return OfText(d.String()), nil
	case resource.UUID:
		id, err := uuid.Parse(text)
		if err != nil {
			return Value{}, ErrUUID
		}
		return OfUUID(id), nil
	}
	return OfText(text), nil
}

// ParseStored reads a declared value of f as its Go field holds it: a label or a
// unix time is a number, and a duration is nanoseconds.
func ParseStored(f *resource.Field, text string) (Value, error) {
	stored := resource.Field{Kind: f.Kind}
	if f.Kind == resource.Duration {
		stored.Kind = resource.Int
	}
	return Parse(&stored, jsonx.AppendString(nil, text), time.UTC)
}

func unless(ok bool, expected string) error {
	if ok {
		return nil
	}
	return errors.New(expected)
}

// beyond stands for every integer that no column can hold.
var beyond = decimal.New(1, 30)

func parseInt(text string) (Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return OfInt(n), nil
	}
	d, ok := jsonx.Number(jsonx.AppendString(nil, text))
	if !ok || !d.IsInteger() {
		return Value{}, errors.New("a whole number")
	}
	return OfWhole(d), nil
}

// OfWhole returns an integer of any size. One that fits no Go integer becomes a
// Number of the same sign that still fits none.
func OfWhole(d decimal.Decimal) Value {
	switch n := d.BigInt(); {
	case n.IsInt64():
		return OfInt(n.Int64())
	case n.IsUint64():
		return OfUint(n.Uint64())
	case n.Sign() < 0:
		return OfNumber(beyond.Neg().String())
	}
	return OfNumber(beyond.String())
}

func parseChoice(f *resource.Field, text string) (Value, error) {
	stored, known := text, false
	labels := make([]string, len(f.Values))
	for i, c := range f.Values {
		if labels[i] = offer.Label(c); labels[i] == text {
			stored, known = c.Stored, true
		}
	}
	// A stored number without a label prints as that number.
	if n, err := parseInt(stored); f.Kind == resource.Int && err == nil {
		return n, nil
	}
	return OfText(stored), unless(known, "one of: "+strings.Join(labels, ", "))
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"}

func parseTime(text string, zone *time.Location) (Value, error) {
	text = strings.TrimSpace(text)
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return ofSpan(midnight(day, zone), midnight(day.AddDate(0, 0, 1), zone)), nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return ofSpan(t, t.Add(time.Nanosecond)), nil
		}
	}
	return Value{}, errors.New(`a date or an RFC 3339 time, such as "2026-12-01" or "2026-12-01T09:30:00Z"`)
}

// midnight returns when day starts in zone, even where clocks skip or repeat 00:00.
func midnight(day time.Time, zone *time.Location) time.Time {
	t := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if t.Day() != day.Day() {
		_, t = t.ZoneBounds()
	}
	if start, _ := t.ZoneBounds(); t.Sub(start) < 24*time.Hour {
		if before := start.Add(-time.Second); !start.IsZero() && before.Day() == day.Day() {
			_, offset := before.Zone()
			return day.Add(-time.Duration(offset) * time.Second).In(zone)
		}
	}
	return t
}

func ofSpan(from, until time.Time) Value {
	return Value{form: Time, t: from, n: uint64(until.Sub(from))}
}

// Until returns the first instant after the span that a parsed time names.
func (v Value) Until() time.Time { return v.t.Add(time.Duration(v.n)) }

// Decimal returns the content of an integer, or of a decimal's text.
func (v Value) Decimal() (decimal.Decimal, error) {
	switch v.form {
	case Int:
		return decimal.NewFromInt(v.Int()), nil
	case Uint:
		return decimal.NewFromUint64(v.n), nil
	}
	d, err := decimal.NewFromString(v.s)
	return d, unless(err == nil, "a decimal's String method gave no number")
}

// Finite reports whether a float is neither NaN nor infinite.
func (v Value) Finite() bool { return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0) }
