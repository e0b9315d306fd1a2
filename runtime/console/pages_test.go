package console_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console"
)

func helpdesk(t *testing.T, changes ...func(*console.Config)) *site {
	db := testdb.SQLite.Open(t)
	must(t, seed.Load(t.Context(), db, time.Now()))
	generated, err := tools.Tools(db, tools.Rules{DB: db}, runtime.WithCreateIndexes())
	must(t, err)
	return openSite(t, db, generated, changes...)
}

func TestSurface(t *testing.T) {
	s := helpdesk(t)
	s.get("").want(http.StatusOK,
		"Ceiling 25 rows a call", "Denied equality", "annual_value restricted", "string open, pending, solved", "Use v2__article instead. Removal: 2030-01-31.",
		"refund Pays money back. writes billing", "Tools that write 1").without("internal_notes", "iban", "password_hash")
	s.get("?q=annual_VALUE").want(http.StatusOK, "get_customer").without("get_ticket", "refund")
	s.get("?q=iban").want(http.StatusOK, "Nothing matches")

	widest := len(s.Invoker.Advertised(policy.Caller{Subject: "x", Scopes: []string{"billing"}}))
	own := len(s.Invoker.Advertised(s.admin.Caller()))
	if want := fmt.Sprintf("%d bytes With every scope; %d for you", widest, own); widest <= own || !strings.Contains(strings.ReplaceAll(s.get("").text(), ",", ""), want) {
		t.Errorf("the page lacks %q", want)
	}
}

func TestALargeCatalogIsPaged(t *testing.T) {
	many := make([]runtime.Tool, 120)
	for i := range many {
		many[i] = echo
		many[i].Name = fmt.Sprintf("tool_%03d", i)
	}
	s := openSite(t, testdb.SQLite.Open(t), many)
	s.get(s.get("").without("tool_119").find(`href="./([^"]*)">Next`)).want(http.StatusOK, "51–100 of 122")
	s.get("?tools=99").want(http.StatusOK, "tool_119")
	s.get("try?page=-1").want(http.StatusOK, "1–60 of 122")
}

func TestTry(t *testing.T) {
	s := newSite(t)
	s.post("try?tool=echo", "arg.n", "9007199254740993", "arg.text", "42").want(http.StatusOK, "text n 42 9007199254740993", `"text": "42"`, "caller: olga")
	s.post("try?tool=echo", "arg.n", "1", "raw", `{"text":"raw"}`).want(http.StatusOK, `Sent {"text":"raw"}`)
	s.post("try?tool=echo", "arg.n", "many").want(http.StatusOK, "invalid arguments")
	s.post("try?tool=echo", "arg.extra", "{typed").want(http.StatusUnprocessableEntity, "extra is not JSON", "{typed")
	s.post("try?tool=refund", "confirm", "on").want(http.StatusOK, "unknown tool", "without billing")
	s.get("try?tool=nothing").want(http.StatusNotFound, `No tool is named "nothing"`)
	if trail := s.trail(); len(trail) != 4 || trail[0].Via != "console" || trail[0].TokenID != s.admin.ID || trail[0].Actor != "" {
		t.Errorf("trail %+v", trail)
	}
}

func TestAToolThatWritesRunsOnceAndOnPurpose(t *testing.T) {
	s := newSite(t, development)
	callers := []string{"as", "bob", "as.scopes", "billing", "vs", "carol", "vs.scopes", "billing"}
	s.post("try?tool=refund", callers...).want(http.StatusUnprocessableEntity, "Tick the box")
	s.post("try?tool=refund", append(callers, "confirm", "on")...).want(http.StatusOK, "paid true")
	if trail := s.trail(); len(trail) != 1 {
		t.Errorf("trail %+v", trail)
	}
}

func TestTwoCallersSideBySide(t *testing.T) {
	s := helpdesk(t, development)
	s.post("try?tool=list_customers", "as", "alice", "vs", "bob", "arg.limit", "3").want(http.StatusOK, "3 rows in both", "annual_value (only this caller)")
	s.post("try?tool=list_customers", "as", "alice", "vs", "carol", "arg.limit", "3").want(http.StatusOK, "0 rows in both", "0 only for alice", "6 not compared")
	s.post("try?tool=list_users", "as", "alice", "vs", "carol").want(http.StatusOK, "0 rows in both", "only for carol").without("not compared", " 0 only for")
	s.post("try?tool=list_tickets", "as", "bob", "vs", "wendy", "arg.include", "comments").
		want(http.StatusOK, "denied: ", "refused by the check", "SELECT", "wendy forbidden").without(seed.Hidden)

	form := []string{"as", "alice", "vs", "bob", "arg.limit", "1", "arg.fields", "id"}
	next := s.post("try?tool=list_customers", form...).find(`value="(vs:[^"]*)"`)
	s.post("try?tool=list_customers", append(form, "next", next)...).want(http.StatusOK, "bob ok", `"id": 2`).without("alice ok")
}

