package runtime

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/cursor"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
)

// Build returns the tools of the bound resources. Generated code calls it.
//
// It fails if db or policies is nil, if db carries conditions or settings, or if
// GORM's schema disagrees with what was generated. It queries the database only
// to find full-text indexes, and gives a [MissingIndexError] for each that is not
// there, and to find agentkit_changes if a write is declared.
func Build[P any](db *gorm.DB, policies P, bindings []Binding[P], options ...Option) ([]Tool, error) {
	if isNil(reflect.ValueOf(policies)) {
		return nil, errors.New("agentkit: policies is nil")
	}
	sources, writes := make([]*query.Source, len(bindings)), map[*query.Source][]write.Policy{}
	for i, b := range bindings {
		sources[i] = b.bind(policies)
		for _, w := range b.writes {
			writes[sources[i]] = append(writes[sources[i]], w.bind(policies))
		}
	}
	tools, err := build(db, sources, writes, options)
	if err != nil {
		return nil, fmt.Errorf("agentkit: %w", err)
	}
	return tools, nil
}

func isNil(v reflect.Value) bool {
	return !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

func build(db *gorm.DB, sources []*query.Source, writes map[*query.Source][]write.Policy, options []Option) ([]Tool, error) {
	s, err := settle(options)
	if err != nil {
		return nil, err
	}
	specs, err := checkSpecs(sources)
	if err != nil {
		return nil, err
	}
	engine, err := s.engine(db)
	if err != nil {
		return nil, err
	}
	if err := engine.Attach(sources); err != nil {
		return nil, err
	}
	var missing []error
	for _, source := range sources {
		missing = append(missing, s.ensureIndex(engine.Handle, source.Model()))
	}
	if s.ledger, err = s.openLedger(engine, sources); err != nil {
		return nil, errors.Join(append(missing, err)...)
	}
	pool, _ := db.DB() // A handle without one has no turns to take.
	tools, shared := []Tool{}, Tool{Limits: s.limits, Pool: pool}
	for _, source := range sources {
		for _, ability := range offer.AllAbilities(source.Spec) {
			g := &generated{settings: &s, engine: engine, source: source, ability: ability}
			tool, err := g.tool(shared, specs, writes[source])
			if err != nil {
				return nil, err
			}
			tools = append(tools, tool)
		}
	}
	tools = shareUndo(tools)
	sqlTools, err := s.sqlTools(shared, engine, sources, specs)
	if err != nil {
		return nil, err
	}
	return append(tools, sqlTools...), errors.Join(missing...)
}

func checkSpecs(sources []*query.Source) (map[string]*resource.Spec, error) {
	specs := map[string]*resource.Spec{}
	for _, source := range sources {
		id := source.Spec.ID()
		if problems := offer.Check(source.Spec); problems != nil {
			return nil, fmt.Errorf("%s: %s; %s", id, problems[0].Message, problems[0].Fix)
		}
		if specs[id] != nil {
			return nil, fmt.Errorf("two resources are named %s", id)
		}
		specs[id] = source.Spec
	}
	return specs, nil
}

func (s *settings) engine(db *gorm.DB) (*query.Engine, error) {
	handle, err := table.NewHandle(db)
	if err != nil {
		return nil, err
	}
	for _, name := range handle.Session(context.Background(), nil).MaskingCallbacks(s.harmless) {
		s.log.Info("agentkit: " + query.CostOfCallback(name))
	}
	cursors, err := cursor.New(s.cursorKeys)
	return &query.Engine{Handle: handle, Cursors: cursors, Log: s.log, Harmless: s.harmless}, err
}

func (s *settings) ensureIndex(handle table.Handle, m *table.Model) error {
	session := handle.Session(context.Background(), nil)
	index, err := m.TextIndex(session)
	if err != nil {
		return fmt.Errorf("%s: looking for its full-text index: %w", m.Spec.ID(), err)
	} else if index == nil {
		return nil
	}
	db := session.DB()
	switch exists, err := index.Exists(db); {
	case err != nil:
		return fmt.Errorf("%s: looking for its full-text index: %w", m.Spec.ID(), err)
	case exists:
		return nil
	case !s.createIndexes:
		return &MissingIndexError{Resource: m.Spec.ID(), Statements: index.Statements()}
	}
	if err := index.Create(db); err != nil {
		// Another replica may be creating it too.
		if exists, _ := index.Exists(db); !exists {
			return fmt.Errorf("%s: creating its full-text index: %w", m.Spec.ID(), err)
		}
	}
	return nil
}

// tool completes t, which has what all of a package's tools share.
func (g *generated) tool(t Tool, specs map[string]*resource.Spec, policies []write.Policy) (Tool, error) {
	spec := g.source.Spec
	d, err := offer.Define(spec, g.ability, specs)
	if err != nil {
		return t, err
	}
	t.Name, t.Description, t.InputSchema, t.OutputSchema = d.Name, d.Description, d.InputSchema, d.OutputSchema
	t.Resource, t.Deprecated = clone(spec), spec.Successor != "" || spec.Removal != ""
	if offer.Writes(g.ability) {
		return g.writeTool(t, policies)
	}
	g.parser = arguments.NewParser(spec, specs, g.ability)
	t.ReadOnly, t.Requires = true, slices.Clone(spec.Requires)
	return guarded(t, g.parts(g.run)), nil
}
