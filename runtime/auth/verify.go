package auth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

const (
	cacheSize = 10_000
	// cacheAge counts from before a row is read, and bounds the read too, so a
	// slow database cannot stretch a revocation past 5 s.
	cacheAge = 3 * time.Second
	useEvery = time.Minute
	// readTries lets a token be read when its turn at a busy pool comes late.
	readTries = 3
)

type entry struct {
	token       Token
	hash        []byte
	loaded      time.Time
	revocations int64
	// used is the last use that was stored or queued.
	used atomic.Int64
}

type use struct {
	id string
	at int64
}

// Authenticate is a [runtime.Authenticator] that admits the bearer of an active
// token with the permission mcp:connect. Its error is a [*runtime.AuthError]: 401, 403
// without that permission, or 503 if the database cannot be asked.
func (t *Tokens) Authenticate(r *http.Request) (policy.Caller, error) {
	challenge := bearer.Challenge{Scope: runtime.ScopeConnect}
	secret := bearer.From(r)
	if secret == "" {
		return policy.Caller{}, challenge.Missing()
	}
	token, err := t.Verify(r.Context(), secret, runtime.ScopeConnect)
	switch {
	case err == nil:
		return token.Caller(), nil
	case errors.Is(err, tokentable.ErrScope):
		return policy.Caller{}, challenge.Insufficient(err)
	case errors.Is(err, tokentable.ErrExpired), errors.Is(err, tokentable.ErrRevoked):
		return policy.Caller{}, challenge.Ended(err)
	case errors.Is(err, tokentable.ErrUnknown):
		return policy.Caller{}, challenge.Invalid(err)
	}
	return policy.Caller{}, bearer.Unavailable(err)
}

// Or returns an authenticator that checks stored tokens itself, and leaves every
// other request to other, those without a credential included.
func (t *Tokens) Or(other runtime.Authenticator) runtime.Authenticator {
	return func(r *http.Request) (policy.Caller, error) {
		if strings.HasPrefix(bearer.From(r), prefix) {
			return t.Authenticate(r)
		}
		return other(r)
	}
}

// Verify returns the token that secret belongs to, if it is active and holds the
// permission, and notes the use. It is [Tokens.Authenticate] without a request.
func (t *Tokens) Verify(ctx context.Context, secret, scope string) (Token, error) {
	if len(secret) != secretBytes || !strings.HasPrefix(secret, prefix) {
		return Token{}, tokentable.ErrUnknown
	}
	e, err := t.find(ctx, secret[len(prefix):][:idLength])
	if err != nil {
		return Token{}, err
	}
	if subtle.ConstantTimeCompare(hash(secret), e.hash) != 1 {
		return Token{}, tokentable.ErrUnknown
	}
	return t.admit(e, scope)
}

func (t internal) Check(ctx context.Context, id, scope string) (Token, error) {
	e, err := t.find(ctx, id)
	if err != nil {
		return Token{}, err
	}
	return t.admit(e, scope)
}

func (t *Tokens) admit(e *entry, scope string) (Token, error) {
	token := e.token
	if err := token.permits(scope); err != nil {
		return Token{}, err
	}
	now, last := time.Now().UnixMicro(), e.used.Load()
	if now-last >= useEvery.Microseconds() && e.used.CompareAndSwap(last, now) {
		t.uses.Add(use{token.ID, now})
	}
	token.Scopes = slices.Clone(token.Scopes)
	return token, nil
}

// find begins a read that has timed out anew, since waiting longer for it could
// give a row that is older than cacheAge.
func (t *Tokens) find(ctx context.Context, id string) (*entry, error) {
	for try := 1; ; try++ {
		e, err := t.findOnce(ctx, id)
		if try == readTries || ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			return e, err
		}
	}
}

func (t *Tokens) findOnce(ctx context.Context, id string) (*entry, error) {
	revocations := t.revocations.Load()
	if e, ok := t.cache.Get(id); ok && e.revocations == revocations && time.Since(e.loaded) < cacheAge {
		return e, nil
	}
	found, err, _ := t.loads.Do(id+" "+strconv.FormatInt(revocations, 10), func() (any, error) {
		// Other requests share this read, so it outlives the one that began it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cacheAge)
		defer cancel()
		began := time.Now()
		e, err := t.load(ctx, id)
		if err == nil {
			e.loaded, e.revocations = began, revocations
			t.cache.Add(e.token.ID, e)
		}
		return e, err
	})
	return found.(*entry), err
}

func (t *Tokens) load(ctx context.Context, id string) (*entry, error) {
	if len(id) != idLength || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		return nil, tokentable.ErrUnknown
	}
	found, err := store.Select(ctx, t.db, scan, selectTokens+" WHERE id = ?", id)
	if err != nil {
		return nil, fmt.Errorf("auth: reading a token: %w", err)
	}
	if len(found) == 0 {
		return nil, tokentable.ErrUnknown
	}
	return found[0], nil
}

// saveUses takes one transaction, so that it waits only once for a busy pool.
func (t *Tokens) saveUses(ctx context.Context, uses []use) error {
	// Replicas that lock rows in the same order do not deadlock.
	slices.SortFunc(uses, func(a, b use) int { return strings.Compare(a.id, b.id) })
	return t.db.Transaction(ctx, func(tx store.DB) error {
		for _, u := range uses {
			if _, err := tx.Exec(ctx, "UPDATE "+table+" SET last_used_at = ? WHERE id = ? AND last_used_at < ?", u.at, u.id, u.at); err != nil {
				return err
			}
		}
		return nil
	})
}
