package signin_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func withUserPage(c *signin.Config) { c.UserPage = "/agents" }

func (a *app) agents(user, query string) reply {
	return a.send(http.MethodGet, "/agents"+query, nil, "Cookie", "user="+user)
}

// press sends a button of the user's page, with the form token of the page that shows.
func (a *app) press(user string, shows reply, query, name, value string, headers ...string) reply {
	cookie := shows.Result().Cookies()[0]
	form := url.Values{name: {value}, "form_token": {formToken.FindStringSubmatch(shows.Body.String())[1]}}
	headers = append(headers, "Cookie", cookie.Name+"="+cookie.Value+"; user="+user)
	return a.send(http.MethodPost, "/agents"+query, strings.NewReader(form.Encode()), headers...)
}

func wantNoWords(t *testing.T, page reply, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(words(page), phrase) {
			t.Errorf("%q is in: %s", phrase, words(page))
		}
	}
}

func TestAUserDisconnectsAClientAndItsNextCallIsRefused(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db, withUserPage)
		client := a.newClient()
		wantWords(t, a.open("alice", authorizeURL(client)), "which you can do in Your agents")
		ended, kept := a.connect(client, runtime.ScopeWrite), a.connect(client, "billing")
		page := a.want(a.agents("alice", ""), 200, "")
		wantWords(t, page, "Editor (client.example)", "Can read tickets, and linked records Can do solve ticket",
			"Can read invoice lines, tickets, and linked records Can change nothing Can also Use the permission “billing”")

		// The replica that takes the form has the token in its cache. The other would keep it for 3 s.
		if _, refusal := a.caller(0, ended.Access); refusal != nil {
			t.Fatal(refusal)
		}
		var done reply
		for range 2 { // a double tap, on both replicas
			done = a.want(a.press("alice", page, "", "disconnect", idOf(ended.Access)), 303, "")
		}
		a.wantWorking(ended.Access, false)
		a.want(a.refresh(client, ended.Refresh), 400, "invalid_grant")
		a.wantWorking(kept.Access, true)
		page = a.agents("alice", done.Header().Get("Location"))
		wantWords(t, page, "Editor (client.example) is disconnected")
		wantNoWords(t, page, "solve ticket")
		wantNoWords(t, a.agents("alice", "?disconnected="+idOf(kept.Access)), "is disconnected")
		if n := strings.Count(a.log.String(), "its user disconnected it"); n != 1 {
			t.Errorf("the end was logged %d times", n)
		}
	})
}

func TestTheUsersPageIsTheirsAlone(t *testing.T) {
	t.Parallel()
	account := "1"
	a := newApp(t, testdb.SQLite.Open(t), withUserPage, func(c *signin.Config) {
		c.User = func(r *http.Request) (policy.Caller, error) {
			if r.Header.Get("Authorization") != "" {
				return policy.Caller{Subject: "alice"}, nil
			}
			user, err := session(r)
			user.Claims = map[string]any{signin.AccountClaim: account}
			return user, err
		}
	})
	access := a.connect(a.newClient()).Access
	_, _, err := a.tokens.Create(t.Context(), auth.Spec{Subject: "bob", Client: "<b>script\u202e"})
	must(t, err)
	alices, bobs := a.agents("alice", ""), a.agents("bob", "")
	wantNoWords(t, alices, "script") // though she is an operator
	wantNoWords(t, bobs, "Editor")
	if !strings.Contains(bobs.Body.String(), `<bdi>&lt;b&gt;script\u202e</bdi>`) ||
		!strings.Contains(bobs.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("the page is %v %s", bobs.Header(), bobs)
	}

	a.want(a.press("bob", bobs, "", "disconnect", idOf(access)), 404, "")
	a.want(a.press("alice", bobs, "", "disconnect", idOf(access)), 403, "")
	a.want(a.press("alice", alices, "", "disconnect", idOf(access), "Sec-Fetch-Site", "cross-site"), 403, "")
	a.want(a.send(http.MethodGet, "/agents", nil, "Authorization", "Bearer "+access), 303, "")
	account = "2" // the login has passed to someone else
	wantNoWords(t, a.agents("alice", ""), "Editor")
	a.want(a.press("alice", alices, "", "disconnect", idOf(access)), 404, "")
	a.wantWorking(access, true)

	if _, err := signin.New(t.Context(), signin.Config{UserPage: "GET /{x}"}); !strings.Contains(err.Error(), "UserPage") {
		t.Errorf("got %v", err)
	}
}

func TestAUserApprovesAndUndoesFromTheirPage(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(t, club.Seed(db))
		generated, err := club.Tools(db, club.Rules{}, runtime.WithCreateTables())
		must(t, err)
		a := newApp(t, db, withUserPage, func(c *signin.Config) {
			c.Tools = generated
			c.User = func(r *http.Request) (policy.Caller, error) {
				user, err := session(r)
				return desk.Caller(user.Subject, runtime.ScopeAdmin), err
			}
		})
		call := func(name, arguments string) {
			tool := generated[slices.IndexFunc(generated, func(t runtime.Tool) bool { return t.Name == name })]
			_, err := tool.Call(t.Context(), desk.Caller("bob"), json.RawMessage(arguments))
			must(t, err)
		}
		call("update_invoice", `{"id":1,"set":{"number":"older"}}`)
		call("update_invoice", `{"id":1,"set":{"number":"newer"}}`)
		call("create_invoice", `{"set":{"number":"n","lines":[{"sku":"a","count":101},{"sku":"b"}]}}`)
		page := a.agents("bob", "")
		wantWords(t, page, "Create 1 invoice and create 2 lines", "1 invoice applied invoice 1 newer")
		links := regexp.MustCompile(`class="button[^"]*" href="(\?change=\w+)`).FindAllStringSubmatch(page.Body.String(), -1)
		if len(links) != 2 {
			t.Fatalf("one change waits and one can be undone, but the buttons are %v", links)
		}
		waiting, applied := links[0][1], links[1][1]
		wantNoWords(t, a.agents("ann", ""), "1 invoice")
		a.want(a.agents("ann", waiting), 404, "")
		a.want(a.agents("ann", applied+"&undo"), 404, "")

		a.want(a.press("bob", a.agents("bob", waiting), waiting, "decision", "approve"), 303, "")
		wantWords(t, a.agents("bob", ""), "No request waits", "approved")

		number := func() (number string) {
			must(t, db.Raw("SELECT number FROM invoices WHERE id = 1").Scan(&number).Error)
			return number
		}
		preview := a.agents("bob", applied+"&undo")
		if wantWords(t, preview, "you will undo a change to 1 invoice.", "“newer” → “older”"); number() != "newer" {
			t.Fatal("the preview has written")
		}
		for range 2 {
			a.want(a.press("bob", preview, applied+"&undo", "decision", "undo"), 303, "")
		}
		if wantWords(t, a.agents("bob", applied), "undone"); number() != "older" {
			t.Errorf("the number is %q", number())
		}
	})
}
