package query

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

const (
	noteMoreRows = "More rows follow; aggregate them, or page with ORDER BY, LIMIT and OFFSET."

	errLargeRow core.ArgumentError = "one row is larger than a result may be; select fewer columns, or use substr()"
)

// write prints as many rows as fit.
func (c *sqlCall) write(result *sqltable.Result) ([]byte, error) {
	counted := !slices.ContainsFunc(c.accesses, (*Access).checks)
	end := func(out []byte, truncated bool) []byte {
		notes := append(slices.Clip(c.notes), when(!counted, noteUncounted), when(truncated, noteMoreRows))
		return append(appendNote(appendEnd(out, counted, 0, truncated), notes...), '}')
	}
	out, room := []byte(`{"rows":[`), c.limits.ResultBytes-len(end(nil, true))-1
	for i, row := range result.Rows {
		longer := appendRow(out, i > 0, result.Columns, row)
		if len(longer) > room && i == 0 {
			return nil, errLargeRow
		} else if len(longer) > room {
			return end(out, true), nil
		}
		out = longer
		c.tally.Returned++
	}
	return end(out, result.Truncated), nil
}

// anyField prints a value by its form alone.
var anyField = &resource.Field{}

func appendRow(out []byte, comma bool, columns []string, row []sqltable.Value) []byte {
	if comma {
		out = append(out, ',')
	}
	out = append(out, '{')
	for i, cell := range row {
		var v value.Value
		switch cell.Kind {
		case sqltable.Int:
			v = value.OfInt(cell.Int)
		case sqltable.Float: // rounded, so that a sum of decimals prints as one
			x, _ := strconv.ParseFloat(strconv.FormatFloat(cell.Float(), 'g', floatDigits, 64), 64)
			v = value.OfFloat(x)
		case sqltable.String:
			v = value.OfText(cell.Text)
		case sqltable.Null:
		}
		out, _ = value.Append(append(out, label(columns[i])...), anyField, v) // only a marshaller can fail
		out = append(out, ',')
	}
	out[len(out)-1] = '}'
	return out
}

// Describe answers a call of describe_tables. Without names, it describes all the tables
// that the caller may read. It reads no record.
func (t *Tables) Describe(ctx context.Context, caller policy.Caller, limits core.Limits, names []string) ([]byte, error) {
	c := t.begin(ctx, caller, limits, new(percall.Report))
	wanted, err := c.wanted(names)
	if err != nil {
		return nil, err
	}
	var texts, left []string
	room := limits.ResultBytes * 3 / 4 // the rest is for the names of those that are left out
	for _, named := range wanted {
		text, err := c.describe(named)
		if errors.Is(err, core.ErrForbidden) {
			continue
		} else if err != nil {
			return nil, err
		}
		if room -= len(jsonx.Marshal(text)); room < 0 && texts != nil {
			left = append(left, named.name)
		} else {
			texts = append(texts, text)
		}
	}
	out := jsonx.AppendString([]byte(`{"schema":`), strings.Join(texts, "\n"))
	more := when(left != nil, "These did not fit; ask for those that you need: "+strings.Join(left, ", "))
	return append(appendNote(out, more), '}'), nil
}

// wanted returns the named tables, and the link tables that lead from or to them.
func (c *sqlCall) wanted(names []string) (tables []namedTable, _ error) {
	var asked []namedTable
	for _, name := range names {
		t, _, err := c.lookUp(name)
		if err != nil {
			return nil, err
		}
		asked = append(asked, t)
	}
	for _, t := range c.named {
		if names == nil || slices.ContainsFunc(asked, func(u namedTable) bool {
			return u == t || u.relation == arguments.Own && slices.Contains(t.ends(), u.source)
		}) {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

func (c *sqlCall) describe(named namedTable) (string, error) {
	a, err := c.grant(named)
	if err != nil {
		return "", err
	}
	if named.relation != arguments.Own {
		return c.linkOutline(named).Describe(), nil
	}
	t := c.recordOutline(a)
	for _, j := range c.joins {
		if j[0][0].source != a.source && j[0][1].source != a.source {
			continue
		}
		if shown, err := c.shows(j); err != nil {
			return "", err
		} else if shown {
			t.Joins = append(t.Joins, j.String())
		}
	}
	return t.Describe(), nil
}

// shows reports whether the caller may read all of a join's fields.
func (c *sqlCall) shows(j join) (bool, error) {
	for _, pair := range j {
		for _, f := range pair {
			a, err := c.Grant(f.source)
			if errors.Is(err, core.ErrForbidden) {
				return false, nil
			} else if err != nil || a.hides(f.field) {
				return false, err
			}
		}
	}
	return true, nil
}
