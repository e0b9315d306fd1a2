// Package review shows changes to people and takes their decisions, for the console and
// for the users' pages.
package review

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

// Statuses divides changes into those that wait for a person, and the rest.
var Statuses = map[string][]runtime.ChangeStatus{
	"waiting": {runtime.ChangeWaiting},
	"done": {
		runtime.ChangeApproved, runtime.ChangeApplied, runtime.ChangeRejected,
		runtime.ChangeExpired, runtime.ChangeReplaced, runtime.ChangeUnknown,
	},
}

const errDisconnected runtime.PublicError = "the client that asked is no longer connected"

// A Ledger is [runtime.Changes] for a page. What a person did wrong is a [page.Problem].
type Ledger struct {
	changes *runtime.Changes
	tokens  *auth.Tokens
	specs   map[string]*resource.Spec
}

// New returns nil if no tool is a generated write. Without tokens, it cannot tell that a
// client was disconnected.
func New(tools []runtime.Tool, tokens *auth.Tokens) *Ledger {
	l := &Ledger{changes: runtime.ChangesOf(tools), tokens: tokens, specs: map[string]*resource.Spec{}}
	if l.changes == nil {
		return nil
	}
	for _, tool := range tools {
		if tool.Resource != nil {
			l.specs[tool.Resource.ID()] = tool.Resource
		}
	}
	return l
}

// Via names the way in, for the audit of an undo.
func (l Ledger) Via(via string) *Ledger {
	l.changes = l.changes.Via(via, "")
	return &l
}

// A List is one page of changes, the newest first.
type List struct {
	Changes []Change
	// Next is the After of the next page, if there is one.
	Next string
}

// List returns up to q.Limit changes. If keys is not nil, they are those of one record,
// whose key it has for each resource that shows it.
func (l *Ledger) List(
	ctx context.Context, viewer policy.Caller, q runtime.ChangeQuery, keys map[string]string,
) (list List, _ error) {
	if keys == nil {
		keys = map[string]string{"": ""}
	}
	var found []runtime.Change
	size := q.Limit
	q.Limit++
	for q.Resource, q.Key = range keys {
		changes, err := l.changes.List(ctx, viewer, q)
		if err != nil {
			return list, err
		}
		found = append(found, changes...)
	}
	slices.SortFunc(found, func(a, b runtime.Change) int { return cmp.Compare(b.ID, a.ID) })
	if found = slices.CompactFunc(found, func(a, b runtime.Change) bool { return a.ID == b.ID }); len(found) > size {
		found, list.Next = found[:size], found[size-1].ID
	}
	for _, change := range found {
		c, err := l.view(ctx, viewer, change)
		if err != nil {
			return list, err
		}
		list.Changes = append(list.Changes, c)
	}
	return list, nil
}

// Get returns one change.
func (l *Ledger) Get(ctx context.Context, viewer policy.Caller, id string) (Change, error) {
	change, err := l.changes.Get(ctx, viewer, id)
	if err != nil {
		return Change{}, problem(err)
	}
	return l.view(ctx, viewer, change)
}

func (l *Ledger) view(ctx context.Context, viewer policy.Caller, change runtime.Change) (Change, error) {
	c := Change{Change: change, Summary: l.summarise(change)}
	if c.Ability == resource.Undo {
		c.Inputs = nil // which is an id
	}
	if c.CannotUndo == "" && viewer.HasScopes(runtime.ScopeWrite) {
		// Only a dry run knows what the permit says, and whether the records still hold the change.
		_, refusal := l.changes.PreviewUndo(ctx, viewer, c.ID)
		if c.Undoable = refusal == nil; refusal != nil {
			c.NoUndo = capital(refusal.Error()) + "."
		}
	}
	if !c.Open() || l.tokens == nil {
		return c, nil
	}
	token, err := tokentable.Of(l.tokens).Get(ctx, c.TokenID)
	if errors.Is(err, tokentable.ErrUnknown) { // the caller had another kind of credential
		return c, nil
	}
	c.Disconnected = token.Status() != "active"
	return c, err
}

// PreviewUndo returns the change that would take another back.
func (l *Ledger) PreviewUndo(ctx context.Context, viewer policy.Caller, id string) (*Change, error) {
	change, err := l.changes.PreviewUndo(ctx, viewer, id)
	if err != nil {
		return nil, problem(err)
	}
	change.Inputs = nil // which is the id
	return &Change{Change: change, Summary: l.summarise(change)}, nil
}

// Decide takes a decision, which is "approve", "reject" or "undo". Taking it again, as the
// second tap of two does, changes nothing and is no error.
func (l *Ledger) Decide(ctx context.Context, viewer policy.Caller, id, decision string) error {
	switch decision {
	case "approve", "reject":
		return l.answer(ctx, viewer, id, decision == "approve")
	case "undo":
		_, refusal := l.changes.Undo(ctx, viewer, id)
		if c, err := l.changes.Get(ctx, viewer, id); err == nil && c.UndoneBy != "" {
			return nil
		}
		return problem(refusal)
	}
	return page.Problem{Status: http.StatusBadRequest, Detail: "Choose Approve or Reject."}
}

func (l *Ledger) answer(ctx context.Context, viewer policy.Caller, id string, approve bool) error {
	c, err := l.Get(ctx, viewer, id)
	if err != nil {
		return err
	} else if approve && c.Waiting() && c.Disconnected {
		return problem(errDisconnected)
	}
	refusal := l.changes.Decide(ctx, viewer, id, runtime.Verdict{Approve: approve})
	if errors.Is(refusal, core.ErrDecided) {
		c, err := l.changes.Get(ctx, viewer, id)
		stands := err == nil && c.Status != runtime.ChangeExpired && approve != (c.Status == runtime.ChangeRejected)
		if stands && c.DecidedBy == viewer.Subject {
			return nil
		}
	}
	return problem(refusal)
}

// ErrMissing is the answer for a change that is missing, or is someone else's.
var ErrMissing = page.Problem{
	Status: http.StatusNotFound,
	Detail: "There is no such change for this account. It may be another user's, or a newer request may have replaced it.",
}

func problem(err error) error {
	refusal, public := errors.AsType[runtime.PublicError](err)
	if wrong, ok := errors.AsType[runtime.ArgumentError](err); ok {
		refusal, public = runtime.PublicError(wrong), true
	}
	status := http.StatusConflict
	switch {
	case !public:
		return err
	case refusal == core.ErrNoChange:
		return ErrMissing
	case refusal == core.ErrWithheld:
		status = http.StatusForbidden
	}
	return page.Problem{Status: status, Detail: "Nothing was done: " + string(refusal) + "."}
}
