// Package result lays a tool's result out as a table, and compares two of them.
package result

import (
	"bytes"
	"encoding/json"
	"slices"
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
}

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
}

// A Fact is a member such as denied or truncated.
type Fact struct{ Name, Value string }

// maxColumns keeps rows that share no fields from making a vast, empty table.
const maxColumns = 200

// New lays out a result. Its numbers keep their digits.
func New(result json.RawMessage) *View {
	return &View{Table: tableOf(result, 0), JSON: Indent(result)}
}

// NewWhole lays out a whole MCP tool result, by its structured content or else
// its text.
func NewWhole(result json.RawMessage) *View {
	var whole struct {
		StructuredContent json.RawMessage
		Content           []struct{ Text string }
	}
	_ = json.Unmarshal(result, &whole) // the JSON view shows whatever this misses
	view := &View{Table: tableOf(whole.StructuredContent, 0), JSON: Indent(result)}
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
		t.addFacts(slices.DeleteFunc(top, func(m ordered.Member) bool { return m.Name == main }))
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

func (t *Table) has(name string) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

func cellOf(value json.RawMessage, depth int) Cell {
	const maxDepth, longText = 2, 28
	text := ordered.Text(value)
	switch {
	case value == nil:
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
