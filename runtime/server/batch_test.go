package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

type outcome struct {
	ID, Name, Error, Omitted string
	Result                   json.RawMessage
	TruncatedSources         []string `json:"truncated_sources"`
}

func callsOf(calls ...string) string { return `{"calls":[` + strings.Join(calls, ",") + `]}` }

func repeatedCalls(name string, n int) string {
	return callsOf(slices.Repeat([]string{`{"name":"` + name + `"}`}, n)...)
}

func outcomes(t *testing.T, result string) []outcome {
	t.Helper()
	return decode[struct{ Results []outcome }](t, result).Results
}

func execute(t *testing.T, srv *server.Server, calls ...string) []outcome {
	t.Helper()
	return outcomes(t, mustInvoke(t, srv, alice, "execute_tools", callsOf(calls...)))
}

func TestChainedBatch(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{
		Tools: []runtime.Tool{echo("hot")},
		Catalog: []runtime.Tool{
			fixed("orders", `{"rows":[{"id":`+big+`,"customer_id":4},{"id":2,"customer_id":5}],"truncated":true}`),
			withSchema(echo("strict"), `{"type":"object","properties":{"id":{"type":"integer"}}}`),
		},
	})
	onBothPaths(t, srv, func(t *testing.T, handler http.Handler, version string) {
		body := toolCall(version, "execute_tools", callsOf(
			`{"id":"a","name":"orders"}`,
			`{"id":"b","name":"hot","arguments":{"in":{"$ref":"a.rows[*].customer_id"}}}`,
			`{"id":"c","name":"strict","arguments":"{\"id\":{\"$ref\":\"a.rows[0].id\"}}"}`,
			`{"name":"hot","arguments":{"$ref":"c"}}`,
		)).to(handler).Body.String()
		result := decode[struct {
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
		}](t, string(decode[answer](t, body).Result))
		sameJSON(t, result.Content[0].Text, string(result.StructuredContent))
		equal(t, outcomes(t, result.Content[0].Text)[1:], []outcome{
			{ID: "b", Name: "hot", Result: []byte(`{"in":[4,5]}`), TruncatedSources: []string{"a"}},
			{ID: "c", Name: "strict", Result: []byte(`{"id":` + big + `}`), TruncatedSources: []string{"a"}},
			{ID: "4", Name: "hot", Result: []byte(`{"id":` + big + `}`), TruncatedSources: []string{"a"}},
		})
		equal(t, w.trail(), []string{
			"alice execute_tools orders ok", "alice execute_tools hot ok", "alice execute_tools strict ok",
			"alice execute_tools hot ok", "alice http execute_tools ok",
		})
	})
}

func TestBatchIsReadAsMeant(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{echo("echo")}})
	const call = `{"id":7,"name":"echo","arguments":"{\"n\":` + big + `}"}`
	for _, args := range []string{callsOf(call), `{"calls":` + call + `}`, fmt.Sprintf(`{"calls":%q}`, "["+call+"]"), callsOf(fmt.Sprintf("%q", call))} {
		equal(t, mustInvoke(t, srv, alice, "execute_tools", args), `{"results":[{"id":"7","name":"echo","result":{"n":`+big+`}}]}`)
	}
}

