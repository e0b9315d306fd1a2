package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// An sqlCall is one call of an SQL tool, and the schema that its sandbox is given.
type sqlCall struct {
	*Call
	*Tables
	// named has the tables that the caller's permissions allow, and totals the call's own.
	named  []namedTable
	totals []arguments.Total
	// refused is the budget of the records that checks refuse, in all loads together.
	refused *budget
	// at is the access at whose pool the call has its turn, or nil.
	at *Access
	// notes are for the result.
	notes []string
	// loaded counts each access's records that were loaded.
	loaded map[*Access]int
	// memory is the query's, and recent has the scans that may keep a batch, the latest last.
	memory *sqltable.Memory
	recent []*scanner
}

// sandboxes shares out the process's sandboxes, which take its memory and processors.
var sandboxes turns.Queue

// sandboxBacklog is how many queries of one subject may wait for a sandbox.
const sandboxBacklog = 16

func (t *Tables) begin(ctx context.Context, caller policy.Caller, limits core.Limits, tally *percall.Report) *sqlCall {
	limits.ScanBudget, limits.LoadedBytes = limits.SQLRecords, min(limits.LoadedBytes, limits.SQLBytes/4)
	c := &sqlCall{Call: t.engine.Begin(ctx, caller, limits, tally), Tables: t, named: t.of(caller)}
	c.loaded = map[*Access]int{}
	c.refused = &budget{perRecord: 1 / float64(limits.SQLRecords), perByte: 1 / float64(limits.SQLBytes)}
	return c
}

// Query answers a call of query_sql. It has a turn at a pool only while it loads, so that
// a long computation keeps nobody from the database.
func (t *Tables) Query(ctx context.Context, caller policy.Caller, limits core.Limits, tally *percall.Report,
	r *arguments.SQLRequest,
) ([]byte, error) {
	ctx, turn := turns.Later(ctx, caller.Subject)
	defer turn.End()
	c := t.begin(ctx, caller, limits, tally)
	for _, total := range r.Totals {
		if slices.Contains(c.Names(), total.Name) {
			return nil, core.ArgumentError("totals." + total.Name + " has the name of a table; choose another")
		}
		c.totals = append(c.totals, total)
	}
	var result *sqltable.Result
	refused, room := tally.Refused, turns.Room{Size: limits.Sandboxes, Backlog: sandboxBacklog}
	if err := c.retrying(func() (err error) {
		if err := sandboxes.Take(ctx, room, caller.Subject, 1); err != nil {
			return err
		}
		tally.Refused = refused
		// A batch may hold what the caller cannot see, so its room is set aside whatever its size. What
		// is left of that quarter is for garbage, which Go frees only when its heap has doubled.
		reserved := max(mostBatches*c.batchBytes(), limits.SQLBytes/4)
		c.memory, c.recent = &sqltable.Memory{Limit: limits.SQLBytes, Used: reserved}, nil
		result, err = t.sandbox(ctx, sqltable.Query{
			SQL: r.SQL, Schema: c, Now: time.Now(), Records: limits.SQLRecords, Memory: c.memory,
			Rows: offer.DefaultMaxResults, ResultBytes: limits.ResultBytes,
			Idle: func() { turn.Pause(); c.at = nil },
			Done: func() { sandboxes.Give(caller.Subject, 1) },
		})
		return err
	}); err != nil {
		return nil, err
	}
	return c.write(result)
}

// Names returns the names that the query may use.
func (c *sqlCall) Names() (names []string) {
	for _, t := range c.named {
		names = append(names, t.name)
	}
	for _, t := range c.totals {
		names = append(names, t.Name)
	}
	return names
}

// Missing returns the error for a name that is none of the caller's tables. It lists those
// that the caller's policies allow.
func (c *sqlCall) Missing(name string) error {
	if err := c.useHome(); err != nil {
		return err
	}
	names := slices.DeleteFunc(c.Names(), func(name string) bool {
		t, ok := c.find(name)
		return ok && !c.readable(t)
	})
	return sqltable.NoSuchTable(name, names)
}

func (c *sqlCall) readable(t namedTable) bool {
	_, err := c.grant(t)
	return !errors.Is(err, core.ErrForbidden)
}

func (c *sqlCall) find(name string) (namedTable, bool) {
	i := slices.IndexFunc(c.named, func(t namedTable) bool { return strings.EqualFold(t.name, name) })
	if i < 0 {
		return namedTable{}, false
	}
	return c.named[i], true
}

// Table runs the policies that a table needs, and reads no record.
func (c *sqlCall) Table(name string) (*sqltable.Table, error) {
	if err := c.useHome(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.totals, func(t arguments.Total) bool { return t.Name == name }); i >= 0 {
		return c.totalsTable(c.totals[i])
	}
	named, _ := c.find(name)
	if named.relation != arguments.Own && !c.readable(named) {
		return nil, c.Missing(name)
	}
	a, err := c.grant(named)
	if err != nil {
		return nil, err
	}
	if err := c.Connect(); err != nil {
		return nil, err
	}
	t := c.outline(named, a)
	if named.relation != arguments.Own {
		return t, c.loadLinks(t, a, named.relation)
	}
	c.loadRecords(t, a)
	return t, nil
}

// grant returns the access to a table's source, if the caller may read the table.
func (c *sqlCall) grant(t namedTable) (*Access, error) {
	a, err := c.Grant(t.source)
	if err == nil && t.relation != arguments.Own {
		_, err = a.target(t.relation)
	}
	if errors.Is(err, core.ErrForbidden) {
		return nil, core.Reword(core.ErrForbidden, "forbidden: this caller may not read the table "+t.name)
	}
	return a, err
}

// outline returns what a table is, without the means to load it.
func (c *sqlCall) outline(named namedTable, a *Access) *sqltable.Table {
	if named.relation != arguments.Own {
		return c.linkTable(named)
	}
	spec := a.source.Spec
	t := &sqltable.Table{Name: named.name, Description: offer.TableDescription(spec), Key: spec.Key, MaxResults: spec.MaxResults}
	for i := range spec.Fields {
		column := c.column(sourceField{a.source, i})
		column.Withheld = a.hides(i)
		t.Columns = append(t.Columns, column)
	}
	if len(a.callbacks) > 0 {
		t.Advice = fmt.Sprintf("no other does, because the GORM callback %q may change records", a.callbacks[0])
	} else if spec.Can(resource.Aggregate) {
		t.Advice = "or have the database do the grouping, with the totals argument"
	}
	return t
}

// useHome takes the call's turn at the engine's own pool, which the policies may use.
func (c *sqlCall) useHome() error {
	pool, _ := c.Tables.engine.Handle.Session(c.ctx, nil).DB().DB()
	return turns.Move(c.ctx, pool)
}

// use takes the call's turn at the access's pool, unless it has it.
func (c *sqlCall) use(a *Access) error {
	if c.at == a {
		return nil
	}
	c.at = a
	return a.takeTurn()
}

func (c *sqlCall) note(text string) {
	const most = 4
	if len(c.notes) < most && !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}
