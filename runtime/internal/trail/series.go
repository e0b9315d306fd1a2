package trail

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const maxPoints = 10_000

// A Series is activity over time.
type Series struct {
	// Points has one entry per step, oldest first, empty steps included.
	Points []Point
	// Total covers all of them.
	Total Point
}

// A Point sums up the calls that began in one step.
type Point struct {
	// Time is when the step starts.
	Time time.Time
	// Calls counts them all, and Outcomes by how they ended.
	Calls    int64
	Outcomes map[runtime.Outcome]int64
	// Returned and Refused count rows.
	Returned, Refused int64
	// Mean and Max latency are exact. P50 and P95 are estimated from a histogram.
	Mean, P50, P95, Max time.Duration
}

// Series sums up the matching events in steps of whole minutes, which start at multiples of
// the step in UTC. So the first and the last step may reach beyond the period, though they
// count nothing there. The filter needs a Since, and its Until defaults to now.
//
// It reads stored totals, whatever the number of events, unless the filter has a
// token, or a subject beside a client or tool, or has any of those three and a step
// that is not whole hours. Then it reads the matching events.
func (t *Table) Series(ctx context.Context, filter Filter, step time.Duration) (Series, error) {
	if filter.Until.IsZero() {
		filter.Until = time.Now()
	}
	if err := filter.checkSteps(step); err != nil {
		return Series{}, err
	}
	start, end := filter.Since.UTC().Truncate(step), filter.Until.Add(step-1).Truncate(step)
	steps := make([]stepTally, end.Sub(start)/step)
	var total stepTally
	err := t.fold(ctx, filter, step, func(at int64, outcome runtime.Outcome, calls *tally) {
		steps[(at-start.UnixMicro())/step.Microseconds()].add(outcome, calls)
		total.add(outcome, calls)
	})
	if err != nil {
		return Series{}, failed("reading totals", err)
	}
	series := Series{Points: make([]Point, len(steps)), Total: total.point(start)}
	for i := range steps {
		series.Points[i] = steps[i].point(start.Add(time.Duration(i) * step))
	}
	return series, nil
}

func (f Filter) checkSteps(step time.Duration) error {
	switch {
	case step <= 0 || step%time.Minute != 0:
		return fmt.Errorf("audit: a step of %s is not whole minutes", step)
	case f.Since.IsZero() || !f.Since.Before(f.Until):
		return errors.New("audit: a series needs a Since before its Until")
	case f.Until.Sub(f.Since)/step > maxPoints || f.Until.Sub(f.Since) > 36500*day:
		return fmt.Errorf("audit: a series has at most %d steps, within a century", maxPoints)
	}
	return nil
}

// kind names the totals that answer the filter, or is empty if none do.
func (f Filter) kind(step time.Duration) string {
	if f.TokenID != "" || f.Record != "" {
		return ""
	}
	has := [3]bool{f.Client != "", f.Subject != "", f.Tool != ""}
	if step%time.Hour != 0 {
		return map[[3]bool]string{{}: byMinute}[has]
	}
	return map[[3]bool]string{
		{}: byHour, {true, false, false}: byClient, {false, true, false}: bySubject,
		{false, false, true}: byTool, {true, false, true}: byClientTool,
	}[has]
}

type fold func(at int64, outcome runtime.Outcome, calls *tally)

// fold takes the whole hours or minutes of the period from the totals, and the rest from the events.
func (t *Table) fold(ctx context.Context, f Filter, step time.Duration, add fold) error {
	kind, unit := f.kind(step), time.Hour
	if kind == byMinute {
		unit = time.Minute
	}
	before, whole, after := f, f, f
	whole.Since, whole.Until = f.Since.Add(unit-1).Truncate(unit), f.Until.Truncate(unit)
	if kind == "" || !whole.Since.Before(whole.Until) {
		return t.foldEvents(ctx, f, add)
	}
	before.Until, after.Since = whole.Since, whole.Until
	return errors.Join(t.foldEvents(ctx, before, add), t.foldTotals(ctx, kind, whole, add), t.foldEvents(ctx, after, add))
}

