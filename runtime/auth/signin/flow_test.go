package signin_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

// onFakeClock runs a test on SQLite, where sleeping takes no time.
func onFakeClock(t *testing.T, test func(*testing.T, *gorm.DB)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, testdb.SQLite.Open(t)) })
}

func atOnce(request func() reply) []reply {
	replies := make([]reply, 6)
	var requests sync.WaitGroup
	for i := range replies {
		requests.Go(func() { replies[i] = request() })
	}
	requests.Wait()
	return replies
}

func TestLifeOfAConnection(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		client := a.want(a.register(`{"client_name": "编辑器 🙂'; --", "redirect_uris": ["`+callback+`"]}`), 201, "").ID
		code := a.allow("alice", authorizeURL(client), "billing")
		first := a.want(a.redeem(client, code), 200, "")
		second := a.want(a.refresh(client, first.Refresh), 200, "")
		if second.Refresh == first.Refresh || second.Access == first.Access || second.Scope != "billing mcp:connect" {
			t.Errorf("got %s and then %s", first, second)
		}
		all, err := a.tokens.List(t.Context())
		if err != nil || len(all) != 1 || all[0].Status() != "active" {
			t.Fatalf("listed %+v, %v", all, err)
		}
		want := policy.Caller{
			Subject: "alice", Client: "编辑器 🙂'; -- (client.example)", TokenID: all[0].ID, Tier: "staff",
			Scopes: []string{"billing", "mcp:connect"}, SharedLimit: true,
		}
		for _, access := range []string{first.Access, second.Access} {
			if got, refusal := a.caller(1, access); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v", got, refusal)
			}
		}
		a.wantWorking(second.Refresh, false)
		a.want(a.refresh(client, second.Access), 400, "invalid_grant")

		var stored []map[string]any
		for _, table := range []string{"clients", "codes", "connections", "access", "spent"} {
			var rows []map[string]any
			must(t, db.Table("agentkit_signin_"+table).Find(&rows).Error)
			stored = append(stored, rows...)
		}
		written := fmt.Sprintf("%s %s", stored, &a.log)
		for _, secret := range []string{code, first.Access, second.Access, first.Refresh, second.Refresh} {
			if strings.Contains(written, secret[20:40]) || strings.Contains(written, secret[len(secret)-20:]) {
				t.Errorf("%s is in a table or the log", secret)
			}
		}

		must(t, a.tokens.Revoke(t.Context(), all[0].ID))
		a.wantWorking(second.Access, false)
		a.want(a.refresh(client, second.Refresh), 400, "invalid_grant")
		a.want(a.refresh(client, second.Refresh), 400, "invalid_grant")
	})
}

func TestRacesBetweenReplicas(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		lenient, strict := newApp(t, db, func(c *signin.Config) { c.RefreshGrace = time.Hour }), newApp(t, db, func(c *signin.Config) { c.RefreshGrace = -1 })
		client := strict.newClient()
		code, refresh := strict.allow("alice", authorizeURL(client)), strict.connect(client).Refresh
		for name, request := range map[string]func() reply{
			"code":          func() reply { return strict.redeem(client, code) },
			"refresh token": func() reply { return strict.refresh(client, refresh) },
		} {
			won := slices.DeleteFunc(atOnce(request), func(r reply) bool { return r.Error == "invalid_grant" })
			if len(won) != 1 || won[0].Code != http.StatusOK {
				t.Fatalf("one %s gave %s", name, won)
			}
			strict.wantWorking(won[0].Access, false)
			strict.want(strict.refresh(client, won[0].Refresh), 400, "invalid_grant")
		}

		refresh = lenient.connect(client).Refresh
		replies := atOnce(func() reply { return lenient.refresh(client, refresh) })
		for _, r := range replies {
			if lenient.wantWorking(r.Access, true); r.Refresh != replies[0].Refresh {
				t.Fatalf("the family has forked: %s", replies)
			}
		}
		lenient.want(lenient.refresh(client, replies[0].Refresh), 200, "")
	})
}

func TestReuseOfARefreshTokenEndsTheConnection(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		client := a.newClient()
		for name, between := range map[string]func(reply) reply{
			"after the grace": func(r reply) reply { time.Sleep(10 * time.Minute); return r },
			"while the other holder keeps refreshing": func(r reply) reply {
				for range 10 {
					time.Sleep(time.Minute)
					r = a.want(a.refresh(client, r.Refresh), 200, "")
				}
				return r
			},
		} {
			t.Log(name)
			first := a.connect(client)
			last := between(a.want(a.refresh(client, first.Refresh), 200, ""))
			// The id is public, and must not be enough to end a connection.
			a.want(a.refresh(client, first.Refresh[:17]+strings.Repeat("a", 90)), 400, "invalid_grant")
			a.want(a.refresh(a.newClient(), first.Refresh), 400, "invalid_grant")
			a.wantWorking(last.Access, true)

			a.want(a.refresh(client, first.Refresh), 400, "invalid_grant")
			a.want(a.refresh(client, last.Refresh), 400, "invalid_grant")
			time.Sleep(5 * time.Second)
			a.wantWorking(last.Access, false)
		}
		if n := a.log.Count("a refresh token was used twice"); n != 2 {
			t.Errorf("%d warnings in %s", n, &a.log)
		}
	})
}

