package audit

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// Hours are judged singly, so that weeks of honest use do not hide a burst.
const (
	suspectMisses  = 20
	suspectBudgets = 5
)

// A Suspect is a caller that seems to probe for records that it may not see.
// Within one clock hour, either at least 20 of its gets found nothing and more
// missed than hit, or at least 5 of its calls spent their whole scan budget.
type Suspect struct {
	Subject, Client string
	// TokenID is the token that made most of those calls, if they had one.
	TokenID string
	// Lookups and Misses count the gets of the hours that were suspect for their
	// misses, and SpentBudgets the calls of those that were suspect for budgets.
	Lookups, Misses, SpentBudgets int64
	// Last is the time of the last call counted.
	Last time.Time
}

// Suspects returns the suspects that were active in the period, most misses and
// spent budgets first, and at most 1,000. A zero time is no bound. Counts are of
// whole hours, and leave out calls from the console.
func (t *Table) Suspects(ctx context.Context, since, until time.Time) ([]Suspect, error) {
	w := hoursOf(since, until)
	w.add(fmt.Sprintf("(kind = '%s' AND misses >= %d AND 2 * misses > calls OR kind = '%s' AND calls >= %d)", ofLookups, suspectMisses, ofBudgets, suspectBudgets))
	query := fmt.Sprintf(`SELECT subject, client, SUM(CASE WHEN kind = '%[1]s' THEN calls ELSE 0 END),
		SUM(CASE WHEN kind = '%[1]s' THEN misses ELSE 0 END), SUM(CASE WHEN kind = '%[1]s' THEN 0 ELSE calls END), MIN(bucket), MAX(last_at) FROM %s%s GROUP BY subject, client
		ORDER BY SUM(CASE WHEN kind = '%[1]s' THEN misses ELSE calls END) DESC, 1, 2 LIMIT %[4]d`, ofLookups, totalsTable, w, maxPage)
	candidates, err := store.Select(ctx, t.db, func(rows *sql.Rows) (p placed[Suspect], err error) {
		var last int64
		s := &p.item
		err = rows.Scan(&s.Subject, &s.Client, &s.Lookups, &s.Misses, &s.SpentBudgets, &p.at, &last)
		s.Last = store.Time(last)
		return p, err
	}, query, w.args...)
	if err != nil {
		return nil, failed("reading totals", err)
	}
	var suspects []Suspect
	for _, c := range candidates {
		tokens, err := t.tokensOf(ctx, c.item, slices.MaxFunc([]time.Time{since, store.Time(c.at)}, time.Time.Compare), until)
		if err != nil {
			return nil, failed("reading events", err)
		}
		if len(tokens) > 0 {
			c.item.TokenID = tokens[0]
			suspects = append(suspects, c.item)
		}
	}
	return suspects, nil
}

// tokensOf returns the tokens of a suspect's suspicious calls in a period, most
// used first.
func (t *Table) tokensOf(ctx context.Context, s Suspect, since, until time.Time) ([]string, error) {
	w := Filter{Since: since, Until: until, AgentsOnly: true}.where("began_at")
	w.equal("subject", s.Subject)
	w.equal("client", s.Client)
	w.add("began_at <= ?", s.Last.UnixMicro())
	if s.SpentBudgets == 0 {
		w.add("missed")
	} else {
		w.add("(missed OR budget_spent)")
	}
	return store.Select(ctx, t.db, store.String, "SELECT token_id FROM "+eventTable+w.String()+" GROUP BY token_id ORDER BY COUNT(*) DESC, 1", w.args...)
}

// Watch returns an auditor that logs a warning as soon as a caller becomes a
// [Suspect], at most once an hour for each cause. It needs no table, and sees only
// this process's calls. A nil logger is slog.Default().
func Watch(logger *slog.Logger) runtime.Auditor {
	callers, _ := simplelru.NewLRU[[2]string, *conduct](10_000, nil) // fails only on a size below one
	return &watch{logger: cmp.Or(logger, slog.Default()), callers: callers}
}

type watch struct {
	logger  *slog.Logger
	mu      sync.Mutex
	callers *simplelru.LRU[[2]string, *conduct]
}

// conduct is what one caller did in one hour.
type conduct struct {
	hour                     time.Time
	lookups, misses, budgets int
	// guessing stays true for the hour, once the misses have made a suspect.
	guessing bool
}

func (w *watch) Record(ctx context.Context, e runtime.Event) {
	if !e.Lookup && !e.BudgetSpent || e.Via == viaConsole {
		return
	}
	before, after := w.count(dated(e))
	if after.guessing && !before.guessing {
		w.warn(ctx, e, "agentkit: possible enumeration: most of a caller's gets miss", "lookups", after.lookups, "misses", after.misses)
	}
	if e.BudgetSpent && after.budgets == suspectBudgets {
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
	if e.Missed {
		c.misses++
	}
	if e.BudgetSpent {
		c.budgets++
	}
	c.guessing = c.guessing || c.misses >= suspectMisses && 2*c.misses > c.lookups
	return before, *c
}
