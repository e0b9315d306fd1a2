package auth

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

// A Spec describes a token to create.
type Spec struct {
	// Subject is the user whom the token acts for, and Client the program that
	// will hold it. Both are required.
	Subject, Client string
	// Scopes are the token's permissions. The default is mcp:connect alone, without
	// which a token cannot connect.
	Scopes []string
	// Tier picks the rate limit. Empty is the default tier.
	Tier string
	// Expires is when the token stops working. The zero time is never.
	Expires time.Time
}

// A Token is a stored credential, without its secret.
type Token struct {
	// ID is public. It is also the middle part of the secret.
	ID string
	Spec
	// Revoked and LastUsed are zero if that has not happened. LastUsed may be a
	// minute behind.
	Created, Revoked, LastUsed time.Time
}

// Caller returns who is asking with this token.
func (t Token) Caller() policy.Caller {
	return policy.Caller{Subject: t.Subject, Client: t.Client, TokenID: t.ID, Scopes: t.Scopes, Tier: t.Tier}
}

// Status is "active", "revoked" or "expired", as of now.
func (t Token) Status() string {
	switch {
	case !t.Revoked.IsZero():
		return "revoked"
	case t.expired():
		return "expired"
	}
	return "active"
}

func (t Token) expired() bool { return !t.Expires.IsZero() && !time.Now().Before(t.Expires) }

func (t Token) permits(scope string) error {
	switch {
	case !t.Revoked.IsZero():
		return fmt.Errorf("%w: %s", tokentable.ErrRevoked, t.ID)
	case t.expired():
		return fmt.Errorf("%w: %s", tokentable.ErrExpired, t.ID)
	case !slices.Contains(t.Scopes, scope):
		return fmt.Errorf("%w: %s needs %s", tokentable.ErrScope, t.ID, scope)
	}
	return nil
}

func (s Spec) check() error {
	for _, f := range []struct{ name, value string }{{"subject", s.Subject}, {"client", s.Client}, {"tier", s.Tier}} {
		switch {
		case f.value == "" && f.name != "tier":
			return runtime.PublicError("a token needs a " + f.name)
		case len(f.value) > store.NameBytes:
			return runtime.PublicError(fmt.Sprintf("the %s is longer than %d bytes", f.name, store.NameBytes))
		case !utf8.ValidString(f.value) || strings.ContainsFunc(f.value, unicode.IsControl):
			return runtime.PublicError("the " + f.name + " has a control character or is not UTF-8")
		case strings.TrimSpace(f.value) != f.value:
			return runtime.PublicError("the " + f.name + " starts or ends with a space")
		}
	}
	for _, scope := range s.Scopes {
		if !bearer.ValidScope(scope) {
			return runtime.PublicError(fmt.Sprintf("%q is not a permission: use printable ASCII without spaces, quotes or backslashes", scope))
		}
	}
	if len(strings.Join(s.Scopes, " ")) > store.TextBytes {
		return runtime.PublicError(fmt.Sprintf("the permissions are longer than %d bytes", store.TextBytes))
	}
	if (Token{Spec: s}).expired() {
		return runtime.PublicError("the expiry is in the past")
	}
	return nil
}
