package audit

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// Watch returns an auditor that logs a warning as soon as a caller becomes a
// [Suspect], at most once an hour for each cause. It needs no table, and sees only
// this process's calls. A nil logger is slog.Default().
func Watch(logger *slog.Logger) runtime.Auditor {
	callers, _ := simplelru.NewLRU[[2]string, *conduct](10_000, nil) // fails only on a size below one
	return &watch{logger: cmp.Or(logger, slog.Default()), callers: callers, fetches: trail.NewFetches()}
}

type watch struct {
	logger  *slog.Logger
	fetches trail.Fetches
	mu      sync.Mutex
	callers *simplelru.LRU[[2]string, *conduct]
}

// conduct is what one caller did in one hour.
type conduct struct {
	hour                              time.Time
	lookups, misses, budgets, fetches int
	// guessing stays true for the hour, once the misses have made a suspect.
	guessing bool
}

func (w *watch) Record(ctx context.Context, e runtime.Event) {
	if !e.Lookup && !e.BudgetSpent || e.Via == trail.ViaConsole {
		return
	}
	before, after := w.count(dated(e))
	if after.guessing && !before.guessing {
		w.warn(ctx, e, "agentkit: possible enumeration: most of a caller's gets miss", "lookups", after.lookups, "misses", after.misses)
	}
	if after.fetches == trail.SuspectFetches && before.fetches < after.fetches {
		w.warn(ctx, e, "agentkit: possible enumeration: a caller fetches many records one by one", "fetches", after.fetches)
	}
	if e.BudgetSpent && after.budgets == trail.SuspectBudgets {
		w.warn(ctx, e, "agentkit: possible probing: a caller keeps spending the scan budget", "spent_budgets", after.budgets)
	}
}

func (w *watch) warn(ctx context.Context, e runtime.Event, message string, counts ...any) {
	w.logger.With("subject", e.Subject, "client", e.Client, "token_id", e.TokenID, "tool", e.Tool).WarnContext(ctx, message, counts...)
}

func (w *watch) count(e runtime.Event) (before, after conduct) {
	w.mu.Lock()
	defer w.mu.Unlock()
	caller, hour := [2]string{e.Subject, e.Client}, e.Time.Truncate(time.Hour)
	c, ok := w.callers.Get(caller)
	if !ok || hour.After(c.hour) {
		c = &conduct{hour: hour}
		w.callers.Add(caller, c)
	}
	before = *c
	if e.Lookup {
		c.lookups++
	}
	if c.fetches < trail.SuspectFetches && w.fetches.New(e) {
		c.fetches++
	}
	if e.Missed {
		c.misses++
	}
	if e.BudgetSpent {
		c.budgets++
	}
	c.guessing = c.guessing || c.misses >= trail.SuspectMisses && 2*c.misses > c.lookups
	return before, *c
}
