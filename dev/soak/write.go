package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/dev/soak/replica"
	"github.com/agentkit/agentkit/dev/soak/writes"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
)

func init() {
	replica.More["writes"] = func(db *gorm.DB, options ...runtime.Option) ([]runtime.Tool, error) {
		return writes.Tools(db, writes.Rules{}, append(options, runtime.WithCreateTables())...)
	}
	parts = append(parts, part{"writes", func(ctx context.Context, c *cluster, v *verdicts) error {
		return (&race{cluster: c, verdicts: v, applied: map[string]bool{}}).run(ctx)
	}})
}

const (
	counters = 4
	racers   = 6
	// lap is how many writes are applied before and after each fault.
	lap = 150
)

// A race sends each write to both replicas at once, and repeats it until both have
// answered, while replicas are killed and the database restarts.
type race struct {
	cluster  *cluster
	verdicts *verdicts
	nodes    [2]atomic.Pointer[node]
	as       credential
	// retries counts the calls that failed, and replays those answered from a receipt.
	retries, replays atomic.Int64

	mu sync.Mutex
	// applied has the requests that a client was told were applied, and totals what they add up to.
	applied map[string]bool
	totals  [counters + 1]int
	// disputes has the requests to which the replicas gave different outcomes.
	disputes []string
}

func (r *race) run(ctx context.Context) (err error) {
	r.verdicts.heading("Two replicas race on %d records and the same request ids", counters)
	if err := r.prepare(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	var stop atomic.Bool
	var clients sync.WaitGroup
	for i := range racers {
		clients.Go(func() { r.client(ctx, i, &stop) })
	}
	if err = r.disturb(ctx); err != nil {
		cancel()
	}
	stop.Store(true)
	clients.Wait()
	if err := errors.Join(err, ctx.Err(), r.nodes[0].Load().Stop(), r.nodes[1].Load().Stop()); err != nil {
		return err
	}
	return r.judge(ctx)
}

func (r *race) prepare(ctx context.Context) (err error) {
	if err := r.cluster.db.WithContext(ctx).Exec(fmt.Sprintf("CREATE TABLE counters (id bigint PRIMARY KEY, total bigint NOT NULL); INSERT INTO counters SELECT generate_series(1, %d), 0", counters)).Error; err != nil {
		return err
	}
	_, r.as.secret, err = r.cluster.tokens.Create(ctx, auth.Spec{Subject: "1", Client: "soak", Scopes: []string{runtime.ScopeConnect, runtime.ScopeWrite}})
	return errors.Join(err, r.start(ctx, 0), r.start(ctx, 1))
}

func (r *race) start(ctx context.Context, i int) error {
	n, err := r.cluster.start(ctx, replica.Config{More: "writes"})
	if err == nil {
		r.nodes[i].Store(n)
	}
	return err
}

func (r *race) disturb(ctx context.Context) error {
	kill := func(i int) func() error {
		return func() error {
			r.nodes[i].Load().Kill()
			return r.start(ctx, i)
		}
	}
	restart := func() error { return errors.Join(r.cluster.postgres.Stop(), r.cluster.postgres.Start(ctx)) }
	for _, fault := range []func() error{kill(0), restart, kill(1), restart, kill(0), func() error { return nil }} {
		goal := r.count() + lap
		if _, ok, err := await(ctx, time.Minute, func() (bool, error) { return r.count() >= goal, nil }); !ok {
			return errors.Join(err, fmt.Errorf("writes stopped after %d\n%s", r.count(), r.nodes[0].Load().Tail()))
		}
		if err := fault(); err != nil {
			return err
		}
	}
	return nil
}

func (r *race) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.applied)
}

