package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func TestATableIsWholeOrTheQueryFails(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create(slices.Repeat([]Item{{Guard: ours, Status: "open"}}, 20))
	k.create([]Item{{Guard: ours, Status: "closed"}})
	k.create(slices.Repeat([]Item{{Guard: refused, Status: "open"}}, 20))
	k = k.withSQL(runtime.WithLimits(runtime.Limits{SQLRecords: 20}))
	k.fails(Checked, "query_sql", asSQL("SELECT count(*) FROM items"),
		"more than the 20 rows that one call may load; narrow items in WHERE by comparing one of these columns itself, "+
			"not a function of it: id, title, code, status, grade,")
	// Refused records do not count towards it, and each spends their own budget once.
	k.answers(Checked, "SELECT (SELECT count(*) FROM items WHERE status = 'open') + (SELECT count(*) FROM items WHERE id > 21) + "+
		"(SELECT count(*) FROM items WHERE status <> 'closed' AND big = 0) AS n", `{"n":40}`)
	k.create(slices.Repeat([]Item{{Guard: refused, Status: "closed"}}, 600))
	k.fails(Checked, "query_sql", asSQL("SELECT count(*) FROM items WHERE status = 'closed'"), "passes over too many records")
}

func TestSQLResultsKeepToTheirLimits(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create(slices.Repeat([]Item{{Guard: ours, Note: new(strings.Repeat("x", 1500))}}, 30))
	k.create([]Tag{{Guard: ours}})
	k = k.withSQL(runtime.WithLimits(runtime.Limits{ResultBytes: 4096}))
	for sql, rows := range map[string]int{"SELECT id FROM items": 20, "SELECT 1 FROM items, tags": 2, "SELECT note FROM items": 2} {
		if l := k.list(Trusted, "query_sql", asSQL(sql)); len(l.Rows) != rows || !l.Truncated {
			t.Errorf("%s gave %d rows, truncated %v", sql, len(l.Rows), l.Truncated)
		}
	}
	k.fails(Trusted, "query_sql", asSQL("SELECT group_concat(note) FROM items"), "use substr()")
}

func TestGroupsKeepToAQuerysMemory(t *testing.T) {
	each(t, func(k *kit) {
		swipes := make([]Swipe, 6000)
		for i := range swipes {
			swipes[i] = Swipe{Guard: ours, Door: fmt.Sprint(i)}
		}
		must(k, k.db.CreateInBatches(swipes, 1000).Error)
		k = k.withSQL(runtime.WithLimits(runtime.Limits{SQLBytes: 4 << 20}))
		const ask = `{"sql":"SELECT count(*) AS n FROM t","totals":{"t":{"table":"swipes","group_by":["door"]%s}}}`
		for _, caller := range []policy.Caller{Trusted, Checked} { // in the database, and in Go
			k.fails(caller, "query_sql", fmt.Sprintf(ask, ""), "the groups of totals.t do not fit in the query's 4 MiB")
			if got := k.rowsOf(caller, fmt.Sprintf(ask, `,"filter":{"door":["1","2"]}`)); got != `{"n":2}` {
				k.Errorf("%s got %s", caller.Subject, got)
			}
		}
	})
}

// Each of the scans is left after its first row while the others begin, and then goes on.
func TestFewScansKeepTheirBatches(t *testing.T) {
	each(t, func(k *kit) {
		items := make([]Item, 600)
		for i := range items {
			items[i] = Item{Guard: pick(newDice(uint64(i)), ours, ours, refused), Big: int64(i % 7)}
		}
		must(k, k.db.CreateInBatches(items, 100).Error)
		k = k.withSQL()
		for scans, readAgain := range map[int]bool{4: false, 6: true} {
			var begun, finished []string
			for i := range scans {
				where := fmt.Sprintf(" FROM items WHERE big > %d", -1-i)
				begun, finished = append(begun, "EXISTS (SELECT 1"+where+")"), append(finished, "(SELECT sum(id)"+where+")")
			}
			_, one := k.explained(Checked, "SELECT "+finished[0])
			got, all := k.explained(Checked, "SELECT "+strings.Join(append(begun, finished...), " + ")+" AS n")
			want, _ := k.explained(Checked, fmt.Sprintf("SELECT %d * (1 + sum(id)) AS n FROM items", scans))
			if got != want || len(all) > scans*len(one) != readAgain {
				k.Errorf("%d scans gave %s after %d statements, want %s", scans, got, len(all), want)
			}
		}
	})
}

const endless = "WITH RECURSIVE n(i) AS (SELECT count(*) FROM items UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"

func TestALateQuerySaysWhatToDo(t *testing.T) {
	t.Parallel()
	k := embedded(t).withSQL(runtime.WithLimits(runtime.Limits{Deadline: 50 * time.Millisecond, Sandboxes: 1000}))
	if err := k.failure(Checked, "query_sql", asSQL(endless), "end its recursion"); !errors.Is(err, runtime.ErrDeadline) {
		t.Errorf("%v is not ErrDeadline", err)
	}
}

// The sandboxes are the process's, so this test runs alone.
func TestRunawayQueriesLeaveRoomForOthers(t *testing.T) {
	k := embedded(t)
	pool, err := k.db.DB()
	must(t, err)
	pool.SetMaxOpenConns(1)
	k = k.withSQL(runtime.WithLimits(runtime.Limits{Deadline: time.Minute, Sandboxes: 2}))
	started := make(chan struct{}, 3)
	greedy := With(func(context.Context) (policy.Grant[Item], error) {
		started <- struct{}{}
		return policy.AllowAll[Item](), nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range cap(started) {
		calls.Go(func() {
			if _, err := k.tool("query_sql").Call(ctx, greedy, json.RawMessage(asSQL(endless))); !errors.Is(err, core.ErrCanceled) {
				t.Errorf("a runaway gave %v", err)
			}
		})
	}
	<-started
	k.call(Trusted, "get_item", `{"id":1}`)
	k.answers(Trusted, "SELECT count(*) AS n FROM items", `{"n":0}`)
	if len(started) > 0 {
		t.Error("one subject got both sandboxes")
	}
	cancel()
	calls.Wait()
}
