package result

import (
	"encoding/json"

	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A Write is the result of a generated write.
type Write struct {
	Status, RequestID, Note string
	Records                 []Record
}

// A Record is one that a write changes, or would.
type Record struct {
	// Label is empty for a record that has no key yet, or that is no longer visible.
	Label  string
	Fields []Edit
	// Remark stands in for the fields, if there are none.
	Remark string
}

// An Edit is one field before and after.
type Edit struct {
	Name     string
	From, To Cell
}

// NewWrite lays out a write's result. The key names its records.
func NewWrite(result json.RawMessage, key []string) *Write {
	top, _ := ordered.Parse(result)
	w := &Write{Status: ordered.Text(top.Get("status")), RequestID: ordered.Text(top.Get("request_id")), Note: ordered.Text(top.Get("note"))}
	records, _ := rowsOf(top.Get("results"))
	for _, record := range records {
		row, _ := ordered.Parse(record.Get("row"))
		fields, _ := ordered.Parse(record.Get("changed"))
		r := Record{Label: Label(row.Pick(key))}
		for _, field := range fields {
			edit, _ := ordered.Parse(field.Value)
			r.Fields = append(r.Fields, NewEdit(field.Name, edit.Get("from"), edit.Get("to")))
		}
		w.Records = append(w.Records, r)
	}
	return w
}

// NewEdit lays out a field's two values. A side that does not exist is empty.
func NewEdit(name string, from, to json.RawMessage) Edit {
	return Edit{name, cellOf(from, maxDepth), cellOf(to, maxDepth)}
}
