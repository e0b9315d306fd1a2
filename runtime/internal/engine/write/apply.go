package write

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// applyAll writes every mutation, and only then reads each record again through its
// grant, since one mutation may bring another into scope. An atomic write can still be
// rolled back.
func (a *attempt) applyAll(atomic bool) error {
	for i := range a.mutations {
		if m := &a.mutations[i]; m.parent == nil {
			if err := m.applyWhole(atomic); err != nil {
				return err
			}
		}
	}
	found, deleted := make([]query.Target, len(a.mutations)), make([]bool, len(a.mutations))
	for i := range a.mutations {
		var err error
		if found[i], deleted[i], err = a.mutations[i].reload(atomic); err != nil {
			return a.mutations[i].place(err)
		}
	}
	a.change.Status, a.change.records, a.results = Applied, nil, nil
	for i := range a.mutations {
		m := &a.mutations[i]
		if err := m.reloadLinks(a.change.DecidedBy != ""); err != nil {
			return err
		}
		if err := m.compare(found[i].Row.Record, a.change.DecidedBy != ""); err != nil {
			return a.blame(m, err)
		}
		if err := a.describe(m, found[i], deleted[i]); err != nil {
			return err
		}
	}
	return nil
}

// applyWhole writes a record, its links and its children. As in GORM's own create, the hooks
// that follow a new record's INSERT come last.
func (m *mutation) applyWhole(atomic bool) error {
	if err := m.copyBefore(); err != nil {
		return err
	}
	if err := m.apply(); err != nil && atomic {
		return m.place(cmp.Or(m.violation(err), err))
	} else if err != nil {
		return err
	}
	if err := m.applyLinks(); err != nil {
		return err
	}
	for i := range m.offspring {
		if err := m.offspring[i].applyWhole(atomic); err != nil {
			return err
		}
	}
	if m.afterHooks == nil {
		return nil
	}
	if err := m.afterHooks(); err != nil {
		return m.place(cmp.Or(m.violation(err), err))
	}
	return nil
}

// apply stores the record through GORM, or runs the action on it.
func (m *mutation) apply() error {
	db := store.Primary(m.access.DB())
	switch {
	case m.tool.action != nil:
		return m.permit.Run(db.Statement.Context, db, duplicate(m.schema(), m.stored), m.input())
	case m.tool.Ability == resource.Delete:
		return m.remove(db)
	}
	if m.parent != nil {
		return m.createChild(db)
	}
	if m.saved = duplicate(m.schema(), m.checked); m.tool.Ability == resource.Create {
		return m.createFamily(db)
	}
	return m.update(db)
}

var errLost = errors.New("the record cannot be found by its primary key once it is written; " +
	"a trigger or a hook has changed that key or deleted the record, or the database did not report the key that it made")

// reload reads the record as it now is. An action may delete its record, but no atomic
// write may move one out of the scope.
func (m *mutation) reload(atomic bool) (found query.Target, deleted bool, err error) {
	if m.tool.Ability == resource.Delete {
		return found, true, nil
	}
	// The lock makes MySQL read the present, and not the transaction's snapshot. A new
	// record is in that snapshot, and its writer may lack the privilege to lock.
	if found, err = m.access.Reload(m.pin, m.stored != nil); err != nil {
		return found, false, m.unreadable(err)
	} else if found.Row.Record != nil {
		return found, false, cmp.Or(m.learnDefaults(found.Row.Record), m.learnKey(found.Row.Record))
	}
	switch bare, err := m.bare(); {
	case err != nil:
		return found, false, err
	case bare == nil && m.tool.action != nil:
		return found, true, nil
	case !atomic:
		return found, false, nil
	case bare == nil:
		return found, false, errLost
	}
	return found, false, errLeft
}

// learnKey takes the key of a new record from the database, which may have made it.
func (m *mutation) learnKey(now table.Record) (err error) {
	if m.tool.Ability != resource.Create {
		return nil
	}
	t := m.access.Table()
	for _, name := range t.Spec.Key {
		if f := storedField(t.Model, t.Index(name)); f != nil && !slices.Contains(m.given, f) {
			assign(m.saved, now, f)
		}
	}
	m.key, err = readKey(t.Spec, keyOf(t, now))
	return err
}
