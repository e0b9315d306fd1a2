package jsonx

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// plain is true for the ASCII that stands for itself in a JSON string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// AppendString appends text as a JSON string. It leaves <, > and & alone, since a
// model reads the text, and replaces each byte that is not UTF-8 with U+FFFD.
func AppendString[T ~string | ~[]byte](out []byte, text T) []byte {
	out = append(out, '"')
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case plain[c]:
		case c == '"' || c == '\\':
			out, start = append(append(out, text[start:i]...), '\\'), i
		default:
			r, size := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
			// Some readers of lines take U+2028 and U+2029 for line ends.
			if size == 1 || r == '\u2028' || r == '\u2029' {
				out, start = appendEscape(append(out, text[start:i]...), r), i+size
			}
			i += size - 1
		}
	}
	return append(append(out, text[start:]...), '"')
}

func appendEscape(out []byte, r rune) []byte {
	const digits = "0123456789abcdef"
	if i := strings.IndexRune("\b\f\n\r\t", r); i >= 0 {
		return append(out, '\\', "bfnrt"[i])
	}
	return append(out, '\\', 'u', digits[r>>12], digits[r>>8&0xf], digits[r>>4&0xf], digits[r&0xf])
}

// AppendObject appends an object of the members, in their order.
func AppendObject(out []byte, members []Member) []byte {
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(AppendString(out, m.Name), ':'), m.Value...)
	}
	return append(out, '}')
}

// Encode is json.Marshal, but leaves <, > and & alone.
func Encode[T any](value T) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Marshal is [Encode] for a value that cannot fail to encode. It panics on any other.
func Marshal[T any](value T) json.RawMessage {
	out, err := Encode(value)
	if err != nil {
		panic(err)
	}
	return out
}

// AppendCanonical appends valid JSON without its white space, and with the keys
// of each object in order.
func AppendCanonical(out, data []byte) []byte {
	s := Scanner{data: data, room: len(data)}
	switch s.Peek() {
	case '{':
		return s.appendObject(out)
	case '[':
		return s.appendArray(out)
	}
	return append(out, bytes.TrimSpace(data)...)
}

func (s *Scanner) appendObject(out []byte) []byte {
	type member struct{ key, value []byte }
	members := make([]member, 0, 8)
	s.Object(func(key []byte) bool {
		value, ok := s.Value()
		members = append(members, member{key, value})
		return ok
	})
	slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, '"'), m.key...), '"', ':')
		out = AppendCanonical(out, m.value)
	}
	return append(out, '}')
}

// appendArray keeps no list of the items, which could be many times their size.
func (s *Scanner) appendArray(out []byte) []byte {
	out = append(out, '[')
	start := len(out)
	s.Array(func() bool {
		if len(out) > start {
			out = append(out, ',')
		}
		value, ok := s.Value()
		out = AppendCanonical(out, value)
		return ok
	})
	return append(out, ']')
}
