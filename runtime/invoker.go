package runtime

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"time"

	"github.com/agentkit/agentkit/policy"
)

// An Invoker is the one path to a server's tools, for programs such as the
// console that are not MCP clients. *server.Server is one.
type Invoker interface {
	// Tools returns every tool, whoever may see it, without the meta-tools.
	Tools() []Tool
	// Advertised returns the tools/list result that the caller would get.
	Advertised(caller policy.Caller) json.RawMessage
	// Invoke runs one call, of a meta-tool too: visibility, rate limit,
	// validation, deadline, size cap and audit. Its error is safe to show.
	Invoke(ctx context.Context, call Call) (json.RawMessage, error)
}

// A Call is one request to an [Invoker].
type Call struct {
	Caller    policy.Caller
	Tool      string
	Arguments json.RawMessage
	// Via and Actor go into the call's [Event].
	Via, Actor string
	// Previewed, if set, ties a declared write to its dry run. A dry run fills it in, and
	// the write then fails unless its records are still as the dry run found them.
	Previewed *[sha256.Size]byte
}

// A Limiter decides whether a call may go ahead. It must be safe for concurrent
// use.
type Limiter interface {
	// Allow spends one call of key's allowance in the tier. It returns zero if the
	// call may go ahead, and otherwise how long to wait.
	Allow(ctx context.Context, key, tier string) time.Duration
}

// Permissions that agentkit itself checks. OAuth calls them scopes.
const (
	// ScopeConnect lets a stored token or a JWT connect.
	ScopeConnect = "mcp:connect"
	// ScopeWrite lets a credential use the writes that resources declare.
	ScopeWrite = "mcp:write"
	// ScopeAdmin opens the console.
	ScopeAdmin = "mcp:admin"
)

// An Authenticator tells who sent a request. An error is a 401 that does not
// show the error's text, unless it is an [*AuthError].
type Authenticator = func(*http.Request) (policy.Caller, error)

// An AuthError chooses the answer to a request that failed authentication.
type AuthError struct {
	// Status is 401, 403 for a credential that lacks a permission, or 503 when the
	// credential could not be checked.
	Status int
	// Challenge is the WWW-Authenticate header.
	Challenge string
	// Expired is true for a credential that was once good. Its holder always gets the
	// challenge, and is not counted among an address's failures.
	Expired bool
	// Cause is for the log alone.
	Cause error
}

func (e *AuthError) Error() string {
	if e.Cause == nil {
		return http.StatusText(e.Status)
	}
	return e.Cause.Error()
}

func (e *AuthError) Unwrap() error { return e.Cause }
