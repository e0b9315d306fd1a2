package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An Endpoint is a server that speaks streamable HTTP.
type Endpoint struct {
	URL       string
	Header    http.Header
	Transport http.RoundTripper
	Pause     *Pause
}

// A Pause is the time for which a server has asked to be left alone. It outlasts a
// session, and no request is sent during it.
type Pause struct {
	until atomic.Pointer[time.Time]
}

// A 429 that names no time gets the shortest pause. The longest keeps one wrong header
// from shutting a server out until the gateway restarts.
const shortestPause, longestPause = time.Second, time.Hour

// Left returns how much of the pause is left.
func (p *Pause) Left() time.Duration {
	if until := p.until.Load(); until != nil {
		return max(time.Until(*until), 0)
	}
	return 0
}

// note begins the pause that a reply asks for, in seconds or as a date.
func (p *Pause) note(reply *http.Response) {
	header := reply.Header.Get("Retry-After")
	unavailable := reply.StatusCode == http.StatusServiceUnavailable && header != ""
	if reply.StatusCode != http.StatusTooManyRequests && !unavailable {
		return
	}
	seconds, _ := strconv.ParseUint(header, 10, 32)
	wait := time.Duration(seconds) * time.Second
	if date, err := http.ParseTime(header); err == nil {
		wait = time.Until(date)
	}
	p.until.Store(new(time.Now().Add(min(max(wait, shortestPause, p.Left()), longestPause))))
}

// framing is room for what surrounds a result: its envelope, and notifications.
const framing = 64 << 10

func (e Endpoint) transport(s *Session) mcp.Transport {
	client := &http.Client{Transport: screen{e, s}}
	return &mcp.StreamableClientTransport{Endpoint: e.URL, HTTPClient: client, DisableStandaloneSSE: true}
}

// A screen adds our credentials to requests, and turns bad replies into errors.
// The SDK survives such an error, whereas the reply would end its session and every
// call in flight. A redirect is a bad reply, so credentials go to one address only.
type screen struct {
	Endpoint
	session *Session
}

func (s screen) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.Pause.Left() > 0 {
		return nil, ErrBusy
	}
	request = request.Clone(request.Context())
	for name, values := range s.Header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if version := s.session.version.Load(); version != nil {
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	reply, err := s.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	s.Pause.note(reply)
	e := exchangeOf(request.Context())
	if e == nil {
		e = &exchange{limit: maxListBytes, abort: func(error) {}}
	}
	reply.Body = capped{http.MaxBytesReader(nil, reply.Body, int64(e.limit)+framing), e}
	media, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if reply.StatusCode == http.StatusOK && media == "text/event-stream" {
		return reply, nil
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil {
		err = judge(request, reply.StatusCode, media, body)
	}
	if err != nil {
		return nil, err
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

// refusals are the statuses that a server or a proxy gives before a tool could run.
var refusals = []int{
	http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusNotAcceptable, http.StatusProxyAuthRequired, http.StatusRequestEntityTooLarge,
	http.StatusUnsupportedMediaType, http.StatusRequestHeaderFieldsTooLarge,
}

func judge(request *http.Request, status int, media string, body []byte) error {
	message, _ := jsonrpc.DecodeMessage(body)
	answer, isAnswer := message.(*jsonrpc.Response)
	switch {
	case status == http.StatusBadRequest && isAnswer && IsInvalid(answer.Error):
		return nil
	// The protocol says 404, but many servers say 400.
	case (status == http.StatusNotFound || status == http.StatusBadRequest) && request.Header.Get("Mcp-Session-Id") != "":
		return ErrExpired
	case status == http.StatusBadRequest && isAnswer && answer.Error != nil:
		if refusal, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok && exchangeOf(request.Context()) != nil {
			// Its message may repeat a call's arguments, and the error is logged.
			return fmt.Errorf("it answered HTTP 400 with JSON-RPC error %d", refusal.Code)
		}
		return nil // While connecting, the SDK reads the error from the body.
	case status == http.StatusTooManyRequests:
		return ErrBusy
	case slices.Contains(refusals, status):
		return fmt.Errorf("%w with HTTP %d %s", ErrRefused, status, http.StatusText(status))
	case status/100 != 2:
		return fmt.Errorf("it answered HTTP %d %s", status, http.StatusText(status))
	case len(body) > 0 && status != http.StatusAccepted && (!isAnswer || media != "application/json"):
		return errors.New("its answer is not JSON-RPC")
	}
	return nil
}

// capped ends an exchange whose reply is over its limit.
type capped struct {
	io.ReadCloser
	exchange *exchange
}

func (c capped) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if errors.As(err, new(*http.MaxBytesError)) {
		c.exchange.abort(ErrTooLarge)
		err = ErrTooLarge
	}
	return n, err
}
