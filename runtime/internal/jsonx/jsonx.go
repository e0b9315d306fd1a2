// Package jsonx reads the JSON that models send: leniently as to form, exactly
// as to value. A number, object or array may arrive inside a string, and one
// value stands for a list of one. It also writes the strings that models read.
package jsonx

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/runtime/internal/printable"
)

const (
	// deepest bounds the JSON that is read out of a string, since reading it recurses.
	deepest = 100
	// anyDepth is where encoding/json stops too.
	anyDepth = 10_000
)

// Null reports whether raw is missing or null.
func Null(raw json.RawMessage) bool {
	raw = bytes.TrimSpace(raw)
	return len(raw) == 0 || string(raw) == "null"
}

// Absent reports whether raw is missing, null or empty, which is how models
// leave out an option.
func Absent(raw json.RawMessage) bool {
	s := string(bytes.Trim(raw, " \t\r\n\"[]{}"))
	return s == "" || s == "null"
}

// List reads an array, or a string that holds one. Any other value is a list of
// one.
func List(raw json.RawMessage) []json.RawMessage {
	items := []json.RawMessage{}
	s := Scanner{data: Unwrap(raw, '['), room: anyDepth}
	if !s.Array(func() bool {
		item, ok := s.Value()
		items = append(items, item)
		return ok
	}) || !s.Done() {
		return []json.RawMessage{raw}
	}
	return items
}

// Longer reports whether [List] would give more than most items, without the
// cost of reading them all.
func Longer(raw json.RawMessage, most int) bool {
	s, items := Scanner{data: Unwrap(raw, '['), room: anyDepth}, 0
	s.Array(func() bool {
		items++
		return items <= most && s.Skip()
	})
	return items > most
}

// Unwrap returns the JSON inside the string raw if it begins with open, and
// otherwise raw.
func Unwrap(raw json.RawMessage, open byte) json.RawMessage {
	raw = bytes.TrimSpace(raw)
	s, ok := String(raw)
	if s = strings.TrimSpace(s); ok && s != "" && s[0] == open && Valid([]byte(s), deepest) {
		return json.RawMessage(s)
	}
	return raw
}

// String reads a string.
func String(raw json.RawMessage) (string, bool) {
	s := Scanner{data: raw}
	text, ok := s.Text()
	if !ok || !s.Done() {
		return "", false
	}
	return unescape(text), true
}

// unescape returns the meaning of what [Scanner.Text] has read.
func unescape(text []byte) string {
	if IsPlain(text) && utf8.Valid(text) {
		return string(text)
	}
	var s string
	_ = json.Unmarshal([]byte(`"`+string(text)+`"`), &s) // The scanner has checked it.
	return s
}

// Text reads a string, or the spelling of a number or boolean.
func Text(raw json.RawMessage) (string, bool) {
	if Null(raw) || raw[0] == '{' || raw[0] == '[' {
		return "", false
	}
	if raw[0] == '"' {
		return String(raw)
	}
	return string(raw), true
}

// Bool reads true or false, in a string or not.
func Bool(raw json.RawMessage) (b, ok bool) {
	s, _ := Text(raw)
	return strings.EqualFold(s, "true"), strings.EqualFold(s, "true") || strings.EqualFold(s, "false")
}

// maxDigits keeps a number such as 1e999999999 from being written out.
const maxDigits = 400

// Number reads a number, in a string or not, without rounding it.
func Number(raw json.RawMessage) (decimal.Decimal, bool) {
	s, _ := Text(raw)
	if len(s) > maxDigits {
		return decimal.Zero, false
	}
	d, err := decimal.NewFromString(strings.TrimSpace(s))
	return d, err == nil && d.Exponent() <= maxDigits && d.Exponent() >= -maxDigits
}

// Count reads a whole number, and lowers it to ceiling if it is above.
func Count(raw json.RawMessage, ceiling int) (int, bool) {
	if n, err := strconv.Atoi(string(raw)); err == nil {
		return min(n, ceiling), n >= 0
	}
	d, ok := Number(raw)
	if !ok || !d.IsInteger() || d.IsNegative() {
		return 0, false
	}
	return int(decimal.Min(d, decimal.NewFromInt(int64(ceiling))).IntPart()), true
}

// Quote makes an agent's own text short and safe to repeat in an error.
func Quote(s string) string { return strconv.Quote(printable.Clip(s, 41)) }
