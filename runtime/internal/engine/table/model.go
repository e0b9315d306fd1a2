// Package table finds a resource's columns through GORM's own schema, and loads its
// records so that hooks, serializers, soft delete and plugins all apply.
package table

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Record is a pointer to a model's struct. Generated code knows its type.
type Record any

// A Resource is a spec with the Go type and the readers that were generated for it.
type Resource struct {
	Spec *resource.Spec
	Type reflect.Type
	// Read has a reader for each of the spec's fields. It is nil where the database
	// or a JSON document gives the value.
	Read []func(Record) value.Value
	// Targets has the type of the records that each of the spec's includes leads to.
	Targets []reflect.Type
	// NewSlice returns a pointer to an empty slice of records, for Find to fill.
	NewSlice func(capacity int) any
}

// A Model is a resource as one GORM configuration maps it.
type Model struct {
	Resource
	Schema  *schema.Schema
	Dialect dialect.Dialect
	// Relations has one entry for each of the spec's includes.
	Relations []*Relation
	// Unique says of each exposed field whether it is part of a key or of a unique
	// index.
	Unique []bool

	// fields has GORM's field for each exposed one, or nil if that is derived.
	fields []*schema.Field
	// origins has the origin of each field that its reader cannot give, and derived their indexes.
	origins   []origin
	derived   []int
	dialector gorm.Dialector
	table     atomic.Pointer[Table]
	// changed is set once the table has been migrated.
	changed atomic.Bool
}

// Schema returns GORM's schema of the resource. Handles that share a
// configuration give the same pointer.
func (h Handle) Schema(r Resource) (*schema.Schema, error) {
	stmt := gorm.Statement{DB: h.db}
	err := stmt.Parse(reflect.New(r.Type).Interface())
	return stmt.Schema, err
}

// Model maps the resource, and fails if GORM disagrees with what was generated.
// It does not touch the database.
func (h Handle) Model(r Resource, s *schema.Schema) (*Model, error) {
	d, err := dialect.Of(h.db)
	if err != nil {
		return nil, err
	}
	m := &Model{Resource: r, Schema: s, Dialect: d, dialector: h.db.Dialector}
	var problems []error
	// The generator must have seen to it that no query uses a field which the hook masks.
	if s.AfterFind && !r.Spec.AfterFind {
		problems = append(problems, fmt.Errorf("%s has an AfterFind hook that the generated code does not know of; "+
			"run go generate", r.Type.Name()))
	}
	for i := range r.Spec.Fields {
		problems = append(problems, m.add(i))
	}
	for i := range r.Spec.Includes {
		rel, err := m.relation(h, i)
		m.Relations, problems = append(m.Relations, rel), append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return m, m.settleKeys()
}

// add maps the next of the spec's fields.
func (m *Model) add(i int) (err error) {
	spec := &m.Spec.Fields[i]
	var f *schema.Field
	var o origin
	if !offer.Derived(spec) {
		f, err = m.resolve(spec)
	}
	switch {
	case err != nil:
	case spec.SQL != "", spec.JSON != "", spec.List && m.Read[i] == nil:
		o, err = m.origin(spec)
		m.derived = append(m.derived, i)
	case m.Read[i] == nil:
		err = fmt.Errorf("the field %s has no reader; run go generate", spec.Name)
	case spec.List && f != nil:
		_, err = m.checkList(spec, f)
	}
	m.fields, m.origins = append(m.fields, f), append(m.origins, o)
	return err
}

// Quote returns a name as SQL.
func (m *Model) Quote(name string) string {
	var b strings.Builder
	m.dialector.QuoteTo(&b, name)
	return b.String()
}

// find returns GORM's field at a Go selector.
func (m *Model) find(path string) *schema.Field {
	var index []int
	t := m.Type
	for name := range strings.SplitSeq(path, ".") {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return nil
		}
		f, ok := t.FieldByName(name)
		if !ok {
			return nil
		}
		index, t = append(index, f.Index...), f.Type
	}
	for _, f := range m.Schema.Fields {
		if slices.EqualFunc(f.StructField.Index, index, sameIndex) {
			return f
		}
	}
	return nil
}

