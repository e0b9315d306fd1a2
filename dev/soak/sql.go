package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/dev/soak/replica"
	"github.com/agentkit/agentkit/dev/soak/shop"
	"github.com/agentkit/agentkit/runtime"
)

func init() {
	replica.More["sql"] = func(db *gorm.DB, options ...runtime.Option) ([]runtime.Tool, error) {
		return shop.Tools(db, shop.Rules{}, options...)
	}
	parts = append(parts, part{"sql", func(ctx context.Context, c *cluster, v *verdicts) error { return runaway{c, v}.run(ctx) }})
}

const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

// runaways pairs each query that cannot finish with a part of the error that it must get.
var runaways = [][2]string{
	{"SELECT max(length(note)) FROM orders", "do not fit"},
	{counting + "SELECT printf('%01000d', i) FROM n ORDER BY 1 DESC", "more than its 128 MiB"},
	{counting + "SELECT median(i) FROM n", "more than its 128 MiB"},
	{"SELECT count(*) FROM orders a, orders b WHERE a.total + b.total < 0", "ran out of time"},
	{counting + "SELECT max(printf('%.100000c', 'a') || i LIKE '%' || printf('%.3000c', '_') || 'b%') FROM n", "ran out of time"},
}

// runaway has one tenant send SQL that takes all that it can, and watches another.
type runaway struct {
	*cluster
	*verdicts
}

// runawayTally is what became of the runaway queries.
type runawayTally struct {
	mu               sync.Mutex
	calls, asPlanned int
	slowest          time.Duration
	unexpected       string
}

func (r runaway) run(ctx context.Context) error {
	r.heading("SQL: one tenant keeps %d runaway queries going, in a replica of %d MB", len(runaways), replica.MemoryCap>>20)
	if err := shop.Fill(r.db.WithContext(ctx), 100_000, 1000, 800); err != nil {
		return err
	}
	n, err := r.start(ctx, replica.Config{More: "sql"})
	if err != nil {
		return err
	}
	defer n.Kill()
	greedy, err := r.issue(ctx, 1, "")
	if err != nil {
		return err
	}
	var sent runawayTally
	var running sync.WaitGroup
	end := time.Now().Add(replica.Deadline + 5*time.Second)
	for i, query := range runaways {
		running.Go(func() {
			// Those that take memory start first, while the tenant's sandboxes are free.
			for start := pause(ctx, time.Duration(i)*time.Second); start == nil && time.Now().Before(end); start = ctx.Err() {
				sent.send(ctx, call{node: n, as: greedy, tool: "query_sql", arguments: fmt.Sprintf(`{"sql":%q}`, query[0])}, query[1])
			}
		})
	}
	err = r.watch(ctx, n, end)
	if running.Wait(); err != nil {
		return err
	}
	r.check(sent.unexpected == "" && sent.asPlanned >= len(runaways), "each runaway query gets a clear error",
		"%d of %d hit their limit, and the rest ran out of time or got no turn%s", sent.asPlanned, sent.calls, sent.unexpected)
	r.check(sent.slowest < replica.Deadline+time.Second, "none outlasts its deadline by a second", "the slowest took %s", ms(sent.slowest))
	after, err := n.read(ctx, true)
	r.check(err == nil, "the replica lives", "peak RSS %.0f MB, and %.0f MB of heap at rest", after.PeakRSS, after.Heap)
	return nil
}

func (t *runawayTally) send(ctx context.Context, c call, want string) {
	client, began := newHTTPClient(), time.Now()
	defer client.CloseIdleConnections()
	a := post(ctx, client, c, c.body(""))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls, t.slowest = t.calls+1, max(t.slowest, time.Since(began))
	switch {
	case a.outcome == invalid && strings.Contains(a.text, want):
		t.asPlanned++
	case a.outcome != timedOut && !strings.Contains(a.text, "ran out of time"):
		t.unexpected = fmt.Sprintf("; but one gave %s: %.200s", a.outcome, a.text)
	}
}

// watch is a quiet tenant, who gets a ticket and asks a small query in turns.
func (r runaway) watch(ctx context.Context, n *node, end time.Time) error {
	const tenant, id = 9, 59
	as, err := r.issue(ctx, tenant, "")
	if err != nil {
		return err
	}
	client := newHTTPClient()
	defer client.CloseIdleConnections()
	get := call{node: n, as: as, tool: "get_ticket", arguments: `{"id":59}`}
	ask := call{node: n, as: as, tool: "query_sql", arguments: `{"sql":"SELECT count(*) AS count FROM customers"}`}
	var (
		found                  tally
		rounds, answered       int
		slowestGet, slowestSQL time.Duration
	)
	for ; time.Now().Before(end) && pause(ctx, 200*time.Millisecond) == nil; rounds++ {
		began := time.Now()
		found.judge(tenant, post(ctx, client, get, get.body("")), []row{ticket(id)})
		slowestGet, began = max(slowestGet, time.Since(began)), time.Now()
		if strings.Contains(post(ctx, client, ask, ask.body("")).text, `{"count":1000}`) {
			answered++
		}
		slowestSQL = max(slowestSQL, time.Since(began))
	}
	r.check(found.rows == rounds && found.wrong == 0 && slowestGet < atOnceAnswer, "another tenant's get is unharmed",
		"%d of %d right, the slowest in %s", found.rows-found.wrong, rounds, ms(slowestGet))
	r.check(answered == rounds && slowestSQL < atOnceAnswer, "another tenant's query gets a sandbox",
		"%d of %d right, the slowest in %s", answered, rounds, ms(slowestSQL))
	return ctx.Err()
}
