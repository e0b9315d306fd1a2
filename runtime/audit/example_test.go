package audit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/server"
)

func Example() {
	ctx := context.Background()
	db, err := gorm.Open(sqlite.Open("file:audit?mode=memory&cache=shared"))
	if err != nil {
		log.Fatal(err)
	}

	table, err := audit.OpenTable(ctx, db, audit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	srv, err := server.New(server.Config{Name: "helpdesk", Auditor: audit.All(table, audit.Watch(nil))})
	if err != nil {
		log.Fatal(err)
	}

	_, err = srv.Invoke(ctx, runtime.Call{Caller: policy.Caller{Subject: "alice", Client: "editor"}, Tool: "drop_tickets"})
	fmt.Println(err)
	if err := table.Close(ctx); err != nil {
		log.Fatal(err)
	}

	for event, err := range table.All(ctx, audit.Filter{Client: "editor"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(event.Subject, event.Tool, event.Outcome)
	}

	// Output:
	// unknown tool "drop_tickets"
	// alice drop_tickets unknown
}
