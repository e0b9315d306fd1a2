package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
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
	caller, err := s.verify(r.Context(), secret)
	switch {
	case err == nil:
		return caller, nil
	case !accessPattern.MatchString(secret):
		return policy.Caller{}, s.resource.Challenge.Invalid(err)
	// An access token that expired a while ago has been deleted, and is unknown.
	case errors.Is(err, auth.ErrUnknown), errors.Is(err, auth.ErrExpired), errors.Is(err, auth.ErrRevoked), errors.Is(err, auth.ErrScope):
		return policy.Caller{}, s.resource.Challenge.Ended(err)
	}
	return policy.Caller{}, bearer.Unavailable(err)
}

func (s *Server) verify(ctx context.Context, secret string) (policy.Caller, error) {
	tokenID, a, err := s.readAccess(ctx, secret)
	if err != nil {
		return policy.Caller{}, err
	}
	if a.expires <= now() {
		return policy.Caller{}, fmt.Errorf("%w: an access token of %s", auth.ErrExpired, tokenID)
	}
	token, err := s.config.Tokens.Check(ctx, tokenID, runtime.ScopeConnect)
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

// readAccess returns the id of the stored token behind an access token, which may
// have expired. The id is part of what was hashed, so it can be believed.
func (s *Server) readAccess(ctx context.Context, secret string) (tokenID string, _ access, _ error) {
	parts := accessPattern.FindStringSubmatch(secret)
	if parts == nil {
		return "", access{}, auth.ErrUnknown
	}
	hash := s.hash(secret)
	if a, ok := s.accesses.Get(hash); ok {
		return parts[1], a, nil
	}
	// A client that hangs up is no outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	a, err := s.tables.access(ctx, hash)
	if errors.Is(err, errNoRow) {
		return "", access{}, auth.ErrUnknown
	}
	if err != nil {
		return "", access{}, fmt.Errorf("signin: reading an access token: %w", err)
	}
	s.accesses.Add(hash, a)
	return parts[1], a, nil
}
