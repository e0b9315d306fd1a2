// Package percall holds what belongs to one call of a tool: what policy.Once has loaded,
// and the report of what the call did.
package percall

import (
	"context"
	"sync"
)

type key struct{}

// Begin returns the context of a new call, in which nothing is loaded yet.
func Begin(ctx context.Context) context.Context {
	return context.WithValue(ctx, key{}, new(sync.Map))
}

// Loaded returns what the call has loaded, or nil outside a call.
func Loaded(ctx context.Context) *sync.Map {
	loaded, _ := ctx.Value(key{}).(*sync.Map)
	return loaded
}
