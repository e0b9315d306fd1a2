package write

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// settleKey makes sure that the primary key will be known after the INSERT. Where that cannot
// report a part, the part is drawn beforehand from its column's default. It returns those parts.
func (m *mutation) settleKey(stmt *gorm.Statement) (drawn []*schema.Field, _ error) {
	t, diverted, reported := m.table(), false, false
	for _, f := range m.schema().PrimaryFields {
		rules, source := t.Column(f).Rules, m.sourceOf(f)
		numeric := f.GORMDataType == schema.Int || f.GORMDataType == schema.Uint // a permit may have chosen its zero
		switch diverted = rules.Diverted; {
		case source == fromRecord && m.unset(f) && !numeric:
			const unfilled = "nothing gives the key %s a value; make it creatable, or set it in the permit or a hook"
			return nil, fmt.Errorf(unfilled, f.Name)
		case source != fromTable:
		case rules.Default != "" && (diverted || !t.ReportsKey(stmt.DB, f)):
			if err := m.draw(stmt, f, rules.Default); err != nil {
				return nil, err
			}
			drawn = append(drawn, f)
		case !t.ReportsKey(stmt.DB, f):
			const unknown = "the database makes the key %s but cannot report it; set it in a BeforeCreate hook"
			return nil, fmt.Errorf(unknown, f.Name)
		default:
			if reported = true; !f.HasDefaultValue {
				stmt.AddClause(clause.Returning{Columns: []clause.Column{{Name: f.DBName}}})
			}
		}
	}
	if diverted && !reported {
		delete(stmt.Clauses, "RETURNING")
	}
	return drawn, nil
}

// draw sets a part of the key to the value of an expression from the database's own catalog.
func (m *mutation) draw(stmt *gorm.Statement, f *schema.Field, expression string) error {
	into := f.NewValuePool.Get()
	if err := stmt.ConnPool.QueryRowContext(stmt.Context, "SELECT "+expression).Scan(into); err != nil {
		const unknown = "the default of the key %s cannot be worked out; set it in a BeforeCreate hook: %w"
		return fmt.Errorf(unknown, f.Name, err)
	}
	return f.Set(stmt.Context, reflect.ValueOf(m.saved), into)
}

// pinNew pins the record that q has inserted. A rule that sends a row to another table may
// drop the key that was drawn, and take the sequence's next number instead.
func (m *mutation) pinNew(q *gorm.DB, drawn []*schema.Field) (err error) {
	t := m.table()
	if m.pin, err = t.Pin(q.Statement.Context, table.Row{Record: m.saved}); err != nil || q.RowsAffected > 0 {
		return err
	}
	i := slices.IndexFunc(drawn, func(f *schema.Field) bool { return t.Column(f).Rules.LastDrawn != "" })
	if i < 0 {
		return nil
	} else if found, err := m.bare(); found != nil || err != nil {
		return err
	}
	if err := m.draw(q.Statement, drawn[i], t.Column(drawn[i]).Rules.LastDrawn); err != nil {
		return err
	}
	return m.pinNew(q, nil)
}

// fitKey gives a time in the key, such as GORM's time of creation, the value that its
// column will store. The record could not be found again by a finer one.
func (m *mutation) fitKey(f *schema.Field, v *any) bool {
	at, isTime := (*v).(time.Time)
	if !isTime || !f.PrimaryKey || m.edit(m.table().Exposes(f)) != nil {
		return false
	}
	at, err := m.table().Column(f).FitTime(at)
	if err == nil {
		*v = at
		held(m.saved, f, true).Set(reflect.ValueOf(at))
	}
	return err == nil
}
