package v3

import (
	"context"

	"github.com/agentkit/agentkit/policy"
)

type Rules struct{}

func (Rules) Order(_ context.Context, caller policy.Caller) (policy.Grant[Order], error) {
	return policy.AllowAll[Order](policy.Where("orders.owner = ?", caller.Subject)), nil
}

func (Rules) Line(context.Context, policy.Caller) (policy.Grant[Line], error) {
	return policy.AllowAll[Line](policy.Through("order")), nil
}

func (Rules) Tag(context.Context, policy.Caller) (policy.Grant[Tag], error) {
	return policy.AllowAll[Tag](), nil
}

func (Rules) CreateOrder(_ context.Context, caller policy.Caller) (policy.Permit[Order], error) {
	return policy.PermitIf(func(_, after *Order) error {
		after.Owner = caller.Subject
		return nil
	}), nil
}

func (Rules) UpdateOrder(context.Context, policy.Caller) (policy.Permit[Order], error) {
	return policy.PermitIf(func(before, after *Order) error {
		if after != nil && after.State != before.State {
			return policy.ErrNeedsApproval
		}
		return nil
	}), nil
}

func (r Rules) DeleteOrder(ctx context.Context, caller policy.Caller) (policy.Permit[Order], error) {
	return r.UpdateOrder(ctx, caller)
}

func (r Rules) UndoOrder(ctx context.Context, caller policy.Caller) (policy.Permit[Order], error) {
	return r.UpdateOrder(ctx, caller)
}

func (Rules) CreateLine(context.Context, policy.Caller) (policy.Permit[Line], error) {
	return policy.PermitIf(func(_, after *Line) error {
		if after.Amount < 1 {
			return policy.ErrNeedsApproval
		}
		return nil
	}), nil
}

func (r Rules) UpdateLine(ctx context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	return r.CreateLine(ctx, caller)
}

func (r Rules) UndoLine(ctx context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	return r.CreateLine(ctx, caller)
}
