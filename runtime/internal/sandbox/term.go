package sandbox

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A term is a condition of the query on one column, whose value comes later.
type term struct {
	column   *column
	operator offer.Operator
	// list is true for an IN, and takesNull for an IS and an IS NOT NULL.
	list, takesNull bool
	collation       string
	// varies is set once the term's value has been seen to change.
	varies bool
}

var operators = map[sqlite3.IndexConstraintOp]offer.Operator{
	sqlite3.INDEX_CONSTRAINT_EQ: offer.In, sqlite3.INDEX_CONSTRAINT_IS: offer.In,
	sqlite3.INDEX_CONSTRAINT_NE: offer.NotIn,
	sqlite3.INDEX_CONSTRAINT_LT: offer.Lt, sqlite3.INDEX_CONSTRAINT_LE: offer.Lte,
	sqlite3.INDEX_CONSTRAINT_GT: offer.Gt, sqlite3.INDEX_CONSTRAINT_GE: offer.Gte,
	sqlite3.INDEX_CONSTRAINT_ISNULL: offer.IsNull, sqlite3.INDEX_CONSTRAINT_ISNOTNULL: offer.NotIn,
}

func (t *table) term(info *sqlite3.IndexInfo, i int, constraint sqlite3.IndexConstraint) (term, bool) {
	operator, known := operators[constraint.Op]
	if !known || !constraint.Usable || constraint.Column < 0 || !t.columns[constraint.Column].used {
		return term{}, false
	}
	m := term{column: t.columns[constraint.Column], operator: operator, collation: strings.ToLower(info.Collation(i))}
	m.takesNull = constraint.Op == sqlite3.INDEX_CONSTRAINT_IS || constraint.Op == sqlite3.INDEX_CONSTRAINT_ISNOTNULL
	switch {
	// SQLite does not tell the collation of a <>; see read.
	case m.column.numeric(), operator == offer.IsNull, operator == offer.NotIn:
		m.collation = m.column.collation
	case m.collation != m.column.collation && (operator != offer.In || t.box.collations[m.collation] == nil):
		return term{}, false
	}
	m.list = operator == offer.In && info.In(i, -1)
	// Nor does it tell the collation of x IN (SELECT y COLLATE NOCASE).
	if m.list && !m.column.numeric() && t.box.mentions("collate") {
		return term{}, false
	}
	if m.list {
		info.In(i, 1)
	}
	return m, true
}

// narrows reports whether a load can be given the term.
func (m *term) narrows() bool {
	c := m.column
	switch {
	case m.collation != c.collation:
		return false
	case m.operator.Orders():
		return c.ByRange
	case m.operator == offer.NotIn && !m.takesNull:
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
	// values are sorted and distinct. Under asLoaded, those of an equality are of the column's own kind.
	values []sqltable.Value
}

func (t test) impossible() bool { return t.reading != unusable && len(t.values) == 0 }

func (t test) equal(u test) bool { return t.reading == u.reading && slices.Equal(t.values, u.values) }

// key returns what the test compares of a row.
func (t test) key(row int32) sqltable.Value {
	v := t.column.at(row)
	if t.reading == asLoaded || v.Kind == sqltable.Null {
		return v
	}
	text := t.column.shown(v).Text
	if t.reading == asCollated {
		return t.column.table.box.collations[t.collation](text)
	}
	if n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		return sqltable.OfInt(n)
	}
	x, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return sqltable.OfFloat(x)
}

