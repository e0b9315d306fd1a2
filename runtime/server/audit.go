package server

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const maxArgumentBytes = 4 << 10

// audited is attempt with an event around it.
func (s *Server) audited(ctx context.Context, tool *entry, req request) (wire.Result, error) {
	return s.around(ctx, tool, req, func(ctx context.Context) (wire.Result, error) { return s.attempt(ctx, tool, req) })
}

// witnessUndos gives an event to each undo that a person makes through [runtime.Changes].
func (s *Server) witnessUndos() {
	if s.config.Auditor == nil && s.config.Observer == nil {
		return
	}
	for _, e := range s.tools.all {
		if parts := inner.Of(e.Tool); parts != nil && parts.Writes != nil {
			for _, t := range parts.Writes() {
				if t.Ability == resource.Undo {
					t.Ledger.Witness.Store(new(s.witness(t.Name, *e)))
				}
			}
		}
	}
}

// witness takes any tool of the resource, since the server need not offer its undo to agents.
func (s *Server) witness(name string, tool entry) write.Witness {
	tool.Name, tool.Deprecated = name, false
	tool.words = func() map[string]bool { return map[string]bool{"change": true} }
	return func(ctx context.Context, call write.Call, via, actor string, undo func(context.Context) error) error {
		req := request{Call: runtime.Call{Caller: call.Caller, Arguments: call.Arguments, Via: via, Actor: actor}}
		_, err := s.around(ctx, &tool, req, func(ctx context.Context) (wire.Result, error) { return wire.Result{}, undo(ctx) })
		return err
	}
}

// around records one event for the work of a request.
func (s *Server) around(
	ctx context.Context, tool *entry, req request, work func(context.Context) (wire.Result, error),
) (wire.Result, error) {
	event := newEvent(tool, req)
	var end func(runtime.Event)
	if s.config.Observer != nil {
		ctx, end = s.config.Observer.Start(ctx, withRequest(event, req))
	}
	event.ArgumentsHash = s.hash(req.Arguments)

	// Each call counts its own rows, and then adds them to any report around it.
	outer := percall.ReportFrom(ctx)
	report := &percall.Report{Explain: outer != nil && outer.Explain}
	report.Keys = s.config.Auditor != nil && !s.config.OmitAuditKeys
	result, err := work(percall.WithReport(ctx, report))
	if outer != nil {
		addReport(outer, report)
	}

	event.Elapsed, event.Outcome = time.Since(event.Time), outcomeOf(result, err)
	if tool != nil && !tool.relays {
		event.Returned, event.Refused, event.Lookup, event.Missed = report.Returned, report.Refused, report.Lookup, report.Missed
		if tool.opaque() && event.Outcome == runtime.OutcomeOK {
			report.Records = append(report.Records, " "+identity.Unknown...)
		}
		event.BudgetSpent, event.Records = report.BudgetSpent, string(bytes.TrimSpace(report.Records))
	}
	event.Reason = storable(s.reason(tool, req, &event, result, err), maxNoteBytes)
	if event.Outcome != runtime.OutcomeThrottled {
		event.ArgumentNames = s.argumentNames(tool, req.Arguments)
		if s.config.AuditArguments {
			event.Arguments = storable(string(req.Arguments[:min(len(req.Arguments), maxArgumentBytes)]), maxArgumentBytes)
		}
	}
	if internal, ok := errors.AsType[runtime.InternalError](err); ok {
		event.Reference = internal.Reference
	}
	if s.config.Auditor != nil {
		s.config.Auditor.Record(ctx, event)
	}
	if end != nil {
		if _, failure := present(result, err); failure != nil {
			event.ErrorCode = int(failure.Code)
		}
		end(withRequest(event, req))
	}
	return result, err
}

func newEvent(tool *entry, req request) runtime.Event {
	const maxTraceParent, maxTraceState = 128, 512
	return runtime.Event{
		Time:        time.Now(),
		Subject:     req.Caller.Subject,
		Client:      req.Caller.Client,
		TokenID:     req.Caller.TokenID,
		Actor:       req.Actor,
		Tool:        recordedName(tool, req.Tool),
		Via:         req.Via,
		Deprecated:  tool != nil && tool.Deprecated,
		TraceParent: storable(req.traceParent, maxTraceParent),
		TraceState:  storable(req.traceState, maxTraceState),
	}
}

// withRequest adds what only an observer is told. A version that a client made up would
// start a series of its own in every metric.
func withRequest(event runtime.Event, req request) runtime.Event {
	event.RequestID = storable(req.id, maxNoteBytes)
	if slices.Contains(mcp.SupportedProtocolVersions(), req.version) {
		event.ProtocolVersion = req.version
	}
	return event
}

// opaque reports whether the tool runs code that does not say which records it returns.
func (e *entry) opaque() bool {
	return e.meta == nil && (e.parts == nil || e.parts.Source == nil && e.parts.Tables == nil)
}

func addReport(sum, part *percall.Report) {
	sum.Records = append(sum.Records, part.Records...)
	sum.Returned += part.Returned
	sum.Refused += part.Refused
	sum.Lookup, sum.Missed = sum.Lookup || part.Lookup, sum.Missed || part.Missed
	sum.BudgetSpent = sum.BudgetSpent || part.BudgetSpent
	sum.Statements = append(sum.Statements, part.Statements...)
	sum.RefusedKeys = append(sum.RefusedKeys, part.RefusedKeys...)
}

func outcomeOf(result wire.Result, err error) runtime.Outcome {
	if result.IsError {
		return runtime.OutcomeError
	}
	return trail.OutcomeOf(err)
}

// recordedName returns the name of a called tool, which is nil if it is unknown.
func recordedName(tool *entry, called string) string {
	if tool != nil {
		return tool.Name
	}
	const maxUnknownName = 64
	return storable(called, maxUnknownName)
}

// storable cuts a client's text to size, and drops the bytes that would make a
// database refuse the event that holds it. The copy lets the request be freed.
func storable(text string, size int) string {
	return strings.Clone(strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), size)], "\x00", ""), ""))
}

// A hasher is the reusable state of one keyed hash.
type hasher struct {
	mac     hash.Hash
	scratch [1024]byte
}

func newHasher(key []byte) *hasher { return &hasher{mac: hmac.New(sha256.New, key)} }

// hash is the same for arguments that differ only in spacing or the order of keys.
// Large ones are hashed as written, since they have not yet waited for their turn.
func (s *Server) hash(args []byte) string {
	h := s.hashers.Get().(*hasher)
	defer s.hashers.Put(h)
	if jsonx.Null(args) {
		args = []byte("{}")
	}
	if len(args) <= wire.SmallBytes && jsonx.Valid(args, s.config.Limits.Nesting) {
		args = jsonx.AppendCanonical(h.scratch[:0], args)
	}
	h.mac.Reset()
	h.mac.Write(args)
	var digits [32]byte
	hex.Encode(digits[:], h.mac.Sum(h.scratch[:0])[:len(digits)/2])
	return string(digits[:])
}
