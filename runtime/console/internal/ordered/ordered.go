// Package ordered reads and writes JSON objects without reordering their members
// or touching their numbers.
package ordered

import (
	"bytes"
	"encoding/json"
	"errors"
)

// A Member is one name and value of an object.
type Member struct {
	Name  string
	Value json.RawMessage
}

// An Object is the members of a JSON object, in order.
type Object []Member

// Parse returns the members of an object, and false for any other value.
func Parse(value json.RawMessage) (Object, bool) {
	var o Object
	err := json.Unmarshal(value, &o)
	return o, err == nil
}

// UnmarshalJSON refuses anything but an object, null included.
func (o *Object) UnmarshalJSON(text []byte) error {
	d := json.NewDecoder(bytes.NewReader(text))
	if open, _ := d.Token(); open != json.Delim('{') {
		return errors.New("not a JSON object")
	}
	for *o = nil; d.More(); {
		key, err := d.Token()
		if err != nil {
			return err
		}
		var m Member
		m.Name, _ = key.(string)
		if err := d.Decode(&m.Value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	return nil
}

// Get returns the named member's value, or nil.
func (o Object) Get(name string) json.RawMessage {
	for _, m := range o {
		if m.Name == name {
			return m.Value
		}
	}
	return nil
}

// JSON writes the object.
func (o Object) JSON() json.RawMessage {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, Quote(m.Name)...), ':'), m.Value...)
	}
	return append(out, '}')
}

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always marshals
	return quoted
}

// Text returns a string's content, and any other value as it is written.
func Text(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte{'"'}) && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
