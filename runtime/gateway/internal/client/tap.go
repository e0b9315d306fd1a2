package client

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An exchange is a request and its answer. It travels in the request's context.
type exchange struct {
	// limit bounds the result, in bytes.
	limit int
	// forSDK gives what the SDK is to decode in place of the result.
	forSDK func(json.RawMessage) json.RawMessage
	abort  context.CancelCauseFunc
	answer atomic.Pointer[jsonrpc.Response]
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

// A tap sits between the SDK and a connection, and hands answers to their exchanges.
type tap struct {
	mcp.Connection
	session *Session
	// waiting maps a request's id to its exchange.
	waiting sync.Map
}

func (t *tap) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && exchangeOf(ctx) != nil {
		t.waiting.Store(request.ID, exchangeOf(ctx))
		context.AfterFunc(ctx, func() { t.waiting.Delete(request.ID) })
	}
	return t.Connection.Write(ctx, message)
}

// Read keeps notifications from the SDK. We act on only one, and the SDK would queue
// and decode them all, on a goroutine where a panic ends the process.
func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.Connection.Read(ctx)
		switch message := message.(type) {
		case *jsonrpc.Request:
			if message.Method == "notifications/tools/list_changed" {
				t.session.stale.Store(true)
			}
			if !message.IsCall() {
				continue
			}
		case *jsonrpc.Response:
			if waiting, ok := t.waiting.LoadAndDelete(message.ID); ok {
				e := waiting.(*exchange)
				e.answer.Store(message)
				return &jsonrpc.Response{ID: message.ID, Result: e.forSDK(message.Result), Error: message.Error}, nil
			}
		}
		return message, err
	}
}
