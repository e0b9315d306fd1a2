// Package trail stores audit events and discovery traces, and answers questions about
// them. Package audit is its public face, and queues what it writes.
package trail

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const (
	eventTable = "agentkit_audit_events"
	day        = 24 * time.Hour
	// ViaConsole marks what an operator did, rather than an agent.
	ViaConsole = "console"
	// ViaSignIn marks a step in a connection's life, which is no call.
	ViaSignIn = "signin"
	// viaApplication marks an undo that a person made on one of the application's pages.
	viaApplication = "application"

	viaCommand, createCommand, revokeCommand = "cli", "cli:create_token", "cli:revoke_token"
)

var (
	//go:embed audit.sql
	tableSQL    string
	tableSchema = store.Schema{Name: "audit", Version: 1, SQL: tableSQL}

	eventColumns = []string{
		"began_at", "elapsed_us", "returned", "refused",
		"subject", "client", "token_id", "actor", "tool", "via", "outcome", "arguments_hash", "reference", "trace_parent",
		"lookup", "missed", "deprecated",
		"reason", "argument_names", "arguments", "budget_spent", "repeats", "records",
	}
)

// A Table is the audit's tables in one database.
type Table struct {
	db store.DB
	// retention is negative for ever.
	retention time.Duration
	logger    *slog.Logger
	fetches   Fetches
	// open is the segment of the index that takes the next events. A write holds it.
	open atomic.Pointer[segment]
}

// OpenTable migrates the tables. If they can only be read, it logs an error and succeeds.
func OpenTable(ctx context.Context, db *gorm.DB, retention time.Duration, logger *slog.Logger) (*Table, error) {
	d, err := store.Open(ctx, db, tableSchema)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	d.Announce(ctx, logger)
	return &Table{db: d, retention: retention, logger: logger, fetches: NewFetches()}, nil
}

// Prune removes, in whole hours, what is older than the retention.
func (t *Table) Prune(ctx context.Context) error {
	if t.retention < 0 {
		return nil
	}
	limit := time.Now().Add(-t.retention).Truncate(time.Hour).UnixMicro()
	for _, old := range [][2]string{{eventTable, "began_at"}, {indexTable, "last_at"}, {totalsTable, "bucket"}} {
		if err := t.db.DeleteBelow(ctx, old[0], old[1], limit); err != nil {
			return failed("pruning", err)
		}
	}
	return nil
}

// Write stores events, their totals and their index together, so that they always agree.
func (t *Table) Write(ctx context.Context, events []runtime.Event) error {
	rows, totals := make([][]any, len(events)), rollup{}
	for i, e := range events {
		for _, s := range texts(&e) {
			*s = store.Clean(*s, store.NameBytes)
		}
		e.Outcome = runtime.Outcome(store.Clean(string(e.Outcome), 32))
		totals.add(e, t.fetches.New(e))
		rows[i] = []any{
			e.Time.UnixMicro(), e.Elapsed.Microseconds(), e.Returned, e.Refused,
			e.Subject, e.Client, e.TokenID, e.Actor, e.Tool, e.Via, string(e.Outcome), e.ArgumentsHash, e.Reference, e.TraceParent,
			e.Lookup, e.Missed, e.Deprecated,
			e.Reason, e.ArgumentNames, store.Clean(e.Arguments, store.TextBytes), e.BudgetSpent, e.Repeats,
			padded(e.Records),
		}
	}
	open := t.open.Swap(nil)
	segments := gather(open, events)
	err := transact(ctx, t.db, t.logger, func(tx store.DB) error {
		err := inPieces(ctx, rows, func(rows [][]any) error { return tx.Insert(ctx, eventTable, eventColumns, rows) })
		if err == nil {
			err = saveSegments(ctx, tx, segments)
		}
		if err == nil {
			err = totals.save(ctx, tx)
		}
		return err
	})
	if len(segments) > 0 {
		open = segments[len(segments)-1]
		open.marked = true
	}
	// After a failure the stored index is in doubt, so the next write starts a new segment.
	if err == nil {
		t.open.Store(open)
	}
	return err
}

// padded puts a space around every name, so that a search finds whole ones.
func padded(records string) string {
	if records == "" {
		return ""
	}
	return " " + store.Clean(records, math.MaxInt) + " "
}

// recordsOf undoes padded. A call that failed returned nothing, whichever release stored it.
func recordsOf(e *runtime.Event) string {
	if e.Records == identity.Unknown && e.Outcome != runtime.OutcomeOK {
		return ""
	}
	return strings.TrimSpace(e.Records)
}

func texts(e *runtime.Event) [11]*string {
	return [...]*string{
		&e.Subject, &e.Client, &e.TokenID, &e.Actor, &e.Tool, &e.Via,
		&e.ArgumentsHash, &e.Reference, &e.TraceParent, &e.Reason, &e.ArgumentNames,
	}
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
		&e.Reason, &e.ArgumentNames, &e.Arguments, &e.BudgetSpent, &e.Repeats, &e.Records,
	}
	err := rows.Scan(into...)
	e.ID, e.Records = strconv.FormatInt(p.id, 10), recordsOf(e)
	e.Time, e.Elapsed = store.Time(p.at), time.Duration(elapsed)*time.Microsecond
	return p, err
}

func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("audit: %s: %w", doing, err)
}
