package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// as is the same console, with someone else signed in.
func (s *site) as(subject string, permissions ...string) *site {
	other := *s
	_, secret := s.token(subject, append(permissions, runtime.ScopeAdmin)...)
	other.cookie = s.post("sign-in", "token", secret).cookie()
	return &other
}

func (s *site) value(query string, args ...any) (text string) {
	must(s.TB, s.db.Raw(query, args...).Scan(&text).Error)
	return text
}

// applyAddress is where a preview's button posts to.
func applyAddress(r reply) string {
	return r.find(`<form class="pager" method="post" action="./([^"#]*)`)
}

func TestAWriteIsPreviewedAndThenAppliedOnce(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := helpdeskOn(t, db).as("bob", runtime.ScopeWrite)
		const body, written = "<b>Hello</b>", "SELECT COUNT(*) FROM comments WHERE body = ?"
		id := s.first(bobsOrg + " AND " + bobsTeam)
		s.submit("try?tool=create_comment", "raw", `{"dry_run":false,"set":{"ticket_id":`+id+`,"body":"`+body+`"}}`, "apply", "yes").want(http.StatusOK, "Preview")
		preview := s.submit("try?tool=create_comment", "arg.set.ticket_id", id, "arg.set.body", body).want(http.StatusOK, "nothing has changed yet", "body none → “"+body)
		s.get(applyAddress(preview)+"&apply=yes").want(http.StatusOK, "nothing has changed yet")
		if n := s.value(written, body); n != "0" {
			t.Fatalf("previews wrote %s comments", n)
		}
		for _, r := range twice(s, s.replica(), applyAddress(preview), "apply", "yes", "once", "1") {
			s.replica().follow(r).want(http.StatusOK, "Applied").without("Apply as")
		}
		if n := s.value(written, body); n != "1" {
			t.Errorf("a double click wrote %s comments", n)
		}
		if page := s.get("changes").want(http.StatusOK, "Create 1 comment applied create_comment by bob on browser", body); strings.Contains(page.Body.String(), "<b>") {
			t.Error("the page has the markup")
		}
		s.as("carol").get("changes").want(http.StatusOK, "1 comment applied", "are left out").without("Hello")
		s.get("changes?subject=alice").without("create_comment")
	})
}

func tasks(t *testing.T, db *gorm.DB, rules desk.Rules) *site {
	must(t, desk.Seed(db))
	generated, err := desk.Tools(db, rules, runtime.WithCreateTables())
	must(t, err)
	return openSite(t, db, generated).as("ann", runtime.ScopeWrite)
}

func TestApplyHoldsOnlyForWhatWasPreviewed(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := tasks(t, db, desk.Rules{})
		for _, c := range []struct{ tool, arguments, remark, done string }{
			{"update_task", `{"id":[1,2],"set":{"title":"new"}}`, "id 2 title “second” → “new”", "title = 'new'"},
			{"update_task", `{"id":2,"set":{"points":4}}`, "id 2 No field that this caller gets changes", "points = 4"},
			{"spend_task", `{"id":2,"points":50}`, "id 2 The application's own code acts", "points > 50"},
			{"notify_task", `{"id":2,"channel":"mail"}`, "id 2 The application's own code acts", "EXISTS (SELECT 1 FROM traces)"},
			{"delete_task", `{"id":2}`, "id 2 To be deleted", "deleted_at IS NOT NULL"},
		} {
			done := func() bool { return s.value("SELECT COUNT(*) FROM tasks WHERE id = 2 AND "+c.done) == "1" }
			preview := s.submit("try?tool="+c.tool, "raw", c.arguments).want(http.StatusOK, c.remark)
			must(t, db.Exec("UPDATE tasks SET points = points + 2 WHERE id = 2").Error)
			again := s.replica().submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "a record has changed since the preview", "Apply as ann")
			if again.find(`(required)> I have read the new preview`); done() {
				t.Fatalf("%s applied an outdated preview", c.tool)
			}
			// The second click finds the records as the first left them.
			for _, replica := range []*site{s, s.replica()} {
				replica.submit(applyAddress(again), "apply", "yes").want(http.StatusOK, "Applied").without("Nothing was applied")
			}
			if !done() {
				t.Fatalf("%s was not applied", c.tool)
			}
		}
		if n := s.value("SELECT COUNT(*) FROM agentkit_changes"); n != "5" {
			t.Errorf("five writes made %s changes", n)
		}

		preview := s.submit("try?tool=delete_task", "arg.id", "1")
		must(t, db.Exec("UPDATE tasks SET status = 'held'").Error)
		s.submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "forbidden").without("Apply as")

		must(t, db.Create(&desk.Page{Slug: "a", Words: 5}).Error)
		preview = s.submit("try?tool=update_page", "raw", `{"slug":"a","set":{"score":1}}`)
		must(t, db.Exec("UPDATE pages SET words = 5000").Error) // which only the derived fee shows
		s.submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "a record has changed since the preview")
	})
}

