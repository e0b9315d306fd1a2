package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/server"
)

func withSchema(t runtime.Tool, schema string) runtime.Tool {
	t.InputSchema = json.RawMessage(schema)
	return t
}

func TestNewReportsEveryProblem(t *testing.T) {
	t.Parallel()
	_, err := server.New(server.Config{
		Tools: []runtime.Tool{echo("twice"), echo("search_tools"), echo("has space"), {Name: "idle"}, echo("Fine-name.v2")},
		Catalog: []runtime.Tool{
			echo("twice"),
			withSchema(echo("array"), `{"type":"array"}`),
			withSchema(echo("broken"), `{"type":`),
			withSchema(echo("pattern"), `{"type":"object","properties":{"a":{"pattern":"("}}}`),
			withSchema(echo("dangling"), `{"type":"object","properties":{"a":{"$ref":"#/$defs/none"}}}`),
		},
		HashKey:        []byte("short"),
		Limits:         runtime.Limits{Deadline: -1},
		AllowedHosts:   []string{"https://a.example"},
		AllowedOrigins: []string{"a.example"},
		TrustedProxies: []string{"proxy"},
	})
	contains(t, fmt.Sprint(err), "Config.Name", "HashKey", "negative", `"twice": duplicate`, `"search_tools": the name is reserved`,
		`"has space"`, `"idle": its Call is nil`, `"array": InputSchema`, `"broken": InputSchema`, `"pattern": InputSchema`,
		`"dangling": InputSchema`, "allowed host", "allowed origin", "trusted proxy")
	lacks(t, fmt.Sprint(err), "Fine-name")
}

func TestEachOutcomeIsAuditedOnce(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Tools: []runtime.Tool{
		echo("echo"), failing("denied", runtime.ErrForbidden), failing("broken", errors.New(`bad value "MARKER"`)), forAdmins(echo("hidden")),
	}})
	w.allowance = 5
	for _, call := range [][2]string{{"echo", `{"a":"MARKER"}`}, {"denied", ""}, {"broken", ""}, {"echo", "[1]"}, {"hidden", ""}} {
		_, _ = invoke(t, srv, alice, call[0], call[1])
	}
	_, err := invoke(t, srv, alice, "echo", "")
	equal(t, fmt.Sprint(err), "rate limit reached; retry in 7 s")
	lacks(t, fmt.Sprintf("%+v", w.events)+w.logged(), "MARKER")
	contains(t, w.logged(), "reference="+w.events[2].Reference+" ")
	equal(t, w.trail(), []string{
		"alice cli echo ok", "alice cli denied forbidden", "alice cli broken error",
		"alice cli echo invalid", "alice cli hidden unknown", "alice cli echo throttled",
	})
}

func TestRateLimitKeys(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}})
	for _, caller := range []policy.Caller{
		{Subject: "a", TokenID: "t1"}, {Subject: "b", TokenID: "t1"}, {Subject: "a", TokenID: "t2", Tier: core.TierTrusted},
		{Subject: "a", Client: "one"}, {Subject: "a", Client: "another"}, {Subject: "a", TokenID: "t3", SharedLimit: true}, {Subject: "t1"},
	} {
		mustInvoke(t, srv, caller, "echo", "")
	}
	equal(t, w.spent, map[string]int{"/t1": 2, "trusted/t2": 1, "/subject:a": 3, "/subject:t1": 1})
}

func TestUnknownNameIsStorable(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{})
	_, err := invoke(t, srv, alice, "x\x00"+strings.Repeat("€", 5000), "")
	equal(t, errors.Is(err, core.ErrUnknownTool) && len(err.Error()) < 200, true)
	equal(t, w.events[0].Tool, "x"+strings.Repeat("€", 20))
}

func TestCallerWithoutSubjectSeesNothing(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}, Catalog: []runtime.Tool{echo("rest")}})
	for _, name := range []string{"echo", "rest", "search_tools", "execute_tools"} {
		_, err := invoke(t, srv, policy.Caller{}, name, "")
		equal(t, fmt.Sprint(err), fmt.Sprintf("unknown tool %q", name))
	}
	contains(t, string(srv.Advertised(policy.Caller{})), `"tools":[]`)
}

