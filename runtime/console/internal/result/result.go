// Package result lays a tool's result out as a table, and compares two of them.
package result

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A View is a result, ready to show.
type View struct {
	// Table is nil for a result that is not rows, a row or an object.
	Table *Table
	// Text is a proxied tool's text content.
	Text string
	JSON string

	// whole is all that the caller was told, but for cursors, which differ by design.
	whole string
}

// A Table is some rows, and what the result says about them.
type Table struct {
	Columns []Column
	Rows    []Row
	// Record is true if there is at most one row, best shown a field a line.
	Record bool
	// Facts are the result's other members, but for its note and cursor.
	Facts        []Fact
	Note, Cursor string

	// Ended is true if the result ended before this page, so its facts are old.
	Ended bool

	// earlier counts the rows that came on earlier pages, and deniedEarlier the
	// records that were withheld from them.
	earlier, deniedEarlier int
}

// Page returns the rows of the last page.
func (t *Table) Page() []Row { return t.Rows[t.earlier:] }

// A Column is a field. Alone is true if the other caller's rows lack it.
type Column struct {
	Name  string
	Alone bool
}

// A Row has a cell for each column. Alone is true if the other caller lacks it.
type Row struct {
	Cells []Cell
	Alone bool

	members ordered.Object
}

// A Cell is one value.
type Cell struct {
	// Kind is "text", "long", "number", "null", "absent", "json" or "table".
	Kind, Text string
	Table      *Table
	// Differs is true if the other caller's row has something else here.
	Differs bool
}

// A Fact is a member such as denied or truncated.
type Fact struct{ Name, Value string }

// maxDepth is how far tables nest.
const maxDepth = 2

// maxColumns keeps rows that share no fields from making a vast, empty table.
const maxColumns = 200

// New lays out a result, after the earlier pages of the same call. Its numbers
// keep their digits.
func New(result json.RawMessage, earlier ...json.RawMessage) *View {
	view := &View{Table: tableOf(result, 0), JSON: Indent(result)}
	var rows []ordered.Object
	for _, page := range earlier {
		top, _ := ordered.Parse(page)
		more, _ := rowsOf(top.Get("rows"))
		rows, view.whole = append(rows, more...), view.whole+withoutCursor(page)
		if denied, err := strconv.Atoi(string(top.Get("denied"))); err == nil && view.Table != nil {
			view.Table.deniedEarlier += denied
		}
	}
	view.whole += withoutCursor(result)
	if view.Table != nil && len(rows) > 0 {
		view.Table.prepend(rows)
	}
	return view
}

// Cursor returns a result's next_cursor, if it has one.
func Cursor(result json.RawMessage) string {
	top, _ := ordered.Parse(result)
	if cursor := top.Get("next_cursor"); bytes.HasPrefix(cursor, []byte{'"'}) {
		return ordered.Text(cursor)
	}
	return ""
}

func withoutCursor(result json.RawMessage) string {
	if top, ok := ordered.Parse(result); ok && Cursor(result) != "" {
		result = top.With("next_cursor", ordered.Quote("more")).JSON()
	}
	return Indent(result)
}

func (t *Table) prepend(rows []ordered.Object) {
	earlier := len(rows)
	for _, row := range t.Rows {
		rows = append(rows, row.members)
	}
	if all := newTable(rows, 0); all != nil {
		t.Columns, t.Rows, t.earlier = all.Columns, all.Rows, earlier
	}
}

// Labels returns the columns that say what a row of a query is about: id if there is
// one, and otherwise those that hold text.
func (v *View) Labels() (names []string) {
	if v.Table == nil || v.Table.Record {
		return nil
	} else if v.Table.has("id") {
		return []string{"id"}
	}
	for i, column := range v.Table.Columns {
		if slices.ContainsFunc(v.Table.Rows, func(r Row) bool { return r.Cells[i].Kind == "text" || r.Cells[i].Kind == "long" }) {
			names = append(names, column.Name)
		}
	}
	return names
}

// End leaves the page empty, for a result that ended on an earlier one.
func (v *View) End() {
	if v.Table != nil {
		v.Table.earlier, v.Table.Ended = len(v.Table.Rows), true
	}
}

// NewWhole lays out a whole MCP tool result, by its structured content or else
// its text.
func NewWhole(result json.RawMessage) *View {
	var whole struct {
		StructuredContent json.RawMessage
		Content           []struct{ Text string }
	}
	_ = json.Unmarshal(result, &whole) // the JSON view shows whatever this misses
	view := &View{Table: tableOf(whole.StructuredContent, 0), JSON: Indent(result), whole: Indent(result)}
	for _, content := range whole.Content {
		if view.Table == nil {
			view.Text = strings.TrimSpace(view.Text + "\n\n" + content.Text)
		}
	}
	return view
}

// Indent returns JSON with a member a line.
func Indent(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, value, "", "  ") != nil {
		return string(value)
	}
	return out.String()
}

func tableOf(value json.RawMessage, depth int) *Table {
	if rows, ok := rowsOf(value); ok {
		return newTable(rows, depth)
	}
	top, ok := ordered.Parse(value)
	if !ok {
		return nil
	}
	main, record := "rows", false
	rows, ok := rowsOf(top.Get(main))
	if row, isRow := ordered.Parse(top.Get("row")); !ok && isRow {
		main, record, rows = "row", true, []ordered.Object{row}
	} else if !ok && string(top.Get("row")) == "null" {
		main, record, rows = "row", true, nil
	} else if !ok {
		record, rows, top = true, []ordered.Object{top}, nil
	}
	t := newTable(rows, depth)
	if t != nil {
		t.Record = record
		t.addFacts(top.With(main, nil))
	}
	return t
}

func rowsOf(value json.RawMessage) (rows []ordered.Object, ok bool) {
	if !bytes.HasPrefix(value, []byte{'['}) || json.Unmarshal(value, &rows) != nil {
		return nil, false
	}
	return rows, true
}

func (t *Table) addFacts(members ordered.Object) {
	for _, m := range members {
		switch text := ordered.Text(m.Value); {
		case text == "null" || m.Name == "truncated" && text == "false":
		case m.Name == "note":
			t.Note = text
		case m.Name == "next_cursor":
			t.Cursor = text
		default:
			t.Facts = append(t.Facts, Fact{m.Name, text})
		}
	}
}

func newTable(rows []ordered.Object, depth int) *Table {
	t := new(Table)
	for _, row := range rows {
		for _, m := range row {
			if !t.has(m.Name) {
				t.Columns = append(t.Columns, Column{Name: m.Name})
			}
			if len(t.Columns) > maxColumns {
				return nil
			}
		}
	}
	for _, members := range rows {
		row := Row{members: members}
		for _, column := range t.Columns {
			row.Cells = append(row.Cells, cellOf(members.Get(column.Name), depth))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (t *Table) has(name string) bool { return t.column(name) >= 0 }

func (t *Table) column(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

func cellOf(value json.RawMessage, depth int) Cell {
	const longText = 28
	text := ordered.Text(value)
	switch {
	case len(value) == 0:
		return Cell{Kind: "absent"}
	case value[0] == '"' && len(text) > longText:
		return Cell{Kind: "long", Text: text}
	case value[0] == '"':
		return Cell{Kind: "text", Text: text}
	case value[0] == 'n':
		return Cell{Kind: "null", Text: text}
	case value[0] != '{' && value[0] != '[':
		return Cell{Kind: "number", Text: text}
	case depth < maxDepth:
		if t := tableOf(value, depth+1); t != nil {
			return Cell{Kind: "table", Table: t}
		}
	}
	return Cell{Kind: "json", Text: text}
}
