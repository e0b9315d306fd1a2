// Package render prints to a terminal. What it is given as a cell or as JSON stays text: no row,
// name or query can move the cursor or forge a line.
package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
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

// A List is rows that are aligned under a heading, or paragraphs, or lines of JSON.
type List struct {
	w       io.Writer
	table   *tabwriter.Writer
	asJSON  bool
	heading []string
	begun   bool
	err     error
}

// NewList returns an empty list, which may have no heading.
func NewList(w io.Writer, asJSON bool, heading ...string) *List {
	return &List{w: w, table: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), asJSON: asJSON, heading: heading}
}

// Add adds an item in both of its forms. An empty cell shows as a dash.
func (l *List) Add(value any, cells ...string) {
	if l.asJSON {
		l.err = cmp.Or(l.err, Line(l.w, value))
		return
	}
	if !l.begun && l.heading != nil {
		l.row(l.heading)
	}
	l.row(cells)
}

func (l *List) row(cells []string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(printable.Text(cell), "-")
	}
	l.print(l.table, strings.Join(cells, "\t"))
}

// AddParagraph adds an item that takes several lines, which the caller has made printable.
func (l *List) AddParagraph(value any, lines string) {
	switch {
	case l.asJSON:
		l.Add(value)
	case l.begun:
		l.print(l.w, "\n"+lines)
	default:
		l.print(l.w, lines)
	}
}

func (l *List) print(w io.Writer, text string) {
	_, err := fmt.Fprintln(w, text)
	l.begun, l.err = true, cmp.Or(l.err, err)
}

// Close ends the list. An empty one is no output as JSON, and otherwise ifEmpty.
func (l *List) Close(ifEmpty string) error {
	if !l.asJSON && !l.begun && ifEmpty != "" {
		l.print(l.w, ifEmpty)
	}
	return cmp.Or(l.err, l.table.Flush())
}
