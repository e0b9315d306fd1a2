// Package stdio carries MCP over a pair of streams, one message to a line.
//
// The SDK's own transport ends the session at the first malformed line, and
// drops the answers in flight when its input closes. This one does neither.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

// A Transport is an [mcp.Transport] for one session.
type Transport struct {
	In  io.Reader
	Out io.Writer
	// Stop ends the input early.
	Stop <-chan struct{}
	// Ended is called when the input has ended, before the wait for answers.
	Ended func()
	// LineBytes bounds a message.
	LineBytes int
	// Screen decodes a line, or refuses it.
	Screen func(line []byte) (wire.Request, *jsonrpc.Response)
	// MaxInFlight is how many calls may await an answer before reading pauses.
	MaxInFlight int
	// Grace bounds the wait for answers once the input has ended.
	Grace time.Duration
}

// idKey carries a request's id past the SDK, which does not show it to a handler.
const idKey = "Request-Id"

// RequestID returns the id of the request that came with extra.
func RequestID(extra *mcp.RequestExtra) string {
	if extra == nil {
		return ""
	}
	return extra.Header.Get(idKey)
}

// Connect starts reading.
func (t *Transport) Connect(context.Context) (mcp.Connection, error) {
	c := &connection{
		Transport: t,
		incoming:  make(chan jsonrpc.Message),
		ended:     make(chan error, 1),
		closed:    make(chan struct{}),
		slots:     make(chan struct{}, t.MaxInFlight),
		pending:   map[jsonrpc.ID]*reply{},
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	// A read of standard input cannot be interrupted, so it has its own goroutine.
	go func() { c.ended <- c.readLines() }()
	return c, nil
}

type connection struct {
	*Transport
	incoming chan jsonrpc.Message
	ended    chan error
	closed   chan struct{}
	close    func()
	// slots holds one token for each call that awaits an answer.
	slots chan struct{}

	mu      sync.Mutex // guards pending and Out
	pending map[jsonrpc.ID]*reply
}

// A reply gathers the answers to one line.
type reply struct {
	batch   bool
	want    int
	answers [][]byte
	done    func()
	// canceled withholds the answer. A batch, which only older clients send, is
	// answered all the same.
	canceled bool
}

func (c *connection) readLines() error {
	reader := bufio.NewReader(c.In)
	for {
		line, tooLong, readErr := readLine(reader, c.LineBytes)
		var err error
		if tooLong {
			err = c.refuse(wire.Refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request is larger than %d bytes", c.LineBytes)))
		} else if len(line) > 0 {
			err = c.accept(line)
		}
		if err != nil {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

// readLine reads through the next newline, and keeps no more than limit bytes.
func readLine(reader *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		if tooLong = tooLong || len(line)+len(part) > limit; !tooLong {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(line), tooLong, err
		}
	}
}

// accept hands a line's messages to the session, or refuses the line.
func (c *connection) accept(line []byte) error {
	request, refusal := c.Screen(line)
	if refusal == nil {
		refusal = c.expect(request)
	}
	if refusal != nil {
		return c.refuse(refusal)
	}
	for _, message := range request.Messages {
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
			req.Extra = &mcp.RequestExtra{Header: http.Header{idKey: {wire.IDText(req)}}}
			select {
			case c.slots <- struct{}{}:
			case <-c.closed:
				return io.EOF
			}
		} else if ok && req.Method == "notifications/cancelled" {
			c.noteCanceled(req.Params)
		}
		select {
		case c.incoming <- message:
		case <-c.Stop:
			if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
				<-c.slots
			}
			return io.EOF
		case <-c.closed:
			return io.EOF
		}
	}
	return nil
}

// expect notes the calls of a request, unless one reuses an id that is in flight.
func (c *connection) expect(request wire.Request) (refusal *jsonrpc.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var ids []jsonrpc.ID
	for _, message := range request.Messages {
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
			if c.pending[req.ID] != nil {
				request.Done()
				// With the id, this would pass for the first call's answer.
				return wire.Refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "a request with this id is still in flight")
			}
			ids = append(ids, req.ID)
		}
	}
	if ids == nil {
		request.Done()
	}
	shared := &reply{batch: request.Batch, want: len(ids), done: request.Done}
	for _, id := range ids {
		c.pending[id] = shared
	}
	return nil
}

// noteCanceled keeps back the answer that the SDK sends even to a canceled call,
// which the protocol forbids.
func (c *connection) noteCanceled(raw json.RawMessage) {
	var params mcp.CancelledParams
	if json.Unmarshal(raw, &params) != nil {
		return
	}
	id, _ := jsonrpc.MakeID(params.RequestID) // No call has the zero id.
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply := c.pending[id]; reply != nil {
		reply.canceled = true
	}
}

func (c *connection) refuse(refusal *jsonrpc.Response) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writeLine(wire.EncodeError(refusal))
}

// Read holds the end of the input back until every call has its answer.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	err := io.EOF
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, err
	case err = <-c.ended:
	case <-c.Stop:
	}
	c.Ended()
	timeout := time.After(c.Grace)
	for range cap(c.slots) {
		select {
		case c.slots <- struct{}{}:
		case <-timeout:
			return nil, err
		case <-c.closed:
			return nil, err
		}
	}
	return nil, err
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	response, ok := message.(*jsonrpc.Response)
	if !ok || c.pending[response.ID] == nil {
		return c.writeLine(data)
	}
	reply := c.pending[response.ID]
	delete(c.pending, response.ID)
	defer func() { <-c.slots }()
	if reply.answers = append(reply.answers, data); len(reply.answers) < reply.want {
		return nil
	}
	reply.done()
	switch {
	case reply.batch:
		return c.writeLine(wire.JoinBatch(reply.answers))
	case reply.canceled:
		return nil
	}
	return c.writeLine(data)
}

func (c *connection) writeLine(data []byte) error {
	_, err := c.Out.Write(append(data, '\n'))
	return err
}

func (c *connection) Close() error {
	c.close()
	return nil
}

func (c *connection) SessionID() string { return "" }
