package sandbox

import (
	"slices"
	"sort"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// An index has a load's rows in the order of what some tests compare. SQLite builds none
// on a virtual table, so without it a join would take quadratic time.
type index struct {
	by   []test
	rows []int32
}

func (t test) searchable() bool { return t.reading != unusable && t.operator != offer.NotIn }

// orderFor returns the tests by which to order rows: each single value, and then a list
// or a range. A term that varies is the better one.
func orderFor(tests []test) (by []test) {
	var last test
	for _, t := range tests {
		switch {
		case !t.searchable():
		case !t.operator.Orders() && len(t.values) == 1:
			by = append(by, t)
		case last.term == nil, t.varies && !last.varies:
			last = t
		}
	}
	if last.term != nil {
		by = append(by, last)
	}
	return by
}

// search returns rows of the load among which are all that meet the tests.
func (l *load) search(tests []test) []int32 {
	by := orderFor(tests)
	rows := l.ordered(by)
	for _, t := range by {
		switch {
		case t.operator.Orders():
			for _, u := range tests {
				if u.column == t.column && u.operator.Orders() && u.searchable() {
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
	return rows
}

// cut returns those of the rows that meet the test for one value. They are in its order.
func (t test) cut(rows []int32, v sqltable.Value) []int32 {
	from := func(least int) int {
		return sort.Search(len(rows), func(i int) bool { return sqltable.Compare(t.key(rows[i]), v) >= least })
	}
	switch t.operator {
	case offer.Lt:
		return rows[:from(0)]
	case offer.Lte:
		return rows[:from(1)]
	case offer.Gt:
		return rows[from(1):]
	case offer.Gte:
		return rows[from(0):]
	}
	rows = rows[from(0):]
	if len(rows) > 1 && sqltable.Compare(t.key(rows[1]), v) > 0 { // as for a key
		rows = rows[:1]
	}
	return rows[:from(1)]
}

// ordered returns all of the load's rows, from an index that it makes when first asked.
func (l *load) ordered(by []test) []int32 {
	alike := func(t, u test) bool {
		return t.column == u.column && t.reading == u.reading && t.collation == u.collation
	}
	for _, x := range l.indexes {
		if slices.EqualFunc(x.by, by, alike) {
			return x.rows
		}
	}
	b := l.table.box
	l.finish()
	if b.hold(rowBytes*len(l.rows) + valueBytes*(1+len(by))); b.ended() {
		return nil
	}
	x := index{rows: slices.Clone(l.rows)}
	for _, t := range by {
		x.by = append(x.by, test{term: t.term, reading: t.reading}) // without its values, which are not charged
	}
	slices.SortFunc(x.rows, func(r, s int32) int {
		for i := 0; i < len(by) && !b.ended(); i++ {
			if order := sqltable.Compare(by[i].key(r), by[i].key(s)); order != 0 {
				return order
			}
		}
		return int(r - s)
	})
	l.indexes = append(l.indexes, x)
	return x.rows
}
