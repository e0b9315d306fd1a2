package sandbox

import (
	"slices"
	"sort"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// An index has a load's rows in the order of some of a plan's terms. SQLite builds none
// on a virtual table, so without it a join would take quadratic time.
type index struct {
	// by has the equalities, and then perhaps a range.
	by   []indexKey
	rows []int32
	// other is the plan's index for other readings of its terms.
	other *index
}

type indexKey struct {
	term    int
	reading reading
}

func (t test) searchable() bool {
	return t.reading != unusable && t.operator != sqltable.NotEqual && t.operator != sqltable.NotNull
}

// orderFor returns what to order rows by for the tests: each single value, and then a list
// or a range. A term that varies is the better one.
func (p *plan) orderFor(tests []test, by []indexKey) []indexKey {
	last := -1
	for i, t := range tests {
		switch {
		case !t.searchable():
		case !t.ranged() && len(t.values) == 1:
			by = append(by, indexKey{i, t.reading})
		case last < 0, p.varies[i] && !p.varies[last]:
			last = i
		}
	}
	if last >= 0 {
		by = append(by, indexKey{last, tests[last].reading})
	}
	return by
}

// search returns rows of the load among which are all that meet the tests.
func (l *load) search(p *plan, tests []test) ([]int32, error) {
	var room [4]indexKey
	x, err := l.index(p, tests, p.orderFor(tests, room[:0]))
	if err != nil {
		return nil, err
	}
	rows := x.rows
	for _, k := range x.by {
		switch t := tests[k.term]; {
		case t.ranged():
			for _, u := range tests {
				if u.column == t.column && u.ranged() && u.searchable() {
					rows = u.cut(rows, u.values[0])
				}
			}
		case len(t.values) == 1:
			rows = t.cut(rows, t.values[0])
		default:
			var all []int32
			for _, v := range t.values {
				all = append(all, t.cut(rows, v)...)
			}
			rows = all
		}
	}
	return rows, nil
}

// cut returns those of the rows that meet the test for one value. They are in its order.
func (t test) cut(rows []int32, v sqltable.Value) []int32 {
	from := func(least int) int {
		return sort.Search(len(rows), func(i int) bool { return sqltable.Compare(t.key(rows[i]), v) >= least })
	}
	switch t.operator {
	case sqltable.Less:
		return rows[:from(0)]
	case sqltable.LessOrEqual:
		return rows[:from(1)]
	case sqltable.Greater:
		return rows[from(1):]
	case sqltable.GreaterOrEqual:
		return rows[from(0):]
	}
	rows = rows[from(0):]
	if len(rows) > 1 && sqltable.Compare(t.key(rows[1]), v) > 0 { // as for a key
		rows = rows[:1]
	}
	return rows[:from(1)]
}

func (l *load) index(p *plan, tests []test, by []indexKey) (*index, error) {
	for x := l.indexes[p]; x != nil; x = x.other {
		if slices.Equal(x.by, by) {
			return x, nil
		}
	}
	b := l.table.box
	if err := l.finish(); err != nil {
		return nil, err
	}
	if err := b.hold(rowBytes*len(l.rows) + 2*valueBytes); err != nil {
		return nil, err
	}
	x := &index{by: slices.Clone(by), rows: slices.Clone(l.rows), other: l.indexes[p]}
	slices.SortFunc(x.rows, func(r, s int32) int {
		for _, k := range x.by {
			if b.ctx.Err() != nil {
				break
			}
			if order := sqltable.Compare(tests[k.term].key(r), tests[k.term].key(s)); order != 0 {
				return order
			}
		}
		return int(r - s)
	})
	if l.indexes == nil {
		l.indexes = map[*plan]*index{}
	}
	l.indexes[p] = x
	return x, b.ctx.Err()
}
