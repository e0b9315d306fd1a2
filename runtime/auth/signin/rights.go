package signin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

// AccountClaim is the one claim of [Config.User]'s caller that a connection keeps. Set it
// to an id that never passes to another person, as a login name can. [Config.Refresh] gets
// it back as text, and [SameRights] requires and compares it. The connection's calls have it
// too, so that their changes stay hidden from a later holder of the login.
const AccountClaim = core.AccountClaim

var errNoAccount = errors.New("signin.SameRights needs Claims[signin.AccountClaim] from User and from the look-up: " +
	"give the user's id, or the subject if that never passes to another person")

// SameRights returns a [Config.Refresh] that ends a connection once its user has left,
// lost one of its permissions, moved to another tier, or is another account.
//
// lookup returns what [Config.User] would now return for the subject, with its
// [AccountClaim], and a caller with no Subject if that user is gone. Its error fails the
// request and keeps the connection.
func SameRights(lookup func(ctx context.Context, subject string) (policy.Caller, error)) func(context.Context, policy.Caller) error {
	return func(ctx context.Context, connection policy.Caller) error {
		user, err := lookup(ctx, connection.Subject)
		if err != nil {
			return err
		}
		if user.Subject != "" && core.Account(user) == "" {
			return errNoAccount
		}
		lost := func(scope string) bool { return scope != runtime.ScopeConnect && !user.HasScopes(scope) }
		account := core.Account(connection)
		if user.Subject != connection.Subject || user.Tier != connection.Tier ||
			slices.ContainsFunc(connection.Scopes, lost) || account != "" && account != core.Account(user) {
			return runtime.ErrForbidden
		}
		return nil
	}
}

func (c connection) claims() map[string]any {
	if c.account == "" {
		return nil
	}
	return map[string]any{AccountClaim: c.account}
}

// askEvery is how long a process relies on the application's word for a connection.
const askEvery = time.Minute

// A leave is the application's word that a connection, which has these claims, may go on.
type leave struct {
	given  time.Time
	claims map[string]any
}

// askIfDue asks the application about a connection that is in use, unless this process
// did so within askEvery. It returns the connection's claims.
func (s *Server) askIfDue(ctx context.Context, token auth.Token) (map[string]any, error) {
	if last, ok := s.asked.Get(token.ID); ok && time.Since(last.given) < askEvery {
		return last.claims, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	c, err := s.tables.connection(ctx, token.ID)
	if err != nil {
		return nil, fmt.Errorf("signin: reading a connection: %w", err)
	}
	return c.claims(), s.ask(ctx, c, token, fmt.Errorf("%w: %s", tokentable.ErrRevoked, token.ID))
}

// ask ends the connection and returns refused, if the application no longer allows it.
func (s *Server) ask(ctx context.Context, c connection, token auth.Token, refused error) error {
	caller, began := token.Caller(), time.Now()
	caller.Scopes, caller.Claims = slices.Clone(caller.Scopes), c.claims()
	switch err := s.config.Refresh(ctx, caller); {
	case errors.Is(err, runtime.ErrForbidden):
		return s.end(ctx, token.ID, "the application no longer allows it", refused)
	case err != nil:
		return fmt.Errorf("the application's Refresh: %w", err)
	}
	s.asked.Add(token.ID, leave{began, c.claims()})
	return nil
}
