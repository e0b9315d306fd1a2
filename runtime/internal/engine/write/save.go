package write

import (
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// update writes the columns that the call or the permit gave, and those that hooks,
// plugins and timestamps set. The rest are left alone, since the record holds them as they
// were read, which a hook may have masked or converted.
func (m *mutation) update(db *gorm.DB) error {
	if same, err := m.changesNothing(); same || err != nil {
		return err
	}
	q := db.Model(m.saved).Where(m.pin).Select("*").Omit(clause.Associations)
	var own func(*gorm.DB) error
	if hook, ok := m.saved.(callbacks.BeforeUpdateInterface); ok {
		own = hook.BeforeUpdate
	}
	set, err := beforeHooks(q, duplicate(m.schema(), m.stored), m.saved, own)
	if err != nil {
		return err
	}
	if set != nil {
		if err := m.settleAssigned(set); err != nil {
			return err
		}
	}
	if set, err = m.restore(q, set); err != nil {
		return err
	}
	q.Statement.AddClause(clause.Set{}) // or GORM would make its own
	late(func(stmt *gorm.Statement) {
		stmt.SkipHooks = false
		stmt.AddClause(m.assignments(stmt, set))
		m.dropLinks()
	}).addTo(q.Statement, db.Callback().Update().Clauses)
	if q = q.Updates(m.saved); q.Error == nil && q.RowsAffected == 0 && m.table().Dialect.Traits().CountsChanges {
		countMatched(q)
	}
	return touched(q, func() (bool, error) { return m.holds(m.written()) })
}

// written returns the given columns, but for those that still hold the value that was read,
// which may be a mask. A zero is always written, since a NULL is read as one.
func (m *mutation) written() []*schema.Field {
	blank := reflect.New(m.table().Type).Interface()
	return slices.DeleteFunc(slices.Clone(m.given), func(f *schema.Field) bool {
		return !differs(m.stored, m.checked, f) && differs(blank, m.checked, f)
	})
}

// changesNothing reports whether the record already has the given values. It asks the
// database only about a zero, which may stand for a NULL or be a mask.
func (m *mutation) changesNothing() (bool, error) {
	if m.reverses != nil { // whose values may differ behind a mask
		return m.given == nil, nil
	}
	written := m.written()
	if slices.ContainsFunc(written, func(f *schema.Field) bool { return differs(m.stored, m.saved, f) }) {
		return false, nil
	} else if len(written) == 0 {
		return true, nil
	}
	return m.holds(written)
}

// holds reports whether the table has the record, with the values that were saved in these columns.
func (m *mutation) holds(columns []*schema.Field) (bool, error) {
	showsNull := func(f *schema.Field) bool { return value.Nullable(f.FieldType) }
	bare, err := m.bare(slices.DeleteFunc(slices.Clone(columns), showsNull)...)
	if bare == nil || err != nil {
		return false, err
	}
	return !slices.ContainsFunc(columns, func(f *schema.Field) bool { return differs(bare, m.saved, f) }), nil
}

// bare loads the record as it is stored, or nil if it is gone or has a NULL in one of the columns.
func (m *mutation) bare(notNull ...*schema.Field) (table.Record, error) {
	return m.table().Bare(m.reader().Session(), m.pin, notNull, m.stored != nil)
}

// settleAssigned decides on each column that a hook assigned in its receiver, though nobody
// gave it. That may derive a slug, or hash a hash, and only the developer knows which. Those
// that are to be stored join set.
func (m *mutation) settleAssigned(set setColumns) error {
	t, written := m.table(), m.written()
	var undeclared []*schema.Field
	for _, name := range t.Schema.DBNames {
		f := t.Schema.FieldsByDBName[name]
		_, chosen := set[f]
		switch {
		case chosen, !f.Updatable, f.AutoUpdateTime > 0, slices.Contains(written, f), !differs(m.checked, m.saved, f):
		case t.Among(t.Spec.HookKeeps, f):
			set[f] = nil
		case t.Among(t.Spec.HookDiscards, f):
			assign(m.saved, m.checked, f)
		default:
			undeclared = append(undeclared, f)
		}
	}
	if undeclared == nil {
		return nil
	}
	bare, err := m.bare()
	if err != nil {
		return err
	}
	for _, f := range undeclared {
		// The hook may only have undone what AfterFind did.
		if bare == nil || differs(bare, m.saved, f) {
			return fmt.Errorf("a hook of %s assigned %s, to which the update gave no new value; "+
				"give that field the option hook=keep if the hook's value should be stored, as a slug should, "+
				"or hook=discard if not, as with a password's hash", t.Type.Name(), f.Name)
		}
		assign(m.saved, m.checked, f)
	}
	return nil
}

// assignments returns the SET clause, once plugins have had their say.
func (m *mutation) assignments(stmt *gorm.Statement, set setColumns) clause.Set {
	all, _ := stmt.Clauses["SET"].Expression.(clause.Set)
	add := func(name string, v any) {
		if !slices.ContainsFunc(all, func(a clause.Assignment) bool { return a.Column.Name == name }) {
			all = append(all, clause.Assignment{Column: clause.Column{Name: name}, Value: v})
		}
	}
	selected, _ := stmt.SelectAndOmitColumns(false, true)
	written, saved := m.written(), duplicate(m.schema(), m.saved)
	for _, name := range m.schema().DBNames {
		f := m.schema().FieldsByDBName[name]
		switch expression, chosen := set[f]; {
		case !selected[name]:
		case expression != nil:
			add(name, expression)
		case chosen, slices.Contains(written, f):
			v, _ := f.ValueOf(stmt.Context, reflect.ValueOf(saved))
			add(name, v)
		}
	}
	// GORM moves the timestamps, and has what plugins set. It would also add the key as Go
	// spells it, and write to the record.
	where := stmt.Clauses["WHERE"]
	for _, a := range callbacks.ConvertToAssignments(stmt) {
		f := m.schema().FieldsByDBName[a.Column.Name]
		if _, computed := a.Value.(clause.Expression); f == nil || computed || differs(m.stored, m.saved, f) {
			add(a.Column.Name, a.Value)
		}
	}
	stmt.Clauses["WHERE"] = where
	for _, f := range written {
		assign(m.saved, saved, f)
	}
	if len(all) == 0 {
		add(m.given[0].DBName, clause.Column{Name: m.given[0].DBName})
	}
	return all
}

// countMatched corrects the count of an update on a database that counts only the rows
// whose values changed.
func countMatched(q *gorm.DB) {
	stmt := q.Statement
	stmt.SQL.WriteString("SELECT count(*) FROM ")
	stmt.WriteQuoted(clause.Table{Name: clause.CurrentTable})
	stmt.SQL.WriteString(" ")
	stmt.Build("WHERE")
	q.Error = stmt.ConnPool.QueryRowContext(stmt.Context, stmt.SQL.String()+" FOR UPDATE", stmt.Vars...).Scan(&q.RowsAffected)
}

// remove deletes the pinned record. GORM adds its key as Go spells it, which is taken out again.
func (m *mutation) remove(db *gorm.DB) error {
	s, record := m.schema(), duplicate(m.schema(), m.stored)
	q := db.Where(m.pin)
	where := q.Statement.Clauses["WHERE"]
	where.Builder = func(c clause.Clause, b clause.Builder) {
		_, key := schema.GetIdentityFieldValuesMap(q.Statement.Context, reflect.ValueOf(record), s.PrimaryFields)
		column, values := schema.ToQueryValues(q.Statement.Table, s.PrimaryFieldDBNames, key)
		if all, ok := c.Expression.(clause.Where); ok {
			c.Expression = clause.Where{Exprs: slices.DeleteFunc(slices.Clone(all.Exprs), func(e clause.Expression) bool {
				return reflect.DeepEqual(e, clause.IN{Column: column, Values: values})
			})}
		}
		c.Builder = nil
		c.Build(b)
	}
	q.Statement.Clauses["WHERE"] = where
	return touched(q.Delete(record), func() (bool, error) {
		bare, err := m.bare()
		return bare == nil, err
	})
}

// touched fails unless a statement wrote its one row. A plugin or the database's own row
// security may have kept it from that. But a trigger that writes in its place counts no row
// either, so done then looks at the table.
func touched(result *gorm.DB, done func() (bool, error)) error {
	switch {
	case result.Error != nil, result.RowsAffected == 1:
		return result.Error
	case result.RowsAffected > 1:
		return fmt.Errorf("the statement for one record wrote %d rows", result.RowsAffected)
	}
	if ok, err := done(); ok || err != nil {
		return err
	}
	return errUntouched
}
