package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
)

const quickstart = checkout + "/testdata/quickstart"

// followTutorial takes the steps of docs/getting-started.md, and then adds a write.
func (s shell) followTutorial() {
	if got := s.run("go", "tool", "agentkit", "version"); !strings.Contains(got, "v0.0.1-test") {
		s.t.Errorf("version printed %q", got)
	}
	s.copy(quickstart, "models")
	s.run("go", "tool", "agentkit", "init")
	s.run("go", "get", "-t", "./...")
	s.run("go", "tool", "agentkit", "add", "Ticket")
	s.copy(quickstart, "agenttools/ticket_view.go", "agenttools/access_test.go", "agenttools/agentkit.access.yaml")
	s.run("go", "tool", "agentkit", "verify", "./...")
	s.run("go", "test", "-vet=off", "./agenttools")
	s.run("go", "build", "-ldflags=-s", "-o", "mcp.exe", "./cmd/mcp")

	s.env = append(s.env, "DATABASE_URL="+filepath.Join(s.dir, "shop.db"))
	db := testdb.SQLite.Connect(s.t, filepath.Join(s.dir, "shop.db"), &gorm.Config{})
	must(s.t, db.Exec(`CREATE TABLE tickets (id integer PRIMARY KEY, created_at datetime, updated_at datetime, deleted_at datetime, owner text, subject text, status text, internal_notes text);
		INSERT INTO tickets (owner, subject, status, internal_notes) VALUES ('alice', 'Printer on fire', 'open', 'hidden'), ('bob', 'Lost badge', 'open', 'hidden')`).Error)
	const want = `[{"id":1,"subject":"Printer on fire","status":"open"}]`
	if got := s.listTickets(); got != want {
		s.t.Errorf("alice got %s, want %s", got, want)
	}
	s.shown(s.run(filepath.Join(s.dir, "mcp.exe"), "call", "list_tickets", "--as", "alice"))
	if db.Migrator().HasTable("agentkit_schema") {
		s.t.Error("a first call created tables")
	}
	s.run(filepath.Join(s.dir, "mcp.exe"), "migrate")
	if !db.Migrator().HasTable("agentkit_audit_events") {
		s.t.Error("migrate created no audit table")
	}
	s.catchLeak()
	s.addView()
	s.addWrite()
	var status string
	if must(s.t, db.Raw("SELECT group_concat(status) FROM tickets").Scan(&status).Error); status != "closed,open" {
		s.t.Errorf("after alice closed her ticket, the tickets are %s", status)
	}
}

// catchLeak widens the scope, has the test and the gate report it, and undoes it.
func (s shell) catchLeak() {
	s.env = append(s.env, "GIT_CONFIG_GLOBAL="+os.DevNull)
	s.commit("go.mod", "go.sum", "models", "agenttools")
	_, snapshot, _ := strings.Cut(s.read("agenttools/agentkit.access.yaml"), "version")
	s.shown("version" + snapshot)

	s.edit("agenttools/ticket_view.go", "owner = ?", "owner = ? OR status = 'closed'")
	s.run("go", "test", "-c", "-vet=off", "-ldflags=-s", "-o", "access.exe", "./agenttools")
	test := filepath.Join(s.dir, "access.exe")
	inPackage := shell{s.t, filepath.Join(s.dir, "agenttools"), s.env}
	_, failure, _ := strings.Cut(inPackage.fail(test), "accesstest:")
	s.shown("accesstest:" + strings.TrimSuffix(failure, "FAIL\n"))

	inPackage.env = append(inPackage.env, "AGENTKIT_UPDATE=1")
	inPackage.run(test)
	s.shown(s.fail("go", "tool", "agentkit", "diff", "--against", "HEAD", "--fail-on", "widening", "./..."))
	s.run("git", "restore", "agenttools")
}

// addView holds the tutorial to what add proposes.
func (s shell) addView() {
	s.run("go", "tool", "agentkit", "add", "Reply")
	_, view, _ := strings.Cut(s.read("agenttools/reply_view.go"), ")\n\n")
	view, _, _ = strings.Cut(view, "\n\n")
	s.shown(view)
}

// shown holds that the tutorial has this output, and that it is not just a word or two.
func (s shell) shown(output string) {
	s.t.Helper()
	page := shell{t: s.t, dir: checkout}.read("docs/getting-started.md")
	if output = strings.TrimSpace(output); !strings.Contains(output, "\n") || !strings.Contains(page, output+"\n```") {
		s.t.Errorf("docs/getting-started.md does not show this output:\n%s", output)
	}
}

// addWrite follows docs/writes.md: it closes a ticket, and asks to reopen it.
func (s shell) addWrite() {
	s.edit("models/ticket.go", "//agentkit:description", "//agentkit:resource abilities=get,list,search,update updatable=status\n//agentkit:description")
	s.copy(quickstart, "agenttools/writes.go")
	s.run("go", "generate", "./agenttools")
	s.run("go", "build", "-ldflags=-s", "-o", "mcp.exe", "./cmd/mcp")
	program := filepath.Join(s.dir, "mcp.exe")
	s.run(program, "migrate")
	s.run(program, "call", "update_ticket", "--as", "alice", "--scope", "mcp:write", "id=1", "set.status=closed")
	if got := s.run(program, "call", "update_ticket", "--as", "alice", "--scope", "mcp:write", "id=1", "set.status=open"); !strings.Contains(got, "needs_approval") {
		s.t.Errorf("reopening answered:\n%s", got)
	}
}

func (s shell) listTickets() string {
	server := s.command(filepath.Join(s.dir, "mcp.exe"), "serve", "--as", "alice")
	server.Stderr = s.t.Output()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(s.t, err)
	defer session.Close()
	result, err := session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: "list_tickets"})
	must(s.t, err)
	var page struct{ Rows json.RawMessage }
	if text := result.Content[0].(*mcp.TextContent).Text; json.Unmarshal([]byte(text), &page) != nil {
		return text
	}
	return string(page.Rows)
}
