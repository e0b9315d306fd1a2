package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const viaHTTP = "http"

// An endpoint is a server's MCP endpoint over HTTP.
type endpoint struct {
	*Server
	authenticate runtime.Authenticator
	sdkHandler   http.Handler
	// direct is nil only in tests, which compare the two ways to a tool.
	direct *wire.Direct
}

// Handler returns the stateless MCP endpoint, for every protocol version that
// the SDK speaks. It checks Host and Origin, and then asks authenticate about
// every request. An error, or a caller with no subject, is a 401, unless a
// [*runtime.AuthError] chooses otherwise. It panics if authenticate is nil.
func (s *Server) Handler(authenticate func(*http.Request) (policy.Caller, error)) http.Handler {
	if authenticate == nil {
		panic("agentkit: Handler needs a function that authenticates requests")
	}
	return &endpoint{
		Server:       s,
		authenticate: authenticate,
		direct:       wire.NewDirect(jsonx.Marshal(s.implementation()), s.config.Limits.Nesting),
		sdkHandler: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
			Stateless:    true,
			JSONResponse: true,
			// The endpoint has checked the host, by rules that allow for a proxy, and the size.
			DisableLocalhostProtection: true,
			MaxRequestBodyBytes:        -1,
		}),
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := e.guard.Check(r); err != nil {
		refuse(w, http.StatusForbidden, err.Error())
		return
	}
	if e.guard.CORS(w, r) {
		return
	}
	caller, err := e.authenticate(r)
	if err == nil && caller.Subject == "" {
		err = errors.New("the caller has no subject")
	}
	if err != nil {
		e.challenge(w, r, err)
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "this MCP endpoint is stateless, and takes only POST")
		return
	}
	body, err := readBody(w, r, int64(e.config.Limits.RequestBytes))
	if err != nil {
		refuseBody(w, err)
		return
	}
	if e.direct == nil || !e.serveDirect(w, r, caller, body) {
		e.serveSDK(w, r, caller, body)
	}
}

// serveDirect answers a plain tools/call without the SDK, whose handler costs
// several times as much as a query. It reports whether the request was one.
func (e *endpoint) serveDirect(w http.ResponseWriter, r *http.Request, caller policy.Caller, body []byte) bool {
	call, ok := e.direct.Read(r.Header, body)
	if !ok || e.mayAsk(call.Name, viaHTTP, call.Modern) {
		return false
	}
	result, failure := present(e.call(r.Context(), request{
		Call:        runtime.Call{Caller: caller, Tool: call.Name, Arguments: call.Arguments, Via: viaHTTP},
		traceParent: call.TraceParent,
		traceState:  call.TraceState,
		id:          call.ID(),
		version:     call.Version,
	}))
	e.direct.Write(w, r, call, result, failure)
	return true
}

func (e *endpoint) serveSDK(w http.ResponseWriter, r *http.Request, caller policy.Caller, body []byte) {
	request, refusal, cause := e.screen(r.Context(), caller, viaHTTP, body)
	if refusal != nil {
		wire.WriteError(w, statusOf(w, cause), refusal)
		return
	}
	defer request.Done()
	if !wire.Modern(r.Header.Get(wire.VersionHeader)) && wire.RefuseUnknownMethods(w, request.Messages, request.Batch) {
		return
	}
	from := peer{caller: caller, via: viaHTTP}
	if !request.Batch {
		from.requestID = wire.IDText(request.Messages[0])
	}
	r = r.WithContext(withPeer(r.Context(), from))
	r.Header, r.Body = wire.DecodeName(r.Header), io.NopCloser(bytes.NewReader(body))
	e.sdkHandler.ServeHTTP(w, r)
}

// statusOf returns the status for a request that is refused for cause, or is malformed
// if that is nil. It sets Retry-After to match.
func statusOf(w http.ResponseWriter, cause error) int {
	if cause == nil {
		return http.StatusBadRequest
	}
	status, wait := http.StatusServiceUnavailable, time.Second
	if throttled, ok := errors.AsType[core.ThrottledError](cause); ok {
		status, wait = http.StatusTooManyRequests, throttled.RetryAfter
	}
	w.Header().Set("Retry-After", strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10))
	return status
}

// challenge answers a request that failed authentication. Only failures spend an
// address's allowance, so valid credentials from the same address keep working.
//
// Hosted clients share addresses, and begin to sign in when they are challenged. So a
// request that is no guess always gets its own status, and only its log line is limited.
func (e *endpoint) challenge(w http.ResponseWriter, r *http.Request, cause error) {
	guess := r.Header.Get("Authorization") != ""
	// RFC 6750 allows no challenge without a parameter.
	status, challenge := http.StatusUnauthorized, `Bearer realm="mcp"`
	if chosen, ok := errors.AsType[*runtime.AuthError](cause); ok {
		if chosen.Status >= http.StatusBadRequest && http.StatusText(chosen.Status) != "" {
			status = chosen.Status
		}
		if chosen.Challenge != "" || status != http.StatusUnauthorized {
			challenge = chosen.Challenge
		}
		guess = guess && !chosen.Expired
	}
	if challenge != "" {
		w.Header().Set("WWW-Authenticate", challenge)
	}
	address, level, wait := e.guard.Address(r), slog.LevelInfo, time.Duration(0)
	switch {
	case status >= http.StatusInternalServerError:
		// The fault is ours, and the credential may well be good.
		level = slog.LevelError
		w.Header().Set("Retry-After", "1")
	case e.config.Limiter != nil && guess:
		wait = e.config.Limiter.Allow(r.Context(), "address:"+address, core.TierUnauthenticated)
	case e.config.Limiter != nil:
		wait = e.config.Limiter.Allow(r.Context(), "challenged:"+address, core.TierUnauthenticated)
	}
	if wait == 0 {
		e.config.Logger.Log(r.Context(), level, "agentkit: authentication failed", "address", address, "status", status, "cause", redact.Error(cause))
	} else if guess && status != http.StatusForbidden {
		throttled := core.ThrottledError{RetryAfter: wait}
		refuse(w, statusOf(w, throttled), throttled.Error())
		return
	}
	refuse(w, status, http.StatusText(status))
}

// readBody reads into memory of the request's own, since a tool may keep its
// arguments.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	// A client that only announces a large body is not given the room for it.
	const trustedLength = 16 << 10
	switch {
	case r.ContentLength > limit:
		return nil, &http.MaxBytesError{Limit: limit}
	case r.ContentLength > 0 && r.ContentLength <= trustedLength:
		body := make([]byte, r.ContentLength)
		_, err := io.ReadFull(r.Body, body)
		return body, err
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
}

func refuseBody(w http.ResponseWriter, err error) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d bytes", tooLarge.Limit))
		return
	}
	refuse(w, http.StatusBadRequest, "the request's body did not arrive in full")
}

// refuse answers a request that has not been read, so that its id is not known.
func refuse(w http.ResponseWriter, status int, message string) {
	wire.WriteError(w, status, wire.Refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, message))
}

// ClientAddress returns the address that a request came from, as limits by address
// count it: past Config.TrustedProxies, and as its /64 network for IPv6.
func (s *Server) ClientAddress(r *http.Request) string { return s.guard.Address(r) }
