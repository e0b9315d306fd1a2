package approval_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/approval"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// user would take a token too, if the page let it see one.
func user(r *http.Request) (policy.Caller, error) {
	name := cmp.Or(r.Header.Get("Session"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if name == "" {
		return policy.Caller{}, errors.New("no session")
	}
	subject, scope, _ := strings.Cut(name, " ")
	return policy.Caller{Subject: subject, Scopes: []string{scope}}, nil
}

// A browser sends one header with each request, and remembers the last form's token.
type browser struct {
	t             *testing.T
	client        *http.Client
	header, value string
	token         string
}

func newBrowser(t *testing.T, header, value string) *browser {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &browser{t: t, client: &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: stay}, header: header, value: value}
}

var (
	formToken = regexp.MustCompile(`name="form_token" value="([^"]+)"`)
	style     = regexp.MustCompile(`(?s)<style>.*</style>`)
)

// visit posts the decision, if there is one. The page must have each text, and lack each
// that follows a "!".
func (b *browser) visit(link, decision string, status int, texts ...string) {
	b.t.Helper()
	request := must(http.NewRequestWithContext(b.t.Context(), http.MethodGet, link, nil))
	if decision != "" {
		form := url.Values{"decision": {decision}, "form_token": {b.token}}
		request = must(http.NewRequestWithContext(b.t.Context(), http.MethodPost, link, strings.NewReader(form.Encode())))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.Header.Set(b.header, b.value)
	response, err := b.client.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	page := response.Header.Get("Location") + style.ReplaceAllString(string(must(io.ReadAll(response.Body))), "")
	if m := formToken.FindStringSubmatch(page); m != nil {
		b.token = m[1]
	}
	wrong := slices.ContainsFunc(texts, func(text string) bool {
		unwanted, not := strings.CutPrefix(text, "!")
		return strings.Contains(page, unwanted) == not
	})
	if response.StatusCode != status || wrong {
		b.t.Errorf("%s %s: got %d, want %d and %q in\n%s", b.value, decision, response.StatusCode, status, texts, page)
	}
}

func TestThePage(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(0, desk.Seed(db))
	tools := must(desk.Tools(db, desk.Rules{}, runtime.WithCreateTables()))
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	mux.Handle("/approvals/", must(approval.New(tools, approval.Config{URL: server.URL + "/approvals", User: user, LoginURL: "/login"})))
	call := func(id string) (status, link string) {
		tool := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == "update_task" })]
		var result struct {
			Status string
			Link   string `json:"approval_url"`
		}
		args := `{"id":1,"set":{"points":101,"title":"<b>\u202e"},"clear":["project_id"],"request_id":"` + id + `"}`
		must(0, json.Unmarshal(must(tool.Call(t.Context(), desk.Caller("bob"), json.RawMessage(args))), &result))
		return result.Status, result.Link
	}
	_, link := call("a")
	_, second := call("b")

	agent := newBrowser(t, "Authorization", "Bearer bob")
	agent.visit(link, "", http.StatusSeeOther, "/login?next=%2Fapprovals%2F")
	agent.visit(link, "approve", http.StatusSeeOther, "/login")
	newBrowser(t, "Session", "bob").visit(link, "approve", http.StatusForbidden)
	newBrowser(t, "Session", "ann").visit(link, "", http.StatusNotFound, "!first", "<bdi>ann</bdi>", `<a href="/login?next=%2Fapprovals%2F`)
	outsider := newBrowser(t, "Session", "zoe mcp:admin")
	outsider.visit(link, "", http.StatusOK, "left out", "!first", `!value="approve"`)
	outsider.visit(link, "approve", http.StatusForbidden, "cannot approve")
	if status, _ := call("a"); status != "needs_approval" {
		t.Fatalf("nobody has approved, and the call is %s", status)
	}

	bob := newBrowser(t, "Session", "bob")
	bob.visit(link, "", http.StatusOK, "task 1", "“first”", `“&lt;b&gt;\u202e”`, "101", "none", "!<b>", "!7001")
	bob.visit(link, "maybe", http.StatusBadRequest)
	bob.visit(link, "approve", http.StatusSeeOther)
	bob.visit(link, "approve", http.StatusSeeOther) // the second tap of two
	bob.visit(link, "", http.StatusOK, "Tell the agent to go on")
	outsider.visit(second, "reject", http.StatusSeeOther)
	bob.visit(second, "approve", http.StatusConflict, "Nothing was done", "Rejected by <bdi>zoe")
	for id, want := range map[string]string{"a": "applied", "b": "rejected"} {
		if status, _ := call(id); status != want {
			t.Errorf("request %s is %s", id, status)
		}
	}
	bob.visit(link, "", http.StatusOK, "This change was made", "!<form", `href="`+server.URL+`/approvals/">Your agents`)
	bob.visit(link, "approve", http.StatusSeeOther)
	bob.visit(server.URL+"/approvals/", "", http.StatusOK, "applied", "rejected", "!Connections")
	outsider.visit(server.URL+"/approvals/", "", http.StatusOK, "No change is on record")

	for want, config := range map[string]approval.Config{
		"not a web address": {URL: "/approvals", User: user, LoginURL: "/login"},
		"User":              {URL: server.URL, LoginURL: "/login"},
	} {
		if _, err := approval.New(tools, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestThePageSaysWhatWillHappenAndOffersOnlyWhatCan(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(0, desk.Seed(db))
		always := desk.Rules{Check: func(_, _ *desk.Task) error { return policy.ErrNeedsApproval }}
		tools := must(desk.Tools(db, always, runtime.WithCreateTables()))
		tokens := must(auth.Open(t.Context(), db, auth.Options{}))
		defer func() { must(0, tokens.Close(context.Background())) }()
		token, _, err := tokens.Create(t.Context(), auth.Spec{Subject: "bob", Client: "editor", Scopes: []string{runtime.ScopeWrite}})
		must(0, err)
		mux := http.NewServeMux()
		server := httptest.NewServer(mux)
		defer server.Close()
		config := approval.Config{URL: server.URL + "/approvals", User: user, LoginURL: "/login", UserPage: "/agents", Tokens: tokens}
		mux.Handle("/approvals/", must(approval.New(tools, config)))
		ask := func(name, arguments string) string {
			tool := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == name })]
			var result struct {
				Link string `json:"approval_url"`
			}
			must(0, json.Unmarshal(must(tool.Call(t.Context(), token.Caller(), json.RawMessage(arguments))), &result))
			return result.Link
		}

		bob := newBrowser(t, "Session", "bob")
		for _, c := range []struct{ tool, arguments, sentence string }{
			{"update_task", `{"id":[1,2],"set":{"status":"done"}}`, "set status to “done” on 2 tasks"},
			{"update_task", `{"id":[1,2],"set":{"title":"x” on 1 task"}}`, "change title of 2 tasks"},
			{"update_task", `{"id":[1,2],"set":{"title":"first"}}`, "change 2 tasks"},
			{"update_task", `{"id":1,"set":{"title":"a","points":9}}`, "change title and points of 1 task"},
			{"create_task", `{"set":{"title":"a"}}`, "create 1 task"},
			{"delete_task", `{"id":[1,2]}`, "delete 2 tasks"},
			{"spend_task", `{"id":1,"points":101}`, "run “spend” on 1 task"},
		} {
			bob.visit(ask(c.tool, c.arguments), "", http.StatusOK,
				"<h1>If you approve, the agent will "+c.sentence+".</h1>", "Expires <time", `<a href="/agents">`)
		}
		bob.visit(server.URL+"/approvals/", "", http.StatusSeeOther, "/agents")

		outdated, orphaned := ask("delete_task", `{"id":1}`), ask("delete_task", `{"id":2}`)
		must(0, db.Exec("UPDATE tasks SET points = 50 WHERE id = 1").Error)
		bob.visit(outdated, "", http.StatusOK, "A record has changed", "As it stood when", `!value="approve"`, "!If you approve")
		bob.visit(outdated, "approve", http.StatusConflict, "must ask again")
		must(0, tokens.Revoke(t.Context(), token.ID))
		bob.visit(orphaned, "", http.StatusOK, "no longer connected", `!value="approve"`)
		bob.visit(orphaned, "approve", http.StatusConflict, "no longer connected")
		bob.visit(orphaned, "reject", http.StatusSeeOther)
	})
}
