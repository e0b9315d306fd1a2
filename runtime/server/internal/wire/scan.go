package wire

import (
	"bytes"
	"slices"
)

// A scanner walks JSON without allocating, and checks its syntax on the way. After
// a method has returned false, the scanner is of no further use.
type scanner struct {
	data []byte
	at   int
	// room is how many more levels may open.
	room int
	// oddNumbers counts the numbers seen that are not short integers.
	oddNumbers int
}

// Valid reports whether data is one JSON value that nests no deeper than depth.
func Valid(data []byte, depth int) bool {
	s := scanner{data: data, room: depth}
	return s.skip() && s.done()
}

// peek passes white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *scanner) done() bool { return s.peek() == 0 && s.at == len(s.data) }

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// value passes one value and returns its text.
func (s *scanner) value() ([]byte, bool) {
	s.peek()
	start := s.at
	if !s.skip() {
		return nil, false
	}
	return s.data[start:s.at:s.at], true
}

func (s *scanner) skip() bool {
	switch s.peek() {
	case '{':
		return s.object(func([]byte) bool { return s.skip() })
	case '[':
		return s.sequence('[', ']', s.skip)
	case '"':
		_, ok := s.text()
		return ok
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	}
	return s.number()
}

// object calls member with each key, as written. It must pass the key's value.
func (s *scanner) object(member func(key []byte) bool) bool {
	return s.sequence('{', '}', func() bool {
		key, ok := s.text()
		return ok && s.take(':') && member(key)
	})
}

func (s *scanner) sequence(opener, closer byte, item func() bool) bool {
	if s.room--; s.room < 0 || !s.take(opener) {
		return false
	}
	for first := true; !s.take(closer); first = false {
		if !first && !s.take(',') || !item() {
			return false
		}
	}
	s.room++
	return true
}

// text passes a string, and returns what is between its quotes, as written.
func (s *scanner) text() ([]byte, bool) {
	if !s.take('"') {
		return nil, false
	}
	data, start := s.data, s.at
	for i := start; i < len(data); i++ {
		switch c := data[i]; {
		case !needsEscape[c]:
		case c == '"':
			s.at = i + 1
			return data[start:i], true
		case c != '\\' || i+1 == len(data):
			return nil, false
		case data[i+1] == 'u' && i+5 < len(data) && len(bytes.Trim(data[i+2:i+6], "0123456789abcdefABCDEF")) == 0:
			i += 5
		case bytes.IndexByte([]byte(`"\/bfnrt`), data[i+1]) >= 0:
			i++
		default:
			return nil, false
		}
	}
	return nil, false
}

// plain is text for a string without escapes, which means what it says.
func (s *scanner) plain() ([]byte, bool) {
	text, ok := s.text()
	return text, ok && isPlain(text)
}

func isPlain(text []byte) bool { return bytes.IndexByte(text, '\\') < 0 }

func (s *scanner) word(word string) bool {
	end := min(s.at+len(word), len(s.data))
	found := string(s.data[s.at:end]) == word
	s.at = end
	return found
}

func (s *scanner) number() bool {
	// Up to this many digits, a float64 holds an integer exactly.
	const exactDigits = 15
	negative := s.next('-')
	start := s.at
	whole := s.digits()
	if whole == 0 || whole > 1 && s.data[start] == '0' || s.next('.') && s.digits() == 0 {
		return false
	}
	if s.next('e') || s.next('E') {
		if !s.next('+') {
			s.next('-')
		}
		if s.digits() == 0 {
			return false
		}
	}
	if negative || whole > exactDigits || s.at != start+whole {
		s.oddNumbers++
	}
	return true
}

// next is take without passing white space.
func (s *scanner) next(c byte) bool {
	if s.at == len(s.data) || s.data[s.at] != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) digits() int {
	start := s.at
	for s.at < len(s.data) && '0' <= s.data[s.at] && s.data[s.at] <= '9' {
		s.at++
	}
	return s.at - start
}

// AppendCanonical appends valid JSON without its white space, and with the keys
// of each object in order.
func AppendCanonical(out, data []byte) []byte {
	s := scanner{data: data, room: len(data)}
	switch s.peek() {
	case '{':
		return s.appendObject(out)
	case '[':
		return s.appendArray(out)
	}
	return append(out, bytes.TrimSpace(data)...)
}

func (s *scanner) appendObject(out []byte) []byte {
	type member struct{ key, value []byte }
	members := make([]member, 0, 8)
	s.object(func(key []byte) bool {
		value, ok := s.value()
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
func (s *scanner) appendArray(out []byte) []byte {
	out = append(out, '[')
	start := len(out)
	s.sequence('[', ']', func() bool {
		if len(out) > start {
			out = append(out, ',')
		}
		value, ok := s.value()
		out = AppendCanonical(out, value)
		return ok
	})
	return append(out, ']')
}
