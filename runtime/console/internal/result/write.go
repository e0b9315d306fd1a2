package result

import (
	"encoding/json"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A Write is the result of a generated write.
type Write struct {
	Status, RequestID, Note string
	// Records have no Label if they have no key yet, or are no longer visible.
	Records []runtime.RecordChange
}

// NewWrite lays out a write's result. The key names its records.
func NewWrite(result json.RawMessage, key []string) *Write {
	top, _ := ordered.Parse(result)
	w := &Write{Status: ordered.Text(top.Get("status")), RequestID: ordered.Text(top.Get("request_id")), Note: ordered.Text(top.Get("note"))}
	records, _ := rowsOf(top.Get("results"))
	for _, record := range records {
		row, _ := ordered.Parse(record.Get("row"))
		fields, _ := ordered.Parse(record.Get("changed"))
		r := runtime.RecordChange{Label: Label(row.Pick(key))}
		for _, field := range fields {
			edit, _ := ordered.Parse(field.Value)
			r.Fields = append(r.Fields, runtime.FieldChange{Name: field.Name, From: edit.Get("from"), To: edit.Get("to")})
		}
		w.Records = append(w.Records, r)
	}
	return w
}
