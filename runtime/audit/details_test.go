package audit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

var detailed = runtime.Event{
	Time: epoch.Add(10 * time.Hour), Subject: "bob", Tool: "list_tickets", Outcome: runtime.OutcomeInvalid,
	Reason: "limit is too large", ArgumentNames: "filter.status limit", Arguments: `{"limit":999}`, BudgetSpent: true, Repeats: 2,
}

func TestFirstReleaseTablesGainDetails(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "audit")
		table := openTable(t, db, audit.Options{Retention: -1})
		record(t, table, detailed)
		events, _, err := trail.Of(table).Events(t.Context(), audit.Filter{}, trail.Page{})
		must(t, err)
		for i, want := range []runtime.Event{detailed, stored} {
			want.ID = events[i].ID
			if got, ok, err := trail.Of(table).Event(t.Context(), want.ID); got != want || !ok || err != nil {
				t.Errorf("got %+v, %t, %v; want %+v", got, ok, err, want)
			}
		}
		for _, id := range []string{"", "99", "1 OR 1", "99999999999999999999"} {
			if _, ok, err := trail.Of(table).Event(t.Context(), id); ok || err != nil {
				t.Errorf("the id %q: %t, %v", id, ok, err)
			}
		}

		traces := openTraces(t, db, audit.TraceOptions{})
		traces.RecordDiscovery(t.Context(), runtime.Discovery{Time: epoch, Subject: "bob", Step: runtime.StepSearch, Query: "refund", Namespace: "shop"})
		must(t, traces.Flush(t.Context()))
		empty, err := trail.Of(traces).EmptySearches(t.Context(), trail.Filter{})
		if want := []trail.EmptySearch{{Query: "refund", Namespace: "shop", Count: 1, Last: epoch}}; err != nil || !slices.Equal(empty, want) {
			t.Errorf("got %+v, %v", empty, err)
		}
		runs, _, err := trail.Of(traces).Runs(t.Context(), trail.Filter{Subject: "bob"}, trail.Page{})
		if must(t, err); !strings.Contains(runs[0].Reason, `namespace "shop"`) {
			t.Errorf("got %+v", runs)
		}
	})
}

func TestSecondReleaseTablesOpenWhole(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		storetest.Restore(t, db, "audit_details")
		table := openTable(t, db, audit.Options{Retention: -1})
		if got := readAll(t, table, audit.Filter{}); !slices.Equal(got, []runtime.Event{detailed, stored}) {
			t.Errorf("got %+v", got)
		}
		empty, err := trail.Of(openTraces(t, db, audit.TraceOptions{})).EmptySearches(t.Context(), trail.Filter{})
		want := []trail.EmptySearch{{Query: "refund", Namespace: "shop", Count: 1, Last: epoch}}
		if err != nil || !slices.Equal(empty, want) {
			t.Errorf("got %+v, %v", empty, err)
		}
	})
}

func TestDroppedTableIsMadeAgain(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var log storetest.Log
		table := openTable(t, db, audit.Options{Logger: log.Logger()})
		record(t, table, detailed)
		must(t, db.Exec("DROP TABLE agentkit_audit_events").Error)
		record(t, table, whole)
		if got := readAll(t, table, audit.Filter{}); !slices.Equal(got, []runtime.Event{whole}) || log.Count("had been dropped") != 1 {
			t.Errorf("got %+v, and logged %q", got, &log)
		}
	})
}

// usualPatience is what a table has outside these tests.
var usualPatience = batch.Patience

func TestMain(m *testing.M) {
	batch.Patience = time.Minute
	m.Run()
}

