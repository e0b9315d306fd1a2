package tools_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/signin"
)

const (
	bobsTickets = "SELECT id FROM tickets WHERE deleted_at IS NULL AND org_id = 1 AND (team = 'technical' OR assignee_id = 2)"
	forbidden   = ""
)

// sees says in SQL what the policies say in Go.
var sees = []struct{ user, tool, sql string }{
	{"alice", "list_tickets", "SELECT id FROM tickets WHERE deleted_at IS NULL AND org_id = 1"},
	{"carol", "list_tickets", "SELECT id FROM tickets WHERE deleted_at IS NULL AND org_id = 2"},
	{"bob", "list_tickets", bobsTickets},
	{"carol", "list_comments", "SELECT id FROM comments WHERE ticket_id IN (SELECT id FROM tickets WHERE deleted_at IS NULL AND org_id = 2)"},
	{"bob", "list_comments", "SELECT id FROM comments WHERE (NOT private OR author_id = 2) AND ticket_id IN (" + bobsTickets + ")"},
	{"alice", "list_customers", "SELECT id FROM customers WHERE org_id = 1"},
	{"dave", "list_customers", "SELECT id FROM customers WHERE org_id = 2"},
	{"wendy", "list_users", "SELECT id FROM users WHERE org_id = 1"},
	{"dave", "list_tags", "SELECT id FROM tags WHERE org_id = 2"},
	{"alice", "v2__list_articles", "SELECT id FROM articles WHERE org_id = 1"},
	{"wendy", "v2__list_articles", "SELECT id FROM articles WHERE org_id = 1 AND (published OR author_id = 7)"},
	{"bob", "v1__list_articles", "SELECT id FROM articles WHERE org_id = 1 AND published"},
	{"wendy", "list_tickets", forbidden},
	{"wendy", "list_customers", forbidden},
	{"wendy", "list_comments", forbidden},
	{"wendy", "list_tags", forbidden},
}

type helpdesk struct {
	*testing.T
	db    *gorm.DB
	tools []runtime.Tool
}

func TestHelpdesk(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		t.Parallel()
		h := helpdesk{T: t, db: db}
		h.must(seed.Load(t.Context(), db, time.Now()))
		var err error
		h.tools, err = tools.Tools(db, tools.Rules{DB: db}, runtime.WithCreateIndexes(), runtime.WithCreateTables())
		h.must(err)
		h.checkWhoSeesWhat()
		h.checkOutsiders()
		h.checkEarlierHolderOfALogin()
		h.checkQuestions()
		// The full-text index must follow a refill.
		h.must(seed.Load(t.Context(), db, time.Now().AddDate(0, 0, 1)))
		h.checkQuestions()
	})
}

func (h helpdesk) checkEarlierHolderOfALogin() {
	list := h.tools[slices.IndexFunc(h.tools, func(t runtime.Tool) bool { return t.Name == "list_tickets" })]
	// A connection has the id as text, and a page's user as a number. Bob's is 2.
	for account, want := range map[any]error{"2": nil, uint(2): nil, "3": runtime.ErrForbidden} {
		bob := policy.Caller{Subject: "bob", Claims: map[string]any{signin.AccountClaim: account}}
		if _, err := list.Call(h.Context(), bob, json.RawMessage(`{}`)); !errors.Is(err, want) {
			h.Errorf("bob with the account %v: got %v, want %v", account, err, want)
		}
	}
}

func (h helpdesk) checkWhoSeesWhat() {
	for _, c := range sees {
		var includes []string
		for _, include := range h.tool(c.tool).Resource.Includes {
			includes = append(includes, include.Name)
		}
		got, err := h.column(c.user, c.tool, map[string]any{"include": includes}, "id")
		if c.sql == forbidden {
			if !errors.Is(err, runtime.ErrForbidden) {
				h.Errorf("%s calls %s, and gets %v, %v", c.user, c.tool, got, err)
			}
		} else if want := h.query(c.sql + " ORDER BY id"); err != nil || !slices.Equal(got, want) {
			h.Errorf("%s calls %s, and gets %v, %v; want %v", c.user, c.tool, got, err, want)
		}
	}
}

func (h helpdesk) checkOutsiders() {
	for _, tool := range h.tools {
		for _, user := range []string{"frank", "mallory", "Alice "} {
			if !strings.Contains(tool.Name, "list_") {
				continue
			}
			if _, err := h.column(user, tool.Name, map[string]any{}, "id"); !errors.Is(err, runtime.ErrForbidden) {
				h.Errorf("%q calls %s, and gets %v", user, tool.Name, err)
			}
		}
	}
}

func (h helpdesk) checkQuestions() {
	const ours = " FROM tickets WHERE deleted_at IS NULL AND org_id = 1 "
	for _, q := range []struct{ tool, arguments, field, sql string }{
		{"list_tickets", `{"filter":{"status":"open","assignee_id":{"is_null":true}}}`, "id", "SELECT id" + ours + "AND status = 'open' AND assignee_id IS NULL ORDER BY id"},
		{"list_tickets", `{"filter":{"satisfaction":{"lte":2}},"sort":["-created_at"]}`, "id", "SELECT id" + ours + "AND satisfaction <= 2 ORDER BY created_at DESC"},
		{"aggregate_tickets", `{"group_by":["team"],"metrics":["sum_minutes_spent"],"sort":["team"]}`, "sum_minutes_spent", "SELECT SUM(minutes_spent)" + ours + "GROUP BY team ORDER BY team"},
		{"list_customers", `{"filter":{"annual_value":{"gt":"10000"}},"sort":["-annual_value"]}`, "name", "SELECT name FROM customers WHERE org_id = 1 AND annual_value > 10000 ORDER BY annual_value DESC"},
		{"v2__search_articles", `{"query":"password reset"}`, "id", "SELECT id FROM articles WHERE org_id = 1 AND title = 'Reset a password'"},
	} {
		var arguments map[string]any
		h.must(json.Unmarshal([]byte(q.arguments), &arguments))
		got, err := h.column("alice", q.tool, arguments, q.field)
		if want := h.query(q.sql); err != nil || !slices.Equal(got, want) {
			h.Errorf("%s %s gives %v, %v; want %v", q.tool, q.arguments, got, err, want)
		}
	}
}

func (h helpdesk) tool(name string) runtime.Tool {
	return h.tools[slices.IndexFunc(h.tools, func(t runtime.Tool) bool { return t.Name == name })]
}

// column returns one field of every row of every page, none of which may show a
// hidden column.
func (h helpdesk) column(user, tool string, arguments map[string]any, field string) (values []string, _ error) {
	for {
		text, err := json.Marshal(arguments)
		h.must(err)
		result, err := h.tool(tool).Call(h.Context(), policy.Caller{Subject: user}, text)
		if err != nil {
			return nil, err
		}
		if strings.Contains(string(result), seed.Hidden) {
			h.Fatalf("%s shows a hidden column: %s", tool, result)
		}
		var page struct {
			Rows []map[string]any
			Next string `json:"next_cursor"`
		}
		h.must(json.Unmarshal(result, &page))
		for _, row := range page.Rows {
			values = append(values, fmt.Sprint(row[field]))
		}
		if arguments["cursor"] = page.Next; page.Next == "" {
			return values, nil
		}
	}
}

func (h helpdesk) query(sql string) (values []string) {
	if h.must(h.db.Raw(sql).Scan(&values).Error); len(values) == 0 {
		h.Fatalf("the sample data has nothing for %s", sql)
	}
	return values
}

func (h helpdesk) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}
