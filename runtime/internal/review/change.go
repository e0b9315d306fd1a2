package review

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"strings"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

//go:embed change.html
var parts string

// AddTo gives a template the parts that show a [Change], and returns it.
func AddTo(t *template.Template) *template.Template {
	template.Must(t.New("review").Funcs(template.FuncMap{"value": value, "record": recordName}).Parse(parts))
	return t
}

// A Change is ready for a page.
type Change struct {
	runtime.Change
	// Summary says what is done to how many records, as in "delete 2 tickets".
	Summary string
	// Disconnected is true if the change is open, and the token that asked for it has ended.
	Disconnected bool
}

// Title is the summary as a heading.
func (c Change) Title() string { return strings.ToUpper(c.Summary[:1]) + c.Summary[1:] }

// Waiting reports whether the change waits for a person.
func (c Change) Waiting() bool { return c.Status == runtime.ChangeWaiting }

// Approvable reports whether this viewer's approval would be taken.
func (c Change) Approvable() bool {
	return c.Waiting() && !c.Withheld && !c.Outdated && !c.Disconnected
}

// A State is how far a change has come, in words. Tone is a class for its colour.
type State struct{ Label, Tone, Note string }

// State says what holds now, which the stored status alone does not.
func (c Change) State() State {
	switch {
	case c.Outdated:
		return State{"outdated", "", "A record has changed since the agent asked, so it must ask again."}
	case c.Disconnected:
		return State{"disconnected", "", "The client that asked is no longer connected. Nothing has changed."}
	}
	return states[c.Status]
}

var states = map[runtime.ChangeStatus]State{
	runtime.ChangeWaiting:  {"waiting", "warn", ""},
	runtime.ChangeApproved: {"approved", "accent", "It is applied when the agent repeats its call."},
	runtime.ChangeApplied:  {"applied", "good", ""},
	runtime.ChangeRejected: {"rejected", "bad", "Nothing was changed."},
	runtime.ChangeExpired:  {"expired", "", "Nothing was changed. The agent can ask again."},
	runtime.ChangeReplaced: {"replaced", "", "This approval was not used, and a newer request took its place."},
	runtime.ChangeUnknown:  {"outcome unknown", "bad", "It began and has not reported success, so check the record."},
}

// recordName is such as "ticket 45".
func recordName(r runtime.RecordChange) string {
	return strings.TrimSpace(r.Resource + " " + strings.TrimPrefix(r.Key, "id="))
}

// value gives text in quotation marks, so that it cannot pass for an empty field.
func value(raw json.RawMessage) string {
	if text, ok := jsonx.String(raw); ok {
		return "“" + text + "”"
	} else if jsonx.Null(raw) {
		return "none"
	}
	return string(raw)
}
