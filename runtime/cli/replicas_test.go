//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

// A site is the folder and environment that processes of desk share.
type site struct {
	*testing.T
	dir string
	env []string
}

func newSite(t *testing.T, env ...string) site {
	t.Parallel()
	return site{t, t.TempDir(), append(env, "GORACE=atexit_sleep_ms=0")}
}

func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "desk", args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

func (s site) run(words string) string {
	s.Helper()
	var log strings.Builder
	cmd := s.command(strings.Fields(words)...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", words, err, &log)
	}
	return strings.TrimSpace(string(out))
}

type replica struct {
	site
	url string
	cmd *exec.Cmd
}

func (s site) serve(flags ...string) replica {
	s.Helper()
	r := replica{site: s, cmd: s.command(append([]string{"mcp", "serve", "--http", "127.0.0.1:0", "--log-format", "json"}, flags...)...)}
	log, err := r.cmd.StderrPipe()
	storetest.Must(s.T, err)
	storetest.Must(s.T, r.cmd.Start())
	s.Cleanup(func() { _ = r.cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); s.Log(lines.Text()) {
		var entry struct{ URL string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.URL != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			r.url = entry.URL
			return r
		}
	}
	s.Fatal("the server did not start")
	return r
}

func (r replica) stop() {
	r.Helper()
	storetest.Must(r.T, r.cmd.Process.Signal(syscall.SIGTERM))
	storetest.Must(r.T, r.cmd.Wait())
}

// call returns the HTTP status, and the text of the tool's result.
func (r replica) call(secret, tool, arguments string) (int, string) {
	r.Helper()
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, r.url, strings.NewReader(body))
	storetest.Must(r.T, err)
	request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	storetest.Must(r.T, err)
	defer response.Body.Close()
	var answer struct {
		Result struct{ Content [1]struct{ Text string } }
	}
	storetest.Must(r.T, json.NewDecoder(response.Body).Decode(&answer))
	return response.StatusCode, answer.Result.Content[0].Text
}

func TestReplicasShareOneLimit(t *testing.T) {
	s := newSite(t, "DESK_REDIS="+testdb.Redis(t))
	// At two a minute, nothing refills for 30 s.
	a, b := s.serve("--rate", "default=2"), s.serve("--rate", "default=2")
	secret := s.run("mcp token create --subject alice --client editor")
	trusted := s.run("mcp token create --subject alice --client cron --tier trusted")

	a.call(secret, "echo", "{}")
	_, batch := b.call(secret, "execute_tools", `{"calls":[{"name":"echo"},{"name":"echo"}]}`)
	_, last := a.call(secret, "echo", "{}")
	if strings.Count(batch, "rate limit reached") != 1 || !strings.HasPrefix(last, "rate limit reached; retry in ") {
		t.Errorf("the batch gave %s, and the next call %s", batch, last)
	}
	for range 3 {
		if _, text := b.call(trusted, "echo", "{}"); text != "{}" {
			t.Errorf("another token got %s", text)
		}
	}

	a.stop()
	b.stop()
	events := s.run("mcp audit --client editor --tool echo --json")
	if strings.Count(events, `"outcome":"ok"`) != 2 || strings.Count(events, `"outcome":"throttled"`) != 2 {
		t.Errorf("after a clean shutdown, the audit has:\n%s", events)
	}
}

func TestReplicasShareCursorsAndRevocations(t *testing.T) {
	s := newSite(t, "AGENTKIT_CURSOR_KEYS="+strings.Repeat("k", 32))
	s.run("seed")
	s.run("mcp migrate")
	a, b := s.serve(), s.serve()
	leaked, kept := s.run("mcp token create --subject alice --client laptop"), s.run("mcp token create --subject alice --client phone")

	var page struct {
		Next string `json:"next_cursor"`
	}
	_, text := a.call(leaked, "list_users", `{"limit":1}`)
	storetest.Must(t, json.Unmarshal([]byte(text), &page))
	if _, text = b.call(leaked, "list_users", fmt.Sprintf(`{"limit":1,"cursor":%q}`, page.Next)); !strings.Contains(text, `"login":"bob"`) {
		t.Errorf("the other replica answered %s", text)
	}

	s.run("mcp token revoke " + leaked)
	time.Sleep(5 * time.Second)
	for _, r := range []replica{a, b} {
		refused, _ := r.call(leaked, "echo", "{}")
		admitted, _ := r.call(kept, "echo", "{}")
		if r.stop(); refused != http.StatusUnauthorized || admitted != http.StatusOK {
			t.Errorf("the revoked token got %d, and the other %d", refused, admitted)
		}
	}

	hashes := map[string]bool{}
	for line := range strings.Lines(s.run("mcp audit --client phone --tool echo --json")) {
		var event struct {
			Hash string `json:"arguments_hash"`
		}
		storetest.Must(t, json.Unmarshal([]byte(line), &event))
		hashes[event.Hash] = true
	}
	if len(hashes) != 1 || hashes[""] {
		t.Errorf("equal arguments have the hashes %v", hashes)
	}
}

func TestFailedSignInsAreLimitedByDefault(t *testing.T) {
	s := newSite(t)
	r, secret := s.serve(), s.run("mcp token create --subject alice --client editor")
	defer r.stop()
	failures, status := 0, http.StatusUnauthorized
	for ; status == http.StatusUnauthorized && failures < 30; failures++ {
		status, _ = r.call("mistyped", "echo", "{}")
	}
	if admitted, _ := r.call(secret, "echo", "{}"); failures <= 10 || status != http.StatusTooManyRequests || admitted != http.StatusOK {
		t.Errorf("attempt %d got %d, and then a good token %d", failures, status, admitted)
	}
}
