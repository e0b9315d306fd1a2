package sandbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// market has orders that are spread over a thousand days, and over the customers.
func market(orders, customers int) schema {
	made := func(name string, size int, row func(i int64) [4]sqltable.Value, columns ...sqltable.Column) *fake {
		var values [4]sqltable.Value
		table := sqltable.Table{Name: name, Key: []string{"id"}, Columns: columns}
		return &fake{Table: table, size: size, row: func(i int) []sqltable.Value { values = row(int64(i)); return values[:] }}
	}
	return schema{
		made("orders", orders, func(i int64) [4]sqltable.Value {
			return [4]sqltable.Value{num(i), num(i * 7919 % int64(customers)), num(i % 1000), num(i)}
		},
			sqltable.Column{Name: "id", Type: sqltable.Integer, ByValue: true},
			sqltable.Column{Name: "customer_id", Type: sqltable.Integer, ByValue: true, Domain: "customer"},
			sqltable.Column{Name: "day", Type: sqltable.Integer, ByValue: true, ByRange: true},
			sqltable.Column{Name: "total", Type: sqltable.Integer}),
		made("customers", customers, func(i int64) [4]sqltable.Value { return [4]sqltable.Value{num(i), num(i), num(i / 2)} },
			sqltable.Column{Name: "id", Type: sqltable.Integer, ByValue: true, Domain: "customer"},
			sqltable.Column{Name: "score", Type: sqltable.Integer},
			sqltable.Column{Name: "parent_id", Type: sqltable.Integer, ByValue: true, Domain: "customer"}),
	}
}

func TestLoadsAreFewAndNarrow(t *testing.T) {
	const joined = " FROM orders o JOIN customers c ON c.id = o.customer_id"
	for _, c := range []struct {
		sql, want     string
		loads, loaded int
	}{
		{"SELECT count(*) FROM orders WHERE day = 7", "100", 1, 100},
		{"SELECT count(*) FROM orders WHERE day >= abs(-998) - 0.5", "200", 1, 200},
		{"SELECT count(*) FROM orders WHERE day IN (1, 2, '3')", "300", 1, 300},
		{"SELECT count(*) FROM orders WHERE day = 1 OR id = 1 OR customer_id = 0", "101", 3, 102},
		{"SELECT count(*) FROM orders WHERE day = lower('monday')", "0", 0, 0},
		{"SELECT id FROM orders LIMIT 2", "0 1", 1, firstStep},
		{"SELECT count(score)" + joined + " WHERE day < 10", "1000", 7, 2001},
		{"SELECT count(score) FROM orders o JOIN customers c ON c.id = o.total WHERE day < 10", "1000", 7, 2001},
		{"SELECT count(score) FROM orders o LEFT JOIN customers c ON c.id IS o.customer_id WHERE day < 10", "1000", 7, 2001},
		{"SELECT count(*) FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE day < 50)", "5000", 4, 10_000},
		{"SELECT count((SELECT score FROM customers WHERE id = customer_id)) FROM orders WHERE day < 10", "1000", 7, 2001},
		{"SELECT count(score) FROM (SELECT customer_id FROM orders WHERE day < 10 GROUP BY 1) t " +
			"JOIN customers c ON c.id = t.customer_id", "1000", 7, 2001},
		{"WITH RECURSIVE t(id) AS (SELECT 100 UNION ALL SELECT c.id FROM customers c JOIN t ON c.parent_id = t.id) " +
			"SELECT count(*) FROM t", "1023", 14, 1030},
	} {
		s := market(100_000, 100_000)
		got := s.ask(t, c.sql)
		if loads, loaded := s[0].loads+s[1].loads, s[0].loaded+s[1].loaded; got != c.want || loads > c.loads || loaded > c.loaded {
			t.Errorf("%s: got %s after %d loads of %d rows, want %s after %d of %d", c.sql, got, loads, loaded, c.want, c.loads, c.loaded)
		}
	}
}

// In quadratic time each of these takes 1.6 billion steps, and so misses the deadline of ask.
func TestJoinsAreNotQuadratic(t *testing.T) {
	for _, on := range []string{
		"c.id = o.customer_id", "c.score = o.total", "c.score IS o.total", "c.score IN (o.total, -1)", "c.id = o.total + 0",
		"c.score BETWEEN o.total AND o.total + 0.5", "c.score = o.total || ''", "c.score = o.total OR c.id = -o.id",
		"c.score = o.total AND c.parent_id IN (SELECT id FROM orders)",
	} {
		s := market(40_000, 40_000)
		got := s.ask(t, "SELECT count(c.id) FROM orders o LEFT JOIN customers c ON "+on)
		if got != "40000" || s[1].loads > 50 {
			t.Errorf("%s: got %s after %d loads", on, got, s[1].loads)
		}
	}
}

