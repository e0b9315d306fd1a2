// Storefront is a sample shop with too many tools to advertise. Two are listed, and
// agents search for the rest, which include the helpdesk example's.
//
//	go run ./examples/storefront mcp call search_tools --as carol 'query=late deliveries'
package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	helpdesk "github.com/agentkit/agentkit/examples/helpdesk/app"
	"github.com/agentkit/agentkit/examples/internal/sample"
	"github.com/agentkit/agentkit/examples/storefront/seed"
	"github.com/agentkit/agentkit/examples/storefront/tools"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/gateway"
)

func main() {
	root := &cobra.Command{Use: "storefront", Short: "A sample shop that agents can search"}
	path := root.PersistentFlags().String("db", sample.File("storefront"), "a SQLite `file`")
	root.AddCommand(cli.Command(cli.App{
		Name:         "storefront",
		Version:      "1.0.0",
		Instructions: "The shop of Tidewater Supply: orders, customers, refunds, inventory, shipping and support tickets.",
		Open: func(ctx context.Context, options []runtime.Option) (cli.Backend, error) {
			return open(ctx, *path, options)
		},
	}))
	// The helpdesk rides along, so that the gateway has a program to start.
	upstream := helpdesk.Command()
	upstream.Hidden = true
	root.AddCommand(upstream)
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func open(ctx context.Context, path string, options []runtime.Option) (cli.Backend, error) {
	db, err := sample.SQLite(path)
	if err != nil {
		return cli.Backend{}, err
	}
	backend := cli.Backend{DB: db, Close: func() error { return sample.Close(db) }}
	if err := seed.Load(ctx, db, time.Now()); err != nil {
		return backend, err
	}
	if backend.Tools, backend.Catalog, err = tools.Split(db, append(options, runtime.WithCreateTables())...); err != nil {
		return backend, err
	}
	desk, err := connectHelpdesk(ctx, strings.TrimSuffix(path, ".db")+"-helpdesk.db")
	if err != nil {
		return backend, err
	}
	backend.Catalog = append(backend.Catalog, desk.Tools()...)
	backend.Close = func() error {
		desk.Close()
		return sample.Close(db)
	}
	return backend, nil
}

// connectHelpdesk starts the helpdesk as a second process. Every call reaches it as
// carol, its manager, so only credentials with the helpdesk permission see these tools.
func connectHelpdesk(ctx context.Context, database string) (*gateway.Gateway, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return gateway.Connect(ctx, gateway.Config{Upstreams: []gateway.Upstream{{
		Namespace: "helpdesk",
		// The storefront has already limited each caller.
		Command:  []string{self, "helpdesk", "--db", database, "mcp", "serve", "--as", "carol", "--client", "storefront", "--no-rate-limit"},
		Stderr:   os.Stderr,
		Requires: []string{"helpdesk"},
		Tools: []gateway.Tool{
			{Name: "get_ticket", ReadOnly: true},
			{Name: "list_tickets", ReadOnly: true, Keywords: []string{"complaint", "issue"}},
			{Name: "search_tickets", ReadOnly: true, Keywords: []string{"complaint", "issue"}},
			{Name: "aggregate_tickets", ReadOnly: true},
			{Name: "v2__search_articles", As: "search_articles", ReadOnly: true, Keywords: []string{"policy", "faq", "how to"}},
		},
	}}})
}
