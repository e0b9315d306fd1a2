package value

import (
	"database/sql"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// Nullable reports whether the type's zero value is stored as NULL: it is a pointer,
// or an sql.Null form.
func Nullable(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() == reflect.Pointer
	}
	valid, ok := t.FieldByName("Valid")
	return ok && valid.Type.Kind() == reflect.Bool
}

var errUnreadable = errors.New("a value that this field can hold")

// Set makes a Go field hold v, through pointers and sql.Null forms.
// Its error says what was expected, as a noun phrase.
func Set(dst reflect.Value, kind resource.Kind, v Value) error {
	dst.SetZero()
	if v.Form() == Null {
		return nil
	}
	if dst.Kind() == reflect.Pointer {
		dst.Set(reflect.New(dst.Type().Elem()))
		return Set(dst.Elem(), kind, v)
	}
	if kind == resource.Custom || kind == resource.Decimal {
		if handled, err := unmarshal(dst.Addr().Interface(), v.Text()); handled && err != nil {
			return errUnreadable // the type's own error is not meant for agents
		} else if handled {
			return nil
		}
	}
	if dst.Kind() != reflect.Struct || reflect.TypeFor[time.Time]().ConvertibleTo(dst.Type()) {
		return setScalar(dst, kind, v)
	}
	// What is left is an sql.Null form, or a struct round a time.
	for i := range dst.NumField() {
		if f := dst.Type().Field(i); f.IsExported() && f.Name != "Valid" {
			if Nullable(dst.Type()) {
				dst.FieldByName("Valid").SetBool(true)
			}
			return Set(dst.Field(i), kind, v)
		}
	}
	return errUnreadable
}

func unmarshal(dst any, text string) (handled bool, err error) {
	_, printsJSON := dst.(json.Marshaler)
	if u, ok := dst.(json.Unmarshaler); ok && printsJSON {
		// A marshaller may print 7 or "7", and agents send either for both.
		if err = u.UnmarshalJSON(jsonx.AppendString(nil, text)); err != nil && json.Valid([]byte(text)) && !strings.ContainsAny(text, "{[n") {
			err = u.UnmarshalJSON([]byte(text))
		}
		return true, err
	}
	if u, ok := dst.(encoding.TextUnmarshaler); ok {
		return true, u.UnmarshalText([]byte(text))
	}
	if s, ok := dst.(sql.Scanner); ok && !Nullable(reflect.TypeOf(dst).Elem()) {
		return true, s.Scan(text)
	}
	return false, nil
}

func setScalar(dst reflect.Value, kind resource.Kind, v Value) error {
	var given reflect.Value
	switch form := v.Form(); {
	case dst.CanInt():
		if form != Int || dst.OverflowInt(v.Int()) {
			return Between(math.MinInt64>>(64-dst.Type().Bits()), math.MaxInt64>>(64-dst.Type().Bits()))
		}
		given = reflect.ValueOf(v.Int())
	case dst.CanUint():
		if form != Uint && (form != Int || v.Int() < 0) || dst.OverflowUint(v.Uint()) {
			return Between(0, math.MaxUint64>>(64-dst.Type().Bits()))
		}
		given = reflect.ValueOf(v.Uint())
	case dst.CanFloat():
		if dst.OverflowFloat(v.Float()) {
			return errors.New("a smaller number")
		}
		given = reflect.ValueOf(v.Float())
	case form == Bool:
		given = reflect.ValueOf(v.Bool())
	case form == Time:
		given = reflect.ValueOf(v.Time())
	case kind == resource.UUID && dst.Kind() == reflect.Array:
		given = reflect.ValueOf(uuid.MustParse(v.Text()))
	default:
		given = reflect.ValueOf(v.Text())
	}
	if !given.CanConvert(dst.Type()) {
		return errUnreadable
	}
	dst.Set(given.Convert(dst.Type()))
	return nil
}

// Between is the error for a whole number outside a range.
func Between(least int64, most uint64) error {
	return fmt.Errorf("a whole number from %d to %d", least, most)
}
