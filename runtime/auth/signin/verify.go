package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

// Authenticate is a [runtime.Authenticator] that admits the access tokens of this
// server. Pass it to [auth.Tokens.Or] to admit tokens that were made by hand too.
// Its error is a [*runtime.AuthError]: a 401 that tells the client where to sign
// in, or 503 if the database or [Config.Refresh] fails.
//
// The caller's TokenID is that of the connection, and stays the same across refreshes.
// A user's connections share one rate limit.
func (s *Server) Authenticate(r *http.Request) (policy.Caller, error) {
	secret := bearer.From(r)
	if secret == "" {
		return policy.Caller{}, s.resource.Challenge.Missing()
	}
	parts := accessPattern.FindStringSubmatch(secret)
	if parts == nil {
		return policy.Caller{}, s.resource.Challenge.Invalid(tokentable.ErrUnknown)
	}
	caller, err := s.verify(r.Context(), parts[1], s.hash(secret))
	switch {
	case err == nil:
		return caller, nil
	// An access token that expired a while ago has been deleted, so an unknown one has ended too.
	case errors.As(err, new(tokentable.Refusal)):
		return policy.Caller{}, s.resource.Challenge.Ended(err)
	}
	return policy.Caller{}, bearer.Unavailable(err)
}

// askEvery is how long a process relies on the application's word for a connection.
const askEvery = time.Minute

// An admission is an access token whose connection the application allowed when it was asked.
type admission struct {
	access
	claims map[string]any
	asked  time.Time
}

// verify takes an access token as its hash, and the id that it has of its stored token. The
// id is part of what was hashed, so it can be believed once the hash has been found.
func (s *Server) verify(ctx context.Context, tokenID, hash string) (_ policy.Caller, err error) {
	a, _ := s.admitted.Get(hash)
	if time.Since(a.asked) >= askEvery {
		if a, err = s.admit(ctx, tokenID, hash); err != nil {
			return policy.Caller{}, err
		}
		s.admitted.Add(hash, a)
	}
	if a.expires <= now() {
		return policy.Caller{}, fmt.Errorf("%w: an access token of %s", tokentable.ErrExpired, tokenID)
	}
	token, err := s.tokens.Check(ctx, tokenID, runtime.ScopeConnect)
	if err != nil {
		return policy.Caller{}, err
	}
	caller := token.Caller()
	caller.Scopes = slices.DeleteFunc(caller.Scopes, func(scope string) bool { return !slices.Contains(a.scopes, scope) })
	caller.SharedLimit, caller.Claims = true, a.claims
	return caller, nil
}

// admit reads an access token, and asks the application about its connection.
func (s *Server) admit(ctx context.Context, tokenID, hash string) (a admission, err error) {
	// A client that hangs up is no outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if a.access, err = s.tables.access(ctx, hash); err != nil {
		return a, fmt.Errorf("signin: reading an access token: %w", err)
	}
	token, err := s.tokens.Check(ctx, tokenID, runtime.ScopeConnect)
	if err != nil {
		return a, err
	}
	c, err := s.tables.connection(ctx, tokenID)
	if err != nil {
		return a, fmt.Errorf("signin: reading a connection: %w", err)
	}
	a.claims, a.asked = c.claims(), time.Now()
	return a, s.ask(ctx, c, token, fmt.Errorf("%w: %s", tokentable.ErrRevoked, tokenID))
}
