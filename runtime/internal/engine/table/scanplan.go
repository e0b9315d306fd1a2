package table

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math"
	"reflect"
	"slices"
	"time"

	"gorm.io/gorm/schema"
)

// A scanPlan says how each of a model's columns gets into a record without GORM's Scan.
type scanPlan struct {
	// columns has the readable fields, by the names of their columns.
	columns map[string]*plannedColumn
	// emptyBytes is the weight of a record that holds nothing.
	emptyBytes int
}

type plannedColumn struct {
	field *schema.Field
	// set is nil for a field that only GORM's own setter fills: a Scanner, a pointer, or
	// a field of an embedded pointer.
	set setter
}

// A setter stores a driver's value, which is not NULL, and returns the length of its
// text. It declines any value but the usual ones for the field's type.
type setter func(field reflect.Value, src any) (bytes int, ok bool)

// planScan returns nil for a model that has a hook or a serializer.
func planScan(s *schema.Schema) *scanPlan {
	if s.AfterFind || slices.ContainsFunc(s.Fields, func(f *schema.Field) bool { return f.Serializer != nil }) {
		return nil
	}
	p := &scanPlan{columns: map[string]*plannedColumn{}, emptyBytes: weigh(reflect.Zero(s.ModelType), 0)}
	for name, f := range s.FieldsByDBName {
		if f.Readable {
			p.columns[name] = &plannedColumn{field: f, set: setterOf(f)}
		}
	}
	return p
}

func setterOf(f *schema.Field) setter {
	scans := reflect.PointerTo(f.FieldType).Implements(reflect.TypeFor[sql.Scanner]())
	switch zero := reflect.Zero(f.FieldType); {
	case scans, slices.Min(f.StructField.Index) < 0: // GORM's mark of an embedded pointer
		return nil
	case zero.CanInt():
		return setInt
	case zero.CanUint():
		return setUint
	case zero.Kind() == reflect.String:
		return setString
	case zero.Kind() == reflect.Bool:
		return setBool
	case zero.Kind() == reflect.Float64:
		return setFloat
	case f.FieldType == timeType:
		return setTime
	}
	return nil
}

func setInt(field reflect.Value, src any) (int, bool) {
	n, ok := src.(int64)
	if ok = ok && !field.OverflowInt(n); ok {
		field.SetInt(n)
	}
	return 0, ok
}

func setUint(field reflect.Value, src any) (int, bool) {
	n, ok := src.(uint64)
	if signed, is := src.(int64); is {
		n, ok = uint64(signed), uint64(signed) <= math.MaxInt64
	}
	if ok = ok && !field.OverflowUint(n); ok {
		field.SetUint(n)
	}
	return 0, ok
}

func setString(field reflect.Value, src any) (int, bool) {
	text, ok := src.(string)
	if raw, is := src.([]byte); is {
		text, ok = string(raw), true
	}
	field.SetString(text)
	return len(text), ok
}

func setBool(field reflect.Value, src any) (int, bool) {
	b, ok := src.(bool)
	// database/sql reads a number into a plain bool only.
	if n, is := src.(int64); is && field.Type() == reflect.TypeFor[bool]() {
		b, ok = n == 1, n == 0 || n == 1
	}
	field.SetBool(b)
	return 0, ok
}

func setFloat(field reflect.Value, src any) (int, bool) {
	x, ok := src.(float64)
	field.SetFloat(x)
	return 0, ok
}

func setTime(field reflect.Value, src any) (int, bool) {
	at, ok := src.(time.Time)
	*field.Addr().Interface().(*time.Time) = at
	return 0, ok
}

// A rowScanner follows a scan plan through the rows of one query.
type rowScanner struct {
	plan *scanPlan
	// slots has one entry for each of the model's columns, and dest one for every column.
	slots []slot
	dest  []any
	// record is the struct that is being filled, and bytes is about how much it holds.
	record reflect.Value
	bytes  int
	// extras receives the columns that follow the model's.
	extras []any
}

// A slot receives one column of each row.
type slot struct {
	plannedColumn
	scanner *rowScanner
}

var errDeclined = errors.New("the value needs converting")

// Scan stores a value in the record. If the setter declines it, the column is left to
// database/sql and GORM from here on, so both ways to read convert and fail alike.
func (s *slot) Scan(src any) error {
	if src == nil {
		return nil
	}
	bytes, ok := s.set(s.scanner.record.FieldByIndex(s.field.StructField.Index), src)
	if !ok {
		s.set = nil
		return errDeclined
	}
	s.scanner.bytes += bytes
	return nil
}

// scanner matches columns to fields by name, as GORM does. The last few are extra columns.
func (p *scanPlan) scanner(names []string, extras int) *rowScanner {
	own := len(names) - extras
	r := &rowScanner{plan: p, slots: make([]slot, own), dest: make([]any, len(names)), extras: make([]any, extras)}
	for i, name := range names[:own] {
		if column := p.columns[name]; column != nil {
			r.slots[i], r.dest[i] = slot{*column, r}, &r.slots[i]
		} else {
			r.dest[i] = new(any)
		}
	}
	for i := range r.extras {
		r.dest[own+i] = &r.extras[i]
	}
	return r
}

// scan fills a record from the current row. If it fails, the record still has the columns
// before the one at fault.
func (r *rowScanner) scan(ctx context.Context, rows *sql.Rows, record reflect.Value) error {
	r.record = record.Elem()
	err := errDeclined
	for errors.Is(err, errDeclined) {
		for i := range r.slots {
			if s := &r.slots[i]; s.leftToGORM() {
				r.dest[i] = s.field.NewValuePool.Get()
			}
		}
		r.bytes = r.plan.emptyBytes
		err = rows.Scan(r.dest...)
	}
	for i := range r.slots {
		if s := &r.slots[i]; s.leftToGORM() {
			r.bytes += weigh(reflect.ValueOf(r.dest[i]), 0)
			err = errors.Join(err, s.field.Set(ctx, record, r.dest[i]))
			s.field.NewValuePool.Put(r.dest[i])
		}
	}
	return err
}

func (s *slot) leftToGORM() bool { return s.field != nil && s.set == nil }

// appendExtras appends the extra columns of the current row.
func (r *rowScanner) appendExtras(values []driver.Value) []driver.Value {
	for _, v := range r.extras {
		values = append(values, v)
	}
	return values
}
