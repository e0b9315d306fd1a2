package tools_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
	"github.com/agentkit/agentkit/runtime/server"
)

func sqlTools(t *testing.T) (sql, others []runtime.Tool) {
	db := fixtures(t)
	others = open(t, db, tools.Rules{DB: db})
	first := slices.IndexFunc(others, func(tool runtime.Tool) bool { return tool.Tables != nil })
	return others[first:], others[:first]
}

func TestTheCatalogFindsAndRunsSQL(t *testing.T) {
	sql, others := sqlTools(t)
	srv, err := server.New(server.Config{Name: "helpdesk", Catalog: slices.Concat(others, sql)})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ tool, args, want string }{
		{"search_tools", `{"query":"ratio of tickets joined with customers","limit":1}`, `"name":"query_sql"`},
		{"execute_tools", `{"calls":[{"name":"query_sql","arguments":{"sql":"SELECT count(*) AS n FROM tickets"}}]}`, `{"n":2}`},
	} {
		got, err := srv.Invoke(t.Context(), runtime.Call{Caller: policy.Caller{Subject: "bob"}, Tool: c.tool, Arguments: json.RawMessage(c.args)})
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s gave %s, %v", c.tool, got, err)
		}
	}
}

// A resource may have no other ability, so the snapshot must find it behind the SQL tools.
func TestTheSnapshotHasAResourceThatOnlySQLReaches(t *testing.T) {
	sql, others := sqlTools(t)
	others = slices.DeleteFunc(others, func(tool runtime.Tool) bool { return strings.HasPrefix(tool.Name, "v2__") })
	accesstest.Snapshot(t, slices.Concat(others, sql), personas)
}

func TestDescribeTablesShowsTheJoinsThatACallerCanMake(t *testing.T) {
	sql, _ := sqlTools(t)
	const join = "-- Join: tickets.assignee_id = users.id"
	for persona, shown := range map[string]int{"agent": 1, "writer": 0} {
		got, err := accesstest.Call[struct{ Schema string }](t, sql, personas[persona], "describe_tables", `{"tables":["users"]}`)
		if err != nil || strings.Count(got.Schema, join) != shown {
			t.Errorf("the %s gets %s, %v", persona, got.Schema, err)
		}
	}
}
