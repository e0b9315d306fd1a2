package gateway_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentkit/agentkit/runtime/gateway"
	"github.com/agentkit/agentkit/runtime/server"
)

func status(code int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
}

func TestABadUpstreamCostsOnlyItsOwnTools(t *testing.T) {
	good, _ := overHTTP(t, helpdesk("").Handler(bearer), reads("echo")...)
	elsewhere, _ := overHTTP(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	web := func(handler http.Handler) gateway.Upstream {
		upstream, _ := overHTTP(t, handler, reads("echo")...)
		upstream.URL += "/?key=SECRET"
		return upstream
	}
	mute := overStdio("mute", reads("echo")...)
	mute.ConnectTimeout = 200 * time.Millisecond
	bad := map[string]gateway.Upstream{
		"HTTP 401":          web(status(http.StatusUnauthorized)),
		"HTTP 307":          web(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect)),
		"not JSON-RPC":      web(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })),
		"EOF":               web(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })),
		"is malformed":      web(scripted(`{"tools":7}`, nil)),
		"over 1000 pages":   web(scripted(`{"tools":[],"nextCursor":"again"}`, nil)),
		"deadline exceeded": mute,
		"connecting":        overStdio("noise", reads("echo")...),
		"absent":            {Command: []string{filepath.Join(t.TempDir(), "absent")}, Tools: reads("echo")},
	}
	upstreams, wants := []gateway.Upstream{good}, []string{}
	for want, upstream := range bad {
		upstream.Namespace = fmt.Sprint("bad", len(wants))
		upstreams, wants = append(upstreams, upstream), append(wants, want)
	}
	r := connect(t, upstreams...)
	r.expect("echo", `{"a":1}`, `{"a":1}`)
	if len(r.Tools()) != 1 || len(r.Problems()) != len(bad) || strings.Count(r.logged(), "upstream is unavailable") != len(bad) {
		t.Fatalf("%d tools; problems %v; log %s", len(r.Tools()), r.Problems(), r.logged())
	}
	for i, problem := range r.Problems() {
		contains(t, problem.Error(), wants[i])
	}
	if strings.Contains(fmt.Sprint(r.Problems(), r.logged()), "SECRET") {
		t.Errorf("the URL's key was shown: %v", r.Problems())
	}
}

func TestConnectEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	mute := overStdio("mute", reads("echo")...)
	mute.ConnectTimeout = time.Hour
	if _, err := gateway.Connect(ctx, gateway.Config{Upstreams: []gateway.Upstream{mute}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestABadDefinitionCostsOnlyItself(t *testing.T) {
	t.Parallel()
	const object = `"inputSchema":{"type":"object"}`
	list := `{"tools":[null, 7,
		{"name":"good","inputSchema":{"type":"object","properties":{"a":{"pattern":"(?!x)","maximum":9007199254740993}}},"outputSchema":{"type":"object","$ref":"#/nowhere"},"annotations":3},
		{"name":"twice",` + object + `}, {"name":"twice",` + object + `},
		{"name":"number","description":3,` + object + `},
		{"name":"huge","description":"` + strings.Repeat("a", 200_000) + `",` + object + `},
		{"name":"none"}, {"name":"array","inputSchema":{"type":"array"}},
		{"name":"case","inputSchema":{"type":"object","Type":"array"}},
		{"name":"property","inputSchema":{"type":"object","properties":{"a":3}}}]}`
	upstream, _ := overHTTP(t, scripted(list, nil), reads("good", "god", "twice", "number", "huge", "none", "array", "case", "property")...)
	r := connect(t, upstream)
	if len(r.Tools()) != 1 || len(r.Problems()) != 8 || r.tool("good").OutputSchema != nil {
		t.Fatalf("%d tools; problems %v", len(r.Tools()), r.Problems())
	}
	contains(t, string(r.tool("good").InputSchema), "9007199254740993")
	contains(t, r.Problems()[0].Error(), `upstream "up": tool "god": it is not in the list; did you mean "good"?`)
}

func TestABadAnswerCostsOnlyItsCall(t *testing.T) {
	t.Parallel()
	const internal = "error: internal error; reference"
	cases := map[string]struct {
		status          int
		media, body     string
		endless, answer string
	}{
		"ok":       {body: answer(`{"content":[{"type":"hologram"}],"_meta":{"a":1}}`), answer: `{"content":[{"type":"hologram"}]}`},
		"only":     {body: answer(`{"structuredContent":{"a":1}}`), answer: `{"content":[],"structuredContent":{"a":1}}`},
		"stream":   {media: "text/event-stream", body: "data: " + answer(`{"content":[]}`) + "\n\n", answer: `{"content":[]}`},
		"cut":      {body: `{"jsonrpc":"2.0","id":ID,"res`, answer: internal},
		"silent":   {media: "text/event-stream", answer: internal},
		"null":     {body: answer(`null`), answer: internal},
		"block":    {body: answer(`{"content":[3]}`), answer: internal},
		"error":    {body: `{"jsonrpc":"2.0","id":ID,"error":{"code":-32603,"message":"db.internal is down"}}`, answer: internal},
		"invalid":  {body: `{"jsonrpc":"2.0","id":ID,"error":{"code":-32602,"message":"a is required"}}`, answer: "error: the up server refused the arguments: a is required"},
		"input":    {body: answer(`{"resultType":"input_required","inputRequests":{}}`), answer: "error: this tool asked for further input"},
		"endless":  {body: `{"jsonrpc":"2.0","id":ID,"result":"`, endless: "a", answer: "error: the call ran, but its result is over the limit"},
		"chatter":  {media: "text/event-stream", endless: ": still here\n\n", answer: "error: the call ran, but its result is over the limit"},
		"http_400": {status: 400, answer: internal}, "http_401": {status: 401, answer: internal}, "http_403": {status: 403, answer: internal},
		"http_404": {status: 404, answer: internal}, "http_413": {status: 413, answer: internal}, "http_503": {status: 503, answer: internal},
	}
	var tools []gateway.Tool
	var names []string
	for name := range cases {
		tools, names = append(tools, gateway.Tool{Name: name}), append(names, name)
	}
	var calls atomic.Int32
	upstream, _ := overHTTP(t, scripted(listOf(names...), func(w http.ResponseWriter, _ *http.Request, tool string) string {
		calls.Add(1)
		c := cases[tool]
		if c.media != "" {
			w.Header().Set("Content-Type", c.media)
		}
		w.WriteHeader(max(c.status, http.StatusOK))
		for err := error(nil); c.endless != "" && err == nil; {
			_, err = fmt.Fprint(w, strings.Repeat(c.endless, 1000))
		}
		return c.body
	}), tools...)
	upstream.ResultBytes = 1000
	r := connect(t, upstream)
	for name, c := range cases {
		if got := r.call(name, ""); !strings.HasPrefix(got, c.answer) || strings.Contains(got, "db.internal") {
			t.Errorf("%s: got %s, want %s", name, got, c.answer)
		}
		r.expect("ok", "", "hologram")
	}
	if got, want := int(calls.Load()), 2*len(cases); got != want {
		t.Errorf("%d calls of tools that write reached the upstream %d times", want, got)
	}
}

func TestAnUpstreamsErrorTextStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	upstream, _ := overHTTP(t, scripted(listOf("read", "write"), func(w http.ResponseWriter, _ *http.Request, tool string) string {
		if tool == "write" {
			w.WriteHeader(http.StatusBadRequest)
		}
		return `{"jsonrpc":"2.0","id":ID,"error":{"code":-32603,"message":"no customer ann@example.com"}}`
	}), gateway.Tool{Name: "read", ReadOnly: true}, gateway.Tool{Name: "write"})
	r := connect(t, upstream)
	r.expect("read", `{"email":"ann@example.com"}`, "internal error; reference")
	r.expect("write", `{"email":"ann@example.com"}`, "may have taken effect")
	if log := r.logged(); strings.Contains(log, "ann@") || strings.Count(log, "-32603") != 2 {
		t.Errorf("the log is %s", log)
	}
}

func TestAReadIsRepeatedOnce(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	upstream, _ := overHTTP(t, scripted(listOf("read"), func(w http.ResponseWriter, _ *http.Request, _ string) string {
		if calls.Add(1) != 2 {
			w.WriteHeader(http.StatusBadGateway)
		}
		return answer(`{"content":[]}`)
	}), reads("read")...)
	r := connect(t, upstream)
	r.expect("read", "", `{"content":[]}`)
	r.expect("read", "", "error: internal error")
	if calls.Load() != 4 {
		t.Errorf("got %d attempts, want 4", calls.Load())
	}
}

func TestAnUpstreamsOwnMessagesAreHarmless(t *testing.T) {
	t.Parallel()
	var stream strings.Builder
	for i, method := range []string{
		"notifications/elicitation/complete", "notifications/progress", "notifications/message", "notifications/cancelled",
		"notifications/resources/updated", "notifications/prompts/list_changed", "notifications/subscriptions/acknowledged",
		"elicitation/create", "sampling/createMessage", "roots/list", "ping",
	} {
		for _, rest := range []string{"", `,"params":null`, `,"params":[]`, fmt.Sprintf(`,"id":"s%d"`, i)} {
			fmt.Fprintf(&stream, "data: {\"jsonrpc\":\"2.0\",\"method\":%q%s}\n\n", method, rest)
		}
	}
	upstream, _ := overHTTP(t, scripted(listOf("write"), func(w http.ResponseWriter, _ *http.Request, _ string) string {
		w.Header().Set("Content-Type", "text/event-stream")
		return stream.String() + "data: " + answer(`{"content":[]}`) + "\n\n"
	}), gateway.Tool{Name: "write"})
	r := connect(t, upstream)
	for range 3 {
		r.expect("write", "", `{"content":[]}`)
	}
}

// inProcess hands requests to a handler, so that a test can run on a fake clock.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

func TestARefusalIsHeeded(t *testing.T) {
	t.Parallel()
	const busy, mayHaveRun = "the up server is busy, and the call did not run; retry in ", "may have taken effect"
	for _, c := range []struct {
		status                 int
		retryAfter, tool, want string
		pause                  time.Duration
	}{
		{429, "90", "read", busy + "90 s", 90 * time.Second},
		{429, "Sat, 01 Jan 2000 00:02:00 GMT", "write", busy + "120 s", 2 * time.Minute},
		{429, "soon", "write", busy + "1 s", time.Second},
		{429, "99999999999999999999", "write", busy + "3600 s", time.Hour},
		{503, "30", "read", busy + "30 s", 30 * time.Second},
		{503, "30", "write", mayHaveRun, 30 * time.Second}, // a proxy says this of a lost connection too
		{401, "", "write", "; the call did not run", 0},
		{403, "", "read", "internal error; reference", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int32
			working := scripted(listOf("read", "write"), func(http.ResponseWriter, *http.Request, string) string {
				return answer(`{"content":[]}`)
			})
			site := &site{handler: working}
			r := connect(t, gateway.Upstream{
				Namespace: "up", URL: "https://up.example/mcp", Transport: inProcess{site},
				Tools: []gateway.Tool{{Name: "read", ReadOnly: true}, {Name: "write"}},
			})
			site.set(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
			}))
			got := r.call(c.tool, "")
			if !strings.Contains(got, c.want) || c.want != mayHaveRun && strings.Contains(got, mayHaveRun) {
				t.Errorf("%+v: got %s", c, got)
			}
			if c.pause > 0 {
				time.Sleep(c.pause - time.Millisecond)
				r.expect("write", "", busy+"1 s")
				time.Sleep(time.Millisecond)
			}
			if requests.Load() != 1 {
				t.Errorf("%+v: the upstream got %d requests", c, requests.Load())
			}
			site.set(working)
			r.expect(c.tool, "", `{"content":[]}`)
		})
	}
}

