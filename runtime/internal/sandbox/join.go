package sandbox

import (
	"maps"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

const (
	// mostKeys bounds the values of one In.
	mostKeys  = 2000
	keyGrowth = 8
	// mostJoinLoads leaves some of mostLoads for the constant conditions.
	mostJoinLoads = 250
)

// A join loads a table by the values that one of its columns is compared with. SQLite
// gives those one at a time, so with each that is missing it also loads some that are
// likely to follow. A wrong guess costs time, and never changes the answer.
type join struct {
	plan   *plan
	term   int
	column *column
	// integers and others have what is known of each value that has been loaded. Most keys
	// are integers, and a map of those alone is twice as fast.
	integers map[int64]*loadedKey
	others   map[sqltable.Value]*loadedKey
	// batch is how many values the last load could have had.
	batch int
	// loaded counts rows, used those that SQLite asked for, and blind the loads without a guess.
	loaded, used, blind int
}

type loadedKey struct {
	load *load
	// asked says that SQLite has given the value, and rows is what it then got.
	asked bool
	rows  []int32
}

func (j *join) key(v sqltable.Value) *loadedKey {
	if v.Kind == sqltable.Int {
		return j.integers[v.Int]
	}
	return j.others[v]
}

// find returns false if the plan should load all that its constant conditions allow.
func (j *join) find(tests []test) (rows []int32, ok bool) {
	values := tests[j.term].values
	for i, v := range values {
		k := j.key(v)
		if k == nil {
			if j.tryWhole() {
				return nil, false
			}
			j.fetch(values[i:])
			k = j.key(v)
		}
		// If no other term varies, a value's rows are the same each time.
		if !k.asked || j.plan.varying > 1 {
			one := slices.Clone(tests)
			one[j.term].values = values[i : i+1]
			k.rows = k.load.search(one)
		}
		if !k.asked {
			k.asked, j.used = true, j.used+len(k.rows)
		}
		if len(values) == 1 {
			return k.rows, true
		}
		rows = append(rows, k.rows...)
	}
	return rows, true
}

// fetch loads the rows of the first value, which is missing, of the rest of its list, and of some guesses.
func (j *join) fetch(values []sqltable.Value) {
	p, keys := j.plan, values[:1]
	condition := j.column.condition(offer.IsNull)
	if values[0].Kind != sqltable.Null {
		keys = j.guess(values)
		condition = j.column.condition(offer.In, keys...)
	}
	l := p.table.load(slices.Concat(p.where, condition))
	l.finish()
	for _, v := range keys {
		if v.Kind == sqltable.Int {
			j.integers[v.Int] = &loadedKey{load: l}
		} else {
			j.others[v] = &loadedKey{load: l}
		}
	}
	j.loaded += len(l.rows)
	p.table.box.hold(2 * valueBytes * len(keys))
}

// tryWhole reports whether to stop loading by value. Where nothing can be guessed, it
// reads on through the whole table between loads, so a small table is soon there.
func (j *join) tryWhole() bool {
	p, b := j.plan, j.plan.table.box
	if j.blind >= 2 && b.records < b.Records/4 {
		p.table.load(p.where).advance()
	}
	l := p.table.covering(p.where)
	return l != nil && l.next == nil || b.loads >= mostJoinLoads || b.ended()
}

// guess returns, in order, those of the values that are missing, and some that may follow them.
func (j *join) guess(values []sqltable.Value) []sqltable.Value {
	b, keys := j.plan.table.box, map[sqltable.Value]bool{}
	take := func(v sqltable.Value) {
		if v, ok := j.column.holds(v); ok && v.Kind != sqltable.Null && j.key(v) == nil {
			keys[v] = true
		}
	}
	for _, v := range values[:min(len(values), mostKeys)] {
		take(v)
	}
	// Guesses may waste half of the query's rows, and take half of those that are left.
	room := min(b.Records/2-(j.loaded-j.used), (b.Records-b.records)/2)
	j.batch = min(max(j.batch, 1)*keyGrowth, mostKeys)
	most := min(j.batch, room/max(j.loaded/max(len(j.integers)+len(j.others), 1), 1))
	for _, from := range j.sources(values[0]) {
		for i, n := int32(0), from.table.rows; i < n && len(keys) < most; i++ {
			take(from.at((from.last + i) % n))
		}
	}
	if len(keys) == 1 {
		j.blind++
	}
	return slices.SortedFunc(maps.Keys(keys), sqltable.Compare)
}

// sources returns where the next values may come from: a column in which SQLite has just
// read this one, or one that is declared to join to the term's. One that is both is enough.
func (j *join) sources(v sqltable.Value) (likely []*column) {
	for _, t := range j.plan.table.box.tables {
		for _, c := range t.columns {
			if c == j.column || !c.used || t.rows == 0 {
				continue
			}
			justRead, declared := c.at(c.last) == v, c.Domain != "" && c.Domain == j.column.Domain
			if justRead && declared {
				return []*column{c}
			} else if justRead || declared {
				likely = append(likely, c)
			}
		}
	}
	return likely
}
