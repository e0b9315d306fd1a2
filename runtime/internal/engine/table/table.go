package table

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Table is a model with the types that its columns really have. Tags do not
// tell them: a string may be a uuid or an ENUM, a time a DATE, and a "not null" NULL.
type Table struct {
	*Model
	// Columns has one entry for each exposed field.
	Columns []*dialect.Column
	// Identity tells any two records apart. It is empty for a model without a key.
	Identity []*dialect.Column
	// Missing names the model's columns that the table lacks.
	Missing []string
	Search  dialect.Search

	// stored has all the table's columns, and byName those of the model.
	stored map[string]dialect.Stored
	byName map[string]*dialect.Column
	// everything has every column that GORM reads into the model, and whole selects them.
	everything []*dialect.Column
	whole      string
	// A query through GORM uses shadow. Any other uses scanPlan, and the SQL in statements.
	shadow     *schema.Schema
	scanPlan   *scanPlan
	statements *lru.Cache[shape, string]
	// blanks has the exposed fields whose NULL may load as a zero value, and must print as null.
	blanks []int
	// recordBytes is the mean size of the records that were last read.
	recordBytes atomic.Int64
	pace        pace

	// description spells out all that the database said, and due is when to ask again.
	description string
	due         atomic.Int64
	// version starts every statement. It is empty until the table changes.
	version string
}

// Column returns the column of one of the model's fields.
func (t *Table) Column(f *schema.Field) *dialect.Column { return t.byName[f.DBName] }

// Value returns an exposed field of a row.
func (t *Table) Value(field int, row Row) value.Value {
	switch c, origin := t.Columns[field], &t.origins[field]; {
	case row.beside != nil && slices.Contains(row.beside.blanks, field) && t.isZero(field, row.Record):
		return value.Value{}
	case origin.sources != nil || origin.sql != "":
		return c.Settle(row.besides().derived[field])
	case c.Settles():
		return c.Settle(t.Read[field](row.Record))
	}
	return t.Read[field](row.Record)
}

func (p prober) table() (*Table, error) {
	stored, err := p.describe()
	if err != nil {
		return nil, err
	}
	t := &Table{Model: p.Model, byName: map[string]*dialect.Column{}, shadow: shadow(p.Schema), description: fmt.Sprint(stored)}
	t.scanPlan, t.statements = planScan(p.Schema), newStatementCache()
	t.stored = stored
	if err := t.mapColumns(stored); err != nil {
		return nil, err
	}
	for i := range t.Spec.Fields {
		c, err := p.exposed(t, i)
		if err == nil {
			err = c.RefuseDocument(p.session.ctx, p.pool, p.name)
		}
		if err != nil {
			return nil, err
		}
		if t.Columns = append(t.Columns, c); c.Field.Searchable {
			t.Search.Columns = append(t.Search.Columns, c)
		}
	}
	t.Search.Index = t.textIndex(stored)
	t.identify()
	t.findBlanks()
	return t, nil
}

// mapColumns puts the key first, so that a row that fails to scan still has it.
func (t *Table) mapColumns(stored map[string]dialect.Stored) error {
	for _, name := range t.Schema.DBNames {
		f := t.Schema.FieldsByDBName[name]
		s, present := stored[strings.ToLower(name)]
		c, err := t.column(f, s)
		if err != nil {
			return err
		}
		t.byName[name] = c
		// A field that no migration creates may be one that only some queries fill.
		if !f.Readable || !present && f.IgnoreMigration && t.Exposes(f) < 0 {
			continue
		}
		if t.everything = append(t.everything, c); !present {
			t.Missing = append(t.Missing, name)
		}
	}
	t.everything = t.withKey(t.everything)
	t.whole = dialect.SelectList(t.everything)
	return nil
}