func TestArgumentsHash(t *testing.T) {
	t.Parallel()
	hash := func(key, args string) string {
		srv, w := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}, HashKey: []byte(key)})
		mustInvoke(t, srv, alice, "echo", args)
		return w.events[0].ArgumentsHash
	}
	const key, args = "0123456789abcdef", `{"a":[1,{"x":1,"y":2}],"b":"c"}`
	equal(t, hash(key, `{ "b": "c", "a": [1, {"y": 2, "x": 1}] }`), hash(key, args))
	equal(t, hash(key, ""), hash(key, "{}"))
	distinct := map[string]bool{}
	for _, h := range []string{hash(key, args), hash(key, `{"a":[{"x":1,"y":2},1],"b":"c"}`), hash(key+"!", args), hash("", args), hash("", args)} {
		distinct[h] = true
	}
	equal(t, len(distinct), 5)
}

func TestValidation(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","properties":{"id":{"type":"integer"},"n":{"type":"number","maximum":9007199254740992}},"required":["id"],"additionalProperties":false}`
	lenient := withSchema(echo("lenient"), schema)
	lenient.ChecksArguments = true
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{withSchema(echo("strict"), schema), lenient}, Limits: runtime.Limits{RequestBytes: 5000}})

	for _, args := range []string{`{"id":` + big + `}`, `{"id":18446744073709551615,"n":0.10}`} {
		equal(t, mustInvoke(t, srv, alice, "strict", args), args)
	}
	equal(t, mustInvoke(t, srv, alice, "strict", `"{\"id\":1}"`), `{"id":1}`)
	equal(t, mustInvoke(t, srv, alice, "lenient", `{"id":"1"}`), `{"id":"1"}`)
	deep := `{"id":` + strings.Repeat("[", 32) + strings.Repeat("]", 32) + `}`
	for args, want := range map[string]string{
		``:                         `missing properties: ["id"]`,
		`{"id":"1"}`:               `in id: type: 1 has type "string", want "integer"`,
		`{"id":1.5}`:               `want "integer"`,
		`{"id":1,"n":` + big + `}`: "maximum",
		`{"id":1e999999999}`:       "out of range",
		`{"id":1,"other":1}`:       `["other"]`,
		`{"id":1}}`:                "must be a JSON object",
		`7`:                        "must be a JSON object",
		deep:                       "deeper than 32",
		fmt.Sprintf("%q", deep):    "deeper than 32",
		`{"id":"` + strings.Repeat("x", 3000) + `"}`: "xx…",
		`{"id":"` + strings.Repeat("x", 5000) + `"}`: "larger than 5000 bytes",
	} {
		_, err := invoke(t, srv, alice, "strict", args)
		equal(t, trail.OutcomeOf(err), runtime.OutcomeInvalid)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestResultSize(t *testing.T) {
	t.Parallel()
	object := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	copied := fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, object(100), object(100))
	srv, _ := start(t, server.Config{Limits: runtime.Limits{ResultBytes: 100}, Tools: []runtime.Tool{
		fixed("fits", object(100)), whole("proxied", copied), fixed("over", object(101)), writing(fixed("wrote", object(101))),
		whole("image", `{"content":[{"type":"image","data":"`+strings.Repeat("A", 100)+`"}]}`),
	}})
	equal(t, mustInvoke(t, srv, alice, "fits", ""), object(100))
	equal(t, mustInvoke(t, srv, alice, "proxied", ""), copied)
	for name, want := range map[string]string{"over": "101 bytes is over the limit of 100; ask for less", "wrote": "do not repeat it", "image": "over the limit"} {
		_, err := invoke(t, srv, alice, name, "")
		contains(t, fmt.Sprint(err), want)
	}
}

func TestDeadline(t *testing.T) {
	srv, w := start(t, server.Config{Tools: []runtime.Tool{newGate().tool()}, Limits: runtime.Limits{Deadline: 10 * time.Millisecond}})
	_, err := invoke(t, srv, alice, "wait", "")
	equal[error](t, err, runtime.ErrDeadline)
	equal(t, w.trail(), []string{"alice cli wait timeout"})
}

