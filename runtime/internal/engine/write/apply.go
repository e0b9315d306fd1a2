package write

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// applyAll writes every mutation, and only then reads each record again through its
// grant, since one mutation may bring another into scope. An atomic write can still be
// rolled back.
func (a *attempt) applyAll(atomic bool) error {
	for i := range a.mutations {
		if err := a.mutations[i].apply(); err != nil {
			return err
		}
	}
	a.change.Status, a.change.Records, a.results = Applied, nil, nil
	for i := range a.mutations {
		m := &a.mutations[i]
		found, deleted, err := m.reload(atomic)
		if err != nil {
			return err
		}
		if err := m.compare(found, a.change.DecidedBy != ""); err != nil {
			return a.blame(m, err)
		}
		if err := a.describe(m, found, deleted); err != nil {
			return err
		}
	}
	return nil
}

// apply stores the record through GORM, or runs the action on it.
func (m *mutation) apply() error {
	db, columns := store.Primary(m.access.DB()), m.access.Table()
	switch {
	case m.tool.action != nil:
		return m.permit.Run(db.Statement.Context, db, duplicate(m.schema(), m.stored), m.input())
	case m.tool.Ability == resource.Delete:
		return remove(db, columns, duplicate(m.schema(), m.stored))
	}
	m.saved = duplicate(m.schema(), m.checked)
	if m.tool.Ability == resource.Create {
		// Hooks expect to find empty what nobody chose.
		for _, f := range m.schema().FieldsByDBName {
			if f.DefaultValueInterface != nil && !slices.Contains(m.given, f) {
				f.ReflectValueOf(db.Statement.Context, reflect.ValueOf(m.saved)).SetZero()
			}
		}
		return create(db, m.saved, slices.Clone(m.given))
	}
	if !slices.ContainsFunc(m.given, func(f *schema.Field) bool { return differs(m.stored, m.saved, f) }) {
		return nil
	}
	return update(db, columns, m.stored, m.saved)
}

var errNoKey = errors.New("GORM did not return the key of the new record; set it in a BeforeCreate hook")

// reload reads the record as it now is. An action may delete its record, but no atomic
// write may move one out of the scope.
func (m *mutation) reload(atomic bool) (found query.Target, deleted bool, err error) {
	if m.tool.Ability == resource.Delete {
		return found, true, nil
	}
	if m.tool.Ability == resource.Create {
		if m.key, err = readKey(m.tool.spec, keyOf(m.access.Table(), m.saved)); err != nil {
			return found, false, errNoKey
		}
	}
	// The lock makes MySQL read the present, and not the transaction's snapshot.
	if found, err = m.access.Reload(m.key.filter); err != nil || found.Row.Record != nil {
		return found, false, err
	}
	switch stored, err := m.access.Stored(m.key.filter); {
	case err != nil:
		return found, false, err
	case !stored && m.tool.action != nil:
		return found, true, nil
	case !atomic:
		return found, false, nil
	}
	return found, false, errLeft
}

// compare makes sure that the permit has judged what was stored. A column's type, a
// trigger or a hook may have turned the call's value into another. The write then stands
// only if the permit would have decided alike, had the call asked for that value.
func (m *mutation) compare(found query.Target, approved bool) error {
	edits, names := m.asStored(found.Row.Record, m.values.edits)
	if names != nil && m.schema().AfterFind {
		// A field that the hook masks only seems to hold another value.
		bare := reflect.New(m.access.Table().Type).Interface()
		db := store.Primary(m.access.DB()).Session(&gorm.Session{SkipHooks: true})
		if err := pinned(db, m.access.Table(), m.saved).Take(bare).Error; err != nil {
			return err
		}
		_, altered := m.asStored(bare, m.values.edits)
		edits, names = m.asStored(found.Row.Record, slices.DeleteFunc(slices.Clone(m.values.edits), func(e edit) bool {
			return !slices.Contains(altered, m.tool.spec.Fields[e.index].Name)
		}))
	}
	if names == nil {
		return nil
	}
	again := mutation{operation: m.operation, stored: m.stored, was: m.was}
	if err := again.check(slices.Concat(m.values.edits, edits)); err != nil {
		return err
	}
	if again.needsApproval && !approved || !slices.Equal(again.given, m.given) {
		const altered = "set.%s would be stored as another value, on which the application decides differently%s, " +
			"so give the value exactly as it is stored"
		return invalid(altered, strings.Join(names, ", set."), unchanged)
	}
	return nil
}

// asStored returns, with the record's values, those of the edits in whose fields it
// differs from what was checked, and the names of those fields.
func (m *mutation) asStored(record table.Record, edits []edit) (altered []edit, names []string) {
	for _, e := range edits {
		f, read := &m.tool.spec.Fields[e.index], m.access.Table().Read[e.index]
		checked, stored := printed(f, read(m.checked)), read(record)
		if stored.Form() == value.Text && !bytes.Equal(checked, printed(f, stored)) {
			stored = value.OfText(strings.TrimRight(stored.Text(), " ")) // PostgreSQL pads a char(n)
		}
		if !bytes.Equal(checked, printed(f, stored)) {
			altered, names = append(altered, edit{index: e.index, value: stored}), append(names, f.Name)
		}
	}
	return altered, names
}