func (t *Table) foldTotals(ctx context.Context, kind string, f Filter, add fold) error {
	w := Filter{Outcome: f.Outcome, Refusals: f.Refusals, Since: f.Since, Until: f.Until}.where("bucket")
	if f.AgentsOnly {
		w.equal("kind", kind)
	} else {
		w.add("kind IN (?, ?)", kind, ofConsole+kind)
	}
	w.equal("client", f.Client)
	w.equal("subject", f.Subject)
	w.equal("tool", f.Tool)
	var (
		at      int64
		outcome string
		calls   tally
	)
	into := []any{&at, &outcome}
	for _, field := range calls.fields() {
		into = append(into, field)
	}
	return t.db.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		add(at, runtime.Outcome(outcome), &calls)
		return nil
	}, "SELECT bucket, outcome, "+strings.Join(slices.Concat(totalsSums, totalsMaxima), ", ")+" FROM "+totalsTable+w.String(), w.args...)
}

func (t *Table) foldEvents(ctx context.Context, f Filter, add fold) error {
	w := f.where("began_at")
	return t.db.Each(ctx, func(rows *sql.Rows) error {
		var (
			e           runtime.Event
			at, elapsed int64
		)
		if err := rows.Scan(&at, &e.Outcome, &elapsed, &e.Returned, &e.Refused, &e.Repeats); err != nil {
			return err
		}
		e.Elapsed = micros(elapsed)
		add(at, e.Outcome, new(tallyOf(e)))
		return nil
	}, "SELECT began_at, outcome, elapsed_us, returned, refused, repeats FROM "+eventTable+w.String(), w.args...)
}

type stepTally struct {
	all      tally
	outcomes map[runtime.Outcome]int64
}

func (s *stepTally) add(outcome runtime.Outcome, calls *tally) {
	if s.outcomes == nil {
		s.outcomes = map[runtime.Outcome]int64{}
	}
	s.outcomes[outcome] += calls.calls
	s.all.add(calls)
}

func (s *stepTally) point(start time.Time) Point {
	t := &s.all
	return Point{
		Time: start, Calls: t.calls, Outcomes: s.outcomes, Returned: t.returned, Refused: t.refused,
		Mean: micros(t.elapsed / max(t.calls, 1)), P50: t.quantile(0.5), P95: t.quantile(0.95), Max: micros(t.slowest),
	}
}

// A DeprecatedUse is one client's use of one deprecated tool.
type DeprecatedUse struct {
	Tool   string    `json:"tool"`
	Client string    `json:"client"`
	Calls  int64     `json:"calls"`
	Last   time.Time `json:"last"`
}

// DeprecatedUses returns who called deprecated tools in the period, most recent
// first, and at most 1,000. A zero time is no bound. Counts are of whole hours, and
// leave out calls from the console.
func (t *Table) DeprecatedUses(ctx context.Context, since, until time.Time) ([]DeprecatedUse, error) {
	w := hoursOf(since, until)
	w.equal("kind", ofDeprecated)
	candidates, err := store.Select(ctx, t.db, func(rows *sql.Rows) (u DeprecatedUse, err error) {
		var last int64
		err = rows.Scan(&u.Tool, &u.Client, &u.Calls, &last)
		u.Last = store.Time(last)
		return u, err
	}, fmt.Sprintf("SELECT tool, client, SUM(calls), MAX(last_at) FROM %s%s GROUP BY client, tool ORDER BY 4 DESC, 1, 2 LIMIT %d", totalsTable, w, maxPage), w.args...)
	if err != nil {
		return nil, failed("reading totals", err)
	}
	var uses []DeprecatedUse
	for _, u := range candidates {
		within, err := t.usedWithin(ctx, u, since, until)
		if err != nil {
			return nil, failed("reading events", err)
		}
		if within {
			uses = append(uses, u)
		}
	}
	return uses, nil
}

// usedWithin asks the events where the last hour's total reaches past the period.
func (t *Table) usedWithin(ctx context.Context, u DeprecatedUse, since, until time.Time) (bool, error) {
	if until.IsZero() || u.Last.Before(until) {
		return true, nil
	}
	w := Filter{Tool: u.Tool, Since: since, Until: until, AgentsOnly: true}.where("began_at")
	w.equal("client", u.Client)
	found, err := store.Select(ctx, t.db, store.Int, "SELECT id FROM "+eventTable+w.String()+" AND deprecated LIMIT 1", w.args...)
	return len(found) > 0, err
}

// hoursOf picks the totals that may have a call in the period. It writes
// "bucket + 0" to keep planners off the index that pruning uses, which holds every kind.
func hoursOf(since, until time.Time) *where {
	w := Filter{Until: until}.where("bucket + 0")
	if !since.IsZero() {
		w.add("last_at >= ?", since.UnixMicro())
	}
	return w
}
