package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/review"
	"github.com/agentkit/agentkit/runtime/internal/userpage"
)

var pathPattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)+/?$`)

func (s *Server) userPage() http.Handler {
	return s.site.Handler(userpage.Pages{
		Changes: review.New(s.config.Tools, s.config.Tokens), Connections: s.connections,
		Disconnect: func(ctx context.Context, id string) error { return s.end(ctx, id, "its user disconnected it", nil) },
	}.Serve)
}

// connections returns all of a user's tokens that can connect, those made by hand too.
func (s *Server) connections(ctx context.Context, user policy.Caller) ([]userpage.Connection, error) {
	tokens, _, err := s.config.Tokens.Find(ctx, auth.Query{Subject: user.Subject})
	if err != nil {
		return nil, err
	}
	var all []userpage.Connection
	for _, token := range tokens {
		if !slices.Contains(token.Scopes, runtime.ScopeConnect) {
			continue
		}
		stored, err := s.tables.connection(ctx, token.ID)
		if err != nil && !errors.Is(err, errNoRow) {
			return nil, fmt.Errorf("signin: reading a connection: %w", err)
		}
		if stored.account != "" && stored.account != core.Account(user) { // an earlier holder of the subject made it
			continue
		}
		c := userpage.Connection{Token: token, Reach: describe(s.visible(token.Caller()))}
		for _, scope := range token.Scopes {
			if scope != runtime.ScopeConnect && scope != runtime.ScopeWrite {
				c.Others = append(c.Others, s.label(scope))
			}
		}
		all = append(all, c)
	}
	return all, nil
}
