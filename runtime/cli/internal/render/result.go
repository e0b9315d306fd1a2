package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

const cellChars = 60

// Result prints a tool's result: "rows" as a table, "row" as a field a line, and
// then the other members. Any other shape is indented JSON.
func Result(w io.Writer, result json.RawMessage) error {
	top := members(result)
	i := slices.IndexFunc(top, func(m member) bool { return m.name == "rows" || m.name == "row" })
	if i < 0 {
		return JSON(w, result)
	}
	var (
		rows []json.RawMessage
		err  error
	)
	switch main := top[i]; {
	case main.name == "row" && (main.value[0] == '{' || main.value[0] == 'n'):
		table := NewTable(w)
		for _, m := range members(main.value) {
			table.Row(m.name, cell(m.value))
		}
		err = table.Close("No row.")
	case json.Unmarshal(main.value, &rows) == nil && !slices.ContainsFunc(rows, func(row json.RawMessage) bool { return row[0] != '{' }):
		err = printRows(w, rows)
	default:
		return JSON(w, result)
	}
	gap := "\n"
	for _, m := range slices.Delete(top, i, i+1) {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s: %s\n", gap, Text(m.name), Text(cell(m.value)))
			gap = ""
		}
	}
	return err
}

func printRows(w io.Writer, rows []json.RawMessage) error {
	var columns, heading []string
	cells := make([]map[string]string, len(rows))
	for i, row := range rows {
		cells[i] = map[string]string{}
		for _, m := range members(row) {
			if cells[i][m.name] = Cut(cell(m.value), cellChars); !slices.Contains(columns, m.name) {
				columns, heading = append(columns, m.name), append(heading, strings.ToUpper(m.name))
			}
		}
	}
	table := NewTable(w, heading...)
	for _, row := range cells {
		line := make([]string, len(columns))
		for i, name := range columns {
			line[i] = row[name]
		}
		table.Row(line...)
	}
	return table.Close("No rows.")
}

type member struct {
	name  string
	value json.RawMessage
}

// members returns an object's members in their order, and none of any other value.
func members(value json.RawMessage) []member {
	d := json.NewDecoder(bytes.NewReader(value))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil
	}
	var all []member
	for d.More() {
		key, _ := d.Token()
		m := member{name: fmt.Sprint(key)}
		if d.Decode(&m.value) != nil {
			return nil
		}
		all = append(all, m)
	}
	return all
}

func cell(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
