package write

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// printRow returns every exposed field of a row, in From. The caller must still leave
// out those that a grant does not reveal.
func printRow(t *table.Table, row table.Row) ([]FieldChange, error) {
	fields := make([]FieldChange, len(t.Spec.Fields))
	for i := range fields {
		text, err := value.Append(nil, &t.Spec.Fields[i], t.Value(i, row))
		if err != nil {
			return nil, err
		}
		fields[i] = FieldChange{Name: t.Spec.Fields[i].Name, From: text}
	}
	return fields, nil
}

// printed returns the JSON of a value that is known to print.
func printed(f *resource.Field, v value.Value) json.RawMessage {
	text, _ := value.Append(nil, f, v)
	return text
}

func size(fields []FieldChange) (bytes int) {
	for _, f := range fields {
		bytes += len(f.From) + len(f.To)
	}
	return bytes
}

// shown returns those of the fields that the access may see.
func shown(access *query.Access, fields []FieldChange) []FieldChange {
	return slices.DeleteFunc(slices.Clone(fields), func(f FieldChange) bool {
		i := access.Table().Index(f.Name)
		return i < 0 || !access.Shows(i)
	})
}

// changed returns the fields that differ between two rows, either of which may be nil.
func changed(was, now []FieldChange) (fields []FieldChange) {
	for i := range max(len(was), len(now)) {
		var f FieldChange
		if was != nil {
			f.Name, f.From = was[i].Name, was[i].From
		}
		if now != nil {
			f.Name, f.To = now[i].Name, now[i].From
		}
		if !bytes.Equal(f.From, f.To) && (!jsonx.Null(f.From) || !jsonx.Null(f.To)) {
			fields = append(fields, f)
		}
	}
	return fields
}

// findBlanks asks the database about each zero that is given for a zero, since either may be
// a NULL. It tells nothing of a record that may be masked.
func (m *mutation) findBlanks(lock bool) error {
	for _, f := range m.given {
		i := m.table().Exposes(f)
		if m.stored == nil || i < 0 || !isZero(m.checked, f) || !m.mayHideNull(m.stored, f) ||
			jsonx.Null(m.was[i].From) || m.access.Masks() {
			continue
		}
		filled, err := m.table().Bare(m.access.Session(), m.pin, []*schema.Field{f}, lock)
		if err != nil {
			return err
		}
		zero, null := m.was[i], json.RawMessage("null")
		if empties := m.empties(f); empties && filled != nil {
			m.blanks = append(m.blanks, FieldChange{Name: zero.Name, From: zero.From, To: null})
		} else if !empties && filled == nil {
			m.blanks = append(m.blanks, FieldChange{Name: zero.Name, From: null, To: zero.From})
		}
	}
	return nil
}

// mayHideNull reports whether a record has a zero that may have been read from a NULL.
func (m *mutation) mayHideNull(record table.Record, f *schema.Field) bool {
	return isZero(record, f) && !value.Nullable(f.FieldType) && m.table().Column(f).MayBeNull
}

// withBlanks adds the mutation's blanks, but for those to which a hook gave another value.
func (m *mutation) withBlanks(fields []FieldChange) []FieldChange {
	for _, blank := range m.blanks {
		if !slices.ContainsFunc(fields, func(f FieldChange) bool { return f.Name == blank.Name }) {
			fields = append(fields, blank)
		}
	}
	return fields
}

// newRecord describes one record in a change. It is nil if it is yet to be created.
func newRecord(access *query.Access, record table.Record) storedRecord {
	t := access.Table()
	r := storedRecord{Resource: t.Spec.ID(), Absent: record == nil}
	if r.Scope, _ = scopeOf(access); record != nil {
		r.Key, r.Identity = keyOf(t, record), identityOf(t.Schema, record)
	}
	return r
}

// newRecord begins the mutation's part in the change. Its links have their targets as the caller sees them.
func (m *mutation) newRecord(record table.Record) storedRecord {
	r := newRecord(m.access, record)
	r.Ability, r.Restores = m.tool.Ability, m.restores()
	if m.stored != nil && createdAt(m.schema(), m.stored) == nil {
		r.Found = identityOf(m.schema(), m.stored)
	}
	for _, l := range m.relinks {
		target := newRecord(l.target, l.found)
		target.Shown = clipped(shown(l.target, l.shown))
		r.Links = append(r.Links, storedLink{l.name(), l.adds, target})
	}
	return r
}

// propose describes what the write would do, to whoever has the caller's grant.
func (a *attempt) propose(status Status) error {
	a.change.Status, a.change.records, a.results = status, nil, nil
	for _, m := range a.mutations {
		fields, err := m.proposed()
		if err != nil {
			return err
		}
		record := m.newRecord(m.stored)
		record.Shown, record.Changed = clipped(shown(m.access, m.was)), clipped(shown(m.access, fields))
		a.change.records = append(a.change.records, record)
		a.results = append(a.results, result{m.access, m.stored, m.was, fields, record.beyondFields()})
	}
	return nil
}

// proposed returns the stored fields to which the caller or the permit gave a new value.
func (m *mutation) proposed() (fields []FieldChange, err error) {
	if m.checked == nil {
		return nil, nil
	}
	columns := m.table()
	for i := range m.tool.spec.Fields {
		spec := &m.tool.spec.Fields[i]
		f, column := FieldChange{Name: spec.Name}, columns.Stored(i)
		if column == nil {
			continue
		}
		chosen := slices.Contains(m.given, column) || column.DefaultValueInterface != nil
		if m.stored != nil {
			f.From, chosen = m.was[i].From, differs(m.stored, m.checked, column)
		}
		if !chosen || slices.Contains(m.adopted, column) && isZero(m.checked, column) { // its parent has no key yet
			continue
		}
		if f.To, err = value.Append(nil, spec, columns.Value(i, table.Row{Record: m.checked})); err != nil {
			return nil, err
		}
		if !bytes.Equal(f.From, f.To) {
			fields = append(fields, f)
		}
	}
	return m.withBlanks(fields), nil
}

// describe adds to the change what a mutation has done, given its record as it now is.
func (a *attempt) describe(m *mutation, found query.Target, deleted bool) (err error) {
	var now []FieldChange
	if found.Row.Record != nil {
		if now, err = printRow(m.table(), found.Row); err != nil {
			return err
		}
	}
	// The database, a hook or an action may have set the key.
	latest := cmp.Or(found.Row.Record, m.stored)
	record := m.newRecord(latest)
	if record.Absent = deleted; deleted || now != nil {
		record.Changed = m.withBlanks(m.withoutNulls(changed(m.was, now), latest))
	}
	if !found.Visible {
		now = nil
		m.access.NoteRead(latest) // The result has no row to name, but a search of the audit must find this call.
	}
	copies, err := m.copyAfter()
	if err != nil {
		return err
	} else if copies != nil {
		record.Copied, record.copies = true, jsonx.Marshal(copies)
	}
	a.change.records = append(a.change.records, record)
	a.results = append(a.results, result{m.access, found.Row.Record, now, record.Changed, record.beyondFields()})
	return nil
}
