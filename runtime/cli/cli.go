// Package cli is the "mcp" command that an application mounts in its own binary,
// where its policies live: serve, tools, call, token, audit, traces, console,
// approvals, changes, migrate, doctor and config.
//
// Rate limits and the audit table are on by default. Redis, OIDC and OpenTelemetry
// are not linked unless the application plugs them into its [App].
package cli

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/spf13/cobra"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// An App is what an application tells the commands about itself. Name and Open
// are required.
type App struct {
	// Name, Version and Instructions are those of [server.Config].
	Name, Version, Instructions string
	// Open opens the database and builds the tools, passing the options on to each
	// generated Tools function. It runs at most once, and not for help or config.
	//
	// If it returns a DB beside an error, the token, audit and traces commands still
	// work, so that broken tools never stand in the way of a revocation.
	Open func(ctx context.Context, options []runtime.Option) (Backend, error)
	// ManualMigration leaves every change of the database's schema to the migrate
	// command. Until that has run, calls are recorded in the log, and tokens cannot
	// be used. Otherwise each table is created by the first command that needs it.
	ManualMigration bool

	// Limits go to both the tools and the server.
	Limits runtime.Limits
	// Rates sets rate limits, and adds tiers. The --rate flag overrides them.
	Rates ratelimit.Tiers
	// Audit and Traces set retention, and whether queries are kept. The record of
	// writes is kept as long as the audit.
	Audit  audit.Options
	Traces audit.TraceOptions
	// Logger replaces the one that --log-format and --log-level describe. It must
	// not write to standard output.
	Logger *slog.Logger

	// Limiter, if set, returns the limiter to use in place of the local one, which
	// holds the configured rates.
	Limiter func(local *ratelimit.Memory, logger *slog.Logger) runtime.Limiter
	// Configure, if set, has the last word on the server's settings: an Observer,
	// for example, or a further Auditor.
	Configure func(ctx context.Context, config *server.Config) error
	// HTTP, if set, runs before serve --http listens, to add routes or change how
	// requests are authenticated. The migrate command runs it too, without
	// listening, for the tables that it opens.
	HTTP func(ctx context.Context, h *HTTP) error
}

// A Backend is an application's database and tools.
type Backend struct {
	// DB holds the token, audit and trace tables, and is what /readyz pings.
	DB *gorm.DB
	// Tools are advertised, and those of the Catalog are searched for.
	Tools, Catalog []runtime.Tool
	// Close, if set, runs when the command ends, after the last event is stored.
	Close func() error
}

// HTTP is a server that is about to listen.
type HTTP struct {
	// Mux has /mcp, /healthz and /readyz. Routes that are added to it are not
	// authenticated.
	Mux *http.ServeMux
	// Authenticate guards /mcp. It starts as Tokens.Authenticate.
	Authenticate runtime.Authenticator
	Tokens       *auth.Tokens
	Server       *server.Server
	// DB is the backend's, and Logger the command's.
	DB     *gorm.DB
	Logger *slog.Logger
	// Auditor is the server's.
	Auditor runtime.Auditor
	// URL is where the server listens, such as http://127.0.0.1:8080. Clients behind
	// a proxy know it by another.
	URL string
}

// Command returns the "mcp" command. Add it to an application's root command, or
// execute it as the root.
func Command(app App) *cobra.Command {
	c := &commands{app: app}
	root := group("mcp", "Serve this application's tools to agents, and inspect what they do")
	c.log.add(root)
	root.AddCommand(c.serve(), c.tools(), c.call(), c.token(), c.audit(), c.traces(), c.console(), c.approvals(), c.changes(), c.migrate(), c.doctor(), c.config())
	return root
}

// commands is what every subcommand shares.
type commands struct {
	app App
	log logFlags
}

// group returns a command that only holds others. Unless such a command is
// runnable, cobra answers a misspelt subcommand with help and success.
func group(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: noSubcommand, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}
