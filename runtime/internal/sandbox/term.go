package sandbox

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A term is a condition of the query on one column, whose value comes later.
type term struct {
	column   *column
	operator sqltable.Operator
	// list is true for an IN, and takesNull for an IS.
	list, takesNull bool
	collation       string
}

var operators = map[sqlite3.IndexConstraintOp]sqltable.Operator{
	sqlite3.INDEX_CONSTRAINT_EQ: sqltable.In, sqlite3.INDEX_CONSTRAINT_IS: sqltable.In,
	sqlite3.INDEX_CONSTRAINT_NE: sqltable.NotEqual,
	sqlite3.INDEX_CONSTRAINT_LT: sqltable.Less, sqlite3.INDEX_CONSTRAINT_LE: sqltable.LessOrEqual,
	sqlite3.INDEX_CONSTRAINT_GT: sqltable.Greater, sqlite3.INDEX_CONSTRAINT_GE: sqltable.GreaterOrEqual,
	sqlite3.INDEX_CONSTRAINT_ISNULL: sqltable.IsNull, sqlite3.INDEX_CONSTRAINT_ISNOTNULL: sqltable.NotNull,
}

func (t *table) term(info *sqlite3.IndexInfo, i int, constraint sqlite3.IndexConstraint) (term, bool) {
	operator, known := operators[constraint.Op]
	if !known || !constraint.Usable || constraint.Column < 0 || !t.columns[constraint.Column].used {
		return term{}, false
	}
	m := term{column: t.columns[constraint.Column], operator: operator, collation: strings.ToLower(info.Collation(i))}
	m.takesNull = constraint.Op == sqlite3.INDEX_CONSTRAINT_IS
	switch {
	// SQLite does not tell the collation of a NotEqual; see read.
	case m.column.numeric(), operator == sqltable.IsNull, operator == sqltable.NotNull, operator == sqltable.NotEqual:
		m.collation = m.column.collation
	case m.collation != m.column.collation && (operator != sqltable.In || t.box.collations[m.collation] == nil):
		return term{}, false
	}
	m.list = operator == sqltable.In && info.In(i, -1)
	// Nor does it tell the collation of x IN (SELECT y COLLATE NOCASE).
	if m.list && !m.column.numeric() && t.box.mentions("collate") {
		return term{}, false
	}
	if m.list {
		info.In(i, 1)
	}
	return m, true
}

func (m *term) ranged() bool {
	return m.operator >= sqltable.Less && m.operator <= sqltable.GreaterOrEqual
}

// narrows reports whether a load can be given the term.
func (m *term) narrows() bool {
	c := m.column
	switch {
	case m.collation != c.collation:
		return false
	case m.ranged():
		return c.ByRange
	case m.operator == sqltable.NotEqual:
		return c.ByValue
	}
	return c.ByValue || c.ByRange
}

// A reading says how a column's values are turned into what a test compares.
type reading uint8

const (
	// unusable is for a test that is left to SQLite.
	unusable reading = iota
	asLoaded
	// asCollated is for the collation of another column, or one that the query names.
	asCollated
	// asNumber is for text that is compared with a number, where '05' may equal 5.
	asNumber
)

// A test is a term with its values. It holds for every row that SQLite would accept.
type test struct {
	*term
	reading reading
	// values are sorted and distinct. With none, no row is accepted.
	values []sqltable.Value
}

func (t test) equal(u test) bool { return t.reading == u.reading && slices.Equal(t.values, u.values) }

// key returns what the test compares of a row.
func (t test) key(row int32) sqltable.Value {
	v := t.column.at(row)
	if t.reading == asLoaded || v.Kind == sqltable.Null {
		return v
	}
	text := t.column.shown(v).Text
	if t.reading == asCollated {
		return sqltable.OfText(t.column.table.box.collations[t.collation](text))
	}
	if n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		return sqltable.OfInt(n)
	}
	x, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return sqltable.OfFloat(x)
}

// test reads the term's value, or up to most values of its list, into the buffer.
func (m *term) test(arg sqlite3.Value, most int, buffer []sqltable.Value) (t test, err error) {
	t = test{term: m, reading: asLoaded, values: buffer}
	switch {
	case m.operator == sqltable.IsNull, m.operator == sqltable.NotNull:
		t.values = append(t.values, sqltable.Value{})
		return t, nil
	case !m.list:
		return t, t.add(arg)
	}
	bytes, b := 0, m.column.table.box
	item, end := arg.InFirst()
	for ; end == nil && t.reading != unusable; item, end = arg.InNext() {
		if err := t.add(item); err != nil {
			return t, err
		}
		if len(t.values) > 0 {
			bytes += valueBytes + len(t.values[len(t.values)-1].Text)
		}
		if len(t.values) > most || bytes > b.Memory.Limit/16 {
			return test{term: m}, nil
		}
	}
	if end != nil && !errors.Is(end, endOfList) {
		return t, end
	}
	slices.SortFunc(t.values, sqltable.Compare)
	t.values = slices.CompactFunc(t.values, func(v, w sqltable.Value) bool { return sqltable.Compare(v, w) == 0 })
	return t, nil
}

