package accesstest_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// asBob returns how the snapshot of one persona fails, and then the file.
func asBob(t *testing.T, tools []runtime.Tool, update string, trials ...accesstest.Trial) (failure, text string) {
	t.Setenv("AGENTKIT_UPDATE", update)
	failure = failures(t, func(t testing.TB) {
		accesstest.Snapshot(t, tools, map[string]policy.Caller{"bob": desk.Caller("bob")}, trials...)
	})
	data, _ := os.ReadFile(file) // a failure may have left none
	return failure, string(data)
}

func TestTrialsOfLinksChildrenAndUndo(t *testing.T) {
	var first string
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		t.Chdir(t.TempDir())
		must(t, club.Seed(db))
		must(t, db.Create(&club.Line{Org: 1, InvoiceID: 1, SKU: "x", Count: desk.NeedsApproval + 1}).Error)
		must(t, db.Create(&club.Watch{InvoiceID: 2, PersonID: 1, Author: "bob"}).Error)
		open := func(rules club.Rules) []runtime.Tool {
			tools, err := club.Tools(db, rules, runtime.WithCreateTables())
			must(t, err)
			return tools
		}
		keepsTags := func(before, after *club.Invoice) error {
			if before != nil && after != nil && len(after.Tags) < len(before.Tags) {
				return policy.ErrNeedsApproval
			}
			return nil
		}
		staysDeleted := func(now, was *club.Invoice) error {
			if now.DeletedAt.Valid && !was.DeletedAt.Valid || now.State == "paid" {
				return runtime.ErrForbidden
			}
			return keepsTags(now, was)
		}
		failure, text := asBob(t, open(club.Rules{Check: keepsTags, Undo: staysDeleted}), "1")
		if first == "" {
			first = text
		}
		if failure != "" || text != first {
			t.Fatalf("%s\n%s\ndiffers from\n%s", failure, text, first)
		}
		contains(t, text,
			"{outcome: waits, records: [1..4], with: [lines=#1], fills: [invoice_lines.org, invoice_lines.price, org, total]}",
			"with: [link.watchers=2]}", "fills: [watches.author]}", "{outcome: applied, records: [x/0, x/1, y/1], with: [holder=#x/0")
		failure, _ = asBob(t, open(club.Rules{}), "")
		contains(t, failure,
			"bob's update_invoice no longer waits for approval on invoice 1 with unlink.tags=1; on invoice 2 with unlink.tags=2\n",
			"bob's undo_change is no longer refused on invoice 1, 2, 3 with update state=paid, delete\n",
			"bob's undo_change no longer waits for approval on invoice 2, 3 with update link.tags=1; on invoice 1, 3 with update link.tags=2\n")
		var changed int64
		if must(t, db.Table("agentkit_changes").Count(&changed).Error); changed != 0 {
			t.Errorf("the trials recorded %d changes", changed)
		}
	})
}

func TestTrialsOfATestsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	db := testdb.SQLite.Open(t)
	must(t, desk.Seed(db))
	tools, err := desk.Tools(db, desk.Rules{}, runtime.WithCreateTables())
	must(t, err)
	tools = slices.DeleteFunc(tools, func(tool runtime.Tool) bool { return tool.Resource.Name != "task" })
	points := func(name string, id, n int) accesstest.Trial {
		return accesstest.Trial{Name: name, Tool: "update_task", Arguments: fmt.Sprintf(`{"id":%d,"set":{"points":%d}}`, id, n)}
	}
	failure, text := asBob(t, tools, "1", points("large", 1, 500), points("unlucky", 1, desk.Unlucky))
	contains(t, failure+text, "{outcome: waits, with: [large]}", "{outcome: refused, with: [unlucky]}",
		"with: [points=1, points=100, points=0, points=-1, memo=sample]}", "with: [channel=mail, channel=chat]}", "fills: [org, owner]}",
		"unproven: [delete_task, notify_task, spend_task]")

	for want, trial := range map[string]accesstest.Trial{
		`the trial "hidden" reaches no permit: no such record`:  points("hidden", 3, 1),
		`no persona may use a generated write named "get_task"`: {Name: "a", Tool: "get_task"},
		"trial 1 needs a name":                                  points("", 1, 1),
	} {
		failure, _ := asBob(t, tools, "1", trial)
		contains(t, failure, want)
	}
}

// The scaffold's fixtures are alike in most columns, so their values alone would change nothing.
func TestTrialsGoBeyondFixturesThatAreAlike(t *testing.T) {
	t.Chdir(t.TempDir())
	db := testdb.SQLite.Open(t)
	must(t, desk.Seed(db))
	must(t, db.Exec("UPDATE tasks SET title = 'same', points = 0").Error)
	open := func(check func(before, after *desk.Task) error) []runtime.Tool {
		tools, err := desk.Tools(db, desk.Rules{Check: check}, runtime.WithCreateTables())
		must(t, err)
		return slices.DeleteFunc(tools, func(tool runtime.Tool) bool { return tool.Resource.Name != "task" })
	}
	asBob(t, open(func(before, after *desk.Task) error {
		if after != nil && (after.Points > 5000 || before != nil && before.Title != after.Title) {
			return runtime.ErrForbidden
		}
		return nil
	}), "1")
	failure, _ := asBob(t, open(nil), "")
	contains(t, failure, "bob's update_task is no longer refused on task", "with title=sample", "with points=10000",
		"bob's create_task is no longer refused")
}

func TestTrialsShowALowerLimitAndAFilledValue(t *testing.T) {
	t.Chdir(t.TempDir())
	db := testdb.SQLite.Open(t)
	must(t, desk.Seed(db))
	open := func(least int16, status string) []runtime.Tool {
		tools, err := desk.Tools(db, desk.Rules{Check: func(before, after *desk.Task) error {
			if before == nil {
				after.Status = status
			} else if after != nil && after.Points < least {
				return runtime.ErrForbidden
			}
			return nil
		}}, runtime.WithCreateTables())
		must(t, err)
		return slices.DeleteFunc(tools, func(tool runtime.Tool) bool { return tool.Resource.Name != "task" })
	}
	asBob(t, open(0, "held"), "1")
	failure, _ := asBob(t, open(-100, "done"), "")
	contains(t, failure, "with points=-1", "create_task no longer fills in status=held", "now fills in status=done")
}

// Bob holds every permission here, so no grant shows the difference.
func TestRequiresClearedInGoIsAGain(t *testing.T) {
	t.Chdir(t.TempDir())
	db := testdb.SQLite.Open(t)
	must(t, desk.Seed(db))
	tools, err := desk.Tools(db, desk.Rules{}, runtime.WithCreateTables())
	must(t, err)
	tools = slices.DeleteFunc(tools, func(tool runtime.Tool) bool { return tool.Name != "get_task" && tool.Name != "delete_task" })
	tools[0].Requires = []string{runtime.ScopeWrite}
	asBob(t, tools, "1")
	tools[0].Requires, tools[1].Requires = nil, nil
	failure, _ := asBob(t, tools, "")
	contains(t, failure, "the tool get_task no longer requires mcp:write", "the tool delete_task no longer requires mcp:write")
}
