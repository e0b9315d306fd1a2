package audit

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
)

const eventTable = "agentkit_audit_events"

var (
	eventNumbers = []string{"began_at", "elapsed_us", "returned", "refused"}
	eventNames   = []string{"subject", "client", "token_id", "actor", "tool", "via", "outcome", "arguments_hash", "reference", "trace_parent"}
	eventFlags   = []string{"lookup", "missed", "deprecated"}
	eventColumns = slices.Concat(eventNumbers, eventNames, eventFlags)

	tableSchema = store.Schema{Name: "audit", Version: 1, Tables: []store.Table{{
		Name: eventTable,
		Columns: slices.Concat(
			store.Columns(store.Serial, "id"),
			store.Columns(store.Integer, eventNumbers...),
			store.Columns(store.Name, eventNames...),
			store.Columns(store.Bool, eventFlags...)),
		Indexes: [][]string{
			{"began_at", "id"}, {"client", "began_at", "id"}, {"subject", "began_at", "id"},
			{"tool", "began_at", "id"}, {"outcome", "began_at", "id"},
		},
	}, totalsSchema}}
)

// A Table is an auditor that stores events in a database, and answers questions
// about them. Replicas may share it. An event can be read about 100 ms after it
// is recorded, or after [Table.Flush]. Texts are cut to 255 bytes, times to the
// microsecond, and TraceState is not kept.
type Table struct {
	db        store.DB
	retention time.Duration
	queue     *batch.Queue[runtime.Event]
	stop      func()
}

// OpenTable creates the tables if they are missing, and refuses those that a
// newer release wrote. After its first minute it prunes once an hour, so give
// every process that opens the table the same retention.
func OpenTable(ctx context.Context, db *gorm.DB, options Options) (*Table, error) {
	d, err := store.Open(ctx, db, tableSchema)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	options = options.orDefaults()
	t := &Table{db: d, retention: options.Retention}
	t.queue = startQueue("audit table", options.Logger, t.write)
	t.stop = keepPruning(time.Hour, options.Logger, t.Prune)
	return t, nil
}

// Record queues an event, whose time may be in the past.
func (t *Table) Record(_ context.Context, event runtime.Event) { t.queue.Add(dated(event)) }

// Flush waits until the events recorded so far are stored. It fails if any has
// been lost since the last Flush.
func (t *Table) Flush(ctx context.Context) error { return t.queue.Flush(ctx) }

// Close flushes and stops, and leaves the database open. If ctx ends first, the
// remaining events are logged.
func (t *Table) Close(ctx context.Context) error {
	t.stop()
	return t.queue.Close(ctx)
}

// Prune removes, in whole hours, what is older than the retention.
func (t *Table) Prune(ctx context.Context) error {
	if t.retention < 0 {
		return nil
	}
	limit := time.Now().Add(-t.retention).Truncate(time.Hour).UnixMicro()
	if err := t.db.DeleteBelow(ctx, eventTable, "began_at", limit); err != nil {
		return failed("pruning", err)
	}
	return failed("pruning", t.db.DeleteBelow(ctx, totalsTable, "bucket", limit))
}

// write stores events and their totals together, so that the two always agree.
func (t *Table) write(ctx context.Context, events []runtime.Event) error {
	rows, totals := make([][]any, len(events)), rollup{}
	for i, e := range events {
		for _, s := range texts(&e) {
			*s = store.Clean(*s, store.NameBytes)
		}
		e.Outcome = runtime.Outcome(store.Clean(string(e.Outcome), 32))
		totals.add(e)
		rows[i] = []any{
			e.Time.UnixMicro(), e.Elapsed.Microseconds(), e.Returned, e.Refused,
			e.Subject, e.Client, e.TokenID, e.Actor, e.Tool, e.Via, string(e.Outcome), e.ArgumentsHash, e.Reference, e.TraceParent,
			e.Lookup, e.Missed, e.Deprecated,
		}
	}
	return t.db.Transaction(ctx, func(tx store.DB) error {
		if err := inPieces(rows, func(rows [][]any) error { return tx.Insert(ctx, eventTable, eventColumns, rows) }); err != nil {
			return err
		}
		return totals.save(ctx, tx)
	})
}

func texts(e *runtime.Event) [9]*string {
	return [...]*string{&e.Subject, &e.Client, &e.TokenID, &e.Actor, &e.Tool, &e.Via, &e.ArgumentsHash, &e.Reference, &e.TraceParent}
}

func scanEvent(rows *sql.Rows) (placed[runtime.Event], error) {
	var (
		p       placed[runtime.Event]
		elapsed int64
	)
	e := &p.item
	err := rows.Scan(&p.id, &p.at, &elapsed, &e.Returned, &e.Refused,
		&e.Subject, &e.Client, &e.TokenID, &e.Actor, &e.Tool, &e.Via, &e.Outcome, &e.ArgumentsHash, &e.Reference, &e.TraceParent,
		&e.Lookup, &e.Missed, &e.Deprecated)
	e.Time, e.Elapsed = store.Time(p.at), time.Duration(elapsed)*time.Microsecond
	return p, err
}

// keepPruning waits a minute first, so that a command that only reads deletes
// nothing.
func keepPruning(every time.Duration, logger *slog.Logger, prune func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for wait := time.Minute; ; wait = every {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if err := prune(ctx); err != nil && ctx.Err() == nil {
				logger.Error("agentkit: old records were not removed", "cause", redact.Error(err))
			}
		}
	}()
	return func() { cancel(); <-done }
}

func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("audit: %s: %w", doing, err)
}
