package server_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/scalar"
	"github.com/agentkit/agentkit/runtime/server"
)

// hog holds a connection until its call ends, as a slow query does.
func hog(ctx context.Context, pool *sql.DB) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	<-ctx.Done()
	return errors.Join(conn.Close(), ctx.Err())
}

// hoggedTools returns list_notes, which is slow for every subject but root, and a slow
// hand-written tool, on a pool of 16.
func hoggedTools(t *testing.T) ([]runtime.Tool, *sql.DB) {
	db := testdb.SQLite.Open(t)
	pool, err := db.DB()
	equal(t, errors.Join(err, db.AutoMigrate(new(note))), nil)
	pool.SetMaxOpenConns(16)
	notes := runtime.Resource[note]{
		Spec:   resource.Spec{Name: "note", Plural: "notes", MaxResults: 25, Key: []string{"id"}, Abilities: []resource.Ability{resource.List}},
		Fields: []runtime.Field[note]{runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int}, func(n *note) scalar.Value { return scalar.Int(n.ID) })},
	}
	decide := func(pool *sql.DB, ctx context.Context, caller policy.Caller) (policy.Grant[note], error) {
		if caller.Subject == admin.Subject {
			return policy.AllowAll[note](), nil
		}
		return policy.AllowAll[note](), hog(ctx, pool)
	}
	tools, err := runtime.Build(db, pool, []runtime.Binding[*sql.DB]{runtime.Bind(notes, decide)})
	equal(t, err, nil)
	report := tool("report", func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) { return nil, hog(ctx, pool) })
	report.Pool = pool
	return append(tools, report), pool
}

func TestSlowCallersLeaveThePoolToOthers(t *testing.T) {
	t.Parallel()
	type way func(ctx context.Context, srv *server.Server, caller policy.Caller)
	invoking := func(name, args string) way {
		return func(ctx context.Context, srv *server.Server, caller policy.Caller) {
			_, _ = srv.Invoke(ctx, runtime.Call{Caller: caller, Tool: name, Arguments: []byte(args)})
		}
	}
	for name, call := range map[string]way{
		"generated":     invoking("list_notes", "{}"),
		"hand-written":  invoking("report", "{}"),
		"execute_tools": invoking("execute_tools", `{"calls":[{"name":"list_notes"}]}`),
		"no server": func(ctx context.Context, srv *server.Server, caller policy.Caller) {
			_, _ = srv.Tools()[0].Call(ctx, caller, nil)
		},
		"JSON-RPC batch": func(ctx context.Context, srv *server.Server, caller policy.Caller) {
			batch := rpc("2025-03-26", "", "").saying(strings.ReplaceAll(batchOf(4), "echo", "list_notes"))
			srv.Handler(func(*http.Request) (policy.Caller, error) { return caller, nil }).ServeHTTP(httptest.NewRecorder(), batch.request(ctx, "http://localhost/mcp"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The clock is a fake one, so that waiting for things to settle is exact.
			synctest.Test(t, func(t *testing.T) {
				tools, pool := hoggedTools(t)
				srv, err := server.New(server.Config{Name: "bare", Catalog: tools, Ready: pool.PingContext})
				equal(t, err, nil)
				var running sync.WaitGroup
				ctx, stop := context.WithCancel(t.Context())
				for subject, inUse := range []int{7, 11, 13} {
					for range 50 {
						running.Go(func() { call(ctx, srv, policy.Caller{Subject: fmt.Sprint("slow", subject)}) })
					}
					time.Sleep(time.Second)
					equal(t, pool.Stats().InUse, inUse)
					contains(t, mustInvoke(t, srv, admin, "list_notes", "{}"), `"rows":[]`)
					equal(t, rpc("", "", "").to(srv.Readiness()).Code, 200)
					equal(t, pool.Stats().WaitCount, 0)
				}
				stop()
				running.Wait()
			})
		})
	}
}

func TestAToolThatNeedsNoConnectionIsNotHeldToAShare(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		tools, _ := hoggedTools(t)
		g := newGate()
		srv, _ := start(t, server.Config{Tools: append(tools, g.tool())})
		var running sync.WaitGroup
		for range 50 {
			running.Go(func() { mustInvoke(t, srv, alice, "wait", "") })
		}
		time.Sleep(time.Second)
		equal(t, len(g.started), 50)
		close(g.open)
		running.Wait()
	})
}

