package write

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// An attempt is one transaction of a run.
type attempt struct {
	*run
	locking   query.Locking
	phase     phase
	mutations []*mutation
	// room is how many more bytes of records the attempt may hold.
	room int
	// change is what the ledger will say, and results and notes what the agent is told.
	change  *Change
	results []result
	notes   []string
}

// A phase says what a failure of the attempt means.
type phase int

const (
	// checking has had no effect, so the attempt can be made again.
	checking phase = iota
	// writing is rolled back, but the application's code may have had other effects.
	writing
	// committing may or may not have stored the change.
	committing
)

// An ending is how a transaction ends that has not failed. Only recorded commits.
type ending int

const (
	// recorded has stored the change, with whatever status it has reached.
	recorded ending = iota
	// stillWaiting has found the same request waiting for a person.
	stillWaiting
	// repeated has found the request applied or rejected.
	repeated
	// incomplete did not get every record, because one is locked, hidden or missing.
	incomplete
)

// advance is the pipeline. It takes a request as far as it can go.
func (a *attempt) advance() (ending, error) {
	ledger, tx := a.tool.Ledger, a.main.access.DB()
	earlier, err := ledger.claim(tx, a.change)
	if err != nil {
		return 0, err
	}
	if earlier != nil {
		if end, over, err := a.resume(earlier); over {
			return end, err
		}
	}
	if err := a.lock(); a.locking == query.LockIfFree && errors.As(err, new(Missing)) {
		return incomplete, nil
	} else if err != nil {
		return 0, err
	}
	if err := a.checkAll(); err != nil {
		return 0, err
	}
	if err := a.matchPreview(); err != nil {
		return 0, err
	}
	if a.needsApproval() {
		if end, approved, err := a.seekApproval(earlier); !approved {
			return end, err
		}
	}
	if !a.tool.atomic() {
		if err := a.propose(Started); err != nil {
			return 0, err
		}
		return recorded, ledger.record(tx, a.change, earlier)
	}
	if a.undoes != nil {
		if err := ledger.markUndone(tx, a.undoes, a.change.ID); err != nil {
			return 0, err
		}
	}
	a.phase = writing
	if err := a.applyAll(); err != nil {
		return 0, err
	}
	return recorded, ledger.record(tx, a.change, earlier)
}

// lock loads the records. A statement that takes a lock may read the rest of its scope as it
// was before it got that lock, so such a scope is asked again once all are held.
func (a *attempt) lock() error {
	if err := a.reads.BeginHolding(slices.ContainsFunc(a.mutations, (*mutation).runsHooks)); err != nil {
		return err
	}
	room := a.room
	if err := a.load(); err != nil || !a.main.access.ReadsOthers() {
		return err
	}
	a.room = room
	return a.load()
}

// runsHooks reports whether a hook of the model, or of a link's, runs when it is written.
func (op *operation) runsHooks() bool {
	hooked := func(s *schema.Schema) bool {
		return s.BeforeSave || s.AfterSave || s.BeforeCreate || s.AfterCreate ||
			s.BeforeUpdate || s.AfterUpdate || s.BeforeDelete || s.AfterDelete
	}
	return hooked(op.schema()) || slices.ContainsFunc(op.links, func(l link) bool { return hooked(l.model) })
}

// isolation keeps the checks that read other records from seeing a snapshot older than the locks.
func (a *attempt) isolation() *sql.TxOptions {
	readsOthers := func(m *mutation) bool { return len(m.foreign)+len(m.links) > 0 || m.access.ReadsOthers() }
	if !slices.ContainsFunc(a.mutations, readsOthers) {
		return nil
	}
	return &sql.TxOptions{Isolation: a.tool.Ledger.dialect.Holding().Fresh}
}

