package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// sift keeps the rows that meet the terms which the database could not decide.
func (p *plan) sift(rows []visible) ([]visible, error) {
	for _, term := range p.residue {
		found := map[*arguments.Filter][]*family{}
		for node := range term.Nodes {
			if !node.Related() {
				continue
			}
			var err error
			if found[node], err = p.search(rows, node); err != nil {
				return nil, err
			}
		}
		kept := rows[:0]
		for i, row := range rows {
			if p.access.meets(term, row.Row, func(node *arguments.Filter) bool { return found[node][i].more }) {
				kept = append(kept, row)
			} else {
				p.budget.pass(row.Row)
			}
		}
		rows = kept
	}
	return rows, nil
}

// search returns each row's family, marked as having more if a visible record of it
// meets the node's target filter.
func (p *plan) search(rows []visible, node *arguments.Filter) ([]*family, error) {
	r := p.relation(node.Relation)
	how := &reading{fields: node.Target.Fields(), where: r.target.related(node.Target), size: 2}
	if !r.spec.Many {
		how.where.Filter = nil // which must not choose the record that comes first
	}
	return p.follow(r, rows, how, func(f *family, row table.Row) bool {
		f.more = r.target.meets(node.Target, row, nil)
		return f.more
	})
}

// follow reads related records for a filter or a group, whose answer would be wrong
// if any were missing.
func (p *plan) follow(r *relation, rows []visible, how *reading, take func(*family, table.Row) bool) ([]*family, error) {
	of, linked, err := r.families(rows)
	if err != nil {
		return nil, err
	}
	how.budget = p.budget
	how.take = func(f *family, row table.Row) bool {
		p.budget.passRelated(r.target, row)
		return take(f, row)
	}
	if err := r.read(linked, how); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(linked, func(f *family) bool { return f.spent }) {
		return nil, p.tooMany()
	}
	return of, nil
}

// tooMany is the answer when the budget ends in the middle of an answer.
func (p *plan) tooMany() error {
	p.access.overBudget()
	return core.PublicError(fmt.Sprintf("the scan budget ran out: for this caller, the answer takes examining more than %d records one by one, or very large ones; narrow the filter by the records' own fields, such as to a shorter time range",
		p.access.call.limits.ScanBudget))
}

// meets tests a filter on a record as it prints. Some says whether a node that goes
// through a relation has found a record.
func (a *Access) meets(node *arguments.Filter, row table.Row, some func(*arguments.Filter) bool) bool {
	if node == nil {
		return true
	}
	fields := a.source.Spec.Fields
	switch node.Kind {
	case arguments.All:
		return !slices.ContainsFunc(node.Terms, func(term *arguments.Filter) bool { return !a.meets(term, row, some) })
	case arguments.Any:
		return slices.ContainsFunc(node.Terms, func(term *arguments.Filter) bool { return a.meets(term, row, some) })
	case arguments.Compare:
		return holds(&fields[node.Field], a.table.Value(node.Field, row), node.Operator, node.Values)
	case arguments.CompareFields:
		return holdsBetween(&fields[node.Field], a.table.Value(node.Field, row), node.Operator, &fields[node.Other], a.table.Value(node.Other, row))
	case arguments.Some, arguments.None:
		return some(node) == (node.Kind == arguments.Some)
	}
	return false
}

// holds tests a value of f against a condition's operands.
func holds(f *resource.Field, v value.Value, op resource.Operator, operands []value.Value) bool {
	equals := func(v value.Value) bool {
		return v.Form() != value.Null && slices.ContainsFunc(operands, func(o value.Value) bool { return against(f, v, o) == 0 })
	}
	switch op {
	case resource.IsNull:
		return (v.Form() == value.Null) == operands[0].Bool()
	case resource.Has:
		return slices.ContainsFunc(v.Items(), equals)
	case resource.Eq, resource.In:
		return equals(v)
	case resource.Ne, resource.NotIn:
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

func holdsBetween(f *resource.Field, v value.Value, op resource.Operator, g *resource.Field, w value.Value) bool {
	if v.Form() == value.Null || w.Form() == value.Null {
		return op == resource.Ne && v.Form() != w.Form()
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

func satisfies(order int, op resource.Operator) bool {
	switch {
	case order == 0:
		return op == resource.Eq || op == resource.Gte || op == resource.Lte
	case order < 0:
		return op == resource.Ne || op == resource.Lt || op == resource.Lte
	}
	return op == resource.Ne || op == resource.Gt || op == resource.Gte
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
	switch numeric := f.Kind == resource.Int || f.Kind == resource.Float || f.Kind == resource.Decimal || f.Kind == resource.Duration; {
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
