package audit

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const eventTable = "agentkit_audit_events"

var (
	//go:embed audit.sql
	tableSQL    string
	tableSchema = store.Schema{Name: "audit", Version: 1, SQL: tableSQL}

	eventColumns = []string{
		"began_at", "elapsed_us", "returned", "refused",
		"subject", "client", "token_id", "actor", "tool", "via", "outcome", "arguments_hash", "reference", "trace_parent",
		"lookup", "missed", "deprecated",
		"reason", "argument_names", "arguments", "budget_spent", "repeats",
	}
)

// A Table is an auditor that stores events in a database, and answers questions
// about them. Replicas may share it. An event can be read about 100 ms after it
// is recorded, or after [Table.Flush]. Arguments are cut to 8,000 bytes, other
// texts to 255, and times to the microsecond. TraceState is not kept.
type Table struct {
	db      store.DB
	options Options
	queue   *eventQueue
	pruner  *store.Pruner
}

// OpenTable creates the tables and columns that are missing, and refuses tables
// that a newer release has changed. If they can only be read, it logs an error and
// succeeds. After its first minute it prunes once an hour, so give every process
// that opens the table the same retention.
func OpenTable(ctx context.Context, db *gorm.DB, options Options) (*Table, error) {
	d, err := store.Open(ctx, db, tableSchema)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	options = options.orDefaults()
	d.Announce(ctx, options.Logger)
	t := &Table{db: d, options: options}
	t.queue = startQueue("audit table", options.Logger, t.write)
	t.pruner = store.NewPruner(time.Hour, options.Logger, t.Prune)
	t.pruner.Start()
	return t, nil
}

// Record queues an event, whose time may be in the past.
func (t *Table) Record(_ context.Context, event runtime.Event) { t.queue.add(event) }

// Flush waits until the events recorded so far are stored. It fails if any has
// been lost since the last Flush.
func (t *Table) Flush(ctx context.Context) error { return t.queue.flush(ctx) }

// Close flushes and stops, and leaves the database open. If ctx ends first, the
// remaining events are logged.
func (t *Table) Close(ctx context.Context) error {
	t.pruner.Stop()
	return t.queue.close(ctx)
}

// Prune removes, in whole hours, what is older than the retention.
func (t *Table) Prune(ctx context.Context) error {
	if t.options.Retention < 0 {
		return nil
	}
	limit := time.Now().Add(-t.options.Retention).Truncate(time.Hour).UnixMicro()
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
			e.Reason, e.ArgumentNames, store.Clean(e.Arguments, store.TextBytes), e.BudgetSpent, e.Repeats,
		}
	}
	return transact(ctx, t.db, t.options.Logger, func(tx store.DB) error {
		if err := inPieces(ctx, rows, func(rows [][]any) error { return tx.Insert(ctx, eventTable, eventColumns, rows) }); err != nil {
			return err
		}
		return totals.save(ctx, tx)
	})
}

func texts(e *runtime.Event) [11]*string {
	return [...]*string{&e.Subject, &e.Client, &e.TokenID, &e.Actor, &e.Tool, &e.Via, &e.ArgumentsHash, &e.Reference, &e.TraceParent, &e.Reason, &e.ArgumentNames}
}

func scanEvent(rows *sql.Rows) (placed[runtime.Event], error) {
	var (
		p       placed[runtime.Event]
		elapsed int64
	)
	e := &p.item
	into := []any{
		&p.id, &p.at, &elapsed, &e.Returned, &e.Refused,
		&e.Subject, &e.Client, &e.TokenID, &e.Actor, &e.Tool, &e.Via, &e.Outcome, &e.ArgumentsHash, &e.Reference, &e.TraceParent,
		&e.Lookup, &e.Missed, &e.Deprecated,
		&e.Reason, &e.ArgumentNames, &e.Arguments, &e.BudgetSpent, &e.Repeats,
	}
	err := rows.Scan(into...)
	e.ID = strconv.FormatInt(p.id, 10)
	e.Time, e.Elapsed = store.Time(p.at), time.Duration(elapsed)*time.Microsecond
	return p, err
}

func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("audit: %s: %w", doing, err)
}
