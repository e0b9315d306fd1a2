// Package ordered edits JSON objects without reordering their members or touching
// their numbers.
package ordered

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// An Object is the members of a JSON object, in order.
type Object []jsonx.Member

// Parse returns the members of an object, and false for any other value.
func Parse(value json.RawMessage) (Object, bool) { return jsonx.Ordered(value) }

// UnmarshalJSON refuses anything but an object, null included.
func (o *Object) UnmarshalJSON(text []byte) error {
	members, ok := Parse(slices.Clone(text))
	if !ok {
		return errors.New("not a JSON object")
	}
	*o = members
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

// Pick returns those of the named members that the object has.
func (o Object) Pick(names []string) (picked Object) {
	for _, name := range names {
		picked = picked.With(name, o.Get(name))
	}
	return picked
}

// With returns a copy in which the named member has the value, or is left out if
// the value is nil.
func (o Object) With(name string, value json.RawMessage) Object {
	named := func(m jsonx.Member) bool { return m.Name == name }
	at := slices.IndexFunc(o, named)
	if at < 0 {
		at = len(o)
	}
	o = slices.DeleteFunc(slices.Clone(o), named)
	if value == nil {
		return o
	}
	return slices.Insert(o, at, jsonx.Member{Name: name, Value: value})
}

// JSON writes the object.
func (o Object) JSON() json.RawMessage { return jsonx.AppendObject(nil, o) }

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage { return jsonx.AppendString(nil, text) }

// Text returns a string's content, and any other value as it is written.
func Text(value json.RawMessage) string {
	if text, ok := jsonx.String(value); ok {
		return text
	}
	return string(value)
}
