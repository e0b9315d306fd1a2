package audit

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
)

const (
	stepTable  = "agentkit_discovery_steps"
	queryBytes = 1000
	// A run is read from its caller's steps this near to the search, in time and
	// in number.
	runSpan  = 5 * time.Minute
	runSteps = 100
)

var (
	//go:embed discovery.sql
	tracesSQL    string
	tracesSchema = store.Schema{Name: "discovery", Version: 1, SQL: tracesSQL}

	stepColumns = []string{
		"began_at", "results", "unmatched_words", "step", "subject", "client", "token_id", "tool", "outcome",
		"query", "ranked", "unmatched", "namespace",
	}
)

// TraceOptions configure [Traces].
type TraceOptions struct {
	// Retention is how long steps are kept. Default 14 days.
	Retention time.Duration
	// MaxSteps is how many are kept. Default 100,000.
	MaxSteps int
	// OmitQueries keeps the words of a search, which may be a user's own, out of
	// the table. Rankings and verdicts are unaffected.
	OmitQueries bool
	// Logger is told of failures. Default slog.Default().
	Logger *slog.Logger
}

// Traces is a [runtime.DiscoveryRecorder] that stores steps in a database, and
// reads them back as runs. Replicas may share it, and even serve one run between
// them.
type Traces struct {
	db      store.DB
	options TraceOptions
	queue   *batch.Queue[runtime.Discovery]
	pruner  *store.Pruner
}

// OpenTraces opens its table as [OpenTable] does, and prunes it once a minute.
func OpenTraces(ctx context.Context, db *gorm.DB, options TraceOptions) (*Traces, error) {
	if options.Retention < 0 || options.MaxSteps < 0 {
		return nil, fmt.Errorf("audit: traces are always bounded: a Retention of %s or MaxSteps of %d is negative", options.Retention, options.MaxSteps)
	}
	d, err := store.Open(ctx, db, tracesSchema)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	options.Retention, options.MaxSteps = cmp.Or(options.Retention, 14*day), cmp.Or(options.MaxSteps, 100_000)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	d.Announce(ctx, options.Logger)
	t := &Traces{db: d, options: options}
	t.queue = batch.Start(batch.Sink[runtime.Discovery]{Name: "discovery traces", Log: options.Logger, Write: t.write})
	t.pruner = store.NewPruner(time.Minute, options.Logger, t.Prune)
	t.pruner.Start()
	return t, nil
}

// RecordDiscovery queues a step, whose time may be in the past.
func (t *Traces) RecordDiscovery(_ context.Context, step runtime.Discovery) {
	if step.Time.IsZero() {
		step.Time = time.Now()
	}
	step.Ranked, step.Unmatched = slices.Clone(step.Ranked), slices.Clone(step.Unmatched)
	t.queue.Add(step)
}

// Flush waits until the steps recorded so far are stored. It fails if any has
// been lost since the last Flush.
func (t *Traces) Flush(ctx context.Context) error { return t.queue.Flush(ctx) }

// Close flushes and stops, and leaves the database open.
func (t *Traces) Close(ctx context.Context) error {
	t.pruner.Stop()
	return t.queue.Close(ctx)
}

// Prune removes the steps that are too old or too many.
func (t *Traces) Prune(ctx context.Context) error {
	limit := time.Now().Add(-t.options.Retention).UnixMicro()
	edge, err := store.Select(ctx, t.db, store.Int, fmt.Sprintf("SELECT began_at FROM %s ORDER BY began_at DESC LIMIT 1 OFFSET %d", stepTable, t.options.MaxSteps))
	if err != nil {
		return failed("pruning", err)
	}
	if len(edge) > 0 {
		limit = max(limit, edge[0]+1)
	}
	return failed("pruning", t.db.DeleteBelow(ctx, stepTable, "began_at", limit))
}

func (t *Traces) write(ctx context.Context, steps []runtime.Discovery) error {
	rows := make([][]any, len(steps))
	for i, s := range steps {
		rows[i] = []any{s.Time.UnixMicro(), len(s.Ranked), len(s.Unmatched)}
		for _, name := range []string{string(s.Step), s.Subject, s.Client, s.TokenID, s.Tool, string(s.Outcome)} {
			rows[i] = append(rows[i], store.Clean(name, store.NameBytes))
		}
		if t.options.OmitQueries {
			s.Query, s.Unmatched = "", nil
		}
		rows[i] = append(rows[i], store.Clean(s.Query, queryBytes),
			store.Clean(strings.Join(s.Ranked, " "), store.TextBytes), store.Clean(strings.Join(s.Unmatched, " "), queryBytes),
			store.Clean(s.Namespace, store.NameBytes))
	}
	return transact(ctx, t.db, t.options.Logger, func(tx store.DB) error {
		return inPieces(ctx, rows, func(rows [][]any) error { return tx.Insert(ctx, stepTable, stepColumns, rows) })
	})
}

