package auth_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

var must = storetest.Must

func open(t *testing.T, db *gorm.DB) *auth.Tokens {
	t.Helper()
	tokens, err := auth.Open(t.Context(), db, auth.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, tokens.Close(context.Background())) })
	return tokens
}

func create(t *testing.T, tokens *auth.Tokens, spec auth.Spec) (auth.Token, string) {
	t.Helper()
	token, secret, err := tokens.Create(t.Context(), spec)
	must(t, err)
	return token, secret
}

func request(headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	r.Header["Authorization"] = headers
	return r
}

func TestLifeOfAToken(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		ctx, tokens := t.Context(), open(t, db)
		first, secret := create(t, tokens, auth.Spec{Subject: "Zoë'; --", Client: "编辑器 🙂", Tier: "trusted", Scopes: []string{"mcp:connect", "billing"}, Expires: time.Now().Add(time.Hour)})
		second, other := create(t, tokens, auth.Spec{Subject: first.Subject, Client: "cron"})

		var stored []map[string]any
		must(t, db.Table("agentkit_tokens").Find(&stored).Error)
		if dump := fmt.Sprintf("%s", stored); !strings.Contains(dump, first.ID) || strings.Contains(dump, secret[len(secret)-20:]) {
			t.Errorf("the table should hold the id and not the secret: %s", dump)
		}
		if all, err := tokens.List(ctx); err != nil || !reflect.DeepEqual(all, []auth.Token{second, first}) {
			t.Errorf("listed %+v, %v", all, err)
		}

		caller, err := tokens.Authenticate(request("Bearer " + secret))
		want := policy.Caller{Subject: first.Subject, Client: first.Client, TokenID: first.ID, Tier: "trusted", Scopes: []string{"billing", "mcp:connect"}}
		if err != nil || !reflect.DeepEqual(caller, want) {
			t.Fatalf("got %+v, %v", caller, err)
		}
		caller.Scopes[0] = runtime.ScopeAdmin
		if _, err := tokentable.Of(tokens).Check(ctx, first.ID, runtime.ScopeAdmin); !errors.Is(err, tokentable.ErrScope) {
			t.Errorf("after a caller changed its own scopes: %v", err)
		}

		must(t, tokens.Revoke(ctx, first.ID))
		must(t, tokens.Revoke(ctx, first.ID))
		if _, err := tokens.Verify(ctx, secret, runtime.ScopeConnect); !errors.Is(err, tokentable.ErrRevoked) {
			t.Errorf("a revoked token: %v", err)
		}
		_, err = tokens.Verify(ctx, other, runtime.ScopeConnect)
		must(t, err)
		for _, id := range []string{"", "aaaaaaaaaaaa", strings.ToUpper(second.ID), second.ID + " ", "aaaaa\x00aaaaaa", "a' OR '1'='a"} {
			if err := tokens.Revoke(ctx, id); !errors.Is(err, tokentable.ErrUnknown) {
				t.Errorf("revoking %q: %v", id, err)
			}
		}

		must(t, tokens.Close(ctx))
		all, err := tokens.List(ctx)
		if err != nil || all[0].Status() != "active" || all[1].Status() != "revoked" || all[0].LastUsed.Before(second.Created) {
			t.Errorf("listed %+v, %v", all, err)
		}
	})
}

func TestCreateOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		replicas, spec := []*auth.Tokens{open(t, db), open(t, db)}, auth.Spec{Subject: "alice", Client: "editor"}
		ids, secrets := make([]string, 6), make([]string, 6)
		var clicks sync.WaitGroup
		for i := range ids {
			clicks.Go(func() {
				token, secret, err := replicas[i%2].CreateOnce(t.Context(), "one form", spec)
				if ids[i], secrets[i] = token.ID, secret; err != nil {
					t.Error(err)
				}
			})
		}
		clicks.Wait()
		token, err := replicas[0].Verify(t.Context(), strings.Join(secrets, ""), runtime.ScopeConnect)
		if err != nil || !slices.Equal(slices.Compact(ids), []string{token.ID}) {
			t.Fatalf("got the ids %q and the secrets %q: %v", ids, secrets, err)
		}
		must(t, replicas[0].Revoke(t.Context(), token.ID))
		if again, secret, err := replicas[1].CreateOnce(t.Context(), "one form", spec); err != nil || secret != "" || again.Status() != "revoked" {
			t.Errorf("after a revocation: %+v, %q, %v", again, secret, err)
		}
		if other, secret, err := replicas[1].CreateOnce(t.Context(), "another form", spec); err != nil || secret == "" || other.ID == token.ID {
			t.Errorf("another key: %+v, %q, %v", other, secret, err)
		}
	})
}

