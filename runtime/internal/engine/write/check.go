package write

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// load reads the record of each mutation. All callers lock in one order, so that two
// writes of the same records cannot deadlock.
func (a *attempt) load() error {
	if a.undoes != nil && a.undoes.UndoneBy != "" {
		return cannotUndo(alreadyUndone)
	}
	if a.tool.Ability == resource.Create {
		return nil
	}
	order := slices.Clone(a.mutations)
	slices.SortFunc(order, func(x, y *mutation) int { return cmp.Compare(x.key.text, y.key.text) })
	var missing, unmet []string
	rows := make([]table.Row, len(order))
	for i, m := range order {
		found, err := m.reader().Lookup(m.key.filter, a.locking)
		if err != nil {
			return err
		} else if !found.Visible {
			missing = append(missing, m.key.text)
			continue
		}
		if expect := a.request.expect; expect != nil && !m.access.Meets(expect, found.Row) {
			unmet = append(unmet, m.key.text)
		}
		if rows[i] = found.Row; !a.holds(found.Row.Weigh() + m.size()) {
			return errTooLarge
		}
	}
	switch {
	case missing != nil:
		return Missing(brief(missing))
	case unmet != nil:
		return invalid("expect does not hold for %s%s, so read the record again", brief(unmet), unchanged)
	}
	return a.print(order, rows)
}

// print comes after all loading, so that a call which is refused holds each record once.
func (a *attempt) print(mutations []*mutation, rows []table.Row) (err error) {
	for i, m := range mutations {
		m.stored = rows[i].Record
		if m.pin, err = m.table().Pin(a.reads.Context(), rows[i]); err != nil {
			return err
		}
		// A column may take two spellings for one key. Both would be judged on the record as it was.
		if j := slices.IndexFunc(mutations[:i], func(other *mutation) bool { return reflect.DeepEqual(other.pin, m.pin) }); j >= 0 {
			return invalid("%s are one record; name it once%s", brief([]string{mutations[j].key.text, m.key.text}), unchanged)
		}
		if m.was, err = printRow(m.table(), rows[i]); err != nil {
			return err
		}
		if !a.holds(max(size(m.was)-rows[i].Weigh(), 0)) { // escapes and methods can make it larger
			return errTooLarge
		}
	}
	return nil
}

// holds charges bytes to the attempt's budget. One record can always be written, as it
// can always be read.
func (a *attempt) holds(bytes int) bool {
	a.room -= bytes
	return a.room >= 0 || len(a.mutations) == 1
}

func brief(keys []string) string {
	const most = 500
	return printable.Clip(strings.Join(keys, ", "), most)
}

// checkAll lets each mutation's permit judge it.
func (a *attempt) checkAll() error {
	if err := a.loadLinks(); err != nil {
		return err
	}
	for _, m := range a.mutations {
		if err := m.loadReversal(); err != nil {
			return a.blame(m, err)
		}
		if err := m.check(m.edits); err != nil {
			return a.blame(m, err)
		}
		if err := m.eachLink((*link).check); err != nil {
			return a.blame(m, err)
		}
		if err := m.findBlanks(a.locking != query.NoLock); err != nil {
			return err
		}
	}
	return nil
}

// blame names the record that an error is about, if the call has several.
func (a *attempt) blame(m *mutation, err error) error {
	if err = m.place(err); len(a.mutations) > 1 && m.tool.Ability != resource.Create {
		return &Refused{Key: m.key.text, Err: err}
	}
	return err
}

func (a *attempt) needsApproval() bool {
	return slices.ContainsFunc(a.mutations, func(m *mutation) bool { return m.needsApproval })
}

