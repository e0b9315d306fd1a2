package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

const mayHaveChanged = ", and its outcome is unknown: it may have made its change; check before you repeat it"

var (
	errWriteLate     = core.Reword(ErrDeadline, "the call ran out of time"+mayHaveChanged)
	errWriteCanceled = core.Reword(core.ErrCanceled, "the call was canceled"+mayHaveChanged)
)

// servedKey holds the limits of the tool that is being served. A server passes them as an argument
// to the tools that it runs itself. Only the context reaches a Call that the application makes.
type servedKey struct{}

// Guard runs call as a server runs a call of the tool: under the deadline of
// t.Limits, and in the caller's turn at t.Pool. It recovers from a panic, and returns
// only what an agent may see of an error. If the tool is not
// ReadOnly and call is cut short, the error says that the outcome is unknown.
//
// The Call of a generated tool, or of one from [Func], guards itself. Within Guard it
// takes from t.Limits each limit that it was not given.
func (t *Tool) Guard(ctx context.Context, caller policy.Caller, log *slog.Logger, call func(context.Context) error) error {
	if served, _ := ctx.Value(servedKey{}).(Limits); served != t.Limits {
		ctx = context.WithValue(ctx, servedKey{}, t.Limits)
	}
	return t.guard(ctx, caller, log, core.WithDefaults(t.Limits).Deadline, call)
}

// guarded returns the tool with a Call that runs parts.Run within the guard, and so assumes
// nothing of whoever serves it. Set Name, ReadOnly, Resource, Limits and Pool first.
func guarded(tool Tool, parts inner.Parts) Tool {
	own := tool
	parts.Requires = slices.Clone(tool.Requires)
	if own.Resource != nil && !own.ReadOnly {
		parts.Run = toItsEnd(parts.Run, parts.Log, own.Name)
	}
	tool.Call = func(ctx context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error) {
		if caller.Subject == "" {
			return nil, ErrForbidden
		}
		served, _ := ctx.Value(servedKey{}).(Limits)
		ceiling, _ := ctx.Value(inner.ServerLimitsKey{}).(Limits)
		limits := core.ForRun(core.Tightest(core.Fill(own.Limits, served), ceiling))
		var result json.RawMessage
		if err := own.guard(ctx, caller, parts.Log, limits.Deadline, func(ctx context.Context) (err error) {
			result, err = parts.Run(ctx, caller, args, limits)
			return err
		}); err != nil {
			return nil, err
		}
		return result, nil
	}
	parts.Limits = own.Limits
	tool.ChecksArguments, tool.innerParts = true, inner.Hold(&parts, tool.Call)
	return tool
}

// toItsEnd keeps a declared write going when its client hangs up, since that client
// will try again. The deadline still holds.
func toItsEnd(run inner.Run, log *slog.Logger, name string) inner.Run {
	return func(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
		deadline, _ := ctx.Deadline()
		ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
		defer cancel()
		result, err := run(ctx, caller, args, limits)
		return result, core.Conceal(ctx, log, name, err)
	}
}

func (t *Tool) guard(ctx context.Context, caller policy.Caller, log *slog.Logger, timeout time.Duration, call func(context.Context) error) (err error) {
	if deadline, ok := ctx.Deadline(); !ok || time.Until(deadline) > timeout {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			// A panic is a fault to log even if the call has also run out of time.
			err = core.Conceal(context.WithoutCancel(ctx), log, t.Name, redact.Panic(recovered))
		}
	}()
	if err := ctx.Err(); err != nil {
		return core.Conceal(ctx, log, t.Name, err)
	}
	ctx, turn, err := turns.At(ctx, t.Pool, caller.Subject)
	if err != nil {
		return core.Conceal(ctx, log, t.Name, err)
	}
	defer turn.End()
	if !t.ReadOnly && t.Resource == nil {
		ctx = context.WithValue(ctx, takenKey{}, true)
	}
	return t.cutShort(core.Conceal(ctx, log, t.Name, call(ctx)))
}

// cutShort keeps an agent from taking a write that was cut short for one that failed.
func (t *Tool) cutShort(err error) error {
	switch {
	case err == nil, t.ReadOnly, errors.As(err, new(core.Reworded)):
	case errors.Is(err, ErrDeadline):
		return errWriteLate
	case errors.Is(err, core.ErrCanceled):
		return errWriteCanceled
	}
	return err
}
