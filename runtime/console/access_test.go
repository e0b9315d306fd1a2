package console_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console"
)

func TestNewNamesEveryProblem(t *testing.T) {
	t.Parallel()
	handler, err := console.New(console.Config{Development: true, SessionKey: []byte("short")})
	for _, want := range []string{"Invoker is nil", "nothing can check an mcp:admin credential", "SessionKey has 5 bytes", "needs Config.Events"} {
		if handler != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNothingOpensWithoutACredential(t *testing.T) {
	t.Parallel()
	s := newSite(t, development)
	s.cookie = nil
	for _, page := range pages {
		s.get(page).want(http.StatusUnauthorized, "Sign in").without("desk", "olga", "Repeats")
	}
	s.post("try?tool=echo").want(http.StatusUnauthorized)
	s.post("discovery", "query", "x").want(http.StatusUnauthorized)
	s.post("tokens", "revoke", s.admin.ID).want(http.StatusUnauthorized)
	s.post("tokens", "subject", "eve", "client", "x", "scope", runtime.ScopeAdmin, "days", "1").want(http.StatusUnauthorized)
	if trail := s.trail(); len(trail) > 0 {
		t.Errorf("something ran: %v", trail)
	}
}

func TestRefusedSignIns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cookie = nil
	_, plain := s.token("bob", runtime.ScopeConnect)
	old, revoked := s.token("carol", runtime.ScopeAdmin)
	must(t, s.Tokens.Revoke(t.Context(), old.ID))
	for secret, status := range map[string]int{"": 401, s.admin.ID: 401, s.secret[:len(s.secret)-1] + "0": 401, revoked: 401, plain: 403} {
		if r := s.post("sign-in", "token", secret).want(status).without("agk_" + s.admin.ID); r.Header().Get("Set-Cookie") != "" {
			t.Errorf("%q got a cookie", secret)
		}
		r := s.request(http.MethodGet, "activity.csv")
		r.Header.Set("Authorization", "Bearer "+secret)
		s.send(r).want(status)
	}
	s.post("sign-in?token=" + s.secret).want(http.StatusUnauthorized)
}

func TestABearerTokenNeedsNoSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cookie = nil
	r := s.request(http.MethodGet, "")
	r.Header.Set("Authorization", "Bearer "+s.secret)
	s.send(r).want(http.StatusOK, "olga").without("Sign out")
}

func TestAProxysHeaderDoesNotEndASession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.request(http.MethodGet, "")
	r.Header.Set("Authorization", "Bearer from-the-proxy")
	s.send(r).want(http.StatusOK, "olga", "Sign out")
}

func TestTheCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	if c := s.cookie; !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "" || strings.Contains(c.Value, s.secret[17:]) {
		t.Errorf("cookie %v", c)
	}
	r := s.request(http.MethodPost, "sign-in", "token", s.secret)
	r.Host = "desk.example"
	r.Header.Set("Origin", "https://desk.example")
	if !s.send(r).cookie().Secure {
		t.Error("a cookie beyond localhost is not Secure")
	}
	r = s.request(http.MethodPost, "sign-in", "token", s.secret)
	r.Host = "desk.example"
	r.Header.Set("Origin", "http://desk.example")
	s.send(r).want(http.StatusForbidden, "needs HTTPS")
}

func TestSessionsEnd(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*site){
		"sign-out":         func(s *site) { s.post("sign-out").want(http.StatusSeeOther) },
		"revocation":       func(s *site) { must(s.TB, s.Tokens.Revoke(s.Context(), s.admin.ID)) },
		"a changed cookie": func(s *site) { s.cookie.Value = "AAAA" + s.cookie.Value[4:] },
		"another key":      func(s *site) { s.handler, _ = console.New(s.Config) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.get("").want(http.StatusOK)
			end(s)
			s.get("").want(http.StatusUnauthorized, "session has ended")
		})
	}
}

func TestSignInLeadsOnlyToOurPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for next, want := range map[string]string{
		"activity?client=a+b": "./activity?client=a+b", "tokens": "./tokens", "?q=x": "./?q=x",
		"//other.example": "./", "https://other.example/": "./", "../activity": "./", "sign-out": "./",
	} {
		if got := s.post("sign-in", "token", s.secret, "next", next).Header().Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestTheApplicationsOwnSignIn(t *testing.T) {
	t.Parallel()
	var (
		caller policy.Caller
		err    error
	)
	s := newSite(t, func(c *console.Config) {
		c.Tokens, c.Authenticate = nil, func(*http.Request) (policy.Caller, error) { return caller, err }
	})
	admin := policy.Caller{Subject: "sso-user", Scopes: []string{runtime.ScopeAdmin}}
	for _, c := range []struct {
		caller policy.Caller
		err    error
		status int
	}{
		{admin, nil, 200},
		{admin, errors.New("private cause"), 401},
		{policy.Caller{Scopes: admin.Scopes}, nil, 401},
		{policy.Caller{Subject: "bob", Scopes: []string{runtime.ScopeConnect}}, nil, 403},
		{admin, &runtime.AuthError{Status: 403}, 403},
		{admin, &runtime.AuthError{Status: 503, Cause: errors.New("private cause")}, 503},
	} {
		caller, err = c.caller, c.err
		s.get("tokens").want(c.status).without("private cause", "Admin token")
	}
}

func TestCrossSiteFormsDoNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, header := range [][2]string{{"Origin", "https://other.example"}, {"Origin", "http://localhost:3000"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"}} {
		for _, page := range []string{"tokens", "try?tool=echo", "discovery", "sign-in", "sign-out"} {
			r := s.request(http.MethodPost, page, "revoke", s.admin.ID, "token", s.secret)
			r.Header.Set(header[0], header[1])
			s.send(r).want(http.StatusForbidden, "another site")
		}
	}
	// A link is not a form.
	for _, page := range []string{"tokens?revoke=" + s.admin.ID, "try?tool=refund&confirm=on", "discovery?query=x"} {
		s.get(page).want(http.StatusOK)
	}
	s.get("sign-out").want(http.StatusMethodNotAllowed)
	if trail := s.trail(); len(trail) > 0 {
		t.Errorf("something ran: %v", trail)
	}
}

func TestEveryAnswerIsUncachedAndScriptless(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, page := range append([]string{"console.css", "icon.svg", "sign-in", "sign-out", "missing"}, pages...) {
		r := s.get(page).without("<script", "style=")
		csp := r.Header().Get("Content-Security-Policy")
		if r.Header().Get("Cache-Control") != "no-store" || !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "script") || strings.Contains(csp, "unsafe") {
			t.Errorf("%s: %v", page, r.Header())
		}
	}
}

func TestActingNeedsDevelopment(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, field := range []string{"as", "as.scopes", "as.client", "as.claims", "vs"} {
		s.post("try?tool=echo", field, "bob").want(http.StatusForbidden, "only in development mode")
	}
	s.post("try?tool=echo&as=bob").want(http.StatusForbidden)
	s.post("discovery", "as", "bob").want(http.StatusForbidden)
	if trail := s.trail(); len(trail) > 0 {
		t.Errorf("something ran: %v", trail)
	}
}

func TestDevelopmentIsForThisMachineAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, development)
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for _, change := range []func(*http.Request){
		func(r *http.Request) { r.RemoteAddr = "192.0.2.1:40000" },
		func(r *http.Request) { r.Host = "localhost.example:8090" },
		func(r *http.Request) { *r = *r.WithContext(t.Context()) },
		func(r *http.Request) {
			*r = *r.WithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 2)}))
		},
		header("X-Forwarded-For", "127.0.0.1"), header("Forwarded", "for=127.0.0.1"), header("X-Real-IP", "127.0.0.1"),
		header("Via", "1.1 proxy"), header("Origin", "https://desk.example"),
	} {
		r := s.request(http.MethodPost, "try?tool=echo", "as", "bob")
		change(r)
		s.send(r).want(http.StatusForbidden, "development mode")
	}
	s.post("try?tool=echo", "as", "bob", "as.claims", `{"org":"north"}`).want(http.StatusOK, "caller: bob", `"org": "north"`)
	if trail := s.trail(); len(trail) != 1 || trail[0].Subject != "bob" || trail[0].Actor != "olga" || trail[0].Via != "console" {
		t.Errorf("trail %+v", trail)
	}
}

func TestTypedClaimsAreExact(t *testing.T) {
	t.Parallel()
	s := newSite(t, development)
	s.post("try?tool=echo", "as", "bob", "as.claims", `{"org":9007199254740993}`).want(http.StatusOK, `"org": 9007199254740993`)
	for _, claims := range []string{`{"org":1} x`, `[1]`} {
		s.post("try?tool=echo", "as", "bob", "as.claims", claims).want(http.StatusUnprocessableEntity, "not a JSON object")
	}
}

func TestAnyPrefix(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pages := s.handler
	for _, s.handler = range []http.Handler{pages, http.StripPrefix("/console", pages)} {
		s.get("").want(http.StatusOK, "Surface").without(`href="/`, `action="/`, `src="/`)
		s.get("tokens").want(http.StatusOK, "New token")
		s.get("nothing").want(http.StatusNotFound)
	}
	if got := s.send(httptest.NewRequest(http.MethodGet, "/console", nil)).Header().Get("Location"); got != "./console/" {
		t.Errorf("the bare prefix leads to %q", got)
	}
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("try?tool=echo", "arg.text", strings.Repeat("x", 1<<20)).want(http.StatusRequestEntityTooLarge)
	s.get("activity?client=%zz").want(http.StatusBadRequest)
	s.send(s.request(http.MethodDelete, "tokens")).want(http.StatusMethodNotAllowed)
}

func TestADatabaseErrorShowsNoCause(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	must(t, s.db.Exec("DROP TABLE agentkit_audit_events").Error)
	for _, page := range []string{"activity", "activity.csv"} {
		s.get(page).want(http.StatusInternalServerError, "log has the cause").without("agentkit_audit", "token_id")
	}
}
