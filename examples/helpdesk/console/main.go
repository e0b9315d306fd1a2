// Console opens the web console on a throwaway copy of the helpdesk, after
// playing a week of agents' work into it.
//
//	go run ./examples/helpdesk/console
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/agentkit/agentkit/examples/helpdesk/app"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/server"
)

func main() {
	port := flag.String("port", "8090", "the loopback `port` to listen on; 0 picks a free one")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *port, os.Stdout)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "console:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, port string, out io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return fmt.Errorf("%w; pick another with -port", err)
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "helpdesk-console")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d, err := open(ctx, filepath.Join(dir, "helpdesk.db"))
	defer d.close()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Playing a week of agents' calls into the helpdesk…")
	if err := playWeek(ctx, d, time.Now()); err != nil {
		return err
	}
	return d.serve(ctx, listener, out)
}

// A desk is the helpdesk with agentkit's tables.
type desk struct {
	config  server.Config
	tokens  *auth.Tokens
	events  *audit.Table
	traces  *audit.Traces
	forms   *console.Forms
	closers []func(context.Context) error
}

func open(ctx context.Context, file string) (*desk, error) {
	d := new(desk)
	backend, err := app.Open(ctx, file)
	if backend.Close != nil {
		d.closers = append(d.closers, func(context.Context) error { return backend.Close() })
	}
	if err != nil {
		return d, err
	}
	if d.tokens, err = auth.Open(ctx, backend.DB, auth.Options{}); err != nil {
		return d, err
	}
	d.closers = append(d.closers, d.tokens.Close)
	if d.events, err = audit.OpenTable(ctx, backend.DB, audit.Options{}); err != nil {
		return d, err
	}
	d.closers = append(d.closers, d.events.Close)
	if d.traces, err = audit.OpenTraces(ctx, backend.DB, audit.TraceOptions{}); err != nil {
		return d, err
	}
	d.closers = append(d.closers, d.traces.Close)
	if d.forms, err = console.OpenForms(ctx, backend.DB); err != nil {
		return d, err
	}

	// The ticket tools are advertised, and the others found by search.
	d.config = server.Config{Name: "helpdesk", Auditor: d.events, Discovery: d.traces}
	for _, tool := range slices.Concat(backend.Tools, backend.Catalog) {
		if tool.Resource != nil && tool.Resource.Name == "ticket" {
			d.config.Tools = append(d.config.Tools, tool)
		} else {
			d.config.Catalog = append(d.config.Catalog, tool)
		}
	}
	return d, nil
}

func (d *desk) close() {
	for _, end := range slices.Backward(d.closers) {
		if err := end(context.Background()); err != nil {
			slog.Error("closing the helpdesk", "cause", err)
		}
	}
}

const welcome = `
  Open     http://%s/console/
  Sign in  %s

On the Try page, run list_tickets as alice (a manager) beside bob (an agent).
Ctrl-C stops the console and deletes its database.
`

func (d *desk) serve(ctx context.Context, listener net.Listener, out io.Writer) error {
	srv, err := server.New(d.config)
	if err != nil {
		return err
	}
	mux := srv.Mux(d.tokens.Authenticate)
	// snippet:start mount
	pages, err := console.New(console.Config{
		Name:        "helpdesk",
		Invoker:     srv,
		Tokens:      d.tokens, // sign-in, and the Tokens page
		Events:      d.events, // the server's Auditor
		Traces:      d.traces, // the server's Discovery
		Forms:       d.forms,  // lets Try run hand-written tools that write
		Development: true,     // call as anyone; never in production
	})
	if err != nil {
		return err
	}
	mux.Handle("/console/", pages)
	// snippet:end mount
	_, secret, err := d.tokens.Create(ctx, auth.Spec{Subject: "alice", Client: "console", Scopes: []string{runtime.ScopeAdmin, runtime.ScopeWrite}})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, welcome, listener.Addr(), secret)
	return srv.Serve(ctx, listener, mux)
}
