package approval_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/approval"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/server"
)

func TestOnlyAPersonDecidesThroughAClient(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(0, desk.Seed(db))
	tools := must(desk.Tools(db, desk.Rules{}, runtime.WithCreateTables()))
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	defer site.Close()
	config := approval.Config{URL: site.URL + "/approvals", User: user, LoginURL: "/login"}
	mux.Handle("/approvals/", must(approval.New(tools, config)))
	srv := must(server.New(server.Config{Name: "desk", Tools: tools, ApprovalKey: []byte(strings.Repeat("k", 32))}))
	mux.Handle("/mcp", srv.Handler(func(*http.Request) (policy.Caller, error) { return desk.Caller("bob"), nil }))

	forms := mcp.ElicitationCapabilities{Form: new(mcp.FormElicitationCapabilities)}
	pages := mcp.ElicitationCapabilities{Form: forms.Form, URL: new(mcp.URLElicitationCapabilities)}
	for _, c := range []struct {
		can                    mcp.ElicitationCapabilities
		action, inForm, onPage string
		status                 string
		points                 int
	}{
		{can: forms, action: "accept", status: "needs_approval", points: 1},
		{can: forms, action: "decline", status: "needs_approval", points: 1},
		{can: forms, action: "cancel", status: "needs_approval", points: 1},
		{can: forms, action: "accept", inForm: "reject", status: "rejected", points: 1},
		{can: pages, action: "accept", inForm: "approve", status: "needs_approval", points: 1},
		{can: pages, action: "accept", onPage: "reject", status: "rejected", points: 1},
		{can: pages, action: "accept", onPage: "approve", status: "applied", points: 102},
		{can: forms, action: "accept", inForm: "approve", status: "applied", points: 203},
	} {
		respond := func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if c.onPage != "" && req.Params.URL != "" {
				bob := newBrowser(t, "Session", "bob")
				bob.visit(req.Params.URL, "", http.StatusOK)
				bob.visit(req.Params.URL, c.onPage, http.StatusSeeOther)
			}
			if c.inForm == "" {
				return &mcp.ElicitResult{Action: c.action}, nil
			}
			return &mcp.ElicitResult{Action: c.action, Content: map[string]any{"decision": c.inForm}}, nil
		}
		options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{Elicitation: &c.can}, ElicitationHandler: respond}
		transport := &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}
		session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil))
		call := &mcp.CallToolParams{Name: "spend_task", Arguments: json.RawMessage(`{"id":1,"points":101}`)}
		result, _ := must(session.CallTool(t.Context(), call)).StructuredContent.(map[string]any)
		must(0, session.Close())

		var points int
		must(0, db.Raw("SELECT points FROM tasks WHERE id = 1").Scan(&points).Error)
		_, linked := result["approval_url"]
		if result["status"] != c.status || points != c.points || linked != (c.status == "needs_approval") {
			t.Errorf("%+v: the task has %d points after %v", c, points, result)
		}
	}
}
