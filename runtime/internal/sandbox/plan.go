package sandbox

import (
	"math"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A plan is one use of a table in the query. SQLite asks it for rows once, or once for
// each row of another table, and does not say which. So a term is taken for a constant,
// and narrows the load, until its value is seen to change.
type plan struct {
	table *table
	terms []term

	// first has the tests of the first call, and varies says which have differed since.
	first  []test
	varies []bool
	// varying counts those, and latest has the tests of the last call, whose memory is used again.
	varying int
	latest  []test
	// where has the conditions of the constant terms, and base their load, once it is needed.
	where      []sqltable.Condition
	impossible bool
	base       *load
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
		equality, key := m.operator == sqltable.In, slices.Equal(p.table.Key, []string{m.column.Name})
		switch {
		case equality && m.narrows() && key && !m.list:
			rows /= 1e6
		case equality && m.narrows() && (key || m.column.Domain != ""):
			rows /= 1e4
		case equality && m.narrows():
			rows /= 200
		case equality:
			rows /= 20
		case m.ranged() && m.narrows():
			rows /= 30
		default:
			rows /= 1.5
		}
	}
	return max(rows, 1)
}

// find returns rows among which are all that meet the terms, or else a load to read on.
func (p *plan) find(args []sqlite3.Value) ([]int32, *load, error) {
	tests, err := p.tests(args)
	if err != nil || slices.ContainsFunc(tests, func(t test) bool { return t.reading != unusable && len(t.values) == 0 }) {
		return nil, nil, err
	}
	again := p.first != nil
	if p.observe(tests); p.impossible {
		return nil, nil, nil
	}
	if p.join != nil && tests[p.join.term].reading == asLoaded {
		if rows, ok, err := p.join.find(tests); ok || err != nil {
			return rows, nil, err
		}
	}
	if p.base == nil {
		if p.base, err = p.table.load(p.where); err != nil {
			return nil, nil, err
		}
	}
	if !again || !slices.ContainsFunc(tests, test.searchable) {
		return nil, p.base, nil
	}
	rows, err := p.base.search(p, tests)
	return rows, nil, err
}

func (p *plan) tests(args []sqlite3.Value) (_ []test, err error) {
	most := math.MaxInt
	if p.first != nil && slices.ContainsFunc(p.terms, func(m term) bool { return m.operator == sqltable.In && !m.list }) {
		most = longestList
	}
	if p.latest == nil {
		p.latest = make([]test, len(args))
	}
	for i := 0; i < len(args) && err == nil; i++ {
		p.latest[i], err = p.terms[i].test(args[i], most, p.latest[i].values[:0])
	}
	return p.latest, err
}

// observe notes which terms vary, and decides anew how to load if there are more of those.
func (p *plan) observe(tests []test) {
	changed := p.first == nil
	if changed {
		p.first, p.varies, p.latest = tests, make([]bool, len(tests)), nil
	}
	for i, t := range tests {
		if !p.varies[i] && (!t.equal(p.first[i]) || len(t.values) > mostKeys) {
			p.varies[i], p.varying, changed = true, p.varying+1, true
		}
	}
	if !changed {
		return
	}
	p.where, p.impossible, p.base, p.join = nil, false, nil, nil
	for i, t := range tests {
		switch {
		case !p.varies[i]:
			where, impossible := t.conditions()
			p.where, p.impossible = append(p.where, where...), p.impossible || impossible
		case t.operator != sqltable.In || !t.narrows() || !t.column.ByValue:
		case p.join == nil || t.column.Domain != "" && !t.list:
			p.join = newJoin(p, i)
		}
	}
}