func (m *Model) resolve(spec *resource.Field) (*schema.Field, error) {
	f := m.find(spec.Path)
	problem := ""
	switch {
	case f == nil || f.DBName == "":
		problem = "GORM maps it to no column"
	case !f.Readable:
		problem = "GORM never reads it"
	case m.Schema.FieldsByDBName[f.DBName] != f:
		problem = fmt.Sprintf("GORM loads its column %q into %s instead", f.DBName, m.Schema.FieldsByDBName[f.DBName].BindName())
	case spec.List, spec.JSON != "":
		return f, nil
	case f.Serializer != nil && !spec.Encoded:
		problem = "it has a serializer that the generated code does not know of"
	case spec.Kind == resource.Time && (spec.Filterable || spec.Sortable) && storedAsNumber(f):
		return nil, fmt.Errorf("%s.%s is a time that is stored as a number, so it cannot be filterable or sortable; use an integer field with as=unix", m.Type.Name(), spec.Path)
	default:
		return f, nil
	}
	return nil, fmt.Errorf("%s.%s is exposed, but %s; run go generate", m.Type.Name(), spec.Path, problem)
}

func storedAsNumber(f *schema.Field) bool {
	holder := reflect.New(f.IndirectFieldType)
	valuer, ok := holder.Interface().(driver.Valuer)
	if !ok || value.Set(holder.Elem(), resource.Time, value.OfTime(time.Unix(1e9, 0))) != nil {
		return false
	}
	stored, _ := valuer.Value()
	v := reflect.ValueOf(stored)
	return v.CanInt() || v.CanUint() || v.CanFloat()
}

func (m *Model) settleKeys() error {
	sets := uniqueSets(m.Schema)
	var key []*schema.Field
	for i, f := range m.fields {
		if slices.Contains(m.Spec.Key, m.Spec.Fields[i].Name) {
			key = append(key, f)
		}
		if m.Spec.Fields[i].Unique && f != nil {
			sets = append(sets, []*schema.Field{f})
		}
		m.Unique = append(m.Unique, slices.ContainsFunc(sets, func(set []*schema.Field) bool { return holds(set, f) }))
	}
	if key != nil && !identifies(key, sets) {
		return fmt.Errorf("the key of %s (%s) is neither its primary key nor unique in GORM's schema; run go generate", m.Type.Name(), strings.Join(m.Spec.Key, ", "))
	}
	return nil
}

// uniqueSets returns the primary key's fields, and those of each unique index.
func uniqueSets(s *schema.Schema) [][]*schema.Field {
	sets := [][]*schema.Field{s.PrimaryFields}
	for _, index := range s.ParseIndexes() {
		if index.Class == "UNIQUE" {
			var set []*schema.Field
			for _, option := range index.Fields {
				set = append(set, option.Field)
			}
			sets = append(sets, set)
		}
	}
	for _, f := range s.Fields {
		if f.Unique {
			sets = append(sets, []*schema.Field{f})
		}
	}
	return sets
}

// identifies reports whether the fields hold the whole of one of the sets.
func identifies(fields []*schema.Field, sets [][]*schema.Field) bool {
	return slices.ContainsFunc(sets, func(set []*schema.Field) bool {
		return len(set) > 0 && !slices.ContainsFunc(set, func(f *schema.Field) bool { return !holds(fields, f) })
	})
}

func holds(set []*schema.Field, f *schema.Field) bool {
	return f != nil && slices.ContainsFunc(set, func(other *schema.Field) bool { return other.DBName == f.DBName })
}

// Exposes returns the index of the exposed field that f loads, or -1.
func (m *Model) Exposes(f *schema.Field) int {
	return slices.IndexFunc(m.fields, func(own *schema.Field) bool { return own != nil && own.DBName == f.DBName })
}