const endOfList sqlite3.ErrorCode = 101 // SQLITE_DONE

func (t *test) add(arg sqlite3.Value) error {
	if arg.Type() == sqlite3.NULL {
		if t.takesNull {
			t.values = append(t.values, sqltable.Value{})
		}
		return nil
	}
	v, how, err := t.read(arg)
	if how == unusable || len(t.values) > 0 && how != t.reading {
		t.reading, t.values = unusable, nil
	} else {
		t.reading, t.values = how, append(t.values, v)
	}
	return err
}

// read follows SQLite's rules of affinity: https://sqlite.org/datatype3.html.
func (m *term) read(arg sqlite3.Value) (sqltable.Value, reading, error) {
	c := m.column
	v, ok := valueOf(arg)
	switch {
	case !ok:
		return v, unusable, nil
	case c.numeric() && v.Kind == sqltable.String:
		number := arg.Dup()
		defer number.Close()
		number.NumericType() // which converts it
		v, _ = valueOf(*number)
		return v, asLoaded, nil
	case c.numeric():
		return v, asLoaded, nil
	case v.Kind != sqltable.String && c.timed():
		return v, unusable, errTimeAsNumber
	case v.Kind != sqltable.String && m.operator == sqltable.In && c.Type == sqltable.Text:
		return v, asNumber, nil
	case v.Kind != sqltable.String:
		return v, unusable, nil
	case m.collation != c.collation:
		return sqltable.OfText(c.table.box.collations[m.collation](v.Text)), asCollated, nil
	}
	loaded, ok := c.loaded(v.Text)
	// Under any collation, a value is equal to its own spelling.
	if !ok || m.operator == sqltable.NotEqual && c.shown(loaded) != v {
		return v, unusable, c.checkLiteral(v.Text)
	}
	return loaded, asLoaded, c.checkLiteral(v.Text)
}

// conditions returns what a load can be told of the test. Impossible is true if no row meets it.
func (t test) conditions() (where []sqltable.Condition, impossible bool) {
	if t.reading != asLoaded || !t.narrows() {
		return nil, false
	}
	c, first, last := t.column, t.values[0], t.values[len(t.values)-1]
	one := func(operator sqltable.Operator, values ...sqltable.Value) []sqltable.Condition {
		return []sqltable.Condition{{Column: c.index, Operator: operator, Values: values}}
	}
	switch {
	case t.operator == sqltable.NotNull:
		return one(sqltable.NotNull), false
	case first.Kind == sqltable.Null:
		return one(sqltable.IsNull), false
	case t.ranged():
		return c.bound(t.operator, first), false
	case !c.ByValue:
		return append(c.bound(sqltable.GreaterOrEqual, first), c.bound(sqltable.LessOrEqual, last)...), false
	}
	var held []sqltable.Value
	for _, v := range t.values {
		if v, ok := c.holds(v); ok {
			held = append(held, v)
		}
	}
	if held == nil {
		return nil, t.operator == sqltable.In
	}
	return one(t.operator, held...), false
}

// holds returns the value of the column's own kind that equals v, if there is one.
func (c *column) holds(v sqltable.Value) (sqltable.Value, bool) {
	own := v
	switch {
	case v.Kind == sqltable.Null:
	case c.Type == sqltable.Text, v.Kind == sqltable.String:
		return v, c.Type == sqltable.Text && v.Kind == sqltable.String
	case c.Type == sqltable.Real:
		own = sqltable.OfFloat(v.Float())
	case v.Kind == sqltable.Float:
		own = sqltable.OfInt(int64(v.Float()))
	}
	return own, sqltable.Compare(own, v) == 0
}

// bound returns a condition of the column's own kind that v's implies, or none.
func (c *column) bound(operator sqltable.Operator, v sqltable.Value) []sqltable.Condition {
	own, ok := c.holds(v)
	if !ok && v.Kind == sqltable.Float && math.Abs(v.Float()) < 1<<53 { // between two integers
		own, ok = sqltable.OfInt(int64(math.Floor(v.Float()))), true
		if operator == sqltable.Less || operator == sqltable.LessOrEqual {
			operator = sqltable.LessOrEqual
		} else {
			operator = sqltable.Greater
		}
	}
	if !ok {
		return nil
	}
	return []sqltable.Condition{{Column: c.index, Operator: operator, Values: []sqltable.Value{own}}}
}
