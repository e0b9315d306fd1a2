package tools

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/examples/storefront/models"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// supportLimit is the most that support may bring an order's refunds to.
var supportLimit = decimal.NewFromInt(250)

type refundRequest struct {
	OrderID uint            `json:"order_id" minimum:"1"`
	Amount  decimal.Decimal `json:"amount" jsonschema:"In euros, such as 12.50."`
	Reason  string          `json:"reason" enum:"damaged,late,lost,wrong_item,cancelled"`
	Note    string          `json:"note,omitempty"`
}

type refundReceipt struct {
	RefundID   uint            `json:"refund_id"`
	Refundable decimal.Decimal `json:"still_refundable"`
}

// IssueRefund returns the one tool that writes.
func IssueRefund(rules Rules, options ...runtime.Option) (runtime.Tool, error) {
	return runtime.Func(runtime.Tool{
		Name:        "issue_refund",
		Namespace:   "refunds",
		Description: "Pay a customer back for part or all of an order. Each call makes a new refund, which cannot be undone.",
		Keywords:    []string{"create", "reimburse", "money back"},
		Requires:    []string{"refunds:write"},
	}, rules.issueRefund, options...)
}

func (r Rules) issueRefund(ctx context.Context, caller policy.Caller, in refundRequest) (receipt refundReceipt, _ error) {
	// The permission says what the credential may do; the role, what its user may.
	staff, err := r.staff(ctx, caller)
	switch {
	case err != nil:
		return receipt, err
	case !slices.Contains(office, staff.Role):
		return receipt, runtime.ErrForbidden
	// The exponent comes first, since arithmetic on 1e999999999 would never end.
	case in.Amount.Exponent() < -8 || in.Amount.Exponent() > 8 || !in.Amount.IsPositive() || !in.Amount.Shift(2).IsInteger():
		return receipt, runtime.ArgumentError("amount must be above zero and in whole cents, such as 12.50")
	}
	err = r.DB.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		var order models.Order
		if err := tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Limit(1).Find(&order, in.OrderID).Error; err != nil {
			return err
		}
		if err := mayRefund(staff, order, in.Amount); err != nil {
			return err
		}
		refund := models.Refund{OrderID: order.ID, Amount: in.Amount, Reason: in.Reason, Note: in.Note, IssuedBy: staff.Login, CreatedAt: time.Now().UTC()}
		if err := tx.Create(&refund).Error; err != nil {
			return err
		}
		refunded := order.Refunded.Add(in.Amount)
		receipt = refundReceipt{RefundID: refund.ID, Refundable: order.Total.Sub(refunded)}
		return tx.Model(&order).Update("refunded", refunded).Error
	})
	return receipt, err
}

func mayRefund(staff models.Staff, order models.Order, amount decimal.Decimal) error {
	switch left := order.Total.Sub(order.Refunded); {
	case order.ID == 0:
		return runtime.ArgumentError("no order has that order_id")
	case amount.GreaterThan(left):
		return runtime.ArgumentError(fmt.Sprintf("only %s of order %d is left to refund", left.StringFixed(2), order.ID))
	case staff.Role != models.Manager && order.Refunded.Add(amount).GreaterThan(supportLimit):
		return runtime.PublicError(fmt.Sprintf("only a manager may refund more than %s in all on one order", supportLimit))
	}
	return nil
}
