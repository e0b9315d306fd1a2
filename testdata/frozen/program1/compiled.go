package program1

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/redis/go-redis/v9"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/audit/otelaudit"
	"github.com/agentkit/agentkit/runtime/auth/oauth"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/gateway"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/ratelimit/redislimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// The code of this file needs other servers, so it is only compiled.

func _(app *cli.App, client *redis.Client) {
	app.Configure = func(_ context.Context, config *server.Config) (err error) {
		config.Observer, err = otelaudit.New(otelaudit.Options{Subjects: true})
		return err
	}
	app.Limiter = func(local *ratelimit.Memory, logger *slog.Logger) runtime.Limiter {
		return redislimit.New(client, local, redislimit.Options{Prefix: "library", Logger: logger})
	}
	app.HTTP = func(ctx context.Context, h *cli.HTTP) error {
		verifier, err := oauth.New(ctx, oauth.Config{
			Issuer: "https://id.example.com", Resource: "https://library.example.com/mcp", Audience: "library",
			Scopes: []string{"billing"},
			Caller: func(_ context.Context, caller policy.Caller) (policy.Caller, error) { return caller, nil },
		})
		verifier.Mount(h.Mux)
		h.Authenticate = h.Tokens.Or(verifier.Authenticate)
		return err
	}
}

func _(ctx context.Context, srv *server.Server, existing *mcp.Server, h *cli.HTTP) error {
	srv.Mount(existing, func(_ context.Context, req mcp.Request) (policy.Caller, error) {
		return policy.Caller{Subject: req.GetExtra().TokenInfo.UserID}, &runtime.AuthError{Status: 403}
	})
	h.Mux.Handle("/live", srv.Health())
	h.Mux.Handle("/ready", srv.Readiness())
	return errors.Join(srv.ServeStdio(ctx, policy.Caller{Subject: "alice"}),
		srv.ListenAndServe(ctx, "127.0.0.1:8080", srv.Handler(h.Tokens.Authenticate)))
}

// The manual named these in its prose and its tables.
func _(app cli.App, c server.Config, l runtime.Limits, t runtime.Tool, u gateway.Upstream, who policy.Caller) []any {
	return []any{
		app.Version, app.Instructions, app.Limits, app.Rates, app.Audit, app.Traces, cli.Backend{}.Catalog, cli.Backend{}.Close,
		c.Instructions, c.Limits, c.MaxConcurrent, c.Limiter, c.HashKey, c.AllowedHosts, c.AllowedOrigins,
		c.TrustedProxies, c.Ready, c.StallTimeout, c.DrainDelay,
		l.ResultBytes, l.ScanBudget, l.FieldChars, l.InValues, l.QueryChars, l.RequestBytes, l.Nesting,
		t.Namespace, t.InputSchema, t.ReadOnly, t.Call, t.Keywords, t.Visible, t.ChecksArguments, t.RawResult, t.VisibleTo(who),
		u.Requires, u.Visible, u.Transport, u.Command, u.Env, u.Dir, u.Stderr == os.Stderr, u.Deadline, u.ConnectTimeout,
		u.Recheck, u.ResultBytes, u.MaxConcurrent, gateway.ErrChanged,
		gateway.Tool{Requires: []string{"support"}, Description: "A ticket.", Keywords: []string{"issue"}},
		who.TokenID, who.Claims["department"], who.Tier, policy.On,
		audit.OpenFile, (*audit.Table).Suspects, runtime.Auditor(nil), error(&runtime.MissingIndexError{}),
	}
}
