// Package program1 uses the Go API as the manual of the first release showed it, and
// output.txt is what it printed there. Never edit either.
package program1

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/gateway"
	"github.com/agentkit/agentkit/runtime/server"
	v1 "github.com/agentkit/agentkit/testdata/frozen/v1"
)

// Rules has its own policy for members.
type Rules struct{ v1.Policies }

func (Rules) Member(_ context.Context, caller policy.Caller) (policy.Grant[v1.Member], error) {
	switch caller.Subject {
	case "alice":
		return policy.AllowAll[v1.Member](policy.Reveal("email")), nil
	case "ben":
		own := func(m *v1.Member) bool { return m.Handle == caller.Subject }
		return policy.AllowIf(own, policy.Where("id < ?", 7)), nil
	}
	return policy.Deny[v1.Member](), nil
}

type Refund struct {
	Order  int64  `json:"order" jsonschema:"The order's id." minimum:"1"`
	Reason string `json:"reason,omitempty" enum:"damaged,late"`
}

type Receipt struct {
	Order    int64  `json:"order"`
	IssuedBy string `json:"issued_by"`
}

func refund(_ context.Context, caller policy.Caller, in Refund) (Receipt, error) {
	if in.Reason == "late" {
		return Receipt{}, runtime.PublicError("a late order gets a voucher, not a refund")
	}
	return Receipt{Order: in.Order, IssuedBy: caller.Subject}, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var quiet = slog.New(slog.DiscardHandler)

// Run serves the library's database, and prints what callers get.
func Run(ctx context.Context, db *gorm.DB, others v1.Policies, out io.Writer) {
	tools := must(v1.Tools(db, Rules{others}, runtime.WithLogger(quiet), runtime.WithCreateIndexes(),
		runtime.WithLimits(runtime.Limits{Deadline: time.Minute}), runtime.WithCursorKeys(make([]byte, 32))))
	refunds := must(runtime.Func(runtime.Tool{
		Name: "refund_order", Description: "Refund a paid order in full.", Requires: []string{"orders:write"},
	}, refund))
	table := must(audit.OpenTable(ctx, db, audit.Options{Retention: time.Hour}))
	defer table.Close(ctx)
	traces := must(audit.OpenTraces(ctx, db, audit.TraceOptions{OmitQueries: true}))
	defer traces.Close(ctx)
	srv := must(server.New(server.Config{
		Name: "library", Version: "1.0.0", Tools: tools, Catalog: []runtime.Tool{refunds}, Logger: quiet,
		Auditor: audit.All(table, audit.Watch(quiet), audit.Log(quiet)), Discovery: traces,
	}))
	for _, call := range []string{
		`alice list_members {"fields":["handle","email"]}`,
		`ben list_members {"fields":["handle"]}`,
		`eve list_members {}`,
		`alice list_members {"sort":["colour"]}`,
		`alice invoke_tool {"name":"refund_order","arguments":{"order":7}}`,
		`alice invoke_tool {"name":"refund_order","arguments":{"order":7,"reason":"late"}}`,
	} {
		invoke(ctx, srv, call, out)
	}
	if err := table.Flush(ctx); err != nil {
		panic(err)
	}
	for event, err := range table.All(ctx, audit.Filter{Client: "editor"}) {
		fmt.Fprintln(out, event.Subject, event.Tool, event.Outcome, err)
	}
	overHTTP(ctx, db, srv, console.Config{Name: "library", Invoker: srv, Events: table, Traces: traces}, out)
	commands(ctx, db, others, out)

	decision, check, err := must(Rules{}.Member(ctx, policy.Caller{Subject: "ben"})).Decide()
	fmt.Fprintln(out, decision.Allowed, decision.Scope[0].SQL, decision.Scope[0].Vars, check(&v1.Member{}), err)
}

func invoke(ctx context.Context, kit runtime.Invoker, call string, out io.Writer) {
	words := strings.SplitN(call, " ", 3)
	caller := policy.Caller{Subject: words[0], Client: "editor", Scopes: []string{"orders:write"}}
	answer, err := kit.Invoke(ctx, runtime.Call{Caller: caller, Tool: words[1], Arguments: json.RawMessage(words[2]), Via: "own"})
	switch {
	case errors.Is(err, runtime.ErrForbidden):
		fmt.Fprintln(out, "forbidden")
	case errors.As(err, new(runtime.ArgumentError)):
		fmt.Fprintln(out, "a bad argument")
	default:
		fmt.Fprintln(out, string(answer), err)
	}
}

// overHTTP reaches the server through a gateway, with a stored token.
func overHTTP(ctx context.Context, db *gorm.DB, srv *server.Server, pages console.Config, out io.Writer) {
	tokens := must(auth.Open(ctx, db, auth.Options{}))
	defer tokens.Close(ctx)
	token, secret, err := tokens.Create(ctx, auth.Spec{Subject: "ben", Client: "gateway", Expires: time.Now().AddDate(0, 3, 0)})
	fmt.Fprintln(out, token.Subject, err)

	pages.Authenticate = func(*http.Request) (policy.Caller, error) {
		return policy.Caller{Subject: "alice", Client: "console", Scopes: []string{runtime.ScopeAdmin}}, nil
	}
	mux := srv.Mux(tokens.Authenticate)
	mux.Handle("/admin/agents/", must(console.New(pages)))
	site := httptest.NewServer(mux)
	defer site.Close()
	for _, path := range []string{"/healthz", "/readyz", "/admin/agents/"} {
		response := must(site.Client().Get(site.URL + path))
		response.Body.Close()
		fmt.Fprintln(out, path, response.StatusCode)
	}

	upstream := gateway.Upstream{
		Namespace: "library", URL: site.URL + "/mcp", Header: http.Header{"Authorization": {"Bearer " + secret}},
		Tools: []gateway.Tool{{Name: "aggregate_items", As: "count_items", ReadOnly: true}},
	}
	upstream.Pins = must(gateway.Pin(ctx, upstream))
	gw := must(gateway.Connect(ctx, gateway.Config{Upstreams: []gateway.Upstream{upstream}, Logger: quiet}))
	defer gw.Close()
	front := must(server.New(server.Config{Name: "front", Tools: gw.Tools(), Logger: quiet}))
	answer, err := front.Invoke(ctx, runtime.Call{Caller: policy.Caller{Subject: "zoe"}, Tool: "library__count_items"})
	var result struct {
		StructuredContent struct{ Rows []map[string]int }
	}
	fmt.Fprintln(out, err, json.Unmarshal(answer, &result), result, len(gw.Problems()))
}

func commands(ctx context.Context, db *gorm.DB, others v1.Policies, out io.Writer) {
	root := &cobra.Command{Use: "library"}
	root.AddCommand(cli.Command(cli.App{
		Name: "library", Logger: quiet,
		Open: func(_ context.Context, options []runtime.Option) (cli.Backend, error) {
			all, err := v1.Tools(db, Rules{others}, options...)
			return cli.Backend{DB: db, Tools: all}, err
		},
	}))
	root.SetOut(out)
	root.SetErr(io.Discard)
	root.SetArgs(strings.Fields("mcp call list_members --as alice --client editor filter.standing=guest fields=handle --json"))
	err := root.ExecuteContext(ctx)
	fmt.Fprintln(out, err)
}
