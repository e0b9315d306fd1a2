package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

func TestTry(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("try?tool=echo", "arg.n", "9007199254740993", "arg.text", "42").want(http.StatusOK, "text n 42 9007199254740993", `"text": "42"`, "caller: olga")
	s.post("try?tool=echo", "arg.n", "1", "raw", `{"text":"raw"}`).want(http.StatusOK, `Sent {"text":"raw"}`)
	s.post("try?tool=echo", "arg.n", "many").want(http.StatusOK, "invalid arguments", "n takes a whole number").find(`name="arg.n"[^>]*(aria-invalid)`)
	s.post("try?tool=echo", "arg.extra", "{typed").want(http.StatusUnprocessableEntity, "extra is not JSON", "{typed")
	s.post("try?tool=refund", "confirm", "on").want(http.StatusOK, "unknown tool", "without billing")
	s.get("try?tool=nothing").want(http.StatusNotFound, `No tool is named "nothing"`)
	if trail := s.trail(); len(trail) != 4 || trail[0].Via != "console" || trail[0].TokenID != s.admin.ID || trail[0].Actor != "" {
		t.Errorf("trail %+v", trail)
	}
}

func TestAToolThatWritesRunsOnceAndOnPurpose(t *testing.T) {
	t.Parallel()
	s := newSite(t, development)
	callers := []string{"as", "bob", "as.scopes", "billing", "vs", "carol", "vs.scopes", "billing"}
	s.post("try?tool=refund", callers...).want(http.StatusUnprocessableEntity, "Tick the box")
	s.post("try?tool=refund", append(callers, "confirm", "on")...).want(http.StatusOK, "paid true")
	if trail := s.trail(); len(trail) != 1 {
		t.Errorf("trail %+v", trail)
	}
}

func TestProductionExplainsNothing(t *testing.T) {
	t.Parallel()
	s := helpdesk(t)
	_, secret := s.token("bob", runtime.ScopeAdmin)
	s.cookie = s.post("sign-in", "token", secret).cookie()
	s.post("try?tool=list_tickets").want(http.StatusOK, "bob ok").without("SELECT", "Decided by", "Compare with")
}

func TestTwoCallersSideBySide(t *testing.T) {
	t.Parallel()
	s := helpdesk(t, development)
	compare := func(tool, other string, pairs ...string) reply {
		return s.submit("try?tool="+tool, append(pairs, "as", "alice", "vs", other)...).without(seed.Hidden)
	}
	compare("list_customers", "bob", "arg.limit", "3").want(http.StatusOK, "3 rows in both", "Only alice gets the field annual_value , in 3 shared records").without("No difference")
	compare("list_customers", "bob", "arg.fields", "name").want(http.StatusOK, "No difference", "id was added to the fields")
	compare("list_customers", "carol", "arg.limit", "3").want(http.StatusOK, "0 rows in both", "Only alice gets 3 rows, kept from carol by the scope of tools.Rules.Customer")
	compare("list_tickets", "wendy").want(http.StatusOK, "alice gets an answer, and wendy gets an error", "denies wendy every record")
	compare("list_tickets", "bob", "arg.fields", "status").want(http.StatusOK, "withheld from bob by the check of tools.Rules.Ticket", "the result denied 0", "SELECT")
	compare("list_tickets", "bob", "arg.filter.comments.private.0", "true").want(http.StatusOK, "rows, which bob may see but does not get from this call")
	compare("list_tickets", "bob", "arg.limit", "many").want(http.StatusOK, "Both get the same error", "Governed by tools.Rules.Ticket").without("Decided by")
	compare("aggregate_tickets", "bob", "arg.group_by", "status").want(http.StatusOK, "3 rows in both", "status open count").without("Only alice", "Only bob")

	id := s.first(bobsOrg + " AND " + bobsTeam + " AND id IN (SELECT ticket_id FROM comments WHERE private AND author_id <> (SELECT id FROM users WHERE login = 'bob'))")
	compare("get_ticket", "bob", "arg.id", id, "arg.include", "customer", "arg.include", "comments").
		want(http.StatusOK, "Only alice gets the field customer.annual_value", "of comments , withheld from bob by the check of tools.Rules.Comment")
}

