package query

import (
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/cursor"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// An aggregation is one aggregate call. The database computes it if that gives
// what a fold of the visible records would.
type aggregation struct {
	plan   *plan
	totals table.Totals
	// columns has an entry for each group and then each metric.
	columns []column
	refused int
}

// A column is one value of each of an aggregate's rows.
type column struct {
	name  string
	field *resource.Field
	// owner has the field of a group.
	owner *Access
}

// A summary is one row of the answer. A time among its keys is a bucket's number.
type summary []value.Value

func (p *plan) aggregate() ([]byte, error) {
	r := p.request
	g := &aggregation{plan: p, totals: table.Totals{
		Where: p.where, GroupBy: r.GroupBy, Buckets: dialect.Buckets{Interval: r.Interval, Zone: r.Zone},
		Metrics: r.Metrics, Having: r.Having, Sort: sortKeys(r), Limit: r.Limit + 1,
	}}
	g.describe()
	if r.Cursor != "" {
		position, err := p.access.call.engine.Cursors.Open(r.Cursor, p.binding(nil))
		if err != nil || len(position) != 1 {
			return nil, errCursor
		}
		offset, _ := position[0].(int64)
		g.totals.Offset = int(offset)
	}
	inSQL, err := g.delegate()
	if err != nil {
		return nil, err
	}
	var rows []summary
	if inSQL {
		rows, err = g.query()
	} else {
		rows, err = g.fold()
	}
	p.access.call.tally.Refused += g.refused
	if err != nil {
		return nil, err
	}
	return g.write(rows)
}

// sortKeys returns the call's keys and then the groups, which break their ties.
func sortKeys(r *arguments.Request) []arguments.SortKey {
	keys := slices.Clone(r.Sort)
	for i := range r.GroupBy {
		if !slices.ContainsFunc(keys, func(k arguments.SortKey) bool { return k.Index == i }) {
			keys = append(keys, arguments.SortKey{Index: i})
		}
	}
	return keys
}

func (g *aggregation) describe() {
	a := g.plan.access
	for _, ref := range g.totals.GroupBy {
		owner, prefix := a, ""
		if ref.Relation != arguments.Own {
			r := g.plan.relation(ref.Relation)
			owner, prefix = r.target, r.spec.Name+"."
		}
		f := &owner.source.Spec.Fields[ref.Field]
		g.columns = append(g.columns, column{prefix + f.Name, f, owner})
	}
	for _, m := range g.totals.Metrics {
		f := &a.source.Spec.Fields[m.Field]
		if m.Function == resource.Count || m.Function == resource.Distinct {
			f = counted
		}
		g.columns = append(g.columns, column{name: m.Name, field: f})
	}
}

// delegate reports whether the database can do all the work, and gives it the related
// records that the groups need.
func (g *aggregation) delegate() (bool, error) {
	p, a := g.plan, g.plan.access
	if a.check != nil || a.model.Schema.AfterFind || p.residue != nil || p.where.Filter.Impossible() {
		return false, nil
	}
	for _, m := range g.totals.Metrics {
		if m.Function != resource.Count && (!a.table.Groups(m.Field) || !a.table.Columns[m.Field].Exact()) {
			return false, nil
		}
	}
	g.totals.Targets = map[int]*table.Target{}
	for i, ref := range g.totals.GroupBy {
		if !g.columns[i].owner.table.Groups(ref.Field) || ref.Relation != arguments.Own && p.relation(ref.Relation).hooked() {
			return false, nil
		}
		if ref.Relation == arguments.Own || g.totals.Targets[ref.Relation] != nil {
			continue
		}
		target, err := p.target(p.relation(ref.Relation), nil)
		if target == nil {
			return false, err
		}
		g.totals.Targets[ref.Relation] = target
	}
	return true, nil
}

func (g *aggregation) query() ([]summary, error) {
	a := g.plan.access
	groups, err := a.table.Total(a.session, &g.totals)
	rows := make([]summary, len(groups))
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i] = g.summarize(groups[i])
	}
	return rows, err
}

func (g *aggregation) summarize(group table.Group) summary {
	row := summary(slices.Clip(group.Keys))
	for i, m := range g.totals.Metrics {
		row = append(row, figure(m.Function, g.plan.access.table.Columns[m.Field], group.Totals[i]))
	}
	return row
}

// endBytes is room for all that follows an aggregate's rows.
const endBytes = 1536

func (g *aggregation) write(rows []summary) ([]byte, error) {
	p, r := g.plan, g.plan.request
	w := p.access.writer(nil, nil)
	w.notes = r.Notes
	w.start(`{"rows":[`, 0)
	for _, row := range rows[:min(len(rows), r.Limit)] {
		before := w.Printer
		if err := g.writeRow(w, row); err != nil {
			return nil, err
		}
		if len(w.Out) > w.limits.ResultBytes-endBytes {
			w.Printer = before
			break
		}
		w.written.returned++
	}
	returned := w.written.returned
	if returned == 0 && len(rows) > 0 {
		return nil, errTooLarge
	}
	counted, truncated := p.countsRefused(), returned < len(rows)
	w.Out = appendEnd(w.Out, counted, g.refused, truncated)
	paged := truncated && p.access.source.Spec.Lists()
	if paged {
		sealed, err := p.access.call.engine.Cursors.Seal([]cursor.Part{{Value: int64(g.totals.Offset + returned)}}, p.binding(nil))
		if err != nil {
			return nil, err
		}
		w.cursor(r.NextCursor(sealed))
	}
	w.finish(when(!counted, noteUncounted), when(truncated && !paged && r.Sort == nil, noteGroups))
	return w.result(), nil
}

func (g *aggregation) writeRow(w *writer, row summary) error {
	if w.written.returned > 0 {
		w.Out = append(w.Out, ',')
	}
	w.Out = append(w.Out, '{')
	for i, c := range g.columns {
		v, spec, chars := row[i], g.plan.access.source.Spec, math.MaxInt
		switch {
		case c.owner == nil:
			v = printed(c.field, v)
		case c.field.IsTime() && v.Form() != value.Null:
			v = value.OfText(g.totals.Buckets.Start(v.Int()))
		default:
			spec, chars = c.owner.source.Spec, w.limits.FieldChars
		}
		w.Out = append(w.Out, label(c.name)...)
		if err := w.Value(spec, c.field, v, chars, strings.TrimSuffix(c.name, c.field.Name)); err != nil {
			return err
		}
		w.Out = append(w.Out, ',')
	}
	w.Out[len(w.Out)-1] = '}'
	return nil
}
