package enginetest

import (
	"context"

	"github.com/agentkit/agentkit/policy"
)

// The usual callers, both of organisation 1. Checked does not see refused records.
var (
	Checked = policy.Caller{Subject: "checked", Scopes: []string{"people"}}
	Trusted = policy.Caller{Subject: "trusted", Scopes: []string{"people"}}
)

// A Rule replaces the usual grants of T.
type Rule[T any] func(context.Context) (policy.Grant[T], error)

// With returns a caller for whom the rule decides.
func With[T any](rule Rule[T]) policy.Caller {
	caller := Checked
	caller.Claims = map[string]any{"rule": rule}
	return caller
}

// Granted returns a caller who gets the grant.
func Granted[T any](grant policy.Grant[T]) policy.Caller {
	return With(func(context.Context) (policy.Grant[T], error) { return grant, nil })
}

// Nested returns the caller, with a part visible only through its item, and an item
// only through its owner.
func Nested(caller policy.Caller) policy.Caller {
	caller.Claims = map[string]any{"nested": true}
	return caller
}

func decide[T interface{ Visible() bool }](
	ctx context.Context, caller policy.Caller, parent ...policy.Option,
) (policy.Grant[T], error) {
	if rule, ok := caller.Claims["rule"].(Rule[T]); ok {
		return rule(ctx)
	}
	scope := []policy.Option{policy.Where("org_id = ?", 1)}
	if caller.Claims["nested"] != nil {
		scope = append(scope, parent...)
	}
	if caller.Subject == Trusted.Subject {
		return policy.AllowAll[T](scope...), nil
	}
	return policy.AllowIf(func(record *T) bool { return (*record).Visible() }, scope...), nil
}

type rules struct{}

// Rules are the fixture's policies.
var Rules Policies = rules{}

func (rules) Item(ctx context.Context, c policy.Caller) (policy.Grant[Item], error) {
	return decide[Item](ctx, c, policy.Through("owner"))
}

func (rules) Loud(ctx context.Context, c policy.Caller) (policy.Grant[Loud], error) {
	return decide[Loud](ctx, c)
}

func (rules) Quiet(ctx context.Context, c policy.Caller) (policy.Grant[Quiet], error) {
	return decide[Quiet](ctx, c, policy.Through("owner"))
}

func (rules) Indexed(ctx context.Context, c policy.Caller) (policy.Grant[Indexed], error) {
	return decide[Indexed](ctx, c)
}

func (rules) Person(ctx context.Context, c policy.Caller) (policy.Grant[Person], error) {
	return decide[Person](ctx, c)
}

func (rules) Part(ctx context.Context, c policy.Caller) (policy.Grant[Part], error) {
	return decide[Part](ctx, c, policy.Through("item"))
}

func (rules) Tag(ctx context.Context, c policy.Caller) (policy.Grant[Tag], error) {
	return decide[Tag](ctx, c)
}

func (rules) Label(ctx context.Context, c policy.Caller) (policy.Grant[Label], error) {
	return decide[Label](ctx, c)
}

func (rules) Odd(ctx context.Context, c policy.Caller) (policy.Grant[Odd], error) {
	return decide[Odd](ctx, c)
}

func (rules) Slot(ctx context.Context, c policy.Caller) (policy.Grant[Slot], error) {
	return decide[Slot](ctx, c)
}

func (rules) Gadget(ctx context.Context, c policy.Caller) (policy.Grant[Gadget], error) {
	return decide[Gadget](ctx, c)
}

func (rules) Swipe(ctx context.Context, c policy.Caller) (policy.Grant[Swipe], error) {
	return decide[Swipe](ctx, c)
}

func (rules) Wage(ctx context.Context, c policy.Caller) (policy.Grant[Wage], error) {
	return decide[Wage](ctx, c)
}
