package agenttools

import (
	"context"

	"example.com/shop/models"
	"github.com/agentkit/agentkit/policy"
)

// snippet:start policy

// Ticket shows callers their own tickets.
func (Rules) Ticket(ctx context.Context, caller policy.Caller) (policy.Grant[models.Ticket], error) {
	return policy.AllowAll[models.Ticket](policy.Where("owner = ?", caller.Subject)), nil
}

// snippet:end policy
