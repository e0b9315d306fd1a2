package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestARevocationThatFailsSaysThatTheTokenStillWorks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	token, _ := s.token("eve", runtime.ScopeConnect)
	ended := *s
	ended.cookie = nil
	refused := ended.post("tokens", "revoke", token.ID, "once", "").want(http.StatusUnauthorized, "was not revoked")
	s.get(refused.find(`name="next" value="([^"]*)"`)).want(http.StatusOK, token.ID+" still works", "Revoke token")
	ended.post("changes", "reject", "1").want(http.StatusUnauthorized, "decision was not recorded")

	must(t, s.db.Exec("CREATE TRIGGER broken BEFORE UPDATE OF revoked_at ON agentkit_tokens BEGIN SELECT RAISE(FAIL, 'full'); END").Error)
	s.post("tokens", "revoke", token.ID).want(http.StatusInternalServerError, "was not revoked", "still working")
}

func TestChangesToTokensAreNotAgentsCalls(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := openSite(t, db, nil)
		for _, e := range [][2]string{
			{"signin", "signin:connect"}, {"cli", "cli:create_token"}, {"cli", "cli:revoke_token"},
			{"cli", "echo"}, {"http", "cli:create_token"},
		} {
			s.record(1, runtime.Event{Time: time.Now().Add(-2 * time.Hour), TokenID: "a", Via: e[0], Tool: e[1], Outcome: runtime.OutcomeOK})
		}
		for _, address := range []string{"activity", "activity?token=a"} { // from the totals, and from the events
			s.get(address).want(http.StatusOK, "calls in the period 2 ", "signin:connect", "cli:revoke_token")
		}
	})
}

func TestChangesAreFoundByRecordAndStatus(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := tasks(t, db, desk.Rules{})
		call := func(tool, arguments string) {
			_, err := s.Invoker.Invoke(t.Context(), runtime.Call{Caller: desk.Caller("bob"), Tool: tool, Arguments: json.RawMessage(arguments)})
			must(t, err)
		}
		call("update_task", `{"id":2,"set":{"title":"renamed"}}`)
		call("spend_task", `{"id":1,"points":101}`)
		s.get("changes?record=task:2").want(http.StatusOK, "task 2 renamed title “second” → “renamed”").without("spend")
		s.get("changes?show=done").want(http.StatusOK, "update_task").without("spend")
		s.get("changes?show=waiting").want(http.StatusOK, "spend_task").without("update_task")
		s.get("changes?record=tsak:2").want(http.StatusUnprocessableEntity, "did you mean")

		id := s.get("changes?record=task:1").want(http.StatusOK, "As it stood when the agent asked").find(`name="approve" value="(\w+)"`)
		s.submit("changes", "approve", id)
		s.as("rex").submit("changes", "reject", id).want(http.StatusOK, "Approved by ann", "Rejected by rex")

		// Bob's grant has a check, which can be asked about the deleted record too.
		call("delete_task", `{"id":2}`)
		s.as("bob").get("changes?record=task:2").want(http.StatusOK, "“second” → “renamed”", "As it stood before id 2 title “renamed”")
		s.as("zoe").get("changes").want(http.StatusOK, "left out").without("second")
		must(t, db.Exec("UPDATE tasks SET created_at = ? WHERE id = 2", time.Now().AddDate(1, 0, 0)).Error) // another record by now
		s.as("bob").get("changes?record=task:2").want(http.StatusOK, "left out").without("second")
	})
}

func TestAnOperatorUndoesAChange(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(t, club.Seed(db))
		tools, err := club.Tools(db, club.Rules{}, runtime.WithCreateTables())
		must(t, err)
		s := openSite(t, db, tools).as("ann", runtime.ScopeWrite)
		arguments := json.RawMessage(`{"id":3,"set":{"number":"z"},"link":{"tags":[2]}}`)
		_, err = s.Invoker.Invoke(t.Context(), runtime.Call{Caller: desk.Caller("bob"), Tool: "update_invoice", Arguments: arguments})
		must(t, err)
		s.as("ann").get("changes").want(http.StatusOK, "name “blue”").without(">Undo<")
		s.as("rex", runtime.ScopeWrite).get("changes").want(http.StatusOK, "do not let you undo").without(">Undo<")

		preview := s.click(s.get("changes"), "Undo<").want(http.StatusOK, "you will undo a change to 1 invoice", "“z” → “c”")
		for range 2 {
			s.submit("changes", "undo", preview.find(`name="undo" value="(\w+)"`)).want(http.StatusOK, "is undone").without(">Undo<")
		}
		if number := s.value("SELECT number FROM invoices WHERE id = 3"); number != "c" {
			t.Errorf("the number is %s", number)
		}
	})
}

func TestTrySaysWhatIsSo(t *testing.T) {
	t.Parallel()
	shows := func(r reply, texts ...string) reply { return r.want(http.StatusOK, texts...) }
	s := tasks(t, testdb.SQLite.Open(t), desk.Rules{}).as("bob", runtime.ScopeWrite)
	preview := s.submit("try?tool=update_task", "arg.id", "1", "arg.set.owner", "ann")
	shows(s.submit(applyAddress(preview), "apply", "yes"), "Applied", "can no longer see the record")
	shows(s.get(applyAddress(preview)), "the request is now applied").without("Preview: nothing has changed yet", "Apply as")
	s.post("try?tool=update_task", "arg.id", "2", "arg.set.project_id", "null").want(http.StatusUnprocessableEntity, "ignored as null")

	s = helpdesk(t, development).as("alice", runtime.ScopeWrite)
	s.post("try?tool=list_tickets", "arg.filter.or.0.field", "status").want(http.StatusUnprocessableEntity, "status needs a value")
	shows(s.submit("try?tool=list_tickets", "raw", `{"fields":["id","customer.name"]}`), "and tools.Rules.Customer for customer").
		without("1 row", "for assignee")
	shows(s.submit("try?tool=create_comment", "as", "alice", "arg.set.ticket_id", s.first(bobsOrg), "arg.set.body", "a"), "Preview")
	first := s.submit("try?tool=list_tickets", "arg.limit", "1")
	shows(s.get(strings.Replace(first.find(`href="./([^"#]*)[^>]*>Next page`), "&n=2", "&n=40", 1)), "Try goes no further")
	first = s.submit("try?tool=list_tickets", "as", "alice", "vs", "carol").without("only the first 100")
	shows(s.get(strings.Replace(first.find(`href="./([^"#]*)[^>]*>Next page`), "&n=2", "&n=3", 1)), "50 of these too: only the first 100")
}

func TestSurfaceCallsHiddenOnlyWhatNoViewExposes(t *testing.T) {
	t.Parallel()
	page := helpdesk(t).get("").want(http.StatusOK, "another view of this table: section , published , author_id , views , updated_at .")
	// Both views of articles hide the same two columns.
	page.want(http.StatusOK, fmt.Sprint(strings.Count(page.Body.String(), `class="badge mono"`)-2, " hidden columns"))
}
