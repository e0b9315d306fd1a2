package audit

import (
	"context"
	"iter"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// A Table is an auditor that stores events in a database, and answers questions
// about them. Replicas may share it. An event can be read about 100 ms after it
// is recorded, or after [Table.Flush]. Arguments are cut to 8,000 bytes, other
// texts to 255, and times to the microsecond. TraceState is not kept.
type Table struct {
	heldTable
	*eventQueue
	pruner *store.Pruner
}

type heldTable = trail.Holder[*trail.Table]

// OpenTable creates the tables and columns that are missing, and refuses tables
// that a newer release has changed. If they can only be read, it logs an error and
// succeeds. After its first minute it prunes once an hour, so give every process
// that opens the table the same retention.
func OpenTable(ctx context.Context, db *gorm.DB, options Options) (*Table, error) {
	options = options.orDefaults()
	stored, err := trail.OpenTable(ctx, db, options.Retention, options.Logger)
	if err != nil {
		return nil, err
	}
	pruner := store.NewPruner(time.Hour, options.Logger, stored.Prune)
	pruner.Start()
	return &Table{trail.Hold(stored), startQueue("audit table", options.Logger, stored.Write), pruner}, nil
}

// Close flushes and stops, and leaves the database open. If ctx ends first, the
// remaining events are logged.
func (t *Table) Close(ctx context.Context) error {
	t.pruner.Stop()
	defer trail.Of(t).Seal(ctx)
	return t.eventQueue.Close(ctx)
}

// A Filter picks the events that match each of its fields exactly. A zero field matches
// everything. It has a Client, Subject, Tool, TokenID and Outcome, and a period from Since
// to just before Until. Refusals picks the calls that were forbidden, invalid, throttled or
// unknown, and AgentsOnly keeps only agents' calls. Record picks the
// calls that have a name among their Records, such as tickets:7 or tickets:*.
type Filter = trail.Filter

// All yields every matching event, newest first, and ends after an error. It
// reads a page at a time, so a slow consumer holds no connection.
func (t *Table) All(ctx context.Context, filter Filter) iter.Seq2[runtime.Event, error] {
	return trail.Of(t).All(ctx, filter)
}

// A Suspect is a Subject and Client that seem to probe for records, or to walk through them.
// Within one clock hour, at least 20 of its Lookups were Misses and more missed than hit, or
// it made 200 Fetches of different records, or at least 5 of its calls were SpentBudgets.
// TokenIDs has the tokens of such calls, of which TokenID made most. Last is the time of the last.
type Suspect = trail.Suspect

// Suspects returns the suspects that were active in the period, the worst first, and at
// most 1,000. A zero time is no bound. Counts are of whole hours, and leave out calls from
// the console.
func (t *Table) Suspects(ctx context.Context, since, until time.Time) ([]Suspect, error) {
	return trail.Of(t).Suspects(ctx, since, until)
}
