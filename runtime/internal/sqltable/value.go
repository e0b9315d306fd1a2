package sqltable

import (
	"cmp"
	"math"
	"strings"
)

// A Kind is one of SQLite's classes of values.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Int
	Float
	String
)

// A Value is a number, text or null. The zero Value is null.
type Value struct {
	Kind Kind
	// Int is the content of an Int, and the bits of a Float.
	Int  int64
	Text string
}

// OfInt returns an integer.
func OfInt(n int64) Value { return Value{Kind: Int, Int: n} }

// OfFloat returns a float, or null for NaN, which SQLite does not have.
func OfFloat(x float64) Value {
	if math.IsNaN(x) {
		return Value{}
	}
	return Value{Kind: Float, Int: int64(math.Float64bits(x))}
}

// OfText returns text.
func OfText(s string) Value { return Value{Kind: String, Text: s} }

// Float returns a number as a float.
func (v Value) Float() float64 {
	if v.Kind == Int {
		return float64(v.Int)
	}
	return math.Float64frombits(uint64(v.Int))
}

// Compare orders values as SQLite does: null, numbers by size, and then text by its bytes.
func Compare(a, b Value) int {
	switch {
	case a.Kind == Int && b.Kind == Int:
		return cmp.Compare(a.Int, b.Int)
	case a.Kind == Float && b.Kind == Float:
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind == Int && b.Kind == Float:
		return compareMixed(a.Int, b.Float())
	case a.Kind == Float && b.Kind == Int:
		return -compareMixed(b.Int, a.Float())
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	}
	return strings.Compare(a.Text, b.Text)
}

// compareMixed is exact even for an integer that no float holds.
func compareMixed(n int64, x float64) int {
	switch {
	case x >= 1<<63:
		return -1
	case x < -1<<63:
		return 1
	}
	return cmp.Or(cmp.Compare(n, int64(x)), cmp.Compare(float64(n), x))
}
