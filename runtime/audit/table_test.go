package audit_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

var (
	must  = storetest.Must
	epoch = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	whole = runtime.Event{
		Time: epoch.Add(9 * time.Hour), Subject: "alice", Client: "editor", TokenID: "sampleactive", Actor: "root",
		Tool: "v1__get_ticket", Via: "console", Outcome: runtime.OutcomeOK, Elapsed: 1500 * time.Microsecond,
		ArgumentsHash: "0123abcd", Returned: 2, Refused: 1, Lookup: true, Missed: true, Deprecated: true,
		Reference: "REF", TraceParent: "00-1-2-01",
	}
)

// stored is whole as an earlier release stored it.
var stored = func() runtime.Event {
	e := whole
	e.Records = "*"
	return e
}()

func openTable(t testing.TB, db *gorm.DB, options audit.Options) *audit.Table {
	t.Helper()
	table, err := audit.OpenTable(t.Context(), db, options)
	must(t, err)
	t.Cleanup(func() { must(t, table.Close(context.Background())) })
	return table
}

func record(t testing.TB, table *audit.Table, events ...runtime.Event) {
	t.Helper()
	for _, e := range events {
		table.Record(t.Context(), e)
	}
	must(t, table.Flush(t.Context()))
}

func readAll(t *testing.T, table *audit.Table, filter audit.Filter) (events []runtime.Event) {
	t.Helper()
	for e, err := range table.All(t.Context(), filter) {
		must(t, err)
		e.ID = ""
		events = append(events, e)
	}
	return events
}

// randomEvents share few times, so that pages end among equal ones, and have names
// that a careless collation would confuse.
func randomEvents(n int) []runtime.Event {
	r := rand.New(rand.NewPCG(1, 2))
	one := func(of ...string) string { return of[r.IntN(len(of))] }
	events := make([]runtime.Event, n)
	for i := range events {
		events[i] = runtime.Event{
			Time:    epoch.Add(time.Duration(r.IntN(200)) * 97 * time.Second),
			Subject: one("alice", "Alice", "alice "), Client: one("editor", "cron", ""), Tool: one("get", "list"),
			Outcome: runtime.Outcome(one("ok", "ok", "forbidden", "error")), Via: one("http", "http", "console"), TokenID: one("a", "b"), Elapsed: time.Duration(r.IntN(10_000)) * time.Microsecond,
			Returned: r.IntN(5), Refused: r.IntN(3), Reference: fmt.Sprint(i),
		}
	}
	return events
}

func matching(events []runtime.Event, f audit.Filter) []runtime.Event {
	is := func(want, got string) bool { return want == "" || want == got }
	return slices.DeleteFunc(slices.Clone(events), func(e runtime.Event) bool {
		return !is(f.Client, e.Client) || !is(f.Subject, e.Subject) || !is(f.Tool, e.Tool) || !is(string(f.Outcome), string(e.Outcome)) ||
			!is(f.TokenID, e.TokenID) || f.AgentsOnly && e.Via == "console" || f.Refusals && e.Outcome != runtime.OutcomeForbidden ||
			e.Time.Before(f.Since) || !e.Time.Before(f.Until)
	})
}

func everyFilter() (filters []audit.Filter) {
	for bits := range 16 {
		on := func(bit int, value string) string { return strings.Repeat(value, bits>>bit&1) }
		filters = append(filters, audit.Filter{
			Client: on(0, "editor"), Subject: on(1, "alice"), Tool: on(2, "get"), Outcome: runtime.Outcome(on(3, "ok")),
			Since: epoch.Add(time.Hour), Until: epoch.Add(5 * time.Hour),
		})
	}
	for _, f := range []audit.Filter{{TokenID: "a"}, {Refusals: true}, {AgentsOnly: true}, {AgentsOnly: true, Refusals: true, Tool: "get"}} {
		f.Since, f.Until = filters[0].Since, filters[0].Until
		filters = append(filters, f)
	}
	return filters
}

