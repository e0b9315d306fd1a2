// Package scalar holds the typed readers that generated code uses to hand a
// field's value to the runtime. Applications have no need to call them.
//
// Projection reads a record only through these, so a value that is neither a
// scalar nor a list of scalars has no way into a result.
package scalar

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Value is one field's content. The zero Value is null.
type Value value.Value

// Null is the value of a field behind a nil embedded pointer.
func Null() Value { return Value{} }

// Bool reads a boolean.
func Bool[V ~bool](v V) Value { return Value(value.OfBool(bool(v))) }

// Int reads a signed integer, or a time.Duration.
func Int[V ~int | ~int8 | ~int16 | ~int32 | ~int64](v V) Value { return Value(value.OfInt(int64(v))) }

// Uint reads an unsigned integer.
func Uint[V ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](v V) Value {
	return Value(value.OfUint(uint64(v)))
}

// Float32 reads a float32, which prints with its own precision.
func Float32[V ~float32](v V) Value { return Value(value.OfFloat32(float32(v))) }

// Float64 reads a float64.
func Float64[V ~float64](v V) Value { return Value(value.OfFloat(float64(v))) }

// String reads text.
func String[V ~string](v V) Value { return Value(value.OfText(string(v))) }

// Time reads a time.Time, a type defined from it, or a struct that embeds it.
func Time[V any](v V) Value {
	if t, ok := any(v).(time.Time); ok {
		return Value(value.OfTime(t))
	}
	if t, ok := any(v).(interface{ Add(time.Duration) time.Time }); ok {
		return Value(value.OfTime(t.Add(0)))
	}
	// Go has no constraint for "defined from time.Time".
	t, _ := reflect.TypeAssert[time.Time](reflect.ValueOf(v).Convert(reflect.TypeFor[time.Time]()))
	return Value(value.OfTime(t))
}

// UUID reads sixteen bytes, which print in the canonical form.
func UUID[V ~[16]byte](v V) Value { return Value(value.OfUUID([16]byte(v))) }

// Decimal reads an exact decimal through its String method.
func Decimal[V fmt.Stringer](v V) Value { return Value(value.OfText(v.String())) }

// Text reads a value through its own MarshalText.
func Text[V any, P interface {
	*V
	encoding.TextMarshaler
}](v V) Value {
	return Value(value.OfMarshaledText(P(&v).MarshalText()))
}

// JSON reads a value through its own MarshalJSON. If that yields an object or
// an array, the call fails.
func JSON[V any, P interface {
	*V
	json.Marshaler
}](v V) Value {
	return Value(value.OfMarshaledJSON(P(&v).MarshalJSON()))
}

// Pointer reads *p with read, or null if p is nil.
func Pointer[V any](p *V, read func(V) Value) Value {
	if p == nil {
		return Null()
	}
	return read(*p)
}

// Nullable reads the content v of an sql.Null form with read, or null if it is
// not valid.
func Nullable[V any](valid bool, v V, read func(V) Value) Value {
	if !valid {
		return Null()
	}
	return read(v)
}

// List reads each element of a slice with read. A nil slice is an empty list.
func List[S ~[]E, E any](items S, read func(E) Value) Value {
	list := make([]value.Value, len(items))
	for i, item := range items {
		list[i] = value.Value(read(item))
	}
	return Value(value.OfList(list))
}

// Error is the value of a method that returned err, which fails the call. The
// error may quote the record, so only its type is logged.
func Error(err error) Value {
	return Value(value.OfBroken(fmt.Sprintf("its method returned an error of type %T", err)))
}