// Whoever is first audits the revocation.
func TestOneOfSeveralRevocationsIsTheFirst(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		replicas := []*auth.Tokens{open(t, db), open(t, db)}
		token, _ := create(t, replicas[0], auth.Spec{Subject: "alice", Client: "editor"})
		var firsts atomic.Int32
		var clicks sync.WaitGroup
		for i := range 6 {
			clicks.Go(func() {
				if _, first, err := tokentable.Of(replicas[i%2]).End(t.Context(), token.ID); err != nil {
					t.Error(err)
				} else if first {
					firsts.Add(1)
				}
			})
		}
		clicks.Wait()
		if firsts.Load() != 1 {
			t.Errorf("%d were the first", firsts.Load())
		}
	})
}

func TestRevocationAndExpiryReachAWarmCache(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db := testdb.SQLite.Open(t)
		here, replica := open(t, db), open(t, db)
		revoked, revokedSecret := create(t, here, auth.Spec{Subject: "alice", Client: "a"})
		_, briefSecret := create(t, here, auth.Spec{Subject: "alice", Client: "b", Expires: time.Now().Add(time.Second)})
		expect := func(secret string, want error) {
			t.Helper()
			if _, err := replica.Verify(t.Context(), secret, runtime.ScopeConnect); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		expect(revokedSecret, nil)
		expect(briefSecret, nil)
		must(t, here.Revoke(t.Context(), revoked.ID))
		time.Sleep(time.Second)
		expect(briefSecret, tokentable.ErrExpired)
		time.Sleep(3900 * time.Millisecond)
		expect(revokedSecret, tokentable.ErrRevoked)
	})
}

func TestBusyPoolDelaysATokenForAWhile(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db := testdb.SQLite.Open(t)
		tokens := open(t, db)
		pool, err := db.DB()
		must(t, err)
		pool.SetMaxOpenConns(1)
		for busy, want := range map[time.Duration]error{7 * time.Second: nil, 10 * time.Second: context.DeadlineExceeded} {
			_, secret := create(t, tokens, auth.Spec{Subject: "alice", Client: "a"})
			conn, err := pool.Conn(t.Context())
			must(t, err)
			time.AfterFunc(busy, func() { conn.Close() })
			if _, err := tokens.Verify(t.Context(), secret, runtime.ScopeConnect); !errors.Is(err, want) {
				t.Errorf("with the pool busy for %s: got %v, want %v", busy, err, want)
			}
			time.Sleep(busy)
		}
	})
}

func TestLastUsesWaitOnceForThePool(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, pool := counted(t)
		tokens := open(t, db)
		const callers = 20
		for range callers {
			_, secret := create(t, tokens, auth.Spec{Subject: "alice", Client: "a"})
			_, err := tokens.Verify(t.Context(), secret, runtime.ScopeConnect)
			must(t, err)
		}
		pool.transactions = 0
		must(t, tokens.Close(t.Context()))
		var saved int64
		must(t, db.Table("agentkit_tokens").Where("last_used_at > 0").Count(&saved).Error)
		if saved != callers || pool.transactions != 1 {
			t.Errorf("%d uses were saved in %d transactions", saved, pool.transactions)
		}
	})
}

type countingPool struct {
	*sql.DB
	reads, transactions int
}

func counted(t *testing.T) (*gorm.DB, *countingPool) {
	db := testdb.SQLite.Open(t)
	own, err := db.DB()
	must(t, err)
	pool := &countingPool{DB: own}
	db.ConnPool, db.Statement.ConnPool = pool, pool
	return db, pool
}

func (p *countingPool) GetDBConn() (*sql.DB, error) { return p.DB, nil }

func (p *countingPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	p.reads++
	return p.DB.QueryContext(ctx, query, args...)
}

func (p *countingPool) BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error) {
	p.transactions++
	return p.DB.BeginTx(ctx, options)
}

func TestBusyTokenCostsFewStatements(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, pool := counted(t)
		tokens := open(t, db)
		_, secret := create(t, tokens, auth.Spec{Subject: "alice", Client: "a"})
		pool.reads, pool.transactions = 0, 0
		for range 900 {
			_, err := tokens.Verify(t.Context(), secret, runtime.ScopeConnect)
			must(t, err)
			time.Sleep(100 * time.Millisecond)
		}
		if must(t, tokens.Close(t.Context())); pool.reads != 30 || pool.transactions != 2 {
			t.Errorf("90 s of calls took %d reads and %d writes, want 30 and 2", pool.reads, pool.transactions)
		}
	})
}

