package sandbox

import (
	"slices"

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
	plan *plan
	term int
	// What is known of each value that has been loaded. Most keys are integers, which have
	// a faster map.
	integers map[int64]loadedKey
	others   map[sqltable.Value]loadedKey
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

func newJoin(p *plan, term int) *join {
	return &join{plan: p, term: term, integers: map[int64]loadedKey{}, others: map[sqltable.Value]loadedKey{}}
}

func (j *join) get(v sqltable.Value) loadedKey {
	if v.Kind == sqltable.Int {
		return j.integers[v.Int]
	}
	return j.others[v]
}

func (j *join) set(v sqltable.Value, k loadedKey) {
	if v.Kind == sqltable.Int {
		j.integers[v.Int] = k
	} else {
		j.others[v] = k
	}
}

func (j *join) column() *column { return j.plan.terms[j.term].column }

// find returns false if the plan should load all that its constant conditions allow.
func (j *join) find(tests []test) (rows []int32, ok bool, err error) {
	values := tests[j.term].values
	for i := range values {
		v, held := j.column().holds(values[i])
		if !held {
			continue
		}
		k := j.get(v)
		if k.load == nil {
			if ok, err := j.fetch(v, values[i+1:]); !ok || err != nil {
				return nil, false, err
			}
			k = j.get(v)
		}
		found, err := j.search(v, k, tests, i)
		if err != nil {
			return nil, false, err
		}
		if rows == nil {
			rows = slices.Clip(found)
		} else {
			rows = append(rows, found...)
		}
	}
	return rows, true, nil
}

// search returns the rows for the i-th of the term's values. If no other term varies, they
// are the same each time.
func (j *join) search(v sqltable.Value, k loadedKey, tests []test, i int) ([]int32, error) {
	if k.asked && j.plan.varying == 1 {
		return k.rows, nil
	}
	if values := tests[j.term].values; len(values) > 1 {
		tests = slices.Clone(tests)
		tests[j.term].values = values[i : i+1]
	}
	rows, err := k.load.search(j.plan, tests)
	if !k.asked {
		j.used += len(rows)
		j.set(v, loadedKey{k.load, true, rows})
	}
	return rows, err
}

// fetch loads the rows of a value, of the rest of its list, and of some guesses.
func (j *join) fetch(missing sqltable.Value, rest []sqltable.Value) (bool, error) {
	p, c := j.plan, j.column()
	if whole, err := j.tryWhole(); whole || err != nil {
		p.join = nil
		return false, err
	}
	condition := sqltable.Condition{Column: c.index, Operator: sqltable.IsNull}
	keys := []sqltable.Value{missing}
	if missing.Kind != sqltable.Null {
		keys = j.keys(missing, rest)
		condition.Operator, condition.Values = sqltable.In, keys
	}
	l, err := p.table.load(append(slices.Clip(p.where), condition))
	if err != nil {
		return false, err
	}
	if err := l.finish(); err != nil {
		return false, err
	}
	for _, v := range keys {
		j.set(v, loadedKey{load: l})
	}
	j.loaded += len(l.rows)
	return true, p.table.box.hold(2 * valueBytes * len(keys))
}

// tryWhole reports whether to stop loading by value. Where nothing can be guessed, it
// reads on through the whole table between loads, so a small table is soon there.
func (j *join) tryWhole() (bool, error) {
	p, b := j.plan, j.plan.table.box
	if j.blind >= 2 && b.records < b.Records/4 {
		l, err := p.table.load(p.where)
		if err != nil {
			return false, err
		}
		if err := l.advance(); err != nil {
			return false, err
		}
	}
	l := p.table.covering(p.where)
	return l != nil && l.next == nil || b.loads >= mostJoinLoads, nil
}

// keys returns the values to load together, in order.
func (j *join) keys(missing sqltable.Value, rest []sqltable.Value) []sqltable.Value {
	c, b := j.column(), j.plan.table.box
	keys, taken := []sqltable.Value{missing}, map[sqltable.Value]bool{missing: true}
	take := func(v sqltable.Value) {
		if v, ok := c.holds(v); ok && v.Kind != sqltable.Null && j.get(v).load == nil && !taken[v] {
			keys, taken[v] = append(keys, v), true
		}
	}
	for _, v := range rest[:min(len(rest), mostKeys-1)] {
		take(v)
	}
	// Guesses may waste half of the query's rows, and take half of those that are left.
	room := min(b.Records/2-(j.loaded-j.used), (b.Records-b.records)/2)
	j.batch = min(max(j.batch, 1)*keyGrowth, mostKeys)
	most := min(j.batch, room/max(j.loaded/max(len(j.integers)+len(j.others), 1), 1))
	for _, from := range j.sources(missing) {
		for i, n := int32(0), from.column.table.rows; i < n && len(keys) < most; i++ {
			take(from.column.at((from.row + i) % n))
		}
	}
	if len(keys) == 1 {
		j.blind++
	}
	slices.SortFunc(keys, sqltable.Compare)
	return keys
}

// sources returns where the next values may come from: the column in which SQLite has just
// read this one, or else those that are declared to join to the term's.
func (j *join) sources(v sqltable.Value) (cells []cell) {
	c, b := j.column(), j.plan.table.box
	for i := b.reads - 1; i >= max(b.reads-len(b.recent), 0); i-- {
		if read := b.recent[i%len(b.recent)]; read.column != c && read.column.at(read.row) == v {
			cells = append(cells, read)
			if read.column.Domain == c.Domain {
				return cells[len(cells)-1:]
			}
		}
	}
	var declared []cell
	for _, t := range b.tables {
		for _, other := range t.columns {
			if other != c && other.used && c.Domain != "" && other.Domain == c.Domain && t.rows > 0 {
				declared = append(declared, cell{column: other})
			}
		}
	}
	return append(declared, cells...)
}
