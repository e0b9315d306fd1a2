// Package inner lets agentkit's other packages reach the parts of a runtime.Tool that it
// does not export.
package inner

import (
	"context"
	"encoding/json"
	"log/slog"
	"reflect"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
)

// A Run is the work of a tool. It checks its own arguments, and must run within the guard.
type Run func(ctx context.Context, caller policy.Caller, args json.RawMessage, limits core.Limits) (json.RawMessage, error)

// A Call is the type of runtime.Tool's field of that name.
type Call = func(ctx context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error)

// Parts are what stands behind a generated tool, or one from runtime.Func.
type Parts struct {
	Run Run
	// Writer is the pipeline of a declared write, and Tied returns its Run for runtime.Call's
	// Previewed. Other tools have neither.
	Writer *write.Tool
	Tied   func(*write.Previewed) Run
	// Requires, Limits and Log are those that the tool was built with.
	Requires []string
	Limits   core.Limits
	Log      *slog.Logger
	// Source and Writes are nil unless the tool is generated.
	Source *query.Source
	Writes func() []*write.Tool
	// Tables has the sources of an SQL tool, which has no Source.
	Tables []*query.Source
	// Others has the sources that share undo_change with its Source.
	Others []*query.Source

	call reflect.Value
}

// Behind reports whether call is still the one that the tool was built with, and so does
// nothing but guard Run. An application may have replaced or wrapped it.
func (p *Parts) Behind(call Call) bool {
	// Go cannot compare functions, but their Values are equal only for one and the same closure.
	return p != nil && reflect.ValueOf(call) == p.call
}

// DialogKey is where a call's context has its *runtime.Dialog. Use one dialog for one call.
type DialogKey struct{}

// ServerLimitsKey is where a call's context has the limits that its server was given.
type ServerLimitsKey struct{}

// A Holder is embedded in runtime.Tool. It has no exported field or method, so it adds
// nothing to that type's API.
type Holder struct{ parts *Parts }

// Hold returns the holder of a tool whose Call is call.
func Hold(parts *Parts, call Call) Holder {
	parts.call = reflect.ValueOf(call)
	return Holder{parts}
}

func (h Holder) held() *Parts { return h.parts }

// Of returns the parts of a runtime.Tool, or nil if it was put together by hand.
func Of(tool interface{ held() *Parts }) *Parts { return tool.held() }
