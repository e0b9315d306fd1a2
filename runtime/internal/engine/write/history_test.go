package write_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// history returns the changes that an operator finds, the newest first.
func (w *world) history(q runtime.ChangeQuery) []runtime.Change {
	w.t.Helper()
	list, err := w.changes().List(w.t.Context(), desk.Caller("rex", runtime.ScopeAdmin), q)
	must(w.t, err)
	return list
}

// touched fails unless exactly these requests were about the record.
func (w *world) touched(resource, key string, want ...string) {
	w.t.Helper()
	var got []string
	for _, c := range w.history(runtime.ChangeQuery{Resource: resource, Key: key}) {
		got = append(got, c.RequestID)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("%s %s has the changes %v, want %v", resource, key, got, want)
	}
}

func TestChangesAreFoundByRecord(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.want(`bob update_task {"id":[1,2],"set":{"points":5},"request_id":"a"}`, `"applied"`)
		w.want(`bob delete_task {"id":2,"request_id":"b"}`, `"applied"`)
		w.want(`bob notify_task {"id":1,"channel":"mail","request_id":"c"}`, `"applied"`)
		w.want(`bob create_seat {"set":{"hall":"a","number":2},"request_id":"d"}`, `"applied"`)
		w.want(`bob create_gadget {"set":{"name":"a"},"request_id":"e"}`, `"applied"`)
		w.touched("task", "id=1", "c", "a")
		w.touched("task", "id=2", "b", "a")
		w.touched("task", "", "c", "b", "a")
		w.touched("seat", `hall="a" number=2`, "d")
		w.touched("gadget", "id=1", "e")

		must(t, w.with(desk.Rules{}, runtime.WithChangeRetention(time.Nanosecond)).changes().Prune(t.Context()))
		w.sql("SELECT count(*) FROM agentkit_change_records", 0)
	})
}

func TestAnApprovalStaysInTheRecord(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const ask = `bob spend_task {"id":1,"points":101,"request_id":"a"}`
		w.want(ask, `"needs_approval"`)
		w.decide("bob", true)
		must(t, w.db.Exec("UPDATE tasks SET title = 'other' WHERE id = 1").Error)
		w.want(ask, "has changed since")
		w.decide("bob", true)
		ann := desk.Caller("ann", runtime.ScopeAdmin)
		must(t, w.changes().Decide(t.Context(), ann, w.newest(ann).ID, runtime.Verdict{}))
		w.inert(ask, `"rejected"`)

		all := w.history(runtime.ChangeQuery{})
		if len(all) != 2 {
			t.Fatalf("the changes are %+v", all)
		}
		if c := all[0]; c.DecidedBy != "ann" || c.OverruledApprover != "bob" || c.OverruledApproval.IsZero() {
			t.Errorf("the overruled change is %+v", c)
		}
		if c := all[1]; c.Status != runtime.ChangeReplaced || c.DecidedBy != "bob" || c.RequestID != "a" {
			t.Errorf("the replaced change is %+v", c)
		}
		has(t, "the replaced change", all[1].Text(), `title: "first"`)
		w.want(`bob update_task {"id":1,"set":{"points":5},"request_id":"b"}`, `"applied"`)
		w.want(`bob spend_task {"id":2,"points":101,"request_id":"c"}`, `"needs_approval"`)
		w.touched("task", "id=1", "b", "a", "a")
		w.touched("task", "id=2", "c")
		if page := w.history(runtime.ChangeQuery{Resource: "task", After: all[0].ID, Limit: 1}); page[0].ID != all[1].ID {
			t.Errorf("the next page is %+v", page)
		}
	})
}

func TestARequestThatCannotApplyIsNotApproved(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		bob, ann := desk.Caller("bob"), desk.Caller("ann", runtime.ScopeAdmin)
		w.want(`bob spend_task {"id":1,"points":101,"request_id":"a"}`, `"needs_approval"`)
		must(t, w.db.Exec("UPDATE tasks SET budget = 5 WHERE id = 1").Error) // which Bob does not get
		if w.newest(bob).Outdated || w.newest(ann).Outdated {
			t.Error("a field that the caller was not shown has outdated the request")
		}
		must(t, w.db.Exec("UPDATE tasks SET title = 'other' WHERE id = 1").Error)
		c := w.newest(bob)
		if !c.Outdated || c.Records[0].Label != "other" {
			t.Errorf("the change is %+v", c)
		}
		if err := w.changes().Decide(t.Context(), ann, c.ID, runtime.Verdict{Approve: true}); !errors.Is(err, core.ErrOutdated) {
			t.Errorf("approving gives %v", err)
		}
		must(t, w.changes().Decide(t.Context(), bob, c.ID, runtime.Verdict{}))
	})
}