func TestEveryChoiceOfAFormIsOneThatItsToolTakes(t *testing.T) {
	t.Parallel()
	s := helpdesk(t).as("alice")
	for _, c := range []struct{ tool, input, among string }{
		{"list_tickets", "arg.fields", "subject customer.annual_value tags.name"},
		{"aggregate_tickets", "arg.group_by", "status assignee.login comments.private"},
		{"aggregate_tickets", "arg.metrics", "count median_minutes_spent p99_satisfaction distinct_customer_id max_due_at"},
	} {
		var offered []string
		for _, box := range regexp.MustCompile(`name="`+c.input+`" value="([^"]*)"`).FindAllStringSubmatch(s.get("try?tool="+c.tool).Body.String(), -1) {
			offered = append(offered, box[1])
			_, field, _ := strings.Cut(box[1], ".")
			if shown := s.post("try?tool="+c.tool, c.input, box[1], "arg.limit", "1").want(http.StatusOK, "alice ok").text(); !strings.Contains(shown, `"`+box[1]+`": `) && !strings.Contains(shown, `"`+field+`": `) {
				t.Errorf("the result lacks %s: %s", box[1], shown)
			}
		}
		if slices.ContainsFunc(strings.Fields(c.among), func(name string) bool { return !slices.Contains(offered, name) }) || slices.Contains(offered, "sum_customer_id") {
			t.Errorf("%s offers %v", c.input, offered)
		}
	}
}

func TestAnAlternativeHoldsSeveralConditions(t *testing.T) {
	t.Parallel()
	s := helpdesk(t).as("alice")
	n := s.value("SELECT COUNT(*) FROM tickets t WHERE deleted_at IS NULL AND " + bobsOrg +
		" AND (priority = 4 OR status = 'open' AND EXISTS (SELECT 1 FROM comments WHERE ticket_id = t.id AND private AND author_id = 2))")
	var pairs []string
	for i, line := range [][3]string{{"", "priority", "urgent"}, {"", "status", "open"}, {"and", "comments.private", "true"}, {"and", "comments.author_id", "2"}} {
		input := fmt.Sprint("arg.filter.or.", i)
		pairs = append(pairs, input+".join", line[0], input+".field", line[1], input, line[2])
	}
	s.submit("try?tool=aggregate_tickets", pairs...).want(http.StatusOK, `"count": `+n+" ").find(`(?s)name="arg.filter.or.3.join".{0,80}<option selected>(and)<.*name="arg.filter.or.4"`)
}

func TestOnlyTheInputsAtFaultAreMarked(t *testing.T) {
	t.Parallel()
	s := helpdesk(t).as("alice")
	for want, pairs := range map[string][]string{
		"arg.time_zone arg.limit": {"arg.time_zone", "Mars/Base", "arg.limit", "0", "arg.filter.due_at.0", "tomorrow", "arg.filter.due_at.1", "next_week"},
		"arg.filter.id.0":         {"arg.filter.id.0", "x", "arg.time_zone", "UTC", "arg.limit", "5000", "arg.having.0.field", "max_due_at", "arg.having.0", "today"},
	} {
		var marked []string
		page := s.submit("try?tool=aggregate_tickets", pairs...).want(http.StatusOK, "alice invalid")
		for _, input := range regexp.MustCompile(`name="([^"]*)"[^>]*aria-invalid`).FindAllStringSubmatch(page.Body.String(), -1) {
			marked = append(marked, input[1])
		}
		if got := strings.Join(marked, " "); got != want {
			t.Errorf("marked %s, want %s", got, want)
		}
	}
}

func TestPagesKeepTheComparisonAndCallNothingTwice(t *testing.T) {
	t.Parallel()
	s := helpdesk(t, development)
	first := s.submit("try?tool=list_customers", "as", "alice", "vs", "bob", "arg.limit", "1").want(http.StatusOK, "Page 1", `"id": 1`).without("Previous page")
	second := s.click(first, "Next page").want(http.StatusOK, "differ in pages 1 to 2", "in 2 shared records", `"id": 2`).without(`"id": 1`)
	s.click(second, "Previous page").want(http.StatusOK, "Page 1", `"id": 1`)
	if trail := s.trail(); len(trail) != 4 {
		t.Errorf("two pages for two callers took %d calls", len(trail))
	}
	s.replica().click(second, "Next page").want(http.StatusOK, "Page 3", `"id": 3`)
}

func TestTheLastPageCountsAllThatWasWithheld(t *testing.T) {
	t.Parallel()
	s := helpdesk(t, development)
	page := s.submit("try?tool=list_tickets", "as", "alice", "vs", "bob", "arg.filter.status.0", "pending", "arg.limit", "4")
	for strings.Contains(page.text(), "Next page") {
		page = s.click(page, "Next page")
	}
	n := s.value("SELECT COUNT(*) FROM tickets WHERE deleted_at IS NULL AND status = 'pending' AND " + bobsOrg + " AND NOT " + bobsTeam +
		" AND COALESCE(assignee_id, 0) <> (SELECT id FROM users WHERE login = 'bob')")
	page.want(http.StatusOK, "Only alice gets "+n+" rows, withheld from bob", "the result denied 0 "+n, "No more rows").without("0 rows denied")
}

