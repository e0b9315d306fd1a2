// Package sqltable is what the engine and the SQL sandbox say to each other: which
// tables there are, how their rows are loaded, and what a query gave. It imports
// neither, so a program that declares no SQL does not link SQLite for it.
package sqltable

import (
	"context"
	"fmt"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// A Sandbox answers a query from a schema's tables, and from nothing else.
//
// It calls the schema and its tables on the caller's goroutine, and returns as soon as
// ctx ends. It may then still be at work, and calls q.Done once it has stopped. A mistake in the
// query is a core.ArgumentError.
type Sandbox func(ctx context.Context, q Query) (*Result, error)

// A Query is one SELECT statement, with the tables that it may read.
type Query struct {
	SQL    string
	Schema Schema
	// Now is the time throughout the query.
	Now time.Time
	// Records bounds the rows that are loaded.
	Records int
	Memory  *Memory
	// ResultBytes bounds the text of the result.
	ResultBytes int
	// Idle is called whenever the sandbox goes back to computing, and Done when it has stopped.
	Idle, Done func()
}

// A Memory counts the bytes that one query holds, in the sandbox and on their way there.
// What is charged to it must not depend on anything that the caller cannot see.
type Memory struct{ Limit, Used int }

// Hold charges bytes, or gives them back if they are negative.
func (m *Memory) Hold(bytes int) error {
	if m.Used += bytes; bytes > 0 && m.Left() < 0 {
		return m.Spent()
	}
	return nil
}

// Left returns the bytes that can still be held.
func (m *Memory) Left() int { return m.Limit - m.Used }

// Spent returns the error for a query that needs more.
func (m *Memory) Spent() error {
	return core.ArgumentError(fmt.Sprintf("the query needs more than its %d MiB of memory; "+
		"select fewer columns, narrow it in WHERE, or check its joins and recursion", m.Limit>>20))
}

// A Result is the first rows of a query's answer.
type Result struct {
	// Columns has no name twice.
	Columns []string
	Rows    [][]Value
	// Truncated says that more rows follow.
	Truncated bool
}

// A Schema is the tables that one caller may name.
type Schema interface {
	Names() []string
	// Table is called for each table that a query names, before any is loaded.
	Table(name string) (*Table, error)
	// Missing returns the error for any other name.
	Missing(name string) error
}

// A Table describes rows, and loads them.
type Table struct {
	Name, Description string
	Columns           []Column
	// Key names the columns that identify a row, if any do.
	Key []string
	// Joins has a condition for each way to another table, such as "a.b_id = b.id".
	Joins []string
	// MaxResults bounds the result of any query that reads the table.
	MaxResults int
	// Advice, if any, ends the error that the table has too many rows.
	Advice string
	// Load starts to read the columns of the rows that meet all the conditions. It may
	// give further rows too, but it must heed an In.
	Load func(columns []int, where []Condition) (Rows, error)
}

// Rows fills in the next row, with a value for each column that was asked for, and
// returns false at the end. It holds nothing that would have to be closed.
type Rows func(row []Value) (bool, error)

// A Column is one value of each row.
type Column struct {
	Name, Description string
	Type              Type
	Nullable          bool
	// Labels has the values of an enum, which is of the type Text or Labelled.
	Labels []Label
	// Padded says that the database pads the text with spaces, which SQL does not see.
	Padded bool
	// Withheld says that this caller may not read the column. It is never loaded.
	Withheld bool
	// ByValue says that In and NotIn narrow a load, and ByRange that Lt and the
	// like do. Under either, a load may be asked for null, or for any other value.
	ByValue, ByRange bool
	// Domain is the same for columns that are joined to each other, and otherwise empty.
	Domain string
}

// A Type says which values a column is loaded with, besides null, and what SQL sees.
type Type uint8

// The types.
const (
	Text     Type = iota // text
	Integer              // integers
	Real                 // floats other than NaN
	Boolean              // the integers 0 and 1
	Time                 // integers of unix seconds, which SQL sees as "2026-12-01 09:30:00"
	Date                 // the same for midnight in UTC, seen as "2026-12-01"
	Labelled             // integers, seen as their labels and ordered as numbers
)

// A Label is one value of an enum. Number is for the type Labelled.
type Label struct {
	Text   string
	Number int64
}

// A Condition holds a column against values of the kind that it is loaded with. Only IsNull
// holds for null, so NotIn without values asks for any row that has one.
type Condition struct {
	Column int
	// Operator is In, NotIn, IsNull or one that orders.
	Operator offer.Operator
	Values   []Value
}
