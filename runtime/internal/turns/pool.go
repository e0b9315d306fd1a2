package turns

import (
	"cmp"
	"context"
	"database/sql"
	"runtime"
	"sync"
	"weak"
)

const (
	// unlimitedPool stands for the size of a pool that has no limit. The database has one.
	unlimitedPool = 64
	// sharedPool is the least size at which a connection is kept back from calls.
	sharedPool = 3
	backlog    = 1024
)

// queues has the queue of each live pool, so that all the tools on a pool share it,
// however they were built and whoever serves them.
var queues sync.Map

func queueOf(pool *sql.DB) *Queue {
	key := weak.Make(pool)
	q, found := queues.Load(key)
	if !found {
		if q, found = queues.LoadOrStore(key, new(Queue)); !found {
			runtime.AddCleanup(pool, func(key weak.Pointer[sql.DB]) { queues.Delete(key) }, key)
		}
	}
	return q.(*Queue)
}

func sizeOf(pool *sql.DB) int { return cmp.Or(pool.Stats().MaxOpenConnections, unlimitedPool) }

// roomOf keeps an eighth of the pool for what is not a call: token checks, readiness
// and the audit.
func roomOf(pool *sql.DB) Room {
	size := sizeOf(pool)
	if size >= sharedPool {
		size -= max(1, size/8)
	}
	return Room{Size: size, Backlog: backlog}
}

// A Turn is a call's right to a connection. A nil Turn holds nothing.
type Turn struct {
	subject string

	mu    sync.Mutex
	pool  *sql.DB // nil once the turn is given up
	queue *Queue
}

type turnKey struct{}

// At waits for the subject's turn at a pool, and returns a context that carries it.
// If the pool is nil, or ctx carries a turn at it already, the new turn is nil: a
// call that waited for itself would never end.
func At(ctx context.Context, pool *sql.DB, subject string) (context.Context, *Turn, error) {
	if outer, _ := ctx.Value(turnKey{}).(*Turn); pool == nil || outer.isAt(pool) {
		return ctx, nil, nil
	}
	t := &Turn{subject: subject}
	if err := t.take(ctx, pool); err != nil {
		return ctx, nil, err
	}
	return context.WithValue(ctx, turnKey{}, t), t, nil
}

// Move exchanges the turn that ctx carries, if any, for one at the pool that the call
// is about to use. Calls never hold one pool's turn while they wait for another's.
func Move(ctx context.Context, pool *sql.DB) error {
	t, _ := ctx.Value(turnKey{}).(*Turn)
	if t == nil || pool == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pool == pool || t.subject == "" {
		return nil
	}
	t.give()
	return t.take(ctx, pool)
}

// End gives the turn up for good.
func (t *Turn) End() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.give()
	t.subject = ""
}

func (t *Turn) isAt(pool *sql.DB) bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pool == pool
}

func (t *Turn) take(ctx context.Context, pool *sql.DB) error {
	queue := queueOf(pool)
	if err := queue.Take(ctx, roomOf(pool), t.subject, 1); err != nil {
		return err
	}
	t.pool, t.queue = pool, queue
	return nil
}

func (t *Turn) give() {
	if t.pool != nil {
		t.queue.Give(t.subject, 1)
	}
	t.pool = nil
}