// withKey returns the primary key's columns, and then the others among columns.
func (t *Table) withKey(columns []*dialect.Column) []*dialect.Column {
	list := make([]*dialect.Column, 0, len(columns)+len(t.Schema.PrimaryFields))
	primary := t.Schema.PrimaryFields
	if len(primary) == 0 {
		primary = t.Identifying()
	}
	for _, f := range primary {
		if c := t.Column(f); f.Readable && c != nil && !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	for _, c := range columns {
		if !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}

func (t *Table) column(f *schema.Field, stored dialect.Stored) (*dialect.Column, error) {
	stored.Quoted, stored.Key = t.Quote(f.DBName), f.PrimaryKey
	i := t.Exposes(f)
	if i < 0 {
		return t.Dialect.Column(&resource.Field{Kind: hiddenKind(f)}, stored), nil
	}
	spec := &t.Spec.Fields[i]
	if spec.List {
		return t.list(spec, f, t.Dialect.Column(&resource.Field{Name: spec.Name, Kind: resource.Opaque}, stored)), nil
	}
	stored.Encode = t.encoder(i)
	record := reflect.New(t.Type)
	holdsNull := spec.Null != nil && t.Read[i](record.Interface()).Form() == value.Null
	if spec.Kind == resource.Float && value.Set(f.ReflectValueOf(context.Background(), record), spec.Kind, value.OfFloat(1)) == nil {
		stored.Float32 = t.Read[i](record.Interface()).Form() == value.Float32
	}
	return withNulls(spec, holdsNull, func(spec *resource.Field) (*dialect.Column, error) { return t.Dialect.Column(spec, stored), nil })
}

func (t *Table) list(spec *resource.Field, f *schema.Field, source *dialect.Column) *dialect.Column {
	c := source.List(spec)
	if array, _ := t.checkList(spec, f); array && !c.IsArray() {
		c.Fault = c.Refusal("holds the text of an array", "store the list as JSON, or in a PostgreSQL array")
	}
	return c
}

// withNulls returns the column that plain makes of a field, with the field's null=.
func withNulls(spec *resource.Field, holdsNull bool, plain func(*resource.Field) (*dialect.Column, error)) (*dialect.Column, error) {
	if spec.Null == nil {
		return plain(spec)
	}
	without := *spec
	without.Null, without.Nullable = nil, holdsNull
	c, err := plain(&without)
	if err != nil {
		return nil, err
	}
	return c.WithNulls(spec)
}

// exposed returns the column of an exposed field, of whatever origin.
func (p prober) exposed(t *Table, i int) (*dialect.Column, error) {
	spec, o := &t.Spec.Fields[i], t.origins[i]
	if t.fields[i] != nil {
		return t.Column(t.fields[i]), nil
	}
	return withNulls(spec, true, func(spec *resource.Field) (*dialect.Column, error) {
		switch {
		case spec.SQL != "":
			sql := o.sql
			for _, f := range o.sources {
				sql = t.Column(f).Signed(sql)
			}
			c, err := p.expression(spec, sql)
			if err == nil {
				t.description += c.Type
			}
			return c, err
		case spec.Method != "":
			return t.Dialect.Column(spec, dialect.Stored{}), nil
		case spec.List:
			return t.Column(o.sources[0]).List(spec), nil
		}
		return t.Column(o.sources[0]).Member(spec), nil
	})
}

func hiddenKind(f *schema.Field) resource.Kind {
	switch f.GORMDataType {
	case schema.Int, schema.Uint:
		return resource.Int
	case schema.Time:
		return resource.Time
	}
	return resource.Opaque
}

// identify prefers the exposed key, whose order tells nothing that rows do not.
// The primary key follows where that may be NULL, or is compared only in part.
func (t *Table) identify() {
	for _, name := range t.Spec.Key {
		t.Identity = append(t.Identity, t.Columns[t.Index(name)])
	}
	if t.Identity != nil && !slices.ContainsFunc(t.Identity, func(c *dialect.Column) bool { return c.MayBeNull || c.Order != c.Ref }) {
		return
	}
	for _, f := range t.Schema.PrimaryFields {
		if c := t.Column(f); c != nil && !slices.Contains(t.Identity, c) {
			t.Identity = append(t.Identity, c)
		}
	}
}

// Secret reports whether a column of the Identity is hidden, and has an order that tells
// more than which record came first.
func (t *Table) Secret(c *dialect.Column) bool {
	counted := t.Schema.PrioritizedPrimaryField
	hidden := c.Field.Name == "" || c.Field.Restricted
	return hidden && (counted == nil || !counted.AutoIncrement || t.Column(counted) != c)
}

// findBlanks finds the fields within an embedded pointer. GORM allocates that if any of its
// columns has a value, so a NULL would otherwise show whether a hidden one beside it has.
func (t *Table) findBlanks() {
	for i, f := range t.fields {
		if c := t.Columns[i]; f != nil && behindPointer(f) && c.MayBeNull && c.Field.Nullable {
			t.blanks = append(t.blanks, i)
		}
	}
}

func (t *Table) isZero(field int, record Record) bool {
	_, zero := t.fields[field].ValueOf(context.Background(), reflect.ValueOf(record))
	return zero
}

// Identifying returns the fields that name a record in every view, and that every query
// loads: the primary key, or without one the resource's key. It is nil if there is neither.
func (m *Model) Identifying() []*schema.Field {
	fields := m.Schema.PrimaryFields
	if len(fields) == 0 {
		fields = nil
		for _, name := range m.Spec.Key {
			fields = append(fields, m.fields[m.Index(name)])
		}
	}
	if slices.ContainsFunc(fields, func(f *schema.Field) bool { return f == nil || !f.Readable }) {
		return nil
	}
	return fields
}

// Index returns the index of the exposed field with a wire name.
func (m *Model) Index(name string) int {
	return slices.IndexFunc(m.Spec.Fields, func(f resource.Field) bool { return f.Name == name })
}

// unreadable returns the error of a row that did not scan, with its record's key.
func (t *Table) unreadable(s Session, record Record, err error) error {
	var key []string
	for _, f := range t.Schema.PrimaryFields {
		key = append(key, fmt.Sprintf("%s=%s", f.DBName, strings.ToValidUTF8(string(document(s.ctx, f, record)), "?")))
	}
	if key == nil {
		return err
	}
	return fmt.Errorf("the record %s of %s holds a value that its Go field cannot; correct it: %w", strings.Join(key, " "), t.Schema.Table, err)
}
