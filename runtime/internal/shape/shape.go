// Package shape gives the Go types of a custom tool their JSON Schemas, reads its
// arguments and writes its result.
//
// jsonschema.For is not enough for the schemas: it describes a type with its own marshaller
// by its fields, refuses a result that contains itself, and gives arguments several types,
// which some clients reject.
package shape

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"
)

type schema = jsonschema.Schema

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	decimalType  = reflect.TypeFor[decimal.Decimal]()
)

// jsonType returns the JSON type that goes with t's kind.
func jsonType(t reflect.Type) (string, error) {
	switch v, kind := reflect.Zero(t), t.Kind(); {
	case kind == reflect.Bool:
		return "boolean", nil
	case v.CanInt(), v.CanUint():
		return "integer", nil
	case v.CanFloat():
		return "number", nil
	case kind == reflect.String, isBytes(t):
		return "string", nil
	case kind == reflect.Slice, kind == reflect.Array:
		return "array", nil
	case kind == reflect.Map, kind == reflect.Struct:
		return "object", nil
	}
	return "", fmt.Errorf("%s has no JSON form", t)
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}

func isNumber(t reflect.Type) bool {
	name, _ := jsonType(t)
	return name == "integer" || name == "number"
}

// isNull reports whether t is one of the Null types of database/sql.
func isNull(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// held returns the type behind any pointers and Null types.
func held(t reflect.Type) reflect.Type {
	if isNull(t) {
		return held(t.Field(0).Type)
	}
	if t.Kind() == reflect.Pointer {
		return held(t.Elem())
	}
	return t
}

// has reports whether t has the methods of I, on either kind of receiver.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// A member is a struct's field as encoding/json sees it. Its Index starts at that struct.
type member struct {
	reflect.StructField
	key string
	// omitEmpty, omitZero and quoted are the json tag's options.
	omitEmpty, omitZero, quoted bool
	// behindPointer is true for a field of an embedded pointer, which may be nil.
	behindPointer bool
}

// members returns a struct's members. As in encoding/json, an outer field hides an embedded
// one. A tie, which that package drops in silence, is an error.
func members(t reflect.Type) (visible []member, err error) {
	all := flatten(t, member{}, nil)
	for i, m := range all {
		hides := func(o member) bool { return o.key == m.key && len(o.Index) < len(m.Index) }
		ties := func(o member) bool { return o.key == m.key && len(o.Index) == len(m.Index) }
		switch {
		case slices.ContainsFunc(all, hides):
		case slices.ContainsFunc(all[:i], ties):
			return nil, fmt.Errorf("%s has two fields named %q", t, m.key)
		default:
			visible = append(visible, m)
		}
	}
	return visible, nil
}

func flatten(t reflect.Type, parent member, enclosing []reflect.Type) (all []member) {
	if slices.Contains(enclosing, t) {
		return nil
	}
	for f := range t.Fields() {
		f.Index = slices.Concat(parent.Index, f.Index)
		tag := strings.Split(f.Tag.Get("json"), ",")
		m := member{StructField: f, key: cmp.Or(tag[0], f.Name), behindPointer: parent.behindPointer}
		m.omitEmpty, m.omitZero = slices.Contains(tag[1:], "omitempty"), slices.Contains(tag[1:], "omitzero")
		m.quoted = slices.Contains(tag[1:], "string") && isNumber(held(f.Type))
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case f.Tag.Get("json") == "-":
		case f.Anonymous && inner.Kind() == reflect.Struct && tag[0] == "":
			m.behindPointer = m.behindPointer || inner != f.Type
			all = append(all, flatten(inner, m, append(enclosing, t))...)
		case f.IsExported():
			all = append(all, m)
		}
	}
	return all
}

// addTo makes the member a property of parent.
func (m member) addTo(parent, s *schema, required bool) {
	if parent.Properties == nil {
		parent.Properties = map[string]*schema{}
	}
	s.Description = strings.TrimSpace(m.Tag.Get("jsonschema") + " " + s.Description)
	parent.Properties[m.key], parent.PropertyOrder = s, append(parent.PropertyOrder, m.key)
	if required {
		parent.Required = append(parent.Required, m.key)
	}
}
