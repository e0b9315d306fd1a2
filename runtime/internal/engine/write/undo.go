package write

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// ErrNoChange is the answer for a change that is missing, or is someone else's.
const ErrNoChange core.ArgumentError = "you have no change with this id; give the change of an applied result"

const alreadyUndone = "it has been undone already"

func cannotUndo(reason string) error { return invalid("this change cannot be undone: %s", reason) }

func changedSince(what string) error {
	return cannotUndo(what + " has changed since, and would be overwritten")
}

// whyNotUndone says what the ledger alone tells against undoing a change, or nothing.
func (l *Ledger) whyNotUndone(c *Change) string {
	uncopied := slices.ContainsFunc(c.records, func(r storedRecord) bool { return !r.Copied })
	switch t := l.tools[c.Tool]; {
	case c.Status != Applied:
		return "it was not applied"
	case c.UndoneBy != "":
		return alreadyUndone
	case t == nil:
		return "the application no longer has its tool"
	case t.action != nil:
		return "it is an action, which ran the application's own code"
	case t.Ability == resource.Create:
		return "it is a create; delete the record instead"
	case t.Ability == resource.Undo:
		return "it is itself an undo; make the change again instead"
	case t.Ability == resource.Delete && table.DeletionMark(t.Source.Model().Schema) == nil:
		return "it is a hard delete"
	case l.Write(t.spec.ID(), resource.Undo) == nil:
		return "the application does not offer undo for " + t.spec.Plural
	case uncopied || c.records == nil:
		return "no exact copy of what it replaced was kept"
	}
	return ""
}

// planUndo makes a mutation for each record of the change that the call names.
func (r *run) planUndo() error {
	ledger, ctx := r.tool.Ledger, r.reads.Context()
	q := Query{ID: r.request.change, Limit: 1}
	if !r.call.Operator {
		q = Own(r.call.Caller, q)
	}
	found, err := ledger.Find(ctx, q)
	if err != nil || len(found) == 0 {
		return cmp.Or[error](err, ErrNoChange)
	}
	c := found[0]
	const copied = "SELECT detail, copies FROM agentkit_change_records WHERE change_id = ? ORDER BY ordinal"
	if c.records, err = store.Select(ctx, ledger.db, scanRecord, copied, c.ID); err != nil {
		return err
	}
	r.undoes, r.tool = c, ledger.Write(c.Resource, resource.Undo)
	// A repeat of this very call must get as far as its receipt.
	mayRepeat := c.UndoneBy != "" && r.tool != nil && c.records != nil
	if why := ledger.whyNotUndone(c); why != "" && !mayRepeat {
		return cannotUndo(why)
	}
	for _, record := range c.records {
		if err := r.planReversal(record); err != nil {
			return err
		}
	}
	return nil
}

// A reversal is what an operation or a link undoes.
type reversal struct {
	*copies
	// identities are those of the record, or of the link's target, from the change on.
	identities []string
	// restores is true if the change deleted the record.
	restores bool
}

// planReversal holds the earlier values to the rules of those that a caller gives.
func (r *run) planReversal(record storedRecord) error {
	c := new(copies)
	if err := json.Unmarshal(record.copies, c); err != nil {
		return err
	}
	op, err := r.authorized(r.tool)
	if err != nil {
		return err
	}
	identities, err := r.identities(record)
	if err != nil {
		return err
	}
	t := op.table()
	op.at, op.reverses = "the earlier set", &reversal{c, identities, record.Ability == resource.Delete}
	read, err := decode(r.reads.Context(), t.Schema, reflect.New(t.Type).Interface(), c.Read)
	if err != nil {
		return err
	}
	if op.restores() && (t.Schema.BeforeDelete || t.Schema.AfterDelete) {
		op.notes = []string{"Only these records come back. What the application did to others " +
			"when they were deleted is not taken back."}
	}
	var named []int
	for _, name := range c.Named {
		if f := t.Spec.Field(name); f == nil || !f.Updatable {
			return cannotUndo("a field that it set can no longer be updated")
		}
		i := t.Index(name)
		if named = append(named, i); slices.Contains(read.columns, t.Stored(i)) {
			v := t.Read[i](read.record)
			none := t.Columns[i].Settle(v).Form() == value.Null || op.empties(t.Stored(i))
			op.edits = append(op.edits, edit{field: &t.Spec.Fields[i], index: i, value: v, clears: none})
		}
	}
	if op.access.Admit(named) != nil {
		return cannotUndo("it set a restricted field that is not revealed to you")
	}
	links, err := r.tool.reversedLinks(record, c)
	if err != nil {
		return err
	}
	k, err := readKey(t.Spec, record.Key)
	if err != nil {
		return cannotUndo("its records now have another key")
	}
	r.planned = append(r.planned, mutation{operation: op, key: k})
	return op.place(r.admit(op, links))
}

// identities follows a record that is known only by its values through the later changes
// that found it as an earlier one had left it.
func (r *run) identities(record storedRecord) ([]string, error) {
	known := []string{record.Identity}
	if record.Found == "" {
		return known, nil
	}
	const since = "SELECT detail, '' FROM agentkit_change_records " +
		"WHERE resource = ? AND record_key = ? AND made_at > ? ORDER BY made_at"
	err := r.tool.Ledger.db.Each(r.reads.Context(), func(rows *sql.Rows) error {
		later, err := scanRecord(rows)
		if slices.Contains(known, later.Found) {
			known = append(known, later.Identity)
		}
		return err
	}, since, record.Resource, name(keyText(record.Key)), store.Micros(r.undoes.Time))
	return known, err
}

