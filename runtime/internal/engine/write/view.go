package write

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Viewer is someone who looks at changes, with their present grants.
type Viewer struct {
	ledger  *Ledger
	reads   *query.Call
	subject string
	// operator is told where a record has no values to show, and which record it is.
	operator bool
	// refused has the resources of which the viewer can read no record.
	refused map[string]bool
}

// Viewer runs each of the caller's policies once at most.
func (l *Ledger) Viewer(ctx context.Context, caller policy.Caller, operator bool) *Viewer {
	reads := l.engine.Begin(ctx, caller, core.Limits{}, new(percall.Report))
	return &Viewer{ledger: l, reads: reads, subject: caller.Subject, operator: operator, refused: map[string]bool{}}
}

// View gives a change that [Ledger.Find] returned its records, without the values that
// the viewer could not read now.
func (v *Viewer) View(c *Change) error {
	if err := v.ledger.complete(v.reads.Context(), c); err != nil {
		return err
	}
	v.ledger.name(c)
	c.CannotUndo = v.ledger.whyNotUndone(c)
	records := c.records
	c.records, c.Records = nil, nil
	for _, record := range records {
		view, err := v.view(c, record)
		if err != nil {
			return err
		}
		c.Records, c.Withheld = append(c.Records, view), c.Withheld || view.Withheld
	}
	return nil
}

func (v *Viewer) view(c *Change, record storedRecord) (view RecordChange, _ error) {
	access, now, err := v.sees(c, record)
	if err != nil || access == nil {
		c.Inputs, view = nil, RecordChange{Resource: record.Resource, Ability: record.Ability, Withheld: true}
		if v.operator {
			view.Key = keyText(record.Key)
		}
		return view, err
	}
	seen, err := v.narrow(c, record, access, now)
	if err != nil {
		return view, err
	}
	view = seen.view()
	// That a hook changed a restricted field is itself not for its caller to know.
	fewer := len(seen.Changed)+len(seen.Links) < len(record.Changed)+len(record.Links)
	view.Withheld = fewer && (v.operator || c.Status != Applied)
	if now.Record != nil {
		view.Label = labelOf(access, now)
		c.Outdated = c.Outdated || v.outdated(c, record, access, now)
	}
	return view, nil
}

// narrow leaves a visible record with the fields and links that the viewer may see. A hook may have
// shown the writer what it masks for the viewer, so such a field stays only if they both read the same.
func (v *Viewer) narrow(c *Change, record storedRecord, access *query.Access, now table.Row) (_ storedRecord, err error) {
	if record.Links, err = v.links(c, record, access); err != nil {
		return record, err
	}
	record.Shown, record.Changed = shown(access, record.Shown), shown(access, record.Changed)
	// An undo that is yet to be applied proposes what the first writer read.
	proposesRead := record.Ability == resource.Undo && c.Status != Applied
	if c.Subject == v.subject && (!proposesRead || !v.operator) {
		return record, nil
	}
	masked, err := access.Masked(now)
	t := access.Table()
	tells := func(f FieldChange) bool {
		i := t.Index(f.Name)
		other := func(read FieldChange) bool { return read.From != nil && (now.Record == nil || !reads(t, i, now, read)) }
		return slices.Contains(masked, i) && !slices.Contains(t.Spec.Key, f.Name) &&
			(other(f) || (c.Status == Applied || proposesRead) && other(FieldChange{From: f.To}))
	}
	record.Shown, record.Changed = slices.DeleteFunc(record.Shown, tells), slices.DeleteFunc(record.Changed, tells)
	return record, err
}

// links returns those of a visible record's links whose targets the viewer may see.
func (v *Viewer) links(c *Change, record storedRecord, owner *query.Access) (links []storedLink, _ error) {
	for _, l := range record.Links {
		relation := slices.IndexFunc(owner.Table().Spec.Includes, func(inc resource.Include) bool { return inc.Name == l.Relation })
		target, now, err := v.sees(c, l.Target)
		if err != nil {
			return nil, err
		} else if target == nil || relation < 0 {
			continue
		} else if followed, _ := owner.Follow(relation); followed != target {
			continue
		}
		if l.Target, err = v.narrow(c, l.Target, target, now); err != nil {
			return nil, err
		}
		if links = append(links, l); now.Record != nil {
			target.NoteRead(now.Record)
		}
	}
	return links, nil
}

