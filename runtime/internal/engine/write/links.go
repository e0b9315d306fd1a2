package write

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A link adds one target to a record's many-to-many relation, or removes one.
type link struct {
	relation int
	adds     bool
	key      key
	// reverses is nil unless the link is part of an undo.
	reverses *reversal

	target *query.Access
	// join is the create or delete of the join model, if that is a resource with writes.
	join *operation

	// Load: found is the target, and shown its fields. Rows are the join rows to remove.
	found table.Record
	shown []FieldChange
	rows  []table.Record
	// columns are those of the join table that an undo must keep.
	columns table.Columns
	// Check: through is the mutation of join.
	through *mutation
}

// parseLinks reads link and unlink.
func (t *Tool) parseLinks(r *request) error {
	names := offer.IncludeNames(t.spec, offer.Links(t.spec, t.Ability))
	for _, verb := range []string{"link", "unlink"} {
		if jsonx.Absent(r.args[verb]) {
			continue
		}
		lists, err := jsonx.Members(r.args[verb])
		if err != nil {
			return invalid(`%s must be an object such as {%q: [keys]}`, verb, names[0])
		}
		for _, name := range slices.Sorted(maps.Keys(lists)) {
			if !slices.Contains(names, name) {
				return invalid("%s: %s", verb, arguments.Unknown("relation", name, names))
			} else if jsonx.Absent(lists[name]) {
				continue
			}
			relation, at := t.relation(name), verb+"."+name
			keys, err := parseKeys(t.Source.Included()[relation].Spec, lists[name], at, offer.MostLinks)
			if err != nil {
				return err
			}
			for _, k := range keys {
				if slices.ContainsFunc(r.links, func(l link) bool { return l.relation == relation && l.key.text == k.text }) {
					return invalid("%s is in link too", k.at)
				}
				r.links = append(r.links, link{relation: relation, adds: verb == "link", key: k})
			}
		}
	}
	return nil
}

// relation returns the index of the include with a name, or -1.
func (t *Tool) relation(name string) int {
	return slices.IndexFunc(t.spec.Includes, func(inc resource.Include) bool { return inc.Name == name })
}

// planLinks gets the grant of each link's target, and the permit of its join model.
func (r *run) planLinks(op *operation, links []link) (err error) {
	op.links = slices.Clone(links)
	for i := range op.links {
		l := &op.links[i]
		if l.target, err = op.access.Follow(l.relation); err != nil {
			return err
		} else if l.target.Elsewhere() {
			return errElsewhere
		}
		ability := resource.Delete
		if l.adds {
			ability = resource.Create
		}
		own, guarded := r.tool.Ledger.writeOfTable(op.table().Relations[l.relation].Through().Table, ability)
		if err = core.ErrForbidden; own != nil {
			l.join, err = r.authorized(own)
		}
		if guarded && errors.Is(err, core.ErrForbidden) {
			return core.Reword(core.ErrForbidden, fmt.Sprintf("%s: you may not %s such a link", l.key.at, ability))
		} else if guarded && err != nil {
			return err
		} else if guarded {
			l.join.isLink = true
		}
	}
	return nil
}

// loadLinks finds the targets, and leaves each mutation with the links that really change.
func (a *attempt) loadLinks() (err error) {
	targets, budget := map[[2]string]link{}, a.reads.NewLinkBudget()
	columns := map[*table.Relation]table.Columns{}
	for _, m := range a.mutations {
		m.relinks, m.linked = nil, nil
		for _, l := range m.links {
			name := [2]string{l.target.Table().Spec.ID(), l.key.text}
			if targets[name].found == nil {
				if err := l.find(); err != nil {
					return err
				}
				targets[name] = l
			}
			relation := m.table().Relations[l.relation]
			if _, known := columns[relation]; !known && m.stored != nil && m.tool.spec.Can(resource.Undo) {
				if columns[relation], err = m.access.JoinColumns(l.relation); err != nil {
					return err
				}
			}
			l.found, l.shown, l.columns = targets[name].found, targets[name].shown, columns[relation]
			if err := m.loadLink(l, budget); err != nil {
				return a.blame(m, err)
			}
		}
	}
	return nil
}

func (l *link) find() error {
	found, err := l.target.Held(func() (query.Target, error) { return l.target.Lookup(l.key.filter, query.NoLock) })
	if err != nil {
		return err
	} else if !found.Visible {
		return invalid("%s names no record that you may view%s", l.key.at, unchanged)
	}
	l.found = found.Row.Record
	l.shown, err = printRow(l.target.Table(), found.Row)
	return err
}

