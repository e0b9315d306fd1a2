package write

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// A Status is how far a change has come.
type Status string

// The statuses, which package runtime explains. Expired is never stored: it is a Waiting
// or an Approved that is too old. Nor is Preview, which is that of a dry run.
const (
	Waiting  Status = "needs_approval"
	Approved Status = "approved"
	Applied  Status = "applied"
	Rejected Status = "rejected"
	Expired  Status = "expired"
	Replaced Status = "replaced"
	Started  Status = "unknown"
	Preview  Status = "preview"
)

// A Change is one write, made or asked for.
type Change struct {
	// ID names the change to people, and RequestID to the agent. A request gets a new ID
	// whenever a person would be shown something else, so a decision is about what they saw.
	ID, RequestID string
	// Subject, Client and TokenID are the caller's.
	Subject, Client, TokenID string
	// Scopes are the permissions that the caller held.
	Scopes []string
	Tool   string
	// Resource is a [resource.Spec.ID]. It and Ability are empty if the application no
	// longer has the tool.
	Resource string
	Ability  resource.Ability
	// Description is that of an action.
	Description string
	Status      Status
	// Time is when the change was applied, or else asked for.
	Time, Decided, Expires time.Time
	DecidedBy              string
	// OverruledApprover had approved a rejected change, at the time OverruledApproval.
	OverruledApprover string
	OverruledApproval time.Time
	// UndoneBy is the ID of the change that took this one back. CannotUndo says why nobody
	// can do that, such as "it is a hard delete", and is empty if an undo may be tried.
	UndoneBy, CannotUndo string
	// Inputs are those of an action, with their values in To. An undo has the one input "change".
	Inputs  []FieldChange
	Records []RecordChange
	// Withheld is true if it is true of a record.
	Withheld bool
	// Outdated is true if the change is yet to be applied, and the viewer can see that a
	// record is no longer as it was shown. An approval would then not be used.
	Outdated bool

	// records are as the ledger has them, until a [Viewer] makes Records of them.
	records []storedRecord
	// arguments is a digest of the subject, the tool and the arguments.
	arguments string
	// account is the caller's [core.Account].
	account string
}

// Open reports whether the change is yet to be applied, and so can still be rejected.
func (c Change) Open() bool { return c.Status == Waiting || c.Status == Approved }

// A RecordChange is one record's part in a [Change].
type RecordChange struct {
	// Resource and Ability say what is done to which kind of record.
	Resource string
	Ability  resource.Ability
	// Key is such as "id=45". It is empty for a record that is yet to be created.
	Key string
	// Label is text by which the viewer may know the record, such as its present title.
	Label string
	// Shown is the record as it stood, with its values in From, until the change is applied.
	Shown []FieldChange
	// Fields are the exposed fields that change. What an action changes is known only
	// once it has run. They are followed by "link.NAME" and "unlink.NAME", with a list of the
	// targets' exposed fields in To or From, and by "(record)" if a deleted one is restored.
	Fields []FieldChange
	// Withheld is true if the viewer's grant hides some or all of the values.
	Withheld bool
}

// view returns all of the record, so it must hold only what its reader may see.
func (r *storedRecord) view() RecordChange {
	fields := slices.Concat(r.Changed, r.beyondFields())
	return RecordChange{Resource: r.Resource, Ability: r.Ability, Key: keyText(r.Key), Shown: r.Shown, Fields: fields}
}

// beyondFields describes the links and a restore as if they were fields.
func (r *storedRecord) beyondFields() (fields []FieldChange) {
	for _, l := range r.Links {
		name := "unlink." + l.Relation
		if l.Added {
			name = "link." + l.Relation
		}
		i := slices.IndexFunc(fields, func(f FieldChange) bool { return f.Name == name })
		if i < 0 {
			i, fields = len(fields), append(fields, FieldChange{Name: name})
		}
		list := &fields[i].From
		if l.Added {
			list = &fields[i].To
		}
		target := make([]jsonx.Member, len(l.Target.Shown))
		for j, f := range l.Target.Shown {
			target[j] = jsonx.Member{Name: f.Name, Value: f.From}
		}
		if *list == nil {
			*list = []byte("[")
		} else {
			(*list)[len(*list)-1] = ','
		}
		*list = append(jsonx.AppendObject(*list, target), ']')
	}
	if r.Restores {
		fields = append(fields, FieldChange{Name: "(record)", From: []byte(`"deleted"`), To: []byte(`"restored"`)})
	}
	return fields
}

// A FieldChange has a field's values as a result prints them. From is nil for a create,
// and To for a delete.
type FieldChange struct {
	Name string          `json:"name"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`
	// Digest is that of the whole value, if From is text that holds only its start. Long
	// values are clipped so until the change is applied. To is always whole.
	Digest string `json:"digest,omitempty"`
}

func (f FieldChange) clipped() FieldChange {
	const most = 1000
	if len(f.From) > most && f.Digest == "" {
		text, ok := jsonx.String(f.From)
		if !ok {
			text = string(f.From)
		}
		if short := printable.Clip(text, most); short != text {
			f.Digest, f.From = digest(string(f.From)), jsonx.AppendString(nil, short)
		}
	}
	return f
}

func clipped(fields []FieldChange) []FieldChange {
	for i, f := range fields {
		fields[i] = f.clipped()
	}
	return fields
}

// Text describes the change in plain lines. Each value is JSON on one line, so that none
// can pass for another line. New values are whole.
func (c Change) Text() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, printable.Text(fmt.Sprintf(format, args...))) }
	add("%s, for %s", c.Tool, c.Subject)
	if c.Description != "" {
		add("%s", c.Description)
	}
	for _, f := range c.Inputs {
		add("  %s: %s", f.Name, f.To)
	}
	for _, r := range c.Records {
		add("%s", strings.TrimSpace(r.Resource+" "+r.Key+glimpse(r.Shown)))
		for _, f := range r.Fields {
			switch {
			case f.From == nil:
				add("  %s: %s", f.Name, f.To)
			case f.To == nil:
				add("  %s was %s", f.Name, f.From)
			default:
				add("  %s: %s -> %s", f.Name, f.From, f.To)
			}
		}
		if r.Withheld {
			add("  (values that you may not view are left out)")
		}
	}
	if c.Outdated {
		add("A record has changed since, so this request cannot be applied.")
	}
	return strings.Join(lines, "\n")
}

// glimpse gives enough of a record to recognise it.
func glimpse(fields []FieldChange) string {
	const mostFields, mostChars = 6, 60
	var parts []string
	for _, f := range fields[:min(len(fields), mostFields)] {
		text := []rune(string(f.From))
		if len(text) > mostChars {
			text = append(text[:mostChars], '…', '"')
		}
		parts = append(parts, f.Name+": "+string(text))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
