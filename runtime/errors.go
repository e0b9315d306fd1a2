package runtime

import "github.com/agentkit/agentkit/runtime/internal/core"

// A PublicError is a message that the agent is shown as written, when a policy,
// hook or tool returns it, wrapped or not. Any other error reaches the agent as
// an [InternalError].
type PublicError = core.PublicError

// Fixed answers, for use with errors.Is.
const (
	// ErrForbidden is the answer to every valid call under a denying grant.
	ErrForbidden = core.ErrForbidden
	// ErrDeadline is the answer to a call that ran out of time.
	ErrDeadline = core.ErrDeadline
)

// An ArgumentError says what is wrong with a call's arguments and how to fix
// them. It is public, and audited as [OutcomeInvalid].
type ArgumentError = core.ArgumentError

// An InternalError stands in for an error that the agent may not see. The log
// has the cause, under the error's Reference.
type InternalError = core.InternalError