func TestAnOutageIsLoggedOnceAndEnds(t *testing.T) {
	t.Parallel()
	working := helpdesk("").Handler(bearer)
	upstream, site := overHTTP(t, working, reads("echo")...)
	r := connect(t, upstream)
	var requests atomic.Int32
	site.set(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	for range 100 {
		r.expect("echo", "", "the up server is unavailable, and the call did not run")
	}
	if requests.Load() >= 100 || len(r.Problems()) != 1 {
		t.Errorf("100 calls made %d requests; problems %v", requests.Load(), r.Problems())
	}
	site.set(working)
	r.eventually("echo", `{"a":1}`, `{"a":1}`)
	if log := r.logged(); strings.Count(log, "\n") != 2 || !strings.Contains(log, "upstream is back") || len(r.Problems()) != 0 {
		t.Errorf("log %s; problems %v", log, r.Problems())
	}
}

func TestAnUpstreamsStandardErrorJoinsTheLog(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	talker := overStdio("talker", reads("echo")...)
	talker.Stderr = os.Stderr
	must(gateway.Connect(t.Context(), gateway.Config{Upstreams: []gateway.Upstream{talker}, Logger: slog.New(slog.NewJSONHandler(&log, nil))})).Close()
	var said []string
	for text := range strings.Lines(log.String()) {
		var entry struct{ Upstream, Line string }
		if err := json.Unmarshal([]byte(text), &entry); err != nil || entry.Upstream != "up" {
			t.Fatalf("%.200q: %v", text, err)
		}
		if entry.Line != "" {
			said = append(said, entry.Line)
		}
	}
	if len(said) < 2 || said[0] != "starting" || !strings.HasPrefix(said[1], "with \x1b[1mcolour!") || len(said[1]) != 4096 {
		t.Errorf("it said %.40q", said)
	}
}

func TestADraft04SchemaIsServed(t *testing.T) {
	t.Parallel()
	list := `{"tools":[{"name":"pages","inputSchema":{"type":"object","properties":{"n":{"type":"integer","exclusiveMinimum":true,"minimum":0}}}}]}`
	upstream, _ := overHTTP(t, scripted(list, nil), reads("pages")...)
	srv := must(server.New(server.Config{Name: "front", Tools: connect(t, upstream).Tools()}))
	contains(t, string(srv.Advertised(alice)), `"n":{"type":"integer","exclusiveMinimum":0}`)
}
