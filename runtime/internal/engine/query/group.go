package query

import (
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A grouping is the groups of an aggregate, as Go works them out.
type grouping struct {
	aggregation *aggregation
	groups      map[string]*group
	// records counts those that were added, and bytes what the groups hold.
	records, bytes int
}

type group struct {
	keys    []value.Value
	metrics []accumulator
	// last is the number of the last record added, which counts once.
	last int
}

// totalInGo adds up the visible records one by one. It reads them by key, which an update
// does not move. A total of some of them would pass for the whole, so a spent budget
// is an error.
func (g *aggregation) totalInGo() ([]summary, error) {
	p, a := g.plan, g.plan.access
	fields := fieldsOf(p.request.Uses(), arguments.Own)
	s := a.scan(table.Select{Load: p.load(fields), Where: p.where, Order: a.orderBy(nil), Limit: mostInBatch}, p.budget)
	defer func() { g.refused = s.refused }()
	f := &grouping{aggregation: g, groups: map[string]*group{}}
	for more := true; more; {
		var rows []visible
		var err error
		if rows, more, err = p.take(s, firstBatch); err != nil {
			return nil, err
		}
		if f.records+len(rows) > a.call.limits.ScanBudget {
			return nil, p.errTooMany("more than %d records match, which is too many to total")
		}
		if !more && p.budget.spent() {
			return nil, p.errBudget()
		}
		if err := f.addAll(rows); err != nil {
			return nil, err
		}
	}
	return f.rows(), nil
}

func (f *grouping) addAll(rows []visible) error {
	g := f.aggregation
	related := map[int][]*family{}
	for _, ref := range g.totals.GroupBy {
		if ref.Relation == arguments.Own || related[ref.Relation] != nil {
			continue
		}
		var err error
		fields := fieldsOf(g.totals.GroupBy, ref.Relation)
		if related[ref.Relation], err = g.plan.matching(rows, ref.Relation, g.groupFilter(ref.Relation), fields); err != nil {
			return err
		}
	}
	for i, row := range rows {
		f.records++
		for _, keys := range g.keys(row.Row, func(relation int) []visible { return related[relation][i].rows }) {
			if err := f.add(f.group(keys), row.Row); err != nil {
				return err
			}
		}
		if g.totals.Bytes > 0 && f.bytes > g.totals.Bytes {
			return table.ErrLargeGroups
		}
	}
	return nil
}

// fieldsOf returns those of the fields that are reached through a relation, which may be Own.
func fieldsOf(refs []arguments.FieldRef, relation int) (fields []int) {
	for _, ref := range refs {
		if ref.Relation == relation {
			fields = append(fields, ref.Field)
		}
	}
	return fields
}

// keys returns the keys of each group that a record is in. One without a related
// record, or with an empty list, has null for those.
func (g *aggregation) keys(row table.Row, related func(relation int) []visible) [][]value.Value {
	all := [][]value.Value{make([]value.Value, len(g.totals.GroupBy))}
	for i, ref := range g.totals.GroupBy {
		t := g.columns[i].owner.table
		var values []value.Value
		if ref.Relation == arguments.Own {
			values = t.Values(ref.Field, row)
			if only := g.columns[i].only; only != nil {
				unasked := func(v value.Value) bool { return !holds(g.columns[i].field, v, offer.In, only) }
				values = slices.DeleteFunc(slices.Clone(values), unasked)
			}
		} else {
			for _, member := range related(ref.Relation) {
				values = append(values, t.Value(ref.Field, member.Row))
			}
		}
		// Only one relation or list has several values, so those at one index belong together.
		for len(all) < len(values) {
			all = append(all, slices.Clone(all[0]))
		}
		for n := 0; n < len(all) && len(values) > 0; n++ {
			v, f := values[min(n, len(values)-1)], g.columns[i].field
			if f.IsTime() && v.Form() != value.Null {
				v = value.OfInt(g.totals.Buckets.Of(t.Columns[ref.Field], instant(f, v)))
			}
			all[n][i] = canonical(f, v)
		}
	}
	return all
}

func (f *grouping) group(keys []value.Value) *group {
	var name []byte
	for _, v := range keys {
		name = strconv.AppendQuote(append(name, byte(v.Form())), v.String())
	}
	if f.groups[string(name)] == nil {
		f.aggregation.plan.budget.keep(len(name))
		f.bytes += 2*len(name) + table.GroupBytes*len(f.aggregation.columns)
		f.groups[string(name)] = &group{keys: keys, metrics: make([]accumulator, len(f.aggregation.totals.Metrics))}
	}
	return f.groups[string(name)]
}

func (f *grouping) add(to *group, row table.Row) error {
	if to.last == f.records {
		return nil
	}
	to.last = f.records
	t := f.aggregation.plan.access.table
	for i, m := range f.aggregation.totals.Metrics {
		if m.Function == offer.Count {
			to.metrics[i].count++
		} else if v := t.Value(m.Field, row); v.Form() != value.Null {
			metric := &to.metrics[i]
			kept := len(metric.values) + len(metric.distinct)
			if err := metric.add(m.Function, &t.Spec.Fields[m.Field], v); err != nil {
				return err
			}
			f.bytes += (len(metric.values) + len(metric.distinct) - kept) * (table.GroupBytes/2 + len(v.Text()))
		}
	}
	return nil
}

// rows keeps, sorts and cuts the groups as the SQL does.
func (f *grouping) rows() (rows []summary) {
	g, fields := f.aggregation, f.aggregation.plan.access.source.Spec.Fields
	if len(g.totals.GroupBy) == 0 {
		f.group(nil)
	}
	for _, group := range f.groups {
		totals := make([]table.Total, len(group.metrics))
		for i, m := range g.totals.Metrics {
			totals[i] = group.metrics[i].total(m.Function, &fields[m.Field])
		}
		row := g.summarize(table.Group{Keys: group.keys, Totals: totals})
		if !slices.ContainsFunc(g.totals.Having, func(h arguments.Having) bool {
			i := len(group.keys) + h.Metric
			return !holds(g.columns[i].field, row[i], h.Operator, h.Values)
		}) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, g.compare)
	rows = rows[min(g.totals.Offset, len(rows)):]
	return rows[:min(g.totals.Limit, len(rows))]
}

// compare puts nulls last in either direction.
func (g *aggregation) compare(a, b summary) int {
	for _, k := range g.totals.Sort {
		x, y, order := a[k.Index], b[k.Index], 0
		switch nullX, nullY := x.Form() == value.Null, y.Form() == value.Null; {
		case nullX && nullY:
		case nullX:
			return 1
		case nullY:
			return -1
		case k.Descending:
			order = compare(g.columns[k.Index].field, y, x)
		default:
			order = compare(g.columns[k.Index].field, x, y)
		}
		if order != 0 {
			return order
		}
	}
	return 0
}
