package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/server"
)

const consolePath = "/console/"

type consoleFlags struct {
	address     string
	operator    auth.Spec
	development bool
}

func (c *commands) console() *cobra.Command {
	var flags consoleFlags
	cmd := &cobra.Command{
		Use:   "console [--as SUBJECT] [--dev]",
		Short: "Serve the web console by itself",
		Long: `Serve the web console by itself. Sign in with a token that has the ` + runtime.ScopeAdmin + ` permission,
or give --as to have one made that lasts for this run.

To serve it beside /mcp instead, use serve --http --console.`,
		Args: cobra.NoArgs,
		RunE: c.run(func(s *session, _ []string) error { return s.serveConsole(flags) }),
	}
	cmd.Flags().StringVar(&flags.address, "http", "127.0.0.1:8090", "listen on this `address`")
	cmd.Flags().StringVar(&flags.operator.Subject, "as", "", "print a token that signs this `subject` in, and revoke it on exit")
	cmd.Flags().StringSliceVar(&flags.operator.Scopes, "scope", nil, "a further `permission` for that token")
	cmd.Flags().BoolVar(&flags.development, "dev", false, "let operators call as anyone and see the SQL; loopback only")
	return cmd
}

func (s *session) serveConsole(flags consoleFlags) error {
	if flags.operator.Subject == "" && len(flags.operator.Scopes) > 0 {
		return errors.New("--scope needs --as")
	}
	if err := checkAddress(flags.address); err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", flags.address)
	if err != nil {
		return err
	}
	if flags.development && !address.IP.IsLoopback() {
		return fmt.Errorf("--dev lets operators call as anyone, so it needs a loopback address, not %s", flags.address)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	recorded := serverFlags{audit: []string{"table"}}
	srv, err := s.server(recorded)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/{$}", http.RedirectHandler(consolePath, http.StatusSeeOther))
	if err := s.mountConsole(mux, srv, recorded, flags.development); err != nil {
		return err
	}
	credential, err := s.consoleCredential(flags.operator)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.out, "Open     http://%s%s\nSign in  %s\n", listener.Addr(), consolePath, credential)
	return srv.Serve(s.ctx, listener, mux)
}

// consoleCredential says how to sign in. Its token also expires, in case the
// process is killed before it can revoke it.
func (s *session) consoleCredential(operator auth.Spec) (string, error) {
	if operator.Subject == "" {
		return "with a token that has the " + runtime.ScopeAdmin + " permission, or run this again with --as SUBJECT", nil
	}
	tokens, err := s.tokens()
	if err != nil {
		return "", err
	}
	operator.Client, operator.Expires = "console", time.Now().Add(12*time.Hour)
	operator.Scopes = append(slices.Clip(operator.Scopes), runtime.ScopeAdmin)
	token, secret, err := tokens.Create(s.ctx, operator)
	if err == nil {
		s.closers = append(s.closers, func(ctx context.Context) error { return tokens.Revoke(ctx, token.ID) })
	}
	return secret, err
}

// forms needs the DB that tokens has found.
func (s *session) forms() (*console.Forms, error) {
	backend, _ := s.backend()
	forms, err := console.OpenForms(s.ctx, backend.DB)
	return forms, withAdvice(err)
}

// mountConsole shows the tables that the flags have the server write.
func (s *session) mountConsole(mux *http.ServeMux, srv *server.Server, flags serverFlags, development bool) (err error) {
	config := console.Config{Name: s.app.Name, Invoker: srv, SessionKey: s.key("console session"), Development: development, Logger: s.log}
	if config.Tokens, err = s.tokens(); err != nil {
		return err
	}
	if config.Forms, err = s.forms(); err != nil {
		return err
	}
	if slices.Contains(flags.audit, "table") {
		if config.Events, err = s.events(); err != nil {
			return err
		}
		if backend, _ := s.backend(); len(backend.Catalog) > 0 {
			if config.Traces, err = s.traces(); err != nil {
				return err
			}
		}
	}
	pages, err := console.New(config)
	if err == nil {
		mux.Handle(consolePath, pages)
	}
	return err
}
