package signin_test

import (
	"errors"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
)

// words returns what a person reads on a page.
func words(page reply) string {
	_, body, _ := strings.Cut(page.Body.String(), "<main>")
	return html.UnescapeString(strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, "")), " "))
}

func wantWords(t *testing.T, page reply, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(words(page), phrase) {
			t.Errorf("no %q in: %s", phrase, words(page))
		}
	}
}

func TestConsentPageSaysWhatIsAtStake(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	a := newApp(t, db, func(c *signin.Config) { c.Permissions = map[string]string{"billing": "See invoices"} })
	client := a.want(a.register(`{"client_name": "<b>Ed</b>\u202e\n itor", "redirect_uris": ["`+callback+`", "http://[::1]/back"]}`), 201, "").ID
	page := a.open("alice", authorizeURL(client))
	wantWords(t, page, "<b>Ed</b> itor asks to use desk.example as you, alice.", "Access goes to client.example", "nobody has checked it",
		"may see them: tickets, and records that are linked to these.", "change Nothing, unless", "See invoices Read: invoice lines.", "Make changes in your name As far as your account may: solve ticket.")
	if body := page.Body.String(); !strings.Contains(body, `value="billing" checked>`) || !strings.Contains(body, `value="mcp:write">`) || strings.Contains(words(page), "drop") {
		t.Errorf("reading should be ticked, writing not, and mcp:admin absent: %s", body)
	}
	wantWords(t, a.open("bob", authorizeURL(client, url.Values{"redirect_uri": {"http://[::1]:99/back"}})), "change Nothing. The connection lasts", "a program on this device")

	a = newApp(t, db, func(c *signin.Config) { c.Tools = []runtime.Tool{{Name: "refund_order"}} })
	wantWords(t, a.open("bob", authorizeURL(client)), "It can do these in your name: refund order.")

	if err := club.Seed(db); err != nil {
		t.Fatal(err)
	}
	generated, err := club.Tools(db, club.Rules{}, runtime.WithCreateTables())
	if err != nil {
		t.Fatal(err)
	}
	a = newApp(t, db, func(c *signin.Config) { c.Tools = generated })
	wantWords(t, a.open("alice", authorizeURL(client)), "create invoice with its lines and tags", "undo change")
}

