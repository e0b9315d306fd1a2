// Package agenttools holds the tools that agents may call, and their policies.
package agenttools

import (
	"context"

	"example.com/shop/models"
	"github.com/agentkit/agentkit/policy"
)

//go:generate go tool agentkit generate

// Rules decides what each caller gets.
type Rules struct{}

// snippet:start policy

// Ticket shows callers their own tickets.
func (Rules) Ticket(ctx context.Context, caller policy.Caller) (policy.Grant[models.Ticket], error) {
	return policy.AllowAll[models.Ticket](policy.Where("owner = ?", caller.Subject)), nil
}

// snippet:end policy
