// Package render prints to a terminal. Whatever it is given stays text: no row,
// name or query can move the cursor or forge a line.
package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// Time returns t to the second in UTC, or "" for the zero time.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// JSON prints one indented value.
func JSON(w io.Writer, value any) error {
	e := encoder(w)
	e.SetIndent("", "  ")
	return e.Encode(value)
}

// Line prints a value as a line of JSON.
func Line(w io.Writer, value any) error { return encoder(w).Encode(value) }

func encoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(printable.JSONWriter(w))
	e.SetEscapeHTML(false)
	return e
}

// A List is rows that are aligned under a heading, or lines of JSON.
type List struct {
	w       io.Writer
	asJSON  bool
	heading []string
	rows    [][]string
	err     error
}

// NewList returns an empty list, which may have no heading.
func NewList(w io.Writer, asJSON bool, heading ...string) *List {
	return &List{w: w, asJSON: asJSON, heading: heading}
}

// Add adds an item in both of its forms. An empty cell shows as a dash.
func (l *List) Add(value any, cells ...string) {
	if !l.asJSON {
		l.rows = append(l.rows, cells)
	} else if l.err == nil {
		l.err = Line(l.w, value)
	}
}

// Close ends the list. An empty one is no output as JSON, and otherwise ifEmpty.
func (l *List) Close(ifEmpty string) error {
	switch {
	case l.asJSON, l.rows == nil && ifEmpty == "":
		return l.err
	case l.rows == nil:
		_, err := fmt.Fprintln(l.w, ifEmpty)
		return err
	case l.heading != nil:
		l.rows = slices.Insert(l.rows, 0, l.heading)
	}
	table := tabwriter.NewWriter(l.w, 0, 0, 2, ' ', 0)
	for _, cells := range l.rows {
		for i, cell := range cells {
			cells[i] = cmp.Or(printable.Text(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
