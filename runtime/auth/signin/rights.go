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
)

// AccountClaim is the one claim of [Config.User]'s caller that a connection keeps. Set it
// to an id that never passes to another person, as a login name can. [Config.Refresh] gets
// it back as text, and [SameRights] requires and compares it.
const AccountClaim = "account"

// askEvery is how long a process relies on the application's word for a connection.
const askEvery = time.Minute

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
		if user.Subject != "" && accountOf(user) == "" {
			return errNoAccount
		}
		lost := func(scope string) bool { return scope != runtime.ScopeConnect && !user.HasScopes(scope) }
		account := accountOf(connection)
		if user.Subject != connection.Subject || user.Tier != connection.Tier ||
			slices.ContainsFunc(connection.Scopes, lost) || account != "" && account != accountOf(user) {
			return runtime.ErrForbidden
		}
		return nil
	}
}

func accountOf(user policy.Caller) string {
	if account := user.Claims[AccountClaim]; account != nil {
		return fmt.Sprint(account)
	}
	return ""
}

// askIfDue asks the application about a connection that is in use, unless this process
// did so within askEvery.
func (s *Server) askIfDue(ctx context.Context, token auth.Token) error {
	if last, ok := s.asked.Get(token.ID); ok && time.Since(last) < askEvery {
		return nil
	}
	// A client that hangs up is no outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	c, err := s.tables.connection(ctx, token.ID)
	if errors.Is(err, errNoRow) {
		return auth.ErrUnknown
	} else if err != nil {
		return fmt.Errorf("signin: reading a connection: %w", err)
	}
	return s.ask(ctx, token, c.account, fmt.Errorf("%w: %s", auth.ErrRevoked, token.ID))
}

// ask ends the connection and returns refused, if the application no longer allows it.
func (s *Server) ask(ctx context.Context, token auth.Token, account string, refused error) error {
	caller, began := token.Caller(), time.Now()
	caller.Scopes = slices.Clone(caller.Scopes)
	if account != "" {
		caller.Claims = map[string]any{AccountClaim: account}
	}
	switch err := s.config.Refresh(ctx, caller); {
	case errors.Is(err, runtime.ErrForbidden):
		return s.end(ctx, token, "the application no longer allows it", refused)
	case err != nil:
		return fmt.Errorf("the application's Refresh: %w", err)
	}
	s.asked.Add(token.ID, began)
	return nil
}
