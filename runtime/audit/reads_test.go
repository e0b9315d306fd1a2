package audit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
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

// readings come nearly in order of time, in bursts with pauses. Some of their names are
// the start of others, or differ only in case.
func readings(n int) []runtime.Event {
	r, at := rand.New(rand.NewPCG(3, 4)), epoch
	events := make([]runtime.Event, n)
	for i := range events {
		if at = at.Add(100 * time.Millisecond); r.IntN(400) == 0 {
			at = at.Add(time.Hour)
		}
		names := []string{fmt.Sprint("tickets:", r.IntN(n))}
		for _, name := range []string{"tickets:*", "tags:a", "tags:A", "tags:a%25", "old_tags:a"} {
			if r.IntN(30) == 0 {
				names = append(names, name)
			}
		}
		events[i] = runtime.Event{
			Time: at.Add(-time.Duration(r.IntN(20)) * time.Second), Subject: fmt.Sprint("s", i%3), Reference: fmt.Sprint(i),
			Outcome: runtime.OutcomeOK, Records: strings.Join(names, " "),
		}
	}
	return events
}

func TestSearchByRecordAgreesWithTheEvents(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		// Two replicas take turns. One stops, and the other's last segment stays open.
		events, replicas := readings(3000), []*audit.Table{openTable(t, db, audit.Options{}), openTable(t, db, audit.Options{})}
		for i, share := range slices.Collect(slices.Chunk(events, 130)) {
			record(t, replicas[i%2], share...)
		}
		must(t, replicas[0].Close(t.Context()))
		last := strings.Fields(events[len(events)-1].Records)[0]
		slices.SortStableFunc(events, func(a, b runtime.Event) int { return a.Time.Compare(b.Time) })
		slices.Reverse(events)
		for _, name := range []string{last, "tickets:1", "tickets:17", "tickets:none", "tickets:*", "tags:a", "tags:A", "tags:a%25"} {
			for _, filter := range []audit.Filter{
				{Until: epoch.AddDate(0, 1, 0)}, {Subject: "s1", Since: events[2500].Time, Until: events[700].Time},
			} {
				want := slices.DeleteFunc(matching(events, filter), func(e runtime.Event) bool {
					return !slices.Contains(strings.Fields(e.Records), name)
				})
				var got []runtime.Event
				filter.Record = name
				for page := (trail.Page{Limit: 17}); ; {
					some, next, err := trail.Of(replicas[1]).Events(t.Context(), filter, page)
					must(t, err)
					if got, page.Cursor = append(got, some...), next; next == "" {
						break
					}
				}
				if !slices.EqualFunc(got, want, func(a, b runtime.Event) bool { a.ID = ""; return a == b }) {
					t.Errorf("%+v: got %d events, want %d", filter, len(got), len(want))
				}
			}
		}
		var open int
		must(t, db.Raw("SELECT COUNT(*) FROM agentkit_audit_index WHERE shard < 0").Scan(&open).Error)
		if open != 1 {
			t.Errorf("%d segments are searched whole, want the running replica's last", open)
		}
	})
}

func TestARecordIsFoundAfterAFailedWrite(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db := testdb.SQLite.Open(t)
		table := openTable(t, db, audit.Options{Logger: new(storetest.Log).Logger()})
		record(t, table, runtime.Event{Records: "tickets:1"})
		must(t, db.Exec("CREATE TRIGGER broken BEFORE INSERT ON agentkit_audit_totals BEGIN SELECT RAISE(FAIL, 'no'); END").Error)
		table.Record(t.Context(), runtime.Event{Time: time.Now().Add(time.Hour), Records: "tickets:1"})
		time.Sleep(time.Second)
		must(t, db.Exec("DROP TRIGGER broken").Error)
		must(t, table.Flush(t.Context()))
		if got := readAll(t, table, audit.Filter{Record: "tickets:1"}); len(got) != 2 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestKeysGoWithTheirEvents(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	table := openTable(t, db, audit.Options{})
	record(t, table, runtime.Event{Time: time.Now().AddDate(0, 0, -91), Records: "tickets:1"}, runtime.Event{Records: "tickets:2"})
	must(t, trail.Of(table).Prune(t.Context()))
	var rows int
	must(t, db.Raw("SELECT COUNT(*) FROM agentkit_audit_index").Scan(&rows).Error)
	if kept := readAll(t, table, audit.Filter{}); rows != 1 || len(kept) != 1 || kept[0].Records != "tickets:2" {
		t.Errorf("%d rows of the index are left, and %+v", rows, kept)
	}
}

func TestASearchSaysWhatItCannotKnow(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "audit_details")
		table := openTable(t, db, audit.Options{Retention: -1})
		call := func(tool, records string, outcome runtime.Outcome) runtime.Event {
			return runtime.Event{Time: epoch.Add(30 * time.Hour), Tool: tool, Outcome: outcome, Records: records}
		}
		record(t, table, call("pay", "*", "ok"), call("pay", "tickets:1 *", "ok"), call("pay", "", "forbidden"),
			call(whole.Tool, "tickets:1", "ok"), call("get", "", "ok"))
		gaps, err := trail.Of(table).Gaps(t.Context(), time.Time{}, time.Time{})
		if must(t, err); len(gaps) != 2 || !strings.Contains(gaps[0], "no call before 2026-12-01T09:00:00Z") ||
			!strings.HasSuffix(gaps[1], ": pay (2), any tool of an earlier release (1).") {
			t.Errorf("got %q", gaps)
		}
		if gaps, err := trail.Of(table).Gaps(t.Context(), epoch.Add(10*time.Hour), epoch.Add(20*time.Hour)); gaps != nil || err != nil {
			t.Errorf("a period in which all is known has %q, %v", gaps, err)
		}
	})
}

