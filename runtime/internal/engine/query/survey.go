package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Engine returns the engine to which the source is attached.
func (s *Source) Engine() *Engine { return s.engine }

// CostOfCallback tells an operator what a callback that may mask costs, and the cure.
func CostOfCallback(name string) string {
	return fmt.Sprintf("the GORM callback %q may change the records that a query loads, so totals and filters through "+
		"relations are worked out in Go, within the scan budget; if it changes none, pass runtime.WithHarmlessCallbacks(%[1]q)", name)
}

// Included returns the source of each include.
func (s *Source) Included() []*Source { return s.targets }

// A Survey is a grant as an operator or a test looks at it: it has no budget, and
// tells of the records that it keeps back. No tool may use one.
type Survey struct{ access *Access }

// Survey runs the policy as a call does. Under a denial it gives [core.ErrForbidden].
func (s *Source) Survey(ctx context.Context, caller policy.Caller) (*Survey, error) {
	a, err := s.engine.BeginSurvey(ctx, caller).Grant(s)
	if err != nil {
		return nil, err
	}
	return &Survey{a}, nil
}

// BeginSurvey starts a call for an operator or a test, which has no budget. No tool may use one.
func (e *Engine) BeginSurvey(ctx context.Context, caller policy.Caller) *Call {
	c := e.Begin(ctx, caller, core.Limits{ScanBudget: math.MaxInt, LoadedBytes: math.MaxInt}, &percall.Report{})
	c.surveying = true
	return c
}

// tableWithoutExpressions returns a table in which every sql= field is null. No policy can
// read such a field, and a test's SQLite may not speak the dialect that it is written in.
func (a *Access) tableWithoutExpressions() (*table.Table, error) {
	r, spec := a.source.Resource, *a.source.Spec
	r.Spec, spec.Fields = &spec, slices.Clone(spec.Fields)
	for i := range spec.Fields {
		if spec.Fields[i].SQL != "" {
			spec.Fields[i].SQL = "NULL"
		}
	}
	model, err := a.call.engine.Handle.Model(r, a.model.Schema)
	if err != nil {
		return nil, err
	}
	return model.Table(a.session)
}

// Unguarded returns a survey of the engine's handle, under no policy. It has the
// soft-deleted records too.
func (s *Source) Unguarded(ctx context.Context) *Survey {
	c := s.engine.BeginSurvey(ctx, policy.Caller{})
	c.accesses = []*Access{{call: c, source: s, model: s.model, session: s.engine.Handle.Session(ctx, nil).WithDeleted()}}
	return &Survey{c.accesses[0]}
}

// Unguarded returns a survey of the grant's handle, without its scopes, check and soft delete.
func (v *Survey) Unguarded() *Survey {
	u := v.access.source.Unguarded(v.access.call.ctx)
	u.access.model, u.access.session = v.access.model, v.access.session.WithDeleted()
	return u
}

// Scopes returns the SQL of each scope, without its arguments, and then such as "through ticket".
func (v *Survey) Scopes() (sql []string) {
	a := v.access
	for _, scope := range a.scope[:len(a.scope)-len(a.parents)] {
		sql = append(sql, scope.SQL)
	}
	for _, p := range a.parents {
		sql = append(sql, "through "+p.spec.Name)
	}
	return sql
}

// Checked reports whether the grant has a per-record check.
func (v *Survey) Checked() bool { return v.access.check != nil }

// Revealed returns the restricted fields that the grant shows.
func (v *Survey) Revealed() (names []string) {
	for _, i := range v.access.shown {
		if f := v.access.source.Spec.Fields[i]; f.Restricted {
			names = append(names, f.Name)
		}
	}
	return names
}

// Elsewhere reports whether policy.On picked the handle.
func (v *Survey) Elsewhere() bool { return v.access.on != nil }

// A Location is a table in a database. The zero Location is a resource's own.
type Location struct {
	pool  gorm.ConnPool
	table string
}

// Location returns where the grant reads.
func (v *Survey) Location() Location {
	own := v.access.source.Unguarded(v.access.call.ctx)
	if location := v.location(); location != own.location() {
		return location
	}
	return Location{}
}

func (v *Survey) location() Location {
	location := Location{table: v.access.model.Schema.Table}
	if pool, err := v.access.session.DB().DB(); err == nil {
		location.pool = pool
	}
	return location
}

func (v *Survey) connect() error { return v.access.call.Connect() }

// Each visits every record within the scopes, whole, and says whether the check
// allows it. A panic of the check is not recovered, as it would be in a call.
func (v *Survey) Each(visit func(t *table.Table, row table.Row, allowed bool)) error {
	if err := v.connect(); err != nil {
		return err
	}
	a := v.access
	q := table.Select{Load: a.load(nil, nil), Where: table.Where{Scope: a.scope}, Order: a.orderBy(nil), Limit: mostInBatch}
	q.Load.Whole = true
	s := a.scan(q, nil)
	for !s.done {
		if err := s.fetch(); err != nil {
			return err
		}
		for _, row := range slices.DeleteFunc(s.buffer, a.hasHiddenParent) {
			visit(a.table, row, a.check == nil || a.check(row.Record))
		}
	}
	return nil
}

// Lookup says whether the record that a get's filter names is within the scopes, and
// whether the check allows it.
func (v *Survey) Lookup(key *arguments.Filter) (found, allowed bool, err error) {
	if key.Impossible() {
		return false, false, nil
	}
	if err := v.connect(); err != nil {
		return false, false, err
	}
	a := v.access
	rows, err := a.find(&table.Select{Load: table.Load{Whole: true}, Where: table.Where{Scope: a.scope, Filter: key}, Limit: 1})
	return len(rows) > 0, slices.ContainsFunc(rows, a.allows), err
}

// Record returns the visible record that a get's filter names, or nil. It may be soft-deleted.
func (v *Survey) Record(key *arguments.Filter) (table.Record, error) {
	if err := v.connect(); err != nil {
		return nil, err
	}
	found, err := v.access.WithDeleted().Lookup(key, NoLock)
	if !found.Visible {
		return nil, err
	}
	return found.Row.Record, nil
}

// Key returns the values of the source's key in a record that was loaded whole.
func (v *Survey) Key(record table.Record) (values []value.Value, _ error) {
	if err := v.connect(); err != nil {
		return nil, err
	}
	t := v.access.table
	for _, name := range t.Spec.Key {
		values = append(values, t.Value(t.Index(name), table.Row{Record: record}))
	}
	return values, nil
}

// Excludes reports whether the scope i keeps out a record that the others admit.
// Admitted counts the records within them all.
func (v *Survey) Excludes(i, admitted int) (bool, error) {
	if err := v.connect(); err != nil {
		return false, err
	}
	a := *v.access
	if p := i - (len(a.scope) - len(a.parents)); p >= 0 {
		a.parents = slices.Delete(slices.Clone(a.parents), p, p+1)
	}
	a.scope, a.check = slices.Delete(slices.Clone(a.scope), i, i+1), nil
	err := (&Survey{&a}).Each(func(*table.Table, table.Row, bool) { admitted-- })
	return admitted < 0, err
}
