package value

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// maxSafe is the largest integer that every JSON reader keeps exact.
const maxSafe = 1<<53 - 1

// Append appends the JSON that agents see of v, a value of f. It fails if the
// field's own marshaller gave no scalar.
func Append(dst []byte, f *resource.Field, v Value) ([]byte, error) {
	if len(f.Values) > 0 && v.form != Null && v.form != List && v.form != Broken {
		return jsonx.AppendString(dst, label(f, v.String())), nil
	}
	switch v.form {
	case Null:
		return append(dst, "null"...), nil
	case Bool:
		return strconv.AppendBool(dst, v.Bool()), nil
	case Int:
		return appendInt(dst, f, v.Int()), nil
	case Uint:
		return jsonx.AppendString(dst, v.String()), nil
	case Float, Float32:
		return appendFloat(dst, v), nil
	case Text:
		return jsonx.AppendString(dst, v.s), nil
	case Time:
		return appendTime(dst, f, v.t), nil
	case Number:
		return appendNumber(dst, v.s), nil
	case List:
		return appendList(dst, f, v.Items())
	}
	return dst, fmt.Errorf("field %s: %s", cmp.Or(f.Path, f.Name), v.s)
}

func appendList(dst []byte, f *resource.Field, items []Value) (_ []byte, err error) {
	dst = append(dst, '[')
	for i := 0; i < len(items) && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, err = Append(dst, f, items[i])
	}
	return append(dst, ']'), err
}

func label(f *resource.Field, stored string) string {
	for _, c := range f.Values {
		if c.Stored == stored {
			return offer.Label(c)
		}
	}
	return stored
}

func appendInt(dst []byte, f *resource.Field, n int64) []byte {
	switch {
	case f.IsTime():
		return appendTime(dst, f, FromUnix(f.As, n))
	case f.Kind == resource.Duration:
		return jsonx.AppendString(dst, time.Duration(n).String())
	case f.As == resource.AsString, n > maxSafe, n < -maxSafe:
		return append(strconv.AppendInt(append(dst, '"'), n, 10), '"')
	}
	return strconv.AppendInt(dst, n, 10)
}

// RFC 3339 has room for these unix times, from the year 1 to the year 9999.
const (
	FirstSecond = -62135596800
	LastSecond  = 253402300799
)

// FromUnix returns the time that n stands for in a unix format. A number such as
// math.MaxInt64, which stands for never, gives the nearest time that can be written.
func FromUnix(format resource.Format, n int64) time.Time {
	switch format {
	case resource.AsUnixMilli:
		return time.UnixMilli(min(max(n, FirstSecond*1000), LastSecond*1000+999))
	case resource.AsUnixNano:
		return time.Unix(0, n)
	}
	return time.Unix(min(max(n, FirstSecond), LastSecond), 0)
}

func appendTime(dst []byte, f *resource.Field, t time.Time) []byte {
	layout := time.RFC3339Nano
	if f.As == resource.AsDate {
		layout = time.DateOnly
	}
	return append(t.UTC().AppendFormat(append(dst, '"'), layout), '"')
}

func appendFloat(dst []byte, v Value) []byte {
	x, bits, format := v.Float(), 64, byte('f')
	switch {
	case math.IsNaN(x):
		return append(dst, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(dst, `"-Infinity"`...)
	case x != 0 && (math.Abs(x) < 1e-6 || math.Abs(x) > maxSafe):
		format = 'e'
	}
	if v.form == Float32 {
		bits = 32
	}
	return strconv.AppendFloat(dst, x, format, -1, bits)
}

func appendNumber(dst []byte, number string) []byte {
	if n, err := strconv.ParseInt(number, 10, 64); strings.ContainsAny(number, ".eE") || err == nil && n <= maxSafe && n >= -maxSafe {
		return append(dst, number...)
	}
	return jsonx.AppendString(dst, number)
}

// String returns v's content as text, the same for equal values of one field.
func (v Value) String() string {
	switch v.form {
	case Null:
		return "null"
	case Bool:
		return strconv.FormatBool(v.Bool())
	case Int:
		return strconv.FormatInt(v.Int(), 10)
	case Uint:
		return strconv.FormatUint(v.n, 10)
	case Float, Float32:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case Time:
		return v.t.UTC().Format(time.RFC3339Nano)
	}
	return v.s
}

// JSON returns a scalar as a JSON document would hold it.
func (v Value) JSON() []byte {
	if v.form == Text || v.form == Time {
		return jsonx.AppendString(nil, v.String())
	}
	return []byte(v.String())
}

// Same reports whether a value that a field holds prints as one that was parsed.
func Same(held, given Value) bool {
	if held.form == Float32 {
		return float32(held.Float()) == float32(given.Float())
	}
	return held.form != Broken && held.form != Null && held.String() == given.String()
}
