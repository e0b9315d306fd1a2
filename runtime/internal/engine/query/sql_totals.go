package query

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// totalsTable returns the table of an aggregate's groups.
func (c *sqlCall) totalsTable(name string, a *Access, r *arguments.Request) (t *sqltable.Table, err error) {
	t = &sqltable.Table{Name: name, MaxResults: a.source.Spec.MaxResults, Advice: "give it a filter, or fewer groups"}
	if t.Columns, err = c.totalsColumns(a, r); err != nil {
		return nil, err
	}
	r.Limit = c.limits.SQLRecords
	t.Load = func(columns []int, _ []sqltable.Condition) (sqltable.Rows, error) {
		groups := &backlog{call: c, table: t}
		return func(into []sqltable.Value) (bool, error) { return groups.take(columns, into) }, c.total(groups, a, r)
	}
	return t, nil
}

func (c *sqlCall) totalsColumns(a *Access, r *arguments.Request) (columns []sqltable.Column, _ error) {
	for _, ref := range r.GroupBy {
		owner, name := a.resolve(ref)
		of := sourceField{owner.source, ref.Field}
		element := *of.spec()
		element.List = false
		column := c.columnOf(of, &element)
		column.Padded = owner.table.Columns[ref.Field].Padded()
		if column.Name = strings.ReplaceAll(name, ".", "_"); element.IsTime() {
			column.Type = sqltable.Date
		}
		columns = append(columns, column)
	}
	for _, m := range r.Metrics {
		column := c.column(sourceField{a.source, m.Field})
		switch {
		case m.Function == offer.Count, m.Function == offer.Distinct:
			column.Type = sqltable.Integer
		case m.Function != offer.Sum && m.Function != offer.Min && m.Function != offer.Max:
			column.Type = sqltable.Real
		}
		columns = append(columns, sqltable.Column{Name: m.Name, Type: column.Type})
	}
	taken := map[string]bool{}
	for _, column := range columns {
		if taken[column.Name] {
			return nil, core.ArgumentError(fmt.Sprintf("totals: two columns would be named %s; ask for one of them", column.Name))
		}
		taken[column.Name] = true
	}
	return columns, nil
}

// total reads all the groups. A time among their keys becomes the start of its interval.
func (c *sqlCall) total(groups *backlog, a *Access, r *arguments.Request) error {
	if err := c.use(a); err != nil {
		return err
	}
	p, err := a.plan(r)
	if err != nil {
		return err
	}
	for _, note := range r.Notes {
		c.note(note)
	}
	g, t := p.aggregation(), groups.table
	a.noteFollowed(r)
	g.totals.Bytes = max(c.memory.Left(), 1)
	rows, err := g.rows()
	switch {
	case errors.Is(err, table.ErrLargeGroups):
		return core.ArgumentError(fmt.Sprintf("the groups of totals.%s do not fit in the query's %d MiB of memory; %s",
			t.Name, c.memory.Limit>>20, t.Advice))
	case err != nil:
		return err
	case len(rows) > r.Limit:
		return sqltable.TooManyRows(r.Limit, t)
	}
	for _, column := range g.columns {
		groups.fields = append(groups.fields, column.field)
	}
	for _, row := range rows {
		for i := range r.GroupBy {
			if g.columns[i].field.IsTime() && row[i].Form() != value.Null {
				start, err := time.Parse(time.DateOnly, g.totals.Buckets.Start(row[i].Int()))
				if row[i] = value.OfTime(start); err != nil {
					return err
				}
			}
		}
		if err := groups.add(row); err != nil {
			return err
		}
	}
	return nil
}
