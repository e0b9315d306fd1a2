package trail

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const totalsTable = "agentkit_audit_totals"

// The kinds of total. Each is kept per hour, but for byMinute. One kind keyed by
// client, subject and tool at once would have nearly a row per event.
const (
	byMinute     = "minute"
	byHour       = "hour"
	byClient     = "client"
	bySubject    = "subject"
	byTool       = "tool"
	byClientTool = "client_tool"
	ofLookups    = "lookups"
	ofDeprecated = "deprecated"
	ofBudgets    = "budgets"
	// ofFetches counts different lookups. It has them as misses too, for that column's index.
	ofFetches = "fetches"
	// ofKept counts the calls that succeeded, and ofUnknown those among them, by tool, whose
	// records are unknown. A release that kept no records added to neither.
	ofKept, ofUnknown = "kept", "unknown"
	// ofConsole is a prefix, under which the console's events have totals of their own.
	ofConsole = "console_"
)

// bands are the upper bounds of the latency histogram, in microseconds. A last
// band takes the rest. They are part of the stored format.
var bands = [...]int64{250, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 3e6}

var (
	totalsKey    = []string{"kind", "client", "subject", "tool", "bucket", "outcome"}
	totalsSums   = append([]string{"calls", "returned", "refused", "misses", "elapsed_us"}, bandColumns()...)
	totalsMaxima = []string{"slowest_us", "last_at"}
)

func bandColumns() []string {
	var names []string
	for _, bound := range bands {
		names = append(names, fmt.Sprintf("within_%d_us", bound))
	}
	return append(names, "slower")
}

// A tally sums up some calls.
type tally struct {
	calls, returned, refused, misses, elapsed int64
	histogram                                 [len(bands) + 1]int64
	slowest, last                             int64
}

func tallyOf(e runtime.Event) tally {
	calls, elapsed := 1+int64(e.Repeats), e.Elapsed.Microseconds()
	t := tally{calls: calls, returned: int64(e.Returned), refused: int64(e.Refused), elapsed: calls * elapsed, slowest: elapsed, last: e.Time.UnixMicro()}
	if e.Missed {
		t.misses = 1
	}
	band, _ := slices.BinarySearch(bands[:], elapsed)
	t.histogram[band] = calls
	return t
}

func (t *tally) add(other *tally) {
	t.calls += other.calls
	t.returned += other.returned
	t.refused += other.refused
	t.misses += other.misses
	t.elapsed += other.elapsed
	for i, n := range other.histogram {
		t.histogram[i] += n
	}
	t.slowest, t.last = max(t.slowest, other.slowest), max(t.last, other.last)
}

// fields are in the order of totalsSums and totalsMaxima.
func (t *tally) fields() []*int64 {
	fields := []*int64{&t.calls, &t.returned, &t.refused, &t.misses, &t.elapsed}
	for i := range t.histogram {
		fields = append(fields, &t.histogram[i])
	}
	return append(fields, &t.slowest, &t.last)
}

// quantile interpolates within the band that holds the rank.
func (t *tally) quantile(q float64) time.Duration {
	rank, low := q*float64(t.calls), int64(0)
	for i, n := range t.histogram {
		high := t.slowest
		if i < len(bands) {
			high = min(high, bands[i])
		}
		if n > 0 && rank <= float64(n) {
			return micros(low + int64(float64(high-low)*rank/float64(n)))
		}
		rank, low = rank-float64(n), high
	}
	return 0
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

type totalKey struct {
	kind, client, subject, tool string
	bucket                      int64
	outcome                     runtime.Outcome
}

// A rollup is what one batch adds to the stored totals.
type rollup map[totalKey]*tally

// add counts an event. Fetched is true if it looked up a record that its caller had not.
func (r rollup) add(e runtime.Event, fetched bool) {
	hour := e.Time.Truncate(time.Hour).UnixMicro()
	keys := append(make([]totalKey, 0, 10),
		totalKey{byMinute, "", "", "", e.Time.Truncate(time.Minute).UnixMicro(), e.Outcome},
		totalKey{byHour, "", "", "", hour, e.Outcome},
		totalKey{byClient, e.Client, "", "", hour, e.Outcome},
		totalKey{bySubject, "", e.Subject, "", hour, e.Outcome},
		totalKey{byTool, "", "", e.Tool, hour, e.Outcome},
		totalKey{byClientTool, e.Client, "", e.Tool, hour, e.Outcome})
	if e.Lookup {
		keys = append(keys, totalKey{ofLookups, e.Client, e.Subject, "", hour, ""})
	}
	if e.Deprecated {
		keys = append(keys, totalKey{ofDeprecated, e.Client, "", e.Tool, hour, ""})
	}
	if e.BudgetSpent {
		keys = append(keys, totalKey{ofBudgets, e.Client, e.Subject, "", hour, ""})
	}
	if e.Outcome == runtime.OutcomeOK {
		keys = append(keys, totalKey{ofKept, "", "", "", hour, e.Outcome})
		if Names(e, identity.Unknown) {
			keys = append(keys, totalKey{ofUnknown, "", "", e.Tool, hour, e.Outcome})
		}
	}
	one := tallyOf(e)
	for _, key := range keys {
		r.of(key, e).add(&one)
	}
	if fetched {
		r.of(totalKey{ofFetches, e.Client, e.Subject, "", hour, ""}, e).add(&tally{calls: 1, misses: 1, last: one.last})
	}
}

// byAgent is false for what people did on a page, and for changes to tokens. A
// name alone does not tell, since an agent can call a tool by any name.
func byAgent(e runtime.Event) bool {
	tokenCommand := e.Via == viaCommand && (e.Tool == createCommand || e.Tool == revokeCommand)
	return e.Via != ViaConsole && e.Via != ViaSignIn && e.Via != viaApplication && !tokenCommand
}

func (r rollup) of(key totalKey, e runtime.Event) *tally {
	if !byAgent(e) {
		key.kind = ofConsole + key.kind
	}
	if r[key] == nil {
		r[key] = new(tally)
	}
	return r[key]
}

// save adds in the database, and in one order, so replicas neither overwrite nor
// deadlock each other.
func (r rollup) save(ctx context.Context, db store.DB) error {
	keys := slices.SortedFunc(maps.Keys(r), func(a, b totalKey) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.client, b.client), cmp.Compare(a.subject, b.subject),
			cmp.Compare(a.tool, b.tool), cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.outcome, b.outcome))
	})
	rows := make([][]any, len(keys))
	for i, k := range keys {
		rows[i] = []any{k.kind, k.client, k.subject, k.tool, k.bucket, string(k.outcome)}
		for _, n := range r[k].fields() {
			rows[i] = append(rows[i], *n)
		}
	}
	return inPieces(ctx, rows, func(rows [][]any) error {
		return db.Merge(ctx, totalsTable, totalsKey, totalsSums, totalsMaxima, rows)
	})
}
