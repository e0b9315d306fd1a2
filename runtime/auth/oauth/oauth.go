// Package oauth makes a server an OAuth resource server: it admits JWT access
// tokens from one OpenID Connect provider, and publishes the RFC 9728 metadata
// that sends clients there to sign in.
package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	mcpauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
)

// A Config describes the provider and this server. Issuer and Resource are
// required, and are https unless they are on loopback.
type Config struct {
	// Issuer is the provider's URL, exactly as its tokens spell it.
	Issuer string
	// Resource is the MCP endpoint's public URL, such as https://example.com/mcp.
	Resource string
	// Audience must be among a token's audiences. Default Resource.
	Audience string
	// Scopes are those that clients should ask for beside mcp:connect, which every
	// token needs.
	Scopes []string
	// Caller, if set, may change the caller of a valid token before mcp:connect is
	// checked: to pick a Tier, or to turn roles into scopes. An error is a 401.
	Caller func(context.Context, policy.Caller) (policy.Caller, error)
	// Client reaches the provider. Default http.DefaultClient, with a 5 s timeout.
	Client *http.Client
}

// A Verifier checks access tokens. It is safe for concurrent use.
type Verifier struct {
	jwt       *oidc.IDTokenVerifier
	caller    func(context.Context, policy.Caller) (policy.Caller, error)
	challenge bearer.Challenge
	path      string
	metadata  http.Handler
}

// algorithms are the asymmetric ones. A provider's discovery document lists those
// of its ID tokens, which need not be those of its access tokens.
var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// New reads the provider's discovery document, and fails if it cannot.
func New(ctx context.Context, config Config) (*Verifier, error) {
	_, issuerErr := secureURL("Issuer", config.Issuer)
	resource, resourceErr := secureURL("Resource", config.Resource)
	if err := errors.Join(issuerErr, resourceErr); err != nil {
		return nil, err
	}
	scopes := []string{runtime.ScopeConnect}
	for _, scope := range config.Scopes {
		if !bearer.ValidScope(scope) {
			return nil, fmt.Errorf("oauth: %q is not a scope", scope)
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	keys, err := discoverKeys(ctx, config)
	if err != nil {
		return nil, err
	}
	// RFC 9728 puts the well-known part between the host and the resource's path.
	path := "/.well-known/oauth-protected-resource"
	if resource.Path != "/" {
		path += resource.EscapedPath()
	}
	return &Verifier{
		jwt:       oidc.NewVerifier(config.Issuer, keys, &oidc.Config{ClientID: cmp.Or(config.Audience, config.Resource), SupportedSigningAlgs: algorithms}),
		caller:    config.Caller,
		challenge: bearer.Challenge{Scope: strings.Join(scopes, " "), Metadata: resource.Scheme + "://" + resource.Host + path},
		path:      path,
		metadata: mcpauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource: config.Resource, AuthorizationServers: []string{config.Issuer},
			ScopesSupported: scopes, BearerMethodsSupported: []string{"header"},
		}),
	}, nil
}

func secureURL(name, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#\"\\") {
		return nil, fmt.Errorf("oauth: %s is %q; give an absolute URL with no user, query or fragment", name, text)
	}
	if !secure(u) {
		return nil, fmt.Errorf("oauth: %s is %q; it must be https, unless it is on loopback", name, text)
	}
	return u, nil
}

func secure(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || address.IsLoopback())
}

// Mount adds the RFC 9728 metadata to mux, at the path that challenges point to.
// The mux must serve the root of the Resource's host.
func (v *Verifier) Mount(mux *http.ServeMux) { mux.Handle(v.path, v.metadata) }

// Authenticate is a [runtime.Authenticator] that checks a JWT's signature, issuer,
// audience, expiry and mcp:connect scope. Its error is a [*runtime.AuthError]: 401,
// 403 without that scope, or 503 if the provider's keys cannot be had.
//
// The caller's Client is the client_id, azp or cid claim, and its Scopes are scope
// or scp. Numbers in its Claims are json.Numbers. It has no TokenID, so that its
// rate limit follows the subject and client rather than starting afresh with each
// new token.
func (v *Verifier) Authenticate(r *http.Request) (policy.Caller, error) {
	raw := bearer.From(r)
	if raw == "" {
		return policy.Caller{}, v.challenge.Missing()
	}
	var outage error
	token, err := v.jwt.Verify(context.WithValue(r.Context(), outageKey{}, &outage), raw)
	if outage != nil {
		return policy.Caller{}, bearer.Unavailable(outage)
	}
	if err != nil {
		return policy.Caller{}, v.challenge.Invalid(err)
	}
	caller, err := callerOf(token)
	if err == nil && v.caller != nil {
		caller, err = v.caller(r.Context(), caller)
	}
	switch {
	case err != nil:
		return policy.Caller{}, v.challenge.Invalid(err)
	case caller.Subject == "":
		return policy.Caller{}, v.challenge.Invalid(errors.New("the token has no subject"))
	case !caller.HasScopes(runtime.ScopeConnect):
		return policy.Caller{}, v.challenge.Insufficient(errors.New("the token lacks " + runtime.ScopeConnect))
	}
	return caller, nil
}

func callerOf(token *oidc.IDToken) (policy.Caller, error) {
	var payload json.RawMessage
	if err := token.Claims(&payload); err != nil {
		return policy.Caller{}, err
	}
	caller := policy.Caller{Subject: token.Subject}
	// A float64 could round one tenant's id into another's.
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	if err := decoder.Decode(&caller.Claims); err != nil {
		return policy.Caller{}, err
	}
	if _, bound := caller.Claims["cnf"]; bound {
		return policy.Caller{}, errors.New("the token is bound to a key, so it is not a bearer token")
	}
	text := func(claim string) string { s, _ := caller.Claims[claim].(string); return s }
	caller.Client = cmp.Or(text("client_id"), text("azp"), text("cid"))
	for _, claim := range []string{"scope", "scp"} {
		caller.Scopes = append(caller.Scopes, strings.Fields(text(claim))...)
		list, _ := caller.Claims[claim].([]any)
		for _, item := range list {
			if scope, ok := item.(string); ok {
				caller.Scopes = append(caller.Scopes, scope)
			}
		}
	}
	return caller, nil
}
