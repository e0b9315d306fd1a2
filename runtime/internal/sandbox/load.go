package sandbox

import (
	"hash/maphash"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

const (
	// A load reads ahead of SQLite, in growing steps.
	firstStep, longestStep = 256, 16384
	// mostLoads bounds the narrowed loads of a query. With more, it could repeat a guess
	// about hidden records until the time that it took told the answer.
	mostLoads = 300

	rowBytes, identityBytes, valueBytes = 5, 64, 64
)

// A load is the rows of a table that meet some conditions, and perhaps more.
type load struct {
	table *table
	where []sqltable.Condition
	rows  []int32
	// next is nil once all have been read.
	next    sqltable.Rows
	columns []*column
	// met counts the rows with the same values, once the table has several loads.
	met     map[digest]int32
	indexes []index
}

// An identity tells rows apart across loads, which SQLite relies on in an OR and a RIGHT
// JOIN. It needs no key: rows with the same values meet the same conditions, so the third
// of them in one load can stand for the third in another.
type identity struct {
	digest
	nth int32
}

type digest [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// covering returns a load that has all the rows that meet the conditions, or nil. One
// that is unfinished serves only its own conditions, since it may be far larger.
func (t *table) covering(where []sqltable.Condition) *load {
	for _, l := range t.loads {
		implied := !slices.ContainsFunc(l.where, func(c sqltable.Condition) bool {
			return !slices.ContainsFunc(where, func(d sqltable.Condition) bool { return same(c, d) })
		})
		if implied && (l.next == nil || len(l.where) == len(where)) {
			return l
		}
	}
	return nil
}

func same(c, d sqltable.Condition) bool {
	return c.Column == d.Column && c.Operator == d.Operator && slices.Equal(c.Values, d.Values)
}

// load returns a load for the conditions, which has read nothing yet if it is new.
func (t *table) load(where []sqltable.Condition) *load {
	b := t.box
	if l := t.covering(where); l != nil {
		return l
	}
	if b.loads++; b.loads > mostLoads && len(where) > 0 {
		return t.load(nil)
	}
	l := &load{table: t, where: where}
	var indexes []int
	for _, c := range t.columns {
		if c.used {
			l.columns, indexes = append(l.columns, c), append(indexes, c.index)
		}
	}
	for _, c := range where {
		for _, v := range c.Values {
			b.hold(valueBytes + len(v.Text))
		}
	}
	if len(t.loads) == 1 {
		t.loads[0].identifyAll()
	}
	t.loads = append(t.loads, l)
	b.outside(func() (err error) { l.next, err = t.Load(indexes, where); return err })
	return l
}

// identifyAll makes the rows of a table's first load known.
func (l *load) identifyAll() {
	l.table.box.hold(identityBytes * len(l.rows))
	l.table.known = make(map[identity]int32, len(l.rows))
	values := make([]sqltable.Value, len(l.columns))
	for _, row := range l.rows {
		for i, c := range l.columns {
			values[i] = c.at(row)
		}
		l.table.known[l.identify(values)] = row
	}
	if l.next == nil {
		l.met = nil
	}
}

func (l *load) identify(values []sqltable.Value) identity {
	type link struct {
		before uint64
		value  sqltable.Value
	}
	var d digest
	for _, v := range values {
		d = digest{maphash.Comparable(seeds[0], link{d[0], v}), maphash.Comparable(seeds[1], link{d[1], v})}
	}
	if l.met == nil {
		l.met = map[digest]int32{}
	}
	l.met[d]++
	return identity{d, l.met[d]}
}

// advance reads at least one more row, unless there is none. How far it reads depends on
// visible rows alone.
func (l *load) advance() {
	if l.next == nil {
		return
	}
	b, t, widest := l.table.box, l.table, l.table.widest
	step := min(max(firstStep, 3*len(l.rows)), longestStep, max(b.Records-b.records, 1))
	enough := b.Memory.Used + b.Memory.Left()/4
	values := make([]sqltable.Value, len(l.columns))
	b.outside(func() error {
		for i := 0; i < step && (i == 0 || b.Memory.Used < enough); i++ {
			if more, err := l.next(values); err != nil || !more {
				l.next, l.met = nil, nil
				return err
			}
			if err := l.add(values); err != nil {
				return err
			}
		}
		return nil
	})
	if t.widest > widest {
		b.longest += 2 * (t.widest - widest)
		b.conn.Limit(sqlite3.LIMIT_LENGTH, b.longest)
	}
}

func (l *load) finish() {
	for l.next != nil && !l.table.box.ended() {
		l.advance()
	}
}

func (l *load) add(values []sqltable.Value) error {
	b, t, bytes := l.table.box, l.table, 0
	if t.known != nil {
		id := l.identify(values)
		if row, ok := t.known[id]; ok {
			l.rows = append(l.rows, row)
			return b.Memory.Hold(rowBytes)
		}
		t.known[id], bytes = t.rows, identityBytes
	}
	if b.records++; b.records > b.Records {
		return sqltable.TooManyRows(b.Records, b.largest().Table)
	}
	for i, c := range l.columns {
		bytes += c.add(values[i])
	}
	l.rows, t.rows, t.widest = append(l.rows, t.rows), t.rows+1, max(t.widest, bytes)
	if b.Memory.Hold(bytes+rowBytes) != nil {
		return refusal("the rows that the query needs do not fit in its %d MiB of memory; use fewer columns, or %s",
			b.Memory.Limit>>20, t.Narrowing())
	}
	return nil
}

func (b *box) largest() *table {
	return slices.MaxFunc(b.tables, func(s, t *table) int { return int(s.rows - t.rows) })
}
