package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

func marshals(t reflect.Type) bool {
	return has[json.Marshaler](t) || has[encoding.TextMarshaler](t) || t == reflect.TypeFor[json.Number]()
}

func isObject(t reflect.Type) bool {
	t = held(t)
	return !marshals(t) && !t.ConvertibleTo(timeType) && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map)
}

// OutputSchema describes a result. It is nil unless the result is always an object, which
// is all that older clients accept. Its error names the field that has no JSON form.
func OutputSchema(t reflect.Type) (json.RawMessage, error) {
	s, err := outputSchema(t, nil)
	if err != nil || !isObject(t) {
		return nil, err
	}
	if s.Type, s.Types = "object", nil; t != held(t) {
		s.Required = nil
	}
	return json.Marshal(s)
}

func outputSchema(t reflect.Type, enclosing []reflect.Type) (s *schema, err error) {
	switch {
	case t == timeType, t == durationType, t == decimalType:
		return plainInput(t)
	case !marshals(t) && (isBytes(t) || t.ConvertibleTo(timeType)), has[encoding.TextMarshaler](t) && !has[json.Marshaler](t):
		return &schema{Type: "string"}, nil
	case t.Kind() == reflect.Interface || marshals(t) || slices.Contains(enclosing, t):
		// An empty schema is written as true, which some clients reject.
		return &schema{Types: []string{"object", "array", "string", "number", "boolean", "null"}}, nil
	case t != held(t):
		s, err = outputSchema(held(t), enclosing)
		return orType(s, "null"), err
	}
	s, enclosing = &schema{}, append(enclosing, t)
	switch s.Type, err = jsonType(t); {
	case s.Type == "number", s.Type == "integer" && t.Bits() == 64:
		orType(s, "string")
	case s.Type == "array":
		s.Items, err = outputSchema(t.Elem(), enclosing)
	case t.Kind() == reflect.Map:
		if _, err = json.Marshal(reflect.MakeMap(t).Interface()); err == nil {
			s.AdditionalProperties, err = outputSchema(t.Elem(), enclosing)
		}
	case t.Kind() == reflect.Struct:
		err = addResults(s, t, enclosing)
	}
	return s, err
}

func addResults(object *schema, t reflect.Type, enclosing []reflect.Type) error {
	all, err := members(t)
	for _, m := range all {
		s, err := outputSchema(m.Type, enclosing)
		if err != nil {
			return fmt.Errorf("field %s: %w", m.Name, err)
		}
		if m.quoted {
			orType(s, "string")
		}
		m.addTo(object, s, !m.omitEmpty && !m.omitZero && !m.behindPointer)
	}
	return err
}

func orType(s *schema, other string) *schema {
	if s.Type != "" {
		s.Type, s.Types = "", []string{s.Type}
	}
	if !slices.Contains(s.Types, other) {
		s.Types = append(s.Types, other)
	}
	return s
}