// client either bumps two counters, in any order, or raises one from what it has read.
func (r *race) client(ctx context.Context, number int, stop *atomic.Bool) {
	web := newHTTPClient()
	defer web.CloseIdleConnections()
	for n := 0; !stop.Load(); n++ {
		id, keys := fmt.Sprintf("%d-%d", number, n), rand.Perm(counters)[:2]
		tool, arguments := "bump_counter", fmt.Sprintf(`{"id":[%d,%d],"request_id":%q}`, keys[0]+1, keys[1]+1, id)
		if n%2 == 1 {
			var read struct{ Row struct{ Total int } }
			if keys = keys[:1]; json.Unmarshal([]byte(r.insist(ctx, web, 0, "get_counter", fmt.Sprintf(`{"id":%d}`, keys[0]+1))), &read) != nil {
				return
			}
			tool = "update_counter"
			arguments = fmt.Sprintf(`{"id":%d,"set":{"total":%d},"expect":{"total":%d},"request_id":%q}`, keys[0]+1, read.Row.Total+1, read.Row.Total, id)
		}
		other := make(chan string)
		go func() { other <- r.insist(ctx, web, 1, tool, arguments) }()
		r.note(id, keys, r.insist(ctx, web, 0, tool, arguments), <-other)
	}
}

// insist repeats a call until it has a result, or its expect is refused.
func (r *race) insist(ctx context.Context, web *http.Client, i int, tool, arguments string) string {
	for ctx.Err() == nil {
		c := call{node: r.nodes[i].Load(), as: r.as, tool: tool, arguments: arguments}
		if a := post(ctx, web, c, c.body("")); a.outcome == succeeded || strings.HasPrefix(a.text, "expect does not hold") {
			return a.text
		}
		r.retries.Add(1)
		_ = pause(ctx, 20*time.Millisecond)
	}
	return ""
}

func (r *race) note(id string, keys []int, answers ...string) {
	applied, replays := 0, 0
	for _, text := range answers {
		applied, replays = applied+strings.Count(text, `"status":"applied"`), replays+strings.Count(text, "applied earlier")
	}
	r.replays.Add(int64(replays))
	r.mu.Lock()
	defer r.mu.Unlock()
	if applied == 1 || applied == 2 && replays == 0 {
		r.disputes = append(r.disputes, fmt.Sprintf("%s: %q", id, answers))
	}
	if applied > 0 {
		r.applied[id] = true
		for _, key := range keys {
			r.totals[key+1]++
		}
	}
}

func (r *race) judge(ctx context.Context) error {
	db := r.cluster.db.WithContext(ctx)
	// The soak's own connections died with the database.
	if _, _, err := await(ctx, recovery, func() (bool, error) { return db.Exec("SELECT 1").Error == nil, nil }); err != nil {
		return err
	}
	const steps = `SELECT count(*) FROM (SELECT DISTINCT r #> '{key,0,from}', r #> '{changed,0,to}'
		FROM (SELECT detail::jsonb AS r FROM agentkit_change_records WHERE resource = 'counter') d
		WHERE (r #>> '{changed,0,to}')::int = (r #>> '{changed,0,from}')::int + 1) s`
	var stored []int
	var receipts []string
	var recorded, sum, unclaimed int
	if err := errors.Join(
		db.Raw("SELECT total FROM counters ORDER BY id").Scan(&stored).Error,
		db.Raw("SELECT request_id FROM agentkit_changes WHERE subject = '1'").Scan(&receipts).Error,
		db.Raw(steps).Scan(&recorded).Error,
	); err != nil {
		return err
	}
	for _, total := range stored {
		sum += total
	}
	for _, id := range receipts {
		if !r.applied[id] {
			unclaimed++
		}
	}
	v := r.verdicts
	for _, dispute := range r.disputes {
		fmt.Println("      disputed", dispute)
	}
	v.check(r.retries.Load() > 0, "the faults hit calls", "3 kills and 2 restarts failed %d calls, which were repeated", r.retries.Load())
	v.check(fmt.Sprint(stored) == fmt.Sprint(r.totals[1:]), "no update is lost or made twice", "the counters are %v, and the answers add up to %v", stored, r.totals[1:])
	v.check(len(r.disputes) == 0, "both replicas give a request one outcome", "%d answers came from a receipt, and %d requests are disputed", r.replays.Load(), len(r.disputes))
	v.check(unclaimed == 0 && len(receipts) == len(r.applied) && recorded == sum, "every change has its row in agentkit_changes",
		"%d rows for %d applied requests, recording %d of %d steps", len(receipts), len(r.applied), recorded, sum)
	return nil
}
