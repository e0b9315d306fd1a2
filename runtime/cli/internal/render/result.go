package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

const cellChars = 60

// Result prints a tool's result: "rows" as a table, "row" as a field a line, and
// then the other members. Any other shape is indented JSON.
func Result(w io.Writer, result json.RawMessage) error {
	top := members(result)
	i := slices.IndexFunc(top, func(m jsonx.Member) bool { return m.Name == "rows" || m.Name == "row" })
	if i < 0 {
		return JSON(w, result)
	}
	var (
		rows []json.RawMessage
		err  error
	)
	switch main := top[i]; {
	case main.Name == "row" && (main.Value[0] == '{' || main.Value[0] == 'n'):
		table := NewList(w, false)
		for _, m := range members(main.Value) {
			table.Add(nil, m.Name, cell(m.Value))
		}
		err = table.Close("No row.")
	case json.Unmarshal(main.Value, &rows) == nil && !slices.ContainsFunc(rows, func(row json.RawMessage) bool { return row[0] != '{' }):
		err = printRows(w, rows)
	default:
		return JSON(w, result)
	}
	gap := "\n"
	for _, m := range slices.Delete(top, i, i+1) {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s: %s\n", gap, printable.Text(m.Name), printable.Text(cell(m.Value)))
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
			if cells[i][m.Name] = printable.Clip(cell(m.Value), cellChars); !slices.Contains(columns, m.Name) {
				columns, heading = append(columns, m.Name), append(heading, strings.ToUpper(m.Name))
			}
		}
	}
	table := NewList(w, false, heading...)
	for _, row := range cells {
		line := make([]string, len(columns))
		for i, name := range columns {
			line[i] = row[name]
		}
		table.Add(nil, line...)
	}
	return table.Close("No rows.")
}

// members returns none for a value that is no object.
func members(value json.RawMessage) []jsonx.Member {
	all, _ := jsonx.Ordered(value)
	return all
}

func cell(value json.RawMessage) string {
	if text, ok := jsonx.String(value); ok {
		return text
	}
	return string(value)
}
