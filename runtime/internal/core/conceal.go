package core

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

var (
	errLate = Reword(ErrDeadline, "the call ran out of time while it waited for its turn, and did not run; make fewer calls at once")
	errFull = Reword(ErrOverloaded, "too many calls are waiting for their turn, so this one did not run; make fewer calls at once")
)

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
	if e, ok := errors.AsType[Reworded](err); ok {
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
