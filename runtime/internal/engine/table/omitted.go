package table

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
)

// ZeroIsNoValue is true of a foreign key, a time, a narrow type, and text that its column parses.
func (t *Table) ZeroIsNoValue(f *schema.Field) bool {
	c := t.Column(f)
	parsed := f.FieldType.Kind() == reflect.String && f.Serializer == nil && c.Type != "" && !c.TakesEmptyText()
	timed := f.FieldType == reflect.TypeFor[time.Time]()
	refers := c.Rules.Refers || c.Field.Creatable && t.leadsToOne(f)
	return c.Field.Null == nil && (refers || c.Rules.Narrow || parsed || timed)
}

// leadsToOne reports whether the field is part of the key of an included belongs-to relation.
func (t *Table) leadsToOne(f *schema.Field) bool {
	for i, inc := range t.Spec.Includes {
		if !inc.Many && !inc.HasOne && slices.Contains(t.Relations[i].Own, f) {
			return true
		}
	}
	return false
}

// LacksZero reports whether a field has values=, and its zero is not among them.
func LacksZero(f *resource.Field) bool {
	return f.Values != nil && !slices.ContainsFunc(f.Values, func(c resource.Choice) bool {
		return c.Stored == "" || c.Stored == "0" && f.Kind != resource.String
	})
}

// HookMayZero reports whether a zero in the field may be a hook's choice, which GORM's own
// create would store. Nothing tells it from a field that the hook left alone.
func (t *Table) HookMayZero(f *schema.Field) bool {
	hooked := t.Schema.BeforeSave || t.Schema.BeforeCreate
	return hooked && f.Creatable && !f.HasDefaultValue && !t.ZeroIsNoValue(f) && !LacksZero(t.Column(f).Field)
}

// Undecided fails unless the developer has chosen between a hook's zero and the table's default.
func (t *Table) Undecided(f *schema.Field) error {
	if !t.HookMayZero(f) || t.Among(t.Spec.HookKeeps, f) || t.Among(t.Spec.HookDiscards, f) {
		return nil
	}
	return fmt.Errorf("a create is refused if %s.%s is zero after the hooks, since its column has a default that no "+
		"tag declares; give that field the option hook=keep to store the zero, or hook=discard for the default",
		t.Type.Name(), f.Name)
}

// undecidedDefaults foresees [Table.Undecided]. It is no error, since a hook or the permit may fill each field.
func (t *Table) undecidedDefaults(table string, db *gorm.DB) (list []Problem) {
	columns, _ := db.Table(table).Migrator().ColumnTypes(reflect.New(t.Type).Interface()) // a view may have none
	for _, column := range columns {
		f := t.Schema.FieldsByDBName[column.Name()]
		if f == nil || f.PrimaryKey || f.AutoCreateTime+f.AutoUpdateTime > 0 {
			continue
		}
		written, _ := column.DefaultValue()
		zero := slices.Contains([]string{"", "false", "b"}, strings.ToLower(strings.Trim(written, `'"().0`)))
		if c, err := t.Column(f), t.Undecided(f); err != nil && c.Rules.Filled && !c.Field.Required && !zero {
			list = append(list, Problem{Message: err.Error()})
		}
	}
	return list
}
