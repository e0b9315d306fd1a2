package write_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// A step is one random call.
type step struct {
	user, tool string
	args       stepArguments
}

type stepArguments struct {
	IDs    []uint         `json:"id,omitempty"`
	Points int16          `json:"points,omitempty"`
	Set    map[string]any `json:"set,omitempty"`
	Clear  []string       `json:"clear,omitempty"`
	Expect map[string]any `json:"expect,omitempty"`
	DryRun bool           `json:"dry_run"`
	ID     string         `json:"request_id"`
}

func (s step) String() string {
	args, _ := json.Marshal(s.args)
	return s.user + " " + s.tool + " " + string(args)
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

var choices = map[string][]any{
	"title": {"a", "b", "c", "emigrate"}, "status": {"open", "held", "done"}, "points": {0, 5, 6, desk.Unlucky, 101, 102},
	"budget": {1, 2}, "project_id": {1, 1, 2, 3, 9}, "owner": {"bob", "bob", "ann"}, "org": {2},
}

// randomStep names records from ids, some of which the user cannot see.
func randomStep(r *rand.Rand, n int, user string, ids []uint) step {
	s := step{user: user, tool: pick(r, "update_task", "update_task", "update_task", "spend_task", "spend_task", "create_task", "create_task", "delete_task")}
	s.args.DryRun, s.args.ID = r.IntN(10) == 0, fmt.Sprint("r", n)
	if s.tool != "create_task" {
		for range pick(r, 1, 1, 1, 2) {
			s.args.IDs = append(s.args.IDs, pick(r, ids...))
		}
		if r.IntN(4) == 0 {
			s.args.Expect = map[string]any{"status": pick(r, "open", "open", "held")}
		}
	}
	switch s.tool {
	case "spend_task":
		s.args.Points = pick[int16](r, 1, 2, -1, desk.Unlucky, 101, 102)
	case "create_task", "update_task":
		s.args.Set = map[string]any{"title": pick(r, choices["title"]...)}
		name := pick(r, slices.Sorted(maps.Keys(choices))...)
		if s.args.Set[name] = pick(r, choices[name]...); s.tool == "update_task" && name != "project_id" && r.IntN(5) == 0 {
			s.args.Clear = []string{"project_id"}
		}
	}
	return s
}

// A task is all that a write may change, and what it may not.
type task struct {
	Org, Points, Budget, ProjectID int
	Title, Status, Owner, Private  string
	Deleted                        bool
}

type tasks map[uint]task

func (w *world) tasks() tasks {
	var rows []desk.Task
	must(w.t, w.db.Unscoped().Find(&rows).Error)
	all := tasks{}
	for _, r := range rows {
		project := 0
		if r.ProjectID != nil {
			project = int(*r.ProjectID)
		}
		all[r.ID] = task{r.Org, int(r.Points), r.Budget, project, r.Title, r.Status, r.Owner, r.Private, r.DeletedAt.Valid}
	}
	return all
}

// predict says, from the rules alone, what becomes of a step, and which records it would
// leave. A new record is number 0.
func (all tasks) predict(s step) (status string, changed tasks) {
	u, status, changed := desk.Users[s.user], "applied", tasks{}
	if u.Reader || s.args.Set["org"] != nil || s.args.Set["budget"] != nil && !u.Boss || s.tool == "create_task" && s.args.Set["owner"] != nil {
		return "error", nil
	}
	ids, emigrates := s.args.IDs, false
	if s.tool == "create_task" {
		ids = []uint{0}
	}
	for _, id := range ids {
		before, exists := all[id]
		if id == 0 {
			before, exists = task{Org: u.Org, Owner: s.user, Status: "open"}, true
		}
		if !exists || before.Deleted || before.Org != u.Org || !u.Boss && before.Owner != s.user || s.args.Expect != nil && s.args.Expect["status"] != before.Status {
			return "error", nil
		}
		after := before.after(s)
		project := after.ProjectID
		visible := project == before.ProjectID || project == 0 || u.Org == 2 && project == 3 || u.Org == 1 && (project == 1 || project == 2 && u.Boss)
		judged := int(s.args.Points)
		if s.tool != "spend_task" && after.Points != before.Points {
			judged = after.Points
		}
		if !visible || judged == desk.Unlucky || after.Deleted && before.Status == "held" {
			return "error", nil
		} else if judged > desk.NeedsApproval {
			status = "needs_approval"
		}
		changed[id], emigrates = after, emigrates || after.Title == "emigrate"
	}
	switch {
	case s.args.DryRun:
		return "preview", nil
	case status != "applied":
		return status, nil
	case emigrates:
		return "error", nil
	}
	return status, changed
}

func (t task) after(s step) task {
	t.Points, t.Deleted = t.Points+int(s.args.Points), s.tool == "delete_task"
	fields := map[string]any{"title": &t.Title, "status": &t.Status, "points": &t.Points, "budget": &t.Budget, "project_id": &t.ProjectID, "owner": &t.Owner}
	for name, v := range s.args.Set {
		reflect.ValueOf(fields[name]).Elem().Set(reflect.ValueOf(v))
	}
	if s.args.Clear != nil {
		t.ProjectID = 0
	}
	return t
}

func TestRandomWritesDoWhatTheRulesSay(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		r, model, outcomes := rand.New(rand.NewPCG(19, 1)), w.tasks(), map[string]int{}
		var applied []step
		for n := range 300 {
			user, ids := pick(r, "ann", "ann", "bob", "bob", "bob", "zoe", "zoe", "rex"), []uint{999, uint(1 + r.IntN(len(model)))}
			for _, id := range slices.Sorted(maps.Keys(model)) {
				if !model[id].Deleted && model[id].Org == desk.Users[user].Org {
					ids = append(ids, id)
				}
			}
			s := randomStep(r, n, user, ids)
			status, changed := model.predict(s)
			if n%15 == 14 && applied != nil {
				s, status, changed = pick(r, applied...), "applied", nil
			}
			got := w.call(s.String())
			if !strings.HasPrefix(strings.TrimPrefix(got, `{"status":"`), status) || strings.Contains(got, "internal") {
				t.Fatalf("step %d: %s\n got %s\nwant %s", n, s, got, status)
			}
			if outcomes[status]++; changed != nil {
				applied = append(applied, s)
			}
			stored := w.tasks()
			for id, record := range changed {
				if id == 0 {
					id = slices.Max(slices.Collect(maps.Keys(stored)))
				}
				model[id] = record
			}
			if !maps.Equal(stored, model) {
				t.Fatalf("step %d: %s\n got %v\nwant %v", n, s, stored, model)
			}
		}
		w.sql("SELECT count(*) FROM agentkit_changes WHERE status = 'applied'", len(applied))
		w.sql("SELECT count(*) FROM agentkit_changes WHERE status <> 'applied'", outcomes["needs_approval"])
		if len(applied) < 50 || outcomes["error"] < 50 || outcomes["preview"] < 5 || outcomes["needs_approval"] < 3 {
			t.Errorf("the steps prove little: %v", outcomes)
		}
	})
}

