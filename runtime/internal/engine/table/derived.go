package table

import (
	"bytes"
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// An origin is what a field with sql= or json= is worked out from.
type origin struct {
	sources []*schema.Field
	// sql is the expression, with its columns quoted.
	sql string
}

// An expressionError says why the database refuses a field's sql=.
type expressionError struct {
	field string
	cause error
}

func (e expressionError) Error() string {
	return fmt.Sprintf("the sql= of the field %s fails: %v", e.field, e.cause)
}

// origin refuses a name that is no column, since PostgreSQL would read a table's
// name as its whole row.
func (m *Model) origin(spec *resource.Field) (o origin, err error) {
	if spec.SQL == "" {
		f, err := m.resolve(spec)
		return origin{sources: []*schema.Field{f}}, err
	}
	expression, err := sqltext.Parse(spec.SQL)
	if err != nil {
		return o, expressionError{spec.Name, err}
	}
	o.sql = expression.Rewrite(func(name string) string {
		f := m.Schema.LookUpField(name)
		if f == nil {
			f = m.Schema.LookUpField(strings.ToLower(name))
		}
		if f == nil || f.DBName == "" || !f.Readable {
			err = expressionError{spec.Name, fmt.Errorf("%s is not a column that GORM reads into %s", name, m.Type.Name())}
			return name
		}
		if !slices.Contains(o.sources, f) {
			o.sources = append(o.sources, f)
		}
		return dialect.Table + "." + m.Quote(f.DBName)
	})
	return o, err
}

// expression has the database check a field's sql=. It is tried in a WHERE clause,
// which refuses what reads other rows, such as an aggregate.
func (p prober) expression(spec *resource.Field, sql string) (*dialect.Column, error) {
	const name = "agentkit_expression"
	reported, err := p.report("("+sql+") AS "+name, "("+sql+") IS NULL")
	var c *dialect.Column
	if err == nil {
		c, err = p.Dialect.Expression(spec, sql, reported[name])
	}
	if err == nil {
		_, err = p.report(c.Group(), "1=1")
	}
	if err != nil && p.session.ctx.Err() == nil {
		err = expressionError{spec.Name, err}
	}
	return c, err
}

// checkList refuses to filter a list that is stored as neither JSON nor an array,
// and reports whether it is written as a PostgreSQL array.
func (m *Model) checkList(spec *resource.Field, f *schema.Field) (array bool, err error) {
	if !spec.Filterable || spec.JSON != "" || f.FieldType.Kind() != reflect.Slice || f.FieldType.Elem().Kind() == reflect.Uint8 {
		return false, nil
	}
	record := reflect.New(m.Type)
	f.ReflectValueOf(context.Background(), record).Set(reflect.MakeSlice(f.FieldType, 1, 1))
	// A serializer that fails here may need a call's context.
	if stored := document(context.Background(), f, record.Interface()); stored != nil && !bytes.HasPrefix(stored, []byte("[")) {
		if array = bytes.HasPrefix(stored, []byte("{")) && (len(stored) == len("{}") || !json.Valid(stored)); !array {
			err = fmt.Errorf("%s.%s is stored as neither a JSON array nor a PostgreSQL array, so it cannot be filterable", m.Type.Name(), spec.Path)
		}
	}
	return array, err
}

// document returns the text that a record's field would be stored as, or nil.
func document(ctx context.Context, f *schema.Field, record Record) []byte {
	held, _ := f.ValueOf(ctx, reflect.ValueOf(record))
	switch stored, _ := store(held); stored := stored.(type) {
	case string:
		return []byte(stored)
	case []byte:
		return stored
	case time.Time: // whose zone a hook may change
		return stored.UTC().AppendFormat(nil, time.RFC3339Nano)
	case nil:
		return nil
	default:
		if valuer, ok := stored.(driver.Valuer); ok { // which GORM would ask for SQL instead
			stored, _ = valuer.Value()
		}
		if raw, ok := stored.([]byte); ok {
			return raw
		}
		return fmt.Append(nil, stored)
	}
}

// A derivation gives the rows of one query what their records do not hold: derived
// fields, the keys of links as they are stored, and NULLs. A hook or a plugin may mask a
// source after the database has read it, so each source is noted as it is scanned,
// and compared once they have run.
type derivation struct {
	table  *Table
	ctx    context.Context
	fields []int
	keys   []*schema.Field
	blanks []int
	hooked bool
	// scanned has the sources of each extra column of each row.
	scanned []string
}

// derive returns nil if the query can need none of that.
func (t *Table) derive(s Session, load *Load) *derivation {
	if load == nil || t.derived == nil && t.blanks == nil && load.Links == nil && !load.Pinned {
		return nil
	}
	d := &derivation{table: t, ctx: s.ctx, hooked: t.Schema.AfterFind || s.HasPlugins()}
	unread := func(i int) bool { return !slices.Contains(load.Fields, i) }
	d.fields = slices.DeleteFunc(slices.Clone(t.derived), unread)
	d.blanks = slices.DeleteFunc(slices.Clone(t.blanks), unread)
	if load.Pinned {
		d.keys = t.respelled()
	}
	for _, link := range load.Links {
		if link.bindsOwn() {
			d.keys = append(d.keys, link.Own...)
		}
	}
	return d
}

// selected returns the extra columns that the database must work out.
func (d *derivation) selected() (list []string) {
	for _, i := range d.fields {
		if c := d.table.Columns[i]; c.Derived() {
			list = append(list, c.Group())
		}
	}
	for _, f := range d.keys {
		list = append(list, d.table.Column(f).StoredKey())
	}
	for _, i := range d.blanks {
		list = append(list, "CASE WHEN "+d.table.Columns[i].Ref+" IS NULL THEN 1 END")
	}
	return list
}

func (d *derivation) spell(record Record, sources ...*schema.Field) string {
	var b []byte
	for _, f := range sources {
		b = fmt.Appendf(b, "%q", document(d.ctx, f, record))
	}
	return string(b)
}

// note takes a record that has just been scanned.
func (d *derivation) note(record Record) {
	if !d.hooked {
		return
	}
	for _, i := range d.fields {
		if d.table.Columns[i].Derived() {
			d.scanned = append(d.scanned, d.spell(record, d.table.origins[i].sources...))
		}
	}
	for _, f := range d.keys {
		d.scanned = append(d.scanned, d.spell(record, f))
	}
}

// masked reports whether the sources of the next extra column have changed since they were noted.
func (d *derivation) masked(record Record, sources ...*schema.Field) bool {
	if !d.hooked {
		return false
	}
	noted := d.scanned[0]
	d.scanned = d.scanned[1:]
	return noted != d.spell(record, sources...)
}

// fill takes the rows in the order in which they were noted, each with its extra columns.
func (d *derivation) fill(row *Row, extras []driver.Value) (err error) {
	row.beside = new(besides)
	if len(d.fields) > 0 {
		row.beside.derived = make([]value.Value, len(d.table.Columns))
	}
	for _, i := range d.fields {
		c := d.table.Columns[i]
		if !c.Derived() {
			row.beside.derived[i] = d.member(i, row.Record)
			continue
		}
		if row.beside.derived[i], err = c.Decode(extras[0]); err != nil {
			return fmt.Errorf("the field %s: %w", c.Field.Name, err)
		}
		if d.masked(row.Record, d.table.origins[i].sources...) && extras[0] != nil {
			row.beside.derived[i] = d.member(i, row.Record)
		}
		extras = extras[1:]
	}
	for i, f := range d.keys {
		if !d.masked(row.Record, f) {
			row.beside.keys = append(row.beside.keys, storedKey{f, extras[i]})
		}
	}
	for i, field := range d.blanks {
		if extras[len(d.keys)+i] != nil {
			row.beside.blanks = append(row.beside.blanks, field)
		}
	}
	return nil
}

// A storedKey is the value of a column by which a record is linked.
type storedKey struct {
	field *schema.Field
	value driver.Value
}

// member reads a field from its record's document. For sql=, which Go cannot work
// out, it gives null.
func (d *derivation) member(field int, record Record) value.Value {
	spec := &d.table.Spec.Fields[field]
	if spec.SQL != "" {
		return value.Value{}
	}
	return value.Member(spec, document(d.ctx, d.table.origins[field].sources[0], record))
}
