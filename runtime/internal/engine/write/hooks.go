package write

import (
	"context"
	"errors"
	"maps"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A late clause writes no SQL. It edits the statement once hooks and plugins have had
// their say, just before GORM builds it.
type late func(*gorm.Statement)

func (edit late) Build(b clause.Builder) {
	if stmt, ok := b.(*gorm.Statement); ok {
		edit(stmt)
	}
}

func (edit late) addTo(stmt *gorm.Statement, clauses []string) {
	const name = "agentkit:late"
	stmt.Clauses[name] = clause.Clause{Expression: edit}
	stmt.BuildClauses = append([]string{name}, clauses...)
}

// setColumns has the columns for which hooks called SetColumn. The value is nil unless they
// gave an SQL expression, which a record cannot hold.
type setColumns map[*schema.Field]clause.Expression

// beforeHooks runs BeforeSave and the statement's own hook as GORM would, but with was
// as the statement's model. So a hook finds the new values in its receiver, as under
// Save, and Statement.Changed compares them with the old, as under Updates. GORM's own
// call is switched off until a late clause switches hooks on again.
func beforeHooks(q *gorm.DB, was, record table.Record, own func(*gorm.DB) error) (set setColumns, err error) {
	saver, saves := record.(callbacks.BeforeSaveInterface)
	if !saves && own == nil {
		return nil, nil
	}
	stmt := q.Statement
	if err := stmt.Parse(record); err != nil {
		return nil, err
	}
	set, parsed := setColumns{}, stmt.Schema
	stmt.Model, stmt.Dest, stmt.ReflectValue, stmt.Schema = was, record, reflect.ValueOf(was).Elem(), set.watch(parsed)
	tx := q.Session(&gorm.Session{NewDB: true})
	if saves {
		err = saver.BeforeSave(tx)
	}
	if err == nil && own != nil {
		err = own(tx)
	}
	stmt.Model, stmt.Schema, stmt.SkipHooks = record, parsed, true
	return set, errors.Join(err, q.Error, tx.Error)
}

// postponeAfterCreate keeps GORM from running AfterCreate and AfterSave, and returns a function
// that runs them.
func postponeAfterCreate(stmt *gorm.Statement) func() error {
	own := stmt.Schema
	stmt.Schema, _ = reflect.TypeAssert[*schema.Schema](shallow(reflect.ValueOf(own)))
	stmt.Schema.AfterCreate, stmt.Schema.AfterSave = false, false
	return func() error {
		stmt.Schema = own
		callbacks.AfterCreate(stmt.DB)
		return stmt.Error
	}
}

// watch returns a copy of the schema whose fields note each value that they are given.
func (set setColumns) watch(s *schema.Schema) *schema.Schema {
	watched, _ := reflect.TypeAssert[*schema.Schema](shallow(reflect.ValueOf(s)))
	watched.FieldsByDBName, watched.FieldsByName = maps.Clone(s.FieldsByDBName), maps.Clone(s.FieldsByName)
	for name, f := range s.FieldsByDBName {
		noting := *f
		noting.Set = func(ctx context.Context, record reflect.Value, v any) error {
			if set[f], _ = v.(clause.Expression); set[f] != nil {
				return nil
			}
			return f.Set(ctx, record, v)
		}
		if watched.FieldsByDBName[name] = &noting; s.FieldsByName[f.Name] == f {
			watched.FieldsByName[f.Name] = &noting
		}
	}
	return watched
}
