package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// openLedger returns nil, and asks nothing of the database, unless a source writes.
func (s *settings) openLedger(engine *query.Engine, sources []*query.Source) (*write.Ledger, error) {
	writes := func(source *query.Source) bool {
		return slices.ContainsFunc(offer.AllAbilities(source.Spec), offer.Writes)
	}
	if !slices.ContainsFunc(sources, writes) {
		return nil, nil
	}
	ledger, err := write.Open(context.Background(), engine, s.changes)
	if errors.As(err, new(*store.MissingError)) {
		return nil, fmt.Errorf("writes are recorded in agentkit_changes; pass runtime.WithCreateTables(), or run the migrate command: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("opening agentkit_changes: %w", err)
	}
	ledger.SetPage(s.approvalURL)
	return ledger, nil
}

// writerOf returns the pipeline of a declared write, and nil for any other tool.
func writerOf(tool Tool) *write.Tool {
	if parts := inner.Of(tool); parts != nil {
		return parts.Writer
	}
	return nil
}

// writeTool completes t, which has what tools that read and write share.
func (g *generated) writeTool(t Tool, policies []write.Policy) (Tool, error) {
	if err := g.ledger.Add(g.source, g.ability, ScopeWrite, policies); err != nil {
		return t, err
	}
	w := writing{g.ledger.Write(g.source.Spec.ID(), g.ability), g.log}
	t.Requires = slices.Clone(w.Requires)
	t.Additive = g.ability == resource.Create
	t.Idempotent = slices.Contains([]resource.Ability{resource.Update, resource.Delete, resource.Undo}, g.ability)
	parts := g.parts(w.tied(nil))
	parts.Writer, parts.Tied = w.Tool, w.tied
	return guarded(t, parts), nil
}

// A writing is a declared write, with the log for its failures.
type writing struct {
	*write.Tool
	log *slog.Logger
}

func (w writing) tied(previewed *write.Previewed) inner.Run {
	return func(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
		return w.run(ctx, write.Call{Caller: caller, Arguments: args, Limits: limits, Previewed: previewed})
	}
}

// run is the work of one call, within the guard.
func (w writing) run(ctx context.Context, call write.Call) (json.RawMessage, error) {
	// What else an undo requires depends on the change that it names.
	if !call.Caller.HasScopes(ScopeWrite) || w.Ability != resource.Undo && !call.Caller.HasScopes(w.Requires...) {
		return nil, ErrForbidden
	}
	report, dialog := percall.ReportFor(ctx), untakenDialog(ctx)
	call.Report = report
	if dialog != nil && dialog.Answer != nil {
		call.Answer = &write.Answer{Question: dialog.Answer.ID, Yes: dialog.Answer.Choice == ChoiceYes, No: dialog.Answer.Choice == ChoiceNo}
	}
	outcome, err := w.Run(context.WithValue(ctx, inner.DialogKey{}, nil), call)
	if errors.As(err, new(write.Missing)) { // a write can guess at keys as a get can
		report.Lookup, report.Missed = true, true
	}
	if err != nil {
		return nil, w.explain(ctx, err)
	}
	if dialog != nil && outcome.Waiting != nil {
		change := outcome.Waiting
		dialog.Question = &Question{ID: outcome.Question, Text: change.Text(), URL: w.Ledger.Link(change.ID)}
	}
	return outcome.Result, nil
}

// explain returns what the agent may see of err, and says what became of the write.
func (w writing) explain(ctx context.Context, err error) error {
	if unknown, ok := errors.AsType[*write.Unknown](err); ok {
		if unknown.Cause == nil {
			return PublicError(unknown.Error())
		}
		cause := core.Conceal(ctx, w.log, w.Name, unknown.Cause)
		if errors.Is(cause, ErrDeadline) {
			return core.Reword(ErrDeadline, "the call ran out of time, and "+unknown.Error())
		}
		return PublicError(cause.Error() + "; " + unknown.Error())
	}
	shown := core.Conceal(ctx, w.log, w.Name, err)
	refused, oneOfSeveral := errors.AsType[*write.Refused](err)
	switch text, isPublic := errors.AsType[PublicError](shown); {
	case errors.Is(shown, ErrDeadline):
		return core.Reword(ErrDeadline, "the call ran out of time, and nothing was changed; another change may be holding the record")
	case oneOfSeveral && isPublic:
		return core.Reword(text, fmt.Sprintf("%s (%s); none of the records was changed", text, refused.Key))
	}
	return shown
}
