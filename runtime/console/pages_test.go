package console_test

import (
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
	return helpdeskOn(t, testdb.SQLite.Open(t), changes...)
}

func helpdeskOn(t *testing.T, db *gorm.DB, changes ...func(*console.Config)) *site {
	must(t, seed.Load(t.Context(), db, time.Now()))
	generated, err := tools.Tools(db, tools.Rules{DB: db}, runtime.WithCreateIndexes(), runtime.WithCreateTables())
	must(t, err)
	return openSite(t, db, generated, changes...)
}

func TestSurface(t *testing.T) {
	t.Parallel()
	s := helpdesk(t)
	s.get("").want(http.StatusOK,
		"Ceiling 25 rows a call", "Denied coarse", "annual_value restricted", "priority writable enum low, normal, high, urgent", "Use v2__article instead. Removal: 2030-01-31.",
		"refund money Pays money back. writes billing", "Policy tools.Rules.Ticket helpdesk/tools/policies.go:", "Hidden columns", "password_hash",
	).without(seed.Hidden, "None required", "Show what this caller gets")
	s.get("?q=annual_VALUE").want(http.StatusOK, "get_customer").without("get_ticket", "refund")
	s.get("?q=iban").want(http.StatusOK, "get_customer").without("get_ticket")
	s.get("?q=restricted").want(http.StatusOK, "annual_value").without("get_user")
	for _, word := range []string{"InternalNotes", "DueAt", "UpdateTicket", "writes.go", "resolution", "urgent", "unassigned"} {
		s.get("?q="+word).want(http.StatusOK, "get_ticket").without("get_user")
	}
	s.get("?q=zzz").want(http.StatusOK, "Nothing matches")
	s.get("?as=bob").want(http.StatusForbidden, "only in development mode")
	for field, summed := range map[string]bool{"customer_id": false, "minutes_spent": true} {
		if cell := s.get("?q=get_ticket").find(`(?s)>` + field + `<.*?data-label="Sum">(.*?)</td>`); (cell != "") != summed {
			t.Errorf("%s has %q under Sum", field, cell)
		}
	}

	widest := len(s.Invoker.Advertised(policy.Caller{Subject: "x", Scopes: []string{"billing", "mcp:write"}}))
	own := len(s.Invoker.Advertised(s.admin.Caller()))
	if want := fmt.Sprintf("%d bytes With every permission; %d for you", widest, own); widest <= own || !strings.Contains(strings.ReplaceAll(s.get("").text(), ",", ""), want) {
		t.Errorf("the page lacks %q", want)
	}
}

// first is the id of the first ticket that meets the condition.
func (s *site) first(condition string) (id string) {
	must(s.TB, s.db.Raw("SELECT MIN(id) FROM tickets WHERE deleted_at IS NULL AND "+condition).Scan(&id).Error)
	return id
}

const (
	bobsOrg  = "org_id = (SELECT org_id FROM users WHERE login = 'bob')"
	bobsTeam = "team = (SELECT team FROM users WHERE login = 'bob')"
)

func TestWhatACallerGetsAndWhy(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := helpdeskOn(t, db, development)
		s.token("bob", runtime.ScopeConnect)
		s.get("?as=bob").want(http.StatusOK, "What bob gets Scope tickets.org_id = ?", "must also pass the policy's check", "Does not get annual_value").without("misspelt")
		s.get("?as=alice&q=get_customer").want(http.StatusOK, "Gets annual_value", "alice gets every record in scope")
		s.get("?as=bbo").want(http.StatusOK, "denies bbo every record", `misspelt name. Did you mean "bob"?`)
		s.submit("try?tool=list_tickets", "as", "bbo").want(http.StatusOK, "forbidden", `misspelt name. Did you mean "bob"?`)
		for id, want := range map[string]string{
			s.first(bobsOrg + " AND " + bobsTeam):                             "visible to bob",
			s.first(bobsOrg + " AND assignee_id IS NULL AND NOT " + bobsTeam): "withheld from bob by the check of tools.Rules.Ticket",
			s.first("NOT " + bobsOrg):                                         "kept from bob by the scope of tools.Rules.Ticket",
			"999999":                                                          "not there for any caller",
		} {
			s.get("?as=bob&resource=ticket&key.id="+id).want(http.StatusOK, "ticket id "+id+" is "+want).without(seed.Hidden)
			if !strings.HasPrefix(want, "visible") {
				s.submit("try?tool=get_ticket", "as", "bob", "arg.id", id).want(http.StatusOK, want, "policies.go:")
			}
		}
		s.get("?as=bob&resource=ticket&key.id=x").want(http.StatusOK, "not judged")
		for _, page := range pages {
			s.get(page).want(http.StatusOK)
		}
	})
}

func TestDiscovery(t *testing.T) {
	t.Parallel()
	s := newSite(t, development)
	s.get("discovery").want(http.StatusOK, "No searches yet")
	for _, call := range [][2]string{
		{"search_tools", `{"query":"pay money"}`}, {"describe_tool", `{"name":"echo"}`}, {"describe_tool", `{"name":"nothing"}`}, {"refund", `{}`},
		{"search_tools", `{"query":"weather"}`}, {"search_tools", `{"query":"repeats","namespace":"money"}`},
	} {
		_, err := s.Invoker.Invoke(t.Context(), runtime.Call{Caller: policy.Caller{Subject: "bob", Client: "editor", Scopes: []string{"billing"}}, Tool: call[0], Arguments: json.RawMessage(call[1])})
		if !strings.Contains(call[1], "nothing") {
			must(t, err)
		}
	}
	must(t, s.Traces.Flush(t.Context()))
	s.get("discovery").want(http.StatusOK, "Query pay money bob on editor", "Ranking 1 refund Steps describe echo describe nothing unknown call refund Found", "Nothing found", "weather just now 1×")
	s.submit("discovery", "query", "weather").want(http.StatusOK, "0 results")
	must(t, s.Traces.Flush(t.Context()))
	s.get("discovery").want(http.StatusOK, "weather just now 1×", "repeats Only in the namespace money", "Nothing in the namespace")
	s.submit("discovery", "query", "repeats", "namespace", "money").want(http.StatusOK, "0 results in the namespace money ,", "No tool there has repeats")
	s.submit("discovery", "query", "repeats", "namespace", "mony").want(http.StatusOK, `There is no namespace "mony". Did you mean "money"?`).without("has repeats")
	s.get("discovery?subject=carol").want(http.StatusOK).without("pay money", "weather")
	s.post("discovery", "query", "money").want(http.StatusOK, "0 results among the 1 tool that olga can see")
	s.post("discovery", "query", "money", "as", "bob", "as.scopes", "billing").want(http.StatusOK, "refund writes Pays money back.")
	s.post("discovery", "query", strings.Repeat("long ", 500)).want(http.StatusOK, "characters")
}

func TestALargeCatalogIsPaged(t *testing.T) {
	t.Parallel()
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

func TestMissingTablesSayWhatToSetUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *console.Config) { c.Events, c.Traces = nil, nil })
	s.get("activity").want(http.StatusOK, "audit.OpenTable")
	s.get("activity.csv").want(http.StatusNotFound)
	s.get("discovery").want(http.StatusOK, "audit.OpenTraces", "Try a search")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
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