func TestLifetimes(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db, func(c *signin.Config) { c.Lifetime, c.AccessLifetime = 100*time.Minute, time.Hour })
		client := a.newClient()
		code, first := a.allow("alice", authorizeURL(client)), a.connect(client)
		time.Sleep(5 * time.Minute)
		a.want(a.redeem(client, code), 400, "invalid_grant")
		a.wantWorking(first.Access, true)

		time.Sleep(55 * time.Minute)
		a.wantWorking(first.Access, false)
		second := a.want(a.refresh(client, first.Refresh), 200, "")
		if !strings.Contains(first.String(), `"expires_in":3600`) || !strings.Contains(second.String(), `"expires_in":2400`) {
			t.Errorf("got %s and then %s", first, second)
		}
		if _, refusal := newApp(t, db).caller(0, first.Access); !refusal.Expired {
			t.Errorf("a deleted access token must still lead to a refresh: %+v", refusal)
		}

		time.Sleep(41 * time.Minute)
		a.wantWorking(second.Access, false)
		a.want(a.refresh(client, second.Refresh), 400, "invalid_grant")
		time.Sleep(time.Hour)
		for _, table := range []string{"signin_codes", "signin_access", "signin_spent"} {
			if left := count(t, db, table); left > 0 {
				t.Errorf("%d expired rows in %s", left, table)
			}
		}
		// A pruner ends once its server is no longer in use.
		a.wantWorking(second.Access, false)
	})
}

func TestRefusedTokenRequestsSpendNothing(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.newClient()
	code := a.allow("alice", authorizeURL(client))
	refusals := map[string][]url.Values{
		"invalid_grant": {
			{"code_verifier": {challenge}}, {"code": {code + "a"}}, {"code": {"\x00\xff"}}, {"client_id": {a.newClient()}},
			{"client_id": {"https://client.example/client.json"}}, {"redirect_uri": {"http://127.0.0.1/back"}},
		},
		"invalid_request":        {{"code_verifier": nil}, {"code_verifier": {"short"}}, {"code": nil}, {"code": {code, code}}, {"padding": {strings.Repeat("a", 17<<10)}}},
		"invalid_target":         {{"resource": {origin + "/other"}}, {"resource": {endpoint, "https://other.example/mcp"}}, {"resource": {endpoint + "#a"}}},
		"unsupported_grant_type": {{"grant_type": {"password"}}, {"grant_type": {"client_credentials"}}},
	}
	refuseAll := func() {
		for want, changes := range refusals {
			for _, change := range changes {
				a.want(a.redeem(client, code, change), 400, want)
			}
		}
		for _, id := range []string{"", strings.Repeat("a", 26), "\x00"} {
			a.want(a.redeem(id, code), 401, "invalid_client")
		}
	}
	refuseAll()
	a.want(a.send(http.MethodGet, "/mcp/oauth/token", nil), 405, "invalid_request")
	got := a.want(a.redeem(client, code, url.Values{"resource": {"HTTPS://Desk.Example:443/mcp/"}, "redirect_uri": nil}), 200, "")
	if got.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("got %v", got.Header())
	}
	refuseAll()
	a.wantWorking(got.Access, true)
}

func TestSecretsWorkOnlyAtTheirOwnServer(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	a, other := newApp(t, db), newApp(t, db, func(c *signin.Config) { c.Resource = "https://other.example/mcp" })
	client := a.newClient()
	got := a.connect(client)
	other.wantWorking(got.Access, false)
	other.want(other.refresh(client, got.Refresh), 400, "invalid_grant")
	other.want(other.redeem(client, a.allow("alice", authorizeURL(client)), url.Values{"resource": nil}), 400, "invalid_grant")
	a.wantWorking(strings.Replace(got.Access, idOf(got.Access), idOf(a.connect(client).Access), 1), false)
	a.wantWorking(got.Access, true)
}

func TestRefreshNarrowsAndNeverWidens(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.newClient()
	got := a.connect(client, "billing")
	for _, c := range [][2]string{{"mcp:connect", "mcp:connect"}, {"billing mcp:write mcp:admin", "billing mcp:connect"}, {"", "billing mcp:connect"}} {
		got = a.want(a.refresh(client, got.Refresh, url.Values{"scope": {c[0]}}), 200, "")
		if caller, _ := a.caller(0, got.Access); got.Scope != c[1] || strings.Join(caller.Scopes, " ") != c[1] {
			t.Errorf("asking for %q gave %q and %q", c[0], got.Scope, caller.Scopes)
		}
	}
}