func TestPagesAgreeWithTheEvents(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		table, events := openTable(t, db, audit.Options{}), randomEvents(1200)
		record(t, table, events...)
		slices.SortStableFunc(events, func(a, b runtime.Event) int { return a.Time.Compare(b.Time) })
		slices.Reverse(events)
		if got := readAll(t, table, audit.Filter{}); !slices.Equal(got, events) {
			t.Errorf("All gave %d events, want the %d recorded, newest first", len(got), len(events))
		}
		for _, filter := range everyFilter() {
			var got []runtime.Event
			for page := (trail.Page{Limit: 37}); ; {
				some, next, err := trail.Of(table).Events(t.Context(), filter, page)
				must(t, err)
				for i := range some {
					some[i].ID = ""
				}
				if got, page.Cursor = append(got, some...), next; next == "" {
					break
				}
			}
			if want := matching(events, filter); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%+v: got %d events, want %d", filter, len(got), len(want))
			}
		}
		if _, _, err := trail.Of(table).Events(t.Context(), audit.Filter{}, trail.Page{Cursor: "1 OR 1"}); !errors.Is(err, trail.ErrCursor) {
			t.Errorf("a bad cursor: %v", err)
		}
	})
}

func TestSeriesAgreesWithWhatReplicasRecorded(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		events := randomEvents(1800)
		var replicas sync.WaitGroup
		for share := range slices.Chunk(events, 600) {
			replica := openTable(t, db, audit.Options{})
			replicas.Go(func() {
				for i, e := range share {
					if replica.Record(t.Context(), e); i%100 == 99 {
						if err := replica.Flush(t.Context()); err != nil {
							t.Error(err)
						}
					}
				}
			})
			if db.Name() == "sqlite" { // whose lock is not fair, and can starve a writer past its busy timeout
				replicas.Wait()
			}
		}
		replicas.Wait()
		table := openTable(t, db, audit.Options{})
		for _, filter := range everyFilter() {
			for _, step := range []time.Duration{20 * time.Minute, time.Hour} {
				series, err := trail.Of(table).Series(t.Context(), filter, step)
				if must(t, err); len(series.Points) != int(4*time.Hour/step) {
					t.Fatalf("%d points of %s", len(series.Points), step)
				}
				checkPoint(t, series.Total, matching(events, filter))
				for _, p := range series.Points {
					within := filter
					within.Since, within.Until = p.Time, p.Time.Add(step)
					checkPoint(t, p, matching(events, within))
				}
			}
		}
	})
}

func checkPoint(t *testing.T, got trail.Point, events []runtime.Event) {
	t.Helper()
	want := trail.Point{Calls: int64(len(events)), Outcomes: map[runtime.Outcome]int64{}}
	var times []time.Duration
	for _, e := range events {
		want.Outcomes[e.Outcome]++
		want.Returned, want.Refused = want.Returned+int64(e.Returned), want.Refused+int64(e.Refused)
		want.Mean, want.Max, times = want.Mean+e.Elapsed, max(want.Max, e.Elapsed), append(times, e.Elapsed)
	}
	want.Mean = (want.Mean / time.Duration(max(1, len(events)))).Truncate(time.Microsecond)
	if got.Calls != want.Calls || !maps.Equal(got.Outcomes, want.Outcomes) || got.Returned != want.Returned || got.Refused != want.Refused || got.Mean != want.Mean || got.Max != want.Max {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	if slices.Sort(times); len(times) > 300 {
		if p50, p95 := times[len(times)/2], times[len(times)*95/100]; (got.P50-p50).Abs() > p50/10 || (got.P95-p95).Abs() > p95/10 {
			t.Fatalf("estimated %s and %s for %s and %s", got.P50, got.P95, p50, p95)
		}
	}
}

func TestSeriesBounds(t *testing.T) {
	t.Parallel()
	table := openTable(t, testdb.SQLite.Open(t), audit.Options{})
	record(t, table, runtime.Event{Subject: "alice"})
	series, err := trail.Of(table).Series(t.Context(), audit.Filter{Since: time.Now().Add(-time.Hour)}, 7*time.Minute)
	if err != nil || series.Total.Calls != 1 {
		t.Errorf("up to now: %+v, %v", series.Total, err)
	}
	for step, filter := range map[time.Duration]audit.Filter{
		0: {Since: epoch}, time.Second: {Since: epoch}, time.Hour: {},
		time.Minute: {Since: epoch, Until: epoch.AddDate(1, 0, 0)}, 2 * time.Hour: {Since: epoch, Until: epoch},
	} {
		if _, err := trail.Of(table).Series(t.Context(), filter, step); err == nil {
			t.Errorf("%+v in steps of %s was accepted", filter, step)
		}
	}
}

func TestAwkwardTextDoesNotFailItsBatch(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		table := openTable(t, db, audit.Options{})
		awkward := runtime.Event{Time: epoch, Subject: strings.Repeat("界", 200), Client: "a\x00b\xff", Tool: "'); DROP TABLE x; -- ? @a 🙂"}
		record(t, table, awkward, whole)
		want := awkward
		want.Subject, want.Client = strings.Repeat("界", 85), "a\uFFFDb\uFFFD"
		if got := readAll(t, table, audit.Filter{}); !slices.Equal(got, []runtime.Event{whole, want}) {
			t.Errorf("got %+v", got)
		}
		if got := readAll(t, table, audit.Filter{Subject: awkward.Subject, Client: awkward.Client, Tool: awkward.Tool}); len(got) != 1 {
			t.Errorf("the same text finds %d events", len(got))
		}
	})
}