func TestATableIsWholeOrTheQueryFails(t *testing.T) {
	ask := func(sql string) string {
		q := market(1000, 500).query(sql)
		q.Records = 1000
		return answer(t, q)
	}
	for sql, want := range map[string]string{
		"SELECT count(*) FROM orders": "1000",
		// A row counts once, however often it is loaded.
		"SELECT (SELECT count(*) FROM orders WHERE day < 900), count(*) FROM orders a JOIN orders b ON b.id = a.total": "900|1000",
		"SELECT (SELECT count(*) FROM customers WHERE id = 1), count(*) FROM orders": "error: the query needs more than the 1000 rows that " +
			"one call may load; narrow orders in WHERE by comparing one of these columns itself, not a function of it: id, customer_id, day",
	} {
		if got := ask(sql); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestLoadsAreBounded(t *testing.T) {
	s := market(100, 2000)
	q := s.query("SELECT count((SELECT score FROM customers WHERE id = -value)) FROM generate_series(1, 5000)")
	q.Records = 1000 // so that the whole table is no way out
	if got := answer(t, q); !strings.Contains(got, "narrow customers") || s[1].loads > mostLoads+1 {
		t.Errorf("got %s after %d loads", got, s[1].loads)
	}
}

// A generator makes tables with the values on which comparisons disagree, and queries of them.
type generator struct{ *rand.Rand }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

var mixed = []struct {
	column   sqltable.Column
	values   []sqltable.Value
	literals []string
}{
	{sqltable.Column{Name: "i", Type: sqltable.Integer}, []sqltable.Value{num(-1), num(0), num(1), num(2), num(5), num(1<<53 + 1), num(1 << 53)},
		[]string{"5", "1", "'05'", "' 5'", "2.0", "1.5", "-0.5", "'a'", "9007199254740993", "9007199254740992.0", "1e30", "x'35'"}},
	{sqltable.Column{Name: "r", Type: sqltable.Real}, []sqltable.Value{flo(0), flo(0.1), flo(1.5), flo(2), flo(5), flo(1 << 53)},
		[]string{"0.1", "5", "'1.50'", "-0.0", "9007199254740993", "'b'"}},
	{sqltable.Column{Name: "s"}, []sqltable.Value{text("5"), text("05"), text("5.0"), text("1.5"), text("a"), text("A"), text("a "),
		text(""), text("open"), text("low"), text("2026-12-01"), text("2026-12-01 00:00:00")},
		[]string{"'5'", "5", "1.5", "'a'", "'A' COLLATE NOCASE", "'a' COLLATE RTRIM", "CAST(5 AS INTEGER)", "''"}},
	{sqltable.Column{Name: "e", Labels: states}, []sqltable.Value{text("open"), text("closed"), text("OPEN")},
		[]string{"'open'", "'closed'", "'open' COLLATE NOCASE", "upper('open')"}},
	{sqltable.Column{Name: "p", Type: sqltable.Labelled, Labels: priorities}, []sqltable.Value{num(1), num(2), num(5), num(10)},
		[]string{"'low'", "'high'", "'5'", "'2'", "2", "'normal' COLLATE BINARY", "'2' COLLATE BINARY"}},
	{sqltable.Column{Name: "t", Type: sqltable.Time}, []sqltable.Value{at("2026-12-01"), at("2026-12-01 09:00:00"), at("2026-12-01 09:00:01")},
		[]string{"'2026-12-01'", "'2026-12-01 09:00:00.5'", "'2026-12-01T10:00:00+01:00'", "'2026-12'", "'2026-12-01' COLLATE BINARY"}},
	{sqltable.Column{Name: "d", Type: sqltable.Date}, []sqltable.Value{at("2026-12-01"), at("2026-12-02")},
		[]string{"'2026-12-01'", "'2026-12-01 09:00:00'", "datetime('2026-12-02')"}},
}

func (g generator) table(name string) *fake {
	table, rows := sqltable.Table{Name: name}, make([][]sqltable.Value, g.IntN(14))
	for _, m := range mixed {
		c := m.column
		c.ByValue, c.ByRange, c.Domain = g.IntN(4) > 0, g.IntN(4) > 0, pick(g, "", c.Name)
		table.Columns = append(table.Columns, c)
		for i := range rows {
			rows[i] = append(rows[i], pick(g, append(m.values, null)...))
		}
	}
	return rowsOf(table, rows...)
}

// condition is about the first of the aliases, and may compare it with the others.
func (g generator) condition(depth int, aliases ...string) string {
	if depth > 0 && g.IntN(2) == 0 {
		return "(" + g.condition(depth-1, aliases...) + pick(g, " AND ", " AND ", " OR ") + g.condition(depth-1, aliases...) + ")"
	}
	m := pick(g, mixed...)
	left := aliases[0] + "." + m.column.Name
	like := func(alias string) string { return alias + "." + pick(g, m, m, pick(g, mixed[:5]...)).column.Name }
	right := func() string {
		if len(aliases) > 1 && g.IntN(3) > 0 {
			return pick(g, "", "", "", "+") + like(pick(g, aliases[1:]...))
		}
		return pick(g, append(m.literals, "NULL")...)
	}
	operator := pick(g, " = ", " = ", " = ", " IS ", " <> ", " IS NOT ", " < ", " <= ", " > ", " >= ")
	switch g.IntN(12) {
	case 0:
		return left + pick(g, " IS NULL", " IS NOT NULL")
	case 1, 2:
		return left + pick(g, " IN (", " IN (", " NOT IN (") + right() + ", " + right() + ", " + right() + ")"
	case 3:
		return left + " IN (SELECT " + like("z") + pick(g, "", "", " COLLATE NOCASE") + " FROM b z WHERE " + g.condition(0, "z") + ")"
	case 4:
		return left + " BETWEEN " + right() + " AND " + right()
	case 5:
		return right() + operator + left
	case 6:
		return "(" + left + ", " + aliases[0] + ".i)" + pick(g, " = ", " > ", " <= ") + "(" + right() + ", 1)"
	}
	return left + operator + right()
}

func (g generator) query() string {
	other, some := pick(g, "a", "b"), pick(g, "x.*", "x.e", "1")
	switch g.IntN(5) {
	case 0:
		return "SELECT " + some + " FROM a x WHERE " + g.condition(3, "x")
	case 1:
		return "SELECT " + some + ", (SELECT count(*) FROM " + other + " y WHERE " + g.condition(2, "y", "x") + ") FROM a x"
	case 2:
		return "SELECT x.i, y.s, w.p FROM a x JOIN " + other + " y ON " + g.condition(1, "y", "x") +
			" LEFT JOIN b w ON " + g.condition(1, "w", "x", "y")
	}
	return "SELECT " + some + ", y.e FROM a x " + pick(g, "", "CROSS", "LEFT", "RIGHT", "FULL") + " JOIN " + other + " y ON " +
		g.condition(2, "y", "x") + pick(g, "", " WHERE "+g.condition(1, pick(g, "x", "y")))
}

// copied returns a sandbox in which ordinary tables, without any index, hide the virtual ones.
func copied(t *testing.T, s schema) *box {
	b := &box{Query: s.query(""), requests: make(chan func()), longest: longestText}
	b.ctx, b.stop = context.WithCancelCause(t.Context())
	go func() {
		for request := range b.requests {
			request()
		}
	}()
	defer close(b.requests)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(b.open())
	must(b.conn.SetAuthorizer(nil))
	must(b.conn.Exec("PRAGMA automatic_index = off"))
	for i, f := range s {
		must(b.conn.Exec("SELECT 1 FROM " + f.Name + " LIMIT 0"))
		var declarations []string
		for _, c := range b.tables[i].columns {
			declarations = append(declarations, c.declaration())
		}
		must(b.conn.Exec(fmt.Sprintf("CREATE TEMP TABLE %[1]s (%[2]s); INSERT INTO temp.%[1]s SELECT * FROM main.%[1]s",
			f.Name, strings.Join(declarations, ", "))))
	}
	return b
}

// refusals matches the errors for the comparisons that make no sense.
var refusals = regexp.MustCompile(`^(a time|a number|an enum|a function of an enum)|has no value`)

func TestNarrowingNeverChangesAnAnswer(t *testing.T) {
	answered := 0
	for seed := range uint64(40) {
		g := generator{rand.New(rand.NewPCG(seed, 26))}
		s := schema{g.table("a"), g.table("b")}
		plain := copied(t, s)
		for range 60 {
			sql := g.query()
			result, err := Run(t.Context(), s.query(sql))
			if err != nil && refusals.MatchString(err.Error()) {
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %s: %v", seed, sql, err)
			}
			stmt, _, err := plain.conn.Prepare(sql)
			if err != nil {
				t.Fatal(err)
			}
			reference, err := plain.collect(stmt)
			got, want := slices.Sorted(slices.Values(lines(result))), slices.Sorted(slices.Values(lines(reference)))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("seed %d: %s\n got %.300q\nwant %.300q, %v", seed, sql, strings.Join(got, " "), strings.Join(want, " "), err)
			}
			answered += min(len(want), 1)
		}
		plain.close()
	}
	if answered < 1000 {
		t.Errorf("only %d queries had rows", answered)
	}
}
