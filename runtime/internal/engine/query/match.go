package query

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// keepMatching returns the rows that meet the post-filter.
func (p *plan) keepMatching(rows []visible) ([]visible, error) {
	for _, term := range p.postFilter {
		matches := map[*arguments.Filter][]*family{}
		for node := range term.Nodes {
			if !node.Related() {
				continue
			}
			var err error
			if matches[node], err = p.matching(rows, node.Relation, node.Target, nil); err != nil {
				return nil, err
			}
		}
		kept := rows[:0]
		for i, row := range rows {
			if p.access.meets(term, row.Row, func(node *arguments.Filter) bool { return matches[node][i].rows != nil }) {
				kept = append(kept, row)
			} else {
				p.budget.pass(row.Row)
			}
		}
		rows = kept
	}
	return rows, nil
}

// matching returns each row's family, with its visible records that meet a filter and
// their fields. If no fields are asked for, the first such record is enough.
func (p *plan) matching(rows []visible, relation int, filter *arguments.Filter, fields []int) ([]*family, error) {
	r := p.relation(relation)
	of, linked, err := r.families(rows)
	if err != nil {
		return nil, err
	}
	how := &reading{fields: slices.Concat(fields, filter.Fields()), where: r.target.where(filter), size: 2, budget: p.budget}
	if fields != nil {
		how.size = 64
	}
	if !r.spec.Many {
		how.where.Filter = nil // which must not choose the record that comes first
	}
	how.take = func(f *family, row table.Row) bool {
		p.budget.passRelated(r.target, row)
		if !r.target.meets(filter, row, nil) {
			return false
		}
		f.rows = append(f.rows, visible{Row: row})
		return fields == nil
	}
	if err := r.read(linked, how); err != nil {
		return nil, err
	}
	// The answer would be wrong if any related record were missing.
	if slices.ContainsFunc(linked, func(f *family) bool { return f.spent }) {
		return nil, p.errBudget()
	}
	return of, nil
}

// meets tests a filter on a record as it prints. Some says whether a node that goes
// through a relation has found a record.
func (a *Access) meets(node *arguments.Filter, row table.Row, some func(*arguments.Filter) bool) bool {
	if node == nil {
		return true
	}
	fields := a.source.Spec.Fields
	met := func(term *arguments.Filter) bool { return a.meets(term, row, some) }
	switch node.Kind {
	case arguments.All:
		return !slices.ContainsFunc(node.Terms, func(term *arguments.Filter) bool { return !met(term) })
	case arguments.Any:
		return slices.ContainsFunc(node.Terms, met)
	case arguments.Compare:
		return holds(&fields[node.Field], a.table.Value(node.Field, row), node.Operator, node.Values)
	case arguments.CompareFields:
		v, w := a.table.Value(node.Field, row), a.table.Value(node.Other, row)
		return holdsBetween(&fields[node.Field], v, node.Operator, &fields[node.Other], w)
	case arguments.Some, arguments.None:
		return some(node) == (node.Kind == arguments.Some)
	}
	return false
}

// holds tests a value of f against a condition's operands.
func holds(f *resource.Field, v value.Value, op offer.Operator, operands []value.Value) bool {
	equals := func(v value.Value) bool {
		equal := func(operand value.Value) bool { return against(f, v, operand) == 0 }
		return v.Form() != value.Null && slices.ContainsFunc(operands, equal)
	}
	switch op {
	case offer.IsNull:
		return (v.Form() == value.Null) == operands[0].Bool()
	case offer.Has:
		return slices.ContainsFunc(v.Items(), equals)
	case offer.Eq, offer.In:
		return equals(v)
	case offer.Ne, offer.NotIn:
		return !equals(v)
	}
	return v.Form() != value.Null && satisfies(against(f, v, operands[0]), op)
}

// against compares a value of f with an operand, which for a time is a span.
func against(f *resource.Field, v, operand value.Value) int {
	switch {
	case f.IsTime() && instant(f, v).Before(operand.Time()):
		return -1
	case f.IsTime() && instant(f, v).Before(operand.Until()):
		return 0
	case f.IsTime():
		return 1
	case v.Form() == value.Float32:
		return compareFloats(v.Float(), float64(float32(operand.Float())))
	}
	return compare(f, v, operand)
}

func holdsBetween(f *resource.Field, v value.Value, op offer.Operator, g *resource.Field, w value.Value) bool {
	if v.Form() == value.Null || w.Form() == value.Null {
		return op == offer.Ne && v.Form() != w.Form()
	}
	if !f.IsTime() {
		return satisfies(compare(f, v, w), op)
	}
	x, y := instant(f, v), instant(g, w)
	if f.As == resource.AsDate || g.As == resource.AsDate { // a date stands for its whole day
		x, y = x.Truncate(day), y.Truncate(day)
	}
	return satisfies(x.Compare(y), op)
}

func satisfies(order int, op offer.Operator) bool {
	switch {
	case order == 0:
		return op == offer.Eq || op == offer.Gte || op == offer.Lte
	case order < 0:
		return op == offer.Ne || op == offer.Lt || op == offer.Lte
	}
	return op == offer.Ne || op == offer.Gt || op == offer.Gte
}

const day = 24 * time.Hour

// instant returns the time that a value of f prints as.
func instant(f *resource.Field, v value.Value) time.Time {
	switch {
	case v.Form() != value.Time:
		return value.FromUnix(f.As, v.Int())
	case f.As == resource.AsDate:
		return v.Time().Truncate(day)
	}
	return v.Time()
}

// compare orders two values of f's sort that are not null: numbers by size, and text
// by its bytes.
func compare(f *resource.Field, a, b value.Value) int {
	numeric := f.Kind == resource.Int || f.Kind == resource.Float ||
		f.Kind == resource.Decimal || f.Kind == resource.Duration
	switch {
	case a.Form() == b.Form() && (a.Form() == value.Int || a.Form() == value.Time):
		return value.Compare(a, b)
	case !numeric:
		return strings.Compare(a.String(), b.String())
	case isFloat(a) || isFloat(b):
		return compareFloats(asFloat(a), asFloat(b))
	}
	return exact(a).Cmp(exact(b))
}

// compareFloats puts NaN last, as PostgreSQL does; the others cannot store it.
func compareFloats(a, b float64) int { return cmp.Compare(-b, -a) }
