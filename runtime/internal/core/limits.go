// Package core declares what the engine, package runtime and the server share: the limits
// of a call, and the errors that an agent may see.
package core

import (
	"cmp"
	"time"
)

// Limits bound one call. A field that is zero takes its default.
type Limits struct {
	// Deadline bounds a call, in the database too. Default 10 s.
	Deadline time.Duration
	// ResultBytes bounds a result's JSON. Default 32 KiB, since clients cut a result at
	// about 40,000 bytes, and its cursor would skip the rows that they cut.
	ResultBytes int
	// ScanBudget bounds the records that a call examines. Default 5,000. A call that
	// does not count refused records may examine as many of those again.
	ScanBudget int
	// LoadedBytes bounds the bytes that a call loads from the database. Default 32 MiB.
	LoadedBytes int
	// ListItems bounds the items that are printed of a list field. Default 100.
	ListItems int
	// FieldChars bounds the text of one field in a list. Default 2,000.
	FieldChars int
	// InValues bounds the values of an in or not_in filter. Default 100.
	InValues int
	// QueryChars bounds a search query. Default 500.
	QueryChars int
	// RequestBytes bounds a request's body, and so a call's arguments. Default 1 MiB.
	RequestBytes int
	// Nesting bounds the depth of a request's JSON. Default 32.
	Nesting int
	// SQLRecords bounds the visible records that one SQL query loads. Default 200,000. It may
	// pass over as many refused ones again.
	SQLRecords int
	// SQLBytes bounds the memory of one SQL query, with its rows. Default 128 MiB, and at least 4.
	SQLBytes int
	// Sandboxes bounds the SQL queries that the process runs at once. Default 4.
	Sandboxes int
}

// WithDefaults returns the limits with each zero field set to its default.
func WithDefaults(l Limits) Limits {
	return Fill(l, Limits{
		Deadline: 10 * time.Second, ResultBytes: 32 << 10, ScanBudget: 5000, LoadedBytes: 32 << 20, ListItems: 100,
		FieldChars: 2000, InValues: 100, QueryChars: 500, RequestBytes: 1 << 20, Nesting: 32,
		SQLRecords: 200_000, SQLBytes: 128 << 20, Sandboxes: 4,
	})
}

// MinResultBytes leaves room for a row beside a cursor and a note.
const MinResultBytes = 4 << 10

// minSQLBytes leaves room for SQLite itself.
const minSQLBytes = 4 << 20

// ForRun returns the limits that a tool works under: with defaults, and room for a result.
func ForRun(l Limits) Limits {
	l = WithDefaults(l)
	l.ResultBytes, l.SQLBytes = max(l.ResultBytes, MinResultBytes), max(l.SQLBytes, minSQLBytes)
	return l
}

// Fill returns the limits with each zero field taken from other.
func Fill(l, other Limits) Limits {
	return combine(l, other, func(a, b int64) int64 { return cmp.Or(a, b) })
}

// Tightest returns the lower of each pair of limits. A zero field counts as not set.
func Tightest(l, other Limits) Limits {
	return combine(l, other, func(a, b int64) int64 { return cmp.Or(min(a, b), a, b) })
}

// Negative reports whether any of the limits is below zero.
func Negative(l Limits) bool {
	return combine(l, Limits{}, func(a, _ int64) int64 { return min(a, 0) }) != Limits{}
}

func combine(a, b Limits, pick func(a, b int64) int64) Limits {
	count := func(a, b int) int { return int(pick(int64(a), int64(b))) }
	return Limits{
		Deadline:     time.Duration(pick(int64(a.Deadline), int64(b.Deadline))),
		ResultBytes:  count(a.ResultBytes, b.ResultBytes),
		ScanBudget:   count(a.ScanBudget, b.ScanBudget),
		LoadedBytes:  count(a.LoadedBytes, b.LoadedBytes),
		ListItems:    count(a.ListItems, b.ListItems),
		FieldChars:   count(a.FieldChars, b.FieldChars),
		InValues:     count(a.InValues, b.InValues),
		QueryChars:   count(a.QueryChars, b.QueryChars),
		RequestBytes: count(a.RequestBytes, b.RequestBytes),
		Nesting:      count(a.Nesting, b.Nesting),
		SQLRecords:   count(a.SQLRecords, b.SQLRecords),
		SQLBytes:     count(a.SQLBytes, b.SQLBytes),
		Sandboxes:    count(a.Sandboxes, b.Sandboxes),
	}
}