func TestLockedTableSendsEventsToTheLog(t *testing.T) {
	defer func(raised time.Duration) { batch.Patience = raised }(batch.Patience)
	batch.Patience = usualPatience
	locks := map[testdb.Engine]string{
		testdb.SQLite: "DELETE FROM agentkit_audit_events", testdb.Postgres: "LOCK TABLE agentkit_audit_events",
		testdb.MariaDB: "SELECT * FROM agentkit_audit_events FOR UPDATE", testdb.MySQL: "SELECT * FROM agentkit_audit_events FOR UPDATE",
	}
	for engine, lock := range locks {
		t.Run(string(engine), func(t *testing.T) {
			var log storetest.Log
			db := engine.Open(t)
			table := openTable(t, db, audit.Options{Logger: log.Logger()})
			t.Parallel()
			holder := db.Begin()
			must(t, holder.Exec(lock).Error)
			table.Record(t.Context(), whole)
			if err := table.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "no progress for 4s") || log.Count("subject=alice") != 1 {
				t.Errorf("got %v, and logged %q", err, &log)
			}
			must(t, holder.Rollback().Error)
			record(t, table, detailed)
			if got := readAll(t, table, audit.Filter{}); !slices.Equal(got, []runtime.Event{detailed}) {
				t.Errorf("after the lock, the table has %+v", got)
			}
		})
	}
}

func TestSpentBudgetsMakeASuspect(t *testing.T) {
	t.Parallel()
	spend := func(subject, token, via string, calls int) []runtime.Event {
		return slices.Repeat([]runtime.Event{{Time: epoch, Subject: subject, Client: "editor", TokenID: token, Via: via, BudgetSpent: true}}, calls)
	}
	innocent := slices.Repeat([]runtime.Event{{Time: epoch, Subject: "prober", Client: "editor", TokenID: "innocent"}}, 9)
	events := slices.Concat(innocent, spend("prober", "first", "http", 2), spend("prober", "second", "http", 4), spend("pager", "", "http", 4), spend("operator", "", "console", 9))
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var log storetest.Log
		table, watch := openTable(t, db, audit.Options{}), audit.Watch(log.Logger())
		record(t, table, events...)
		for _, e := range events {
			watch.Record(t.Context(), e)
		}
		if log.Count("\n") != 1 || log.Count("scan budget\" subject=prober") != 1 {
			t.Errorf("logged %q", &log)
		}
		got, err := table.Suspects(t.Context(), time.Time{}, time.Time{})
		if want := []audit.Suspect{{Subject: "prober", Client: "editor", TokenID: "second", TokenIDs: []string{"second", "first"}, SpentBudgets: 6, Last: epoch}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestThrottledCallsAreCountedInFewEvents(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const calls, most = 3000, 2 * (10 + 6*5)
		var log storetest.Log
		dir, began := t.TempDir(), time.Now()
		file, err := audit.OpenFile(dir, audit.Options{})
		must(t, err)
		table, logged := openTable(t, testdb.SQLite.Open(t), audit.Options{}), audit.Log(log.Logger())
		for i := range calls {
			audit.All(table, file, logged).Record(t.Context(), runtime.Event{Subject: "flood", Tool: fmt.Sprint("invented_", i), Outcome: runtime.OutcomeThrottled})
			time.Sleep(2 * time.Minute / calls)
		}
		must(t, table.Flush(t.Context()))
		must(t, file.Close(t.Context()))
		must(t, logged.(io.Closer).Close())

		for _, filter := range []audit.Filter{{Since: began}, {Since: began, Subject: "flood"}} {
			if series, err := trail.Of(table).Series(t.Context(), filter, time.Minute); err != nil || series.Total.Outcomes[runtime.OutcomeThrottled] != calls {
				t.Errorf("%+v counts %+v, %v", filter, series.Total, err)
			}
		}
		inFile, counted := lines(t, dir, began), 0
		for _, line := range inFile {
			var e struct{ Repeats int }
			must(t, json.Unmarshal([]byte(line), &e))
			counted += 1 + e.Repeats
		}
		if rows := len(readAll(t, table, audit.Filter{})); counted != calls || max(rows, len(inFile), log.Count("\n")) > most+5 {
			t.Errorf("%d rows, %d log lines, and %d lines in the file that count %d calls", rows, log.Count("\n"), len(inFile), counted)
		}
	})
}

func TestFileHoldsNothingThatATerminalObeys(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, err := audit.OpenFile(dir, audit.Options{Retention: -1})
	must(t, err)
	file.Record(t.Context(), runtime.Event{Time: epoch, Tool: "a\x1b\u009b\u202e"})
	must(t, file.Close(t.Context()))
	if got := lines(t, dir, epoch)[0]; !strings.Contains(got, `"tool":"a\u001b\u009b\u202e"`) {
		t.Errorf("got %q", got)
	}
}
