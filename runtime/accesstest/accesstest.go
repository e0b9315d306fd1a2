// Package accesstest tests an application's policies, by running its real tools
// over its own fixtures.
//
// [Snapshot] records who gets which records in a file that is committed and
// reviewed, and that "agentkit diff" compares with a pull request's base. [Visible]
// and [Call] are for rules that must hold whatever that file says.
package accesstest

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// Visible returns every record of the model T that the caller's grant shows, through
// any view of T, in the order of the primary key. Each is whole, so a test can look
// at columns that agents never see. A caller who is forbidden gets none.
//
// It stops the test if no tool exposes T, or if a policy or a query fails.
func Visible[T any](t testing.TB, tools []runtime.Tool, caller policy.Caller) []T {
	t.Helper()
	model := reflect.TypeFor[T]()
	views := slices.DeleteFunc(inspect.Resources(tools), func(r *inspect.Resource) bool { return r.Type != model })
	if len(views) == 0 {
		t.Fatalf("accesstest: none of the %d tools exposes %s", len(tools), model)
	}
	type name struct {
		location query.Location
		identity string
	}
	var union []inspect.Record
	seen := map[name]bool{}
	for _, view := range views {
		grant, records, err := read(t.Context(), view, caller)
		if err != nil {
			t.Fatalf("accesstest: reading %s as %q: %v", view.Spec.ID(), caller.Subject, err)
		}
		for _, r := range records {
			if n := (name{grant.Location(), r.Identity}); !r.Withheld && !seen[n] {
				seen[n], union = true, append(union, r)
			}
		}
	}
	slices.SortStableFunc(union, func(a, b inspect.Record) int { return accessfile.Compare(a.Identity, b.Identity) })
	var visible []T
	for _, r := range union {
		visible = append(visible, *r.Value.(*T))
	}
	return visible
}

// A Page is the result of a generated tool that reads, for use with [Call]. R has
// the fields of a row that the test needs, with json tags for their wire names.
type Page[R any] struct {
	// Rows is set by a list, a search and an aggregate.
	Rows []R `json:"rows"`
	// Row is set by a get that finds its record.
	Row *R `json:"row"`
	// Denied counts the records that the check withheld, if the result says.
	Denied *int `json:"denied"`
	// Truncated says that more rows may follow, from NextCursor.
	Truncated  bool   `json:"truncated"`
	NextCursor string `json:"next_cursor"`
	// Note is what the agent is told beside the rows.
	Note string `json:"note"`
}

// Call calls the named tool as the caller, and decodes its result into Out as
// encoding/json does, but with numbers in an interface kept as [json.Number]. The
// arguments are nil, JSON text, or a value to encode as JSON.
//
// The error is the tool's, such as [runtime.ErrForbidden], or
// "unknown tool" if the tool is hidden from the caller. A mistake of the
// test's own, such as a name that no tool has, stops the test, so that it cannot
// pass for a refusal. A proxied tool gives a whole MCP result, in which an
// upstream's refusal is isError.
func Call[Out any](t testing.TB, tools []runtime.Tool, caller policy.Caller, name string, arguments any) (out Out, _ error) {
	t.Helper()
	tool := find(t, tools, name)
	input := encode(t, arguments)
	if !tool.VisibleTo(caller) {
		return out, core.ErrUnknownTool
	}
	result, err := tool.Call(t.Context(), caller, input)
	if err != nil {
		return out, err
	}
	if out, err = jsonx.Decode[Out](result); err != nil {
		t.Fatalf("accesstest: the result of %s does not fit %T: %v\n%.1000s", name, out, err, result)
	}
	return out, nil
}

func find(t testing.TB, tools []runtime.Tool, name string) runtime.Tool {
	t.Helper()
	byName := map[string]runtime.Tool{}
	for _, tool := range tools {
		byName[tool.Name] = tool
	}
	tool, ok := byName[name]
	if !ok {
		if near := suggest.Closest(name, slices.Sorted(maps.Keys(byName))); near != "" {
			t.Fatalf("accesstest: no tool is named %q; did you mean %q?", name, near)
		}
		t.Fatalf("accesstest: none of the %d tools is named %q", len(tools), name)
	}
	return tool
}

func encode(t testing.TB, arguments any) json.RawMessage {
	t.Helper()
	switch text := arguments.(type) {
	case nil:
		arguments = struct{}{}
	case string:
		arguments = json.RawMessage(text)
	case []byte:
		arguments = json.RawMessage(text)
	}
	input, err := json.Marshal(arguments)
	if err != nil {
		t.Fatalf("accesstest: the arguments are not JSON: %v", err)
	}
	return input
}
