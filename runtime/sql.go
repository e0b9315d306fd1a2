package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// WithSandbox is for package sqltools, which generated code imports when a resource has
// the ability sql.
func WithSandbox(sandbox sqltable.Sandbox, prefix string) Option {
	return func(s *settings) { s.sandbox, s.sqlPrefix = sandbox, prefix }
}

var errSQLLate = core.Reword(ErrDeadline, "the query ran out of time; narrow it in WHERE, end its recursion, "+
	"and join on columns themselves: compute an expression first, in WITH t AS MATERIALIZED (…)")

// sqlTools is what stands behind a package's two SQL tools.
type sqlTools struct {
	tables *query.Tables
	parser *arguments.SQLParser
}

// sqlTools returns the two tools, or none if no source is a table. Each completes shared.
func (s *settings) sqlTools(shared Tool, engine *query.Engine, sources []*query.Source,
	specs map[string]*resource.Spec,
) ([]Tool, error) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(source *query.Source) bool { return !source.Spec.Can(resource.SQL) })
	if len(sources) == 0 {
		return nil, nil
	} else if s.sandbox == nil {
		return nil, errors.New(sources[0].Spec.ID() + " has the ability sql, but the sandbox is not linked; run go generate")
	}
	tables, err := engine.Tables(sources, s.sandbox)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		shared.Tables = append(shared.Tables, clone(source.Spec))
	}
	shared.ReadOnly, shared.ClosedWorld, shared.Requires = true, true, offer.CommonRequires(shared.Tables)
	shared.Visible = tables.AnyFor
	tool := func(t Tool, d offer.Definition, run inner.Run) Tool {
		t.Name, t.Description, t.InputSchema, t.OutputSchema = d.Name, d.Description, d.InputSchema, d.OutputSchema
		return guarded(t, inner.Parts{Run: run, Log: s.log, Tables: sources})
	}
	describe, ask, err := offer.DefineSQL(s.sqlPrefix, shared.Tables)
	behind, unpooled := sqlTools{tables, arguments.NewSQLParser(specs)}, shared
	unpooled.Pool = nil // a query takes its own turns
	return []Tool{tool(shared, describe, behind.describe), tool(unpooled, ask, behind.query)}, err
}

func (t sqlTools) describe(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
	if !t.tables.AnyFor(caller) {
		return nil, ErrForbidden
	}
	names, err := t.parser.ParseTables(args, limits)
	if err != nil {
		return nil, err
	}
	return t.tables.Describe(ctx, caller, limits, names)
}

func (t sqlTools) query(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
	if !t.tables.AnyFor(caller) {
		return nil, ErrForbidden
	}
	request, err := t.parser.ParseQuery(args, caller, limits)
	if err != nil {
		return nil, err
	}
	result, err := t.tables.Query(ctx, caller, limits, percall.ReportFor(ctx), request)
	if deadline, _ := ctx.Deadline(); err != nil && !time.Now().Before(deadline) && !errors.Is(err, turns.ErrLate) {
		return nil, errSQLLate
	}
	return result, err
}
