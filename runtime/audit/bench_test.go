package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// BenchmarkGuards times a call of an empty tool, bare and then with a stored token,
// a rate limit and the audit file. The difference is their cost. With -cpu 1 it
// includes the writer's work.
func BenchmarkGuards(b *testing.B) {
	ctx := b.Context()
	tokens, err := auth.Open(ctx, testdb.SQLite.Open(b), auth.Options{})
	must(b, err)
	defer tokens.Close(ctx)
	token, secret, err := tokens.Create(ctx, auth.Spec{Subject: "alice", Client: "editor"})
	must(b, err)
	request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	request.Header.Set("Authorization", "Bearer "+secret)
	limiter, err := ratelimit.New(ratelimit.Tiers{"": 1 << 30})
	must(b, err)
	file, err := audit.OpenFile(b.TempDir(), audit.Options{})
	must(b, err)
	defer file.Close(ctx)

	run := func(name string, config server.Config, authenticate runtime.Authenticator) {
		config.Name, config.Tools = "bench", []runtime.Tool{{
			Name: "empty", InputSchema: json.RawMessage(`{"type":"object"}`), ChecksArguments: true,
			Call: func(_ context.Context, _ policy.Caller, args json.RawMessage) (json.RawMessage, error) {
				return args, nil
			},
		}}
		srv, err := server.New(config)
		must(b, err)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				caller, err := authenticate(request)
				if err == nil {
					_, err = srv.Invoke(ctx, runtime.Call{Caller: caller, Tool: "empty", Arguments: json.RawMessage(`{"filter":{"status":"open"},"limit":10}`)})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			must(b, file.Flush(ctx))
		})
	}
	run("bare", server.Config{}, func(*http.Request) (policy.Caller, error) { return token.Caller(), nil })
	run("guarded", server.Config{Limiter: limiter, Auditor: audit.All(file, audit.Watch(nil))}, tokens.Authenticate)
}

// BenchmarkMillionEvents times a search by record, a week's ranking and the four reads of an
// activity page, over a month of 1,000,000 events from 200 subjects, 8 clients and 24 tools.
// Each event has up to 24 of 1,000,000 tickets, and one of 1,000 customers. The rare ticket is
// read once a day, so its search fills no page and goes through the whole month.
func BenchmarkMillionEvents(b *testing.B) {
	for _, engine := range testdb.Engines {
		b.Run(string(engine), func(b *testing.B) {
			db := engine.Open(b)
			table, began := openTable(b, db, audit.Options{Retention: -1}), time.Now()
			seedDay(b, table, 1_000_000/30+1)
			repeatDay(b, db, 30)
			b.Logf("stored in %s", time.Since(began))
			for _, name := range []string{"tickets:rare", "customers:7", "tickets:none"} {
				b.Run("record="+name, func(b *testing.B) {
					for b.Loop() {
						searchByRecord(b, table, name)
					}
				})
			}
			b.Run("readers", func(b *testing.B) {
				for b.Loop() {
					_, err := trail.Of(table).Readers(b.Context(), audit.Filter{Since: epoch.AddDate(0, 0, 23)})
					must(b, err)
				}
			})
			for _, f := range []audit.Filter{
				{}, {Outcome: runtime.OutcomeForbidden}, {Client: "c1"}, {Subject: "s1"}, {Tool: "t1"},
				{Client: "c1", Tool: "t1"}, {Client: "c1", Subject: "s1"}, {Client: "c1", Tool: "t1", Outcome: runtime.OutcomeTimeout},
			} {
				f.Since, f.Until = epoch, epoch.AddDate(0, 0, 30)
				b.Run("filter="+f.Client+f.Subject+f.Tool+string(f.Outcome), func(b *testing.B) {
					for b.Loop() {
						readActivity(b, table, f)
					}
				})
			}
		})
	}
}

// repeatDay copies the first day to the following ones, which is much quicker than recording them.
func repeatDay(b *testing.B, db *gorm.DB, days int) {
	for table, shifted := range map[string][]string{
		"agentkit_audit_events": {"began_at"},
		"agentkit_audit_totals": {"bucket", "last_at"},
		"agentkit_audit_index":  {"first_at", "last_at", "segment"},
	} {
		rows, err := db.Raw("SELECT * FROM " + table + " WHERE 1 = 0").Rows()
		must(b, err)
		columns, err := rows.Columns()
		must(b, errors.Join(err, rows.Err(), rows.Close()))
		same := strings.Join(slices.DeleteFunc(columns, func(c string) bool { return c == "id" || slices.Contains(shifted, c) }), ", ")
		for day := 1; day < days; day++ {
			shift := fmt.Sprintf(" + %d, ", (time.Duration(day) * 24 * time.Hour).Microseconds())
			must(b, db.Exec(fmt.Sprintf("INSERT INTO %s (%s, %s) SELECT %s%[3]s FROM %[1]s WHERE %[5]s < %[6]d ORDER BY %[5]s",
				table, strings.Join(shifted, ", "), same, strings.Join(shifted, shift)+shift,
				shifted[0], epoch.AddDate(0, 0, 1).UnixMicro())).Error)
		}
		if db.Name() == "postgres" { // as autovacuum would have in a month
			must(b, db.Exec("VACUUM ANALYZE "+table).Error)
		}
	}
}

func seedDay(b *testing.B, table *audit.Table, n int) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		subject, tool := r.IntN(200), r.IntN(24)
		e := runtime.Event{
			Time:    epoch.Add(24 * time.Hour / time.Duration(n) * time.Duration(i)),
			Subject: fmt.Sprint("s", subject), Client: fmt.Sprint("c", subject%8), Tool: fmt.Sprint("t", tool),
			Outcome: runtime.OutcomeOK, Elapsed: time.Duration(r.ExpFloat64() * float64(3*time.Millisecond)),
			Returned: r.IntN(25), Lookup: tool < 8, Missed: tool < 8 && r.IntN(10) == 0, Deprecated: tool == 0,
		}
		names := []string{fmt.Sprint("customers:", r.IntN(1000))}
		for range e.Returned {
			names = append(names, fmt.Sprint("tickets:", r.IntN(1_000_000)))
		}
		if e.Records = strings.Join(names, " "); tool == 23 {
			e.Records = "tickets:*"
		}
		if i == n/2 {
			e.Records += " tickets:rare"
		}
		if r.IntN(20) == 0 {
			e.Outcome = []runtime.Outcome{runtime.OutcomeForbidden, runtime.OutcomeInvalid, runtime.OutcomeThrottled}[r.IntN(3)]
		}
		table.Record(b.Context(), e)
	}
	must(b, table.Flush(b.Context()))
	trail.Of(table).Seal(b.Context())
}

func searchByRecord(b *testing.B, table *audit.Table, name string) {
	for _, name := range []string{name, identity.AnyLike(name)} {
		_, _, err := trail.Of(table).Events(b.Context(), audit.Filter{Record: name}, trail.Page{})
		must(b, err)
	}
	_, err := trail.Of(table).Gaps(b.Context(), time.Time{}, time.Time{})
	must(b, err)
}

func readActivity(b *testing.B, table *audit.Table, f audit.Filter) {
	_, _, err := trail.Of(table).Events(b.Context(), f, trail.Page{})
	must(b, err)
	_, err = trail.Of(table).Series(b.Context(), f, 12*time.Hour)
	must(b, err)
	_, err = table.Suspects(b.Context(), f.Since, f.Until)
	must(b, err)
	_, err = trail.Of(table).DeprecatedUses(b.Context(), f.Since, f.Until)
	must(b, err)
}
