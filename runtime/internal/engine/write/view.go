package write

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/printable"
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

// outdated reports whether a record of an open change differs from the copy that its caller
// was shown. It compares only the fields that the viewer gets, so it tells of no other.
func (v *Viewer) outdated(c *Change, record storedRecord, access *query.Access, now table.Row) bool {
	if !c.Open() || access.Masks() && c.Subject != v.subject { // a mask may differ by caller
		return false
	}
	t := access.Table()
	return slices.ContainsFunc(shown(access, record.Shown), func(was FieldChange) bool {
		i := t.Index(was.Name)
		return !followsClock(&t.Spec.Fields[i]) && !reads(t, i, now, was)
	})
}

// reads reports whether a row's field prints as the value in From, which may be clipped.
func reads(t *table.Table, field int, row table.Row, was FieldChange) bool {
	was, is := was.clipped(), FieldChange{From: printed(&t.Spec.Fields[field], t.Value(field, row))}.clipped()
	return was.Digest == is.Digest && bytes.Equal(was.From, is.From)
}

// labelOf returns the start of a record's name, title or subject, or else of its first
// free text.
func labelOf(access *query.Access, row table.Row) (label string) {
	const most = 80
	t := access.Table()
	for i, f := range t.Spec.Fields {
		if f.Kind != resource.String || f.Values != nil || !access.Shows(i) || slices.Contains(t.Spec.Key, f.Name) {
			continue
		}
		v := t.Value(i, row)
		if v.Form() == value.Text && (label == "" || f.Name == "name" || f.Name == "title" || f.Name == "subject") {
			label = printable.Clip(v.Text(), most)
		}
	}
	return label
}
