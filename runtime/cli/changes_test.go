package cli_test

import (
	"context"
	"errors"
	"path"
	"regexp"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	tasks "github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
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
	run("audit --json --record invoice:1 --subject ann", `"tool":"undo_change"`)
	run("call get_invoice --json --as bob id=1", `"state": "open"`)
	run(undo+" --apply", "it has been undone already")
	run("changes list --subject ann", "it is itself an undo")
	run("changes list --subject ann --json", `"subject":"ann","tool":"undo_change","change":"`)

	// A delete returns no row, and a search by its record finds it all the same.
	run("call delete_invoice --as bob --scope mcp:write id=1", "applied")
	run("audit --json --record invoice:1", `"tool":"delete_invoice"`)
}

func TestTheAuditTellsDatabasesApart(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, home *gorm.DB) {
		away, rules := testdb.Engine(path.Base(t.Name())).Open(t), tasks.Rules{}
		if err := errors.Join(tasks.Seed(home), tasks.Seed(away)); err != nil {
			t.Fatal(err)
		}
		run := runner(t, cli.App{Name: "desk", Open: func(_ context.Context, options []runtime.Option) (cli.Backend, error) {
			tools, err := tasks.Tools(home, rules, append(options, runtime.WithCreateTables())...)
			return cli.Backend{DB: home, Tools: tools}, err
		}})
		for _, db := range []*gorm.DB{home.WithContext(t.Context()), away} {
			rules.Options = []policy.Option{policy.On(db)}
			run("call get_task --as bob id=1 include=project", "first")
		}
		for command, want := range map[string]string{
			"audit --record task:1": `(?m)get_task .* tasks in \S*agentkit_.+\n.*get_task +ok[ \d.]+by `,
			"audit records":         `(?m)projects:1 +2 .*\ntasks:1 +1 .* in \S*agentkit_\S+\ntasks:1 +1 +\S+ +-$`,
			"audit readers --json":  `"records":3,"calls":2`,
		} {
			if got := run(command, ""); !regexp.MustCompile(want).MatchString(got) {
				t.Errorf("%s gives\n%s", command, got)
			}
		}
	})
}