// The sample has one sealed segment of the index, and one that is open.
func TestAStoredIndexStillFindsItsRecords(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "audit_records")
		table := openTable(t, db, audit.Options{Retention: -1})
		for name, want := range map[string]int{"tickets:1": 1, "customers:7": 2, "tags:*": 1, "tickets:2": 1, "tickets:3": 0} {
			if got := readAll(t, table, audit.Filter{Record: name}); len(got) != want {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	})
}

func TestCallersAreRankedByDifferentRecords(t *testing.T) {
	t.Parallel()
	table := openTable(t, testdb.SQLite.Open(t), audit.Options{})
	var events []runtime.Event
	read := func(subject, token string, at time.Duration, records string) {
		events = append(events, runtime.Event{Time: epoch.Add(at), Subject: subject, TokenID: token, Outcome: "ok", Records: records})
	}
	for i := range 300 {
		at := time.Duration(i) * time.Hour
		read("busy", "b", at, "tickets:1 tickets:2 tickets:1")
		read("slow", fmt.Sprint("t", i%2), at, fmt.Sprint("tickets:", i))
		var many []string
		for n := range 200 {
			many = append(many, fmt.Sprint("tickets:", 200*i+n))
		}
		read("export", "e", at, strings.Join(many, " "))
	}
	read("busy", "b", 0, "customers:*")
	record(t, table, events...)

	got, err := trail.Of(table).Readers(t.Context(), audit.Filter{})
	if must(t, err); len(got) != 3 {
		t.Fatalf("got %+v", got)
	}
	if r := got[0]; r.Subject != "export" || !r.Estimated || r.Records < 54_000 || r.Records > 66_000 {
		t.Errorf("the first is %s with %d of 60,000 records", r.Subject, r.Records)
	}
	if slow, busy := got[1], got[2]; slow.Records != 300 || slow.Estimated || busy.Records != 2 || busy.Calls != 301 || busy.Unnamed != 1 {
		t.Errorf("then come %d and %d records, the latter in %d calls", slow.Records, busy.Records, busy.Calls)
	}
	reads, gap, err := trail.Of(table).Reads(t.Context(), audit.Filter{TokenID: "b", Until: epoch.Add(2 * time.Hour)})
	want := []trail.Read{
		{Record: "customers:*", Calls: 1, Last: epoch},
		{Record: "tickets:1", Calls: 2, Last: epoch.Add(time.Hour)}, {Record: "tickets:2", Calls: 2, Last: epoch.Add(time.Hour)},
	}
	if err != nil || gap != "" || !slices.Equal(reads, want) {
		t.Errorf("got %+v, %q, %v", reads, gap, err)
	}
	_, gap, err = trail.Of(table).Reads(t.Context(), audit.Filter{TokenID: "b", Since: epoch.Add(-time.Hour)})
	if err != nil || !strings.Contains(gap, "no call before 2026-12-01") {
		t.Errorf("a period that begins before the table has %q, %v", gap, err)
	}
}

func TestAWalkOverRecordsThatExistMakesASuspect(t *testing.T) {
	t.Parallel()
	var events []runtime.Event
	for i := range 250 {
		get := runtime.Event{Time: epoch, Subject: "walker", TokenID: fmt.Sprint("t", min(i/200, 1)), Lookup: true, ArgumentsHash: fmt.Sprint(i)}
		events = append(events, get)
		get.Subject, get.ArgumentsHash = "poller", fmt.Sprint(i%5)
		events = append(events, get)
	}
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var log storetest.Log
		table, watch := openTable(t, db, audit.Options{}), audit.Watch(log.Logger())
		record(t, table, events...)
		for _, e := range events {
			watch.Record(t.Context(), e)
		}
		if log.Count("\n") != 1 || log.Count("one by one\" subject=walker") != 1 {
			t.Errorf("logged %q", &log)
		}
		got, err := table.Suspects(t.Context(), time.Time{}, time.Time{})
		if must(t, err); len(got) != 1 || got[0].Fetches != 250 || !slices.Equal(got[0].TokenIDs, []string{"t0", "t1"}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestFilesAndLogsHaveTheRecords(t *testing.T) {
	t.Parallel()
	var log storetest.Log
	dir := t.TempDir()
	file, err := audit.OpenFile(dir, audit.Options{Retention: -1})
	must(t, err)
	audit.All(file, audit.Log(log.Logger())).Record(t.Context(), runtime.Event{Time: epoch, Records: "tickets:1 customers:7"})
	must(t, file.Close(t.Context()))
	if line := lines(t, dir, epoch)[0]; !strings.Contains(line, `"records":"tickets:1 customers:7"`) || log.Count(`records="tickets:1 customers:7"`) != 1 {
		t.Errorf("the file has %s, and the log %s", line, &log)
	}
}
