// Package plugins tests agentkit with libraries that users must not inherit as
// requirements.
package plugins

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"
	"gorm.io/plugin/dbresolver"

	"github.com/agentkit/agentkit/dev/bench/tickets"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachLayout gives test a handle whose replica never catches up, and a plain one
// on its primary.
func eachLayout(t *testing.T, test func(t *testing.T, db, primary *gorm.DB)) {
	for _, layout := range []string{"the handle is the primary", "a source is", "a named source is", "prepared statements"} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			own := testdb.SQLite.DSN(t)
			primary, config := own, dbresolver.Config{Replicas: []gorm.Dialector{sqlite.Open(testdb.SQLite.DSN(t))}}
			if strings.Contains(layout, "source") {
				primary = testdb.SQLite.DSN(t)
				config.Sources = []gorm.Dialector{sqlite.Open(primary)}
			}
			db := testdb.SQLite.Connect(t, own, &gorm.Config{PrepareStmt: layout == "prepared statements"})
			if strings.Contains(layout, "named") {
				must(t, db.Use(dbresolver.Register(dbresolver.Config{}).Register(config, "agents")))
				db = db.Clauses(dbresolver.Use("agents")).Session(&gorm.Session{})
			} else {
				must(t, db.Use(dbresolver.Register(config)))
			}
			test(t, db, testdb.SQLite.Connect(t, primary, &gorm.Config{}))
		})
	}
}

func TestTokensUseThePrimary(t *testing.T) {
	t.Parallel()
	eachLayout(t, func(t *testing.T, db, _ *gorm.DB) {
		// Each use opens the table anew, as another process would, so no cache answers.
		open := func() *auth.Tokens {
			tokens, err := auth.Open(t.Context(), db, auth.Options{})
			must(t, err)
			t.Cleanup(func() { must(t, tokens.Close(context.Background())) })
			return tokens
		}
		token, secret, err := open().Create(t.Context(), auth.Spec{Subject: "alice", Client: "editor"})
		must(t, err)
		request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
		request.Header.Set("Authorization", "Bearer "+secret)
		if _, err := open().Authenticate(request); err != nil {
			t.Errorf("a new token: %v", err)
		}
		must(t, open().Revoke(t.Context(), token.ID))
		if _, err := open().Authenticate(request); err == nil {
			t.Error("a revoked token works")
		}
	})
}

func TestAuditUsesThePrimary(t *testing.T) {
	t.Parallel()
	eachLayout(t, func(t *testing.T, db, primary *gorm.DB) {
		table, err := audit.OpenTable(t.Context(), db, audit.Options{})
		must(t, err)
		table.Record(t.Context(), runtime.Event{Time: time.Now(), Subject: "alice"})
		must(t, table.Close(t.Context()))
		var events []runtime.Event
		for event, failure := range table.All(t.Context(), audit.Filter{}) {
			events, err = append(events, event), failure
		}
		var stored int64
		must(t, primary.Table("agentkit_audit_events").Count(&stored).Error)
		if err != nil || len(events) != 1 || stored != 1 {
			t.Errorf("read %d events, and the primary has %d: %v", len(events), stored, err)
		}
	})
}

type everyone struct{}

func (everyone) Ticket(context.Context, policy.Caller) (policy.Grant[tickets.Ticket], error) {
	return policy.AllowAll[tickets.Ticket](), nil
}

func TestToolsTakeAHandleOnThePrimary(t *testing.T) {
	t.Parallel()
	eachLayout(t, func(t *testing.T, db, primary *gorm.DB) {
		must(t, primary.AutoMigrate(&tickets.Ticket{}))
		must(t, primary.Create(&tickets.Ticket{ID: 1, Subject: "only on the primary"}).Error)
		tools, err := tickets.Tools(db.Clauses(dbresolver.Write), everyone{})
		must(t, err)
		if got, err := tools[0].Call(t.Context(), policy.Caller{Subject: "alice"}, []byte(`{"id":1}`)); !strings.Contains(string(got), "only on the primary") {
			t.Errorf("%s gave %s, %v", tools[0].Name, got, err)
		}
	})
}
