package signin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/auth/signin"
)

func TestRefusedRegistrations(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	for _, uri := range []string{
		"", "/back", "http://client.example/back", "javascript:alert(1)", "cursor://back", "https://client.example/#a", "https://user@client.example/",
		`https://client.example\@other.example/`, "https://clіent.example/", "https://cl%D1%96ent.example/", "https:///back", "https://client.example/a b",
		"https://client.example/" + strings.Repeat("a", 1000),
	} {
		a.want(a.register(fmt.Sprintf(`{"redirect_uris": [%q]}`, uri)), 400, "invalid_redirect_uri")
	}
	a.want(a.register(`{}`), 400, "invalid_redirect_uri")
	a.want(a.register(`{"redirect_uris": [`+strings.Repeat(`"`+callback+`",`, 99)+`""]}`), 400, "invalid_redirect_uri")
	for _, rest := range []string{
		`"token_endpoint_auth_method": "private_key_jwt"`, `"grant_types": ["client_credentials"]`, `"response_types": ["token"]`,
		`"client_name": 7`, `"client_name": "` + strings.Repeat("a", 17<<10) + `"`, `]`,
	} {
		a.want(a.register(`{"redirect_uris": ["`+callback+`"], `+rest+`}`), 400, "invalid_client_metadata")
	}
}

func TestApplicationChoosesWhereClientsMayReturn(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	earlier := newApp(t, db).newClient()
	a := newApp(t, db, func(c *signin.Config) {
		c.RedirectHosts, c.RedirectSchemes = []string{"Chat.example"}, []string{"editor"}
	})
	wantWords(t, a.want(a.open("alice", authorizeURL(earlier)), 400, ""), "RedirectHosts")
	for uri, status := range map[string]int{"https://chat.example/a": 201, "editor://mcp/back": 201, "https://a.chat.example/": 400, "http://localhost/": 400, "other://back": 400} {
		got := a.register(`{"redirect_uris": ["ftp://unusable.example", "` + uri + `"]}`)
		if got.Code != status || strings.Contains(got.String(), "ftp") {
			t.Fatalf("%s: got %s", uri, got)
		}
		if omitted := (url.Values{"redirect_uri": nil}); status == 201 {
			a.want(a.redeem(got.ID, a.allow("alice", authorizeURL(got.ID, omitted)), omitted), 200, "")
		}
	}
}

func TestFloodOfRegistrationsPushesOutOnlyUnusedOnes(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		for _, replica := range a.replicas {
			replica.SetMaxUnusedClients(3)
		}
		used := a.newClient()
		a.allow("alice", authorizeURL(used))
		flood := []string{a.newClient(), a.newClient(), a.newClient(), a.newClient(), a.newClient()}
		for client, status := range map[string]int{used: 200, flood[0]: 400, flood[1]: 400, flood[2]: 200, flood[4]: 200} {
			a.want(a.open("alice", authorizeURL(client)), status, "")
		}
	})
}

func TestRatesAndCaps(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		address := "first"
		a := newApp(t, db, func(c *signin.Config) { c.ClientAddress = func(*http.Request) string { return address } })
		for range 2 * 20 {
			a.newClient()
		}
		if got := a.want(a.register(`{}`), 429, "temporarily_unavailable"); got.Header().Get("Retry-After") == "" {
			t.Errorf("got %v", got.Header())
		}
		address = "second"
		client := a.newClient()

		var connections []reply
		for i := range 22 {
			time.Sleep(5 * time.Second)
			if connections = append(connections, a.connect(client)); i == 10 {
				must(t, a.tokens.Revoke(t.Context(), idOf(connections[i].Access)))
			}
		}
		a.wantWorking(connections[0].Access, false)
		a.wantWorking(connections[1].Access, true)

		got := connections[1]
		for range 2 * 30 {
			got = a.want(a.refresh(client, got.Refresh), 200, "")
		}
		a.want(a.refresh(client, got.Refresh), 429, "temporarily_unavailable")
		time.Sleep(time.Minute)
		a.want(a.refresh(client, got.Refresh), 200, "")
	})
}

func TestServerMetadata(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t), func(c *signin.Config) { c.NoMetadataDocuments = true })
	const scopes = `"scopes_supported":["mcp:connect","billing","mcp:write"]`
	for path, parts := range map[string][]string{
		"oauth-protected-resource/mcp": {scopes, `"resource":"` + endpoint + `"`, `"authorization_servers":["` + origin + `"]`},
		"oauth-authorization-server": {
			scopes, `"issuer":"` + origin + `"`, `"code_challenge_methods_supported":["S256"]`, `"token_endpoint":"` + endpoint + `/oauth/token"`,
			`"authorization_response_iss_parameter_supported":true`, `"client_id_metadata_document_supported":false`,
		},
	} {
		got := a.send(http.MethodGet, "/.well-known/"+path, nil)
		for _, part := range parts {
			if !strings.Contains(got.String(), part) || got.Header().Get("Access-Control-Allow-Origin") != "*" {
				t.Errorf("no %s in %s", part, got)
			}
		}
	}
	if _, refusal := a.caller(0, ""); refusal.Challenge != `Bearer scope="mcp:connect billing mcp:write", resource_metadata="`+origin+`/.well-known/oauth-protected-resource/mcp"` {
		t.Errorf("got %+v", refusal)
	}
	wantWords(t, a.open("alice", authorizeURL("https://example.com/good")), "not registered")
}

func TestEveryMistakeInAConfigIsReported(t *testing.T) {
	t.Parallel()
	_, err := signin.New(t.Context(), signin.Config{
		Resource: "http://desk.example/mcp", LoginURL: "login", Lifetime: -1, Permissions: map[string]string{"mcp:admin": ""},
		RedirectHosts: []string{"https://chat.example"}, RedirectSchemes: []string{"javascript"},
		DocumentCopies: [][]byte{[]byte("<html>")},
	})
	for _, want := range []string{
		"must be https", "Config.DB", "Config.Tools", "User function", "LoginURL", "negative", "mcp:admin",
		"RedirectHosts", "RedirectSchemes", "Config.Refresh is required", "DocumentCopies[0] is not a JSON object",
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}
