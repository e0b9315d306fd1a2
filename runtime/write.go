package runtime

import (
	"context"
	"reflect"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
)

// A WriteBinding is a write with the method of P that is its policy.
type WriteBinding[P any] struct {
	bind func(P) write.Policy
}

// With adds the policies of the resource's writes. [Build] fails unless each
// declared write has exactly one.
func (b Binding[P]) With(writes ...WriteBinding[P]) Binding[P] {
	b.writes = slices.Concat(b.writes, writes)
	return b
}

// BindWrite pairs create, update, delete or undo with its policy, a method expression
// such as Policies.UpdateTicket.
func BindWrite[P, T any](ability resource.Ability, decide func(P, context.Context, policy.Caller) (policy.Permit[T], error)) WriteBinding[P] {
	return bindWrite(write.Policy{Verb: string(ability), Record: reflect.TypeFor[T]()}, decide, func(permit policy.Permit[T]) (write.Permit, error) {
		check, err := permit.Decide()
		if check == nil {
			return write.Permit{}, err
		}
		return write.Permit{Check: func(before, after table.Record, _ reflect.Value) error {
			was, _ := before.(*T)
			will, _ := after.(*T)
			return check(was, will)
		}}, nil
	})
}

// BindAction pairs the action that has this name in the resource's spec with its
// policy, a method expression such as Policies.SolveTicket.
func BindAction[P, T, In any](name string, decide func(P, context.Context, policy.Caller) (policy.Action[T, In], error)) WriteBinding[P] {
	erased := write.Policy{Verb: name, Record: reflect.TypeFor[T](), Input: reflect.TypeFor[In]()}
	return bindWrite(erased, decide, func(action policy.Action[T, In]) (write.Permit, error) {
		check, run, err := action.Decide()
		if check == nil {
			return write.Permit{}, err
		}
		return write.Permit{
			Check: func(record, _ table.Record, in reflect.Value) error {
				return check(record.(*T), in.Interface().(In))
			},
			Run: func(ctx context.Context, tx *gorm.DB, record table.Record, in reflect.Value) error {
				return run(ctx, tx, record.(*T), in.Interface().(In))
			},
		}, nil
	})
}

func bindWrite[P, D any](p write.Policy, decide func(P, context.Context, policy.Caller) (D, error), erase func(D) (write.Permit, error)) WriteBinding[P] {
	return WriteBinding[P]{func(policies P) write.Policy {
		bound := p
		bound.Method = query.Method{Receiver: policies, Func: decide}
		bound.Decide = func(ctx context.Context, caller policy.Caller) (write.Permit, error) {
			decision, err := decide(policies, ctx, caller)
			if err != nil {
				return write.Permit{}, err
			}
			return erase(decision)
		}
		return bound
	}}
}
