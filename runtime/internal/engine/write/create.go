package write

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// create stores the record, and pins it. GORM would put a tag's default for a zero that was
// given, and a zero for a value that nobody gave. Here neither stands in for the other.
func (m *mutation) create(db *gorm.DB) error {
	q := db.Omit(clause.Associations)
	for _, f := range m.schema().FieldsByDBName {
		// Hooks expect to find empty what nobody chose.
		if f.DefaultValueInterface != nil && !slices.Contains(m.given, f) && !differs(m.checked, m.saved, f) {
			setZero(m.saved, f)
		}
	}
	overruled := func(f *schema.Field) bool { return !f.HasDefaultValue || !f.Creatable || !isZero(m.saved, f) }
	zeros := slices.DeleteFunc(slices.Clone(m.given), overruled)
	if len(zeros) > 0 { // which only hooks may replace, so they must run before GORM does
		var own func(*gorm.DB) error
		if hook, ok := m.saved.(callbacks.BeforeCreateInterface); ok {
			own = hook.BeforeCreate
		}
		if _, err := beforeHooks(q, m.saved, m.saved, own); err != nil {
			return err
		}
		zeros = slices.DeleteFunc(zeros, overruled)
	}
	var refused error // which GORM would wrap in text
	late(func(stmt *gorm.Statement) {
		stmt.SkipHooks = false
		refused = stmt.AddError(m.editValues(stmt, zeros))
		if m.dropLinks(); len(m.offspring)+len(m.relinks) > 0 {
			m.afterHooks = postponeAfterCreate(stmt)
		}
	}).addTo(q.Statement, db.Callback().Create().Clauses)
	if q = q.Create(m.saved); refused != nil {
		return refused
	} else if q.Error != nil {
		return q.Error
	}
	var err error
	if m.pin, err = m.access.Table().Pin(db.Statement.Context, table.Row{Record: m.saved}); err != nil {
		return err
	}
	return touched(q, func() (bool, error) { return m.holds(m.given) })
}

// editValues corrects what GORM is about to insert.
func (m *mutation) editValues(stmt *gorm.Statement, zeros []*schema.Field) error {
	built, _ := stmt.Clauses["VALUES"].Expression.(clause.Values)
	values := clause.Values{Values: [][]any{nil}}
	for _, name := range m.schema().DBNames {
		f, column := m.schema().FieldsByDBName[name], clause.Column{Name: name}
		at := slices.Index(built.Columns, column)
		if slices.Contains(zeros, f) {
			setZero(m.saved, f)
		} else if omit, err := m.omits(stmt, f); err != nil {
			return err
		} else if omit || at < 0 {
			continue
		}
		v, _ := f.ValueOf(stmt.Context, reflect.ValueOf(m.saved))
		if !m.fitKey(f, &v) && !slices.Contains(zeros, f) {
			v = built.Values[0][at]
		}
		values.Columns, values.Values[0] = append(values.Columns, column), append(values.Values[0], v)
	}
	for i, column := range built.Columns {
		if m.schema().FieldsByDBName[column.Name] == nil { // a plugin's own
			values.Columns, values.Values[0] = append(values.Columns, column), append(values.Values[0], built.Values[0][i])
		}
	}
	stmt.AddClause(values)
	return nil
}

// fitKey gives a time in the key, such as GORM's time of creation, the value that its
// column will store. The record could not be found again by a finer one.
func (m *mutation) fitKey(f *schema.Field, v *any) bool {
	at, isTime := (*v).(time.Time)
	if !isTime || !f.PrimaryKey || m.edit(m.access.Table().Exposes(f)) != nil {
		return false
	}
	at, err := m.access.Table().Column(f).FitTime(at)
	if err == nil {
		*v = at
		held(m.saved, f, true).Set(reflect.ValueOf(at))
	}
	return err == nil
}

// omits reports whether a column is left to the table, because nobody gave it a value and
// the table has a default, or its zero would mean nothing. Any other gets its zero, as in
// the application's own creates.
func (m *mutation) omits(stmt *gorm.Statement, f *schema.Field) (bool, error) {
	if slices.Contains(m.given, f) || f.DefaultValueInterface != nil || !isZero(m.saved, f) {
		return false, nil
	}
	t := m.access.Table()
	c, filled := t.Column(f), t.Column(f).Rules.Filled || f.HasDefaultValue
	key := f.PrimaryKey || slices.Contains(t.Spec.Key, c.Field.Name)
	switch {
	case filled:
		if !f.HasDefaultValue && !c.Rules.Generated && !f.PrimaryKey {
			m.defaulted = append(m.defaulted, f)
		}
	case c.Field.Creatable && !c.Rules.Triggered && (key || !c.Field.Nullable && lacksZero(c.Field)):
		return false, required(c.Field.Name)
	case f.PrimaryKey && (f.GORMDataType == schema.Int || f.GORMDataType == schema.Uint) && !c.Field.Creatable:
		return false, nil // a permit may have chosen that zero
	case f.PrimaryKey && !c.Rules.Triggered:
		const unfilled = "nothing gives the key %s a value; make it creatable, or set it in the permit or a hook"
		return false, fmt.Errorf(unfilled, f.Name)
	case !f.PrimaryKey:
		return m.zeroIsNoValue(f) && (c.MayBeNull || c.Field.Creatable), nil
	}
	if f.PrimaryKey && !t.ReportsKey(stmt.DB, f) {
		return false, fmt.Errorf("the database makes the key %s but cannot report it; set it in a BeforeCreate hook", f.Name)
	} else if f.PrimaryKey && !f.HasDefaultValue {
		stmt.AddClause(clause.Returning{Columns: []clause.Column{{Name: f.DBName}}})
	}
	return true, nil
}

// zeroIsNoValue is true of a foreign key, a time, a narrow type, and text that its column parses.
func (m *mutation) zeroIsNoValue(f *schema.Field) bool {
	t := m.access.Table()
	c := t.Column(f)
	owns := func(relation int) bool { return slices.Contains(t.Relations[relation].Own, f) }
	links := c.Field.Creatable && slices.ContainsFunc(m.tool.foreign, owns)
	parsed := f.FieldType.Kind() == reflect.String && f.Serializer == nil && c.Type != "" && !c.TakesEmptyText()
	timed := f.FieldType == reflect.TypeFor[time.Time]()
	return c.Field.Null == nil && (c.Rules.Refers || links || c.Rules.Narrow || parsed || timed)
}

// lacksZero reports whether a field has values=, and its zero is not among them.
func lacksZero(f *resource.Field) bool {
	return f.Values != nil && !slices.ContainsFunc(f.Values, func(c resource.Choice) bool {
		return c.Stored == "" || c.Stored == "0" && f.Kind != resource.String
	})
}
