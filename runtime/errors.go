package runtime

import (
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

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

// A MissingIndexError is how start-up fails when a search=fulltext resource has
// no index.
type MissingIndexError struct {
	// Resource is the resource's name, with its version prefix.
	Resource string
	// Statements create the index, in order.
	Statements []string
}

func (e *MissingIndexError) Error() string {
	return fmt.Sprintf("%s has search=fulltext, but no full-text index; pass runtime.WithCreateIndexes, or run:\n\n%s;",
		e.Resource, strings.Join(e.Statements, ";\n"))
}
