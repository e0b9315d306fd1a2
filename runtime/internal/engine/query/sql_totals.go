package query

import (
	"errors"
	"fmt"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// totalsTable returns the table of an aggregate's groups.
func (c *sqlCall) totalsTable(total arguments.Total) (*sqltable.Table, error) {
	named, _ := c.find(total.Table)
	a, err := c.grant(named)
	if err != nil {
		return nil, err
	}
	r := total.Request
	if err := a.admit(r); err != nil {
		return nil, err
	}
	if err := c.Connect(); err != nil {
		return nil, err
	}
	t := &sqltable.Table{Name: total.Name, MaxResults: a.source.Spec.MaxResults, Advice: "give it a filter, or fewer groups"}
	if t.Columns, err = c.totalsColumns(a, r); err != nil {
		return nil, err
	}
	r.Limit = c.limits.SQLRecords
	t.Load = func(columns []int, _ []sqltable.Condition) (sqltable.Rows, error) {
		g, rows, err := c.total(t, a, r)
		return func(into []sqltable.Value) (_ bool, err error) {
			if len(rows) == 0 {
				return false, nil
			}
			for i := 0; i < len(columns) && err == nil; i++ {
				into[i], err = c.totalsCell(g, &t.Columns[columns[i]], columns[i], rows[0][columns[i]])
			}
			c.memory.Used -= rows[0].bytes()
			rows[0], rows = nil, rows[1:]
			return true, err
		}, err
	}
	return t, nil
}

func (c *sqlCall) totalsColumns(a *Access, r *arguments.Request) (columns []sqltable.Column, _ error) {
	for _, ref := range r.GroupBy {
		owner, prefix := a, ""
		if ref.Relation != arguments.Own {
			owner, _ = a.target(ref.Relation) // which admit has seen
			prefix = a.source.Spec.Includes[ref.Relation].Name + "_"
		}
		of := sourceField{owner.source, ref.Field}
		element := *of.spec()
		element.List = false
		column := c.columnOf(of, &element)
		column.Padded = owner.table.Columns[ref.Field].Padded()
		if column.Name = prefix + column.Name; element.IsTime() {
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

// total returns all the groups, and charges their memory.
func (c *sqlCall) total(t *sqltable.Table, a *Access, r *arguments.Request) (*aggregation, []summary, error) {
	if err := c.use(a); err != nil {
		return nil, nil, err
	}
	p, err := a.plan(r)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range r.Notes {
		c.note(note)
	}
	g := p.aggregation()
	a.noteFollowed(r)
	g.totals.Bytes = max(c.memory.Left(), 1)
	rows, err := g.rows()
	switch {
	case errors.Is(err, table.ErrLargeGroups):
		err = core.ArgumentError(fmt.Sprintf("the groups of totals.%s do not fit in the query's %d MiB of memory; %s",
			t.Name, c.memory.Limit>>20, t.Advice))
	case len(rows) > r.Limit:
		err = sqltable.TooManyRows(r.Limit, t)
	}
	for _, row := range rows {
		c.memory.Used += row.bytes()
	}
	return g, rows, err
}

func (row summary) bytes() (n int) {
	for _, v := range row {
		n += table.GroupBytes/2 + len(v.Text())
	}
	return n
}

func (c *sqlCall) totalsCell(g *aggregation, column *sqltable.Column, i int, v value.Value) (sqltable.Value, error) {
	if isBucket := g.columns[i].owner != nil && g.columns[i].field.IsTime(); isBucket && v.Form() != value.Null {
		start, err := time.Parse(time.DateOnly, g.totals.Buckets.Start(v.Int()))
		return sqltable.OfInt(start.Unix()), err
	}
	return c.cell(column, g.columns[i].field, v)
}
