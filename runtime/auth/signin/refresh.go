package signin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
)

var errBadRefresh = refusal{"invalid_grant", "the refresh token is unknown, expired, revoked, already used or another client's; sign in again"}

// A refreshToken is one that this server gave to the client that now shows it. It
// may have been spent since.
type refreshToken struct {
	secret, family string
	connection     connection
	token          auth.Token
}

func (s *Server) readRefresh(ctx context.Context, clientID, secret string) (refreshToken, error) {
	parts := refreshPattern.FindStringSubmatch(secret)
	if parts == nil {
		return refreshToken{}, errBadRefresh
	}
	c, token, err := s.active(ctx, clientID, parts[2])
	if err == nil && !equal(c.familyHash, s.hash(parts[1])) {
		err = errBadRefresh
	}
	return refreshToken{secret, parts[1], c, token}, err
}

// active returns a client's connection, unless its stored token has ended.
func (s *Server) active(ctx context.Context, clientID, tokenID string) (c connection, token auth.Token, err error) {
	c, err = s.tables.connection(ctx, tokenID)
	if err == nil {
		token, err = s.tokens.Get(ctx, tokenID)
	}
	if errors.Is(err, errNoRow) || err == nil && (c.clientID != clientID || token.Status() != "active") {
		err = errBadRefresh
	}
	return c, token, err
}

// refresh rotates last, so that a request that fails has spent nothing.
func (s *Server) refresh(ctx context.Context, clientID string, form url.Values) (issued, error) {
	r, err := s.readRefresh(ctx, clientID, form.Get("refresh_token"))
	if err != nil {
		return issued{}, err
	}
	if !s.current(r) {
		if err := s.checkGrace(ctx, r); err != nil {
			return issued{}, err
		}
	}
	if err := s.allow(ctx, tierRefresh, r.token.Subject); err != nil {
		return issued{}, err
	}
	if err := s.ask(ctx, r.connection, r.token, errBadRefresh); err != nil {
		return issued{}, err
	}
	tokens, err := s.issueAccess(ctx, r.token, narrow(r.token.Scopes, strings.Fields(form.Get("scope"))))
	if err != nil {
		return issued{}, err
	}
	tokens.Refresh, err = s.rotate(ctx, r)
	return tokens, err
}

func (s *Server) current(r refreshToken) bool {
	return equal(r.connection.refreshHash, s.hash(r.secret))
}

// next derives the successor of a refresh token of r's family, so that a repeated request
// can be given the same one although only its hash is stored.
func (r refreshToken) next(secret, salt string) string { return r.family + mac(secret, salt) }

// rotate returns the connection's refresh token once r is spent.
func (s *Server) rotate(ctx context.Context, r refreshToken) (string, error) {
	if s.current(r) {
		old := spent{salt: random(), expires: now() + s.config.RefreshGrace.Microseconds()}
		next := r.next(r.secret, old.salt)
		if won, err := s.tables.rotate(ctx, r.connection, s.hash(next), old); won || err != nil {
			return next, err
		}
		if err := s.checkGrace(ctx, r); err != nil {
			return "", err
		}
	}
	s.record(ctx, repeated, r.token, "")
	return s.newest(ctx, r)
}

// checkGrace takes a refresh token that was spent just now to come from another process
// of the same client. An older one is held by two parties, and the connection ends for
// both. Each token has a grace of its own, so a thief cannot hold one open by refreshing.
func (s *Server) checkGrace(ctx context.Context, r refreshToken) error {
	old, err := s.tables.spent(ctx, s.hash(r.secret))
	if errors.Is(err, errNoRow) || err == nil && (s.config.RefreshGrace < 0 || old.expires <= now()) {
		return s.end(ctx, r.token.ID, "a refresh token was used twice", errBadRefresh)
	}
	return err
}

// newest follows r's successors to the one that is not spent. The family never forks, so
// a thief who slips in during the grace is caught at a later refresh.
func (s *Server) newest(ctx context.Context, r refreshToken) (string, error) {
	for secret := r.secret; ; {
		old, err := s.tables.spent(ctx, s.hash(secret))
		if errors.Is(err, errNoRow) {
			return secret, nil
		} else if err != nil {
			return "", err
		}
		secret = r.next(secret, old.salt)
	}
}

// narrow returns the scopes of a new access token: those asked for that the user
// gave. Some clients repeat what they first asked for, so the rest are left out.
func narrow(given, asked []string) []string {
	return slices.DeleteFunc(slices.Clone(given), func(scope string) bool {
		return len(asked) > 0 && scope != runtime.ScopeConnect && !slices.Contains(asked, scope)
	})
}

// revoke ends the whole connection of an access or refresh token. As RFC 7009 has
// it, a token that is no good is not an error.
func (s *Server) revoke(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	clientID, err := s.identify(r, form)
	if err != nil {
		return err
	}
	if form.Get("token") == "" {
		return refusal{"invalid_request", "a token is required"}
	}
	tokenID, err := s.tokenOf(r.Context(), clientID, form.Get("token"))
	if err == nil {
		err = s.end(r.Context(), tokenID, "its client revoked it", nil)
	}
	if err != nil && !errors.Is(err, errBadRefresh) && !errors.Is(err, errNoRow) {
		return err
	}
	return answer(w, http.StatusOK, struct{}{})
}

// tokenOf returns the id of the stored token behind a client's access or refresh token.
func (s *Server) tokenOf(ctx context.Context, clientID, secret string) (string, error) {
	parts := accessPattern.FindStringSubmatch(secret)
	if parts == nil {
		r, err := s.readRefresh(ctx, clientID, secret)
		return r.token.ID, err
	}
	if _, err := s.tables.access(ctx, s.hash(secret)); err != nil {
		return "", err
	}
	c, _, err := s.active(ctx, clientID, parts[1])
	return c.tokenID, err
}
