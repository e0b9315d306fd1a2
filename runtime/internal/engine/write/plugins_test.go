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

// A version uses GORM as gorm.io/plugin/optimisticlock does. It turns the record into a map of
// the selected columns, so as to add an expression.
type version int

func (version) CreateClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) { stmt.SetColumn(f.DBName, 1) })}
}

func (version) UpdateClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) {
		values := map[string]any{}
		selected, _ := stmt.SelectAndOmitColumns(false, true)
		for name, field := range stmt.Schema.FieldsByDBName {
			if v, zero := field.ValueOf(stmt.Context, reflect.ValueOf(stmt.Dest)); selected[name] || !zero {
				values[name] = v
			}
		}
		stmt.AddClause(only(f.DBName, values[f.DBName]))
		stmt.Dest, values[f.DBName] = values, gorm.Expr(f.DBName+" + 1")
	})}
}

// A flag uses GORM as gorm.io/plugin/soft_delete does, which keeps 0 for a live record. Its tag
// may name a field for the time, and one for a copy of the key.
type flag int

func (flag) QueryClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{modifier(func(stmt *gorm.Statement) {
		const done = "soft_delete_enabled"
		if _, added := stmt.Clauses[done]; !added && !stmt.Unscoped {
			stmt.AddClause(only(f.DBName, 0))
			stmt.Clauses[done] = clause.Clause{}
		}
	})}
}

func (g flag) UpdateClauses(f *schema.Field) []clause.Interface { return g.QueryClauses(f) }

func (g flag) DeleteClauses(f *schema.Field) []clause.Interface {
	return append(g.QueryClauses(f), modifier(func(stmt *gorm.Statement) {
		values, options := map[string]any{f.DBName: 1}, schema.ParseTagSetting(f.TagSettings["SOFTDELETE"], ",")
		for option, v := range map[string]any{"DELETEDATFIELD": stmt.NowFunc().Unix(), "DELETEDIDFIELD": gorm.Expr("id")} {
			if other := f.Schema.LookUpField(options[option]); other != nil {
				values[other.DBName] = v
			}
		}
		stmt.AddClause(clause.Assignments(values))
		stmt.AddClause(clause.Update{})
		stmt.Build(stmt.Callback().Update().Clauses...)
	}))
}

type article struct {
	ID, Stars, Gone, GoneID int
	Title                   string
	Version                 version
	Deleted                 flag `gorm:"softDelete:flag,DeletedAtField:Gone,DeletedIDField:GoneID"`
}

// A leaflet keeps no time of its deletion.
type leaflet struct {
	ID, GoneID, Stars int
	Deleted           flag `gorm:"softDelete:flag,DeletedIDField:GoneID"`
}

func TestTypesThatEditStatements(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&article{}, &leaflet{}))
		declaration[article]{fields: "ID Stars Title", edit: withUndo[article]}.on(s)
		const stored = "SELECT id, stars, title, version, deleted, gone_id FROM articles"
		var undos []string
		for _, step := range [][2]string{
			{`create_thing {"set":{"title":"a","stars":3}}`, "1,3,a,1,0,0"},
			{`update_thing {"id":1,"set":{"stars":0}}`, "1,0,a,2,0,0"},
			{`update_thing {"id":1,"set":{"stars":0}}`, "1,0,a,2,0,0"},
			{`update_thing {"id":1,"set":{"title":"b"}}`, "1,0,b,3,0,0"},
			{`delete_thing {"id":1}`, "1,0,b,3,1,1"},
		} {
			undos = append(undos, s.change("bob "+step[0]))
			s.rows(stored, step[1])
		}
		s.refused("articles", `bob update_thing {"id":1,"set":{"stars":1}}`, "no such record")
		s.want(undos[4], `"applied"`)
		s.want(undos[1], `"applied"`)
		s.rows(stored, "1,3,b,5,0,0")

		declaration[leaflet]{fields: "ID Stars", edit: withUndo[leaflet]}.on(s)
		must(t, s.db.Create(&leaflet{ID: 7}).Error)
		s.refused("leaflets", s.change(`bob delete_thing {"id":7}`), "cannot be undone")
	})
}
