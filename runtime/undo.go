package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// shareUndo returns the tools with one undo_change, at the end, in place of each resource's own.
func shareUndo(tools []Tool) []Tool {
	undoes := func(t Tool) bool { return writerOf(t) != nil && writerOf(t).Ability == resource.Undo }
	first := slices.IndexFunc(tools, undoes)
	if first < 0 {
		return tools
	}
	shared := tools[first]
	for _, t := range tools[first+1:] {
		if undoes(t) {
			shared.Requires = slices.DeleteFunc(shared.Requires, func(p string) bool { return !slices.Contains(t.Requires, p) })
			inner.Of(shared).Others = append(inner.Of(shared).Others, inner.Of(t).Source)
		}
	}
	shared.Deprecated = false
	return append(slices.DeleteFunc(tools, undoes), shared)
}

// PreviewUndo returns what [Changes.Undo] would do, or its refusal, and changes nothing.
func (c *Changes) PreviewUndo(ctx context.Context, person policy.Caller, id string) (Change, error) {
	return c.undo(ctx, person, id, true)
}

// Undo takes an applied change back, and returns the new change that did so. It is the
// person's own write: it needs [ScopeWrite], and passes their grant and Undo permit. Call
// it only once they have confirmed a preview, since it counts as their approval too. The
// server that has the tools audits it as a call of undo_change.
//
// Its errors are safe to show. They say that there is no such change, or why it
// cannot be undone.
func (c *Changes) Undo(ctx context.Context, person policy.Caller, id string) (Change, error) {
	return c.undo(ctx, person, id, false)
}

// Via returns the same changes, whose undos have this Via and Actor in their [Event].
// Otherwise the Via is "application".
func (c *Changes) Via(via, actor string) *Changes {
	named := *c
	named.via, named.actor = via, actor
	return &named
}

func (c *Changes) undo(ctx context.Context, person policy.Caller, id string, dryRun bool) (done Change, _ error) {
	f, err := c.one(ctx, person, id)
	if err != nil {
		return done, err
	}
	args := jsonx.Marshal(struct {
		Change string `json:"change"`
		DryRun bool   `json:"dry_run,omitempty"`
	}{id, dryRun})
	call := write.Call{Caller: person, Arguments: args, Operator: person.HasScopes(ScopeAdmin)}
	undo := func(ctx context.Context) (err error) {
		done, err = c.runUndo(ctx, f, call)
		return err
	}
	if witness := f.ledger.Witness.Load(); witness != nil && !dryRun {
		err = (*witness)(ctx, call, c.via, c.actor, undo)
	} else {
		err = undo(ctx)
	}
	if errors.Is(err, ErrForbidden) {
		err = PublicError("the application's policies do not let you undo this change")
	}
	return done, err
}

// runUndo makes the call within the guard, and gives the person's approval if it is asked for.
func (c *Changes) runUndo(ctx context.Context, f located, call write.Call) (done Change, _ error) {
	switch {
	case f.CannotUndo != "":
		return done, PublicError("this change cannot be undone: " + f.CannotUndo)
	case !call.Caller.HasScopes(ScopeWrite):
		return done, PublicError("an undo is a write, and needs the permission " + ScopeWrite)
	}
	t := c.writers[f.ledger]
	writer := writing{f.ledger.Write(f.Resource, resource.Undo), inner.Of(t).Log}
	t.Name = writer.Name
	run := func(ctx context.Context, _ policy.Caller, _ json.RawMessage, limits Limits) (json.RawMessage, error) {
		call.Limits, call.Report = limits, percall.ReportFor(ctx)
		before := *call.Report
		outcome, err := writer.Run(ctx, call)
		if err == nil && outcome.Waiting != nil {
			*call.Report, call.Answer = before, &write.Answer{Question: outcome.Question, Yes: true}
			if outcome, err = writer.Run(ctx, call); err == nil && outcome.Waiting != nil {
				err = write.ErrOutdated
			}
		}
		if err != nil {
			return nil, writer.explain(ctx, err)
		}
		done = *outcome.Change
		return nil, f.ledger.Viewer(ctx, call.Caller, call.Operator).View(&done)
	}
	_, err := guarded(t, inner.Parts{Run: run, Log: writer.log}).Call(ctx, call.Caller, nil)
	return done, err
}
