package write

import (
	"crypto/sha256"
	"time"

	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// preview is the whole of a dry run.
func (a *attempt) preview() error {
	if err := a.load(); err != nil {
		return err
	}
	if err := a.checkAll(); err != nil {
		return err
	}
	if a.needsApproval() {
		a.notes = append(a.notes, "Applying this needs a person's approval.")
	}
	if err := a.propose(Preview); err != nil {
		return err
	}
	if a.call.Previewed != nil {
		*a.call.Previewed = a.standing(a.change.records)
	}
	return nil
}

// Previewed is a digest of what a dry run showed.
type Previewed = [sha256.Size]byte

// ErrOutdated refuses a write whose preview no longer holds.
const ErrOutdated core.ArgumentError = "a record has changed since the preview" + unchanged

func (a *attempt) matchPreview() error {
	if a.call.Previewed == nil {
		return nil
	}
	if err := a.propose(Preview); err != nil {
		return err
	} else if a.standing(a.change.records) != *a.call.Previewed {
		return ErrOutdated
	}
	return nil
}

// standing is equal for two proposals that find the records and the targets of their links
// alike, and change the same fields. It leaves out what may follow the clock: a method's
// field, SQL that reads the time, and the new values, some of which a permit may fill in.
func (a *attempt) standing(records []storedRecord) Previewed {
	var parts []any
	found := func(record storedRecord) {
		parts = append(parts, keyText(record.Key))
		for _, shown := range record.Shown {
			if !followsClock(a.tool.Ledger.sources[record.Resource].Spec.Field(shown.Name)) {
				parts = append(parts, shown.clipped()) // an earlier release stored it whole
			}
		}
	}
	for _, record := range records {
		found(record)
		for _, f := range record.Changed {
			parts = append(parts, f.Name)
		}
		for _, l := range record.Links {
			parts = append(parts, l.Relation, l.Added)
			found(l.Target)
		}
	}
	return sha256.Sum256(jsonx.Marshal(parts))
}

func followsClock(f *resource.Field) bool {
	return f != nil && (f.Method != "" || sqltext.ReadsClock(f.SQL))
}

// takeAnswer applies a person's answer to the change that they were shown.
func (a *attempt) takeAnswer(c *Change) {
	switch answer := a.call.Answer; {
	case a.answered != c.ID:
		return
	case answer.No:
		c.Status, c.OverruledApprover, c.OverruledApproval = Rejected, c.DecidedBy, c.Decided
	case answer.Yes && c.Status == Waiting:
		c.Status = Approved
	default:
		return
	}
	c.Decided, c.DecidedBy = time.Now(), a.call.Caller.Subject
}

// seekApproval reports whether a person has approved the change to the records as they
// now stand. If not, it makes the change wait for one.
func (a *attempt) seekApproval(earlier *Change) (_ ending, approved bool, _ error) {
	if err := a.propose(Waiting); err != nil {
		return 0, false, err
	}
	c, ledger, tx := a.change, a.tool.Ledger, a.main.access.DB()
	switch {
	case earlier == nil:
	case earlier.Status == Expired:
		a.notes = append(a.notes, "The earlier request expired, so it needs approval again.")
	case a.standing(earlier.records) != a.standing(c.records):
		a.notes = append(a.notes, "A record has changed since approval was asked for, so it needs approval again.")
	case earlier.Status == Approved:
		c.ID, c.Decided, c.DecidedBy = earlier.ID, earlier.Decided, earlier.DecidedBy
		return 0, true, nil
	default:
		a.change = earlier
		return stillWaiting, false, nil
	}
	c.Expires = c.Time.Add(ledger.settings.Expiry)
	return recorded, false, ledger.record(tx, c, earlier)
}