func TestLoadIsShed(t *testing.T) {
	t.Parallel()
	g := newGate()
	srv, w := start(t, server.Config{Tools: []runtime.Tool{g.tool(), echo("echo")}, MaxConcurrent: 2})
	done := make(chan error)
	for range 2 {
		go func() {
			_, err := invoke(t, srv, alice, "wait", "")
			done <- err
		}()
		receive(t, g.started)
	}
	_, err := invoke(t, srv, alice, "echo", "")
	equal[error](t, err, core.ErrOverloaded)
	equal(t, w.trail(), []string{"alice cli echo overloaded"})
	close(g.open)
	equal(t, errors.Join(receive(t, done), receive(t, done)), nil)
	mustInvoke(t, srv, alice, "echo", "")
}

// counting fills in the report as a generated tool does.
func counting(name string) runtime.Tool {
	return tool(name, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		report := percall.ReportFrom(ctx)
		report.Returned, report.Refused, report.Lookup = 3, 2, true
		if report.Explain {
			report.Statements = append(report.Statements, "SELECT 1")
		}
		return nil, nil
	})
}

func TestAToolThatCannotKeepToAPreviewDoesNotRun(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{writing(echo("wipe"))}})
	_, err := srv.Invoke(t.Context(), runtime.Call{Caller: alice, Tool: "wipe", Previewed: new([32]byte)})
	equal[error](t, err, runtime.ArgumentError("only a declared write can be tied to a preview"))
}

func TestReportReachesCallerAndEvent(t *testing.T) {
	t.Parallel()
	old := counting("count")
	old.Deprecated = true
	srv, w := start(t, server.Config{Tools: []runtime.Tool{old}})
	report := percall.Report{Explain: true}
	_, err := srv.Invoke(percall.WithReport(t.Context(), &report), runtime.Call{Caller: alice, Tool: "count", Via: "console", Actor: "root"})
	equal(t, err, nil)
	equal(t, report, percall.Report{Returned: 3, Refused: 2, Lookup: true, Explain: true, Statements: []string{"SELECT 1"}})
	got := w.events[0]
	equal(t, got, runtime.Event{
		Time: got.Time, Elapsed: got.Elapsed, ArgumentsHash: got.ArgumentsHash,
		Subject: "alice", Client: "cli", TokenID: "t-alice", Actor: "root", Tool: "count", Via: "console",
		Outcome: runtime.OutcomeOK, Returned: 3, Refused: 2, Records: "*", Lookup: true, Deprecated: true,
	})
}

type spanKey struct{}

// A tracer is an observer that puts the trace's parent in the call's context.
type tracer struct{ ended []runtime.Event }

func (o *tracer) Start(ctx context.Context, event runtime.Event) (context.Context, func(runtime.Event)) {
	return context.WithValue(ctx, spanKey{}, event.TraceParent+" "+event.TraceState), func(e runtime.Event) { o.ended = append(o.ended, e) }
}

func TestObserverContinuesTheTrace(t *testing.T) {
	t.Parallel()
	observer := new(tracer)
	srv, _ := start(t, server.Config{Observer: observer, Tools: []runtime.Tool{
		tool("span", func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
			return json.Marshal(ctx.Value(spanKey{}))
		}),
	}})
	call := rpc(legacy, "tools/call", `"name":"span","_meta":{"traceparent":"00-ab-cd-01","tracestate":"k=v"}`)
	contains(t, call.to(srv.Handler(byName)).Body.String(), `"text":"00-ab-cd-01 k=v"`)
	contains(t, call.to(server.WithoutDirectPath(srv.Handler(byName))).Body.String(), `"text":"00-ab-cd-01 k=v"`)
	equal(t, len(observer.ended), 2)
	equal(t, observer.ended[1].Outcome, runtime.OutcomeOK)
}

type panicky struct{}

func (panicky) Record(context.Context, runtime.Event) { panic("sink") }

func (panicky) Allow(context.Context, string, string) time.Duration { panic("limiter") }

func TestPanicInAHookWithholdsTheResult(t *testing.T) {
	t.Parallel()
	for _, config := range []server.Config{{Auditor: panicky{}}, {Limiter: panicky{}}} {
		config.Name, config.Tools, config.Logger = "test", []runtime.Tool{echo("echo")}, slog.New(slog.DiscardHandler)
		srv, err := server.New(config)
		equal(t, err, nil)
		out, err := invoke(t, srv, alice, "echo", "")
		equal(t, out, "")
		contains(t, fmt.Sprint(err), "internal error; reference")
	}
}
