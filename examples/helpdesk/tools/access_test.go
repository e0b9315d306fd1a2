package tools_test

import (
	"errors"
	"testing"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

// fixtures has a record on each side of every rule. Each one's id is its place.
func fixtures(t testing.TB) *gorm.DB {
	const alice, bob, wendy = 1, 2, 3
	june := time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)
	return accesstest.SQLite(t, sqlite.Open,
		[]models.User{
			{OrgID: 1, Login: "alice", Role: models.Manager, Active: true},
			{OrgID: 1, Login: "bob", Role: models.Agent, Team: "technical", Active: true},
			{OrgID: 1, Login: "wendy", Role: models.Writer, Active: true},
			{OrgID: 1, Login: "frank", Role: models.Agent, Team: "technical"},
			{OrgID: 2, Login: "carol", Role: models.Manager, Active: true},
		},
		[]models.Customer{{OrgID: 1}, {OrgID: 2}},
		[]models.Tag{{OrgID: 1}, {OrgID: 2}},
		[]models.Ticket{
			{OrgID: 1, CustomerID: 1, Status: "open", Priority: 2, Team: "technical", DueAt: june},
			{OrgID: 1, CustomerID: 1, Status: "solved", Priority: 2, Team: "billing", AssigneeID: new(uint(bob)), SolvedAt: &june},
			{OrgID: 1, CustomerID: 1, Status: "open", Priority: 2, Team: "billing"},
			{OrgID: 2, CustomerID: 2, Status: "open", Priority: 2, Team: "technical"},
		},
		[]models.Comment{
			{TicketID: 1},
			{TicketID: 1, Private: true, AuthorID: new(uint(bob))},
			{TicketID: 1, Private: true, AuthorID: new(uint(alice))},
			{TicketID: 2}, {TicketID: 3}, {TicketID: 4},
		},
		[]models.Article{
			{OrgID: 1, AuthorID: wendy, Published: true},
			{OrgID: 1, AuthorID: wendy},
			{OrgID: 1, AuthorID: bob},
			{OrgID: 2, Published: true},
		},
	)
}

func open(t testing.TB, db *gorm.DB, policies tools.Policies) []runtime.Tool {
	all, err := tools.Tools(db, policies, runtime.WithCreateIndexes(), runtime.WithCreateTables())
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// snippet:start snapshot

var personas = map[string]policy.Caller{
	"manager":       {Subject: "alice", Scopes: []string{runtime.ScopeWrite}},
	"agent":         {Subject: "bob", Scopes: []string{runtime.ScopeWrite}},
	"writer":        {Subject: "wendy", Scopes: []string{runtime.ScopeWrite}},
	"former-agent":  {Subject: "frank", Scopes: []string{runtime.ScopeWrite}},
	"other-manager": {Subject: "carol"},
}

func TestAccess(t *testing.T) {
	db := fixtures(t)
	accesstest.Snapshot(t, open(t, db, tools.Rules{DB: db}), personas)
}

// snippet:end snapshot

func TestRulesThatAlwaysHold(t *testing.T) {
	db := fixtures(t)
	all := open(t, db, tools.Rules{DB: db})

	// snippet:start visible
	for _, ticket := range accesstest.Visible[models.Ticket](t, all, personas["agent"]) {
		if ticket.OrgID != 1 {
			t.Errorf("the agent sees ticket %d, of another organisation", ticket.ID)
		}
	}
	// snippet:end visible

	type customers = accesstest.Page[struct {
		AnnualValue *string `json:"annual_value"`
	}]
	page, err := accesstest.Call[customers](t, all, personas["agent"], "get_customer", `{"id": 1}`)
	if err != nil || page.Row == nil || page.Row.AnnualValue != nil {
		t.Errorf("the agent gets %+v, %v; want the customer without its value", page.Row, err)
	}
	_, err = accesstest.Call[customers](t, all, personas["writer"], "list_customers", nil)
	if !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("the writer lists customers, and gets %v", err)
	}
}