func TestPermissionsAreAskedForHeldAndTicked(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.newClient()
	const all = "billing mcp:write mcp:admin unused openid"
	for _, c := range []struct{ user, asked, ticked, want string }{
		{"alice", all, all, "billing mcp:connect mcp:write"},
		{"alice", "", all, "billing mcp:connect mcp:write"},
		{"alice", all, "", "mcp:connect"},
		{"alice", "billing", all, "billing mcp:connect"},
		{"bob", all, all, "mcp:connect"},
	} {
		got := a.redeem(client, a.allow(c.user, authorizeURL(client, url.Values{"scope": {c.asked}}), strings.Fields(c.ticked)...))
		if got.Scope != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnswerGoesOnlyToARegisteredRedirect(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.newClient()
	for uri, status := range map[string]int{
		callback: 200, "http://127.0.0.1:51004/back": 200, "http://localhost/back": 200, "http://localhost:9/back": 200,
		"": 400, callback + "&x=1": 400, callback + "#x": 400, "https://client.example/back": 400, "https://CLIENT.example/back?tab=1": 400,
		"https://client.example:8443/back?tab=1": 400, "http://client.example/back?tab=1": 400, "http://127.0.0.1:9/back/": 400, "http://[::1]/back": 400,
		"https://127.0.0.1/back": 400, "http://127.0.0.1:9@other.example/back": 400, "http://localhost.other.example/back": 400, "http://127.0.0.1:9/a/../back": 400,
	} {
		if got := a.open("alice", authorizeURL(client, url.Values{"redirect_uri": {uri}})); got.Code != status || got.Header().Get("Location") != "" {
			t.Errorf("%q: got %d %s", uri, got.Code, words(got))
		}
	}
	wantWords(t, a.want(a.open("alice", authorizeURL("stranger")), 400, ""), "not registered")
	wantWords(t, a.want(a.open("alice", authorizeURL(client, url.Values{"redirect_uri": {callback, callback}})), 400, ""), "more than once")
}

func TestEveryAnswerNamesTheIssuer(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.newClient()
	expect := func(got reply, prefix, code string) {
		t.Helper()
		back := got.returned()
		if !strings.HasPrefix(got.Header().Get("Location"), prefix) || back.Get("error") != code || back.Has("code") != (code == "") || back.Get("iss") != origin || back.Get("state") != "a b&c" {
			t.Errorf("want %q, got %s", code, got)
		}
	}
	form, cookies := a.form("alice", authorizeURL(client))
	expect(a.post(authorizeURL(client), form, "Cookie", cookies), callback+"&", "")
	for want, changes := range map[string][]url.Values{
		"invalid_request":           {{"code_challenge": nil}, {"code_challenge_method": nil}, {"code_challenge_method": {"plain"}}, {"code_challenge": {"short"}}},
		"unsupported_response_type": {{"response_type": {"token"}}},
		"invalid_target":            {{"resource": {"https://other.example/mcp"}}},
	} {
		for _, change := range changes {
			local := authorizeURL(client, change, url.Values{"redirect_uri": {"http://127.0.0.1:9/back"}})
			expect(a.open("alice", local), "http://127.0.0.1:9/back?", want)
			expect(a.post(local, form, "Cookie", cookies), "http://127.0.0.1:9/back?", want)
			// A mistake made on purpose must not carry the user to any site at all.
			wantWords(t, a.want(a.open("alice", authorizeURL(client, change)), 400, ""), "Return to client.example")
		}
	}
	form.Set("decision", "deny")
	expect(a.post(authorizeURL(client), form, "Cookie", cookies), callback+"&", "access_denied")
}

func TestConsentCannotBeForged(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	address := authorizeURL(a.newClient())
	form, cookies := a.form("alice", address)
	_, otherBrowser := a.form("alice", address)
	a.want(a.post(address, form, "Cookie", cookies, "Sec-Fetch-Site", "cross-site"), 403, "")
	a.want(a.post(address, form, "Cookie", cookies, "Sec-Fetch-Site", "same-site"), 403, "")
	a.want(a.post(address, form, "Cookie", cookies, "Origin", "https://other.example"), 403, "")
	a.want(a.post(address, form, "Cookie", "user=alice"), 403, "")
	a.want(a.post(address, form, "Cookie", otherBrowser), 403, "")
	a.want(a.post(address, form, "Cookie", strings.Replace(cookies, "alice", "bob", 1)), 403, "")
	a.want(a.post(address, url.Values{"decision": {"allow"}}, "Cookie", cookies), 403, "")
	page := a.want(a.send(http.MethodGet, "/mcp/oauth/"+address+"&"+form.Encode(), nil, "Cookie", cookies), 200, "")
	if !strings.Contains(page.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("got %v", page.Header())
	}
}

func TestWayToTheLogin(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	back := url.QueryEscape("/mcp/oauth/authorize?client_id=a%20b")
	for login, want := range map[string]string{
		"/login":                "/login?next=" + back,
		"/login?lang=de":        "/login?lang=de&next=" + back,
		"/login?return_to=":     "/login?return_to=" + back,
		origin + "/login":       origin + "/login?next=" + back,
		"https://sso.example/a": "https://sso.example/a?next=" + url.QueryEscape(origin) + back,
	} {
		a := newApp(t, db, func(c *signin.Config) { c.LoginURL = login })
		if got := a.send(http.MethodGet, "/mcp/oauth/authorize?client_id=a%20b", nil); got.Header().Get("Location") != want {
			t.Errorf("%s: got %s", login, got)
		}
	}
	for status, user := range map[int]runtime.Authenticator{
		303: func(r *http.Request) (policy.Caller, error) {
			return policy.Caller{Subject: r.Header.Get("Authorization")}, nil
		},
		403: func(*http.Request) (policy.Caller, error) { return policy.Caller{}, &runtime.AuthError{Status: 403} },
		503: func(*http.Request) (policy.Caller, error) {
			return policy.Caller{}, &runtime.AuthError{Status: 503, Cause: errors.New("down")}
		},
	} {
		a := newApp(t, db, func(c *signin.Config) { c.User = user })
		a.want(a.send(http.MethodGet, "/mcp/oauth/"+authorizeURL(a.newClient()), nil, "Authorization", "Bearer an agent's"), status, "")
	}
}
