package oauth_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/oauth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

const (
	issuer   = "https://id.example.com"
	resource = "https://mcp.example.com/mcp"
	pointer  = `scope="mcp:connect billing", resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp"`
)

var must = storetest.Must

type claims = map[string]any

// A provider is reached in memory, so that tests can run on a fake clock.
type provider struct {
	oidctest.Server
	key      ed25519.PrivateKey
	id       string
	requests int
	down     bool
}

func newProvider() *provider {
	p := new(provider)
	p.SetIssuer(issuer)
	p.rotate()
	return p
}

// rotate signs with a new key, and withdraws the old one.
func (p *provider) rotate() {
	public, private, _ := ed25519.GenerateKey(nil)
	p.key, p.id = private, rand.Text()
	p.PublicKeys = []oidctest.PublicKey{{PublicKey: public, KeyID: p.id, Algorithm: oidc.EdDSA}}
}

func (p *provider) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.requests++; p.down {
		return nil, errors.New("connection refused")
	}
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

func (p *provider) sign(changes claims) string {
	all := claims{"iss": issuer, "aud": resource, "sub": "alice", "client_id": "editor", "scope": "mcp:connect billing", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, v any) bool { return v == nil })
	text, _ := json.Marshal(all)
	return oidctest.SignIDToken(p.key, p.id, oidc.EdDSA, string(text))
}

func (p *provider) config() oauth.Config {
	return oauth.Config{Issuer: issuer, Resource: resource, Scopes: []string{"billing"}, Client: &http.Client{Transport: p}}
}

func verifier(t *testing.T, config oauth.Config) *oauth.Verifier {
	t.Helper()
	v, err := oauth.New(t.Context(), config)
	must(t, err)
	return v
}

func present(v *oauth.Verifier, token string) (policy.Caller, runtime.AuthError) {
	r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	r.Header.Set("Authorization", "Bearer "+token)
	caller, err := v.Authenticate(r)
	if refusal, ok := errors.AsType[*runtime.AuthError](err); ok {
		return caller, *refusal
	}
	return caller, runtime.AuthError{Status: http.StatusOK, Cause: err}
}

func TestCallerFromClaims(t *testing.T) {
	t.Parallel()
	p := newProvider()
	v := verifier(t, p.config())
	for _, changes := range []claims{
		{"aud": []string{"other", resource}},
		{"client_id": nil, "azp": "editor", "scope": nil, "scp": "mcp:connect billing"},
		{"client_id": nil, "appid": "editor"},
		{"client_id": nil, "cid": "editor", "scope": nil, "scp": []string{"mcp:connect", "billing"}},
	} {
		changes["org"], changes["jti"] = 9007199254740993, "fresh"
		got, refusal := present(v, p.sign(changes))
		if got.Subject != "alice" || got.Client != "editor" || got.TokenID != "" || !slices.Equal(got.Scopes, []string{"mcp:connect", "billing"}) || got.Claims["org"] != json.Number("9007199254740993") {
			t.Errorf("%v: got %+v, %+v", changes, got, refusal)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	p, stranger := newProvider(), newProvider()
	stranger.id = p.id
	v := verifier(t, p.config())
	expect := func(name, token string, status int, challenge string) {
		t.Helper()
		if caller, got := present(v, token); caller.Subject != "" || got.Status != status || got.Challenge != challenge || got.Expired != (name == "expired" || name == "no expiry") {
			t.Errorf("%s: got %+v, %+v", name, caller, got)
		}
	}
	expect("none", "", 401, "Bearer "+pointer)
	expect("scope", p.sign(claims{"scope": "billing mcp:connected"}), 403, `Bearer error="insufficient_scope", `+pointer)
	for name, token := range map[string]string{
		"not a JWT":     "agk_abc",
		"issuer":        p.sign(claims{"iss": "https://other.example.com"}),
		"audience":      p.sign(claims{"aud": "editor"}),
		"no audience":   p.sign(claims{"aud": nil}),
		"expired":       p.sign(claims{"exp": time.Now().Add(-time.Second).Unix()}),
		"no expiry":     p.sign(claims{"exp": nil}),
		"not yet":       p.sign(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"no subject":    p.sign(claims{"sub": nil}),
		"bound":         p.sign(claims{"cnf": claims{"jkt": "x"}}),
		"another's key": stranger.sign(nil),
		"unsigned":      base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(p.sign(nil), ".")[1] + ".",
	} {
		expect(name, token, 401, `Bearer error="invalid_token", `+pointer)
	}
}

func TestKeysOverTime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := newProvider()
		v := verifier(t, p.config())
		expect := func(when, token string, status int) {
			t.Helper()
			_, got := present(v, token)
			if synctest.Wait(); got.Status != status {
				t.Errorf("%s: got %+v, want %d", when, got, status)
			}
		}
		first := p.sign(nil)
		expect("at first", first, 200)
		p.rotate()
		second := p.sign(nil)
		expect("a new key", second, 200)
		expect("the key that it replaced", first, 401)

		p.rotate()
		time.Sleep(11 * time.Minute)
		expect("a withdrawn key, though no new one was seen", second, 401)

		third := p.sign(nil)
		p.down = true
		expect("a known key in an outage", third, 200)
		p.rotate()
		expect("a new key in an outage", p.sign(nil), 503)
		p.down = false
		expect("after the outage", p.sign(nil), 200)

		before, began := p.requests, time.Now()
		for range 50 {
			expect("a stranger's key", newProvider().sign(nil), 401)
		}
		if fetches := p.requests - before; float64(fetches) > 5+time.Since(began).Seconds() {
			t.Errorf("bad tokens caused %d fetches in %s", fetches, time.Since(began))
		}
	})
}