// empties reports whether the operation is an undo that puts a NULL back in a column.
func (op *operation) empties(f *schema.Field) bool {
	if op.reverses == nil {
		return false
	}
	was, restored := op.reverses.Was[f.DBName]
	return restored && was == ""
}

func (t *Tool) reversedLinks(record storedRecord, c *copies) (links []link, _ error) {
	for i, l := range record.Links {
		relation := t.relation(l.Relation)
		if !slices.Contains(offer.Links(t.spec, resource.Update), relation) {
			return nil, cannotUndo("a relation that it changed can no longer be updated")
		}
		k, err := readKey(t.Source.Included()[relation].Spec, l.Target.Key)
		if err != nil {
			return nil, cannotUndo("its links now have another key")
		}
		k.at = "a link in " + l.Relation
		reverses := &reversal{copies: &c.Joins[i], identities: []string{l.Target.Identity}}
		links = append(links, link{relation: relation, adds: !l.Added, key: k, reverses: reverses})
	}
	return links, nil
}

// restores reports whether the operation lifts a soft delete.
func (op *operation) restores() bool { return op.reverses != nil && op.reverses.restores }

// reader returns the access that finds the operation's record.
func (op *operation) reader() *query.Access {
	if op.restores() {
		return op.access.WithDeleted()
	}
	return op.access
}

// loadReversal fails unless the record still holds what the change wrote, and then readies
// the values that it replaced.
func (m *mutation) loadReversal() (err error) {
	if m.reverses == nil {
		return nil
	}
	s, c := m.schema(), m.reverses
	if m.preset, err = decode(m.context(), s, m.stored, c.Read); err != nil {
		return err
	}
	now, err := m.copy(m.preset.columns)
	if err != nil {
		return err
	}
	for _, f := range m.preset.columns {
		if i := m.table().Exposes(f); now[f.DBName].short() == c.Wrote[f.DBName] {
			continue
		} else if i >= 0 && m.access.Shows(i) {
			return changedSince(m.tool.spec.Fields[i].Name)
		}
		return changedSince("the record")
	}
	if c.restores { // its time of deletion has told it from any other record
		return nil
	}
	return c.recognise(s, m.stored, "the record")
}

// recognise fails unless the record is the one that the change was about, and no later one
// with the same key.
func (c *reversal) recognise(s *schema.Schema, record table.Record, what string) error {
	if slices.Contains(c.identities, identityOf(s, record)) {
		return nil
	} else if createdAt(s, record) != nil {
		return cannotUndo(what + " is gone, and another has its key now")
	}
	return cannotUndo(what + " has changed since, and without a CreatedAt cannot be told from another " +
		"that has taken its key; make the change by hand")
}

// checkReversal fails if an undo would link to another record than the one that was unlinked,
// or remove a join row that has been edited since.
func (l *link) checkReversal() error {
	if l.reverses == nil {
		return nil
	} else if l.adds {
		return l.reverses.recognise(l.target.Table().Schema, l.found, "the target of "+l.key.at)
	}
	now, err := l.copy()
	if err != nil {
		return err
	}
	edited := len(l.rows) > 1
	for name, wrote := range l.reverses.Wrote {
		edited = edited || now[name] != wrote && !advances(l.model.FieldsByDBName[name])
	}
	if edited {
		return changedSince(l.name())
	}
	return nil
}

// restore makes an undo's statement store the copies as they are, since a hook would hash a
// hash again. A column that the permit has set anew is left to it.
func (m *mutation) restore(q *gorm.DB, set setColumns) (_ setColumns, err error) {
	if m.reverses == nil {
		return set, nil
	} else if set == nil {
		set = setColumns{}
	}
	for _, f := range m.preset.columns {
		if differs(m.preset.record, m.checked, f) {
			continue
		} else if set[f], err = m.reverses.Was[f.DBName].putBack(m.table().Column(f)); err != nil {
			return nil, err
		}
	}
	if m.restores() {
		table.LiftSoftDelete(q.Statement)
		q.Statement.AddClause(clause.Where{Exprs: []clause.Expression{isDeleted(table.DeletionMark(m.schema()))}})
	}
	return set, nil
}

// restore corrects a join row that an undo has created, where its Go type or a hook has
// stored something else than the copy. The row keeps its new key, and what the permit gave it.
func (l *link) restore() error {
	if l.reverses == nil {
		return nil
	}
	now, err := l.copy()
	if err != nil {
		return err
	}
	var set clause.Set
	for _, name := range slices.Sorted(maps.Keys(l.reverses.Was)) {
		was, column, f, j := l.reverses.Was[name], l.columns[name], l.model.FieldsByDBName[name], l.through
		switch {
		case column == nil:
			return errNoColumn
		case was == now[name], column.Rules.Counter, column.Rules.Generated:
		case f != nil && (f.PrimaryKey || j != nil && differs(j.preset.record, j.checked, f)):
		default:
			v, err := was.putBack(column)
			if set = append(set, clause.Assignment{Column: clause.Column{Name: name}, Value: v}); err != nil {
				return err
			}
		}
	}
	if set == nil {
		return nil
	}
	return l.bare().Clauses(set).UpdateColumns(map[string]any{}).Error
}

// markUndone lets one undo of a change through, on any replica.
func (l *Ledger) markUndone(tx *gorm.DB, c *Change, by string) error {
	const mark = "UPDATE agentkit_changes SET undone_by = ?" + byKey + " AND id = ? AND undone_by = ''"
	n, err := l.db.In(tx).Exec(tx.Statement.Context, mark, by, name(c.Subject), name(c.RequestID), c.ID)
	if err == nil && n == 0 {
		return cannotUndo(alreadyUndone)
	}
	return err
}
