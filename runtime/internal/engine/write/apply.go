package write

import (
	"cmp"
	"errors"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// applyAll writes every mutation, and only then reads each record again through its
// grant, since one mutation may bring another into scope.
func (a *attempt) applyAll() (err error) {
	for _, m := range a.mutations {
		if m.parent == nil {
			if err := m.applyWhole(); err != nil {
				return err
			}
		}
	}
	found, deleted := make([]query.Target, len(a.mutations)), make([]bool, len(a.mutations))
	for i, m := range a.mutations {
		if found[i], deleted[i], err = m.reload(); err != nil {
			return m.place(err)
		}
	}
	a.change.Status, a.change.records, a.results = Applied, nil, nil
	approved := a.change.DecidedBy != ""
	for i, m := range a.mutations {
		if err := m.eachLink(func(l *link) error { return l.reload(approved) }); err != nil {
			return err
		}
		if err := m.compare(found[i].Row.Record, approved); err != nil {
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
func (m *mutation) applyWhole() error {
	if err := m.copyBefore(); err != nil {
		return err
	}
	if err := m.apply(); err != nil {
		return m.explain(err)
	}
	if err := m.eachLink((*link).apply); err != nil {
		return err
	}
	for _, child := range m.offspring {
		if err := child.applyWhole(); err != nil {
			return err
		}
	}
	if m.afterHooks == nil {
		return nil
	}
	return m.explain(m.afterHooks())
}

// explain says why the database refused a write, unless something may have been changed all the same.
func (m *mutation) explain(err error) error {
	if err == nil || !m.tool.atomic() {
		return err
	}
	return m.place(cmp.Or(m.violation(err), err))
}

// apply stores the record through GORM, or runs the action on it.
func (m *mutation) apply() error {
	db := store.Primary(m.access.DB())
	switch {
	case m.tool.action != nil:
		return m.permit.Run(db.Statement.Context, db, duplicate(m.schema(), m.stored), m.input())
	case m.tool.Ability == resource.Delete:
		return m.remove(db)
	case m.parent != nil:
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
func (m *mutation) reload() (found query.Target, deleted bool, err error) {
	if m.tool.Ability == resource.Delete {
		return found, true, nil
	}
	// The lock makes MySQL read the present, and not the transaction's snapshot. A new
	// record is in that snapshot, and its writer may lack the privilege to lock.
	if found, err = m.access.Reload(m.pin, m.stored != nil); err != nil {
		return found, false, m.unreadable(err)
	} else if found.Row.Record != nil {
		return found, false, cmp.Or(m.learnDefaults(found.Row.Record), m.checkNewKey(found.Row.Record))
	}
	switch bare, err := m.bare(); {
	case err != nil:
		return found, false, err
	case bare == nil && m.tool.action != nil:
		return found, true, nil
	case !m.tool.atomic():
		return found, false, nil
	case bare == nil:
		return found, false, errLost
	}
	return found, false, errLeft
}

// checkNewKey fails if no call could name a new record, as when its key is null.
func (m *mutation) checkNewKey(now table.Record) (err error) {
	if m.stored == nil {
		_, err = readKey(m.tool.spec, keyOf(m.table(), now))
	}
	return err
}
