package runtime

import (
	"context"
	"encoding/json"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inner"
)

// generated is what stands behind a generated tool.
type generated struct {
	*settings
	engine  *query.Engine
	source  *query.Source
	ability resource.Ability
	parser  *arguments.Parser
}

// run is the work of one call, within the guard.
func (g *generated) run(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
	if !caller.HasScopes(g.source.Spec.Requires...) {
		return nil, ErrForbidden
	}
	request, err := g.parser.Parse(args, caller, limits)
	if err != nil {
		return nil, err
	}
	return g.engine.Begin(ctx, caller, limits, percall.ReportFor(ctx)).Read(g.source, request)
}

// parts returns what the server and package inspect may reach of the tool.
func (g *generated) parts(run inner.Run) inner.Parts {
	return inner.Parts{Run: run, Log: g.log, Source: g.source, Writes: g.writes}
}

// writes returns all the resource's writes.
func (g *generated) writes() (writes []*write.Tool) {
	for _, ability := range offer.AllAbilities(g.source.Spec) {
		if offer.Writes(ability) {
			writes = append(writes, g.ledger.Write(g.source.Spec.ID(), ability))
		}
	}
	return writes
}
