package tools_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

// A slip drops one rule from the permit that one persona gets. The rule is the text of a
// refusal, or one of those below.
type slip struct{ persona, tool, rule, sentence string }

const (
	approval = "the approval"
	filling  = "what it fills in"
)

// slipped are the helpdesk's rules with one slip.
type slipped struct {
	tools.Rules
	slip *slip
}

func (s slipped) drops(tool string, caller policy.Caller) string {
	if tool != s.slip.tool || caller.Subject != personas[s.slip.persona].Subject {
		return ""
	}
	return s.slip.rule
}

func without(rule string, err error) error {
	if err != nil && (err.Error() == rule || rule == approval && errors.Is(err, policy.ErrNeedsApproval)) {
		return nil
	}
	return err
}

func loosen[T any](rule string, permit policy.Permit[T]) policy.Permit[T] {
	check, _ := permit.Decide()
	if check == nil {
		return permit
	}
	return policy.PermitIf(func(before, after *T) error {
		if rule == filling {
			after = new(*after)
		}
		return without(rule, check(before, after))
	})
}

func (s slipped) UpdateTicket(ctx context.Context, c policy.Caller) (policy.Permit[models.Ticket], error) {
	permit, err := s.Rules.UpdateTicket(ctx, c)
	return loosen(s.drops("update_ticket", c), permit), err
}

func (s slipped) UndoTicket(ctx context.Context, c policy.Caller) (policy.Permit[models.Ticket], error) {
	permit, err := s.Rules.UndoTicket(ctx, c)
	return loosen(s.drops("undo_change", c), permit), err
}

func (s slipped) CreateComment(ctx context.Context, c policy.Caller) (policy.Permit[models.Comment], error) {
	permit, err := s.Rules.CreateComment(ctx, c)
	return loosen(s.drops("create_comment", c), permit), err
}

func (s slipped) SolveTicket(ctx context.Context, c policy.Caller) (policy.Action[models.Ticket, tools.Solve], error) {
	action, err := s.Rules.SolveTicket(ctx, c)
	check, run, _ := action.Decide()
	if check == nil {
		return action, err
	}
	return policy.Do(func(t *models.Ticket, in tools.Solve) error {
		return without(s.drops("solve_ticket", c), check(t, in))
	}, run), err
}

// slips has every rule in writes.go, for each persona whom it binds.
func slips() []slip {
	all := []slip{
		{"agent", "update_ticket", "only a manager may put a ticket off", "is no longer refused on ticket 2 with due_at=#1"},
		{"agent", "undo_change", "only a manager may undo a change to a solved ticket", "is no longer refused on ticket 2"},
	}
	for _, persona := range []string{"agent", "manager"} {
		all = append(all,
			slip{persona, "update_ticket", "use solve_ticket to solve a ticket", "is no longer refused on ticket 1"},
			slip{persona, "update_ticket", filling, "no longer fills in solved_at on ticket 2"},
			slip{persona, "create_comment", filling, "no longer fills in author_id on comment 1"},
			slip{persona, "solve_ticket", "the ticket is already solved", "is no longer refused on ticket 2"},
			slip{persona, "solve_ticket", approval, "no longer waits for approval on ticket 1"},
		)
	}
	return all
}

func TestSnapshotCatchesEveryMutantOfAPermit(t *testing.T) {
	t.Setenv(accessfile.UpdateVariable, "")
	db, current := fixtures(t), &slip{}
	all := open(t, db, slipped{tools.Rules{DB: db}, current})
	if accesstest.Snapshot(t, all, personas); t.Failed() {
		t.Fatal("the snapshot fails with no mutant")
	}
	for _, *current = range slips() {
		result := &recorder{TB: t}
		accesstest.Snapshot(result, all, map[string]policy.Caller{current.persona: personas[current.persona]})
		if !strings.Contains(result.failure, fmt.Sprintf("\t%s's %s %s", current.persona, current.tool, current.sentence)) {
			t.Errorf("%+v gives %q", *current, result.failure)
		}
	}
	wantInManual(t, fmt.Sprintf("all %d in the permits", len(slips())))
}