// The samples are what the first release with writes stored on SQLite. Never rewrite them.
// On the servers, that release gave the same columns these types. A scope's digest is that
// of its SQL, in which PostgreSQL has other placeholders.
var firstTypes = map[string]*strings.Replacer{
	"sqlite": strings.NewReplacer(),
	"postgres": strings.NewReplacer("detail TEXT", "detail TEXT", " TEXT", ` TEXT COLLATE "C"`, " INTEGER", " BIGINT",
		"4d1972c9a537a2da8b7d8408f3d047f9f321a340c2ce37a5693fefa0c290f581",
		"0d4b715f248db579d474955994db7baeed959ee247bbfd6b89a24a7ddf88fe1d"),
	"mysql": strings.NewReplacer("detail TEXT", "detail LONGBLOB", " id TEXT", " id VARBINARY(32)", "status TEXT",
		"status VARBINARY(32)", " TEXT", " VARBINARY(255)", " INTEGER", " BIGINT"),
}

func TestTheFirstReleasesChangesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		for _, file := range []string{"changes_v1.sql", "changes_v1_more.sql"} {
			sample, err := os.ReadFile("testdata/" + file)
			must(t, err)
			for statement := range strings.Lines(firstTypes[db.Name()].Replace(string(sample))) {
				must(t, db.Exec(statement).Error)
			}
		}
		if _, err := desk.Tools(db, desk.Rules{}); err == nil || !strings.Contains(err.Error(), "ADD COLUMN") {
			t.Fatalf("without the migration, Tools gives %v", err)
		}
		w := newWorld(t, db)
		must(t, db.Exec("UPDATE tasks SET created_at = ?", march(1, 0)).Error)
		must(t, db.Create(&desk.Page{Slug: "a", Body: strings.Repeat("long ", 300)}).Error)
		must(t, db.Exec("UPDATE agentkit_changes SET expires_at = 253402300799000000 WHERE request_id = 'waiting'").Error)
		view := func(subject string) (text string) {
			list, err := w.changes().List(t.Context(), desk.Caller(subject, runtime.ScopeAdmin), runtime.ChangeQuery{})
			must(t, err)
			for _, c := range list {
				text += string(c.Status) + " " + c.Text() + "\n"
			}
			return text
		}
		// It all holds both before and after the first pruning, which gives records their rows.
		for range 2 {
			w.inert(`ann update_task {"id":2,"set":{"title":"renamed"},"expect":{"status":"open"},"request_id":"done"}`,
				`"title":{"from":"second","to":"renamed"}`, "nothing was written again")
			w.inert(`ann delete_task {"id":3,"request_id":"deleted"}`, "nothing was written again")
			w.inert(`bob spend_task {"id":2,"points":102,"request_id":"rejected"}`, `"rejected"`)
			w.inert(`bob notify_task {"id":1,"channel":"chat","request_id":"started"}`, "never runs twice")
			has(t, "Rex's view", view("rex"), `title: "second" -> "renamed"`, `title was "third"`, "!left out")
			has(t, "Zoe's view", view("zoe"), "!renamed", "!third")
			must(t, w.with(desk.Rules{}, runtime.WithChangeRetention(-1)).changes().Prune(t.Context()))
		}
		w.touched("task", "id=2", "rejected", "done")
		w.touched("task", "id=3", "deleted")

		w.want(`bob spend_task {"id":1,"points":101,"memo":"m","request_id":"approved"}`, `"applied"`, `"to":102`)
		const waiting = `bob update_page {"slug":"a","set":{"score":200},"request_id":"waiting"}`
		w.inert(waiting, `"needs_approval"`, "!has changed since")
		id := w.history(runtime.ChangeQuery{Tool: "update_page"})[0].ID
		must(t, w.changes().Decide(t.Context(), desk.Caller("bob"), id, runtime.Verdict{Approve: true}))
		w.want(waiting, `"applied"`)

		// A record that is younger than a change is not the one that it was about.
		must(t, db.Exec("UPDATE tasks SET org = 2, created_at = ? WHERE id = 2", march(1, 0).AddDate(1, 0, 0)).Error)
		has(t, "Zoe's view", view("zoe"), "!renamed")
	})
}