func TestProductionExplainsNothing(t *testing.T) {
	s := helpdesk(t)
	_, secret := s.token("bob", runtime.ScopeAdmin)
	s.cookie = s.post("sign-in", "token", secret).cookie()
	s.post("try?tool=list_tickets").want(http.StatusOK, "bob ok").without("SELECT", "refused by the check", "Compare with")
}

func TestActivity(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s, now := openSite(t, db, nil), time.Now()
		s.get("activity").want(http.StatusOK, "No calls in this period")
		s.record(60, runtime.Event{Time: now, Subject: "bob", Client: "editor", Tool: "list_a", Outcome: runtime.OutcomeOK, Returned: 2, Refused: 1, Elapsed: 4 * time.Millisecond})
		s.record(21, runtime.Event{Time: now.Add(-2 * time.Hour), Subject: "eve", Client: "script", Tool: "get_a", Outcome: runtime.OutcomeOK, Lookup: true, Missed: true})
		s.record(3, runtime.Event{Time: now.Add(-72 * time.Hour), Subject: "bob", Client: "sync", Tool: "v1__a", Outcome: runtime.OutcomeForbidden, Deprecated: true})

		first := s.get("activity").want(http.StatusOK, "81 120 rows returned", "0 60 rows withheld", "eve on script 21 of 21 gets missed", "50 calls on this page", "No client called")
		s.get(first.find(`href="./([^"#]*)#events">Older`)).want(http.StatusOK, "31 calls on this page").without("Older")
		s.get("activity?period=7d").want(http.StatusOK, "sync v1__a 3 calls", "forbidden 3")
		day := now.UTC().Add(-72 * time.Hour).Truncate(24 * time.Hour)
		for query, calls := range map[string]int{
			"period=1h": 60, "period=90d": 84, "client=script": 21, "subject=bob&period=30d": 63, "tool=list_a&client=editor": 60,
			"outcome=forbidden&period=7d": 3, "subject=bob&client=sync&period=7d": 3,
			"since=" + day.Format("2006-01-02T15:04") + "&until=" + day.AddDate(0, 0, 1).Format(time.DateOnly): 3,
		} {
			if got := s.get("activity?" + query).find(`<p><strong>(\d+)</strong>`); got != fmt.Sprint(calls) {
				t.Errorf("%s: the chart has %s calls, want %d", query, got, calls)
			}
			if got := strings.Count(s.get("activity.csv?"+query).Body.String(), "\n") - 1; got != calls {
				t.Errorf("%s: the export has %d calls, want %d", query, got, calls)
			}
		}
		s.get("activity?client=%00%ff").want(http.StatusOK, "No calls match")
	})
}

func TestActivityNamesAMistake(t *testing.T) {
	s := newSite(t)
	for query, want := range map[string]string{
		"period=1y": "is not a period", "since=yesterday": "is not a time", "until=0001-01-01": "is not a time", "outcome=fine": "not an outcome",
		"since=2026-02-01&until=2026-01-01": "ends before it starts", "since=1970-01-01": "longer than ten years",
	} {
		s.get("activity?"+query).want(http.StatusUnprocessableEntity, want)
		s.get("activity.csv?"+query).want(http.StatusUnprocessableEntity, want)
	}
	s.get("activity?cursor=x").want(http.StatusUnprocessableEntity, "damaged")
	s.get("discovery?cursor=x").want(http.StatusUnprocessableEntity, "damaged")
}

func TestTheExportHasNoFormulas(t *testing.T) {
	s := newSite(t)
	want := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "\t=1": "\t'=1", "＝1": "'＝1",
		"a;=1": "a;'=1", "a\n=1": "a\n'=1", `a,"=1`: `a,'"=1`, "bob@example.com": "bob@example.com", "claude-code": "claude-code",
	}
	for text := range want {
		s.record(1, runtime.Event{Subject: text, Client: text, TokenID: text, Actor: text, Tool: text, TraceParent: text})
	}
	rows, err := csv.NewReader(s.get("activity.csv").Body).ReadAll()
	must(t, err)
	for i, event := range s.trail() {
		for _, column := range []int{1, 2, 3, 4, 5, 16} {
			if got := rows[i+1][column]; got != want[event.Subject] {
				t.Errorf("%s: %q became %q, want %q", rows[0][column], event.Subject, got, want[event.Subject])
			}
		}
	}
}