func TestHangingUpIsNotAnOutage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		v, forged := verifier(t, newProvider().config()), newProvider().sign(nil)
		// After these, a fetch has to wait for its turn.
		for range 5 {
			present(v, forged)
			synctest.Wait()
		}
		ctx, hangUp := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, hangUp)
		r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", nil)
		r.Header.Set("Authorization", "Bearer "+forged)
		_, err := v.Authenticate(r)
		if refusal, ok := errors.AsType[*runtime.AuthError](err); !ok || refusal.Status != http.StatusUnauthorized {
			t.Errorf("got %#v, want a 401, which counts against the address", err)
		}
		time.Sleep(time.Minute)
	})
}

func TestCallerHook(t *testing.T) {
	t.Parallel()
	p := newProvider()
	config := p.config()
	config.Audience = "api://helpdesk"
	config.Caller = func(_ context.Context, c policy.Caller) (policy.Caller, error) {
		if c.Claims["role"] != "staff" {
			return c, errors.New("not staff")
		}
		c.Scopes, c.Tier = []string{runtime.ScopeConnect}, core.TierTrusted
		return c, nil
	}
	v := verifier(t, config)
	if got, refusal := present(v, p.sign(claims{"aud": config.Audience, "scope": nil, "role": "staff"})); got.Tier != core.TierTrusted {
		t.Errorf("got %+v, %+v", got, refusal)
	}
	if got, refusal := present(v, p.sign(claims{"aud": config.Audience})); got.Subject != "" || refusal.Status != 401 {
		t.Errorf("got %+v, %+v", got, refusal)
	}
}

func TestProvidersNamesForScopes(t *testing.T) {
	t.Parallel()
	const entra = "11111111-2222-3333-4444-555555555555"
	for name, c := range map[string]struct {
		config       oauth.Config
		token        claims
		asked, given string
	}{
		"Cognito":          {oauth.Config{ScopePrefix: "desk/", Scopes: []string{"mcp:write"}}, claims{"scope": "desk/mcp:connect desk/mcp:write other/mcp:admin"}, "desk/mcp:connect desk/mcp:write", "mcp:connect mcp:write other/mcp:admin"},
		"another's prefix": {oauth.Config{ScopePrefix: "desk/"}, claims{"scope": "other/mcp:connect"}, "desk/mcp:connect", ""},
		"Entra":            {oauth.Config{Audience: entra, ScopePrefix: resource + "/", ConnectScope: "access"}, claims{"aud": entra, "scope": nil, "scp": "access"}, resource + "/access", "access mcp:connect"},
		"the old name":     {oauth.Config{ConnectScope: "access"}, claims{"scope": "mcp:connect"}, "access", ""},
		"left out":         {oauth.Config{NoConnectScope: true}, claims{"scope": nil}, "", "mcp:connect"},
		"refresh tokens":   {oauth.Config{ScopePrefix: "desk/", Scopes: []string{"offline_access"}}, claims{"scope": "desk/mcp:connect"}, "desk/mcp:connect", "mcp:connect"},
		"any scope":        {oauth.Config{NoConnectScope: true, Audience: entra, Scopes: []string{"openid"}}, claims{"aud": entra, "scope": "openid"}, "openid", "openid mcp:connect"},
		"an ID token":      {oauth.Config{NoConnectScope: true, Audience: entra}, claims{"aud": entra, "scope": nil}, "", ""},
	} {
		p := newProvider()
		c.config.Issuer, c.config.Resource, c.config.Client = issuer, resource, p.config().Client
		v := verifier(t, c.config)
		want := `Bearer scope="` + c.asked + `", resource_metadata=`
		if _, refusal := present(v, ""); !strings.HasPrefix(refusal.Challenge, strings.Replace(want, `scope="", `, "", 1)) {
			t.Errorf("%s: the challenge is %s", name, refusal.Challenge)
		}
		if got, refusal := present(v, p.sign(c.token)); strings.Join(got.Scopes, " ") != c.given || (c.given == "") != (refusal.Status == 403) {
			t.Errorf("%s: got %q, %+v", name, got.Scopes, refusal)
		}
	}
}

