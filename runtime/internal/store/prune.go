package store

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/agentkit/agentkit/runtime/internal/redact"
)

// DeleteBelow removes the rows whose indexed integer column is less than limit,
// a few thousand at a time so that writers are not held up.
func (d DB) DeleteBelow(ctx context.Context, table, column string, limit int64) error {
	for {
		edge, err := Select(ctx, d, Int, fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s < ? ORDER BY %[1]s LIMIT 1 OFFSET 5000", column, table), limit)
		if err != nil {
			return err
		}
		last := append(edge, limit-1)[0]
		if _, err := d.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s <= ?", table, column), last); err != nil || len(edge) == 0 {
			return err
		}
	}
}

// A Pruner removes old rows from time to time, off any call's goroutine. It ends when
// it is stopped, when its database is closed, or when its owner is no longer in use,
// so an owner that has no Close method need not stop it.
type Pruner struct {
	every  time.Duration
	logger *slog.Logger
	prune  func(context.Context) error

	start   sync.Once
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.Mutex
}

// NewPruner returns a pruner that has not started.
func NewPruner(every time.Duration, logger *slog.Logger, prune func(context.Context) error) *Pruner {
	ctx, cancel := context.WithCancel(context.Background())
	return &Pruner{every: every, logger: logger, prune: prune, ctx: ctx, cancel: cancel}
}

// Start prunes after a minute, so that a short command deletes nothing, and then at
// every interval. Only the first call has an effect.
func (p *Pruner) Start() { p.start.Do(func() { p.runAfter(time.Minute) }) }

// Stop cancels a run that is under way, and waits for it.
func (p *Pruner) Stop() {
	p.cancel()
	p.running.Lock()
	defer p.running.Unlock()
}

func (p *Pruner) runAfter(wait time.Duration) {
	pointer := weak.Make(p)
	time.AfterFunc(wait, func() {
		if p := pointer.Value(); p != nil {
			p.run()
		}
	})
}

func (p *Pruner) run() {
	p.running.Lock()
	defer p.running.Unlock()
	if p.ctx.Err() != nil {
		return
	}
	if err := p.prune(p.ctx); err != nil {
		// database/sql does not export its error for a closed pool.
		if p.ctx.Err() != nil || strings.Contains(err.Error(), "sql: database is closed") {
			return
		}
		p.logger.Error("agentkit: old records were not removed", "cause", redact.Error(err))
	}
	p.runAfter(p.every)
}