func TestDiscovery(t *testing.T) {
	s := newSite(t, development)
	s.get("discovery").want(http.StatusOK, "No searches yet")
	for _, call := range [][2]string{{"search_tools", `{"query":"pay money"}`}, {"refund", `{}`}, {"search_tools", `{"query":"weather"}`}} {
		_, err := s.Invoker.Invoke(t.Context(), runtime.Call{Caller: policy.Caller{Subject: "bob", Client: "editor", Scopes: []string{"billing"}}, Tool: call[0], Arguments: json.RawMessage(call[1])})
		must(t, err)
	}
	must(t, s.Traces.Flush(t.Context()))
	s.get("discovery").want(http.StatusOK, "Query pay money bob on editor", "Ranking 1 refund Pick refund Found", "Nothing found", "weather just now 1×")
	s.get("discovery?subject=carol").want(http.StatusOK).without("pay money", "weather")
	s.post("discovery", "query", "money").want(http.StatusOK, "0 results among the 1 tool that olga can see")
	s.post("discovery", "query", "money", "as", "bob", "as.scopes", "billing").want(http.StatusOK, "refund writes Pays money back.")
	s.post("discovery", "query", strings.Repeat("long ", 500)).want(http.StatusOK, "characters")
}

func TestTokens(t *testing.T) {
	s := newSite(t)
	secret := s.post("tokens", "subject", "bob", "client", "editor", "scope", "mcp:connect", "scopes", "a, b", "days", "30", "tier", "trusted").
		want(http.StatusOK, "not shown again", "in 30 days").find(`(agk_\w+)`)
	token, err := s.Tokens.Verify(t.Context(), secret, "b")
	if must(t, err); token.Subject != "bob" || token.Tier != "trusted" || len(token.Scopes) != 3 {
		t.Errorf("token %+v", token)
	}
	s.get("tokens?revoked="+token.ID).want(http.StatusOK, "bob on editor").without(secret, "is revoked")
	s.get(s.post("tokens", "revoke", token.ID).want(http.StatusSeeOther).Header().Get("Location")[2:]).want(http.StatusOK, "bob on editor is revoked")
	if _, err := s.Tokens.Verify(t.Context(), secret, "b"); err == nil {
		t.Error("the revoked token works")
	}

	s.post("tokens", "revoke", "nothing").want(http.StatusNotFound)
	s.post("tokens", "subject", "bob", "client", "x", "days", "1").want(http.StatusUnprocessableEntity, "needs a scope")
	s.post("tokens", "subject", "bob", "client", "x", "scope", "a").want(http.StatusUnprocessableEntity, "number of days")
	s.post("tokens", "subject", "kept", "scope", "a", "days", "never").want(http.StatusUnprocessableEntity, "needs a client").find(`value="(kept)"`)
	trail := s.trail()
	if len(trail) != 2 || trail[0].Tool != "console:revoke_token" || trail[1].Tool != "console:create_token" || trail[1].Actor != "olga" || trail[1].Subject != "bob" {
		t.Errorf("trail %+v", trail)
	}
}

func TestMissingTablesSayWhatToSetUp(t *testing.T) {
	s := newSite(t, func(c *console.Config) { c.Events, c.Traces = nil, nil })
	s.get("activity").want(http.StatusOK, "audit.OpenTable")
	s.get("activity.csv").want(http.StatusNotFound)
	s.get("discovery").want(http.StatusOK, "audit.OpenTraces", "Try a search")
}

func TestTextStaysText(t *testing.T) {
	const markup = `"><b>x</b>`
	s := newSite(t)
	s.record(1, runtime.Event{Subject: markup, Client: "a\u202eb\U000E0041", Tool: markup})
	s.get("activity?subject="+"%22%3E%3Cb%3Ex%3C/b%3E").want(http.StatusOK, markup, `a\u202eb\udb40\udc41`)
	for _, r := range []reply{s.get("activity"), s.post("try?tool=echo", "arg.text", markup), s.post("discovery", "query", markup)} {
		if strings.Contains(r.Body.String(), "<b>") {
			t.Errorf("%s has the markup", r.asked)
		}
	}
	// A form must send back what it was given.
	s.post("try?tool=echo", "arg.text", "a\u202eb").find("value=\"(a\u202eb)\"")
}