func TestAResultsAddressIsSealed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	address, _, _ := strings.Cut(s.post("try?tool=echo", "once", "1", "arg.text", "private").Header().Get("Location")[2:], "#")
	s.get(strings.Replace(address, "tool=echo", "tool=refund", 1)).want(http.StatusGone)
	s.get(strings.Replace(address, "run=", "run=A", 1)).want(http.StatusGone)
	_, secret := s.token("root", runtime.ScopeAdmin)
	other := s.replica()
	other.cookie = s.post("sign-in", "token", secret).cookie()
	other.get(address).want(http.StatusGone, "another operator's")
	if trail := s.trail(); len(trail) > 0 || strings.Contains(address, "private") {
		t.Errorf("%s ran %v", address, trail)
	}

	var long strings.Builder
	for i := range 3000 {
		fmt.Fprint(&long, i*i*7919%100003)
	}
	sent := s.post("try?tool=echo", "once", "2", "arg.text", long.String())
	if s.follow(sent).want(http.StatusOK, long.String()); len(sent.Header().Get("Location")) > 100 {
		t.Error("a long form is in the address")
	}
}

// twice posts one form twice at once.
func twice(a, b *site, page string, pairs ...string) (replies [2]reply) {
	var clicks sync.WaitGroup
	for i, s := range []*site{a, b} {
		clicks.Go(func() { replies[i] = s.post(page, pairs...) })
	}
	clicks.Wait()
	return replies
}

func TestAHandWrittenWriteRunsOnceForADoubleClickAndAReload(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	pay := runtime.Tool{Name: "pay", Description: "Pays.", Call: func(context.Context, policy.Caller, json.RawMessage) (json.RawMessage, error) {
		return json.Marshal(map[string]int32{"payment": calls.Add(1)})
	}}
	s := openSite(t, testdb.SQLite.Open(t), []runtime.Tool{pay})
	for _, r := range twice(s, s, "try?tool=pay", "once", "1", "confirm", "on") {
		s.follow(r).want(http.StatusOK, "payment 1")
		s.replica().follow(r).want(http.StatusOK, "payment 1")
	}
	s.follow(s.post("try?tool=pay", "once", "2")).want(http.StatusUnprocessableEntity, "Tick the box")
	s.submit("try?tool=pay", "confirm", "on").want(http.StatusOK, "payment 2")
}

func TestAHandWrittenWriteRunsOnceOnTwoReplicas(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var calls atomic.Int32
		pay := runtime.Tool{Name: "pay", Description: "Pays.", Call: func(context.Context, policy.Caller, json.RawMessage) (json.RawMessage, error) {
			return json.Marshal(map[string]int32{"payment": calls.Add(1)})
		}}
		storetest.Restore(t, db, "forms")
		_, err := console.OpenForms(store.Frozen(t.Context()), db)
		must(t, err)
		s, pages := openSite(t, db, []runtime.Tool{pay}), ""
		for _, r := range twice(s, s.replica(), "try?tool=pay", "once", "1", "confirm", "on") {
			pages += s.follow(r).want(http.StatusOK).text()
		}
		if !strings.Contains(pages, "payment 1") || !strings.Contains(pages, "This form was sent twice") {
			t.Errorf("the two clicks led to %s", pages)
		}
		must(t, db.Exec("DROP TABLE agentkit_console_forms").Error)
		s.submit("try?tool=pay", "confirm", "on").want(http.StatusOK, "Nothing was run")
		if calls.Load() != 1 {
			t.Errorf("%d payments", calls.Load())
		}
	})
}

func TestNoHandWrittenWriteRunsWithoutTheFormsTable(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *console.Config) { c.Forms = nil })
	s.submit("try?tool=refund", "confirm", "on").want(http.StatusUnprocessableEntity, "console.OpenForms")
	if trail := s.trail(); len(trail) > 0 {
		t.Errorf("it ran: %v", trail)
	}
	s.submit("try?tool=echo", "arg.text", "reads work").want(http.StatusOK, "reads work")
}

func TestOldFormsAreRemoved(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		must(t, s.db.Exec("INSERT INTO agentkit_console_forms VALUES ('old', ?)", time.Now().AddDate(0, 0, -31).UnixMicro()).Error)
		s.submit("try?tool=refund", "confirm", "on")
		time.Sleep(2 * time.Minute)
		if n := s.value("SELECT COUNT(*) FROM agentkit_console_forms"); n != "1" {
			t.Errorf("%s forms are kept", n)
		}
		s.get("") // the console is still in use
	})
}

func TestAFormOutlivesItsSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for page, input := range map[string]string{"try?tool=echo": "arg.text", "tokens": "subject", "discovery": "query"} {
		s.cookie = nil
		next := s.post(page, "once", "1", input, "typed").want(http.StatusUnauthorized, "will return to it").find(`name="next" value="([^"]*)"`)
		s.follow(s.post("sign-in", "token", s.secret, "next", next)).want(http.StatusOK).find(`name="` + input + `" value="(typed)"`)
	}
	if trail := s.trail(); len(trail) > 0 {
		t.Errorf("a draft ran: %v", trail)
	}
}
