package wire

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"
)

// A Listener lets [inOneWrite] reach its TCP connections. Its server's ConnContext must
// be [WithConn].
type Listener struct{ net.Listener }

// Accept leaves any other connection as it is, since net/http looks for TLS by its type.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if tcp, ok := accepted.(*net.TCPConn); ok && err == nil {
		return &conn{TCPConn: tcp}, nil
	}
	return accepted, err
}

type connKey struct{}

// WithConn returns the context of a connection's requests.
func WithConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// unsplit is the size up to which net/http sends a body together with its headers.
const unsplit = 2 << 10

// inOneWrite sends a body in one system call, if the request came through a [Listener].
// net/http takes two for a longer answer, such as a page of rows, and the second costs
// about as much as printing the page. A client that has gone cannot be told of an error.
func inOneWrite(w http.ResponseWriter, r *http.Request, body []byte) {
	var c *conn
	if len(body) > unsplit {
		c, _ = r.Context().Value(connKey{}).(*conn)
	}
	if c == nil {
		_, _ = w.Write(body)
		return
	}
	c.hold()
	defer c.release()
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush() // without it, net/http sends the rest later
}

type conn struct {
	*net.TCPConn
	// mu is for middleware, such as http.TimeoutHandler, that writes from another goroutine.
	mu sync.Mutex
	// held collects what is written. It is nil while writes pass straight through.
	held *bytes.Buffer
}

func (c *conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held != nil {
		return c.held.Write(p)
	}
	return c.TCPConn.Write(p)
}

func (c *conn) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		c.held = buffers.Get().(*bytes.Buffer)
	}
}

func (c *conn) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return
	}
	if _, err := c.held.WriteTo(c.TCPConn); err != nil {
		// net/http takes the answer for sent, and would keep the connection.
		c.Close()
	}
	c.held.Reset()
	buffers.Put(c.held)
	c.held = nil
}
