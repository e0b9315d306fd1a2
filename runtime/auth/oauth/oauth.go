// Package oauth makes a server an OAuth resource server: it admits JWT access
// tokens from one OAuth or OpenID Connect provider, and publishes the RFC 9728
// metadata that sends clients there to sign in.
package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/auth/internal/protected"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A Config describes the provider and this server. Issuer and Resource are
// required, and are https unless they are on loopback.
type Config struct {
	// Issuer is the provider's URL, exactly as its tokens spell it.
	Issuer string
	// Resource is the MCP endpoint's public URL, such as https://example.com/mcp.
	Resource string
	// AuthorizationServer is where clients are sent to sign in, if the provider has
	// another URL for that than its tokens' issuer. Default Issuer.
	AuthorizationServer string
	// Audience must be among a token's audiences. Default Resource.
	Audience string
	// Scopes are those that clients should ask for beside mcp:connect, which every
	// token needs.
	Scopes []string
	// ScopePrefix is what the provider puts before each of this server's scopes, as
	// Cognito and Entra put an identifier and a slash. Clients are told to ask for
	// the long names, and callers get the short ones.
	ScopePrefix string
	// ConnectScope is the provider's name for mcp:connect, without ScopePrefix.
	ConnectScope string
	// NoConnectScope admits a token without a scope for connecting. If Audience is
	// set, a token still needs some scope, which tells it from an ID token.
	NoConnectScope bool
	// Caller, if set, may change the caller of a valid token before mcp:connect is
	// checked: to pick a Tier, or to turn roles into scopes. An error is a 401.
	Caller func(context.Context, policy.Caller) (policy.Caller, error)
	// Client reaches the provider. Default http.DefaultClient, with a 5 s timeout.
	Client *http.Client
}

// A Verifier checks access tokens. It is safe for concurrent use.
type Verifier struct {
	config   Config
	jwt      *oidc.IDTokenVerifier
	resource protected.Resource
}

// algorithms are the asymmetric ones. A provider's discovery document lists those
// of its ID tokens, which need not be those of its access tokens.
var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// New reads the provider's OpenID Connect or RFC 8414 metadata, and fails if it
// cannot.
func New(ctx context.Context, config Config) (*Verifier, error) {
	_, issuerErr := protected.ParseURL("Issuer", config.Issuer)
	_, resourceErr := protected.ParseURL("Resource", config.Resource)
	var serverErr error
	if config.AuthorizationServer != "" {
		_, serverErr = protected.ParseURL("AuthorizationServer", config.AuthorizationServer)
	}
	scopes, scopesErr := config.advertised()
	if err := errors.Join(issuerErr, resourceErr, serverErr, scopesErr); err != nil {
		return nil, fmt.Errorf("oauth: %w", err)
	}
	keys, err := discoverKeys(ctx, config)
	if err != nil {
		return nil, err
	}
	config.Audience = cmp.Or(config.Audience, config.Resource)
	return &Verifier{
		config:   config,
		jwt:      oidc.NewVerifier(config.Issuer, keys, &oidc.Config{ClientID: config.Audience, SupportedSigningAlgs: algorithms}),
		resource: protected.New(config.Resource, cmp.Or(config.AuthorizationServer, config.Issuer), scopes),
	}, nil
}

// Mount adds the RFC 9728 metadata to mux, at the path that challenges point to.
// The mux must serve the root of the Resource's host.
func (v *Verifier) Mount(mux *http.ServeMux) { v.resource.Mount(mux) }

// Authenticate is a [runtime.Authenticator] that checks a JWT's signature, issuer,
// audience, expiry and mcp:connect scope. Its error is a [*runtime.AuthError]: 401,
// 403 without that scope, or 503 if the provider's keys cannot be had.
//
// The caller's Client is the client_id, azp, cid or appid claim, and its Scopes are
// scope or scp. Numbers in its Claims are json.Numbers. It has no TokenID, so that
// its rate limit follows the subject rather than starting afresh with each new token.
func (v *Verifier) Authenticate(r *http.Request) (policy.Caller, error) {
	raw := bearer.From(r)
	if raw == "" {
		return policy.Caller{}, v.resource.Challenge.Missing()
	}
	var outage error
	token, err := v.jwt.Verify(context.WithValue(r.Context(), outageKey{}, &outage), raw)
	if outage != nil {
		return policy.Caller{}, bearer.Unavailable(outage)
	}
	if errors.As(err, new(*oidc.TokenExpiredError)) {
		return policy.Caller{}, v.resource.Challenge.Ended(err)
	}
	if err != nil {
		return policy.Caller{}, v.resource.Challenge.Invalid(err)
	}
	caller, err := callerOf(token)
	caller.Scopes = v.config.permissions(caller.Scopes)
	if err == nil && v.config.Caller != nil {
		caller, err = v.config.Caller(r.Context(), caller)
	}
	switch {
	case err != nil:
		return policy.Caller{}, v.resource.Challenge.Invalid(err)
	case caller.Subject == "":
		return policy.Caller{}, v.resource.Challenge.Invalid(errors.New("the token has no subject"))
	case !caller.HasScopes(runtime.ScopeConnect):
		return policy.Caller{}, v.resource.Challenge.Insufficient(errors.New("the token lacks " + v.config.connect()))
	}
	return caller, nil
}

func callerOf(token *oidc.IDToken) (policy.Caller, error) {
	var payload json.RawMessage
	if err := token.Claims(&payload); err != nil {
		return policy.Caller{}, err
	}
	claims, err := jsonx.Decode[map[string]any](payload)
	if err != nil {
		return policy.Caller{}, err
	}
	caller := policy.Caller{Subject: token.Subject, Claims: claims}
	if _, bound := caller.Claims["cnf"]; bound {
		return policy.Caller{}, errors.New("the token is bound to a key, so it is not a bearer token")
	}
	text := func(claim string) string { s, _ := caller.Claims[claim].(string); return s }
	caller.Client = cmp.Or(text("client_id"), text("azp"), text("cid"), text("appid"))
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
