package audit

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// TraceOptions configure [Traces].
type TraceOptions struct {
	// Retention is how long steps are kept. Default 14 days. At most 100,000 are kept.
	Retention time.Duration
	// OmitQueries keeps the words of a search, which may be a user's own, out of
	// the table. Rankings and verdicts are unaffected.
	OmitQueries bool
	// Logger is told of failures. Default slog.Default().
	Logger *slog.Logger
}

// Traces is a [runtime.DiscoveryRecorder] that stores steps in a database, for the console
// and the traces command. Replicas may share it, and even serve one run between them.
type Traces struct {
	heldTraces
	queue  *batch.Queue[runtime.Discovery]
	pruner *store.Pruner
}

type heldTraces = trail.Holder[*trail.Traces]

// OpenTraces opens its table as [OpenTable] does, and prunes it once a minute.
func OpenTraces(ctx context.Context, db *gorm.DB, options TraceOptions) (*Traces, error) {
	if options.Retention < 0 {
		return nil, fmt.Errorf("audit: traces are always bounded: a Retention of %s is negative", options.Retention)
	}
	stored := &trail.Traces{
		Retention: cmp.Or(options.Retention, 14*day), MaxSteps: 100_000,
		OmitQueries: options.OmitQueries, Logger: cmp.Or(options.Logger, slog.Default()),
	}
	if err := stored.Open(ctx, db); err != nil {
		return nil, err
	}
	pruner := store.NewPruner(time.Minute, stored.Logger, stored.Prune)
	pruner.Start()
	sink := batch.Sink[runtime.Discovery]{Name: "discovery traces", Log: stored.Logger, Write: stored.Write}
	return &Traces{trail.Hold(stored), batch.Start(sink), pruner}, nil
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
