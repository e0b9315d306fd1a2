package signin_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/auth/signin/internal/fetch"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

const (
	origin   = "https://desk.example"
	endpoint = origin + "/mcp"
	callback = "https://client.example/back?tab=1"
	// The pair from RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

var (
	must = storetest.Must

	tools = []runtime.Tool{
		{Name: "list_tickets", ReadOnly: true, Resource: &resource.Spec{Plural: "tickets", Includes: []resource.Include{{Name: "comments"}}}},
		{Name: "list_invoice_lines", ReadOnly: true, Resource: &resource.Spec{Plural: "invoice_lines"}, Requires: []string{"billing"}},
		{Name: "solve_ticket", Requires: []string{runtime.ScopeWrite}},
		{Name: "drop_everything", Requires: []string{runtime.ScopeAdmin}},
	}
	permissions = map[string][]string{"alice": {"billing", runtime.ScopeWrite, runtime.ScopeAdmin, "unused"}}
)

// session takes a cookie's word for who is signed in.
func session(r *http.Request) (policy.Caller, error) {
	cookie, err := r.Cookie("user")
	if err != nil {
		return policy.Caller{}, err
	}
	return policy.Caller{Subject: cookie.Value, Scopes: permissions[cookie.Value], Tier: "staff"}, nil
}

// An app is two replicas that share a database, and take requests in turn.
type app struct {
	t        *testing.T
	replicas [2]*signin.Server
	muxes    [2]*http.ServeMux
	tokens   *auth.Tokens
	log      storetest.Log
	turn     atomic.Int64
}

func newApp(t *testing.T, db *gorm.DB, changes ...func(*signin.Config)) *app {
	t.Helper()
	a := &app{t: t}
	for i := range a.replicas {
		tokens, err := auth.Open(t.Context(), db, auth.Options{})
		must(t, err)
		t.Cleanup(func() { must(t, tokens.Close(context.Background())) })
		config := signin.Config{
			Resource: endpoint, DB: db, Tokens: tokens, Tools: tools, User: session, LoginURL: "/login", Logger: a.log.Logger(),
			Refresh: func(context.Context, policy.Caller) error { return nil },
		}
		for _, change := range changes {
			change(&config)
		}
		a.replicas[i], err = signin.New(t.Context(), config)
		must(t, err)
		a.replicas[i].SetNetwork(fetch.Network{
			Resolve: func(context.Context, string, string) ([]netip.Addr, error) { return nil, errors.New("no such host") },
			Dial:    func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no network") },
		})
		a.tokens, a.muxes[i] = tokens, http.NewServeMux()
		a.replicas[i].Mount(a.muxes[i])
	}
	return a
}

type reply struct {
	*httptest.ResponseRecorder
	// The fields of a JSON answer.
	Error   string `json:"error"`
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Scope   string `json:"scope"`
	ID      string `json:"client_id"`
	Secret  string `json:"client_secret"`
}

func (r reply) String() string {
	return r.Result().Status + " " + r.Header().Get("Location") + r.Body.String()
}

// returned is the query with which the browser goes back to the client.
func (r reply) returned() url.Values {
	u, _ := url.Parse(r.Header().Get("Location"))
	return u.Query()
}

// send takes headers as pairs of a name and a value.
func (a *app) send(method, path string, body io.Reader, headers ...string) reply {
	r := httptest.NewRequest(method, origin+path, body)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	a.muxes[a.turn.Add(1)%2].ServeHTTP(w, r)
	var got reply
	_ = json.Unmarshal(w.Body.Bytes(), &got) // a page is not JSON
	got.ResponseRecorder = w
	return got
}

func (a *app) post(name string, form url.Values, headers ...string) reply {
	return a.send(http.MethodPost, "/mcp/oauth/"+name, strings.NewReader(form.Encode()), headers...)
}

func (a *app) register(metadata string) reply {
	return a.send(http.MethodPost, "/mcp/oauth/register", strings.NewReader(metadata), "Content-Type", "application/json")
}

func (a *app) newClient() string {
	a.t.Helper()
	return a.want(a.register(`{"client_name": "Editor", "redirect_uris": ["`+callback+`", "http://127.0.0.1/back", "http://localhost:3000/back"]}`), 201, "").ID
}

// with returns form with the changes, of which a nil one removes a parameter.
func with(form url.Values, changes ...url.Values) url.Values {
	for _, change := range changes {
		maps.Copy(form, change)
	}
	return form
}

func authorizeURL(client string, changes ...url.Values) string {
	return "authorize?" + with(url.Values{
		"client_id": {client}, "redirect_uri": {callback}, "response_type": {"code"}, "state": {"a b&c"},
		"code_challenge": {challenge}, "code_challenge_method": {"S256"}, "resource": {endpoint},
	}, changes...).Encode()
}

func (a *app) open(user, address string) reply {
	return a.send(http.MethodGet, "/mcp/oauth/"+address, nil, "Cookie", "user="+user)
}

var formToken = regexp.MustCompile(`name="form_token" value="(\w+)"`)

// form opens the consent page, and returns what a browser would send to allow it.
func (a *app) form(user, address string) (form url.Values, cookies string) {
	a.t.Helper()
	page := a.want(a.open(user, address), 200, "")
	cookie := page.Result().Cookies()[0]
	form = url.Values{"decision": {"allow"}, "form_token": {formToken.FindStringSubmatch(page.Body.String())[1]}}
	return form, cookie.Name + "=" + cookie.Value + "; user=" + user
}

func (a *app) allow(user, address string, ticked ...string) (code string) {
	a.t.Helper()
	form, cookies := a.form(user, address)
	form["permission"] = ticked
	return a.want(a.post(address, form, "Cookie", cookies, "Sec-Fetch-Site", "same-origin"), 303, "").returned().Get("code")
}

func (a *app) redeem(client, code string, changes ...url.Values) reply {
	return a.post("token", with(url.Values{
		"grant_type": {"authorization_code"}, "client_id": {client}, "code": {code},
		"code_verifier": {verifier}, "redirect_uri": {callback}, "resource": {endpoint},
	}, changes...))
}

func (a *app) refresh(client, token string, changes ...url.Values) reply {
	return a.post("token", with(url.Values{"grant_type": {"refresh_token"}, "client_id": {client}, "refresh_token": {token}}, changes...))
}

func (a *app) connect(client string, ticked ...string) reply {
	a.t.Helper()
	return a.want(a.redeem(client, a.allow("alice", authorizeURL(client), ticked...)), 200, "")
}

func (a *app) want(got reply, status int, code string) reply {
	a.t.Helper()
	if got.Code != status || got.Error != code {
		a.t.Fatalf("want %d %s, got %s\n%s", status, code, got, &a.log)
	}
	return got
}

// caller shows an access token to a replica.
func (a *app) caller(replica int, access string) (policy.Caller, *runtime.AuthError) {
	r := httptest.NewRequest(http.MethodPost, endpoint, nil)
	r.Header.Set("Authorization", "Bearer "+access)
	caller, err := a.replicas[replica].Authenticate(r)
	refusal, _ := errors.AsType[*runtime.AuthError](err)
	return caller, refusal
}

func (a *app) wantWorking(access string, working bool) {
	a.t.Helper()
	for i := range a.replicas {
		if caller, refusal := a.caller(i, access); (caller.Subject != "") != working || !working && refusal.Status != http.StatusUnauthorized {
			a.t.Fatalf("replica %d: got %+v, %+v", i, caller, refusal)
		}
	}
}

func idOf(secret string) string { return strings.Split(secret, "_")[1] }
