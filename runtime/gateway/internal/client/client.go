// Package client is one MCP session with an upstream server. The SDK speaks the
// protocol; this package takes answers from it as text, before it rounds their
// numbers, and bounds their size and how long they take.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Failures that callers tell apart.
var (
	// ErrTooLarge means that an answer was over its limit.
	ErrTooLarge = errors.New("its answer is too large")
	// ErrExpired means that the server no longer knows the session, and so did not
	// run the request.
	ErrExpired = errors.New("it has ended the session")
	// ErrRefused means that the server turned the request away, and so did not run it.
	ErrRefused = errors.New("it refused the request")
	// ErrBusy is a refusal of too many requests. [Pause.Left] says for how long.
	ErrBusy = fmt.Errorf("%w with HTTP 429 Too Many Requests", ErrRefused)
)

// Bounds on a server's list of tools, over all its pages.
const (
	maxListBytes = mcp.DefaultMaxLineLength
	maxListPages = 1000
)

// A Session is safe for concurrent use.
type Session struct {
	sdk *mcp.ClientSession
	tap *tap
	// version is the protocol version that a handshake settled on.
	version atomic.Pointer[string]
	stale   atomic.Bool
}

// A Target is a way to reach a server.
type Target interface {
	transport(*Session) mcp.Transport
}

// Dial opens a session. It outlives ctx.
func Dial(ctx context.Context, target Target) (*Session, error) {
	s := new(Session)
	connection, err := target.transport(s).Connect(ctx)
	if err != nil {
		return nil, err
	}
	s.tap = &tap{Connection: connection, session: s}
	// The server is offered nothing: no roots, sampling or elicitation.
	sdk := mcp.NewClient(&mcp.Implementation{Name: "agentkit-gateway", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	sdk.AddSendingMiddleware(s.noteVersion)

	stop := context.AfterFunc(ctx, func() { _ = connection.Close() })
	s.sdk, err = sdk.Connect(ctx, s.tap, nil)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = connection.Close()
		return nil, withoutURL(err)
	}
	go func() {
		_ = s.sdk.Wait()
		s.stale.Store(true)
	}()
	return s, nil
}

// noteVersion stands in for a private hook, which the tap hides from the SDK.
func (s *Session) noteVersion(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if handshake, ok := result.(*mcp.InitializeResult); ok && err == nil {
			s.version.Store(&handshake.ProtocolVersion)
		}
		return result, err
	}
}

// Stale reports whether, since the last List began, a request failed, the session
// ended, or the server said that its tools changed.
func (s *Session) Stale() bool { return s.stale.Load() }

// Close ends the session and its process, without waiting for calls in flight.
func (s *Session) Close() {
	_ = s.tap.Close()
	_ = s.sdk.Close()
}

// List returns the definitions of the server's tools, as it wrote them.
func (s *Session) List(ctx context.Context) ([]json.RawMessage, error) {
	s.stale.Store(false)
	var tools []json.RawMessage
	cursor, room := "", maxListBytes
	for range maxListPages {
		answer, err := s.send(ctx, &exchange{limit: room, forSDK: pageForSDK}, func(ctx context.Context) error {
			_, err := s.sdk.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
			return err
		})
		if err != nil {
			return nil, err
		}
		var p page
		if json.Unmarshal(answer, &p) != nil || p.Tools == nil {
			return nil, errors.New("its list of tools is malformed")
		}
		tools, cursor, room = append(tools, p.Tools...), p.NextCursor, room-len(answer)
		if cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("its list of tools has over %d pages", maxListPages)
}

type page struct {
	Tools      []json.RawMessage `json:"tools"`
	NextCursor string            `json:"nextCursor,omitempty"`
}

// pageForSDK keeps what the SDK needs to copy arguments into headers. It drops the
// time to live, with which a server could keep its list from being checked.
func pageForSDK(answer json.RawMessage) json.RawMessage {
	var p struct {
		Tools []struct {
			Name        string          `json:"name"`
			InputSchema json.RawMessage `json:"inputSchema"`
		} `json:"tools"`
	}
	_ = json.Unmarshal(answer, &p) // A malformed tool is skipped.
	reduced, _ := json.Marshal(p)
	return reduced
}

// Call returns a tool's result, of at most limit bytes, as the server wrote it. If
// the server answers with an error, that is a [*jsonrpc.Error].
func (s *Session) Call(ctx context.Context, tool string, args json.RawMessage, limit int) (json.RawMessage, error) {
	blank := func(json.RawMessage) json.RawMessage { return json.RawMessage(`{"content":[]}`) }
	result, err := s.send(ctx, &exchange{limit: limit, forSDK: blank}, func(ctx context.Context) error {
		_, err := s.sdk.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
		return err
	})
	if err != nil && !Answered(err) && !errors.Is(err, ErrBusy) && !errors.Is(err, context.Canceled) {
		s.stale.Store(true)
	}
	return result, err
}

func (s *Session) send(ctx context.Context, e *exchange, request func(context.Context) error) (json.RawMessage, error) {
	ctx, e.abort = context.WithCancelCause(context.WithValue(ctx, exchangeKey{}, e))
	defer e.abort(nil)
	done := make(chan error, 1)
	// A write to a process that has stopped reading ignores the context.
	go func() { done <- request(ctx) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	switch answer := e.answer.Load(); {
	case answer != nil && errors.As(answer.Error, new(*jsonrpc.Error)):
		return nil, answered{answer.Error}
	case answer != nil && len(answer.Result) > e.limit:
		return nil, ErrTooLarge
	case answer != nil && answer.Error == nil:
		return answer.Result, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil:
		err = errors.New("it sent no answer")
	}
	return nil, withoutURL(err)
}

// answered marks an error as the server's. The SDK uses jsonrpc.Error for its own too.
type answered struct{ error }

func (a answered) Unwrap() error { return a.error }

// Answered reports whether a request that failed got an answer, so that repeating
// it would not help.
func Answered(err error) bool {
	return errors.As(err, new(answered)) || errors.Is(err, ErrTooLarge) || IsInvalid(err)
}

// IsInvalid reports whether the server refused a request's parameters.
func IsInvalid(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && refusal.Code == jsonrpc.CodeInvalidParams
}

// withoutURL drops the server's address from an error, since it may hold a key.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
