package write

import (
	"context"
	"database/sql/driver"
	"reflect"
	"strings"
	"time"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// fieldAt returns the field at a Go selector, and makes the embedded structs on the
// way. It returns the zero Value if there is no such field.
func fieldAt(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		if v = made(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		f, ok := v.Type().FieldByName(name)
		if !ok {
			return reflect.Value{}
		}
		for _, i := range f.Index {
			v = made(v).Field(i)
		}
	}
	return v
}

func made(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		v.Set(reflect.New(v.Type().Elem()))
	}
	return reflect.Indirect(v)
}

// held returns a record's Go field, or the zero Value behind a nil embedded pointer.
// With own, it first gives the record its own copy of each embedded struct on the way.
func held(record table.Record, f *schema.Field, own bool) reflect.Value {
	v := reflect.ValueOf(record).Elem()
	for n, i := range f.StructField.Index {
		// GORM marks an embedded pointer by writing its index i as -i-1.
		v = v.Field(max(i, -i-1))
		if n == len(f.StructField.Index)-1 || v.Kind() != reflect.Pointer {
			continue
		}
		if v.IsNil() {
			return reflect.Value{}
		}
		if own {
			v.Set(shallow(v))
		}
		v = v.Elem()
	}
	return v
}

func shallow(pointer reflect.Value) reflect.Value {
	c := reflect.New(pointer.Type().Elem())
	c.Elem().Set(pointer.Elem())
	return c
}

func isZero(record table.Record, f *schema.Field) bool {
	v := held(record, f, false)
	return !v.IsValid() || v.IsZero()
}

func setZero(record table.Record, f *schema.Field) {
	if v := held(record, f, true); v.IsValid() {
		v.SetZero()
	}
}

// assign gives a record another's value in a column.
func assign(to, from table.Record, f *schema.Field) {
	if isZero(from, f) {
		setZero(to, f)
		return
	}
	field := f.ReflectValueOf(context.Background(), reflect.ValueOf(to))
	field.Set(held(from, f, false))
	detach(field, 0)
}

// differs reports whether two records hold different values in a column.
func differs(a, b table.Record, f *schema.Field) bool {
	x, y := held(a, f, false), held(b, f, false)
	if !x.IsValid() || !y.IsValid() {
		return x.IsValid() && !x.IsZero() || y.IsValid() && !y.IsZero()
	}
	return !reflect.DeepEqual(x.Interface(), y.Interface()) && (f.Serializer != nil || !storedAlike(x.Interface(), y.Interface()))
}

// differing returns the columns in which two records differ.
func differing(s *schema.Schema, a, b table.Record) (columns []*schema.Field) {
	for _, name := range s.DBNames {
		if f := s.FieldsByDBName[name]; differs(a, b, f) {
			columns = append(columns, f)
		}
	}
	return columns
}

// storedAlike reports whether two Go values are one to a database, as are an instant in
// two zones, or 1.5 and 1.50.
func storedAlike(a, b any) bool {
	x, errX := driver.DefaultParameterConverter.ConvertValue(a)
	y, errY := driver.DefaultParameterConverter.ConvertValue(b)
	if at, ok := x.(time.Time); ok {
		other, ok := y.(time.Time)
		return ok && at.Equal(other)
	}
	return errX == nil && errY == nil && reflect.DeepEqual(x, y)
}

// duplicate returns a record whose columns share no memory with the original's, so
// that a change through a pointer shows as a change.
func duplicate(s *schema.Schema, record table.Record) table.Record {
	c := shallow(reflect.ValueOf(record)).Interface()
	for _, f := range s.FieldsByDBName {
		detach(held(c, f, true), 0)
	}
	return c
}

// deepestValue stops the copying of a value that holds itself.
const deepestValue = 100

func detach(v reflect.Value, depth int) {
	if !v.CanSet() || v.IsZero() || depth > deepestValue {
		return
	}
	copied := func(item reflect.Value) reflect.Value {
		c := reflect.New(item.Type()).Elem()
		c.Set(item)
		detach(c, depth+1)
		return c
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(copied(v.Elem()).Addr())
	case reflect.Interface:
		v.Set(copied(v.Elem()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			detach(field, depth+1)
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			detach(v.Index(i), depth+1)
		}
	case reflect.Map:
		c := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, item := range v.Seq2() {
			c.SetMapIndex(key, copied(item))
		}
		v.Set(c)
	default:
	}
}
