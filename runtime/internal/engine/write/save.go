package write

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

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

// pinned narrows db to one record. GORM would leave out a key that is zero.
func pinned(db *gorm.DB, t *table.Table, record table.Record) *gorm.DB {
	for _, f := range identity(t) {
		v, _ := f.ValueOf(db.Statement.Context, reflect.ValueOf(record))
		db = db.Where(clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: f.DBName}, Value: v})
	}
	return db
}

func identity(t *table.Table) []*schema.Field {
	if len(t.Schema.PrimaryFields) > 0 {
		return t.Schema.PrimaryFields
	}
	var fields []*schema.Field
	for _, name := range t.Spec.Key {
		fields = append(fields, storedField(t.Model, t.Index(name)))
	}
	return fields
}

// beforeHooks runs BeforeSave and the statement's own hook as GORM would, but with was
// as the statement's model. So a hook finds the new values in its receiver, as under
// Save, and Statement.Changed compares them with the old, as under Updates. GORM's own
// call is switched off until a late clause switches hooks on again.
func beforeHooks(q *gorm.DB, was, record table.Record, own func(*gorm.DB) error) error {
	saver, saves := record.(callbacks.BeforeSaveInterface)
	if !saves && own == nil {
		return nil
	}
	stmt := q.Statement
	if err := stmt.Parse(record); err != nil {
		return err
	}
	stmt.Model, stmt.Dest, stmt.ReflectValue = was, record, reflect.ValueOf(was).Elem()
	tx := q.Session(&gorm.Session{NewDB: true})
	var err error
	if saves {
		err = saver.BeforeSave(tx)
	}
	if err == nil && own != nil {
		err = own(tx)
	}
	stmt.Model, stmt.SkipHooks = record, true
	return errors.Join(err, q.Error, tx.Error)
}

// update writes the columns in which record differs from was, once hooks have run. The
// rest are left alone, since a hook may have masked them when they were read.
func update(db *gorm.DB, t *table.Table, was, record table.Record) error {
	q := pinned(db.Model(record), t, was).Select("*").Omit(clause.Associations)
	var own func(*gorm.DB) error
	if hook, ok := record.(callbacks.BeforeUpdateInterface); ok {
		own = hook.BeforeUpdate
	}
	if err := beforeHooks(q, duplicate(t.Schema, was), record, own); err != nil {
		return err
	}
	q.Statement.AddClause(clause.Set{}) // or GORM would make its own
	late(func(stmt *gorm.Statement) {
		stmt.SkipHooks = false
		added, _ := stmt.Clauses["SET"].Expression.(clause.Set)
		set := slices.DeleteFunc(callbacks.ConvertToAssignments(stmt), func(a clause.Assignment) bool {
			f := t.Schema.FieldsByDBName[a.Column.Name]
			_, computed := a.Value.(clause.Expression)
			replaced := slices.ContainsFunc(added, func(other clause.Assignment) bool { return other.Column.Name == a.Column.Name })
			return replaced || f != nil && !computed && !differs(was, record, f)
		})
		if set = append(set, added...); len(set) == 0 {
			same := clause.Column{Name: identity(t)[0].DBName}
			set = clause.Set{{Column: same, Value: same}}
		}
		stmt.AddClause(set)
	}).addTo(q.Statement, db.Callback().Update().Clauses)
	if q = q.Updates(record); q.Error == nil && q.RowsAffected == 0 && t.Dialect.Traits().CountsChanges {
		countMatched(q)
	}
	return touched(q)
}

// countMatched corrects the count of an update on MySQL, which has only the rows whose
// values changed.
func countMatched(q *gorm.DB) {
	stmt := q.Statement
	stmt.SQL.WriteString("SELECT count(*) FROM ")
	stmt.WriteQuoted(clause.Table{Name: clause.CurrentTable})
	stmt.SQL.WriteString(" ")
	stmt.Build("WHERE")
	q.Error = stmt.ConnPool.QueryRowContext(stmt.Context, stmt.SQL.String()+" FOR UPDATE", stmt.Vars...).Scan(&q.RowsAffected)
}

// create stores record. Where one of the given fields is zero it stores that zero, for
// which GORM would put the column's default.
func create(db *gorm.DB, record table.Record, given []*schema.Field) error {
	q, ctx := db.Omit(clause.Associations), db.Statement.Context
	nonzero := func(f *schema.Field) bool {
		_, zero := f.ValueOf(ctx, reflect.ValueOf(record))
		return !zero || !f.HasDefaultValue || f.PrimaryKey || !f.Creatable
	}
	if given = slices.DeleteFunc(given, nonzero); len(given) == 0 {
		return touched(q.Create(record))
	}
	var own func(*gorm.DB) error
	if hook, ok := record.(callbacks.BeforeCreateInterface); ok {
		own = hook.BeforeCreate
	}
	if err := beforeHooks(q, record, record, own); err != nil {
		return err
	}
	zeros := slices.DeleteFunc(given, nonzero)
	late(func(stmt *gorm.Statement) {
		stmt.SkipHooks = false
		values, _ := stmt.Clauses["VALUES"].Expression.(clause.Values)
		for _, f := range zeros {
			f.ReflectValueOf(ctx, reflect.ValueOf(record)).SetZero()
			zero, _ := f.ValueOf(ctx, reflect.ValueOf(record))
			if i := slices.Index(values.Columns, clause.Column{Name: f.DBName}); i >= 0 {
				values.Values[0][i] = zero
			} else {
				values.Columns, values.Values[0] = append(values.Columns, clause.Column{Name: f.DBName}), append(values.Values[0], zero)
			}
		}
		stmt.AddClause(values)
	}).addTo(q.Statement, db.Callback().Create().Clauses)
	return touched(q.Create(record))
}

func remove(db *gorm.DB, t *table.Table, record table.Record) error {
	return touched(pinned(db, t, record).Delete(record))
}

// touched fails unless a statement wrote its one row. A plugin or the database's own
// row security may have kept it from that.
func touched(result *gorm.DB) error {
	switch {
	case result.Error != nil, result.RowsAffected == 1:
		return result.Error
	case result.RowsAffected == 0:
		return errUntouched
	}
	return fmt.Errorf("the statement for one record wrote %d rows", result.RowsAffected)
}
