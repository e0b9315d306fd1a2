package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/turns"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

// maxErrorChars bounds a message that may repeat what a client sent.
const maxErrorChars = 1000

// A request is a call on its way along the one path.
type request struct {
	runtime.Call
	traceParent, traceState string
	// id and version are those of the MCP request, if the call is one.
	id, version string
	// trial is true for an operator's call from the console, and the calls that it makes.
	trial bool
	// inner is true for a call that a meta-tool made. It runs in that call's place
	// among the concurrent ones, and under its deadline.
	inner bool
	// refusal is a fault that the meta-tool found. It is given where validation
	// would give it, so that the call is counted and audited like any other.
	refusal error
	// skipped says that the refusal is another call's fault, and so tells nothing
	// of how well this tool is described.
	skipped bool
}

// Invoke runs one call, of a meta-tool too, as a client's call would run. Its
// error is safe to show, and says "unknown tool" for a hidden tool.
//
// The result of a RawResult tool is its whole MCP result; if that says isError,
// its text comes back as a [runtime.PublicError].
func (s *Server) Invoke(ctx context.Context, call runtime.Call) (json.RawMessage, error) {
	result, err := s.call(ctx, request{Call: call, trial: call.Via == "console"})
	switch {
	case err != nil:
		return nil, err
	case result.IsError:
		return nil, runtime.PublicError(result.Text())
	case result.Whole != nil:
		return result.Whole, nil
	}
	return result.Value, nil
}

// call is the one path. Its error is safe to show.
func (s *Server) call(ctx context.Context, req request) (result wire.Result, err error) {
	defer s.rescue(ctx, req.Tool, &result, &err)
	tool := s.tools.find(req.Tool, req.Caller)
	// An inner call needs a report of its own, audited or not.
	if s.config.Auditor != nil || s.config.Observer != nil || req.inner {
		result, err = s.audited(ctx, tool, req)
	} else {
		result, err = s.attempt(ctx, tool, req)
	}
	if s.config.Discovery != nil && s.tools.finder != nil && !req.skipped && (tool == nil || tool.meta == nil) {
		// Throttled calls have no bound, and would push everyone's traces out.
		if outcome := outcomeOf(result, err); outcome != runtime.OutcomeThrottled {
			s.discovered(ctx, req, runtime.Discovery{Step: runtime.StepCall, Tool: recordedName(tool, req.Tool), Outcome: outcome})
		}
	}
	return result, err
}

// attempt takes a call from the rate limit to the size cap. The tool is nil if
// it is missing or hidden.
func (s *Server) attempt(ctx context.Context, tool *entry, req request) (result wire.Result, err error) {
	defer s.rescue(ctx, req.Tool, &result, &err)
	if tool == nil {
		// The search for a suggestion is the costly part, so the rate limit bounds it.
		return wire.Result{}, s.unknown(req, req.Tool, s.spend(ctx, req.Caller, "") == nil)
	}
	if !tool.relays || req.inner {
		if err := s.spend(ctx, req.Caller, ""); err != nil {
			return wire.Result{}, err
		}
	}
	log := s.config.Logger
	if tool.parts != nil {
		log = tool.parts.Log
	}
	var failure error
	err = tool.served.Guard(ctx, req.Caller, log, func(ctx context.Context) error {
		result, failure = s.inTurn(ctx, tool, req)
		return failure
	})
	switch {
	case tool.meta != nil && errors.As(failure, new(unknownError)):
		// The guard would drop its suggestion.
		return wire.Result{}, failure
	case err != nil:
		return wire.Result{}, err
	case tool.relays:
		// What it relays has passed the cap, and a batch cuts itself to size.
		return result, nil
	}
	if size, limit := result.Size(), tool.limits.ResultBytes; size > limit {
		return wire.Result{}, core.TooLarge(size, limit, tool.ReadOnly)
	}
	return result, nil
}

// inTurn validates a call, and runs it once its subject may have what it needs. A call
// that waits holds no place, so it keeps nobody else out. Its error is not yet concealed.
func (s *Server) inTurn(ctx context.Context, tool *entry, req request) (_ wire.Result, err error) {
	if !req.inner && len(req.Arguments) > wire.SmallBytes {
		done, err := s.arguments.take(ctx, req.Caller, len(req.Arguments))
		if err != nil {
			return wire.Result{}, err
		}
		defer done()
	}
	if req.Arguments, err = validate(tool, req); err != nil {
		if tool.relays && !req.inner {
			err = s.unrelayed(ctx, req, err)
		}
		return wire.Result{}, err
	}
	ctx, turn, err := turns.At(ctx, tool.Pool, req.Caller.Subject)
	if err != nil {
		return wire.Result{}, err
	}
	defer turn.End()
	if !req.inner {
		if !s.running.Take(req.Caller.Subject, s.config.MaxConcurrent) {
			return wire.Result{}, core.ErrOverloaded
		}
		defer s.running.Give(req.Caller.Subject)
	}
	if tool.meta != nil {
		return tool.meta(s, ctx, req)
	}
	return run(ctx, tool, req)
}