func gets(subject string, at time.Time, hits, misses int) (events []runtime.Event) {
	for i := range hits + misses {
		events = append(events, runtime.Event{Time: at, Subject: subject, Client: "editor", Tool: "get_ticket", Lookup: true, Missed: i >= hits})
	}
	return events
}

func TestEnumerationIsFlagged(t *testing.T) {
	t.Parallel()
	burst := epoch.Add(90 * time.Minute)
	events := slices.Concat(
		gets("prober", epoch, 300, 0), gets("prober", burst, 2, 40),
		gets("busy", burst, 30, 30), gets("unlucky", burst, 0, 19))
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var log storetest.Log
		table := openTable(t, db, audit.Options{})
		both := audit.All(table, audit.Watch(log.Logger()))
		for _, e := range events {
			both.Record(t.Context(), e)
		}
		must(t, table.Flush(t.Context()))
		if log.Count("enumeration") != 1 || log.Count("subject=prober") != 1 {
			t.Errorf("logged %q", &log)
		}
		got, err := table.Suspects(t.Context(), burst, time.Time{})
		if want := []audit.Suspect{{Subject: "prober", Client: "editor", Lookups: 42, Misses: 40, Last: burst}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		for _, period := range [][2]time.Time{{{}, epoch.Add(time.Hour)}, {{}, burst}, {burst.Add(time.Second), {}}} {
			if got, err := table.Suspects(t.Context(), period[0], period[1]); err != nil || len(got) != 0 {
				t.Errorf("in %v, which the burst is outside: %+v, %v", period, got, err)
			}
		}
	})
}

func TestDeprecatedUses(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		table := openTable(t, db, audit.Options{})
		call := func(client, tool string, hour time.Duration) runtime.Event {
			return runtime.Event{Time: epoch.Add(hour * time.Hour), Client: client, Tool: tool, Deprecated: tool == "v1__get"}
		}
		record(t, table, call("cron", "v1__get", 30), call("cron", "v1__get", 2), call("editor", "v1__get", 3), call("editor", "v2__get", 40), call("gone", "v1__get", 0))
		got, err := trail.Of(table).DeprecatedUses(t.Context(), epoch.Add(time.Hour), time.Time{})
		want := []trail.DeprecatedUse{
			{Tool: "v1__get", Client: "cron", Calls: 2, Last: epoch.Add(30 * time.Hour)},
			{Tool: "v1__get", Client: "editor", Calls: 1, Last: epoch.Add(3 * time.Hour)},
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		late := call("late", "v1__get", 50)
		late.Time = late.Time.Add(30 * time.Minute)
		record(t, table, late)
		for _, minutes := range [][2]time.Duration{{0, 30}, {31, 60}} {
			hour := epoch.Add(50 * time.Hour)
			if got, err := trail.Of(table).DeprecatedUses(t.Context(), hour.Add(minutes[0]*time.Minute), hour.Add(minutes[1]*time.Minute)); err != nil || got != nil {
				t.Errorf("in the minutes %d: %+v, %v", minutes, got, err)
			}
		}
	})
}

