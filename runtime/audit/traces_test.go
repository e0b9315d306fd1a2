package audit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

func openTraces(t *testing.T, db *gorm.DB, options audit.TraceOptions) *audit.Traces {
	t.Helper()
	traces, err := audit.OpenTraces(t.Context(), db, options)
	must(t, err)
	t.Cleanup(func() { must(t, traces.Close(context.Background())) })
	return traces
}

// play records steps such as "search a b; describe a; call a invalid". A "partial"
// is a search with an unmatched word, and "pause" lets ten minutes pass.
func play(t *testing.T, traces *audit.Traces, subject string, at time.Time, script string) {
	t.Helper()
	for line := range strings.SplitSeq(script, ";") {
		words := strings.Fields(line)
		at = at.Add(time.Second)
		step := runtime.Discovery{Time: at, Subject: subject, Client: "editor", Step: runtime.DiscoveryStep(words[0]), Outcome: runtime.OutcomeOK}
		switch words[0] {
		case "pause":
			at = at.Add(10 * time.Minute)
			continue
		case "partial":
			step.Unmatched = []string{"private"}
			fallthrough
		case "search":
			step.Step, step.Query, step.Ranked = runtime.StepSearch, "private words", words[1:]
		default:
			step.Tool, step.Outcome = words[1], runtime.Outcome(append(words, "ok")[2])
		}
		traces.RecordDiscovery(t.Context(), step)
	}
	must(t, traces.Flush(t.Context()))
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	cases := map[string]string{
		"search a b c d; call a":                           "found:a",
		"search a b c d; describe b; call b":               "found:b",
		"search a b; call a forbidden":                     "not_permitted:a",
		"search a b; call a forbidden; call hot":           "not_permitted:hot",
		"search a b; call a forbidden; call b":             "found:b",
		"search a b; call hot; call a":                     "found:a",
		"search a b; call a; describe b; call b invalid":   "found:a",
		"search a b; search x y; call a; call x":           "found:a found:x",
		"search a b; call a; search x a; call x":           "found:a found:x",
		"search":                                           "nothing_found:",
		"search; search a; call a":                         "nothing_found: found:a",
		"search a b c d; describe d; call d":               "bad_ranking:d",
		"search a b c; call z":                             "abandoned:z",
		"search a b c; search z; call z":                   "abandoned: found:z",
		"search a b c d; search d; call d":                 "bad_ranking: found:d",
		"search a b c; describe a; describe b; call a":     "vague_description:a",
		"search a b c; call a invalid; describe a; call a": "vague_description:a",
		"search a b c; describe a":                         "vague_description:",
		"search a b c; search b a; call a":                 "ignored: found:a",
		"search a b c; call guess unknown; call a":         "ignored:a",
		"search a b c d; call d error":                     "ignored:d",
		"search a b c":                                     "ignored:",
		"search a b c; pause; call z":                      "ignored:",
		"partial a b c":                                    "abandoned:",
	}
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		// Every script runs at the same times, under a subject of its own.
		traces := openTraces(t, db, audit.TraceOptions{OmitQueries: db.Name() == "postgres"})
		for script := range cases {
			play(t, traces, script, epoch, script)
		}
		got := map[string]string{}
		for page := (trail.Page{Limit: 4}); ; {
			runs, next, err := trail.Of(traces).Runs(t.Context(), trail.Filter{}, page)
			must(t, err)
			for _, r := range runs {
				got[r.Subject] = strings.TrimSpace(fmt.Sprintf("%s:%s %s", r.Verdict, r.Picked, got[r.Subject]))
			}
			if page.Cursor = next; next == "" {
				break
			}
		}
		for script, want := range cases {
			if got[script] != want {
				t.Errorf("%s\n got %s\nwant %s", script, got[script], want)
			}
		}
	})
}

func TestQueriesCanBeLeftOut(t *testing.T) {
	t.Parallel()
	for _, omit := range []bool{false, true} {
		db := testdb.SQLite.Open(t)
		play(t, openTraces(t, db, audit.TraceOptions{OmitQueries: omit}), "alice", epoch, "partial a; call a")
		var rows []map[string]any
		must(t, db.Table("agentkit_discovery_steps").Find(&rows).Error)
		if len(rows) != 2 || strings.Contains(fmt.Sprint(rows), "private") == omit {
			t.Errorf("with OmitQueries %t the table holds %v", omit, rows)
		}
	}
}

func TestEmptySearchesAndRetention(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		now := time.Now().UTC().Truncate(time.Second)
		traces := openTraces(t, db, audit.TraceOptions{Retention: time.Hour})
		trail.Of(traces).MaxSteps = 4
		expect := func(count int64, last time.Duration) {
			t.Helper()
			must(t, trail.Of(traces).Prune(t.Context()))
			got, err := trail.Of(traces).EmptySearches(t.Context(), trail.Filter{})
			if want := []trail.EmptySearch{{Query: "private words", Count: count, Last: now.Add(last)}}; err != nil || !slices.Equal(got, want) {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		}
		play(t, traces, "old", now.Add(-2*time.Hour), "search")
		play(t, traces, "alice", now, "search; search; search a")
		expect(2, 2*time.Second)
		play(t, traces, "bob", now.Add(time.Minute), "search; search; search; search; search")
		expect(4, 65*time.Second)
	})
}
