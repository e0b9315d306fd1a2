package shape

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// tokens matches strings too, so that the digits in them are passed over.
var tokens = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// Encode writes a result as encoding/json would, but for what misleads an agent there.
// Integers beyond ±(2^53−1), NaN, the infinities, decimals and durations are strings, times
// are in UTC, a Null type is its value or null, and a nil slice or map is empty.
func Encode[T any](result T) (json.RawMessage, error) {
	const maxExact = 1<<53 - 1
	out, err := encode(reflect.ValueOf(&result).Elem(), 0)
	if string(out) == "null" && isObject(reflect.TypeFor[T]()) {
		return json.RawMessage("{}"), nil
	}
	return tokens.ReplaceAllFunc(out, func(token []byte) []byte {
		if bytes.ContainsAny(token, `".eE`) {
			return token
		}
		if n, _ := strconv.ParseInt(string(token), 10, 64); n > maxExact || n < -maxExact {
			return jsonx.AppendString(nil, token)
		}
		return token
	}), err
}

func encode(v reflect.Value, depth int) (json.RawMessage, error) {
	const maxDepth = 1000
	t, kind := v.Type(), v.Kind()
	switch depth++; {
	case depth > maxDepth:
		return nil, errors.New("the result refers to itself")
	case (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil(), isNull(t) && !v.Field(1).Bool():
		return json.RawMessage("null"), nil
	case kind == reflect.Pointer, kind == reflect.Interface:
		return encode(v.Elem(), depth)
	case isNull(t):
		return encode(v.Field(0), depth)
	case t == timeType, !marshals(t) && t.ConvertibleTo(timeType):
		return jsonx.Encode(v.Convert(timeType).Interface().(time.Time).UTC())
	case t == decimalType:
		d := v.Interface().(decimal.Decimal)
		return jsonx.Encode(d.StringFixed(max(0, -d.Exponent())))
	case marshals(t):
	case t == durationType, v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return jsonx.Encode(fmt.Sprint(v))
	case isBytes(t):
		return jsonx.Encode(append([]byte{}, v.Bytes()...))
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return encodeElements(v, depth)
	case kind == reflect.Struct:
		return encodeStruct(v, depth)
	}
	return jsonx.Encode(pointerTo(v))
}

func encodeElements(v reflect.Value, depth int) (json.RawMessage, error) {
	items, entries := []json.RawMessage{}, reflect.Value{}
	if v.Kind() == reflect.Map {
		entries = reflect.MakeMap(reflect.MapOf(v.Type().Key(), reflect.TypeFor[json.RawMessage]()))
	}
	for key, element := range v.Seq2() {
		out, err := encode(element, depth)
		if err != nil {
			return nil, err
		}
		if items = append(items, out); entries.IsValid() {
			entries.SetMapIndex(key, reflect.ValueOf(out))
		}
	}
	if entries.IsValid() {
		return jsonx.Encode(entries.Interface())
	}
	return jsonx.Encode(items)
}

func encodeStruct(v reflect.Value, depth int) (json.RawMessage, error) {
	var written []jsonx.Member
	all, err := members(v.Type())
	for _, m := range all {
		field, unreachable := v.FieldByIndexErr(m.Index)
		if unreachable != nil || m.omits(field) {
			continue
		}
		out, err := encode(field, depth)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", m.key, err)
		}
		if m.quoted && out[0] != '"' && string(out) != "null" {
			out = jsonx.AppendString(nil, out)
		}
		written = append(written, jsonx.Member{Name: m.key, Value: out})
	}
	return jsonx.AppendObject(nil, written), err
}

func (m member) omits(v reflect.Value) bool {
	if m.omitZero {
		if own, ok := pointerTo(v).(interface{ IsZero() bool }); v.IsZero() || ok && own.IsZero() {
			return true
		}
	}
	if kind := v.Kind(); kind == reflect.Array || kind == reflect.Map || kind == reflect.Slice {
		return m.omitEmpty && v.Len() == 0
	}
	return m.omitEmpty && v.Kind() != reflect.Struct && v.IsZero()
}

// pointerTo gives v the methods of both kinds of receiver. On its own, encoding/json skips a
// pointer's marshaller in a map or an interface, and so would show what that masks.
func pointerTo(v reflect.Value) any {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.Interface()
}
