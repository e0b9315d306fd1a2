package signin_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// A directory has one user, whom a test changes.
type directory struct {
	user    policy.Caller
	err     error
	lookups int
}

func alice() policy.Caller {
	return policy.Caller{Subject: "alice", Scopes: []string{"billing", runtime.ScopeWrite}, Claims: account(7)}
}

func account(id any) map[string]any { return map[string]any{signin.AccountClaim: id} }

func (d *directory) serve(c *signin.Config) {
	c.User = func(*http.Request) (policy.Caller, error) { return d.user, nil }
	c.Refresh = signin.SameRights(func(context.Context, string) (policy.Caller, error) {
		d.lookups++
		return d.user, d.err
	})
}

func TestAConnectionEndsWithItsUsersRights(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		for name, c := range map[string]struct {
			change func(*policy.Caller)
			stays  bool
		}{
			"demoted":             {change: func(u *policy.Caller) { u.Scopes = []string{runtime.ScopeWrite} }},
			"removed":             {change: func(u *policy.Caller) { *u = policy.Caller{} }},
			"the login's next":    {change: func(u *policy.Caller) { u.Claims = account(8) }},
			"in another tier":     {change: func(u *policy.Caller) { u.Tier = "slow" }},
			"lost an unused one":  {change: func(u *policy.Caller) { u.Scopes = []string{"billing"} }, stays: true},
			"gained a permission": {change: func(u *policy.Caller) { u.Scopes = append(u.Scopes, "reports") }, stays: true},
		} {
			t.Log(name)
			d := &directory{user: alice()}
			a := newApp(t, db, d.serve)
			client := a.newClient()
			busy, idle := a.connect(client, "billing"), a.connect(client, "billing")
			for range 5 {
				a.wantWorking(busy.Access, true)
			}
			if d.lookups != len(a.replicas) {
				t.Errorf("the application was asked %d times", d.lookups)
			}
			c.change(&d.user)
			time.Sleep(time.Minute)
			a.wantWorking(busy.Access, c.stays)
			if got := a.refresh(client, idle.Refresh); (got.Error == "") != c.stays {
				t.Errorf("a refresh gave %s", got)
			}
			d.user = alice()
			time.Sleep(time.Minute)
			a.wantWorking(busy.Access, c.stays)
		}
	})
}

// Authentication comes before the rate limit, so nothing else bounds what it costs the application.
func TestTheApplicationIsAskedOnceForAConnectionAndNeverForAnExpiredToken(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		d := &directory{user: alice()}
		a := newApp(t, db, d.serve, func(c *signin.Config) { c.AccessLifetime = 10 * time.Minute })
		client := a.newClient()
		all := []reply{a.connect(client)}
		for i := range 5 {
			all = append(all, a.refresh(client, all[i].Refresh))
		}
		time.Sleep(time.Minute)
		d.lookups = 0
		for _, got := range all {
			a.wantWorking(got.Access, true)
		}
		if d.lookups != len(a.replicas) {
			t.Errorf("the application was asked %d times about one connection", d.lookups)
		}

		time.Sleep(10 * time.Minute)
		d.lookups, d.err = 0, errors.New("the directory is down")
		if _, refusal := a.caller(0, all[0].Access); refusal == nil || refusal.Status != http.StatusUnauthorized || d.lookups > 0 {
			t.Errorf("an expired token gave %+v, after %d look-ups", refusal, d.lookups)
		}
	})
}

func TestNobodyIsAdmittedWhileTheApplicationCannotBeAsked(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		d := &directory{user: alice(), err: errors.New("the directory is down")}
		a := newApp(t, db, d.serve)
		got := a.connect(a.newClient())
		if _, refusal := a.caller(0, got.Access); refusal == nil || refusal.Status != http.StatusServiceUnavailable {
			t.Errorf("got %+v", refusal)
		}
		d.err = nil
		a.wantWorking(got.Access, true)

		d.user.Claims = nil
		_, refusal := a.caller(0, a.connect(a.newClient()).Access)
		if refusal == nil || !strings.Contains(refusal.Unwrap().Error(), "AccountClaim") {
			t.Errorf("a user without an account gave %+v", refusal)
		}

		d.user.Claims = account(strings.Repeat("7", 256))
		address := authorizeURL(a.newClient())
		form, cookies := a.form("alice", address)
		if got := a.post(address, form, "Cookie", cookies, "Sec-Fetch-Site", "same-origin"); got.Code < 500 || a.log.Count("255 bytes") != 1 {
			t.Errorf("an account that cannot be stored gave %s and %s", got, &a.log)
		}
	})
}