func TestFailureSkipsOnlyItsDependents(t *testing.T) {
	t.Parallel()
	ran := 0
	count := tool("count", func(context.Context, json.RawMessage) (json.RawMessage, error) {
		ran++
		return json.Marshal(map[string]int{"n": ran})
	})
	save := writing(count)
	save.Name = "save"
	srv, w := start(t, server.Config{Catalog: []runtime.Tool{
		count, save, failing("broken", errors.New(`value "MARKER"`)), whole("mute", `{"content":[],"isError":true}`),
		tool("panics", func(context.Context, json.RawMessage) (json.RawMessage, error) { panic("x") }),
	}})
	var calls, wants []string
	for _, test := range [][2]string{
		{`{"id":"a","name":"count"}`, `{"n":1}`},
		{`{"id":"b","name":"broken"}`, "internal error; reference"},
		{`{"id":"c","name":"count","arguments":{"v":{"$ref":"b.n"}}}`, `skipped, because call "b" failed`},
		{`{"name":"count","arguments":{"v":{"$ref":"c.n"}}}`, `skipped, because call "c" failed`},
		{`{"name":"count","arguments":{"v":{"$ref":"z.n"}}}`, "has not run yet"},
		{`{"name":"count","arguments":{"v":"{{a.n}}"}}`, `write {"$ref": "a.n"}`},
		{`{"name":"count","arguments":7}`, "must be a JSON object"},
		{`{"name":"save"}`, "runs only read-only tools; call invoke_tool"},
		{`{"name":"invoke_tool","arguments":{"name":"save"}}`, "cannot run inside execute_tools"},
		{`{"name":"execute_tools","arguments":{"calls":[{"name":"count"}]}}`, "cannot run inside execute_tools"},
		{`{"name":"cuont"}`, `did you mean "count"?`},
		{`{"name":"panics"}`, "internal error; reference"},
		{`{"name":"mute"}`, "gave no reason"},
		{`{"name":"describe_tool","arguments":{"name":"save"}}`, `"read_only":false`},
		{`{"id":"z","name":"count","arguments":{"v":{"$ref":"a.n"}}}`, `{"n":2}`},
	} {
		calls, wants = append(calls, test[0]), append(wants, test[1])
	}
	got := execute(t, srv, calls...)
	for i, want := range wants {
		contains(t, got[i].Error+string(got[i].Result), want)
		lacks(t, got[i].Error, "MARKER")
	}
	equal(t, ran, 2)
	equal(t, len(w.drain()), len(calls)+1)
	equal(t, w.spent["/t-alice"], len(calls))
}

func TestBatchOf25Counts25(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Catalog: []runtime.Tool{echo("echo")}, MaxConcurrent: 1})
	w.allowance = 45
	lacks(t, mustInvoke(t, srv, alice, "execute_tools", repeatedCalls("echo", 25)), "error")
	equal(t, w.spent["/t-alice"], 25)
	for i, call := range outcomes(t, mustInvoke(t, srv, alice, "execute_tools", repeatedCalls("echo", 25))) {
		equal(t, call.Error == "rate limit reached; retry in 7 s", i >= 20)
	}
	equal(t, len(w.drain()), 52)
}

func TestBatchSharesOneDeadline(t *testing.T) {
	g := newGate()
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{g.tool(), echo("echo")}, Limits: runtime.Limits{Deadline: 300 * time.Millisecond}})
	got := execute(t, srv, `{"name":"echo"}`, `{"name":"wait"}`, `{"name":"wait"}`)
	equal(t, []string{string(got[0].Result), got[1].Error, got[2].Error}, []string{"{}", string(runtime.ErrDeadline), string(runtime.ErrDeadline)})
	equal(t, len(g.started), 1)
}

// sized returns a tool whose result, or error, is as long as its arguments ask.
func sized() runtime.Tool {
	return tool("sized", func(_ context.Context, args json.RawMessage) (json.RawMessage, error) {
		var want struct{ Result, Error int }
		if err := json.Unmarshal(args, &want); err != nil || want.Error > 0 {
			return nil, runtime.PublicError(strings.Repeat(`"`, want.Error))
		}
		return []byte(`{"id":7,"text":"` + strings.Repeat("<", want.Result) + `"}`), nil
	})
}

func TestResultsThatFitAreKept(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{sized(), echo("echo")}, Limits: runtime.Limits{ResultBytes: 1000}})
	got := execute(t, srv, `{"name":"sized","arguments":{"result":500}}`, `{"id":"b","name":"sized","arguments":{"result":500}}`,
		`{"name":"echo","arguments":{"v":{"$ref":"b.id"}}}`)
	equal(t, len(got[0].Result) > 500 && got[1].Result == nil, true)
	contains(t, got[1].Omitted, "too large for this batch")
	equal(t, string(got[2].Result), `{"v":7}`)
}

func TestResultThatFillsTheLimitFitsABatchOfOne(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{sized()}, Limits: runtime.Limits{ResultBytes: 1000}})
	equal(t, len(execute(t, srv, `{"name":"sized","arguments":{"result":982}}`)[0].Result), 1000)
	contains(t, execute(t, srv, `{"name":"sized","arguments":{"result":983}}`)[0].Error, "over the limit")
}

