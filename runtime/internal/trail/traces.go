package trail

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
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

// Traces is the table of discovery steps. It keeps at most MaxSteps, and its other settings
// are those of audit.TraceOptions.
type Traces struct {
	Retention   time.Duration
	MaxSteps    int
	OmitQueries bool
	Logger      *slog.Logger

	db store.DB
}

// Open migrates the table, as [OpenTable] does.
func (t *Traces) Open(ctx context.Context, db *gorm.DB) (err error) {
	if t.db, err = store.Open(ctx, db, tracesSchema); err != nil {
		return fmt.Errorf("audit: %w", err)
	}
	t.db.Announce(ctx, t.Logger)
	return nil
}

// Prune removes the steps that are too old or too many.
func (t *Traces) Prune(ctx context.Context) error {
	limit := time.Now().Add(-t.Retention).UnixMicro()
	query := fmt.Sprintf("SELECT began_at FROM %s ORDER BY began_at DESC LIMIT 1 OFFSET %d", stepTable, t.MaxSteps)
	edge, err := store.Select(ctx, t.db, store.Int, query)
	if err != nil {
		return failed("pruning", err)
	}
	if len(edge) > 0 {
		limit = max(limit, edge[0]+1)
	}
	return failed("pruning", t.db.DeleteBelow(ctx, stepTable, "began_at", limit))
}

// Write stores all of the steps, or none.
func (t *Traces) Write(ctx context.Context, steps []runtime.Discovery) error {
	rows := make([][]any, len(steps))
	for i, s := range steps {
		rows[i] = []any{s.Time.UnixMicro(), len(s.Ranked), len(s.Unmatched)}
		for _, name := range []string{string(s.Step), s.Subject, s.Client, s.TokenID, s.Tool, string(s.Outcome)} {
			rows[i] = append(rows[i], store.Clean(name, store.NameBytes))
		}
		if t.OmitQueries {
			s.Query, s.Unmatched = "", nil
		}
		rows[i] = append(rows[i], store.Clean(s.Query, queryBytes),
			store.Clean(strings.Join(s.Ranked, " "), store.TextBytes), store.Clean(strings.Join(s.Unmatched, " "), queryBytes),
			store.Clean(s.Namespace, store.NameBytes))
	}
	return transact(ctx, t.db, t.Logger, func(tx store.DB) error {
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
	into := []any{
		&p.id, &p.at, new(int), &s.unmatchedWords, &s.Step, &s.Subject, &s.Client, &s.TokenID,
		&s.Tool, &s.Outcome, &s.Query, &ranked, &unmatched, &s.Namespace,
	}
	err := rows.Scan(into...)
	s.Time, s.Ranked, s.Unmatched = store.Time(p.at), strings.Fields(ranked), strings.Fields(unmatched)
	return p, err
}

// searches picks the searches that match the filter's caller and period.
func (f Filter) searches() *where {
	w := Filter{Client: f.Client, Subject: f.Subject, Since: f.Since, Until: f.Until}.where("began_at")
	w.equal("step", string(runtime.StepSearch))
	return w
}

// Runs returns a page of runs, newest first, and the next page's cursor, which is
// empty after the last. A run may still grow for five minutes after its search.
func (t *Traces) Runs(ctx context.Context, filter Filter, page Page) (_ []Run, next string, _ error) {
	searches, next, err := readPage(ctx, t.db, scanStep, stepTable, stepColumns, page, filter.searches())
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
	}, fmt.Sprintf("SELECT id, %s FROM %s%s ORDER BY began_at %s, id %[4]s LIMIT %d",
		strings.Join(stepColumns, ", "), stepTable, w, order, runSteps), w.args...)
	return steps, failed("reading traces", err)
}

// An EmptySearch is a query that found nothing: a tool or a keyword to add.
type EmptySearch struct {
	// Query is empty for the searches recorded under OmitQueries.
	Query string    `json:"query"`
	Count int64     `json:"count"`
	Last  time.Time `json:"last"`
	// Namespace is the one that the search was limited to, if it was.
	Namespace string `json:"namespace,omitempty"`
}

// EmptySearches returns the 100 most frequent queries that found nothing.
func (t *Traces) EmptySearches(ctx context.Context, filter Filter) ([]EmptySearch, error) {
	w := filter.searches()
	w.add("results = 0")
	w.equal("tool", "") // or else the tool exists, and its caller may not see it
	found, err := store.Select(ctx, t.db, func(rows *sql.Rows) (s EmptySearch, err error) {
		var last int64
		err = rows.Scan(&s.Query, &s.Count, &last, &s.Namespace)
		s.Last = store.Time(last)
		return s, err
	}, "SELECT query, COUNT(*), MAX(began_at), namespace FROM "+stepTable+w.String()+
		" GROUP BY query, namespace ORDER BY 2 DESC, 3 DESC LIMIT 100", w.args...)
	return found, failed("reading traces", err)
}