func (m *mutation) loadLink(l link, budget query.LinkBudget) (err error) {
	if _, loaded := m.linked[l.relation]; !loaded {
		var records []table.Record
		if m.stored != nil {
			if records, err = m.access.Linked(l.relation, m.stored, budget); err != nil {
				return err
			}
		}
		if m.linked == nil {
			m.linked = map[int][]table.Record{}
		}
		m.linked[l.relation] = records
	}
	if slices.ContainsFunc(m.linked[l.relation], l.leadsTo) == l.adds {
		if m.tool.Ability == resource.Undo {
			return changedSince(m.tool.spec.Includes[l.relation].Name)
		}
		return nil
	}
	if !l.adds {
		if l.rows, err = m.joinRows(&l); err != nil {
			return err
		}
	}
	if err := m.checkReversal(&l); err != nil {
		return err
	}
	m.relinks = append(m.relinks, &l)
	return nil
}

func (l *link) leadsTo(target table.Record) bool {
	return !slices.ContainsFunc(l.target.Table().Identifying(), func(f *schema.Field) bool { return differs(l.found, target, f) })
}

// joinModel is that of the join table's own resource, if it has one with writes.
func (op *operation) joinModel(l *link) *schema.Schema {
	if l.join != nil {
		return l.join.schema()
	}
	return op.table().Relations[l.relation].Through()
}

// joinRow returns a new row of the join table for the owner, and the columns that it has.
func (m *mutation) joinRow(l *link, owner table.Record) (row preset, err error) {
	s, ctx := m.joinModel(l), m.context()
	var earlier cells
	if l.reverses != nil {
		earlier = l.reverses.Read
	}
	if row, err = decode(ctx, s, reflect.New(s.ModelType).Interface(), earlier); err != nil {
		return row, err
	}
	pair, err := m.table().Relations[l.relation].Refer(ctx, s, row.record, owner, l.found)
	row.columns = append(row.columns, pair...)
	return row, err
}

// matching returns a handle on the rows of a join table that equal the record in the columns.
func matching(db *gorm.DB, s *schema.Schema, record table.Record, columns []*schema.Field) *gorm.DB {
	db = store.Primary(db).Table(s.Table)
	for _, f := range columns {
		v, _ := f.ValueOf(db.Statement.Context, reflect.ValueOf(record))
		db = db.Where(clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: f.DBName}, Value: v})
	}
	return db
}

// joinQuery returns a handle, without hooks, on the rows of a link of the stored record.
func (m *mutation) joinQuery(l *link) (*gorm.DB, error) {
	s, db := m.joinModel(l), m.access.DB().Session(&gorm.Session{SkipHooks: true})
	row := reflect.New(s.ModelType).Interface()
	pair, err := m.table().Relations[l.relation].Refer(db.Statement.Context, s, row, m.stored, l.found)
	return matching(db, s, row, pair).Model(reflect.New(s.ModelType).Interface()), err
}

// joinRows loads a link's rows as they are stored. A table without a key may have several.
func (m *mutation) joinRows(l *link) (rows []table.Record, _ error) {
	query, err := m.joinQuery(l)
	if err != nil {
		return nil, err
	}
	list := reflect.New(reflect.SliceOf(reflect.PointerTo(m.joinModel(l).ModelType)))
	if err := query.Find(list.Interface()).Error; err != nil {
		return nil, err
	}
	for _, row := range list.Elem().Seq2() {
		rows = append(rows, row.Interface())
	}
	if rows == nil {
		return nil, errUntouched
	}
	return rows, nil
}

// offerLinks gives the permit's records all the targets of each relation that the call names.
func (m *mutation) offerLinks(before table.Record) {
	for relation, linked := range m.linked {
		will := slices.Clone(linked)
		for _, l := range m.relinks {
			if l.relation == relation && l.adds {
				will = append(will, l.found)
			} else if l.relation == relation {
				will = slices.DeleteFunc(will, l.leadsTo)
			}
		}
		if setRelated(m.related(m.checked, relation), will); before != nil {
			setRelated(m.related(before, relation), linked)
		}
	}
}

// dropLinks takes the targets out of the saved record, or a hook that updates it afterwards
// would make GORM link them all again.
func (m *mutation) dropLinks() {
	for relation := range m.linked {
		m.related(m.saved, relation).SetZero()
	}
}

// checkLinks lets the grant and the permit of a join model judge its rows.
func (m *mutation) checkLinks() error {
	for _, l := range m.relinks {
		if l.join == nil {
			continue
		}
		l.through = &mutation{operation: l.join}
		err := m.loadJoin(l)
		if err == nil {
			err = l.through.check(nil)
		}
		if err != nil {
			return &Refused{Key: l.key.at, Err: err}
		}
		m.needsApproval = m.needsApproval || l.through.needsApproval
	}
	return nil
}