func TestApplicationDecidesOnEachRefresh(t *testing.T) {
	t.Parallel()
	verdict := errors.New("the directory is down")
	a := newApp(t, testdb.SQLite.Open(t), func(c *signin.Config) {
		c.RefreshGrace, c.Refresh = -1, func(context.Context, policy.Caller) error { return verdict }
	})
	client := a.newClient()
	got := a.connect(client)
	a.want(a.refresh(client, got.Refresh), 503, "temporarily_unavailable")
	verdict = nil
	got = a.want(a.refresh(client, got.Refresh), 200, "")
	verdict = runtime.ErrForbidden
	a.want(a.refresh(client, got.Refresh), 400, "invalid_grant")
	a.wantWorking(got.Access, false)
}

func TestClientRevokes(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		client, other := a.newClient(), a.newClient()
		revoke := func(client, token string) {
			a.want(a.post("revoke", url.Values{"client_id": {client}, "token": {token}}), 200, "")
			time.Sleep(5 * time.Second)
		}
		for kind := range 2 {
			got := a.connect(client)
			token := []string{got.Access, got.Refresh}[kind]
			revoke(other, token)
			revoke(client, token[:17]+strings.Repeat("a", len(token)-17))
			a.wantWorking(got.Access, true)
			revoke(client, token)
			revoke(client, token)
			a.wantWorking(got.Access, false)
			a.want(a.refresh(client, got.Refresh), 400, "invalid_grant")
		}
	})
}

func TestConfidentialClientNeedsItsSecret(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite.Open(t))
	client := a.want(a.register(`{"redirect_uris": ["`+callback+`"], "token_endpoint_auth_method": "client_secret_basic"}`), 201, "")
	code := a.allow("alice", authorizeURL(client.ID))
	a.want(a.redeem(client.ID, code), 401, "invalid_client")
	a.want(a.redeem(client.ID, code, url.Values{"client_secret": {"guess"}}), 401, "invalid_client")
	got := a.want(a.redeem(client.ID, code, url.Values{"client_secret": {client.Secret}}), 200, "")
	a.want(a.refresh(client.ID, got.Refresh), 401, "invalid_client")
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(client.ID+":"+client.Secret))
	a.want(a.post("token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {got.Refresh}}, "Authorization", basic), 200, "")
}

func TestOutageIsNoRefusal(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	a := newApp(t, db, func(c *signin.Config) { c.RefreshGrace = -1 })
	client := a.newClient()
	got := a.connect(client)
	must(t, db.Exec("ALTER TABLE agentkit_signin_access RENAME TO away").Error)
	if _, refusal := a.caller(0, got.Access); refusal.Status != http.StatusServiceUnavailable {
		t.Errorf("got %+v", refusal)
	}
	if failed := a.want(a.refresh(client, got.Refresh), 503, "temporarily_unavailable"); strings.Contains(failed.String(), "agentkit_") {
		t.Errorf("the cause is shown: %s", failed)
	}
	must(t, db.Exec("ALTER TABLE away RENAME TO agentkit_signin_access").Error)
	a.want(a.refresh(client, got.Refresh), 200, "")
}

// The samples are what the first release of this package wrote. They never change.
func TestFirstTablesStillOpen(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "signin")
		a, client := newApp(t, db), strings.Repeat("c", 26)
		if got, refusal := a.caller(0, "aga_sampleactive_"+strings.Repeat("a", 52)); got.Subject != "alice" || !got.HasScopes("billing") {
			t.Errorf("got %+v, %v", got, refusal)
		}
		secret := url.Values{"client_secret": {"secret"}}
		a.want(a.refresh(client, "agr_sampleactive_"+strings.Repeat("a", 90), secret), 200, "")
		a.want(a.redeem(client, "code", secret), 200, "")
		a.allow("bob", authorizeURL(client))
	})
}

func TestStoredAccountsAndSpentTokensStillOpen(t *testing.T) {
	t.Parallel()
	const (
		client = "i5i5ptbtbe5wgaah4wdixmqyem"
		code   = "yuurkg3s4rm4yve2u6wkn3huaejuxpsbfshqy53z6wbevjp5qxhh"
		access = "aga_zxh3mdqrfxqh_qgkclzwyruglw6ybzqi765daub4jfu5btoti4k27kcylhcnaihpg"
		spent  = "agr_zxh3mdqrfxqh_nsosdowqeflvxhojiagik2jwpm55d851261cccf72c2fb839fc54bebaa276990cb4cbe87a09ce6d7632cc129071"
		newest = "agr_zxh3mdqrfxqh_nsosdowqeflvxhojiagik2jwpmadb28a566fcb97c688d02bf19f067e6ffdef939ba5424b5089e80b0623f6a198"
	)
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "signin_accounts")
		a := newApp(t, db)
		repeated := a.want(a.refresh(client, spent), 200, "")
		if repeated.Refresh != newest {
			t.Errorf("the spent token leads to %s", repeated.Refresh)
		}
		renewed, redeemed := a.want(a.refresh(client, newest), 200, ""), a.want(a.redeem(client, code), 200, "")
		for _, token := range []string{access, renewed.Access, redeemed.Access} {
			if got, refusal := a.caller(0, token); got.Subject != "alice" || got.Claims[signin.AccountClaim] != "7" {
				t.Errorf("got %+v, %v", got, refusal)
			}
		}
	})
}