// withoutIDs cuts from a result what names a row of agentkit_changes, or a time.
func withoutIDs(result string) string {
	result, _, _ = strings.Cut(strings.Replace(result, changeOf(result), "", 1), "Ask the user")
	return result
}

// In one world Bob's hidden tasks and projects exist, and in the other they do not. His
// own have other budgets.
func TestAWriteTellsNothingOfHiddenRecords(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		t.Parallel()
		full, bare := newWorld(t, db), newWorld(t, testdb.Engine(t.Name()[strings.LastIndex(t.Name(), "/")+1:]).Open(t))
		must(t, full.db.Exec("UPDATE tasks SET project_id = 1 WHERE id = 2").Error)
		for _, statement := range []string{
			"UPDATE tasks SET project_id = 1, budget = 1, private = 'other' WHERE id <= 2", "DELETE FROM tasks WHERE id > 2", "DELETE FROM projects WHERE id > 1",
		} {
			must(t, bare.db.Exec(statement).Error)
		}
		r, applied := rand.New(rand.NewPCG(19, 2)), 0
		for n := range 150 {
			var ids []uint
			must(t, bare.db.Model(&desk.Task{}).Where("owner = 'bob'").Order("id").Pluck("id", &ids).Error)
			s := randomStep(r, n, "bob", slices.Concat(ids, ids, []uint{3, 4}))
			a, b := full.call(s.String()), bare.call(s.String())
			if withoutIDs(a) != withoutIDs(b) {
				t.Fatalf("step %d: %s\n%s\n%s", n, s, a, b)
			}
			applied += strings.Count(a, `"applied"`)
		}
		if applied < 20 {
			t.Errorf("only %d writes were applied", applied)
		}
	})
}
