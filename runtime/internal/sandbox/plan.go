package sandbox

import (
	"math"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A plan is one use of a table in the query. SQLite asks it for rows once, or once for
// each row of another table, and does not say which. So a term is taken for a constant,
// and narrows the load, until its value is seen to change.
type plan struct {
	table *table
	terms []term

	// first has the tests of the first call, and varying counts the terms that have differed since.
	first   []test
	varying int
	// where has the conditions of the constant terms, and base their load, once it is needed.
	where []sqltable.Condition
	base  *load
	// join is set while rows are loaded by the values of a term.
	join *join
}

// longestList bounds a list that is read again for each row of another table.
const longestList = 100

// estimate tells SQLite's planner to begin with the table that is narrowed most, and to
// reach the others by equality. The real sizes are unknown, and may be secret.
func (p *plan) estimate() float64 {
	rows := 1e6
	for _, m := range p.terms {
		equality, key := m.operator == offer.In, slices.Equal(p.table.Key, []string{m.column.Name})
		switch {
		case equality && m.narrows() && key && !m.list:
			rows /= 1e6
		case equality && m.narrows() && (key || m.column.Domain != ""):
			rows /= 1e4
		case equality && m.narrows():
			rows /= 200
		case equality:
			rows /= 20
		case m.operator.Orders() && m.narrows():
			rows /= 30
		default:
			rows /= 1.5
		}
	}
	return max(rows, 1)
}

// find returns rows among which are all that meet the terms, or else a load to read on.
func (p *plan) find(args []sqlite3.Value) ([]int32, *load) {
	tests, again := p.tests(args), p.first != nil
	if slices.ContainsFunc(tests, test.impossible) {
		return nil, nil
	}
	p.observe(tests)
	if p.join != nil && tests[p.join.term].reading == asLoaded {
		if rows, ok := p.join.find(tests); ok {
			return rows, nil
		}
		p.join = nil
	}
	if p.base == nil {
		p.base = p.table.load(p.where)
	}
	if !again || !slices.ContainsFunc(tests, test.searchable) {
		return nil, p.base
	}
	return p.base.search(tests), nil
}

func (p *plan) tests(args []sqlite3.Value) []test {
	most := math.MaxInt
	if p.first != nil && slices.ContainsFunc(p.terms, func(m term) bool { return m.operator == offer.In && !m.list }) {
		most = longestList
	}
	tests := make([]test, len(args))
	for i, arg := range args {
		tests[i] = p.terms[i].test(arg, most)
	}
	return tests
}

// observe notes which terms vary, and decides anew how to load if there are more of those.
func (p *plan) observe(tests []test) {
	changed := p.first == nil
	if changed {
		p.first = tests
	}
	for i, t := range tests {
		if !t.varies && (!t.equal(p.first[i]) || len(t.values) > mostKeys) {
			t.varies, p.varying, changed = true, p.varying+1, true
		}
	}
	if !changed {
		return
	}
	p.where, p.base, p.join = nil, nil, nil
	for i, t := range tests {
		switch {
		case !t.varies:
			p.where = append(p.where, t.conditions()...)
		case t.operator != offer.In || !t.narrows() || !t.column.ByValue:
		case p.join == nil || t.column.Domain != "" && !t.list:
			p.join = &join{plan: p, term: i, column: t.column, integers: map[int64]*loadedKey{}, others: map[sqltable.Value]*loadedKey{}}
		}
	}
}
