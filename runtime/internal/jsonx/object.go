package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNotObject is the error of [Members] for a value that is not an object.
var ErrNotObject = errors.New("not a JSON object")

// A RepeatedKey is a key that an object has twice. Readers disagree on which value
// counts, so neither is taken. Its text is for whoever sent it.
type RepeatedKey string

func (k RepeatedKey) Error() string {
	return "the key " + Quote(string(k)) + " appears twice in one object; write it once, with everything that belongs to it"
}

// Arguments returns a call's arguments as a valid JSON object of at most size
// bytes, which nests at most depth levels and repeats no key. They may come inside
// a string, and none at all are an empty object. The error is for whoever sent them.
func Arguments(raw json.RawMessage, size, depth int) (json.RawMessage, error) {
	if len(raw) > size {
		return nil, fmt.Errorf("the arguments are larger than %d bytes", size)
	}
	raw = Unwrap(raw, '{')
	switch isObject := bytes.HasPrefix(raw, []byte("{")); {
	case isObject && Valid(raw, depth):
		return raw, unique(raw)
	case Deeper(raw, depth):
		return nil, fmt.Errorf("the arguments nest deeper than %d levels", depth)
	case Null(raw), Absent(raw) && Valid(raw, depth):
		return json.RawMessage("{}"), nil
	}
	return nil, errors.New("the arguments must be a JSON object")
}

// A Member is one name and value of an object.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Ordered returns an object's members as they are written, and false for any other
// value. It is for JSON that a program wrote, and so looks inside no string.
func Ordered(raw json.RawMessage) ([]Member, bool) {
	var members []Member
	s := Scanner{data: raw, room: anyDepth}
	if !s.Object(func(key []byte) bool {
		value, ok := s.Value()
		members = append(members, Member{unescape(key), value})
		return ok
	}) || !s.Done() {
		return nil, false
	}
	return members, true
}

// Members reads an object, or a string that holds one. Null reads as no members.
// Its error is [ErrNotObject] or a [RepeatedKey].
func Members(raw json.RawMessage) (map[string]json.RawMessage, error) {
	if Null(raw) {
		return nil, nil
	}
	ordered, ok := Ordered(Unwrap(raw, '{'))
	if !ok {
		return nil, ErrNotObject
	}
	members := make(map[string]json.RawMessage, len(ordered))
	for _, m := range ordered {
		if members[m.Name] != nil {
			return nil, RepeatedKey(m.Name)
		}
		members[m.Name] = m.Value
	}
	return members, nil
}

// Object is [Members] without the reason.
func Object(raw json.RawMessage) (map[string]json.RawMessage, bool) {
	members, err := Members(raw)
	return members, err == nil
}

// Tree reads any value as encoding/json would, but keeps each number as a
// [json.Number], and fails on a [RepeatedKey].
func Tree(raw json.RawMessage) (tree any, err error) {
	if !json.Valid(raw) {
		return nil, errors.New("not valid JSON")
	}
	if err := unique(raw); err != nil {
		return nil, err
	}
	return Decode[any](raw)
}

// Decode is json.Unmarshal, but a number in an interface stays a json.Number, since a
// float64 could round one id into another.
func Decode[T any](raw []byte) (v T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&v)
	return v, err
}

// unique returns the first [RepeatedKey] at any depth of valid JSON.
func unique(raw []byte) error {
	s := Scanner{data: raw, room: len(raw)}
	return s.unique()
}

func (s *Scanner) unique() (err error) {
	switch s.Peek() {
	case '{':
		seen := map[string]bool{}
		s.Object(func(key []byte) bool {
			if name := unescape(key); seen[name] {
				err = RepeatedKey(name)
			} else {
				seen[name], err = true, s.unique()
			}
			return err == nil
		})
	case '[':
		s.Array(func() bool {
			err = s.unique()
			return err == nil
		})
	default:
		s.Skip()
	}
	return err
}
