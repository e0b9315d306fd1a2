package agenttools

import (
	"testing"

	"example.com/shop/models"
	"github.com/libtnb/sqlite"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

// snippet:start test

func TestAccess(t *testing.T) {
	db := accesstest.SQLite(t, sqlite.Open,
		&models.Ticket{Owner: "alice", Status: "open"},
		&models.Ticket{Owner: "bob", Status: "open"},
		&models.Ticket{Owner: "bob", Status: "closed"},
	)
	tools, err := Tools(db, Rules{}, runtime.WithCreateIndexes(), runtime.WithCreateTables())
	if err != nil {
		t.Fatal(err)
	}
	accesstest.Snapshot(t, tools, map[string]policy.Caller{
		"alice": {Subject: "alice", Scopes: []string{runtime.ScopeWrite}},
		"bob":   {Subject: "bob", Scopes: []string{runtime.ScopeWrite}},
	})
}

// snippet:end test
