package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
	"github.com/agentkit/agentkit/runtime/server"
	"github.com/agentkit/agentkit/runtime/sqltools"
)

// introAndList returns the server's instructions and its list of tools for a caller.
func introAndList(srv *server.Server, caller policy.Caller) (intro, list string) {
	handler := srv.Handler(func(*http.Request) (policy.Caller, error) { return caller, nil })
	return rpc(modern, "server/discover", "").to(handler).Body.String(), rpc(modern, "tools/list", "").to(handler).Body.String()
}

func TestAReaderLearnsThatConnectingAgainWouldHelp(t *testing.T) {
	t.Parallel()
	const advice = "the user must connect again"
	solve := writing(echo("solve_case"))
	solve.Requires = []string{runtime.ScopeWrite, "cases"}
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{echo("echo"), solve}})
	for scopes, told := range map[string]bool{"cases": true, "cases mcp:write": false, "": false} {
		caller := policy.Caller{Subject: "alice", Scopes: strings.Fields(scopes)}
		intro, _ := introAndList(srv, caller)
		_, err := invoke(t, srv, caller, "delete_everything", "")
		for _, text := range []string{intro, err.Error(), mustInvoke(t, srv, caller, "search_tools", `{"query":"refund"}`)} {
			equal(t, strings.Contains(text, advice), told)
			equal(t, strings.Contains(text, "their account may not make changes"), told)
			lacks(t, text, "solve_case")
		}
	}
	// The advice does not tell a hidden tool from a missing one.
	reader := policy.Caller{Subject: "alice", Scopes: []string{"cases"}}
	_, hidden := invoke(t, srv, reader, "solve_case", "")
	_, missing := invoke(t, srv, reader, "solve_cast", "")
	equal(t, hidden.Error(), strings.Replace(missing.Error(), "cast", "case", 1))
}

// notesFor returns tools whose policy admits one subject, and fails for "unlucky".
func notesFor(t *testing.T, subject string, ability resource.Ability) []runtime.Tool {
	db := testdb.SQLite.Open(t)
	equal(t, db.AutoMigrate(new(note)), nil)
	id := resource.Field{Name: "id", Path: "ID", Kind: resource.Int}
	notes := runtime.Resource[note]{
		Spec:   resource.Spec{Name: subject, Plural: subject + "s", MaxResults: 5, Abilities: []resource.Ability{ability}},
		Fields: []runtime.Field[note]{runtime.Expose(id, func(n *note) scalar.Value { return scalar.Int(n.ID) })},
	}
	view := func(subject string, _ context.Context, caller policy.Caller) (policy.Grant[note], error) {
		switch caller.Subject {
		case subject:
			return policy.AllowAll[note](), nil
		case "unlucky":
			return policy.Deny[note](), errors.New("the directory is down")
		}
		return policy.Deny[note](), nil
	}
	tools, err := runtime.Build(db, subject, []runtime.Binding[string]{runtime.Bind(notes, view)}, sqltools.With("", nil)...)
	equal(t, err, nil)
	return tools
}

func TestASubjectWhomEveryPolicyRefusesIsListedNothing(t *testing.T) {
	t.Parallel()
	anns, own := notesFor(t, "ann", resource.List), []runtime.Tool{echo("echo")}
	bobs := notesFor(t, "bob", resource.SQL)
	const all = "list_anns echo search_tools describe_tool execute_tools"
	for _, c := range []struct {
		catalog       []runtime.Tool
		subject, want string
	}{
		{bobs, "ann", all},
		{bobs, "bob", all},
		{bobs, "unlucky", all},
		{bobs, "stranger", "echo"},
		{append(slices.Clone(bobs), echo("other")), "stranger", "echo search_tools describe_tool execute_tools"},
	} {
		srv, _ := start(t, server.Config{Tools: slices.Concat(anns, own), Catalog: c.catalog})
		intro, list := introAndList(srv, policy.Caller{Subject: c.subject})
		var names []string
		for _, tool := range decode[struct{ Tools []struct{ Name string } }](t, string(decode[answer](t, list).Result)).Tools {
			names = append(names, tool.Name)
		}
		equal(t, fmt.Sprint(c.subject, names), fmt.Sprint(c.subject, strings.Fields(c.want)))
		equal(t, strings.Contains(intro, "view none of its records"), c.subject == "stranger")
	}
}

// Gemini CLI cuts a result at 40,000 characters, and Codex at 10,000 tokens, which it takes
// to be four bytes each. The cursor would then skip the rows that were cut.
func TestAFullPageIsNotCutByClients(t *testing.T) {
	t.Parallel()
	rows := slices.Repeat([]note{{Owner: "alice", Body: strings.Repeat("a", 1900)}}, 25)
	srv, _ := start(t, server.Config{Tools: noteTools(t, testdb.SQLite.Open(t), "id > 0", rows...)})
	page := mustInvoke(t, srv, alice, "list_notes", `{"limit":25}`)
	contains(t, page, `"next_cursor"`)
	if len(page) > 32<<10 {
		t.Errorf("a page has %d bytes", len(page))
	}
}

type observed []runtime.Event

func (o *observed) Start(ctx context.Context, e runtime.Event) (context.Context, func(runtime.Event)) {
	*o = append(*o, e)
	return ctx, func(runtime.Event) {}
}

func TestAnObserverLearnsOfTheRequestOnStdio(t *testing.T) {
	t.Parallel()
	var events observed
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}, Observer: &events})
	callText(t, person(t, overPipes(t, srv), legacy, ""), "echo", "{}")
	equal(t, events[0].RequestID+" "+events[0].ProtocolVersion, "2 "+legacy)
}
