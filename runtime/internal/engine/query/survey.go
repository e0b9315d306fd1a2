package query

import (
	"context"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Included returns the source of each include.
func (s *Source) Included() []*Source { return s.targets }

// A Survey is a grant as an operator or a test looks at it: it has no budget, and
// tells of the records that it keeps back. No tool may use one.
type Survey struct{ access *Access }

// Survey runs the policy as a call does. Under a denial it gives [core.ErrForbidden].
func (s *Source) Survey(ctx context.Context, caller policy.Caller) (*Survey, error) {
	a, err := s.engine.Begin(ctx, caller, unlimited, &core.Report{}).Grant(s)
	if err != nil {
		return nil, err
	}
	return &Survey{a}, nil
}

var unlimited = core.Limits{ScanBudget: math.MaxInt, LoadedBytes: math.MaxInt}

// Unguarded returns a survey of the engine's handle, under no policy. It has the
// soft-deleted records too.
func (s *Source) Unguarded(ctx context.Context) *Survey {
	c := s.engine.Begin(ctx, policy.Caller{}, unlimited, &core.Report{})
	return &Survey{&Access{call: c, source: s, model: s.model, session: s.engine.Handle.Session(ctx, nil).WithDeleted()}}
}

// Unguarded returns a survey of the grant's handle, without its scopes, check and soft delete.
func (v *Survey) Unguarded() *Survey {
	a := *v.access
	a.scope, a.check, a.session = nil, nil, a.session.WithDeleted()
	return &Survey{&a}
}

// Scopes returns the SQL of each scope, without its arguments.
func (v *Survey) Scopes() (sql []string) {
	for _, scope := range v.access.scope {
		sql = append(sql, scope.SQL)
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

func (v *Survey) connect() (err error) {
	v.access.table, err = v.access.model.Table(v.access.session)
	return err
}

// Each visits every record within the scopes, whole, and says whether the check
// allows it. A panic of the check is not recovered, as it would be in a call.
func (v *Survey) Each(visit func(t *table.Table, row table.Row, allowed bool)) error {
	if err := v.connect(); err != nil {
		return err
	}
	a := v.access
	s := a.scan(table.Select{
		Load: table.Load{Whole: true}, Where: table.Where{Scope: a.scope}, Order: a.orderBy(nil), Limit: mostInBatch,
	}, nil)
	for !s.done {
		if err := s.fetch(); err != nil {
			return err
		}
		for _, row := range s.buffer {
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
	rows, err := v.find(table.Where{Scope: v.access.scope, Filter: key}, 1)
	return len(rows) > 0, slices.ContainsFunc(rows, v.access.allows), err
}

// Record returns the record that a get's filter names, or nil. It runs no check.
func (v *Survey) Record(key *arguments.Filter) (table.Record, error) {
	if key.Impossible() {
		return nil, nil
	}
	rows, err := v.find(table.Where{Scope: v.access.scope, Filter: key}, 1)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0].Record, nil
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
	rows, err := v.find(table.Where{Scope: slices.Delete(slices.Clone(v.access.scope), i, i+1)}, admitted+1)
	return len(rows) > admitted, err
}

func (v *Survey) find(where table.Where, limit int) ([]table.Row, error) {
	if err := v.connect(); err != nil {
		return nil, err
	}
	batch, err := v.access.table.Find(v.access.session, &table.Select{
		Load: table.Load{Whole: true}, Where: where, Limit: limit,
	})
	return batch.Rows, err
}
