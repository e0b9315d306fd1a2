package runtime

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// A PublicError is a message that the agent is shown as written, when a policy,
// hook or tool returns it, wrapped or not. Any other error reaches the agent as
// an [InternalError].
type PublicError = core.PublicError

// Fixed answers, for use with errors.Is.
const (
	// ErrForbidden is the answer to every valid call under a denying grant.
	ErrForbidden = core.ErrForbidden
	// ErrUnknownTool is the answer for a tool that is missing or hidden.
	ErrUnknownTool PublicError = "unknown tool"
	// ErrDeadline is the answer to a call that ran out of time.
	ErrDeadline PublicError = "the call ran out of time; narrow it with a filter or a smaller limit"
	// ErrCanceled is the answer to a call that its client gave up.
	ErrCanceled PublicError = "the call was canceled"
	// ErrOverloaded is the answer when the server has no room for another call.
	ErrOverloaded PublicError = "the server is busy; retry in a second"
)

// An ArgumentError says what is wrong with a call's arguments and how to fix
// them. It is public, and audited as [OutcomeInvalid].
type ArgumentError = core.ArgumentError

// A ThrottledError refuses a call that is over its rate limit. It is public.
type ThrottledError struct {
	// RetryAfter is how long until the next call would pass.
	RetryAfter time.Duration
}

func (e ThrottledError) Error() string {
	return fmt.Sprintf("rate limit reached; retry in %d s", max(1, (e.RetryAfter+time.Second-1)/time.Second))
}

func (e ThrottledError) Unwrap() error { return PublicError(e.Error()) }

// An InternalError stands in for an error that the agent may not see. The log
// has the cause, under the same reference.
type InternalError struct {
	// Reference ties the answer to its log entry and audit event.
	Reference string
}

func (e InternalError) Error() string { return "internal error; reference " + e.Reference }

// Conceal returns what an agent may see of err, which a call of the named tool
// gave. A public error comes back without whatever wrapped it. If ctx has ended,
// the answer is [ErrDeadline] or [ErrCanceled]. Anything else is logged, with
// quoted values removed, and becomes an [InternalError]. Concealing twice
// changes nothing.
func Conceal(ctx context.Context, log *slog.Logger, tool string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[ArgumentError](err); ok {
		return e
	}
	if e, ok := errors.AsType[ThrottledError](err); ok {
		return e
	}
	if e, ok := errors.AsType[core.Reworded](err); ok {
		return e
	}
	if e, ok := errors.AsType[PublicError](err); ok {
		return e
	}
	if e, ok := errors.AsType[InternalError](err); ok {
		return e
	}
	if errors.Is(err, turns.ErrLate) {
		return errLate
	}
	if errors.Is(err, turns.ErrFull) {
		return errFull
	}
	// A database's own timer can fire before the context's does.
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return ErrDeadline
	}
	if ctx.Err() != nil {
		return ErrCanceled
	}
	concealed := InternalError{Reference: rand.Text()[:12]}
	log.ErrorContext(ctx, "agentkit: call failed", "tool", tool, "reference", concealed.Reference, "cause", redact.Error(err))
	return concealed
}
