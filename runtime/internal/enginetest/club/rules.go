package club

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// Seed makes the tables. Tag 3 is secret, and tag 4, person 3 and invoice 4 are of another organisation.
func Seed(db *gorm.DB) error {
	if err := errors.Join(
		db.SetupJoinTable(&Invoice{}, "Readers", &Reader{}), db.SetupJoinTable(&Invoice{}, "Watchers", &Watch{}),
		db.AutoMigrate(&Tag{}, &Person{}, &Invoice{}, &Line{}, &Slot{}),
	); err != nil {
		return err
	}
	return errors.Join(
		db.Create([]Tag{{Org: 1, Name: "red", Cost: 77}, {Org: 1, Name: "blue"}, {Org: 1, Name: "hush", Secret: true}, {Org: 2, Name: "far"}}).Error,
		db.Create([]Person{{Org: 1, Name: "pat"}, {Org: 1, Name: "sam"}, {Org: 2, Name: "kim"}}).Error,
		db.Create([]Invoice{{Org: 1, Number: "a", Pin: "#one"}, {Org: 1, Number: "b"}, {Org: 1, Number: "c"}, {Org: 2, Number: "d"}}).Error,
		db.Exec("INSERT INTO invoice_tags (invoice_id, tag_id) VALUES (1, 1), (1, 3), (2, 2)").Error,
		db.Create(&Reader{InvoiceID: 1, PersonID: 1, Role: "owner"}).Error,
		db.Create([]Slot{{"x", 0, "p"}, {"x", 1, "q"}, {"y", 1, "r"}}).Error,
	)
}

// Rules are the policies, for the users of package desk. Each function that is set adds to them.
type Rules struct {
	// Check runs in each permit of an invoice, and Undo in that of its undo alone.
	Check, Undo func(before, after *Invoice) error
}

func ours(table string, caller policy.Caller) policy.Option {
	return policy.Where(table+".org = ?", desk.Users[caller.Subject].Org)
}

func permit[T any](caller policy.Caller, check func(before, after *T) error) (policy.Permit[T], error) {
	if desk.Users[caller.Subject].Reader {
		return policy.Permit[T]{}, nil
	}
	return policy.PermitIf(func(before, after *T) error {
		if check == nil {
			return nil
		}
		return check(before, after)
	}), nil
}

// Invoice shows a boss the margin.
func (Rules) Invoice(_ context.Context, caller policy.Caller) (policy.Grant[Invoice], error) {
	if desk.Users[caller.Subject].Boss {
		return policy.AllowAll[Invoice](ours("invoices", caller), policy.Reveal("margin")), nil
	}
	return policy.AllowAll[Invoice](ours("invoices", caller)), nil
}

// CreateInvoice prices the lines, and adds them up.
func (r Rules) CreateInvoice(_ context.Context, caller policy.Caller) (policy.Permit[Invoice], error) {
	return permit(caller, func(_, after *Invoice) error {
		after.Org = desk.Users[caller.Subject].Org
		for i := range after.Lines {
			after.Lines[i].Price = 10 * after.Lines[i].Count
			after.Total += after.Lines[i].Price
		}
		if r.Check == nil {
			return nil
		}
		return r.Check(nil, after)
	})
}

// UpdateInvoice runs Check.
func (r Rules) UpdateInvoice(_ context.Context, caller policy.Caller) (policy.Permit[Invoice], error) {
	return permit(caller, r.Check)
}

// DeleteInvoice runs Check.
func (r Rules) DeleteInvoice(_ context.Context, caller policy.Caller) (policy.Permit[Invoice], error) {
	return permit(caller, r.Check)
}

// UndoInvoice runs Undo.
func (r Rules) UndoInvoice(_ context.Context, caller policy.Caller) (policy.Permit[Invoice], error) {
	return permit(caller, r.Undo)
}

// Line hides other organisations.
func (Rules) Line(_ context.Context, caller policy.Caller) (policy.Grant[Line], error) {
	return policy.AllowAll[Line](ours("invoice_lines", caller)), nil
}

// CreateLine takes the organisation from the parent, and is not for Zoe.
func (Rules) CreateLine(_ context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	if caller.Subject == "zoe" {
		return policy.Permit[Line]{}, nil
	}
	return permit(caller, func(_, after *Line) error {
		if after.Invoice != nil && after.SKU != "stray" { // a mistake, which the scope must catch
			after.Org = after.Invoice.Org
		}
		switch {
		case after.Count == desk.Unlucky:
			return runtime.PublicError("that is unlucky")
		case after.Count > desk.NeedsApproval:
			return policy.ErrNeedsApproval
		}
		return nil
	})
}

// UpdateLine is open to writers.
func (Rules) UpdateLine(_ context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	return permit[Line](caller, nil)
}

// DeleteLine is open to writers.
func (Rules) DeleteLine(_ context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	return permit[Line](caller, nil)
}

// UndoLine is open to writers.
func (Rules) UndoLine(_ context.Context, caller policy.Caller) (policy.Permit[Line], error) {
	return permit[Line](caller, nil)
}

// Tag shows a boss secret tags and costs.
func (Rules) Tag(_ context.Context, caller policy.Caller) (policy.Grant[Tag], error) {
	if desk.Users[caller.Subject].Boss {
		return policy.AllowAll[Tag](ours("tags", caller), policy.Reveal("cost")), nil
	}
	return policy.AllowIf(func(t *Tag) bool { return !t.Secret }, ours("tags", caller)), nil
}

// Person hides other organisations.
func (Rules) Person(_ context.Context, caller policy.Caller) (policy.Grant[Person], error) {
	return policy.AllowAll[Person](ours("people", caller)), nil
}

// Watch shows each caller their own.
func (Rules) Watch(_ context.Context, caller policy.Caller) (policy.Grant[Watch], error) {
	return policy.AllowAll[Watch](policy.Where("watches.author = ?", caller.Subject)), nil
}

// CreateWatch signs a watch, and keeps person 2 from Bob.
func (Rules) CreateWatch(_ context.Context, caller policy.Caller) (policy.Permit[Watch], error) {
	return permit(caller, func(_, after *Watch) error {
		if after.Author = caller.Subject; after.PersonID == 2 && caller.Subject == "bob" {
			return runtime.PublicError("sam is busy")
		}
		return nil
	})
}

// DeleteWatch is open to writers.
func (Rules) DeleteWatch(_ context.Context, caller policy.Caller) (policy.Permit[Watch], error) {
	return permit[Watch](caller, nil)
}

// Slot is open to all.
func (Rules) Slot(context.Context, policy.Caller) (policy.Grant[Slot], error) {
	return policy.AllowAll[Slot](), nil
}

// UpdateSlot is open to writers.
func (Rules) UpdateSlot(_ context.Context, caller policy.Caller) (policy.Permit[Slot], error) {
	return permit[Slot](caller, nil)
}

// UndoSlot is open to writers.
func (Rules) UndoSlot(_ context.Context, caller policy.Caller) (policy.Permit[Slot], error) {
	return permit[Slot](caller, nil)
}