// resume reports whether the earlier use of the request_id settles the call.
func (a *attempt) resume(earlier *Change) (_ ending, over bool, _ error) {
	switch {
	case earlier.arguments != a.change.arguments, otherAccount(earlier, a.change):
		const used = "request_id %q was used with another tool or other arguments; repeat that call exactly, or use a new id"
		return 0, true, invalid(used, earlier.RequestID)
	case earlier.Status == Started:
		return 0, true, &Unknown{RequestID: earlier.RequestID, Started: true}
	case earlier.Status == Applied, earlier.Status == Rejected:
		a.change = earlier
		return repeated, true, nil
	}
	if a.takeAnswer(earlier); earlier.Status != Rejected {
		return 0, false, nil
	}
	a.change = earlier
	return recorded, true, a.tool.Ledger.record(a.main.access.DB(), earlier, earlier)
}

var errRollBack = errors.New("roll back") // which is how GORM is told to

func (a *attempt) transact(ctx context.Context) (end ending, err error) {
	if l := a.tool.Ledger; l.turn != nil {
		select {
		case l.turn <- struct{}{}:
			defer func() { <-l.turn }()
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	err = store.Primary(a.main.access.DB()).Transaction(func(tx *gorm.DB) error {
		defer a.tool.Ledger.dialect.GuardTransaction(ctx, tx)()
		leave, err := a.reads.Join(tx)
		if err != nil {
			return err
		}
		defer leave()
		if end, err = a.advance(); err != nil {
			return err
		} else if end != recorded {
			return errRollBack
		}
		if ctx.Err() == nil {
			a.phase = committing
		}
		return ctx.Err()
	}, a.isolation())
	if errors.Is(err, errRollBack) {
		return end, nil
	}
	return end, err
}

// failure says what became of a write whose transaction failed.
func (a *attempt) failure(err error) error {
	certain := a.tool.Ledger.violation(err)
	switch {
	case a.phase == checking:
		return err
	case a.phase == committing && certain == nil: // a deferred constraint fails the commit for certain
		return &Unknown{RequestID: a.change.RequestID, Cause: err}
	}
	return cmp.Or(certain, err)
}

// finish answers the call after a step that needs no transaction.
func (a *attempt) finish(step func() error) (*Outcome, error) {
	if err := a.onPrimary(step); err != nil {
		return nil, err
	}
	return a.outcome(), nil
}

// actOutside runs an action without a transaction, whose receipt is already stored.
// However it fails, it may have had its effect.
func (a *attempt) actOutside() error {
	err := recovering(func() error {
		if err := a.applyAll(); err != nil {
			return err
		}
		return store.Primary(a.main.access.DB()).Transaction(func(tx *gorm.DB) error {
			return a.tool.Ledger.record(tx, a.change, a.change)
		})
	})
	if err != nil {
		return &Unknown{RequestID: a.change.RequestID, Started: true, Cause: err}
	}
	return nil
}

// replay answers with an earlier outcome, as far as the caller's grant now allows.
func (a *attempt) replay() error {
	if a.change.Status == Rejected {
		return nil
	}
	ledger := a.tool.Ledger
	if err := ledger.complete(a.reads.Context(), a.change); err != nil {
		return err
	}
	a.notes = append(a.notes, "This request_id was applied earlier, and nothing was written again.")
	viewer := &Viewer{ledger: ledger, reads: a.reads, subject: a.change.Subject, refused: map[string]bool{}}
	for _, record := range a.change.records {
		access, err := ledger.access(a.reads, record.Resource)
		if err != nil {
			return err
		}
		found, err := current(access, record, false)
		if err != nil {
			return err
		}
		var row []FieldChange
		if found.Visible {
			if row, err = printRow(access.Table(), found.Row); err != nil {
				return err
			}
		}
		if !a.holds(size(row)) { // the records have grown since
			a.results = nil
			return nil
		}
		if record.Links, err = viewer.links(a.change, record, access); err != nil {
			return err
		}
		a.results = append(a.results, result{access, found.Row.Record, row, record.Changed, record.beyondFields()})
	}
	return nil
}
