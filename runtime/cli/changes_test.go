package cli_test

import (
	"context"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
)

func TestAChangeIsUndoneAfterAPreview(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	if err := club.Seed(db); err != nil {
		t.Fatal(err)
	}
	run := runner(t, cli.App{Name: "club", Open: func(_ context.Context, options []runtime.Option) (cli.Backend, error) {
		tools, err := club.Tools(db, club.Rules{}, append(options, runtime.WithCreateTables())...)
		return cli.Backend{DB: db, Tools: tools}, err
	}})
	run("changes list", "Nothing has been written")
	run("call update_invoice --as bob --scope mcp:write id=1 set.state=paid link.tags=2", "applied")
	undo := "changes undo " + approvalID.FindString(run("changes list", `link.tags: [{"id":2,"name":"blue"}]`))
	run(undo, "say who undoes it")
	run(undo+" --as ann", "needs the permission mcp:write")
	undo += " --as ann --scope mcp:write"
	run(undo, `state: "paid" -> "open"`)
	run("call get_invoice --json --as bob id=1", `"state": "paid"`)
	run(undo+" --apply", "Undone.")
	run("call get_invoice --json --as bob id=1", `"state": "open"`)
	run(undo+" --apply", "it has been undone already")
	run("changes list --subject ann", "it is itself an undo")
}
