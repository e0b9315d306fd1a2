package query

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// The notes are fixed, so that none tells more than that it applies.
const (
	missing          = `{"row":null,"note":"No such record, or you may not view it."}`
	noteUncounted    = "Records that you may not view are left out uncounted."
	noteBudget       = "The scan budget ran out, so more rows may match; continue with next_cursor, or narrow the filter."
	noteNestedBudget = "The scan budget ran out, so more rows may exist; ask for fewer rows or includes."
	noteUnfinished   = "The scan budget ran out, so an included record may be null though it exists; ask for fewer rows."
	noteSize         = "Cut to fit the result size; continue with next_cursor, or ask for fewer fields."
	noteHidden       = "Related records that you may not view count as absent, so a record said to have none may have some."
	noteGroups       = "More groups exist; narrow the filter, or sort so that those you need come first."

	errTooLarge core.PublicError = "one row is larger than a result may be; ask for fewer fields or includes"
)

func when(applies bool, note string) string {
	if applies {
		return note
	}
	return ""
}

func appendNote(out []byte, notes ...string) []byte {
	if notes = slices.DeleteFunc(notes, func(n string) bool { return n == "" }); len(notes) == 0 {
		return out
	}
	return jsonx.AppendString(append(out, `,"note":`...), strings.Join(notes, " "))
}

// notes returns the notes that follow from the request, and from whether anything matched.
func (p *plan) notes(empty bool) []string {
	r := p.request
	notes := slices.Clip(r.Notes)
	if empty && r.NoteIfEmpty != "" {
		notes = append(notes, r.NoteIfEmpty)
	}
	if r.Filter.Contains(func(node *arguments.Filter) bool {
		return node.Kind == arguments.None && p.relation(node.Relation).target.mayHide()
	}) {
		notes = append(notes, noteHidden)
	}
	return notes
}

// mayHide reports whether a scope, a check or a tenancy plugin may keep records from the caller.
func (a *Access) mayHide() bool { return len(a.scope) > 0 || a.check != nil || a.session.HasPlugins() }

// finish closes the result.
func (w *writer) finish(notes ...string) {
	w.End(slices.Concat(w.notes, notes, []string{when(w.written.unfinished, noteUnfinished)})...)
}

func (w *writer) result() []byte {
	w.access.call.tally.Returned += w.written.returned
	w.access.call.tally.Refused += w.written.refused
	w.access.call.tally.Records = append(w.access.call.tally.Records, w.written.names...)
	return w.Out
}

// bytesPerField is a guess that spares most results from growing their buffer.
const bytesPerField = 32

func (w *writer) start(opening string, rows int) {
	if w.Out == nil {
		w.Out = make([]byte, 0, min(rows*len(w.fields)*bytesPerField+128, w.limits.ResultBytes))
	}
	w.Start(opening)
	w.written = written{}
	if w.access.call.tally.Keys {
		w.written.names = make([]byte, 0, rows*(len(w.access.source.prefix)+8))
	}
}

// one writes a get's result, whole if it fits.
func (w *writer) one(row visible) ([]byte, error) {
	w.chars = w.limits.ResultBytes
	for {
		w.start(`{"row":`, 1)
		if err := w.row(row); err != nil {
			return nil, err
		}
		if w.finish(); len(w.Out) <= w.limits.ResultBytes {
			return w.result(), nil
		}
		if !w.shrink(row) {
			return nil, errTooLarge
		}
	}
}

// shrink gives up part of a row that is too large by itself: text down to a
// list's length, then included rows, and then the rest of the text.
func (w *writer) shrink(row visible) bool {
	const fewestChars = 16
	longest := 0
	for i, p := range row.related {
		if w.includes[i].spec.Many {
			longest = max(longest, min(len(p.rows), w.nested))
		}
	}
	switch {
	case w.chars > w.limits.FieldChars:
		w.chars = max(w.chars*7/8, w.limits.FieldChars)
	case longest > 0:
		w.nested = longest * 3 / 4
	case w.chars > fewestChars:
		w.chars, w.Items = w.chars/2, w.Items/2
	default:
		return false
	}
	return true
}

// list writes as many rows as fit, and at least one, so that paging goes on.
// End is called once the page has its final length.
func (w *writer) list(p *page, end func() (pageEnd, error)) ([]byte, error) {
	whole := len(p.rows)
	for {
		w.start(`{"rows":[`, len(p.rows))
		fit, err := w.rows(p.rows)
		if err != nil {
			return nil, err
		}
		if fit == len(p.rows) {
			e, err := end()
			if err != nil {
				return nil, err
			}
			w.end(e, when(p.spent, noteBudget), when(fit < whole, noteSize))
			if len(w.Out) <= w.limits.ResultBytes {
				w.written.refused += p.refused
				return w.result(), nil
			}
			fit--
		}
		if len(p.rows) > 1 {
			p.cut(max(fit, 1))
		} else if len(p.rows) == 0 || !w.shrink(p.rows[0]) {
			return nil, errTooLarge
		}
	}
}

// rows returns how many of the rows fit.
func (w *writer) rows(rows []visible) (int, error) {
	for i, row := range rows {
		if i > 0 {
			w.Out = append(w.Out, ',')
		}
		if err := w.row(row); err != nil || len(w.Out) > w.limits.ResultBytes {
			return i, err
		}
	}
	return len(rows), nil
}

func (w *writer) end(e pageEnd, notes ...string) {
	w.Out = appendEnd(w.Out, e.counted, e.denied, e.truncated)
	if e.cursor != "" {
		w.Out = append(append(append(w.Out, `,"next_cursor":"`...), e.cursor...), '"')
	}
	w.finish(append([]string{when(!e.counted, noteUncounted)}, notes...)...)
}
