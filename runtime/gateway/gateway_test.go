package gateway_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/gateway"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/server"
)

func TestOnlyListedToolsAreOfferedAndTheyWrite(t *testing.T) {
	t.Parallel()
	tools := []gateway.Tool{{Name: "get_ticket"}, {Name: "echo", As: "repeat", ReadOnly: true, Description: "Ours."}}
	overBoth(t, tools, func(t *testing.T, upstream gateway.Upstream) {
		var got []string
		for _, tool := range connect(t, upstream).Tools() {
			got = append(got, fmt.Sprint(tool.Namespace, " ", tool.Name, " ", tool.ReadOnly, " ", tool.Description))
		}
		if got := strings.Join(got, "; "); got != "up up__get_ticket false Get one ticket.; up up__repeat true Ours." {
			t.Error(got)
		}
	})
}

func TestResultsStayExact(t *testing.T) {
	t.Parallel()
	overBoth(t, reads("echo", "picture", "get_ticket"), func(t *testing.T, upstream gateway.Upstream) {
		r := connect(t, upstream)
		const exact = `{"id":9007199254740993,"amount":1234567890123456.7890}`
		r.expect("echo", exact, `"structuredContent":`+exact)
		r.expect("get_ticket", `{"id":"9007199254740993"}`, `{"id":"9007199254740993","reader":"gateway"}`)
		r.expect("get_ticket", `{}`, `"text":"id is required"}],"isError":true`)
		r.expect("echo", `[1]`, "error: the arguments must be a JSON object")
		if got := r.call("picture", ""); got != picture {
			t.Errorf("got %s", got)
		}

		front := must(server.New(server.Config{Name: "front", Catalog: r.Tools()}))
		batch := `{"calls":[{"id":"a","name":"up__echo","arguments":` + exact + `},{"name":"up__get_ticket","arguments":{"id":{"$ref":"a.id"}}}]}`
		result := must(front.Invoke(t.Context(), runtime.Call{Caller: alice, Tool: "execute_tools", Arguments: json.RawMessage(batch)}))
		contains(t, string(result), `{"id":"9007199254740993","reader":"gateway"}`)
	})
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	overBoth(t, reads("echo"), func(t *testing.T, upstream gateway.Upstream) {
		upstream.Recheck = time.Millisecond
		r := connect(t, upstream)
		var group sync.WaitGroup
		for i := range 16 {
			group.Go(func() {
				for j := range 5 {
					args := fmt.Sprintf(`{"n":"%d.%d"}`, i, j)
					r.expect("echo", args, args)
				}
			})
		}
		group.Wait()
	})
}

func TestCallersAreCheckedAndNeverPassedOn(t *testing.T) {
	t.Parallel()
	var seen rig
	inner := helpdesk("").Handler(bearer)
	upstream, _ := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = seen.Write(must(httputil.DumpRequest(r, true)))
		inner.ServeHTTP(w, r)
	}), gateway.Tool{Name: "echo", Requires: []string{"MARK-b"}})
	upstream.Requires, upstream.Visible = []string{"MARK-a"}, func(c policy.Caller) bool { return c.Client != "" }
	tool := connect(t, upstream).tool("echo")

	both := []string{"MARK-a", "MARK-b"}
	for _, c := range []struct {
		caller policy.Caller
		want   error
	}{
		{policy.Caller{Client: "c", Scopes: both}, runtime.ErrForbidden},
		{policy.Caller{Subject: "s", Client: "c", Scopes: both[:1]}, core.ErrUnknownTool},
		{policy.Caller{Subject: "s", Client: "c", Scopes: both[1:]}, core.ErrUnknownTool},
		{policy.Caller{Subject: "s", Scopes: both}, core.ErrUnknownTool},
		{policy.Caller{Subject: "MARK", Client: "MARK", TokenID: "MARK", Scopes: both}, nil},
	} {
		if _, err := tool.Call(t.Context(), c.caller, nil); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v, want %v", c.caller, err, c.want)
		}
	}
	if got := seen.logged(); strings.Count(got, `"tools/call"`) != 1 || strings.Contains(got, "MARK") {
		t.Errorf("the upstream saw:\n%s", got)
	}
}

func TestProcessLifetime(t *testing.T) {
	t.Setenv("DATABASE_PASSWORD", "ours")
	r := connect(t, overStdio("helpdesk", gateway.Tool{Name: "process", ReadOnly: true}, gateway.Tool{Name: "exit"}))
	pid := func() int {
		var result struct{ StructuredContent struct{ PID int } }
		got := r.call("process", "")
		if json.Unmarshal([]byte(got), &result) != nil || strings.Contains(got, "DATABASE_PASSWORD") || !strings.Contains(got, "PATH=") {
			t.Fatalf("got %s", got)
		}
		return result.StructuredContent.PID
	}
	first := pid()
	r.expect("exit", "", "the call may have taken effect")
	second := pid()
	if first == second {
		t.Error("the process was not replaced")
	}
	r.Close()
	if process, err := os.FindProcess(second); err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Error("the process outlived the gateway")
	}
	r.expect("process", "", "is unavailable")
}

