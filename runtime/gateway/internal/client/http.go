package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An Endpoint is a server that speaks streamable HTTP.
type Endpoint struct {
	URL       string
	Header    http.Header
	Transport http.RoundTripper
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
