package cli_test

import (
	"context"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/server"
)

// The commands never see this database, so only the context can protect it.
func TestOnlyMigrateCreatesATableThatTheApplicationOpens(t *testing.T) {
	t.Parallel()
	db, archive := testdb.SQLite.Open(t), testdb.SQLite.Open(t)
	run := runner(t, cli.App{
		Name: "desk", ManualMigration: true,
		Open: func(context.Context, []runtime.Option) (cli.Backend, error) { return cli.Backend{DB: db}, nil },
		Configure: func(ctx context.Context, _ *server.Config) error {
			table, err := audit.OpenTable(ctx, archive, audit.Options{})
			if err != nil {
				return err
			}
			return table.Close(ctx)
		},
	})
	run("tools", "the database lacks")
	run("migrate --sql", "CREATE TABLE")
	if archive.Migrator().HasTable("agentkit_audit_events") {
		t.Fatal("the table was created before migrate")
	}
	run("migrate", "has all of agentkit's tables")
	run("tools", "No tools")
}