func TestEachPlaceForAProvidersMetadata(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"", "/.well-known/oauth-authorization-server"},
		{"/", "/.well-known/oauth-authorization-server"},
		{"/tenant", "/.well-known/oauth-authorization-server/tenant"},
		{"/tenant", "/.well-known/openid-configuration/tenant"},
		{"/tenant/", "/tenant/.well-known/openid-configuration"},
	} {
		p := newProvider()
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case c[1]:
				fmt.Fprintf(w, `{"issuer": "http://%s%s", "jwks_uri": "http://%[1]s/keys"}`, r.Host, c[0])
			case "/keys":
				p.ServeHTTP(w, r)
			default:
				fmt.Fprint(w, "<html>A page for every other path</html>")
			}
		}))
		t.Cleanup(web.Close)
		v := verifier(t, oauth.Config{Issuer: web.URL + c[0], Resource: resource})
		if got, refusal := present(v, p.sign(claims{"iss": web.URL + c[0]})); got.Subject != "alice" {
			t.Errorf("%q: %+v", c, refusal)
		}
	}
}

func TestMetadata(t *testing.T) {
	t.Parallel()
	for suffix, path := range map[string]string{"": "", "/": "", "/mcp": "/mcp", "/a%20b/mcp": "/a%20b/mcp"} {
		config := newProvider().config()
		config.Resource = "https://mcp.example.com" + suffix
		mux, w := http.NewServeMux(), httptest.NewRecorder()
		verifier(t, config).Mount(mux)
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/.well-known/oauth-protected-resource"+path, nil))
		want := `{"resource":"` + config.Resource + `","authorization_servers":["https://id.example.com"],"scopes_supported":["mcp:connect","billing"],"bearer_methods_supported":["header"]}`
		if got := strings.TrimSpace(w.Body.String()); got != want {
			t.Errorf("%q: got %s", suffix, got)
		}
	}
}

func TestClientsMayBeSentElsewhereThanTheIssuer(t *testing.T) {
	t.Parallel()
	p := newProvider()
	config := p.config()
	config.AuthorizationServer = issuer + "/for-mcp"
	v, mux, w := verifier(t, config), http.NewServeMux(), httptest.NewRecorder()
	v.Mount(mux)
	mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", nil))
	if got, _ := present(v, p.sign(nil)); got.Subject != "alice" || !strings.Contains(w.Body.String(), `"authorization_servers":["`+issuer+`/for-mcp"]`) {
		t.Errorf("got %+v and %s", got, w.Body)
	}
}

func TestBadConfigs(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*oauth.Config){
		"Issuer is":      func(c *oauth.Config) { c.Issuer = "" },
		"must be https":  func(c *oauth.Config) { c.Issuer = "http://id.example.com" },
		"Resource is":    func(c *oauth.Config) { c.Resource += "#x" },
		"is not a scope": func(c *oauth.Config) { c.Scopes = []string{`a"b`} },
		"set only one":   func(c *oauth.Config) { c.ConnectScope, c.NoConnectScope = "access", true },
		"did not match":  func(c *oauth.Config) { c.Issuer += "/" },
		"refused":        func(c *oauth.Config) { c.Client.Transport.(*provider).down = true },
	} {
		config := newProvider().config()
		spoil(&config)
		if _, err := oauth.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
