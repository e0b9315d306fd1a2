package server

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/turns"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

// spend takes one from the caller's allowance for calls or, if method is not empty,
// from its like allowance for that method. So a handshake costs no calls.
func (s *Server) spend(ctx context.Context, caller policy.Caller, method string) error {
	if s.config.Limiter == nil {
		return nil
	}
	key := caller.TokenID
	if key == "" || caller.SharedLimit {
		// A user could otherwise multiply the allowance by connecting, or registering, again.
		key = "subject:" + caller.Subject
	}
	if method != "" {
		key = "method:" + method + ":" + key
	}
	if wait := s.config.Limiter.Allow(ctx, key, caller.Tier); wait > 0 {
		return core.ThrottledError{RetryAfter: wait}
	}
	return nil
}

// admit lets a request be decoded. Each of its messages spends an allowance, but for
// a call, which spends its own later. A request that is costly to decode also spends a
// call, and takes a turn that lasts until done is called. The error is safe to show.
func (s *Server) admit(ctx context.Context, caller policy.Caller, load wire.Load) (done func(), err error) {
	defer s.rescue(ctx, "", new(wire.Result), &err)
	for _, method := range load.Methods {
		if err := s.spend(ctx, caller, method); err != nil {
			return nil, err
		}
	}
	if load.Weight == 0 {
		return func() {}, nil
	}
	if err := s.spend(ctx, caller, ""); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Limits.Deadline)
	defer cancel()
	done, err = s.envelopes.take(ctx, caller, load.Weight)
	return done, core.Conceal(ctx, s.config.Logger, "", err)
}

// screen admits and decodes a request that the SDK is to answer. If it refuses, cause
// is the error of [Server.admit], or nil for a malformed request.
func (s *Server) screen(ctx context.Context, caller policy.Caller, via string, body []byte) (_ wire.Request, refusal *jsonrpc.Response, cause error) {
	load := wire.Weigh(body, s.config.Limits.Nesting)
	if via == viaStdio {
		// These end calls that have been counted: a cancellation, and a person's answer.
		load.Methods = slices.DeleteFunc(load.Methods, func(method string) bool { return method == "notifications/cancelled" || method == wire.NoMethod })
	}
	done, err := s.admit(ctx, caller, load)
	if err != nil {
		return wire.Request{}, wire.Refusal(wire.IDOf(body), jsonrpc.CodeInvalidRequest, err.Error()), err
	}
	messages, batch, refusal := wire.Screen(body, s.config.Limits.Nesting)
	if refusal = cmp.Or(refusal, malformedAnswer(messages)); refusal != nil {
		done()
	}
	return wire.Request{Messages: messages, Batch: batch, Done: done}, refusal, nil
}

// A sizeQueue bounds the bytes of large JSON that are in use at once. Decoded, JSON can
// take fifty times its size, so the limit on one request does not bound the memory of many.
type sizeQueue struct {
	queue   turns.Queue
	largest int
}

func (q *sizeQueue) take(ctx context.Context, caller policy.Caller, size int) (done func(), err error) {
	// With room for three of the largest, one subject holds at most two.
	const atOnce, waiting = 3, 64
	largest := min(q.largest, math.MaxInt/(8*waiting))
	size = min(size, largest)
	if err := q.queue.Take(ctx, turns.Room{Size: atOnce * largest, Backlog: waiting * largest}, caller.Subject, size); err != nil {
		return nil, err
	}
	return func() { q.queue.Give(caller.Subject, size) }, nil
}

func firstPool(tools []*entry) *sql.DB {
	for _, tool := range tools {
		if tool.Pool != nil {
			return tool.Pool
		}
	}
	return nil
}
