package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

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

// verify takes an access token as its hash, and the id that it has of its stored token. The
// id is part of what was hashed, so it can be believed once the hash has been found.
func (s *Server) verify(ctx context.Context, tokenID, hash string) (policy.Caller, error) {
	a, err := s.readAccess(ctx, hash)
	if err != nil {
		return policy.Caller{}, err
	}
	if a.expires <= now() {
		return policy.Caller{}, fmt.Errorf("%w: an access token of %s", tokentable.ErrExpired, tokenID)
	}
	token, err := s.tokens.Check(ctx, tokenID, runtime.ScopeConnect)
	if err != nil {
		return policy.Caller{}, err
	}
	claims, err := s.askIfDue(ctx, token)
	if err != nil {
		return policy.Caller{}, err
	}
	caller := token.Caller()
	caller.Scopes = slices.DeleteFunc(caller.Scopes, func(scope string) bool { return !slices.Contains(a.scopes, scope) })
	caller.SharedLimit, caller.Claims = true, claims
	return caller, nil
}

func (s *Server) readAccess(ctx context.Context, hash string) (access, error) {
	if a, ok := s.accesses.Get(hash); ok {
		return a, nil
	}
	// A client that hangs up is no outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	a, err := s.tables.access(ctx, hash)
	if err != nil {
		return access{}, fmt.Errorf("signin: reading an access token: %w", err)
	}
	s.accesses.Add(hash, a)
	return a, nil
}
