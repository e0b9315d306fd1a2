package server_test

import (
	"context"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/server"
)

func TestStoredTracesTellFaultsApart(t *testing.T) {
	t.Parallel()
	traces, err := audit.OpenTraces(t.Context(), testdb.SQLite.Open(t), audit.TraceOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { equal(t, traces.Close(context.Background()), nil) })
	refund := described("", "refund_order", "Refund an order.")
	refund.Requires = []string{"billing"}
	srv, err := server.New(server.Config{Name: "test", Catalog: append(shop(), refund), Discovery: traces})
	equal(t, err, nil)

	for want, run := range map[trail.Verdict]struct{ query, call string }{
		trail.VerdictFound:            {"parcel", `{"name":"track_parcel"}`},
		trail.VerdictAbandoned:        {"customers", `{"name":"track_parcel"}`},
		trail.VerdictVagueDescription: {"parcel", `{"name":"track_parcel","arguments":{"id":"x"}}`},
		trail.VerdictNotPermitted:     {"refund", ""},
		trail.VerdictIgnored:          {"parcel", ""},
		trail.VerdictNothingFound:     {"zzyzx", ""},
	} {
		agent := policy.Caller{Subject: string(want)}
		search(t, srv, agent, `{"query":"`+run.query+`"}`)
		if run.call != "" {
			mustInvoke(t, srv, agent, "execute_tools", callsOf(run.call))
		}
		equal(t, traces.Flush(t.Context()), nil)
		runs, _, err := trail.Of(traces).Runs(t.Context(), trail.Filter{Subject: agent.Subject}, trail.Page{})
		if err != nil || len(runs) != 1 || runs[0].Verdict != want {
			t.Errorf("want one run that is %s, got %+v, %v", want, runs, err)
		}
	}
	if empty, err := trail.Of(traces).EmptySearches(t.Context(), trail.Filter{}); len(empty) != 1 || empty[0].Query != "zzyzx" {
		t.Errorf("the tools to add are %+v, %v", empty, err)
	}
}

func TestThrottledCallsLeaveNoStep(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Catalog: shop()})
	w.allowance = 2
	mustInvoke(t, srv, alice, "execute_tools", repeatedCalls("track_parcel", 25))
	equal(t, len(w.steps), 2)
	equal(t, len(w.events), 26)
}