// test reads the term's value, or up to most values of its list.
func (m *term) test(arg sqlite3.Value, most int) test {
	t, b := test{term: m, reading: asLoaded}, m.column.table.box
	switch {
	case m.operator == offer.IsNull, m.takesNull && arg.Type() == sqlite3.NULL:
		t.values = []sqltable.Value{{}}
		return t
	case !m.list:
		t.add(arg)
		return t
	}
	item, end := arg.InFirst()
	for room := b.Memory.Limit / 16; end == nil; item, end = arg.InNext() {
		most, room = most-1, room-valueBytes-t.add(item)
		if most < 0 || room < 0 || t.reading == unusable {
			return test{term: m}
		}
	}
	if !errors.Is(end, endOfList) {
		b.fail(end)
	}
	slices.SortFunc(t.values, sqltable.Compare)
	t.values = slices.CompactFunc(t.values, func(v, w sqltable.Value) bool { return sqltable.Compare(v, w) == 0 })
	return t
}

const endOfList sqlite3.ErrorCode = 101 // SQLITE_DONE

// add leaves out a value that no row can match. It returns the length of the value's text.
func (t *test) add(arg sqlite3.Value) int {
	if arg.Type() == sqlite3.NULL {
		return 0
	}
	v, how := t.read(arg)
	held := true
	if how == asLoaded && !t.operator.Orders() {
		v, held = t.column.holds(v)
	}
	switch {
	case how == unusable, len(t.values) > 0 && how != t.reading, !held && t.operator == offer.NotIn:
		t.reading, t.values = unusable, nil
	case held:
		t.reading, t.values = how, append(t.values, v)
	}
	return len(v.Text)
}

// read follows SQLite's rules of affinity: https://sqlite.org/datatype3.html.
func (m *term) read(arg sqlite3.Value) (sqltable.Value, reading) {
	c, b := m.column, m.column.table.box
	v, ok := valueOf(arg)
	switch {
	case !ok:
		return v, unusable
	case c.numeric() && v.Kind == sqltable.String:
		number := arg.Dup()
		defer number.Close()
		number.NumericType() // which converts it
		v, _ = valueOf(*number)
		return v, asLoaded
	case c.numeric():
		return v, asLoaded
	case v.Kind != sqltable.String && c.timed():
		b.fail(errTimeAsNumber)
		return v, unusable
	case v.Kind != sqltable.String && m.operator == offer.In && c.Type == sqltable.Text:
		return v, asNumber
	case v.Kind != sqltable.String:
		return v, unusable
	case m.collation != c.collation:
		return b.collations[m.collation](v.Text), asCollated
	}
	b.fail(c.checkLiteral(v.Text))
	loaded, ok := c.loaded(v.Text)
	// Under any collation, a value is equal to its own spelling.
	if !ok || m.operator == offer.NotIn && c.shown(loaded) != v {
		return v, unusable
	}
	return loaded, asLoaded
}

// conditions returns what a load can be told of the test.
func (t test) conditions() []sqltable.Condition {
	switch c := t.column; {
	case t.reading != asLoaded || !t.narrows():
		return nil
	case t.operator == offer.NotIn && t.takesNull:
		return c.condition(offer.NotIn)
	case t.values[0].Kind == sqltable.Null:
		return c.condition(offer.IsNull)
	case t.operator.Orders():
		return c.bound(t.operator, t.values[0])
	case c.ByValue:
		return c.condition(t.operator, t.values...)
	default:
		first, last := t.values[0], t.values[len(t.values)-1]
		return append(c.condition(offer.Gte, first), c.condition(offer.Lte, last)...)
	}
}

func (c *column) condition(operator offer.Operator, values ...sqltable.Value) []sqltable.Condition {
	return []sqltable.Condition{{Column: c.index, Operator: operator, Values: values}}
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
func (c *column) bound(operator offer.Operator, v sqltable.Value) []sqltable.Condition {
	if own, ok := c.holds(v); ok {
		return c.condition(operator, own)
	} else if v.Kind != sqltable.Float || math.Abs(v.Float()) >= 1<<53 {
		return nil
	}
	below := sqltable.OfInt(int64(math.Floor(v.Float()))) // v lies between two integers
	if operator == offer.Lt || operator == offer.Lte {
		return c.condition(offer.Lte, below)
	}
	return c.condition(offer.Gt, below)
}