func TestAUsersConnectionsShareOneAllowance(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		limiter, err := ratelimit.New(ratelimit.Tiers{"staff": 5})
		must(t, err)
		ping, err := runtime.Func(runtime.Tool{Name: "ping", Description: "Ping."},
			func(context.Context, policy.Caller, struct{}) (string, error) { return "", nil })
		must(t, err)
		srv, err := server.New(server.Config{Name: "desk", Tools: []runtime.Tool{ping}, Limiter: limiter})
		must(t, err)
		answered := func(caller policy.Caller) (n int) {
			for range 3 {
				if _, err := srv.Invoke(t.Context(), runtime.Call{Caller: caller, Tool: "ping"}); err == nil {
					n++
				}
			}
			return n
		}
		for i, c := range []struct {
			user string
			want int
		}{{"alice", 3}, {"alice", 2}, {"alice", 0}, {"bob", 3}} {
			client := a.newClient()
			caller, _ := a.caller(0, a.redeem(client, a.allow(c.user, authorizeURL(client))).Access)
			if got := answered(caller); got != c.want {
				t.Errorf("connection %d got %d answers, want %d", i, got, c.want)
			}
		}
		if got := answered(policy.Caller{Subject: "alice", Client: "newly registered", Tier: "staff"}); got != 0 {
			t.Errorf("a caller with a JWT got %d answers", got)
		}
		if got := answered(policy.Caller{Subject: "alice", TokenID: "made by hand", Tier: "staff"}); got != 3 {
			t.Errorf("an operator's token got %d answers", got)
		}
	})
}

func TestEndedConnectionsAndTheirClientsArePruned(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		a := newApp(t, db)
		byHand, _, err := a.tokens.Create(t.Context(), auth.Spec{Subject: "alice", Client: "cron"})
		must(t, err)
		must(t, a.tokens.Revoke(t.Context(), byHand.ID))
		kept, gone := a.newClient(), a.newClient()
		standing, ended := a.connect(kept), a.connect(gone)
		a.want(a.post("revoke", map[string][]string{"client_id": {gone}, "token": {ended.Refresh}}), 200, "")
		a.allow("alice", authorizeURL(a.newClient())) // and never redeemed

		for _, c := range []struct{ days, tokens, connections, clients int64 }{{29, 3, 2, 3}, {2, 2, 1, 1}} {
			passed := c.days * (24 * time.Hour).Microseconds()
			must(t, db.Exec("UPDATE agentkit_signin_connections SET expires_at = expires_at - ?", passed).Error)
			must(t, db.Exec("UPDATE agentkit_signin_clients SET allowed_at = allowed_at - ?", passed).Error)
			must(t, a.replicas[0].Prune(t.Context()))
			for table, want := range map[string]int64{"tokens": c.tokens, "signin_connections": c.connections, "signin_clients": c.clients} {
				if got := count(t, db, table); got != want {
					t.Errorf("%+v: %s has %d rows", c, table, got)
				}
			}
		}
		a.wantWorking(standing.Access, true)
		a.want(a.refresh(kept, standing.Refresh), 200, "")
		a.wantWorking(ended.Access, false)
		// This is what makes a client register again.
		a.want(a.refresh(gone, ended.Refresh), 401, "invalid_client")
		if _, err := tokentable.Of(a.tokens).Get(t.Context(), byHand.ID); err != nil {
			t.Errorf("the token that was made by hand: %v", err)
		}
	})
}

func count(t *testing.T, db *gorm.DB, table string) (rows int64) {
	must(t, db.Table("agentkit_"+table).Count(&rows).Error)
	return rows
}
