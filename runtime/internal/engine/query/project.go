package query

import (
	"fmt"
	"math"
	"strconv"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A writer projects visible records into a result. It reads them only through the
// generated readers of the fields that the caller may see.
type writer struct {
	Printer
	access   *Access
	limits   core.Limits
	fields   []int
	includes []include
	// notes are those that do not depend on how many rows fit.
	notes []string

	// chars bounds a field's text, and nested the rows of an included list.
	chars, nested int
	// written has what the result says besides its rows, as of the last row.
	written written
}

type written struct {
	returned, refused int
	// names has the records' names for the audit, and included those that came through a relation.
	names    []byte
	included map[table.Record]bool
	// unfinished is true if a to-one include ran out of budget.
	unfinished bool
}

func (a *Access) writer(fields []int) *writer {
	limits := a.call.limits
	return &writer{
		Printer: Printer{Items: limits.ListItems},
		access:  a, limits: limits, fields: fields, chars: limits.FieldChars, nested: math.MaxInt,
	}
}

func (w *writer) row(row visible) error {
	w.Out = append(w.Out, '{')
	if err := w.record(w.access, w.fields, row.Row, ""); err != nil {
		return err
	}
	for i, inc := range w.includes {
		if i > 0 || len(w.fields) > 0 {
			w.Out = append(w.Out, ',')
		}
		w.Out = append(w.Out, label(inc.spec.Name)...)
		if err := w.related(inc, *row.related[i]); err != nil {
			return err
		}
	}
	w.Out = append(w.Out, '}')
	return nil
}

// record writes fields. Prefix names the relation that led to the record, if any.
func (w *writer) record(a *Access, fields []int, row table.Row, prefix string) error {
	w.written.returned++
	w.name(a, row.Record, prefix != "")
	chars := w.chars
	if prefix != "" {
		chars = min(chars, w.limits.FieldChars)
	}
	for n, i := range fields {
		if n > 0 {
			w.Out = append(w.Out, ',')
		}
		w.Out = append(w.Out, a.source.labels[i]...)
		if err := w.Value(a.source.Spec, &a.source.Spec.Fields[i], a.table.Value(i, row), chars, prefix); err != nil {
			return fmt.Errorf("printing %s: %w", a.describe(row), err)
		}
	}
	return nil
}

// name names a record for the audit. One that many rows include is named once.
func (w *writer) name(a *Access, record table.Record, included bool) {
	if included {
		if w.written.included[record] {
			return
		} else if w.written.included == nil {
			w.written.included = map[table.Record]bool{}
		}
		w.written.included[record] = true
	}
	w.written.names = a.appendName(w.written.names, record)
}

// related writes an include: a record or null, or else a list.
func (w *writer) related(inc include, p page) error {
	if inc.spec.Many && len(p.rows) > w.nested {
		p.cut(w.nested)
	}
	w.written.refused += p.refused
	if inc.spec.Many {
		return w.relatedList(inc, p)
	}
	if p.spent {
		w.written.unfinished = true
	}
	if len(p.rows) == 0 {
		w.Out = append(w.Out, "null"...)
		return nil
	}
	return w.relatedRecord(inc, p.rows[0].Row)
}

func (w *writer) relatedList(inc include, p page) error {
	w.Out = append(w.Out, `{"rows":[`...)
	for i, row := range p.rows {
		if i > 0 {
			w.Out = append(w.Out, ',')
		}
		if err := w.relatedRecord(inc, row.Row); err != nil {
			return err
		}
	}
	counted := inc.target.countsIncluded()
	w.Out = appendEnd(w.Out, counted, p.refused, p.more || p.spent)
	w.Out = append(appendNote(w.Out, when(!counted, noteUncounted), when(p.spent, noteNestedBudget)), '}')
	return nil
}

func (w *writer) relatedRecord(inc include, row table.Row) error {
	w.Out = append(w.Out, '{')
	err := w.record(inc.target, inc.fields, row, inc.spec.Name+".")
	w.Out = append(w.Out, '}')
	return err
}

// appendEnd closes a list's rows and says what they leave out.
func appendEnd(out []byte, counted bool, refused int, truncated bool) []byte {
	if out = append(out, ']'); counted {
		out = strconv.AppendInt(append(out, `,"denied":`...), int64(refused), 10)
	}
	return strconv.AppendBool(append(out, `,"truncated":`...), truncated)
}
