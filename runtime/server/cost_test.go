package server_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/server"
)

// A rig sends one request again and again, at no cost of its own.
type rig struct {
	request *http.Request
	text    string
	body    strings.Reader
	header  http.Header
	written int
}

func newRig(m message) *rig {
	r := &rig{request: m.request(context.Background(), "http://localhost/mcp"), text: m.body, header: http.Header{}}
	r.request.Body = io.NopCloser(&r.body)
	return r
}

func (r *rig) Header() http.Header { return r.header }
func (r *rig) WriteHeader(int)     {}
func (r *rig) Write(p []byte) (int, error) {
	r.written += len(p)
	return len(p), nil
}

func (r *rig) send(handler http.Handler) {
	r.body.Reset(r.text)
	r.written = 0
	handler.ServeHTTP(r, r.request)
}

// free is a limiter and an auditor that cost nothing, to show the server's share.
type free struct{}

func (free) Allow(context.Context, string, string) time.Duration { return 0 }
func (free) Record(context.Context, runtime.Event)               {}

// costCases are calls of generated tools. Most is how many more allocations each may make,
// from the request's bytes to the answer's, than its query makes by itself.
var costCases = []struct {
	name, tool, arguments string
	caller                policy.Caller
	most                  float64
}{
	{"checked get", "get_loud", `{"id":7}`, enginetest.Checked, 90},
	{"AllowAll list", "list_louds", `{"filter":{"status":"open"}}`, enginetest.Trusted, 160},
	{"checked list", "list_louds", `{"filter":{"status":"open"}}`, enginetest.Checked, 270},
}

// serveItems returns a server of generated tools, with more items than fit a page.
func serveItems(t testing.TB) (*server.Server, *sql.DB) {
	db := testdb.SQLite.Open(t)
	items := make([]enginetest.Item, 30)
	for i := range items {
		items[i] = enginetest.Item{Guard: enginetest.Guard{OrgID: 1}, Title: "The printer is jammed again", Status: "open"}
	}
	pool, err := db.DB()
	if err := errors.Join(err, db.AutoMigrate(new(enginetest.Item)), db.Create(items).Error); err != nil {
		t.Fatal(err)
	}
	tools, err := enginetest.Tools(db, enginetest.Rules, runtime.WithCreateIndexes())
	if err != nil {
		t.Fatal(err)
	}
	srv, err := server.New(server.Config{Name: "items", Tools: tools, Limiter: free{}, Auditor: free{}})
	if err != nil {
		t.Fatal(err)
	}
	return srv, pool
}

func handlerFor(srv *server.Server, caller policy.Caller) http.Handler {
	return srv.Handler(func(*http.Request) (policy.Caller, error) { return caller, nil })
}

// queryAllocations counts what the driver and database/sql allocate for a query.
func queryAllocations(t *testing.T, pool *sql.DB, query string) float64 {
	return testing.AllocsPerRun(50, func() {
		rows, err := pool.QueryContext(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		defer rows.Close()
		read := 0
		for rows.Next() {
			read++
		}
		if rows.Err() != nil || read == 0 {
			t.Fatalf("%s gave %d rows: %v", query, read, rows.Err())
		}
	})
}

func TestACallOfAGeneratedToolAllocatesLittle(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	srv, pool := serveItems(t)
	for _, c := range costCases {
		report := &percall.Report{Explain: true}
		call := runtime.Call{Caller: c.caller, Tool: c.tool, Arguments: []byte(c.arguments)}
		result, err := srv.Invoke(percall.WithReport(t.Context(), report), call)
		equal(t, err, nil)
		handler, r := handlerFor(srv, c.caller), newRig(toolCall(modern, c.tool, c.arguments))
		ours := testing.AllocsPerRun(50, func() { r.send(handler) }) - queryAllocations(t, pool, report.Statements[0])
		if ours > c.most || r.written < 2*len(result) {
			t.Errorf("the %s makes %v allocations for %d bytes, and may make %v", c.name, ours, r.written, c.most)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	srv, _ := serveItems(b)
	for _, c := range costCases {
		direct := handlerFor(srv, c.caller)
		for path, handler := range map[string]http.Handler{"direct": direct, "sdk": server.WithoutDirectPath(direct)} {
			b.Run(c.name+"/"+path, func(b *testing.B) {
				r := newRig(toolCall(modern, c.tool, c.arguments))
				b.ReportAllocs()
				for b.Loop() {
					r.send(handler)
				}
			})
		}
	}
}
