package cli

import (
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/server"
)

const defaultAddress = "127.0.0.1:8080"

func (c *commands) serve() *cobra.Command {
	var (
		flags   serverFlags
		caller  policy.Caller
		address string
	)
	cmd := &cobra.Command{
		Use:   "serve (--as SUBJECT | --http [ADDRESS])",
		Short: "Serve the tools over stdio or HTTP",
		Long: `Serve the tools over stdio, to one client that acts as SUBJECT, or over HTTP at /mcp,
to whoever holds a token. HTTP listens on ` + defaultAddress + ` unless given an address.

Set ` + cursorKeysVariable + ` for cursors to outlive the process and work on every replica.`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run(func(s *session, args []string) error {
			// A flag whose value is optional leaves "--http :9000" as an argument.
			if len(args) == 1 && address == defaultAddress {
				address, args = args[0], nil
			}
			switch {
			case len(args) > 0:
				return fmt.Errorf("unexpected argument %q", args[0])
			case address != "":
				return s.serveHTTP(flags, address)
			case caller.Subject == "":
				return errors.New("say how to serve: --as SUBJECT for stdio, or --http")
			}
			srv, err := s.server(flags)
			if err != nil {
				return err
			}
			return srv.ServeStdio(s.ctx, caller)
		}),
	}
	cmd.Flags().StringVar(&address, "http", "", "serve HTTP on this `address`")
	cmd.Flags().Lookup("http").NoOptDefVal = defaultAddress
	addCaller(cmd, &caller, "stdio", "serve stdio as this `subject`")
	cmd.Flags().BoolVar(&flags.console, "console", false, "also serve the web console at "+consolePath+", to tokens with the mcp:admin permission")
	cmd.MarkFlagsMutuallyExclusive("console", "as")
	flags.addAudit(cmd)
	flags.addServing(cmd)
	for _, stdioOnly := range []string{"as", "client", "scope"} {
		cmd.MarkFlagsMutuallyExclusive("http", stdioOnly)
	}
	return cmd
}

func (s *session) serveHTTP(flags serverFlags, address string) error {
	if err := checkAddress(address); err != nil {
		return err
	}
	flags.logUntilMigrated = false
	srv, err := s.server(flags)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	h, err := s.http(srv, flags, listener.Addr().String())
	if err != nil {
		return err
	}
	s.log.Info("agentkit: serving", "url", "http://"+listener.Addr().String()+"/mcp", "tools", len(h.Server.Tools()))
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		s.log.Warn("agentkit: listening beyond this machine in plain HTTP; put TLS in front, or tokens can be read in transit")
		if s.cursorKeys == nil {
			s.log.Warn("agentkit: " + cursorKeysVariable + " is not set, so a cursor works only on the process that gave it")
		}
	}
	if s.app.HTTP == nil {
		s.noteIfNoTokens(h.Tokens)
	}
	return h.Server.Serve(s.ctx, listener, h.Mux)
}

// http builds the server's routes, with the application's changes.
func (s *session) http(srv *server.Server, flags serverFlags, address string) (*HTTP, error) {
	tokens, err := s.tokens()
	if err != nil {
		return nil, err
	}
	backend, _ := s.backend()
	h := &HTTP{
		Authenticate: tokens.Authenticate, Tokens: tokens, Server: srv,
		DB: backend.DB, Logger: s.log, Auditor: s.auditor, URL: "http://" + address,
	}
	h.Mux = srv.Mux(func(r *http.Request) (policy.Caller, error) { return h.Authenticate(r) })
	if flags.console {
		if err := s.mountConsole(h.Mux, srv, flags, false); err != nil {
			return nil, err
		}
	}
	if s.app.HTTP != nil {
		if err := s.app.HTTP(s.ctx, h); err != nil {
			return nil, withAdvice(err)
		}
	}
	if h.Authenticate == nil || h.Mux == nil {
		return nil, errors.New("the application's HTTP function left Authenticate or Mux nil")
	}
	return h, nil
}

func (s *session) noteIfNoTokens(tokens *auth.Tokens) {
	first, _, err := tokens.Find(s.ctx, auth.Query{ByStatus: true, Limit: 1})
	if err == nil && (len(first) == 0 || first[0].Status() != "active") {
		s.log.Warn("agentkit: no active token, so nobody can connect; make one with the token create command")
	}
}