func TestACallWithoutATurnSaysThatItDidNotRun(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		tools, _ := hoggedTools(t)
		save := writing(echo("save"))
		save.Pool = tools[0].Pool
		srv, _ := start(t, server.Config{Tools: append(tools, save)})
		var running sync.WaitGroup
		for range 7 {
			running.Go(func() { _, _ = invoke(t, srv, alice, "list_notes", "") })
		}
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := srv.Invoke(impatient, runtime.Call{Caller: alice, Tool: "save"})
		equal(t, trail.OutcomeOf(err), runtime.OutcomeTimeout)
		contains(t, err.Error(), "waited for its turn, and did not run")
		running.Wait()
	})
}

func TestOneSubjectCannotTakeEveryPlace(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		srv, _ := start(t, server.Config{Tools: []runtime.Tool{g.tool(), echo("echo")}, MaxConcurrent: 8})
		var running sync.WaitGroup
		var refused atomic.Int64
		for range 8 {
			running.Go(func() {
				if _, err := invoke(t, srv, alice, "wait", ""); errors.Is(err, core.ErrOverloaded) {
					refused.Add(1)
				}
			})
		}
		synctest.Wait()
		equal(t, refused.Load(), 2)
		mustInvoke(t, srv, admin, "echo", "")
		close(g.open)
		running.Wait()
	})
}

func TestEveryMethodIsRateLimited(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}})
	w.allowance = 2
	handler, ping := srv.Handler(byName), rpc(legacy, "ping", "")
	for _, m := range []message{rpc(legacy, "tools/list", ""), rpc(legacy, "initialize", ""), rpc(modern, "server/discover", ""), ping, ping.saying("{")} {
		for range w.allowance {
			equal(t, m.to(handler).Code == 429, false)
		}
		refused := m.to(handler)
		equal(t, refused.Code, 429)
		equal(t, refused.Header().Get("Retry-After"), "7")
	}
	contains(t, toolCall(legacy, "echo", "{}").to(handler).Body.String(), "structuredContent")

	srv, w = start(t, server.Config{})
	w.allowance = 1
	d := converse(t.Context(), t, srv)
	d.say(ping.body)
	lacks(t, receive(t, d.answers), "error")
	d.say(ping.body)
	contains(t, receive(t, d.answers), `"id":1`, "rate limit reached")
}

// dense is a _meta that is costly to decode, though it is small.
var dense = `"_meta":{"x":[` + strings.Repeat("{},", 2000) + `{}]}`

func TestAThrottledCallerCannotHaveALargeRequestDecoded(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}})
	w.allowance, w.spent["/t-alice"] = 5, 5
	handler := server.WithoutDirectPath(srv.Handler(byName))
	for _, m := range []message{rpc(legacy, "tools/list", dense), rpc(legacy, "initialize", dense), rpc(legacy, "tools/call", `"name":"echo",`+dense)} {
		equal(t, m.to(handler).Code, 429)
	}
	equal(t, rpc(legacy, "tools/list", "").to(handler).Code, 200)
}

func TestLargeRequestsTakeTurns(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		srv, _ := start(t, server.Config{Tools: []runtime.Tool{g.tool()}, Limits: runtime.Limits{RequestBytes: len(dense) + 200}})
		handler := server.WithoutDirectPath(srv.Handler(byName))
		var running sync.WaitGroup
		for range 5 {
			running.Go(func() {
				contains(t, rpc(legacy, "tools/call", `"name":"wait",`+dense).to(handler).Body.String(), "waited")
			})
		}
		synctest.Wait()
		equal(t, len(g.started), 2)
		equal(t, rpc(legacy, "tools/list", dense).with("Authorization", "Bearer root").to(handler).Code, 200)
		close(g.open)
		running.Wait()
	})
}
