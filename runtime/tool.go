package runtime

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/inner"
)

// A Tool is one thing that an agent can call. More fields may follow, so build
// it with field names.
type Tool struct {
	// Name matches [a-z][a-z0-9_]* in a generated tool. Namespace groups tools in
	// a catalog, and is not part of the name.
	Name, Description, Namespace string
	// InputSchema is a JSON Schema with an object at its root.
	InputSchema json.RawMessage
	// ReadOnly promises that a call changes nothing.
	ReadOnly bool
	// Requires lists the permissions that a caller must hold to see the tool.
	Requires []string
	// Call runs the tool and returns its result as JSON. Only a [PublicError] is
	// shown to the agent as written. A generated tool's Call is safe on its own,
	// under any MCP library.
	Call func(ctx context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error)

	// Title is the name that clients show to people. The default is made from Name.
	Title string
	// Additive promises that a tool that is not ReadOnly only adds, as a create does.
	// Without it, clients are told that the tool may overwrite or delete.
	Additive bool
	// Idempotent promises that repeating a call has no further effect.
	Idempotent bool
	// ClosedWorld promises that a call reaches nothing but the application's own
	// data. A generated tool is taken to promise it.
	ClosedWorld bool

	// Limits are those that the tool was given with [WithLimits], and zero where it
	// was given none. A server makes room for them.
	Limits Limits
	// Pool is the connection pool that calls use, if it is known. Each subject gets a
	// share of it, and its further calls wait their turn.
	Pool *sql.DB

	// OutputSchema describes the result, if it is known.
	OutputSchema json.RawMessage
	// Keywords are further words under which a catalog finds the tool.
	Keywords []string
	// Visible, if set, hides the tool from the callers for whom it returns false.
	// It runs often, so it should not do I/O.
	Visible func(policy.Caller) bool
	// Deprecated marks the tool's calls in the audit trail.
	Deprecated bool
	// ChecksArguments says that Call validates its own arguments. Otherwise the
	// server checks them against InputSchema first.
	ChecksArguments bool
	// RawResult says that Call returns a whole MCP tool result, with content,
	// structuredContent and isError, as a proxied tool does.
	RawResult bool
	// Resource is what a generated tool exposes, and nil for any other tool. It is
	// a copy: changing it changes nothing that the tool does.
	Resource *resource.Spec
	// Tables is set in place of Resource for the two SQL tools, which a package's resources
	// share. It has copies of those with the ability sql.
	Tables []*resource.Spec

	innerParts
}

// innerParts is embedded under a name that is not exported, for [inner.Of] to find.
type innerParts = inner.Holder

// VisibleTo reports whether the caller may see and call the tool: it has a
// subject, holds the required permissions and passes Visible. If Visible panics, the
// tool is hidden.
func (t *Tool) VisibleTo(caller policy.Caller) (visible bool) {
	if caller.Subject == "" || !caller.HasScopes(t.Requires...) {
		return false
	}
	if t.Visible == nil {
		return true
	}
	defer func() { _ = recover() }()
	return t.Visible(caller)
}
