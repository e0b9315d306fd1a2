package write

import (
	"cmp"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// create stores the record, and pins it. GORM would put a tag's default for a zero that was
// given, and a zero for a value that nobody gave. Here neither stands in for the other.
func (m *mutation) create(db *gorm.DB) error {
	q := db.Omit(clause.Associations)
	for _, f := range m.schema().FieldsByDBName {
		// Hooks expect to find empty what nobody chose.
		declared := f.DefaultValueInterface != nil || m.startsAsSentinel(f)
		if declared && !slices.Contains(m.given, f) && !differs(m.checked, m.saved, f) {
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
	return m.insert(q, zeros)
}

// insert runs the INSERT, in which the columns of zeros get their zero.
func (m *mutation) insert(q *gorm.DB, zeros []*schema.Field) (err error) {
	var drawn []*schema.Field
	afterHooks := func() error { return nil }
	late(func(stmt *gorm.Statement) {
		stmt.SkipHooks = false
		for _, f := range zeros {
			setZero(m.saved, f)
		}
		if drawn, err = m.settleKey(stmt); err == nil {
			err = m.editValues(stmt, slices.Concat(zeros, drawn))
		}
		_ = stmt.AddError(err)
		if m.dropLinks(); len(m.offspring)+len(m.relinks) > 0 {
			m.afterHooks = postponeAfterCreate(stmt)
		} else if drawn != nil { // since the key may yet change
			afterHooks = postponeAfterCreate(stmt)
		}
	}).addTo(q.Statement, q.Callback().Create().Clauses)
	if q = q.Create(m.saved); q.Error != nil {
		return cmp.Or(err, q.Error) // GORM wraps ours in text
	}
	if err := m.pinNew(q, drawn); err != nil {
		return err
	}
	if err := touched(q, func() (bool, error) { return m.holds(m.given) }); err != nil {
		return err
	}
	return afterHooks()
}

// editValues corrects what GORM is about to insert. The exact columns get what the record holds.
func (m *mutation) editValues(stmt *gorm.Statement, exact []*schema.Field) error {
	built, _ := stmt.Clauses["VALUES"].Expression.(clause.Values)
	values := clause.Values{Values: [][]any{nil}}
	var missing []string
	for _, name := range m.schema().DBNames {
		f, column := m.schema().FieldsByDBName[name], clause.Column{Name: name}
		at := slices.Index(built.Columns, column)
		switch source := m.sourceOf(f); {
		case slices.Contains(exact, f):
		case source == fromCaller:
			missing = append(missing, m.table().Column(f).Field.Name)
			continue
		case source == fromSentinel:
			assign(m.saved, m.checked, f)
			exact = append(exact, f)
		case source == fromDefault:
			m.defaulted = append(m.defaulted, f)
			continue
		case source == fromTable, at < 0:
			continue
		}
		v, _ := f.ValueOf(stmt.Context, reflect.ValueOf(m.saved))
		if !m.fitKey(f, &v) && !slices.Contains(exact, f) {
			v = built.Values[0][at]
		}
		values.Columns, values.Values[0] = append(values.Columns, column), append(values.Values[0], v)
	}
	if missing != nil {
		return m.required(missing...)
	}
	for i, column := range built.Columns {
		if m.schema().FieldsByDBName[column.Name] == nil { // a plugin's own
			values.Columns, values.Values[0] = append(values.Columns, column), append(values.Values[0], built.Values[0][i])
		}
	}
	stmt.AddClause(values)
	return nil
}