// rescue, deferred, covers a limiter, auditor or observer, which run outside the tool's
// guard. A panic in one would otherwise end a stdio process.
func (s *Server) rescue(ctx context.Context, tool string, result *wire.Result, err *error) {
	if recovered := recover(); recovered != nil {
		*result, *err = wire.Result{}, core.Conceal(context.WithoutCancel(ctx), s.config.Logger, recordedName(nil, tool), redact.Panic(recovered))
	}
}

// validate returns the call's arguments as a JSON object within the limits. It leaves them
// to a tool of our own making, which does the same as it reads them.
func validate(tool *entry, req request) (json.RawMessage, error) {
	if req.inner {
		if err := tool.admits(req.Via); err != nil {
			return nil, err
		}
	}
	if req.refusal != nil {
		return nil, req.refusal
	}
	if tool.parts != nil && tool.schema == nil {
		return req.Arguments, nil
	}
	args, err := jsonx.Arguments(req.Arguments, tool.limits.RequestBytes, tool.limits.Nesting)
	if err != nil {
		return nil, runtime.ArgumentError(err.Error())
	}
	if tool.schema != nil {
		if err := tool.schema.Validate(args); err != nil {
			return nil, invalid("invalid arguments: %s", printable.Clip(err.Error(), maxErrorChars))
		}
	}
	return args, nil
}

// run calls the tool, and checks the JSON that it returns unless the engine wrote that.
func run(ctx context.Context, tool *entry, req request) (_ wire.Result, err error) {
	var out json.RawMessage
	switch {
	case req.Previewed == nil && tool.parts == nil:
		out, err = tool.Call(ctx, req.Caller, req.Arguments)
	case req.Previewed == nil:
		out, err = tool.parts.Run(ctx, req.Caller, req.Arguments, core.ForRun(tool.limits))
	case tool.parts != nil && tool.parts.Tied != nil:
		out, err = tool.parts.Tied(req.Previewed)(ctx, req.Caller, req.Arguments, core.ForRun(tool.limits))
	default:
		err = invalid("only a declared write can be tied to a preview")
	}
	switch {
	case err != nil:
		return wire.Result{}, err
	case tool.parts != nil && tool.parts.Source != nil:
		return wire.Result{Value: out}, nil
	case tool.RawResult:
		return wire.ParseWhole(out)
	}
	return wire.ParseValue(out)
}

// An unknownError is the answer for a tool that is missing or hidden.
type unknownError struct {
	message string
	// called is true if a client called the name itself, rather than passing it to
	// a meta-tool. Only that is a protocol error.
	called bool
}

func (e unknownError) Error() string { return e.message }

func (e unknownError) Unwrap() error { return core.ErrUnknownTool }

func (s *Server) unknown(req request, name string, withSuggestion bool) error {
	message := core.ErrUnknownTool.Error() + " " + jsonx.Quote(name)
	if withSuggestion && len(name) <= maxNameBytes {
		if closest := suggest.Closest(name, s.tools.names(req.Caller)); closest != "" {
			message += fmt.Sprintf("; did you mean %q?", closest)
		} else if s.tools.find(searchTools, req.Caller) != nil {
			message += "; find tools with " + searchTools
		}
	}
	if withSuggestion && s.tools.hidesWrites(req.Caller) {
		message += " (" + cannotWrite + ")"
	}
	return unknownError{message: message, called: !req.inner && name == req.Tool}
}

func (s *Server) discovered(ctx context.Context, req request, step runtime.Discovery) {
	// An operator's trial says nothing of how agents fare.
	if s.config.Discovery == nil || req.trial {
		return
	}
	step.Time = time.Now()
	step.Subject, step.Client, step.TokenID = req.Caller.Subject, req.Caller.Client, req.Caller.TokenID
	s.config.Discovery.RecordDiscovery(ctx, step)
}

func invalid(format string, args ...any) error {
	return runtime.ArgumentError(fmt.Sprintf(format, args...))
}
