package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

var (
	num  = sqltable.OfInt
	flo  = sqltable.OfFloat
	text = sqltable.OfText
	null sqltable.Value
	now  = time.Date(2026, 12, 31, 10, 0, 0, 0, time.UTC)
)

func at(moment string) sqltable.Value {
	t, _ := parseTime(moment)
	return num(t.Unix())
}

// A fake is a table whose loads give exactly the rows that meet their conditions.
type fake struct {
	sqltable.Table
	size int
	row  func(i int) []sqltable.Value
	// What has been asked of it.
	loads, loaded int
	columns       []int
}

func rowsOf(table sqltable.Table, rows ...[]sqltable.Value) *fake {
	return &fake{Table: table, size: len(rows), row: func(i int) []sqltable.Value { return rows[i] }}
}

func (f *fake) load(columns []int, where []sqltable.Condition) (sqltable.Rows, error) {
	f.loads, f.columns = f.loads+1, columns
	for _, c := range where {
		if err := f.check(c); err != nil {
			return nil, err
		}
	}
	i := -1
	return func(into []sqltable.Value) (bool, error) {
		for i++; i < f.size; i++ {
			row := f.row(i)
			if slices.ContainsFunc(where, func(c sqltable.Condition) bool { return !meets(row[c.Column], c) }) {
				continue
			}
			for n, column := range columns {
				into[n] = row[column]
			}
			f.loaded++
			return true, nil
		}
		return false, nil
	}, nil
}

// check holds the sandbox to its side of the contract.
func (f *fake) check(c sqltable.Condition) error {
	column, kind := f.Columns[c.Column], sqltable.Int
	switch column.Type {
	case sqltable.Text:
		kind = sqltable.String
	case sqltable.Real:
		kind = sqltable.Float
	}
	allowed := column.ByRange
	switch {
	case c.Values == nil && c.Operator != offer.In:
		allowed = column.ByValue || column.ByRange
	case !c.Operator.Orders():
		allowed = column.ByValue
	}
	if !allowed || len(c.Values) > mostKeys || slices.ContainsFunc(c.Values, func(v sqltable.Value) bool { return v.Kind != kind }) {
		return fmt.Errorf("%s cannot be narrowed by %+v", column.Name, c)
	}
	return nil
}

func meets(v sqltable.Value, c sqltable.Condition) bool {
	switch {
	case v.Kind == sqltable.Null || c.Operator == offer.IsNull:
		return v.Kind == sqltable.Null && c.Operator == offer.IsNull
	case c.Values == nil:
		return true
	case c.Operator == offer.In:
		_, found := slices.BinarySearchFunc(c.Values, v, sqltable.Compare)
		return found
	}
	order := sqltable.Compare(v, c.Values[0])
	return map[offer.Operator]bool{
		offer.NotIn: order != 0, offer.Lt: order < 0, offer.Lte: order <= 0,
		offer.Gt: order > 0, offer.Gte: order >= 0,
	}[c.Operator]
}

type schema []*fake

func (s schema) Names() (names []string) {
	for _, f := range s {
		names = append(names, f.Name)
	}
	return names
}

func (s schema) Table(name string) (*sqltable.Table, error) {
	f := s[slices.Index(s.Names(), name)]
	t := f.Table
	if t.Load == nil {
		t.Load = f.load
	}
	if t.MaxResults == 0 {
		t.MaxResults = 1 << 20
	}
	return &t, nil
}

func (s schema) Missing(name string) error { return sqltable.NoSuchTable(name, s.Names()) }

func (s schema) query(sql string) sqltable.Query {
	return sqltable.Query{
		SQL: sql, Schema: s, Now: now, Records: 200_000, ResultBytes: 1 << 24,
		Memory: &sqltable.Memory{Limit: 128 << 20}, Idle: func() {}, Done: func() {},
	}
}

// ask returns the rows with " " between them and "|" between values, or "error: " and a refusal.
func (s schema) ask(t testing.TB, sql string) string {
	t.Helper()
	return answer(t, s.query(sql))
}

func answer(t testing.TB, q sqltable.Query) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	result, err := Run(ctx, q)
	if refusal, ok := errors.AsType[core.ArgumentError](err); ok {
		return "error: " + string(refusal)
	} else if err != nil {
		t.Fatalf("%.300s: %v", q.SQL, err)
	}
	return strings.Join(lines(result), " ")
}

func lines(result *sqltable.Result) (rows []string) {
	for _, row := range result.Rows {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = [...]string{"null", strconv.FormatInt(v.Int, 10), strconv.FormatFloat(v.Float(), 'g', 15, 64), v.Text}[v.Kind]
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

// expect takes pairs of a query and its answer. An error need only hold the rest of the text.
func (s schema) expect(t *testing.T, cases ...string) {
	t.Helper()
	for pair := range slices.Chunk(cases, 2) {
		got := s.ask(t, pair[0])
		part, isError := strings.CutPrefix(pair[1], "error: ")
		if got != pair[1] && (!isError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
			t.Errorf("%.300s\n got %.600s\nwant %s", pair[0], got, pair[1])
		}
	}
}

var (
	states     = []sqltable.Label{{Text: "open"}, {Text: "closed"}}
	priorities = []sqltable.Label{{Text: "low", Number: 1}, {Text: "normal", Number: 2}, {Text: "high", Number: 10}}
)

func shop() schema {
	orders := sqltable.Table{Name: "orders", Key: []string{"id"}, Columns: []sqltable.Column{
		{Name: "id", Type: sqltable.Integer, ByValue: true, ByRange: true},
		{Name: "customer_id", Type: sqltable.Integer, ByValue: true, Domain: "customer"},
		{Name: "state", Labels: states, ByValue: true},
		{Name: "priority", Type: sqltable.Labelled, Labels: priorities, ByValue: true},
		{Name: "total", Type: sqltable.Real},
		{Name: "placed", Type: sqltable.Time, ByRange: true},
		{Name: "due", Type: sqltable.Date, ByRange: true},
		{Name: "paid", Type: sqltable.Boolean, ByValue: true},
	}}
	customers := sqltable.Table{Name: "customers", Key: []string{"id"}, Columns: []sqltable.Column{
		{Name: "id", Type: sqltable.Integer, ByValue: true, Domain: "customer"},
		{Name: "name"},
		{Name: "iban", Withheld: true},
		{Name: "group"},
	}}
	return schema{
		rowsOf(orders,
			[]sqltable.Value{num(1), num(1), text("open"), num(10), flo(0.1), at("2026-11-30 23:30:00"), at("2026-12-01"), num(1)},
			[]sqltable.Value{num(2), num(1), text("closed"), num(1), flo(0.2), at("2026-12-01 09:00:00"), at("2026-12-02"), num(0)},
			[]sqltable.Value{num(3), num(2), text("open"), num(2), flo(7), at("2026-12-28 00:00:00"), null, num(0)},
			[]sqltable.Value{num(4), null, text("open"), num(5), null, at("2026-06-30 12:00:00"), null, num(1)}),
		rowsOf(customers,
			[]sqltable.Value{num(1), text("Jón Smith"), text("secret"), text("a")},
			[]sqltable.Value{num(2), text("ΟΔΥΣΣΕΥΣ"), text("secret"), text("b")}),
	}
}