func TestLimits(t *testing.T) {
	tools := append(reads("wait", "echo"), gateway.Tool{Name: "wait", As: "write"})
	overBoth(t, tools, func(t *testing.T, upstream gateway.Upstream) {
		upstream.ResultBytes = 1000
		r := connect(t, upstream)
		r.expect("echo", `{"a":"`+strings.Repeat("a", 600)+`"}`, "over the limit of 1000 bytes; ask for less")
		r.expect("echo", `{"a":"`+strings.Repeat("a", 30000)+`"}`, "over the limit of 1000 bytes")
		r.expect("echo", `{"a":1}`, `{"a":1}`)

		upstream.Deadline = 300 * time.Millisecond
		r = connect(t, upstream)
		r.expect("write", "", "did not answer in time; the call may have taken effect")
		r.expect("wait", "", runtime.ErrDeadline.Error())
		r.eventually("echo", `{"a":1}`, `{"a":1}`)
	})
}

func TestSlowUpstreamShedsLoadAndSeesCancellation(t *testing.T) {
	t.Parallel()
	arrived, ended := make(chan struct{}), make(chan struct{})
	upstream, _ := overHTTP(t, scripted(listOf("wait"), func(_ http.ResponseWriter, r *http.Request, _ string) string {
		close(arrived)
		<-r.Context().Done()
		close(ended)
		return ""
	}), reads("wait")...)
	upstream.MaxConcurrent = 1
	r := connect(t, upstream)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-arrived
		r.expect("wait", "", core.ErrOverloaded.Error())
		cancel()
	}()
	if _, err := r.tool("wait").Call(ctx, alice, nil); !errors.Is(err, core.ErrCanceled) {
		t.Errorf("got %v", err)
	}
	<-ended
}

// legacy is a go-sdk server with sessions, which it forgets when it is replaced.
func legacy(stateless bool, ran *int) http.Handler {
	s := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"a", "b", "write"} {
		schema := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
		s.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			*ran++
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done " + r.Extra.Header.Get("Mcp-Param-Region")}}}, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: stateless})
}

func TestAnExpiredSessionIsReplacedUnseen(t *testing.T) {
	t.Parallel()
	ran := 0
	upstream, site := overHTTP(t, legacy(false, &ran), gateway.Tool{Name: "write"})
	r := connect(t, upstream)
	r.expect("write", "", "done")
	site.set(legacy(false, &ran))
	r.expect("write", "", "done")
	if ran != 2 {
		t.Errorf("two calls ran %d times", ran)
	}
}

func TestArgumentsAreCopiedIntoHeaders(t *testing.T) {
	t.Parallel()
	upstream, _ := overHTTP(t, legacy(true, new(int)), gateway.Tool{Name: "write"})
	connect(t, upstream).expect("write", `{"region":"eu"}`, "done eu")
}

func TestInvalidConfigurations(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*gateway.Upstream){
		"its Namespace needs":       func(u *gateway.Upstream) { u.Namespace = "" },
		"another upstream has":      func(u *gateway.Upstream) { u.Namespace = "first" },
		"either a URL or a Command": func(u *gateway.Upstream) { u.Command = nil },
		"must begin with http://":   func(u *gateway.Upstream) { u.Command, u.URL = nil, "mcp" },
		"go with a URL":             func(u *gateway.Upstream) { u.Header = http.Header{} },
		"negative limit":            func(u *gateway.Upstream) { u.Deadline = -1 },
		"lists no Tools":            func(u *gateway.Upstream) { u.Tools = nil },
		`tool "a/b" needs`:          func(u *gateway.Upstream) { u.Tools = reads("a/b") },
		`two tools would be named`:  func(u *gateway.Upstream) { u.Tools = reads("a", "a") },
		"not what Pin returned":     func(u *gateway.Upstream) { u.Pins = []byte{} },
		"have version 2":            func(u *gateway.Upstream) { u.Pins = []byte(`{"version":2}`) },
		`Pin again for tool "echo"`: func(u *gateway.Upstream) { u.Pins = []byte(`{"version":1,"tools":[]}`) },
	} {
		first, second := overStdio("helpdesk", reads("echo")...), overStdio("helpdesk", reads("echo")...)
		first.Namespace = "first"
		change(&second)
		_, err := gateway.Connect(t.Context(), gateway.Config{Upstreams: []gateway.Upstream{first, second}})
		contains(t, fmt.Sprint(err), want)
	}
}