// Someone else edits the record as soon as Apply has first looked at it.
func TestApplyComparesUnderItsLock(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var titles []string
		edited := make(chan error, 1)
		s := tasks(t, db, desk.Rules{Check: func(before, _ *desk.Task) error {
			if titles = append(titles, before.Title); len(titles) == 2 {
				go func() { edited <- db.Exec("UPDATE tasks SET title = 'other' WHERE id = 1").Error }()
				time.Sleep(100 * time.Millisecond)
			}
			return nil
		}})
		preview := s.submit("try?tool=delete_task", "arg.id", "1")
		s.submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "Applied")
		if must(t, <-edited); titles[len(titles)-1] != "first" {
			t.Errorf("a record that nobody previewed was deleted; the permit saw %v", titles)
		}
	})
}

func TestAValueThatFollowsTheClockDoesNotOutdateAPreview(t *testing.T) {
	t.Parallel()
	s := tasks(t, testdb.SQLite.Open(t), desk.Rules{Check: func(_, after *desk.Task) error {
		after.Budget = time.Now().Nanosecond()
		return nil
	}})
	preview := s.submit("try?tool=update_task", "arg.id", "1", "arg.set.title", "new").want(http.StatusOK, "budget 7001")
	s.submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "Applied")
}

func TestAnOperatorAnswersWhatWaits(t *testing.T) {
	t.Parallel()
	s := helpdesk(t)
	bob, alice, carol := s.as("bob", runtime.ScopeWrite), s.as("alice"), s.as("carol")
	id := s.first(bobsOrg + " AND status = 'open' AND " + bobsTeam)
	ask := func() (waiting reply, change string) {
		preview := bob.submit("try?tool=solve_ticket", "arg.id", id, "arg.resolution", "fixed").want(http.StatusOK, "approval")
		waiting = bob.submit(applyAddress(preview), "apply", "yes").want(http.StatusOK, "Waiting for approval")
		return waiting, alice.get("changes").want(http.StatusOK, "Run “solve” on 1 ticket waiting", "resolution “fixed”", "status “open”").find(`name="approve" value="([^"]*)"`)
	}

	waiting, change := ask()
	carol.get("changes").want(http.StatusOK, "reject this but not approve it").without(`name="approve"`)
	carol.post("changes", "approve", change).want(http.StatusForbidden)
	alice.submit("changes", "reject", change).want(http.StatusOK, "is rejected", "Rejected by alice")
	alice.post("changes", "approve", change).want(http.StatusConflict)
	bob.submit(applyAddress(waiting), "apply", "yes").want(http.StatusOK, "Rejected: nothing was changed")

	waiting, change = ask()
	for _, r := range twice(alice, alice.replica(), "changes", "approve", change) {
		alice.follow(r).want(http.StatusOK, "is approved")
	}
	if status := s.value("SELECT status FROM tickets WHERE id = ?", id); status != "open" {
		t.Errorf("before the call is repeated, the ticket is %s", status)
	}
	bob.submit(applyAddress(waiting), "apply", "yes").want(http.StatusOK, "Applied", "status “open” → “solved”")
	alice.get("changes").want(http.StatusOK, "1 ticket applied", "Approved by alice", "status “open” → “solved”")
	alice.post("changes", "approve", "nothing").want(http.StatusNotFound)
}

func TestSurfaceShowsWrites(t *testing.T) {
	t.Parallel()
	s := helpdesk(t, development)
	s.get("?q=get_ticket&as=bob&as.scopes=mcp:write").want(http.StatusOK,
		"update: permitted", "status writable", "update_ticket mcp:write Sets status", "Takes resolution , note", "tools.Rules.SolveTicket helpdesk/tools/writes.go:")
	s.get("?q=get_ticket&as=bob").want(http.StatusOK, "update: forbidden", "needs the permission mcp:write")
	s.submit("try?tool=update_ticket", "as", "wendy", "as.scopes", "mcp:write", "arg.id", "1", "arg.set.status", "open").
		want(http.StatusOK, "forbidden", "Decided by tools.Rules.Ticket and tools.Rules.UpdateTicket")
}
