package cli_test

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli"
	fixture "github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// atTheDesk returns a function that runs a command on the fixture, and
// fails unless the output or the error has a text.
func atTheDesk(t *testing.T) func(command, want string) string {
	db := testdb.SQLite.Open(t)
	if err := fixture.Seed(db); err != nil {
		t.Fatal(err)
	}
	app := cli.App{Name: "desk", Open: func(_ context.Context, options []runtime.Option) (cli.Backend, error) {
		tools, err := fixture.Tools(db, fixture.Rules{}, append(options, runtime.WithCreateTables())...)
		return cli.Backend{DB: db, Tools: tools}, err
	}}
	return runner(t, app)
}

func runner(t *testing.T, app cli.App) func(command, want string) string {
	return func(command, want string) string {
		t.Helper()
		var out strings.Builder
		cmd := cli.Command(app)
		cmd.SetArgs(strings.Fields(command))
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		if err := cmd.ExecuteContext(t.Context()); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.Contains(out.String(), want) {
			t.Fatalf("%s gives %s, want %s", command, &out, want)
		}
		return out.String()
	}
}

var approvalID = regexp.MustCompile(`[0-9a-z]{32}`)

func TestApprovals(t *testing.T) {
	t.Parallel()
	run := atTheDesk(t)
	const (
		first  = "call update_task --json --as ann --scope mcp:write id=1 set.points=101 set.budget=5 request_id=a"
		second = "call spend_task --json --as bob --scope mcp:write id=2 points=101 request_id=b"
	)
	run("approvals list", "No write waits")
	a, b := approvalID.FindString(run(first, "needs_approval")), approvalID.FindString(run(second, "needs_approval"))
	run("approvals list", "  budget: 7001 -> 5")
	run("approvals list --json", `"request_id":"b"`)
	run("approvals approve "+a+" --as bob", "you cannot approve it")
	run("approvals approve c", "no write waits")
	run(first, "needs_approval")
	run("approvals approve "+a, "  budget: 7001 -> 5\nApproved")
	run("approvals reject "+b, "Rejected")
	run(first, `"applied"`)
	run(second, `"rejected"`)
	run("approvals reject "+a, "no write waits")
}

func TestAnApprovalCannotBeSwapped(t *testing.T) {
	t.Parallel()
	run := atTheDesk(t)
	const call = "call update_task --json --as bob --scope mcp:write id=1 "
	id := approvalID.FindString(run(call+"set.points=101 request_id=small", "needs_approval"))
	// The edit frees that ID, which the agent then takes for the request_id of another write.
	run(call+"set.title=edited", `"applied"`)
	run(call+"set.points=101 request_id=small", "has changed since")
	run(call+"set.points=9999 request_id="+id, "needs_approval")
	run("approvals approve "+id, "no write waits")
	run("approvals approve small", "no write waits")
	run(call+"set.points=9999 request_id="+id, "needs_approval")
}
