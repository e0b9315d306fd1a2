package shape

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// InputSchema describes a struct of arguments in the part of JSON Schema that all clients
// accept: one type for each node, and no references, unions or defaults. Its error names
// the field that has no such form.
func InputSchema(t reflect.Type) (json.RawMessage, error) {
	s, err := inputSchema(t, "", nil)
	if err != nil {
		return nil, err
	}
	if s.AdditionalProperties == nil {
		return nil, fmt.Errorf("%s is not a struct of arguments", t)
	}
	return json.Marshal(s)
}

// plainInput describes a type that is no pointer, without what it holds.
func plainInput(t reflect.Type) (s *schema, err error) {
	s = &schema{Type: "string"}
	switch {
	case t == durationType:
		s.Description = "A duration such as 1h30m."
	case t == decimalType:
		s.Description = "A decimal number."
	case t != timeType && has[encoding.TextUnmarshaler](t):
	case t != timeType && has[json.Unmarshaler](t) || t.Kind() == reflect.Interface:
		err = fmt.Errorf("%s has no single JSON type; use a concrete type, one with UnmarshalText, or map[string]any", t)
	case t.ConvertibleTo(timeType):
		s.Format = "date-time"
	case isBytes(t):
		s.Description = "Base64."
	default:
		s.Type, err = jsonType(t)
	}
	return s, err
}

// inputSchema describes t. The tag is that of the field that has it, or a list of it.
func inputSchema(t reflect.Type, tag reflect.StructTag, enclosing []reflect.Type) (*schema, error) {
	if t = held(t); slices.Contains(enclosing, t) {
		return nil, fmt.Errorf("%s contains itself, which an input schema cannot say without $ref", t)
	}
	enclosing = append(enclosing, t)
	s, err := plainInput(t)
	switch {
	case err != nil:
	case s.Type == "array":
		s.Items, err = inputSchema(t.Elem(), tag, enclosing)
		return s, err
	case s.Type == "object" && t.Kind() == reflect.Struct:
		err = addArguments(s, t, enclosing)
	case s.Type == "object":
		if key, _ := plainInput(t.Key()); key.Type != "string" && key.Type != "integer" {
			err = fmt.Errorf("the keys of %s are not text or integers", t)
		} else if t.Elem() != reflect.TypeFor[any]() {
			_, err = inputSchema(t.Elem(), "", enclosing)
		}
	}
	if err != nil {
		return nil, err
	}
	return s, addRules(s, t, tag)
}

func addArguments(object *schema, t reflect.Type, enclosing []reflect.Type) error {
	object.Properties, object.AdditionalProperties = map[string]*schema{}, &schema{Not: &schema{}}
	all, err := members(t)
	for _, m := range all {
		s, err := inputSchema(m.Type, m.Tag, enclosing)
		if m.behindPointer {
			err = errors.New("embed the struct itself, not a pointer to it")
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", m.Name, err)
		}
		if m.quoted {
			s = &schema{Type: "string"}
		}
		m.addTo(object, s, !m.optional())
	}
	return err
}

// optional reports whether a call may leave the member out.
func (m member) optional() bool { return m.omitEmpty || m.omitZero || m.Type != held(m.Type) }

func addRules(s *schema, t reflect.Type, tag reflect.StructTag) error {
	for _, value := range enum(tag) {
		if value == "" || s.Type != "string" || s.Description+s.Format != "" {
			return errors.New(`enum needs a text field and values, as in enum:"open,closed"`)
		}
		s.Enum = append(s.Enum, value)
	}
	numeric := s.Type == "integer" || s.Type == "number"
	if numeric && reflect.Zero(t).CanUint() {
		s.Minimum = new(0.0)
	}
	for key, keyword := range map[string]**float64{"minimum": &s.Minimum, "maximum": &s.Maximum} {
		value, tagged := tag.Lookup(key)
		bound, ok := jsonx.Number([]byte(value))
		if tagged && (!ok || !numeric && t != decimalType) {
			return fmt.Errorf(`%s needs a numeric field and a number, as in %[1]s:"1"`, key)
		}
		if tagged && numeric {
			*keyword = new(bound.InexactFloat64())
		}
	}
	return nil
}

func enum(tag reflect.StructTag) (values []string) {
	if list, ok := tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(list, ",") {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}
