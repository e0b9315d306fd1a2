package runtime

import (
	"context"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// SupportsGenV1 is named by generated code, so that code from a generator that
// this runtime does not support fails to compile.
const SupportsGenV1 = true

// A Resource is the generated description of what agents may see of T.
type Resource[T any] struct {
	// Spec is the declaration. Its own Fields are ignored in favour of those below.
	Spec resource.Spec
	// Fields is the allowlist.
	Fields []Field[T]
}

// A Field is an exposed field with the only function that reads it.
type Field[T any] struct {
	spec resource.Field
	read func(*T) scalar.Value
}

// Expose pairs a field's declaration with its reader.
func Expose[T any](spec resource.Field, read func(*T) scalar.Value) Field[T] {
	return Field[T]{spec: spec, read: read}
}

// A Binding is a resource with the method of P that is its policy.
type Binding[P any] struct {
	bind func(P) *source
}

// Bind pairs a resource with its policy, a method expression such as
// Policies.Ticket.
func Bind[P, T any](r Resource[T], decide func(P, context.Context, policy.Caller) (policy.Grant[T], error)) Binding[P] {
	return Binding[P]{}
}
