package runtime

import (
	"context"
	"reflect"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// SupportsGenV3 is named by generated code, so that code from a generator that
// this runtime does not support fails to compile.
const SupportsGenV3 = true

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
	bind   func(P) *query.Source
	writes []WriteBinding[P]
}

// Bind pairs a resource with its policy, a method expression such as
// Policies.Ticket.
func Bind[P, T any](r Resource[T], decide func(P, context.Context, policy.Caller) (policy.Grant[T], error)) Binding[P] {
	return Binding[P]{bind: func(policies P) *query.Source {
		return &query.Source{
			Resource: r.erase(),
			Policy:   query.Method{Receiver: policies, Func: decide},
			Decide: func(ctx context.Context, caller policy.Caller) (policy.Decision, query.Check, error) {
				grant, err := decide(policies, ctx, caller)
				if err != nil {
					return policy.Decision{}, nil, err
				}
				decision, check, err := grant.Decide()
				if check == nil {
					return decision, nil, err
				}
				return decision, func(record table.Record) bool { return check(record.(*T)) }, err
			},
		}
	}}
}

// erase drops the type parameter, so that the pipeline is compiled once.
func (r Resource[T]) erase() table.Resource {
	spec := r.Spec
	spec.Fields = nil
	erased := table.Resource{
		Type:     reflect.TypeFor[T](),
		NewSlice: func(capacity int) any { return new(make([]*T, 0, capacity)) },
	}
	for _, f := range r.Fields {
		spec.Fields = append(spec.Fields, f.spec)
		read := func(record table.Record) value.Value { return value.Value(f.read(record.(*T))) }
		if f.read == nil { // the database or a JSON document gives the value
			read = nil
		}
		erased.Read = append(erased.Read, read)
	}
	erased.Spec = clone(&spec)
	return erased
}

// clone copies a spec, with everything that it points to.
func clone(spec *resource.Spec) *resource.Spec {
	c := *spec
	unshare(reflect.ValueOf(&c).Elem())
	return &c
}

// unshare replaces each slice within v by a copy.
func unshare(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for _, field := range v.Fields() {
			unshare(field)
		}
	} else if v.Kind() == reflect.Slice && v.Len() > 0 {
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	}
}
