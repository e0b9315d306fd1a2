package shape

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A place is where in the arguments a value is, with the tag whose rules hold there.
type place struct {
	path string
	tag  reflect.StructTag
}

func (p place) fault(format string, args ...any) error {
	return core.ArgumentError(cmp.Or(p.path, "the arguments") + " " + fmt.Sprintf(format, args...))
}

// Decode reads arguments, leniently as to form and exactly as to value. They have passed
// [jsonx.Arguments], and T has passed [InputSchema]. Its error is a [core.ArgumentError].
func Decode[T any](raw json.RawMessage) (arguments T, err error) {
	err = place{}.decode(raw, reflect.ValueOf(&arguments).Elem())
	return arguments, err
}

func (p place) decode(raw json.RawMessage, v reflect.Value) error {
	switch t := v.Type(); {
	case jsonx.Null(raw) && (t != held(t) || t.Kind() == reflect.Interface):
		return nil
	case jsonx.Null(raw):
		return p.fault("cannot be null")
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return p.decode(raw, v.Elem())
	case isNull(t):
		v.Field(1).SetBool(true)
		return p.decode(raw, v.Field(0))
	case t.Kind() == reflect.Interface:
		tree, err := jsonx.Tree(raw)
		if err != nil {
			return p.fault("cannot be read: %v", err)
		}
		v.Set(reflect.ValueOf(tree))
		return nil
	}
	switch s, _ := plainInput(v.Type()); {
	case s.Type == "object":
		return p.decodeObject(raw, v)
	case s.Type == "array":
		return p.decodeList(raw, v)
	case s.Type == "integer", s.Type == "number", v.Type() == decimalType:
		return p.decodeNumber(raw, v, s.Type == "integer")
	case s.Type == "boolean":
		b, ok := jsonx.Bool(raw)
		if !ok {
			return p.fault("must be true or false")
		}
		v.SetBool(b)
		return nil
	}
	return p.decodeText(raw, v)
}

func (p place) decodeObject(raw json.RawMessage, v reflect.Value) error {
	given, err := jsonx.Members(raw)
	switch {
	case errors.Is(err, jsonx.ErrNotObject):
		return p.fault("must be a JSON object")
	case err != nil:
		return p.fault("cannot be read: %v", err)
	case v.Kind() == reflect.Map:
		return p.decodeMap(given, v)
	}
	all, _ := members(v.Type())
	if err := p.refuseUnknown(given, all); err != nil {
		return err
	}
	for _, m := range all {
		value, at := given[m.key], place{strings.TrimPrefix(p.path+"."+m.key, "."), m.Tag}
		// A model skips a member with null, or with an empty string where that is no value.
		blank := string(value) == `""` && (held(m.Type).Kind() != reflect.String || enum(m.Tag) != nil)
		switch {
		case m.optional() && (jsonx.Null(value) || blank):
		case jsonx.Null(value):
			return at.fault("is required")
		default:
			if err := at.decode(value, v.FieldByIndex(m.Index)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p place) refuseUnknown(given map[string]json.RawMessage, all []member) error {
	var names []string
	for _, m := range all {
		names = append(names, m.key)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if slices.Contains(names, key) {
			continue
		}
		advice := "valid keys: " + cmp.Or(strings.Join(names, ", "), "none")
		if closest := suggest.Closest(key, names); closest != "" {
			advice = fmt.Sprintf("did you mean %q? %s", closest, advice)
		}
		return p.fault("cannot have the key %s; %s", jsonx.Quote(key), advice)
	}
	return nil
}

func (p place) decodeMap(given map[string]json.RawMessage, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		at := place{path: p.path + "[" + jsonx.Quote(name) + "]"}
		keyErr := place{path: "the key of " + at.path}.decode(jsonx.AppendString(nil, name), key)
		if err := cmp.Or(keyErr, at.decode(given[name], value)); err != nil {
			return err
		}
		if v.MapIndex(key).IsValid() {
			return at.fault("repeats another key")
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func (p place) decodeList(raw json.RawMessage, v reflect.Value) error {
	items := jsonx.List(raw)
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	}
	if v.Len() != len(items) {
		return p.fault("must have %d items", v.Len())
	}
	for i, item := range items {
		if err := (place{fmt.Sprintf("%s[%d]", p.path, i), p.tag}).decode(item, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p place) decodeNumber(raw json.RawMessage, v reflect.Value, whole bool) error {
	d, ok := jsonx.Number(raw)
	low, hasLow := jsonx.Number([]byte(p.tag.Get("minimum")))
	high, hasHigh := jsonx.Number([]byte(p.tag.Get("maximum")))
	switch {
	case whole && (!ok || !d.IsInteger()):
		return p.fault("must be a whole number")
	case !ok:
		return p.fault("must be a number")
	case hasLow && d.LessThan(low):
		return p.fault("must be at least %s", low)
	case hasHigh && d.GreaterThan(high):
		return p.fault("must be at most %s", high)
	case v.Type() == decimalType:
		v.Set(reflect.ValueOf(d))
	case json.Unmarshal([]byte(d.String()), v.Addr().Interface()) != nil:
		return p.fault("is out of range for %s", v.Kind())
	}
	return nil
}

func (p place) decodeText(raw json.RawMessage, v reflect.Value) error {
	given, ok := jsonx.Text(raw)
	unmarshaler, unmarshals := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch t, values := v.Type(), enum(p.tag); {
	case !ok:
		return p.fault("must be a string")
	case values != nil && !slices.Contains(values, given):
		return p.fault("must be one of: %s", strings.Join(values, ", "))
	case unmarshals && t != timeType:
		err := unmarshaler.UnmarshalText([]byte(given))
		if reason, public := errors.AsType[core.PublicError](err); public {
			return p.fault("is not a valid %s: %s", cmp.Or(t.Name(), "value"), reason)
		} else if err != nil {
			return p.fault("is not a valid %s", cmp.Or(t.Name(), "value"))
		}
	case t.ConvertibleTo(timeType):
		layout := time.RFC3339
		if len(given) == len(time.DateOnly) {
			layout = time.DateOnly
		}
		instant, err := time.Parse(layout, given)
		if err != nil {
			return p.fault("must be a time with a zone, such as 2026-12-01T09:30:00Z, or a date")
		}
		v.Set(reflect.ValueOf(instant.UTC()).Convert(t))
	case t == durationType:
		d, err := time.ParseDuration(given)
		if err != nil {
			return p.fault("must be a duration such as 1h30m")
		}
		v.SetInt(int64(d))
	case json.Unmarshal(jsonx.AppendString(nil, given), v.Addr().Interface()) != nil:
		return p.fault("must be base64") // any text is a valid string
	}
	return nil
}
