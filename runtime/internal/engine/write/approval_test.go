package write_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/internal/inner"
)

func TestApproval(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const ask = `bob update_task {"id":1,"set":{"points":200},"request_id":"a"}`
		w = w.with(desk.Rules{}, runtime.WithApprovalURL("https://desk.example/approvals"), runtime.WithApprovalExpiry(3*time.Hour))
		first := w.want(ask, `"needs_approval"`, `"points":{"from":1,"to":200}`, `"approval_url":"https://desk.example/approvals/`)
		w.inert(ask, first)

		// An approval is for the arguments, and for the record as it was shown.
		w.decide("bob", true)
		shown := w.newest(desk.Caller("bob"))
		if lasts := shown.Expires.Sub(shown.Decided); lasts != 3*time.Hour {
			t.Errorf("the approval lasts %s", lasts)
		}
		w.inert(strings.Replace(ask, "200", "300", 1), "other arguments")
		must(t, w.db.Exec("UPDATE tasks SET title = 'other' WHERE id = 1").Error)
		w.want(ask, `"needs_approval"`, "has changed since", "!"+shown.ID)
		if err := w.changes().Decide(t.Context(), desk.Caller("bob"), shown.ID, runtime.Verdict{Approve: true}); !errors.Is(err, core.ErrNoChange) {
			t.Errorf("approving from the old page gives %v", err)
		}

		w.decide("bob", true)
		must(t, w.db.Exec("UPDATE agentkit_changes SET expires_at = 1").Error)
		if err := w.changes().Decide(t.Context(), desk.Caller("bob"), w.newest(desk.Caller("bob")).ID, runtime.Verdict{Approve: true}); !errors.Is(err, core.ErrDecided) {
			t.Errorf("approving too late gives %v", err)
		}
		w.want(ask, `"needs_approval"`, "expired")
		w.sql("SELECT points FROM tasks WHERE id = 1", 1)

		// The policy runs again, and what Bob cannot see has no bearing.
		w.decide("bob", true)
		w.with(desk.Rules{Check: func(_, _ *desk.Task) error { return runtime.ErrForbidden }}).inert(ask, "forbidden")
		must(t, w.db.Exec("UPDATE tasks SET budget = 1, private = 'x' WHERE id = 1").Error)
		w.want(ask, `"applied"`, `"to":200`)
		if c := w.newest(desk.Caller("bob")); c.Status != runtime.ChangeApplied || c.DecidedBy != "bob" {
			t.Errorf("the change is %+v", c)
		}
		must(t, w.db.Exec("UPDATE tasks SET points = 1 WHERE id = 1").Error)
		w.inert(ask, "nothing was written again")

		const spend = `bob spend_task {"id":[1,2],"points":120,"request_id":"b"}`
		w.want(spend, `"needs_approval"`)
		w.decide("bob", true)
		w.decide("bob", false)
		w.inert(spend, `{"status":"rejected","request_id":"b","note"`)
	})
}

func TestAPersonIsAskedWithinTheCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	call := func(answer *runtime.Answer) (string, *runtime.Question) {
		dialog := &runtime.Dialog{Answer: answer}
		got := w.try(context.WithValue(t.Context(), inner.DialogKey{}, dialog), desk.Caller("bob"), "spend_task", `{"id":1,"points":101,"memo":"a\nb\u202e"}`)
		return got, dialog.Question
	}
	for _, c := range []struct {
		choice runtime.Choice
		status string
		points int
	}{{runtime.ChoiceDismissed, "needs_approval", 1}, {runtime.ChoiceNo, "rejected", 1}, {runtime.ChoiceYes, "applied", 102}} {
		_, question := call(nil)
		has(t, "the question", question.Text, "spend_task, for bob", "points: 101", `memo: "a\nb\u202e"`, `task id=1 (id: 1, title: "first"`, "!7001")
		for range 2 {
			got, _ := call(&runtime.Answer{ID: question.ID, Choice: c.choice})
			has(t, string(c.choice), got, `{"status":"`+c.status)
			w.sql("SELECT points FROM tasks WHERE id = 1", c.points)
		}
	}
	_, question := call(nil)
	must(t, w.db.Exec("UPDATE tasks SET title = 'other' WHERE id = 1").Error)
	for range 2 {
		got, _ := call(&runtime.Answer{ID: question.ID, Choice: runtime.ChoiceYes})
		has(t, "a yes to a record that has changed", got, `{"status":"needs_approval"`)
	}
}

func TestStoredValuesFollowTheViewersGrant(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		operator := func(subject string) policy.Caller { return desk.Caller(subject, runtime.ScopeAdmin) }
		sees := func(viewer policy.Caller, texts ...string) {
			t.Helper()
			has(t, viewer.Subject+" views", w.newest(viewer).Text(), texts...)
		}
		w.want(`ann update_task {"id":1,"set":{"budget":8001,"points":101}}`, "needs_approval")
		id := w.newest(desk.Caller("ann")).ID
		sees(operator("rex"), "budget: 7001 -> 8001", "!left out")
		sees(operator("bob"), "points: 1 -> 101", "!001", "left out")
		for _, subject := range []string{"zoe", "stranger"} {
			sees(operator(subject), "task id=1", "!101", "!first", "left out")
		}
		for _, c := range []struct {
			viewer policy.Caller
			want   error
		}{{desk.Caller("rex"), core.ErrNoChange}, {policy.Caller{}, core.ErrNoChange}, {operator("bob"), core.ErrWithheld}, {operator("zoe"), core.ErrWithheld}, {operator("rex"), nil}} {
			if err := w.changes().Decide(t.Context(), c.viewer, id, runtime.Verdict{Approve: true}); !errors.Is(err, c.want) {
				t.Errorf("%+v approves, and gets %v", c.viewer, err)
			}
		}

		// A get finds neither of these records.
		for _, line := range []string{`bob create_task {"set":{"title":"first","points":101}}`, `bob delete_task {"id":1}`} {
			w.want(line, "!error")
			sees(operator("ann"), `"first"`)
			sees(operator("zoe"), `!"first"`, "left out")
		}
		sees(desk.Caller("bob"), `"first"`) // while a soft delete leaves the record for his grant to judge
		must(t, w.db.Exec("DELETE FROM tasks WHERE id = 1").Error)
		sees(desk.Caller("bob"), `!"first"`)

		var tools []string
		for q := (runtime.ChangeQuery{Limit: 1, Status: []runtime.ChangeStatus{runtime.ChangeWaiting, runtime.ChangeApproved}}); ; {
			page, err := w.changes().List(t.Context(), operator("ann"), q)
			if must(t, err); len(page) == 0 {
				break
			}
			tools, q.After = append(tools, page[0].Tool), page[0].ID
		}
		if !slices.Equal(tools, []string{"create_task", "update_task"}) {
			t.Errorf("the open changes are %v", tools)
		}
	})
}

func TestAnApprovalCoversDerivedFields(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const ask = `bob update_page {"slug":"a","set":{"score":200},"request_id":"a"}`
		must(t, w.db.Create(&desk.Page{Slug: "a", Words: 5}).Error)
		w.want(ask, `"needs_approval"`, `"fee":10`)
		w.decide("bob", true)
		must(t, w.db.Exec("UPDATE pages SET words = 5000").Error)
		w.want(ask, `"needs_approval"`, "has changed since", `"fee":10000`)
		w.decide("bob", true)
		w.want(ask, `"applied"`)
	})
}
