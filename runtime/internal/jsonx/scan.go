package jsonx

import (
	"bytes"
	"unicode/utf8"
)

// A Scanner walks JSON without allocating, and checks its syntax on the way. After
// a method has returned false, the scanner is of no further use.
type Scanner struct {
	data []byte
	at   int
	// room is how many more levels may open.
	room int
	// OddNumbers counts the numbers seen that are not short integers.
	OddNumbers int
	// spaced is true once white space has been passed.
	spaced bool
}

// NewScanner returns a scanner at the start of data, which may nest depth levels deep.
func NewScanner(data []byte, depth int) Scanner { return Scanner{data: data, room: depth} }

// Valid reports whether data is one JSON value that nests no deeper than depth.
func Valid(data []byte, depth int) bool {
	s := Scanner{data: data, room: depth}
	return s.Skip() && s.Done()
}

// Deeper reports whether data nests deeper than depth, before any fault in its syntax.
func Deeper(data []byte, depth int) bool {
	s := Scanner{data: data, room: depth}
	return !s.Skip() && s.room < 0
}

// Compact reports whether data is one JSON value in UTF-8, without white space.
func Compact(data []byte) bool {
	s := Scanner{data: data, room: deepest}
	return s.Skip() && s.Done() && !s.spaced && utf8.Valid(data)
}

// Peek passes white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		s.spaced = true
	}
	return 0
}

// Done reports whether only white space is left.
func (s *Scanner) Done() bool { return s.Peek() == 0 && s.at == len(s.data) }

func (s *Scanner) take(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.at++
	return true
}

// Value passes one value and returns its text.
func (s *Scanner) Value() ([]byte, bool) {
	s.Peek()
	start := s.at
	if !s.Skip() {
		return nil, false
	}
	return s.data[start:s.at:s.at], true
}

// Skip passes one value.
func (s *Scanner) Skip() bool {
	switch s.Peek() {
	case '{':
		return s.Object(func([]byte) bool { return s.Skip() })
	case '[':
		return s.Array(s.Skip)
	case '"':
		_, ok := s.Text()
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

// Object calls member with each key, as written. It must pass the key's value.
func (s *Scanner) Object(member func(key []byte) bool) bool {
	return s.sequence('{', '}', func() bool {
		key, ok := s.Text()
		return ok && s.take(':') && member(key)
	})
}

// Array calls item at each item, which it must pass.
func (s *Scanner) Array(item func() bool) bool { return s.sequence('[', ']', item) }

func (s *Scanner) sequence(opener, closer byte, item func() bool) bool {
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

// Text passes a string, and returns what is between its quotes, as written.
func (s *Scanner) Text() ([]byte, bool) {
	if !s.take('"') {
		return nil, false
	}
	data, start := s.data, s.at
	for i := start; i < len(data); i++ {
		switch c := data[i]; {
		case plain[c], c >= utf8.RuneSelf:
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

// Plain is Text for a string without escapes, which means what it says.
func (s *Scanner) Plain() ([]byte, bool) {
	text, ok := s.Text()
	return text, ok && IsPlain(text)
}

// IsPlain reports whether a string, as written, has no escapes.
func IsPlain(text []byte) bool { return bytes.IndexByte(text, '\\') < 0 }

func (s *Scanner) word(word string) bool {
	end := min(s.at+len(word), len(s.data))
	found := string(s.data[s.at:end]) == word
	s.at = end
	return found
}

func (s *Scanner) number() bool {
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
		s.OddNumbers++
	}
	return true
}

// next is take without passing white space.
func (s *Scanner) next(c byte) bool {
	if s.at == len(s.data) || s.data[s.at] != c {
		return false
	}
	s.at++
	return true
}

func (s *Scanner) digits() int {
	start := s.at
	for s.at < len(s.data) && '0' <= s.data[s.at] && s.data[s.at] <= '9' {
		s.at++
	}
	return s.at - start
}
