package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

const (
	cannotWrite = "this connection lacks the permission " + runtime.ScopeWrite + ", so it has no tools that change records; " +
		"for a change, the user must connect again and allow it, or use a token that has it; " +
		"if connecting does not offer it, their account may not make changes"
	noAccess = "The application lets this user view none of its records, so their tools are not listed. " +
		"The user may be signed in with the wrong account, or must ask for access."
)

// introduce tells a model whom "me" and "my" stand for, and why it may lack tools.
func (s *Server) introduce(ctx context.Context, caller policy.Caller) (text string) {
	if s.config.Introduce != nil {
		s.outsideCall(ctx, caller, "Config.Introduce", func(ctx context.Context) { text = s.config.Introduce(ctx, caller) })
	}
	const standard = `You act for the user who is signed in as %s; "me" and "my" mean that user. ` +
		`Results cover only what that user may reach.`
	text = cmp.Or(text, fmt.Sprintf(standard, jsonx.AppendString(nil, printable.Clip(caller.Subject, maxNoteBytes))))
	switch {
	case s.refusedEverywhere(ctx, caller):
		return text + "\n\n" + noAccess
	case s.tools.hidesWrites(caller):
		return text + "\n\nNote that " + cannotWrite + "."
	}
	return text
}

// outsideCall runs the application's code under the guard of a call, which logs a failure.
func (s *Server) outsideCall(ctx context.Context, caller policy.Caller, name string, run func(context.Context)) {
	hook := runtime.Tool{Name: name, ReadOnly: true, Limits: s.config.Limits, Pool: s.pool}
	_ = hook.Guard(ctx, caller, s.config.Logger, func(ctx context.Context) error {
		run(ctx)
		return nil
	})
}

// refusedEverywhere reports whether the caller sees generated tools, and the policy of each
// refuses them. It stops at the first that does not, so it usually runs one policy.
func (s *Server) refusedEverywhere(ctx context.Context, caller policy.Caller) (refused bool) {
	var sources []*query.Source
	for _, e := range s.tools.generated {
		if e.VisibleTo(caller) {
			sources = append(sources, e.sources()...)
		}
	}
	if sources = slices.Compact(sources); len(sources) > 0 {
		s.outsideCall(ctx, caller, "tools/list", func(ctx context.Context) {
			refused = !slices.ContainsFunc(sources, func(source *query.Source) bool { return !source.Refuses(ctx, caller) })
		})
	}
	return refused
}

// sources returns what a generated tool reads, and nothing for any other tool.
func (e *entry) sources() []*query.Source {
	switch {
	case e.parts == nil:
		return nil
	case e.parts.Source != nil:
		return append([]*query.Source{e.parts.Source}, e.parts.Others...)
	}
	return e.parts.Tables
}

func (e *entry) generated() bool { return len(e.sources()) > 0 }

// hidesWrites reports whether the permission to write would show the caller further tools.
func (r *registry) hidesWrites(caller policy.Caller) bool {
	if caller.HasScopes(runtime.ScopeWrite) {
		return false
	}
	caller.Scopes = append(slices.Clip(caller.Scopes), runtime.ScopeWrite)
	return slices.ContainsFunc(r.all, func(e *entry) bool {
		return slices.Contains(e.Requires, runtime.ScopeWrite) && e.VisibleTo(caller)
	})
}

// list answers tools/list. A caller whom every policy refuses gets no generated tools, and
// no meta-tools that could find only those.
func (s *Server) list(ctx context.Context, caller policy.Caller) *mcp.ListToolsResult {
	tools := s.tools.listed(caller)
	if s.refusedEverywhere(ctx, caller) {
		findable := slices.ContainsFunc(s.tools.catalog, func(e *entry) bool { return !e.generated() && e.VisibleTo(caller) })
		tools = slices.DeleteFunc(tools, func(e *entry) bool { return e.generated() || e.meta != nil && !findable })
	}
	return listOf(tools)
}

func listOf(tools []*entry) *mcp.ListToolsResult {
	list := &mcp.ListToolsResult{
		Cacheable: mcp.Cacheable{TTLMs: int(listTTL.Milliseconds()), CacheScope: privateScope},
		Tools:     []*mcp.Tool{},
	}
	for _, e := range tools {
		list.Tools = append(list.Tools, e.definition())
	}
	return list
}