// A step is a stored [runtime.Discovery].
type step struct {
	runtime.Discovery
	// unmatchedWords is kept even where the words are not.
	unmatchedWords int
}

func scanStep(rows *sql.Rows) (placed[step], error) {
	var (
		p                 placed[step]
		ranked, unmatched string
	)
	s := &p.item
	into := []any{&p.id, &p.at, new(int), &s.unmatchedWords, &s.Step, &s.Subject, &s.Client, &s.TokenID, &s.Tool, &s.Outcome, &s.Query, &ranked, &unmatched, &s.Namespace}
	err := rows.Scan(into...)
	s.Time, s.Ranked, s.Unmatched = store.Time(p.at), strings.Fields(ranked), strings.Fields(unmatched)
	return p, err
}

// A RunFilter picks runs by their caller and the time of their search. A zero
// field matches everything.
type RunFilter struct {
	Client, Subject string
	// Since is inclusive, and Until exclusive.
	Since, Until time.Time
}

func (f RunFilter) searches() *where {
	w := Filter{Client: f.Client, Subject: f.Subject, Since: f.Since, Until: f.Until}.where("began_at")
	w.equal("step", string(runtime.StepSearch))
	return w
}

// Runs returns a page of runs, newest first, and the next page's cursor, which is
// empty after the last. A run may still grow for five minutes after its search.
func (t *Traces) Runs(ctx context.Context, filter RunFilter, page Page) (_ []Run, next string, _ error) {
	searches, next, err := readPage(ctx, t.db, scanStep, stepTable, stepColumns, filter.searches(), page)
	if err != nil {
		return nil, "", err
	}
	runs := make([]Run, len(searches))
	for i, search := range searches {
		before, err := t.near(ctx, search, earlierThan, "DESC")
		if err != nil {
			return nil, "", err
		}
		after, err := t.near(ctx, search, laterThan, "ASC")
		if err != nil {
			return nil, "", err
		}
		runs[i] = runOf(before, search.item, after)
	}
	return runs, next, nil
}

// near returns the same caller's steps on one side of a search, nearest first.
func (t *Traces) near(ctx context.Context, search placed[step], side, order string) ([]step, error) {
	s := search.item
	w := Filter{Since: s.Time.Add(-runSpan), Until: s.Time.Add(runSpan)}.where("began_at")
	w.equal("subject", s.Subject)
	w.equal("client", s.Client)
	w.equal("token_id", s.TokenID)
	w.add(side, search.at, search.at, search.id)
	steps, err := store.Select(ctx, t.db, func(rows *sql.Rows) (step, error) {
		p, err := scanStep(rows)
		return p.item, err
	}, fmt.Sprintf("SELECT id, %s FROM %s%s ORDER BY began_at %s, id %[4]s LIMIT %d", strings.Join(stepColumns, ", "), stepTable, w, order, runSteps), w.args...)
	return steps, failed("reading traces", err)
}

// An EmptySearch is a query that found nothing: a tool or a keyword to add.
type EmptySearch struct {
	// Query is empty for the searches recorded under OmitQueries.
	Query string
	// Namespace is the one that the search was limited to, if it was.
	Namespace string
	Count     int64
	Last      time.Time
}

// EmptySearches returns the 100 most frequent queries that found nothing.
func (t *Traces) EmptySearches(ctx context.Context, filter RunFilter) ([]EmptySearch, error) {
	w := filter.searches()
	w.add("results = 0")
	found, err := store.Select(ctx, t.db, func(rows *sql.Rows) (s EmptySearch, err error) {
		var last int64
		err = rows.Scan(&s.Query, &s.Count, &last, &s.Namespace)
		s.Last = store.Time(last)
		return s, err
	}, "SELECT query, COUNT(*), MAX(began_at), namespace FROM "+stepTable+w.String()+
		" GROUP BY query, namespace ORDER BY 2 DESC, 3 DESC LIMIT 100", w.args...)
	return found, failed("reading traces", err)
}
