package review

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

//go:embed change.html
var parts string

// AddTo gives a template the parts that show a [Change], and returns it.
func AddTo(t *template.Template) *template.Template {
	functions := template.FuncMap{"value": value, "newValue": newValue, "record": recordName}
	template.Must(t.New("review").Funcs(functions).Parse(parts))
	return t
}

// A Change is ready for a page.
type Change struct {
	runtime.Change
	// Summary says what is done to how many records, as in "delete 2 tickets".
	Summary string
	// Disconnected is true if the change is open, and the token that asked for it has ended.
	Disconnected bool
	// Undoable is true if the viewer may undo the change. NoUndo says why not, if it is of a
	// kind that can be undone.
	Undoable bool
	NoUndo   string
}

// Title is the summary as a heading.
func (c Change) Title() string { return capital(c.Summary) }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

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
	case c.UndoneBy != "":
		return State{"undone", "", "It was made, and then taken back."}
	case c.Outdated:
		return State{"outdated", "", "A record has changed since the agent asked, so it must ask again."}
	case c.Disconnected:
		return State{"disconnected", "", "The client that asked is no longer connected. Nothing has changed."}
	}
	return states[c.Status]
}

var states = map[runtime.ChangeStatus]State{
	runtime.ChangeWaiting:  {"waiting", "warn", ""},
	runtime.ChangeApproved: {"approved", "accent", "It is applied only once the agent repeats its call."},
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

// newValue writes the targets of links as a list of records, such as (id 1, name “red”).
func newValue(f runtime.FieldChange) string {
	if relationOf(f.Name) == f.Name {
		return value(f.To)
	}
	var targets []string
	for _, target := range jsonx.List(f.To) {
		fields, _ := jsonx.Object(target)
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, name+" "+value(fields[name]))
		}
		targets = append(targets, "("+strings.Join(parts, ", ")+")")
	}
	return strings.Join(targets, " ")
}

// relationOf turns link.tags and unlink.tags into tags, and leaves a field's name as it is.
func relationOf(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "link."), "unlink.")
}