// check makes the record that the edits would give, and asks the permit about it.
func (m *mutation) check(edits []edit) error {
	if m.tool.action != nil || m.tool.Ability == resource.Delete {
		return m.ask()
	}
	// The permit must not be shown a key that names a hidden record, or its refusal could
	// tell of that record. But it may fill in part of a key, which is then verified again.
	verified := map[int][]driver.Value{}
	start, err := m.draft(edits, verified)
	if err != nil {
		return err
	}
	if err := m.ask(); err != nil {
		return err
	}
	if err := m.verifyLinks(verified, true); err != nil {
		return err
	}
	for _, name := range m.schema().DBNames {
		f := m.schema().FieldsByDBName[name]
		i, changes := m.table().Exposes(f), differs(start, m.checked, f)
		if changes && m.stored != nil && (f.PrimaryKey || i >= 0 && slices.Contains(m.tool.spec.Key, m.was[i].Name)) {
			return errors.New("the permit's check changed the record's key")
		}
		if changes || m.edit(i) != nil || slices.Contains(m.preset.columns, f) || slices.Contains(m.adopted, f) {
			m.given = append(m.given, f)
		}
	}
	return nil
}

// draft makes the record that the permit is to get, and returns the one that it started from.
func (m *mutation) draft(edits []edit, verified map[int][]driver.Value) (start table.Record, _ error) {
	if start = m.stored; m.tool.Ability == resource.Create {
		start = m.withDefaults()
		preset{m.saved, m.defaulted}.assignTo(start)
	}
	m.checked = duplicate(m.schema(), start)
	fill(reflect.ValueOf(m.checked), edits)
	m.preset.assignTo(m.checked)
	if err := m.adopt(m.checked); err != nil {
		return nil, err
	}
	return start, m.verifyLinks(verified, false)
}

func (m *mutation) ask() error {
	var before table.Record
	if m.stored != nil {
		before = duplicate(m.schema(), m.stored)
	}
	m.offerLinks(before)
	drafts, err := m.offerChildren()
	if err != nil {
		return err
	}
	err = m.permit.Check(before, m.checked, m.input())
	if m.needsApproval = needsApproval(err); err != nil && !m.needsApproval {
		return err
	}
	return m.keepChildren(drafts)
}

// input returns a fresh struct of an action's inputs.
func (op *operation) input() reflect.Value {
	if op.tool.action == nil {
		return reflect.Value{}
	}
	in := reflect.New(op.tool.Policy.Input)
	fill(in, op.inputs)
	return in.Elem()
}

// withDefaults returns a new record with the defaults of its tags and of null=, so that a
// check sees what would be stored.
func (op *operation) withDefaults() table.Record {
	record, ctx := reflect.New(op.table().Type), op.context()
	for _, f := range op.schema().FieldsByDBName {
		if f.DefaultValueInterface != nil {
			_ = f.Set(ctx, record, f.DefaultValueInterface) // GORM reports a bad one when it creates
		} else if spec := op.table().Column(f).Field; op.startsAsSentinel(f) {
			_ = value.Set(fieldAt(record, spec.Path), spec.Kind, sentinel(spec, spec.Null[0])) // as in clear
		}
	}
	return record.Interface()
}

func (op *operation) edit(field int) *edit {
	if i := slices.IndexFunc(op.edits, func(e edit) bool { return e.index == field }); i >= 0 {
		return &op.edits[i]
	}
	return nil
}

// linkNames returns the fields of a relation's key that the call sets, and must answer for.
func (op *operation) linkNames(relation int) (names []string) {
	model := op.table().Model
	for _, f := range model.Relations[relation].Own {
		if e := op.edit(model.Exposes(f)); e != nil && !e.clears && !e.field.Unchecked {
			names = append(names, e.field.Name)
		}
	}
	return names
}

// verifyLinks fails unless each foreign key that the call changes names a record that
// the caller can see. Until it is final, a new record's key may be incomplete.
func (m *mutation) verifyLinks(verified map[int][]driver.Value, final bool) error {
	changes := func(f *schema.Field) bool { return m.stored == nil || differs(m.stored, m.checked, f) }
	for _, i := range m.foreign {
		relation, names := m.table().Relations[i], m.linkNames(i)
		if !slices.ContainsFunc(relation.Own, changes) || !final && m.stored == nil && len(names) < len(relation.Own) {
			continue
		}
		key, err := relation.Key(m.context(), m.checked)
		if err != nil {
			return err
		} else if key == nil || reflect.DeepEqual(key, verified[i]) {
			continue
		}
		if reached, err := m.access.Reaches(i, key); err != nil {
			return err
		} else if !reached {
			return invalid("%s names no record that you may view%s", m.name(names, ", "), unchanged)
		}
		verified[i] = key
	}
	return nil
}