func TestAuthenticateRefuses(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	tokens := open(t, db)
	token, secret := create(t, tokens, auth.Spec{Subject: "alice", Client: "a"})
	_, admin := create(t, tokens, auth.Spec{Subject: "root", Client: "console", Scopes: []string{runtime.ScopeAdmin}})
	_, uncached := create(t, tokens, auth.Spec{Subject: "bob", Client: "b"})
	expect := func(status int, challenge string, headers ...string) {
		t.Helper()
		caller, err := tokens.Authenticate(request(headers...))
		got, ok := errors.AsType[*runtime.AuthError](err)
		if !ok || got.Status != status || got.Challenge != challenge || caller.Subject != "" || strings.Contains(err.Error(), secret[20:60]) {
			t.Errorf("%q: got %+v, %#v", headers, caller, err)
		}
	}
	const missing, invalid = `Bearer scope="mcp:connect"`, `Bearer error="invalid_token", scope="mcp:connect"`
	expect(401, missing)
	expect(401, missing, "Basic "+secret)
	expect(401, missing, "Bearer "+secret, "Bearer "+secret)
	expect(401, invalid, "Bearer "+token.ID)
	expect(401, invalid, "Bearer "+secret[:len(secret)-1]+"0")
	expect(401, invalid, "Bearer "+secret[:17]+admin[17:])
	expect(403, `Bearer error="insufficient_scope", scope="mcp:connect"`, "bearer  "+admin)
	must(t, db.Exec("DROP TABLE agentkit_tokens").Error)
	expect(503, "", "Bearer "+uncached)
}

func TestOrSplitsByKindOfCredential(t *testing.T) {
	t.Parallel()
	tokens := open(t, testdb.SQLite.Open(t))
	_, secret := create(t, tokens, auth.Spec{Subject: "stored", Client: "a"})
	either := tokens.Or(func(*http.Request) (policy.Caller, error) { return policy.Caller{Subject: "other"}, nil })
	for credential, want := range map[string]string{secret: "stored", "eyJ.a.b": "other", "": "other", secret + "x": ""} {
		if caller, _ := either(request("Bearer " + credential)); caller.Subject != want {
			t.Errorf("%q is %q, want %q", credential, caller.Subject, want)
		}
	}
}

func TestBadSpecs(t *testing.T) {
	t.Parallel()
	tokens := open(t, testdb.SQLite.Open(t))
	for want, spec := range map[string]auth.Spec{
		"needs a subject":   {Client: "c"},
		"needs a client":    {Subject: "s"},
		"longer than 255":   {Subject: strings.Repeat("s", 256), Client: "c"},
		"control character": {Subject: "s", Client: "c\n"},
		"with a space":      {Subject: "s ", Client: "c"},
		"not a permission":  {Subject: "s", Client: "c", Scopes: []string{"read mcp:admin"}},
		"in the past":       {Subject: "s", Client: "c", Expires: time.Unix(0, 0)},
	} {
		if _, _, err := tokens.Create(t.Context(), spec); !errors.As(err, new(runtime.PublicError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The samples are what the first release wrote. They never change.
func TestFirstReleaseTableStillOpens(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "tokens")
		tokens := open(t, db)
		secret := func(id string) string { return "agk_" + id + "_" + strings.Repeat("a", 52) }
		got, err := tokens.Verify(t.Context(), secret("sampleactive"), "billing")
		created := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
		want := auth.Token{ID: "sampleactive", Created: created, LastUsed: created.Add(time.Hour), Spec: auth.Spec{
			Subject: "alice", Client: "editor", Tier: "trusted", Scopes: []string{"billing", "mcp:connect"},
		}}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		for id, want := range map[string]error{"samplerevoke": tokentable.ErrRevoked, "sampleexpire": tokentable.ErrExpired} {
			if _, err := tokens.Verify(t.Context(), secret(id), runtime.ScopeConnect); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", id, err, want)
			}
		}
		create(t, tokens, auth.Spec{Subject: "bob", Client: "new"})
		must(t, tokens.Revoke(t.Context(), "sampleactive"))
	})
}

func TestFindReturnsOnePage(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		tokens, err := auth.Open(t.Context(), db, auth.Options{})
		must(t, err)
		defer tokens.Close(t.Context())
		for i, client := range strings.Split("abcde", "") {
			_, _, err := tokens.Create(t.Context(), auth.Spec{Subject: []string{"ann", "Ann"}[i%2], Client: client})
			must(t, err)
			must(t, db.Exec("UPDATE agentkit_tokens SET created_at = ? WHERE client = ?", i+1, client).Error)
		}
		must(t, db.Exec("UPDATE agentkit_tokens SET revoked_at = 1 WHERE client = 'e'").Error)
		must(t, db.Exec("UPDATE agentkit_tokens SET expires_at = 1 WHERE client = 'c'").Error)
		notD := func(token auth.Token) bool { return token.Client != "d" }
		for want, query := range map[string]auth.Query{
			"edcba of 5": {},
			"dc of 5":    {Offset: 1, Limit: 2},
			"ec of 3":    {Subject: "ann", Limit: 2},
			"dbace of 5": {ByStatus: true, Limit: 9},
			"ce of 3":    {ByStatus: true, Subject: "ann", Offset: 1},
			"cb of 4":    {Match: notD, Offset: 1, Limit: 2},
			" of 5":      {Offset: 9, Limit: 2},
		} {
			found, total, err := tokens.Find(t.Context(), query)
			must(t, err)
			var clients strings.Builder
			for _, token := range found {
				clients.WriteString(token.Client)
			}
			if got := fmt.Sprintf("%s of %d", &clients, total); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}
