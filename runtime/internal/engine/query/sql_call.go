package query

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// An sqlCall is one call of an SQL tool, and the schema that its sandbox is given.
type sqlCall struct {
	*Call
	*Tables
	// named has the tables that the caller's permissions allow, and then the call's own totals.
	named []namedTable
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
		if _, taken := c.find(total.Name); taken {
			return nil, core.ArgumentError("totals." + total.Name + " has the name of a table; choose another")
		}
		named, _ := c.find(total.Table)
		named.name, named.total = total.Name, total.Request
		c.named = append(c.named, named)
	}
	var result *sqltable.Result
	refused, room := tally.Refused, turns.Room{Size: limits.Sandboxes, Backlog: sandboxBacklog}
	if err := c.retrying(func() (err error) {
		if err := sandboxes.Take(ctx, room, caller.Subject, 1); err != nil {
			return err
		}
		tally.Refused = refused
		// A batch may hold what the caller cannot see, so a quarter is set aside whatever its size. The batches
		// take half of that at most. The rest is for garbage, which Go frees only when its heap has doubled.
		c.memory, c.recent = &sqltable.Memory{Limit: limits.SQLBytes, Used: limits.SQLBytes / 4}, nil
		result, err = t.sandbox(ctx, sqltable.Query{
			SQL: r.SQL, Schema: c, Now: time.Now(), Records: limits.SQLRecords, Memory: c.memory,
			ResultBytes: limits.ResultBytes,
			Idle:        func() { turn.Pause(); c.at = nil },
			Done:        func() { sandboxes.Give(caller.Subject, 1) },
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
	return names
}

// Missing returns the error for a name that is none of the caller's tables. It lists those
// that the caller's policies allow.
func (c *sqlCall) Missing(name string) error {
	if err := c.useHome(); err != nil {
		return err
	}
	var names []string
	for _, t := range c.named {
		if c.readable(t) {
			names = append(names, t.name)
		}
	}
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
	named, a, err := c.lookUp(name)
	if err == nil && named.total != nil {
		err = a.admit(named.total)
	}
	if err != nil {
		return nil, err
	}
	if err := c.Connect(); err != nil {
		return nil, err
	}
	switch {
	case named.total != nil:
		return c.totalsTable(name, a, named.total)
	case named.relation != arguments.Own:
		return c.linkTable(named, a)
	}
	return c.recordTable(a), nil
}

// lookUp returns the table with a name, and the access to its source. A link that the caller
// may not follow is no table.
func (c *sqlCall) lookUp(name string) (namedTable, *Access, error) {
	t, ok := c.find(name)
	if !ok || t.relation != arguments.Own && !c.readable(t) {
		return t, nil, c.Missing(name)
	}
	a, err := c.grant(t)
	return t, a, err
}

// grant returns the access to a table's source, if the caller may read the table.
func (c *sqlCall) grant(t namedTable) (*Access, error) {
	a, err := c.Grant(t.source)
	if err == nil && t.relation != arguments.Own {
		_, err = a.target(t.relation)
	}
	if errors.Is(err, core.ErrForbidden) {
		return nil, core.Reword(core.ErrForbidden, "forbidden: this caller may not read the table "+offer.TableName(t.source.Spec))
	}
	return a, err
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
