package query

import (
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/cursor"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// An aggregation is one aggregate call. The database computes it, unless that could give
// another answer than adding up the visible records in Go.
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
	// only has the elements of a list that make groups, or is nil if all do.
	only []value.Value
}

// A summary is one row of the answer. A time among its keys is a bucket's number.
type summary []value.Value

func (p *plan) aggregation() *aggregation {
	r := p.request
	g := &aggregation{plan: p, totals: table.Totals{
		Where: p.where, GroupBy: r.GroupBy, Buckets: dialect.Buckets{Interval: r.Interval, Zone: r.Zone},
		Metrics: r.Metrics, Having: r.Having, Sort: sortKeys(r), Limit: r.Limit + 1,
	}}
	g.describe()
	return g
}

func (p *plan) aggregate() ([]byte, error) {
	g, r := p.aggregation(), p.request
	if r.Cursor != "" {
		position, err := p.access.call.engine.Cursors.Open(r.Cursor, p.binding(nil))
		if err != nil || len(position) != 1 {
			return nil, errCursor
		}
		offset, _ := position[0].(int64)
		g.totals.Offset = int(offset)
	}
	rows, err := g.rows()
	if err != nil {
		return nil, err
	}
	return g.write(rows)
}

// rows returns the groups, up to one more than the request's limit.
func (g *aggregation) rows() (rows []summary, _ error) {
	inSQL, err := g.pushDown()
	if err != nil {
		return nil, err
	}
	if inSQL {
		rows, err = g.totalInSQL()
	} else {
		rows, err = g.totalInGo()
	}
	g.plan.access.call.tally.Refused += g.refused
	return rows, err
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
		owner, name := a.resolve(ref)
		c := column{name: name, field: &owner.source.Spec.Fields[ref.Field], owner: owner}
		if ref.Relation == arguments.Own {
			c.only = g.plan.request.Filter.Elements(ref.Field)
		}
		g.columns = append(g.columns, c)
	}
	for _, m := range g.totals.Metrics {
		f := &a.source.Spec.Fields[m.Field]
		if m.Function == offer.Count || m.Function == offer.Distinct {
			f = counted
		}
		g.columns = append(g.columns, column{name: m.Name, field: f})
	}
}

// pushDown reports whether the database can do all the work, and gives it the related
// records that the groups need.
func (g *aggregation) pushDown() (bool, error) {
	p, a := g.plan, g.plan.access
	if a.needsGo() || p.postFilter != nil || p.where.Filter.Impossible() {
		return false, nil
	}
	for _, m := range g.totals.Metrics {
		if m.Function != offer.Count && (!a.table.Groups(m.Field) || !a.table.Columns[m.Field].Exact()) {
			return false, nil
		}
	}
	g.totals.Targets = map[int]*table.Target{}
	for i, ref := range g.totals.GroupBy {
		if owner := g.columns[i].owner; !owner.table.Groups(ref.Field) || owner.masks() {
			return false, nil
		}
		if ref.Relation == arguments.Own || g.totals.Targets[ref.Relation] != nil {
			continue
		}
		target, err := p.relatedInSQL(p.relation(ref.Relation), g.groupFilter(ref.Relation))
		if target == nil {
			return false, err
		}
		g.totals.Targets[ref.Relation] = target
	}
	return true, nil
}

// groupFilter returns what a related record must meet in order to make a group. A call
// that filters by the sprint s2 and groups by sprint gets that group alone. The other
// sprints of the same records would show only a part of their totals.
func (g *aggregation) groupFilter(relation int) *arguments.Filter {
	required := g.plan.request.Filter.Requires(func(node *arguments.Filter) bool {
		return node.Kind == arguments.Some && node.Relation == relation && node.Target != nil
	})
	if required == nil || !g.plan.relation(relation).spec.Many {
		return nil
	}
	filter := &arguments.Filter{Kind: arguments.Any}
	for _, node := range required {
		filter.Terms = append(filter.Terms, node.Target)
	}
	return filter
}

func (g *aggregation) totalInSQL() ([]summary, error) {
	a := g.plan.access
	groups, err := a.table.Total(a.session, &g.totals)
	// Go's sums have no limit. But an expression may have overflowed on a hidden record, and
	// then the call is first repeated with care.
	if err != nil && a.model.Dialect.Cause(err) == dialect.Overflow && (a.careful || !a.computes()) {
		return g.totalInGo()
	}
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
	w := p.access.writer(nil)
	w.notes = p.notes(g.empty(rows))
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
	end := pageEnd{denied: g.refused, counted: p.countsRefused(), truncated: returned < len(rows)}
	if end.truncated && offer.Lists(p.access.source.Spec) {
		offset := []cursor.Part{{Value: int64(g.totals.Offset + returned)}}
		sealed, err := p.access.call.engine.Cursors.Seal(offset, p.binding(nil))
		if err != nil {
			return nil, err
		}
		end.cursor = r.NextCursor(sealed)
	}
	hidden := slices.ContainsFunc(rows[:returned], g.mayLackHidden) && !slices.Contains(w.notes, noteHidden)
	w.end(end, when(hidden, noteHidden), when(end.truncated && end.cursor == "" && r.Sort == nil, noteGroups))
	return w.result(), nil
}

// empty reports whether no record matched. Without groups there is a row even then.
func (g *aggregation) empty(rows []summary) bool {
	if len(rows) == 0 || len(g.totals.GroupBy) > 0 {
		return len(rows) == 0
	}
	return !slices.ContainsFunc(rows[0], func(v value.Value) bool { return v.Form() != value.Null && v != value.OfInt(0) })
}

// mayLackHidden reports whether the row is a relation's null group, which also has the
// records whose related ones are hidden.
func (g *aggregation) mayLackHidden(row summary) bool {
	for i, ref := range g.totals.GroupBy {
		if ref.Relation != arguments.Own && row[i].Form() == value.Null && g.columns[i].owner.mayHide() {
			return true
		}
	}
	return false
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