// sees returns the viewer's access to a record of a change, or nil if they may not see it.
// The row is the record as it is now, if it is still there.
//
// The grant can be asked only about the record that the table holds now. That settles it
// if it is known to be the same record. Otherwise, and if there is none, the grant must be
// one that shows whatever the writer saw, or the viewer must be the writer.
func (v *Viewer) sees(c *Change, record storedRecord) (_ *query.Access, now table.Row, _ error) {
	if v.refused[record.Resource] {
		return nil, now, nil
	}
	access, err := v.ledger.access(v.reads, record.Resource)
	if err != nil { // a policy may well fail for an operator whom the application does not know
		if v.refused[record.Resource] = true; !errors.Is(err, core.ErrForbidden) {
			v.ledger.engine.Log.DebugContext(v.reads.Context(), "agentkit: a change's values are withheld", "cause", redact.Error(err))
		}
		return nil, now, v.reads.Context().Err()
	}
	leave, err := v.reads.Join(store.Primary(access.DB())) // since a replica may lag
	if err != nil {
		return nil, now, err
	}
	defer leave()
	found, err := current(access, record, record.Restores && c.Status != Applied)
	if err == nil && !found.Visible && !c.Open() {
		if kept, err := softDeleted(access, record); err != nil || kept.Visible {
			return access, kept.Row, err
		}
	}
	if err != nil || !record.Absent && !found.Visible {
		return nil, now, err
	}
	deleted := record.Absent && record.Key != nil
	if c.Subject == v.subject && !deleted || found.Visible && same(access.Table().Schema, found.Row.Record, c, record) {
		return access, found.Row, nil
	}
	if scope, checked := scopeOf(access); !checked && (scope == "" || scope == record.Scope) {
		return access, found.Row, nil
	}
	return nil, now, nil
}

// access returns the caller's access to a resource that is written or linked in this database.
func (l *Ledger) access(reads *query.Call, id string) (*query.Access, error) {
	if l.sources[id] == nil {
		return nil, core.ErrForbidden
	}
	access, err := reads.Grant(l.sources[id])
	if err != nil {
		return nil, err
	} else if access.Elsewhere() {
		return nil, core.ErrForbidden
	}
	return access, reads.Connect()
}

// softDeleted returns the very record of a change, if a soft delete has left it in the table.
func softDeleted(access *query.Access, record storedRecord) (query.Target, error) {
	s := access.Table().Schema
	if record.Identity == "" || table.DeletionMark(s) == nil {
		return query.Target{}, nil
	}
	record.Absent = false
	found, err := current(access, record, true)
	if err != nil || !found.Visible || identityOf(s, found.Row.Record) != record.Identity {
		return query.Target{}, err
	}
	return found, nil
}

// current returns the record that now has the key of one in the ledger.
func current(access *query.Access, record storedRecord, deleted bool) (query.Target, error) {
	if deleted {
		access = access.WithDeleted()
	}
	k, err := readKey(access.Table().Spec, record.Key)
	if record.Absent || err != nil { // the resource may have another key by now
		return query.Target{}, nil //nolint:nilerr // such a record cannot be shown
	}
	return access.Lookup(k.filter, query.NoLock)
}

// scopeOf returns a digest that is equal for grants with the same conditions, and is
// empty for one without any. It also reports whether a check follows them.
func scopeOf(access *query.Access) (scope string, checked bool) {
	conditions, checked := access.Conditions()
	if conditions == nil {
		return "", checked
	}
	return digest(conditions...), checked
}

// identityOf tells a record from a later one with the same key. It is a digest of the
// primary key and the time of creation. A record without such a time is known only by its
// values, and so only until it changes in more than its times of update and deletion.
func identityOf(s *schema.Schema, record table.Record) string {
	_, stamped := createdAt(s, record)
	var parts []string
	deletion := setByDelete(s, deletedAt, deletedID)
	for _, name := range slices.Sorted(slices.Values(s.DBNames)) {
		f := s.FieldsByDBName[name]
		v := held(record, f, false)
		passing := stamped || advances(f) || slices.Contains(deletion, f)
		if !v.IsValid() || v.IsZero() || passing && !f.PrimaryKey && f.AutoCreateTime == 0 {
			continue
		}
		stored, err := driver.DefaultParameterConverter.ConvertValue(v.Interface())
		if at, ok := stored.(time.Time); ok {
			stored = at.UnixMicro()
		} else if err != nil {
			text, _ := json.Marshal(v.Interface())
			stored = string(text)
		}
		parts = append(parts, name, fmt.Sprint(stored))
	}
	return digest(parts...)
}

// createdAt returns the time of creation that GORM gave a record, if it has one.
func createdAt(s *schema.Schema, record table.Record) (_ time.Time, stamped bool) {
	for _, f := range s.Fields {
		if v := held(record, f, false); f.AutoCreateTime != 0 && v.IsValid() && !v.IsZero() {
			stored, _ := driver.DefaultParameterConverter.ConvertValue(v.Interface())
			at, _ := stored.(time.Time)
			return at, true
		}
	}
	return time.Time{}, false
}

// same reports whether present is the record that the change was about. The first
// release stored no identity, so its changes disown only a record that is younger.
func same(s *schema.Schema, present table.Record, c *Change, record storedRecord) bool {
	if record.Identity != "" {
		return record.Identity == identityOf(s, present)
	}
	at, _ := createdAt(s, present)
	return !at.After(c.Time) || record.Ability == resource.Create && at.Sub(c.Time) < time.Minute
}