func (m *mutation) loadJoin(l *link) (err error) {
	j := l.through
	if l.adds {
		j.preset, err = m.joinRow(l, m.checked)
		return err
	}
	if j.pin, err = j.table().Pin(j.context(), table.Row{Record: l.rows[0]}); err != nil {
		return err
	}
	found, err := j.access.Reload(j.pin, false)
	if j.stored = found.Row.Record; err == nil && (!found.Visible || len(l.rows) > 1) {
		return errUntouched
	}
	return err
}

// applyLinks comes after the record is saved, since a new one has no key before.
func (m *mutation) applyLinks() error {
	for _, l := range m.relinks {
		apply := m.unlink
		if l.adds {
			apply = m.link
		}
		if err := apply(l); err != nil {
			return &Refused{Key: l.key.at, Err: cmp.Or(m.tool.Ledger.violation(err), err)}
		}
	}
	return nil
}

// link stores a join row. Soft-deleted rows give way only if they hold its key, or its place
// in a unique index, which the database is left to tell.
func (m *mutation) link(l *link) error {
	row, err := m.joinRow(l, m.saved)
	if err != nil {
		return err
	}
	s, db := m.joinModel(l), store.Primary(m.access.DB())
	stamp := deletionStamp(s)
	if stamp == nil {
		return m.insertJoin(l, row)
	}
	purge := func(columns []*schema.Field) *gorm.DB {
		dead := matching(db.Session(&gorm.Session{SkipHooks: true}), s, row.record, columns).Where(isDeleted(stamp[0]))
		return dead.Unscoped().Delete(reflect.New(s.ModelType).Interface())
	}
	blank := func(f *schema.Field) bool { return isZero(row.record, f) }
	if s.PrimaryFields != nil && !slices.ContainsFunc(s.PrimaryFields, blank) {
		if err := purge(s.PrimaryFields).Error; err != nil {
			return err
		}
	}
	if err := m.access.DB().SavePoint("agentkit_link").Error; err != nil {
		return err
	}
	taken := m.insertJoin(l, row)
	if taken == nil || m.table().Dialect.Violation(taken).Broke != dialect.Unique {
		return taken
	}
	pair, err := m.table().Relations[l.relation].Refer(db.Statement.Context, s, row.record, m.saved, l.found)
	if err != nil {
		return err
	}
	if err := m.access.DB().RollbackTo("agentkit_link").Error; err != nil {
		return err
	}
	// Of several such rows not all are in the way, so the refusal stands and brings them back.
	if purged := purge(pair); purged.Error != nil || purged.RowsAffected != 1 {
		return cmp.Or(purged.Error, taken)
	}
	return m.insertJoin(l, row)
}

func (m *mutation) insertJoin(l *link, row preset) (err error) {
	s, db := m.joinModel(l), store.Primary(m.access.DB())
	if j := l.through; j != nil {
		j.preset, j.defaulted = row, nil
		_, err = m.table().Relations[l.relation].Refer(db.Statement.Context, s, j.checked, m.saved, l.found)
		if err != nil {
			return err
		}
		err = j.apply()
	} else {
		err = touched(db.Table(s.Table).Omit(clause.Associations).Create(duplicate(s, row.record)), notDone)
	}
	if err != nil {
		return err
	}
	return m.restoreJoin(l)
}

func (m *mutation) unlink(l *link) error {
	if l.through != nil {
		return l.through.apply()
	}
	pair, err := m.joinRow(l, m.stored)
	if err != nil {
		return err
	}
	s := m.joinModel(l)
	rows := reflect.New(reflect.SliceOf(reflect.PointerTo(s.ModelType)))
	for _, row := range l.rows {
		rows.Elem().Set(reflect.Append(rows.Elem(), reflect.ValueOf(duplicate(s, row))))
	}
	result := matching(m.access.DB(), s, pair.record, pair.columns).Delete(rows.Interface())
	if result.Error == nil && result.RowsAffected != int64(len(l.rows)) {
		return errConflict
	}
	return result.Error
}

func notDone() (bool, error) { return false, nil }

// reloadLinks holds each new row of a join model to that model's own scope.
func (m *mutation) reloadLinks(approved bool) error {
	for _, l := range m.relinks {
		if l.through == nil || !l.adds {
			continue
		}
		found, _, err := l.through.reload()
		if err == nil {
			err = l.through.compare(found.Row.Record, approved)
		}
		if err != nil {
			return &Refused{Key: l.key.at, Err: err}
		}
	}
	return nil
}

// describeLinks returns the targets as the caller sees them.
func (m *mutation) describeLinks() (links []storedLink) {
	for _, l := range m.relinks {
		target := newRecord(l.target, l.found, l.found)
		target.Shown = clipped(shown(l.target, l.shown))
		links = append(links, storedLink{m.tool.spec.Includes[l.relation].Name, l.adds, target})
	}
	return links
}
