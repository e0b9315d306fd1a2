package signin_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/auth/signin/internal/fetch"
)

func (a *app) publish(documents map[string]string) (requests *atomic.Int64) {
	requests = new(atomic.Int64)
	a.publishWith(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, strings.ReplaceAll(documents[r.URL.Path], "$ID", "https://example.com"+r.URL.Path))
	})
	return requests
}

// publishWith serves https://example.com. The name resolves in a mock, and every
// connection goes to a server on loopback.
func (a *app) publishWith(handler http.HandlerFunc) {
	web := httptest.NewTLSServer(handler)
	a.t.Cleanup(web.Close)
	for _, replica := range a.replicas {
		replica.SetNetwork(fetch.Network{
			Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr("11.0.0.1")}, nil
			},
			Dial: func(context.Context, string, string) (net.Conn, error) {
				return net.Dial("tcp", web.Listener.Addr().String())
			},
			TLS: &tls.Config{RootCAs: web.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs},
		})
	}
}

func TestMetadataDocuments(t *testing.T) {
	t.Parallel()
	const good = `{"client_id": "$ID", "client_name": "Chat", "redirect_uris": ["` + callback + `", "javascript:alert(1)"]`
	a := newApp(t, testdb.SQLite.Open(t))
	requests := a.publish(map[string]string{
		"/good":     "\uFEFF" + good + `, "token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]}`,
		"/signs":    good + `, "token_endpoint_auth_method": "private_key_jwt"}`,
		"/borrowed": strings.Replace(good, "$ID", "https://example.com/good", 1) + "}",
		"/nameless": strings.Replace(good, "Chat", "", 1) + "}",
		"/large":    good + strings.Repeat(" ", 17<<10) + "}",
		"/page":     "<html>",
	})
	const client = "https://example.com/good"
	if a.want(a.send(http.MethodGet, "/mcp/oauth/"+authorizeURL(client), nil), 303, ""); requests.Load() > 0 {
		t.Error("a stranger made the server fetch a document")
	}
	wantWords(t, a.open("alice", authorizeURL(client)), "Chat asks", "Access goes to client.example", "name comes from example.com")
	got := a.want(a.refresh(client, a.connect(client).Refresh), 200, "")
	if caller, _ := a.caller(0, got.Access); caller.Client != "Chat (client.example)" || requests.Load() != 2 {
		t.Errorf("got %+v after %d fetches by two replicas", caller, requests.Load())
	}
	for _, uri := range []string{"https://other.example/", "javascript:alert(1)"} {
		a.want(a.open("alice", authorizeURL(client, url.Values{"redirect_uri": {uri}})), 400, "")
	}
	for path, want := range map[string]string{
		"/signs": "method none", "/borrowed": "not its own URL", "/nameless": "lacks client_name", "/large": "could not be fetched", "/page": "not a JSON object",
		"": "has a path", "/a/../good": "dot segment", "/good#a": "fragment",
	} {
		wantWords(t, a.want(a.open("alice", authorizeURL("https://example.com"+path)), 400, ""), want)
	}
}

// Claude's documents are behind a filter that answers 403 to some cloud addresses.
func TestACopyServesWhileADocumentCannotBeFetched(t *testing.T) {
	t.Parallel()
	document := func(id, name string) string {
		return fmt.Sprintf(`{"client_id": %q, "client_name": %q, "redirect_uris": [%q]}`, id, name, callback)
	}
	const host = "https://example.com"
	a := newApp(t, testdb.SQLite.Open(t), func(c *signin.Config) {
		c.DocumentCopies = [][]byte{[]byte("\uFEFF" + document(host+"/supplied", "Supplied"))}
	})
	var status atomic.Int64
	a.publishWith(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, document(host+r.URL.Path, "Fetched"))
	})
	const refused = "could not be fetched"
	for _, c := range []struct {
		status     int64
		path, want string
	}{
		{403, "/supplied", "Supplied asks"},
		{403, "/never", refused},
		{200, "/blocked", "Fetched asks"},
		{403, "/blocked", "Fetched asks"},
		{200, "/withdrawn", "Fetched asks"},
		{410, "/withdrawn", refused},
		{403, "/withdrawn", refused},
	} {
		status.Store(c.status)
		for range a.replicas {
			wantWords(t, a.open("alice", authorizeURL(host+c.path)), c.want)
		}
	}
	a.wantWorking(a.connect(host+"/supplied").Access, true)
	if a.log.Count("signin.Config.DocumentCopies") != 3*len(a.replicas) {
		t.Errorf("the log does not name the cure for each refusal: %s", &a.log)
	}
}
