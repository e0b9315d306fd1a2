package tools

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// UpdateTicket lets managers and agents change the tickets that they can see.
func (r Rules) UpdateTicket(ctx context.Context, caller policy.Caller) (policy.Permit[models.Ticket], error) {
	u, err := r.user(ctx, caller)
	if u.Role != models.Manager && u.Role != models.Agent {
		return policy.Permit[models.Ticket]{}, err
	}
	return policy.PermitIf(func(before, after *models.Ticket) error {
		switch {
		case after.Status == "solved" && before.Status != "solved":
			return runtime.PublicError("use solve_ticket to solve a ticket")
		case after.Status != "solved":
			after.SolvedAt = nil
		}
		if u.Role != models.Manager && after.DueAt.After(before.DueAt) {
			return runtime.PublicError("only a manager may put a ticket off")
		}
		return nil
	}), nil
}

// UndoTicket lets staff take a change back, until the ticket is solved.
func (r Rules) UndoTicket(ctx context.Context, caller policy.Caller) (policy.Permit[models.Ticket], error) {
	u, err := r.user(ctx, caller)
	if u.Role != models.Manager && u.Role != models.Agent {
		return policy.Permit[models.Ticket]{}, err
	}
	return policy.PermitIf(func(before, after *models.Ticket) error {
		if before.Status == "solved" && u.Role != models.Manager {
			return runtime.PublicError("only a manager may undo a change to a solved ticket")
		}
		return nil
	}), nil
}

// snippet:start create

// CreateComment signs a comment with its author.
func (r Rules) CreateComment(ctx context.Context, caller policy.Caller) (policy.Permit[models.Comment], error) {
	u, err := r.user(ctx, caller)
	if u.Role != models.Manager && u.Role != models.Agent {
		return policy.Permit[models.Comment]{}, err
	}
	return policy.PermitIf(func(_, after *models.Comment) error {
		after.AuthorID = &u.ID
		return nil
	}), nil
}

// snippet:end create

// snippet:start action

// Solve closes a ticket and tells its customer.
//
//agentkit:action on=Ticket
//agentkit:description Close a ticket and tell its customer.
type Solve struct {
	Resolution string  `agentkit:"values=fixed,answered,duplicate"`
	Note       *string `agentkit:"description='Added to the message that the customer gets.'"`
}

// SolveTicket asks a person first, since the customer hears of it.
func (r Rules) SolveTicket(ctx context.Context, caller policy.Caller) (policy.Action[models.Ticket, Solve], error) {
	u, err := r.user(ctx, caller)
	if u.Role != models.Manager && u.Role != models.Agent {
		return policy.Action[models.Ticket, Solve]{}, err
	}
	check := func(t *models.Ticket, _ Solve) error {
		if t.Status == "solved" {
			return runtime.PublicError("the ticket is already solved")
		}
		return policy.ErrNeedsApproval
	}
	return policy.Do(check, func(_ context.Context, tx *gorm.DB, t *models.Ticket, in Solve) error {
		message := models.Comment{TicketID: t.ID, AuthorID: &u.ID, Body: "Solved as " + in.Resolution + "."}
		if in.Note != nil {
			message.Body += " " + *in.Note
		}
		if err := tx.Create(&message).Error; err != nil {
			return err
		}
		return tx.Model(t).Updates(models.Ticket{Status: "solved", SolvedAt: new(time.Now().UTC().Truncate(time.Second))}).Error
	}), nil
}

// snippet:end action
