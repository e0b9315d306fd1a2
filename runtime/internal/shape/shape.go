// Package shape derives, from one reading of a Go type, its JSON Schema and the
// code that reads or writes its values, so that the three cannot disagree.
package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/shopspring/decimal"
)

// A Shape is the JSON form of a Go type.
type Shape struct {
	kind   kind
	goType reflect.Type
	// elem is what a pointer, nullable, list or dictionary holds.
	elem    *Shape
	members []member
}

type kind int

const (
	boolean kind = iota
	signed
	unsigned
	float
	text
	binary
	instant
	duration
	exactDecimal
	// marshaledText and marshaledJSON have methods of their own.
	marshaledText
	marshaledJSON
	// dynamic is an interface.
	dynamic
	pointer
	// nullable is one of the Null types of database/sql.
	nullable
	list
	dictionary
	object
)

// Input returns the shape of arguments: a struct whose schema every client can
// read. Its error names the field that has no such form.
func Input(t reflect.Type) (*Shape, error) {
	s, err := (&compiler{input: true, open: map[reflect.Type]*Shape{}}).compile(t)
	if err == nil && s.held().kind != object {
		err = fmt.Errorf("%s is not a struct of arguments", t)
	}
	return s, err
}

// Output returns the shape of a result.
func Output(t reflect.Type) (*Shape, error) {
	return (&compiler{open: map[reflect.Type]*Shape{}}).compile(t)
}

// held returns the shape behind any pointers.
func (s *Shape) held() *Shape {
	for s.kind == pointer || s.kind == nullable {
		s = s.elem
	}
	return s
}

type compiler struct {
	input bool
	// open has the types that enclose the current one.
	open map[reflect.Type]*Shape
}

func (c *compiler) compile(t reflect.Type) (s *Shape, err error) {
	if s = c.open[t]; s != nil {
		if c.input {
			return nil, fmt.Errorf("%s contains itself, which an input schema cannot say without $ref", t)
		}
		return s, nil
	}
	s = &Shape{goType: t}
	c.open[t] = s
	defer delete(c.open, t)
	if s.kind, err = c.kindOf(t); err != nil {
		return nil, err
	}
	switch {
	case s.kind == object:
		s.members, err = c.members(t)
	case s.kind == nullable:
		s.elem, err = c.compile(t.Field(0).Type)
	case s.kind == dictionary && t.Elem() == reflect.TypeFor[any]():
		s.elem = &Shape{kind: dynamic, goType: t.Elem()}
	case s.kind == pointer, s.kind == list, s.kind == dictionary:
		s.elem, err = c.compile(t.Elem())
	}
	return s, err
}

func (c *compiler) kindOf(t reflect.Type) (kind, error) {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return instant, nil
	case t == reflect.TypeFor[time.Duration]():
		return duration, nil
	case t == reflect.TypeFor[decimal.Decimal]():
		return exactDecimal, nil
	case c.input && has[encoding.TextUnmarshaler](t):
		return marshaledText, nil
	case c.input && (has[json.Unmarshaler](t) || t.Kind() == reflect.Interface):
		return 0, fmt.Errorf("%s has no single JSON type; use a concrete type, one with UnmarshalText, or map[string]any", t)
	case !c.input && (has[json.Marshaler](t) || t == reflect.TypeFor[json.Number]()):
		return marshaledJSON, nil
	case !c.input && has[encoding.TextMarshaler](t):
		return marshaledText, nil
	case t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return instant, nil
	case t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid":
		return nullable, nil
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return binary, nil
	case t.Kind() == reflect.Map:
		if key, err := c.kindOf(t.Key()); err != nil || key != text && key != signed && key != unsigned && key != marshaledText {
			return 0, fmt.Errorf("the keys of %s are not text or integers", t)
		}
	}
	k, ok := kinds[t.Kind()]
	if !ok {
		return 0, fmt.Errorf("%s has no JSON form", t)
	}
	return k, nil
}

var kinds = map[reflect.Kind]kind{
	reflect.Bool: boolean, reflect.String: text, reflect.Float32: float, reflect.Float64: float,
	reflect.Int: signed, reflect.Int8: signed, reflect.Int16: signed, reflect.Int32: signed, reflect.Int64: signed,
	reflect.Uint: unsigned, reflect.Uint8: unsigned, reflect.Uint16: unsigned, reflect.Uint32: unsigned, reflect.Uint64: unsigned,
	reflect.Interface: dynamic, reflect.Pointer: pointer, reflect.Slice: list, reflect.Array: list,
	reflect.Map: dictionary, reflect.Struct: object,
}

// has reports whether t has the methods of I, on either kind of receiver.
func has[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}
