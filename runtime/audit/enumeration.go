package audit

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A caller looks like enumeration in an hour when at least this many of its gets
// miss, and more miss than hit. Hours are judged singly, so that weeks of honest
// use do not hide a burst.
const suspectMisses = 20

// A Suspect is a caller that looks like it is guessing keys: within one clock
// hour, at least 20 of its gets found nothing, and more missed than hit.
type Suspect struct {
	Subject, Client string
	// Lookups and Misses count the gets of those hours alone.
	Lookups, Misses int64
	// Last is the time of the last of them.
	Last time.Time
}

// Suspects returns the suspects of the hours that overlap the period, most misses
// first, and at most 1,000. A zero time is no bound.
func (t *Table) Suspects(ctx context.Context, since, until time.Time) ([]Suspect, error) {
	w := hoursOf(ofLookups, since, until)
	w.add(fmt.Sprintf("misses >= %d AND 2 * misses > calls", suspectMisses))
	suspects, err := store.Select(ctx, t.db, func(rows *sql.Rows) (s Suspect, err error) {
		var last int64
		err = rows.Scan(&s.Subject, &s.Client, &s.Lookups, &s.Misses, &last)
		s.Last = store.Time(last)
		return s, err
	}, fmt.Sprintf("SELECT subject, client, SUM(calls), SUM(misses), MAX(last_at) FROM %s%s GROUP BY subject, client ORDER BY 4 DESC, 1, 2 LIMIT %d", totalsTable, w, maxPage), w.args...)
	return suspects, failed("reading totals", err)
}

// Watch returns an auditor that logs a warning as soon as a caller becomes a
// [Suspect], at most once an hour each. It needs no table, and sees only this
// process's calls. A nil logger is slog.Default().
func Watch(logger *slog.Logger) runtime.Auditor {
	callers, _ := simplelru.NewLRU[[2]string, *lookups](10_000, nil) // fails only on a size below one
	return &watch{logger: cmp.Or(logger, slog.Default()), callers: callers}
}

type watch struct {
	logger  *slog.Logger
	mu      sync.Mutex
	callers *simplelru.LRU[[2]string, *lookups]
}

type lookups struct {
	hour          time.Time
	calls, misses int
	flagged       bool
}

func (w *watch) Record(ctx context.Context, e runtime.Event) {
	if !e.Lookup {
		return
	}
	if l, flag := w.count(dated(e)); flag {
		w.logger.WarnContext(ctx, "agentkit: possible enumeration: most of a caller's gets miss",
			"subject", e.Subject, "client", e.Client, "token_id", e.TokenID, "tool", e.Tool, "lookups", l.calls, "misses", l.misses)
	}
}

func (w *watch) count(e runtime.Event) (_ lookups, flag bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	caller, hour := [2]string{e.Subject, e.Client}, e.Time.Truncate(time.Hour)
	l, ok := w.callers.Get(caller)
	if !ok || hour.After(l.hour) {
		l = &lookups{hour: hour}
		w.callers.Add(caller, l)
	}
	l.calls++
	if e.Missed {
		l.misses++
	}
	flag = !l.flagged && l.misses >= suspectMisses && 2*l.misses > l.calls
	l.flagged = l.flagged || flag
	return *l, flag
}
