package tools

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/examples/storefront/models"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// CreateOrder lets the office place an order, which it prices from the catalogue.
func (r Rules) CreateOrder(ctx context.Context, caller policy.Caller) (policy.Permit[models.Order], error) {
	s, err := r.staff(ctx, caller)
	if !slices.Contains(office, s.Role) {
		return policy.Permit[models.Order]{}, err
	}
	var onSale []models.Product
	err = r.DB.WithContext(ctx).Where("NOT discontinued").Find(&onSale).Error
	return policy.PermitIf(func(_, order *models.Order) error {
		if len(order.Lines) == 0 {
			return runtime.PublicError("an order needs lines")
		}
		order.Status, order.PlacedAt = "paid", time.Now().UTC().Truncate(time.Second)
		for i := range order.Lines {
			line := &order.Lines[i]
			product := slices.IndexFunc(onSale, func(p models.Product) bool { return p.ID == line.ProductID })
			if product < 0 {
				return runtime.PublicError("a product is discontinued")
			}
			line.Amount = onSale[product].Price.Mul(decimal.NewFromInt(int64(line.Quantity)))
			order.Total = order.Total.Add(line.Amount)
		}
		return nil
	}), err
}

// CreateOrderLine takes a line only as part of a new order.
func (r Rules) CreateOrderLine(ctx context.Context, caller policy.Caller) (policy.Permit[models.OrderLine], error) {
	s, err := r.staff(ctx, caller)
	if !slices.Contains(office, s.Role) {
		return policy.Permit[models.OrderLine]{}, err
	}
	return policy.PermitIf(func(_, line *models.OrderLine) error {
		if line.Order == nil {
			return runtime.PublicError("give a line in the lines of create_order")
		} else if line.Quantity < 1 {
			return runtime.PublicError("the quantity must be 1 or more")
		}
		line.PlacedAt = line.Order.PlacedAt
		return nil
	}), nil
}