func TestRetentionRunsByItself(t *testing.T) {
	t.Parallel()
	for retention, want := range map[time.Duration]int{0: 2, 24 * time.Hour: 1, -1: 3} {
		synctest.Test(t, func(t *testing.T) {
			table, now := openTable(t, testdb.SQLite.Open(t), audit.Options{Retention: retention}), time.Now()
			record(t, table, runtime.Event{Time: now.AddDate(0, 0, -91)}, runtime.Event{Time: now.AddDate(0, 0, -2)}, runtime.Event{})
			time.Sleep(2 * time.Minute)
			series, err := trail.Of(table).Series(t.Context(), audit.Filter{Since: now.AddDate(0, 0, -100)}, 24*time.Hour)
			if got := len(readAll(t, table, audit.Filter{})); err != nil || got != want || series.Total.Calls != int64(want) {
				t.Errorf("retention %s kept %d events and a total of %d, want %d: %v", retention, got, series.Total.Calls, want, err)
			}
		})
	}
}

func TestBrokenTableIsNotSilent(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var log storetest.Log
		db := testdb.SQLite.Open(t)
		table := openTable(t, db, audit.Options{Logger: log.Logger()})
		must(t, db.Exec("CREATE TRIGGER broken BEFORE INSERT ON agentkit_audit_totals BEGIN SELECT RAISE(FAIL, 'broken'); END").Error)
		table.Record(t.Context(), whole)
		if err := table.Flush(t.Context()); err == nil || log.Count("tool=v1__get_ticket") != 1 {
			t.Errorf("got %v, and logged %q", err, &log)
		}
		if got := readAll(t, table, audit.Filter{}); len(got) != 0 {
			t.Errorf("the failed attempts left %d events behind", len(got))
		}
	})
}

// The samples are what the first release wrote. They never change.
func TestFirstReleaseTablesStillOpen(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "audit")
		table := openTable(t, db, audit.Options{Retention: -1})
		record(t, table, whole)
		if got := readAll(t, table, audit.Filter{Client: "editor"}); !slices.Equal(got, []runtime.Event{whole, stored}) {
			t.Errorf("got %+v", got)
		}
		for _, filter := range []audit.Filter{{}, {Client: "editor"}, {Subject: "alice"}, {Tool: whole.Tool}, {Client: "editor", Tool: whole.Tool}} {
			filter.Since, filter.Until = epoch, epoch.AddDate(0, 0, 1)
			series, err := trail.Of(table).Series(t.Context(), filter, time.Hour)
			must(t, err)
			checkPoint(t, series.Total, []runtime.Event{whole, whole})
		}
		if uses, err := trail.Of(table).DeprecatedUses(t.Context(), epoch, time.Time{}); err != nil || len(uses) != 1 || uses[0].Calls != 1 {
			t.Errorf("got %+v, %v", uses, err)
		}

		traces := openTraces(t, db, audit.TraceOptions{})
		play(t, traces, "bob", epoch, "search get_order")
		runs, _, err := trail.Of(traces).Runs(t.Context(), trail.Filter{Subject: "alice"}, trail.Page{})
		if must(t, err); len(runs) != 1 {
			t.Fatalf("got %+v", runs)
		}
		want := trail.Run{
			Time: whole.Time, Subject: "alice", Client: "editor", TokenID: "sampleactive", Query: "refund my order", Unmatched: []string{"my"},
			Ranked: []string{"refund_order", "get_order"}, Described: []string{"refund_order"}, Picked: "refund_order", Rank: 1,
			Verdict: trail.VerdictFound, Reason: runs[0].Reason, Steps: runs[0].Steps,
		}
		if !reflect.DeepEqual(runs[0], want) || len(want.Steps) != 2 {
			t.Errorf("got %+v", runs[0])
		}
	})
}
