package audit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/scalar"
	"github.com/agentkit/agentkit/runtime/server"
)

type ticket struct {
	ID      int64
	Subject string
}

const tickets = 50_000

func ticketTools(b *testing.B, db *gorm.DB) []runtime.Tool {
	must(b, db.AutoMigrate(new(ticket)))
	must(b, db.CreateInBatches(slices.Repeat([]ticket{{Subject: "The printer is on fire again"}}, tickets), 400).Error)
	declared := runtime.Resource[ticket]{
		Spec: resource.Spec{
			Name: "ticket", Plural: "tickets", MaxResults: 25, Key: []string{"id"},
			Abilities: []resource.Ability{resource.Get, resource.List},
		},
		Fields: []runtime.Field[ticket]{
			runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int, Filterable: true},
				func(t *ticket) scalar.Value { return scalar.Int(t.ID) }),
			runtime.Expose(resource.Field{Name: "subject", Path: "Subject", Kind: resource.String},
				func(t *ticket) scalar.Value { return scalar.String(t.Subject) }),
		},
	}
	allow := func(int, context.Context, policy.Caller) (policy.Grant[ticket], error) {
		return policy.AllowAll[ticket](), nil
	}
	tools, err := runtime.Build(db, 0, []runtime.Binding[int]{runtime.Bind(declared, allow)})
	must(b, err)
	return tools
}

// BenchmarkKeys reports the calls a second with the records' keys in the audit table, as a
// share of those without. The two take turns, and each turn waits until its events are stored.
// Rows are narrow, pages random and requests without a network, which is the worst case.
func BenchmarkKeys(b *testing.B) {
	for _, engine := range testdb.Engines {
		b.Run(string(engine), func(b *testing.B) {
			db := engine.Open(b)
			tools, table := ticketTools(b, db), openTable(b, db, audit.Options{})
			var handlers [2]http.Handler
			for i := range handlers {
				srv, err := server.New(server.Config{Name: "bench", Tools: tools, Auditor: table, OmitAuditKeys: i == 0})
				must(b, err)
				handlers[i] = srv.Handler(func(*http.Request) (policy.Caller, error) { return policy.Caller{Subject: "ann"}, nil })
			}
			for _, call := range [][2]string{{"get_ticket", `{"id":%d}`}, {"list_tickets", `{"filter":{"id":{"gte":%d}}}`}} {
				b.Run(call[0], func(b *testing.B) {
					var shares []float64
					for b.Loop() {
						without := timeCalls(b, handlers[0], table, call[0], call[1])
						shares = append(shares, without.Seconds()/timeCalls(b, handlers[1], table, call[0], call[1]).Seconds())
					}
					slices.Sort(shares)
					b.ReportMetric(shares[len(shares)/2], "share")
				})
			}
		})
	}
}

func timeCalls(b *testing.B, handler http.Handler, table *audit.Table, tool, arguments string) time.Duration {
	const message = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	began := time.Now()
	for range 500 {
		body := fmt.Sprintf(message, tool, fmt.Sprintf(arguments, 1+rand.IntN(tickets-25)))
		r, w := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Accept", "application/json, text/event-stream")
		r.Header.Set("Mcp-Protocol-Version", "2025-06-18")
		if handler.ServeHTTP(w, r); !strings.Contains(w.Body.String(), "printer") {
			b.Fatal(w.Body)
		}
	}
	must(b, table.Flush(b.Context()))
	return time.Since(began)
}
