package write_test

import (
	"reflect"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// A modifier is how a field's type edits a statement.
type modifier func(*gorm.Statement)

func (modifier) Name() string                           { return "" }
func (modifier) Build(clause.Builder)                   {}
func (modifier) MergeClause(*clause.Clause)             {}
func (m modifier) ModifyStatement(stmt *gorm.Statement) { m(stmt) }

func only(column string, v any) clause.Where {
	return clause.Where{Exprs: []clause.Expression{clause.Eq{Column: column, Value: v}}}
}

// A version uses GORM as an optimistic lock does. It turns the record into a map without
// its zeros, so as to add an expression.
type version int

func (version) CreateClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) { stmt.SetColumn(f.DBName, 1) })}
}

func (version) UpdateClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) {
		values := map[string]any{}
		for name, field := range stmt.Schema.FieldsByDBName {
			if v, zero := field.ValueOf(stmt.Context, reflect.ValueOf(stmt.Dest)); !zero {
				values[name] = v
			}
		}
		stmt.AddClause(only(f.DBName, values[f.DBName]))
		stmt.Dest, values[f.DBName] = values, gorm.Expr(f.DBName+" + 1")
	})}
}

// A flag uses GORM as a soft delete does that keeps 0 for a live record.
type flag int

func (flag) QueryClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) { stmt.AddClause(only(f.DBName, 0)) })}
}

func (g flag) UpdateClauses(f *schema.Field) []clause.Interface { return g.QueryClauses(f) }

func (flag) DeleteClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) {
		stmt.AddClause(clause.Set{{Column: clause.Column{Name: f.DBName}, Value: 1}})
		stmt.AddClause(clause.Update{})
		stmt.Build(stmt.Callback().Update().Clauses...)
	})}
}

type article struct {
	ID, Stars int
	Title     string
	Version   version
	Deleted   flag
}

func TestTypesThatEditStatements(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&article{}))
		declaration[article]{fields: "ID Stars Title"}.on(s)
		for _, step := range [][2]string{
			{`create_thing {"set":{"title":"a","stars":3}}`, "1,3,a,1,0"},
			{`update_thing {"id":1,"set":{"stars":0}}`, "1,0,a,2,0"},
			{`update_thing {"id":1,"set":{"stars":0}}`, "1,0,a,2,0"},
			{`update_thing {"id":1,"set":{"title":"b"}}`, "1,0,b,3,0"},
			{`delete_thing {"id":1}`, "1,0,b,3,1"},
		} {
			s.want("bob "+step[0], `"applied"`)
			s.rows("SELECT id, stars, title, version, deleted FROM articles", step[1])
		}
		s.refused("articles", `bob update_thing {"id":1,"set":{"stars":1}}`, "no such record")
	})
}
