package server_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

const (
	modern = "2026-07-28"
	legacy = "2025-11-25"
	// big is the first integer that a float64 cannot hold.
	big = "9007199254740993"
)

var (
	alice = policy.Caller{Subject: "alice", Client: "cli", TokenID: "t-alice"}
	admin = policy.Caller{Subject: "root", Scopes: []string{"admin"}}
)

// byName takes the bearer token to be the caller's name.
func byName(r *http.Request) (policy.Caller, error) {
	switch r.Header.Get("Authorization") {
	case "Bearer alice":
		return alice, nil
	case "Bearer root":
		return admin, nil
	}
	return policy.Caller{}, errors.New("no row in secret_tokens")
}

func tool(name string, call func(ctx context.Context, args json.RawMessage) (json.RawMessage, error)) runtime.Tool {
	return runtime.Tool{
		Name: name, Description: "The " + strings.ReplaceAll(name, "_", " ") + " tool.", ReadOnly: true,
		Call: func(ctx context.Context, _ policy.Caller, args json.RawMessage) (json.RawMessage, error) {
			return call(ctx, args)
		},
	}
}

func echo(name string) runtime.Tool {
	return tool(name, func(_ context.Context, args json.RawMessage) (json.RawMessage, error) { return args, nil })
}

func fixed(name, result string) runtime.Tool {
	return tool(name, func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(result), nil })
}

func failing(name string, err error) runtime.Tool {
	return tool(name, func(context.Context, json.RawMessage) (json.RawMessage, error) { return nil, err })
}

func whole(name, result string) runtime.Tool {
	t := fixed(name, result)
	t.RawResult = true
	return t
}

func forAdmins(t runtime.Tool) runtime.Tool {
	t.Requires = []string{"admin"}
	return t
}

func writing(t runtime.Tool) runtime.Tool {
	t.ReadOnly = false
	return t
}

// A gate is a tool that says when it has started, and then waits to be let through.
type gate struct {
	started, open chan struct{}
	ended         chan error
}

func newGate() *gate {
	return &gate{started: make(chan struct{}, 100), open: make(chan struct{}), ended: make(chan error, 100)}
}

func (g *gate) tool() runtime.Tool {
	return tool("wait", func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		g.started <- struct{}{}
		defer func() { g.ended <- ctx.Err() }()
		select {
		case <-g.open:
			return []byte(`{"waited":true}`), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(30 * time.Second):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// A witness is a server's log, auditor and discovery recorder, and a limiter that
// gives each key a fixed allowance.
type witness struct {
	allowance int

	mu     sync.Mutex
	log    bytes.Buffer
	events []runtime.Event
	steps  []runtime.Discovery
	spent  map[string]int
}

func (w *witness) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *witness) Record(_ context.Context, event runtime.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, event)
}

func (w *witness) RecordDiscovery(_ context.Context, step runtime.Discovery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.steps = append(w.steps, step)
}

func (w *witness) Allow(_ context.Context, key, tier string) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.spent[tier+"/"+key]++; w.allowance > 0 && w.spent[tier+"/"+key] > w.allowance {
		return 6500 * time.Millisecond
	}
	return 0
}

func (w *witness) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

// drain returns the events so far, and forgets them.
func (w *witness) drain() []runtime.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	events := slices.Clone(w.events)
	w.events = nil
	return events
}

// trail is drain in short form.
func (w *witness) trail() []string {
	var trail []string
	for _, e := range w.drain() {
		trail = append(trail, fmt.Sprint(e.Subject, " ", e.Via, " ", e.Tool, " ", e.Outcome))
	}
	return trail
}

func start(t testing.TB, config server.Config) (*server.Server, *witness) {
	t.Helper()
	w := &witness{spent: map[string]int{}}
	config.Name, config.Version = cmp.Or(config.Name, "test"), "1.0.0"
	config.Logger, config.Auditor, config.Discovery, config.Limiter = slog.New(slog.NewTextHandler(w, nil)), w, w, w
	srv, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return srv, w
}

func invoke(t testing.TB, srv *server.Server, caller policy.Caller, name, args string) (string, error) {
	out, err := srv.Invoke(t.Context(), runtime.Call{Caller: caller, Tool: name, Arguments: []byte(args), Via: "cli"})
	return string(out), err
}

func mustInvoke(t testing.TB, srv *server.Server, caller policy.Caller, name, args string) string {
	t.Helper()
	out, err := invoke(t, srv, caller, name, args)
	if err != nil {
		t.Fatalf("%s %s: %v", name, args, err)
	}
	return out
}

// A message is an HTTP request from alice, as a client of some version sends it.
type message struct {
	header http.Header
	body   string
}

func rpc(version, method, params string) message {
	header := http.Header{}
	header.Set("Authorization", "Bearer alice")
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	if version != "" {
		header.Set("MCP-Protocol-Version", version)
	}
	if version == modern {
		header.Set("Mcp-Method", method)
		meta := `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
		params = strings.TrimPrefix(params+","+meta, ",")
	}
	return message{header, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, params)}
}

func toolCall(version, name, args string) message {
	m := rpc(version, "tools/call", fmt.Sprintf(`"name":%q,"arguments":%s`, name, args))
	if version == modern {
		m.header.Set("Mcp-Name", name)
	}
	return m
}

func (m message) with(key, value string) message {
	m.header = m.header.Clone()
	m.header.Set(key, value)
	return m
}

func (m message) saying(body string) message { return message{m.header, body} }

func (m message) request(ctx context.Context, url string) *http.Request {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(m.body))
	if err != nil {
		panic(err)
	}
	r.Header = m.header.Clone()
	return r
}

func (m message) to(handler http.Handler) *httptest.ResponseRecorder {
	r := m.request(context.Background(), "http://localhost/mcp")
	r.RemoteAddr = "192.0.2.1:1234"
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

type answer struct {
	ID     json.RawMessage
	Result json.RawMessage
	Error  struct {
		Code    int
		Message string
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func sameJSON(t testing.TB, got, want string) {
	t.Helper()
	if !reflect.DeepEqual(decode[any](t, got), decode[any](t, want)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %q", part, text)
		}
	}
}

// onBothPaths runs a test for each protocol era, with and without the direct path.
func onBothPaths(t *testing.T, srv *server.Server, test func(t *testing.T, handler http.Handler, version string)) {
	handler := srv.Handler(byName)
	for _, version := range []string{legacy, modern} {
		t.Run("direct/"+version, func(t *testing.T) { test(t, handler, version) })
		t.Run("sdk/"+version, func(t *testing.T) { test(t, server.WithoutDirectPath(handler), version) })
	}
}
