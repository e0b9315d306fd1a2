//go:build unix

package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

// visitor returns a function that gets a page, or posts a form to it, and keeps
// cookies as a browser does.
func visitor(t *testing.T) func(address string, form url.Values) (int, string) {
	jar, err := cookiejar.New(nil)
	storetest.Must(t, err)
	client := &http.Client{Jar: jar}
	return func(address string, form url.Values) (int, string) {
		t.Helper()
		method := http.MethodGet
		if form != nil {
			method = http.MethodPost
		}
		request, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
		storetest.Must(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := client.Do(request)
		storetest.Must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		storetest.Must(t, err)
		return response.StatusCode, string(body)
	}
}

func TestConsoleCommandLendsATokenForOneRun(t *testing.T) {
	s := newSite(t)
	r := replica{site: s, cmd: s.command("mcp", "console", "--http", "127.0.0.1:0", "--as", "olga", "--dev")}
	out, err := r.cmd.StdoutPipe()
	storetest.Must(t, err)
	storetest.Must(t, r.cmd.Start())
	var secret string
	_, err = fmt.Fscanf(out, "Open %s\nSign in %s\n", &r.url, &secret)
	storetest.Must(t, err)

	visit := visitor(t)
	visit(r.url+"sign-in", url.Values{"token": {secret}})
	if status, page := visit(r.url+"try?tool=refund", url.Values{"as": {"bob"}, "as.scopes": {"billing"}, "confirm": {"on"}}); status != http.StatusOK || !strings.Contains(page, "bob on console") {
		t.Errorf("calling as bob: %d\n%s", status, page)
	}
	r.stop()
	if trail := s.run("mcp audit --json"); !strings.Contains(trail, `"actor":"olga"`) {
		t.Errorf("the audit trail does not name the operator: %s", trail)
	}
	if tokens := s.run("mcp token list"); !strings.Contains(tokens, "revoked") {
		t.Errorf("the token outlived the run:\n%s", tokens)
	}
}

func TestConsoleCommandRefusals(t *testing.T) {
	s := newSite(t)
	for words, want := range map[string]string{
		"mcp console --dev --http :0":  "needs a loopback address",
		"mcp console --scope billing":  "--scope needs --as",
		"mcp serve --as bob --console": "[console as]",
	} {
		if out, err := s.command(strings.Fields(words)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v, without %q:\n%s", words, err, want, out)
		}
	}
}

func TestReplicasShareAConsoleSignIn(t *testing.T) {
	s := newSite(t, "AGENTKIT_CURSOR_KEYS="+strings.Repeat("k", 32))
	secret := s.run("mcp token create --subject olga --client console --scope mcp:admin")
	console := func(flags ...string) string { return strings.TrimSuffix(s.serve(flags...).url, "mcp") + "console/" }
	first, second, without := console("--console"), console("--console"), console()

	visit := visitor(t)
	visit(first+"sign-in", url.Values{"token": {secret}})
	for address, want := range map[string]int{first + "activity": http.StatusOK, second + "discovery": http.StatusOK, without: http.StatusNotFound} {
		if status, _ := visit(address, nil); status != want {
			t.Errorf("%s: %d, want %d", address, status, want)
		}
	}
	if status, _ := visit(second+"try?tool=echo", url.Values{"as": {"bob"}}); status != http.StatusForbidden {
		t.Errorf("calling as someone else under serve: %d", status)
	}
}
