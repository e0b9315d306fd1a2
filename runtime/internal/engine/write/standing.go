package write

import (
	"bytes"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// Open reports whether the change is yet to be applied, and so can still be rejected.
func (c Change) Open() bool { return c.Status == Waiting || c.Status == Approved }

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
