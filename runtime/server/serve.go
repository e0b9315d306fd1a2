package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/server/internal/stdio"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const viaStdio = "stdio"

// ServeStdio serves one client on standard input and output, as the given caller.
// When input closes or ctx ends, it answers the calls in flight and returns nil.
//
// Until it returns, whatever else the process writes to standard output goes to
// standard error, even from a logger that took os.Stdout earlier, as GORM's does.
func (s *Server) ServeStdio(ctx context.Context, caller policy.Caller) error {
	if caller.Subject == "" {
		return errors.New("agentkit: ServeStdio needs a caller with a Subject")
	}
	out, release, err := stdio.ClaimStdout()
	if err != nil {
		return fmt.Errorf("agentkit: reserving standard output for the protocol: %w", err)
	}
	return errors.Join(s.serveStream(ctx, caller, os.Stdin, out), release())
}

func (s *Server) serveStream(ctx context.Context, caller policy.Caller, in io.Reader, out io.Writer) error {
	input, ended := context.WithCancel(ctx)
	defer ended()
	transport := &stdio.Transport{
		Ended:     ended,
		In:        in,
		Out:       out,
		Stop:      ctx.Done(),
		LineBytes: s.config.Limits.RequestBytes,
		Screen: func(line []byte) (wire.Request, *jsonrpc.Response) {
			request, refusal, _ := s.screen(ctx, caller, viaStdio, line)
			return request, refusal
		},
		MaxInFlight: s.config.MaxConcurrent,
		Grace:       s.grace(),
	}
	session := withPeer(context.WithoutCancel(ctx), peer{caller: caller, via: viaStdio, input: input})
	if err := s.sdk.Run(session, transport); err != nil {
		return fmt.Errorf("agentkit: serving stdio: %w", err)
	}
	return nil
}

// grace is long enough for any call in flight to end and be answered.
func (s *Server) grace() time.Duration { return s.config.Limits.Deadline + s.config.StallTimeout }

// Mux returns a new mux with [Server.Handler] at /mcp, [Server.Health] at /healthz
// and [Server.Readiness] at /readyz. Add any other handlers to it, and pass it to
// [Server.ListenAndServe].
func (s *Server) Mux(authenticate func(*http.Request) (policy.Caller, error)) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/mcp", s.Handler(authenticate))
	mux.Handle("/healthz", s.Health())
	mux.Handle("/readyz", s.Readiness())
	return mux
}

// Health answers 200 for as long as the process serves. It needs no credentials.
func (s *Server) Health() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { probe(w, http.StatusOK, "ok") })
}

// Readiness answers 200, or 503 if Config.Ready fails within two seconds or the
// server is shutting down. It needs no credentials, and shows no cause.
func (s *Server) Readiness() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			probe(w, http.StatusServiceUnavailable, "shutting down")
			return
		}
		if s.config.Ready != nil {
			ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
			defer cancel()
			if err := s.config.Ready(ctx); err != nil {
				s.config.Logger.WarnContext(ctx, "agentkit: not ready", "cause", redact.Error(err))
				probe(w, http.StatusServiceUnavailable, "not ready")
				return
			}
		}
		probe(w, http.StatusOK, "ready")
	})
}

func probe(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}

// ListenAndServe is [Server.Serve] on a TCP address.
func (s *Server) ListenAndServe(ctx context.Context, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("agentkit: %w", err)
	}
	return s.Serve(ctx, listener, handler)
}

// ballastBytes is memory that a server holds and never uses. Go collects garbage each time
// the heap has doubled, and a process that only serves tools keeps about 2 MB. Under load
// it would collect 70 times a second, and lose a sixth of its calls to that. Raising GOGC
// instead would multiply the heap of a large application too.
const ballastBytes = 8 << 20

// Serve serves handler, usually a [Server.Mux], with timeouts that keep a stalled
// client from holding a connection. When ctx ends it fails the readiness check,
// waits Config.DrainDelay, closes the listener, lets the calls in flight finish,
// and returns nil. By then the Auditor has had their events, and can be closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	if handler == nil {
		return errors.Join(errors.New("agentkit: Serve needs a handler, such as the server's Mux"), listener.Close())
	}
	web := &http.Server{
		Handler:      handler,
		ReadTimeout:  s.config.StallTimeout,
		WriteTimeout: s.config.StallTimeout + s.grace(),
		// Longer than a load balancer's usual minute, so that it closes first.
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ConnContext:    wire.WithConn,
		ErrorLog:       slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn),
	}
	ballast := make([]byte, ballastBytes)
	defer runtime.KeepAlive(ballast)
	s.draining.Store(false)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(wire.Listener{Listener: listener}) }()
	select {
	case err := <-failed:
		return errors.Join(fmt.Errorf("agentkit: %w", err), s.shutDown(ctx, web))
	case <-ctx.Done():
	}
	s.draining.Store(true)
	time.Sleep(s.config.DrainDelay)
	return s.shutDown(ctx, web)
}

func (s *Server) shutDown(ctx context.Context, web *http.Server) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), web.WriteTimeout)
	defer cancel()
	if err := web.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	s.config.Logger.WarnContext(ctx, "agentkit: closing connections that outlasted the shutdown", "calls", s.running.Taken())
	return web.Close()
}