func TestBatchNeverPassesTheResultSize(t *testing.T) {
	t.Parallel()
	const limit = 5000
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{sized()}, Limits: runtime.Limits{ResultBytes: limit}})
	random, omitted := rand.New(rand.NewPCG(6, 6)), 0
	for range 200 {
		calls, sizes := make([]string, 2+random.IntN(24)), []int{}
		for i := range calls {
			sizes = append(sizes, random.IntN(1<<random.IntN(13)))
			calls[i] = fmt.Sprintf(`{"name":"sized","arguments":{%q:%d}}`, []string{"result", "result", "error"}[random.IntN(3)], sizes[i])
		}
		out := mustInvoke(t, srv, alice, "execute_tools", callsOf(calls...))
		got := outcomes(t, out)
		equal(t, len(out) <= limit && len(got) == len(calls), true)
		for i, call := range got {
			if kinds := slices.DeleteFunc([]string{string(call.Result), call.Error, call.Omitted}, func(s string) bool { return s == "" }); len(kinds) != 1 {
				t.Fatalf("%+v is not one of a result, an error and an omission", call)
			}
			if call.Omitted != "" {
				omitted++
				equal(t, len(out)-len(call.Omitted)+sizes[i]+len(`{"id":7,"text":""}`) > limit, true)
			}
		}
	}
	equal(t, omitted > 20, true)
}

func TestProxiedResultsInABatch(t *testing.T) {
	t.Parallel()
	const image = `{"type":"image","data":"AAAA","mimeType":"image/png"}`
	srv, _ := start(t, server.Config{Limits: runtime.Limits{ResultBytes: 1000}, Catalog: []runtime.Tool{
		whole("picture", `{"content":[{"type":"text","text":"A cat."},`+image+`]}`),
		whole("poster", `{"content":[{"type":"image","data":"`+strings.Repeat("A", 900)+`"}]}`),
		whole("textual", `{"content":[{"type":"text","text":"{\"id\": `+big+`}"}]}`),
		whole("refused", `{"content":[{"type":"text","text":"no"}],"isError":true}`),
	}})
	onBothPaths(t, srv, func(t *testing.T, handler http.Handler, version string) {
		calls := callsOf(`{"name":"picture"}`, `{"name":"poster"}`, `{"name":"textual"}`, `{"name":"refused"}`, `{"name":"picture"}`)
		result := decode[struct {
			Content           []json.RawMessage
			StructuredContent struct{ Results []json.RawMessage }
		}](t, string(decode[answer](t, toolCall(version, "execute_tools", calls).to(handler).Body.String()).Result))
		equal(t, result.Content[1:], []json.RawMessage{[]byte(image), []byte(image)})
		for i, want := range []string{`"result":"A cat.","attachments":[1]`, `"omitted"`, `"result":{"id":` + big + `}`, `"error":"no"`, `"attachments":[2]`} {
			contains(t, string(result.StructuredContent.Results[i]), want)
		}
	})
}

func TestBatchReportIsTheSumOfItsCalls(t *testing.T) {
	t.Parallel()
	audited, w := start(t, server.Config{Catalog: []runtime.Tool{counting("count")}})
	bare, err := server.New(server.Config{Name: "bare", Catalog: []runtime.Tool{counting("count")}})
	equal(t, err, nil)
	for _, srv := range []*server.Server{audited, bare} {
		var report percall.Report
		_, err := srv.Invoke(percall.WithReport(t.Context(), &report), runtime.Call{Caller: alice, Tool: "execute_tools", Arguments: []byte(repeatedCalls("count", 2)), Actor: "root"})
		equal(t, err, nil)
		equal(t, report, percall.Report{Returned: 6, Refused: 4, Lookup: true})
	}
	// Summed over the audit trail, each row counts once.
	var trail []string
	for _, e := range w.drain() {
		trail = append(trail, fmt.Sprint(e.Tool, " ", e.Actor, " ", e.Returned, e.Lookup))
	}
	equal(t, trail, []string{"count root 3 true", "count root 3 true", "execute_tools root 0 false"})
}
