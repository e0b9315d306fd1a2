package write

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A result is what the agent is told of one record, before its grant has had its say on
// the fields. Row is nil unless a get would give the record.
type result struct {
	access       *query.Access
	record       table.Record
	row, changed []FieldChange
	// beyond has the links and a restore, as they print.
	beyond []FieldChange
}

// These stand in for a number of characters, once no text fits.
const (
	keysOnly  = 0
	noResults = -1
)

// mostEchoed is how many records a result repeats whole. More would only fill the agent's context.
const mostEchoed = 10

// outcome cannot fail, since the change may have been committed.
func (a *attempt) outcome() *Outcome {
	out, c, limits := &Outcome{Change: a.change}, a.change, a.call.Limits
	notes, link := slices.Concat(a.notes, a.main.notes), ""
	switch c.Status {
	case Waiting:
		a.tool.Ledger.name(c)
		for _, record := range c.records { // which hold only what this caller was shown
			c.Records = append(c.Records, record.view())
		}
		out.Waiting, out.Question, link = c, c.ID+" "+c.RequestID, a.tool.Ledger.Link(c.ID)
		notes = append(notes, howToApprove(c, link))
	case Rejected:
		notes = []string{"A person rejected this change, and nothing was changed."}
	default:
	}
	for _, r := range a.results {
		if r.row != nil {
			a.call.Report.Returned++
			r.access.NoteRead(r.record)
		}
	}
	for _, m := range a.mutations {
		for _, l := range m.relinks {
			l.target.NoteRead(l.found)
		}
	}
	// Text gives way first, then all but the keys, and at last the results.
	brief := len(a.results) > mostEchoed
	if brief {
		notes = append(notes, "With so many records, each row has only its key.")
	}
	w := &writer{brief: brief, Printer: query.Printer{Out: make([]byte, 0, 1024), Items: limits.ListItems}}
	for _, w.chars = range []int{limits.ResultBytes, limits.FieldChars, 200, 16, keysOnly, noResults} {
		if w.change(a, link, notes) {
			break
		}
	}
	out.Result = w.Out
	return out
}

func howToApprove(c *Change, link string) string {
	how := "Ask the user to open approval_url and approve it"
	if link == "" {
		how = "Ask the user to approve it; a person does that with the application's command approvals approve " + c.ID
	}
	return "Nothing has changed yet. " + how + " (before " + c.Expires.UTC().Format(time.RFC3339) +
		"). Then repeat this call with the same arguments and this request_id."
}

type writer struct {
	query.Printer
	// chars bounds a field's text, unless it is keysOnly or noResults.
	chars int
	// brief cuts each row to its key, and keeps what changed.
	brief bool
}

// change writes the whole result, and reports whether it fits.
func (w *writer) change(a *attempt, link string, notes []string) bool {
	c, most := a.change, a.call.Limits.ResultBytes
	w.Start(`{"status":"` + string(c.Status) + `"`)
	w.text("request_id", c.RequestID)
	if w.chars != noResults && a.results != nil {
		w.Out = append(w.Out, `,"results":[`...)
		for i, r := range a.results {
			w.comma(i)
			if w.Out = append(w.Out, '{'); r.access != a.main.access {
				w.Out = append(jsonx.AppendString(append(w.Out, `"resource":`...), r.access.Table().Spec.ID()), ',')
			}
			if w.record(r, c.Status); len(w.Out) > most {
				return false
			}
		}
		w.Out = append(w.Out, ']')
	}
	if c.Status == Applied {
		w.text("change", c.ID)
	}
	w.text("approval_url", link)
	if c.Status != Rejected && (w.chars <= keysOnly || a.results == nil) {
		notes = append(slices.Clip(notes), "The records are too large for one result; read them with another call.")
	}
	w.End(notes...)
	return len(w.Out) <= most
}

func (w *writer) text(name, text string) {
	if text != "" {
		w.Out = jsonx.AppendString(append(w.Out, `,"`+name+`":`...), text)
	}
}

func (w *writer) comma(i int) {
	if i > 0 {
		w.Out = append(w.Out, ',')
	}
}

// record shows nothing of a stored record that the caller cannot get.
func (w *writer) record(r result, status Status) {
	spec, row, changes := r.access.Table().Spec, shown(r.access, r.row), shown(r.access, r.changed)
	changes = append(changes, r.beyond...)
	if r.row == nil && status == Applied || w.chars == keysOnly {
		changes = nil
	}
	if w.chars == keysOnly || w.brief {
		row = slices.DeleteFunc(row, func(f FieldChange) bool { return !slices.Contains(spec.Key, f.Name) })
	}
	if w.Out = append(w.Out, `"row":`...); r.row == nil {
		w.Out = append(w.Out, "null"...)
	} else {
		w.object(row, func(f FieldChange) { w.value(spec, f.Name, f.From) })
	}
	w.Out = append(w.Out, `,"changed":`...)
	w.object(changes, func(f FieldChange) {
		w.Out = append(w.Out, `{"from":`...)
		w.value(spec, f.Name, f.From)
		w.Out = append(w.Out, `,"to":`...)
		w.value(spec, f.Name, f.To)
		w.Out = append(w.Out, '}')
	})
	w.Out = append(w.Out, '}')
}

func (w *writer) object(fields []FieldChange, value func(FieldChange)) {
	w.Out = append(w.Out, '{')
	for i, f := range fields {
		w.comma(i)
		w.Out = append(jsonx.AppendString(w.Out, f.Name), ':')
		value(f)
	}
	w.Out = append(w.Out, '}')
}

// value clips a field as a read does.
func (w *writer) value(spec *resource.Spec, name string, raw json.RawMessage) {
	if spec.Field(name) == nil { // a list of links, whose values are clipped already
		w.Out = append(w.Out, cmp.Or(string(raw), "null")...)
		return
	}
	f := *spec.Field(name)
	if !jsonx.Null(raw) && !f.List && (len(raw) <= w.chars || raw[0] != '"') {
		w.Out = append(w.Out, raw...)
		return
	}
	if f.Values != nil { // raw has the labels already, and like numbers they stay whole
		f.Values, f.Kind = nil, resource.Int
	}
	_ = w.Value(spec, &f, verbatim(raw), w.chars, "") // it has printed before
}

// verbatim returns a value that prints as raw.
func verbatim(raw json.RawMessage) value.Value {
	switch {
	case jsonx.Null(raw):
		return value.Value{}
	case raw[0] == '"':
		text, _ := jsonx.String(raw)
		return value.OfText(text)
	case raw[0] == 't', raw[0] == 'f':
		return value.OfBool(raw[0] == 't')
	case raw[0] != '[':
		return value.OfNumber(string(raw))
	}
	var items []value.Value
	for _, item := range jsonx.List(raw) {
		items = append(items, verbatim(item))
	}
	return value.OfList(items)
}
