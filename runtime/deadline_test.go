package runtime_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// patience is far more than stopping takes, and far less than the slow queries do.
const patience = 30 * time.Second

// A slowQuery is a scope that passes item 1 at once, and then takes minutes.
type slowQuery struct {
	*kit
	mark string
}

func (q slowQuery) caller() policy.Caller {
	// MySQL's SLEEP would notice a closed connection, which real work does not.
	return Granted(policy.AllowAll[Item](policy.Where("id = 1 OR " + map[string]string{
		"postgres": "(SELECT pg_sleep(60 * id) AS " + q.mark + ") IS NULL",
		"mysql":    "(SELECT count(*) FROM digits AS " + q.mark + ", digits b, digits c, digits d, digits e, digits f WHERE b.n+c.n+d.n+e.n+f.n+" + q.mark + ".n = -id) > 0",
		"sqlite":   "(WITH RECURSIVE r(n) AS (SELECT id UNION ALL SELECT n + 1 FROM r WHERE n < 3e9) SELECT count(*) FROM r) < 0",
	}[q.db.Name()])))
}

// running asks the server. SQLite runs in this process, on a connection of the pool.
func (q slowQuery) running() bool {
	var statements []struct{ Command, Info string }
	switch q.db.Name() {
	case "postgres":
		must(q, q.db.Raw(`SELECT query AS "Info" FROM pg_stat_activity WHERE state = 'active'`).Scan(&statements).Error)
	case "mysql":
		must(q, q.db.Raw("SHOW FULL PROCESSLIST").Scan(&statements).Error)
	default:
		pool, err := q.db.DB()
		must(q, err)
		return pool.Stats().InUse > 0
	}
	return slices.ContainsFunc(statements, func(s struct{ Command, Info string }) bool {
		return s.Command != "Prepare" && strings.Contains(s.Info, q.mark)
	})
}

func (q slowQuery) await(running bool) {
	q.Helper()
	for start := time.Now(); q.running() != running; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			q.Fatalf("running is still %t\n%s", !running, q.log)
		}
	}
}

func (q slowQuery) start(ctx context.Context, name, args string) <-chan error {
	done, tool, caller := make(chan error, 1), q.tool(name), q.caller()
	go func() {
		_, err := tool.Call(ctx, caller, json.RawMessage(args))
		done <- err
	}()
	return done
}

func (q slowQuery) endsWith(done <-chan error, want error) {
	q.Helper()
	select {
	case err := <-done:
		if !errors.Is(err, want) {
			q.Errorf("got %v; want %v\n%s", err, want, q.log)
		}
	case <-time.After(patience):
		q.Fatal("the call does not return")
	}
	q.await(false)
}

// The queries are short enough for pg_stat_activity to show their marks.
var slowCalls = map[string]string{"list_items": `{"fields":["id"]}`, "get_item": `{"id":2}`, "aggregate_items": `{"group_by":["status"]}`}

func TestSlowQueriesStopOnTheServer(t *testing.T) {
	each(t, func(k *kit) {
		k.numbered(Item{}, Item{}, Item{})
		k.exec("CREATE TABLE digits (n integer)")
		k.exec("INSERT INTO digits VALUES (1)" + strings.Repeat(",(1)", 39))
		k.play("", scenario{"deadline", stopsAtTheDeadline}, scenario{"cancel", stopsWhenCanceled}, scenario{"cancel a prepared statement", func(k *kit) {
			k.db = k.db.Session(&gorm.Session{PrepareStmt: true})
			stopsWhenCanceled(k)
		}})
	})
}

func newSlowQuery(k *kit, deadline time.Duration) slowQuery {
	return slowQuery{k.with(runtime.WithLimits(runtime.Limits{Deadline: deadline})), "slow_" + strings.ToLower(rand.Text()[:10])}
}

func stopsAtTheDeadline(k *kit) {
	q := newSlowQuery(k, 150*time.Millisecond)
	for name, args := range slowCalls {
		q.endsWith(q.start(k.Context(), name, args), runtime.ErrDeadline)
	}
	k.ids(Checked, "list_items", `{}`, "1 2 3")
}

func stopsWhenCanceled(k *kit) {
	q := newSlowQuery(k, 2*patience)
	q.ids(Checked, "list_items", `{}`, "1 2 3")
	if k.db.Name() == "mysql" {
		// Oracle's information_schema.processlist fails while such a statement runs.
		other := newSlowQuery(k, patience)
		ctx, cancel := context.WithCancel(k.Context())
		defer cancel()
		go k.db.WithContext(ctx).Exec("SELECT SLEEP(60) AS " + other.mark + ", '😀'")
		other.await(true)
	}
	for name, args := range slowCalls {
		ctx, cancel := context.WithCancel(k.Context())
		done := q.start(ctx, name, args)
		q.await(true)
		time.Sleep(20 * time.Millisecond) // so that SQLite is past its first row
		cancel()
		q.endsWith(done, core.ErrCanceled)
	}
	q.ids(Checked, "list_items", `{}`, "1 2 3")
}

// A process that exits kills nothing, so the statement must carry its own limit.
func TestMySQLStopsAnAbandonedQuery(t *testing.T) {
	t.Parallel()
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			k := newKit(t, engine.Open(t))
			k.numbered(Item{}, Item{})
			k.exec("CREATE TABLE digits (n integer)")
			k.exec("INSERT INTO digits VALUES (1)" + strings.Repeat(",(1)", 39))
			q := newSlowQuery(k, 300*time.Millisecond)
			q.ids(Checked, "list_items", `{}`, "1 2")
			for name, args := range slowCalls {
				report := &percall.Report{Explain: true}
				q.endsWith(q.start(percall.WithReport(t.Context(), report), name, args), runtime.ErrDeadline)
				if len(report.Statements) == 0 { // the deadline passed before the query began
					continue
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				// Without its tag, nothing finds the statement to kill it.
				_, statement, _ := strings.Cut(report.Statements[0], "*/")
				err := k.db.WithContext(ctx).Raw(statement).Scan(new([]map[string]any)).Error
				if cancel(); err == nil || !strings.Contains(err.Error(), "time exceeded") {
					t.Errorf("%s ended with %v", statement, err)
				}
			}
		})
	}
}
