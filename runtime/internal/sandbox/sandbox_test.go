package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

func TestAnswers(t *testing.T) {
	shop().expect(t,
		"SELECT c.name, sum(total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1", "Jón Smith|0.3 ΟΔΥΣΣΕΥΣ|7",
		"select * from ORDERS where id = 1; -- the first", "1|1|open|high|0.1|2026-11-30 23:30:00|2026-12-01|1",
		"SELECT * FROM customers LIMIT 1", "1|Jón Smith|a",
		"SELECT id, rank() OVER (PARTITION BY customer_id ORDER BY total DESC) FROM orders WHERE customer_id = 1", "2|1 1|2",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT count(*) FROM n", "3",
		`SELECT value FROM json_each('["a","b"]')`, "a b",
		"SELECT sum(value) FROM generate_series(1, 4)", "10",
		"SELECT round(1250, -2), round(-1234.5, -1), round(2.345678, 2), round(NULL, 1), round(7, -999)", "1300|-1230|2.35|null|0",
		"SELECT 9007199254740993 + 2", "9007199254740995",
		"SELECT median(id), percentile(id, 25), percentile_cont(id, 1), var_pop(id) FROM orders", "2.5|1.75|4|1.25",
		"SELECT median(total) OVER (ORDER BY id ROWS 1 PRECEDING) FROM orders", "0.1 0.15 3.6 7",
	)
}

func TestText(t *testing.T) {
	shop().expect(t,
		"SELECT id FROM customers WHERE name LIKE 'οδυσσευς' OR name LIKE 'JÓ_ s%H'", "1 2",
		"SELECT lower('ÉA'), upper('éa'), unaccent('Jón Søren Łódź й'), instr('héllo', 'l'), instr('a', 'b')", "éa|ÉA|Jon Soren Lodz и|3|0",
		"SELECT name FROM customers ORDER BY edit_distance(name, 'jon smyth') LIMIT 1", "Jón Smith",
		"SELECT edit_distance('Jón Smith', 'jon smyth'), edit_distance(NULL, 'a'), NULL LIKE '%', lower(NULL)", "1|null|null|null",
		"SELECT replace('aXbX', 'X', 'yy'), replace('a', '', 'b'), trim('éxaé', 'xé'), ltrim('xax', 'x'), rtrim('xax', 'x'), trim(' a ')",
		"ayybyy|a|a|ax|xa|a",
		"SELECT 'a1' GLOB '[a-z][0-9]', 'A' GLOB 'a*', 'a.b' GLOB '?.*', ']' GLOB '[]]', 'abc' REGEXP '^a.c$'", "1|0|1|1|1",
		"SELECT '5%' LIKE '5!%' ESCAPE '!', '55' LIKE '5!%' ESCAPE '!'", "1|0",
		"SELECT 'a' REGEXP '('", "error: missing closing )",
	)
}

// The reference is SQLite's own LIKE, which is right for ASCII.
func TestLikeAgreesWithSQLite(t *testing.T) {
	b := &box{ctx: t.Context()}
	defer b.close()
	words := func(letters string, longest int) []string {
		all := []string{""}
		for i := 0; len(all[i]) < longest; i++ {
			for _, r := range letters {
				all = append(all, all[i]+string(r))
			}
		}
		return all
	}
	for _, pattern := range words("aB%_", 4) {
		for _, subject := range words("ab", 4) {
			want := b.original("like", text(pattern), text(subject))
			if got := b.matchLike(likeParts(pattern, ""), subject); got != (want.Int == 1) {
				t.Fatalf("%q LIKE %q = %v", subject, pattern, got)
			}
		}
	}
}

func TestTimesAreRightOrRefused(t *testing.T) {
	shop().expect(t,
		"SELECT date('now', '-1 week'), date('now', '-6 months'), date('2024-02-29', '+1 year')", "2026-12-24|2026-06-30|2025-02-28",
		"SELECT date('now', '-1 month', 'floor'), date('now', '-1 month', 'CEILING')", "2026-11-30|2026-12-01",
		"SELECT current_date, current_timestamp, date(), strftime('%H')", "2026-12-31|2026-12-31 10:00:00|2026-12-31|10",
		"SELECT date('now', 'start of week'), date('2026-12-28', 'start of week'), date('now', 'start of quarter')",
		"2026-12-28|2026-12-28|2026-10-01",
		"SELECT date(placed, 'Europe/Paris'), datetime(placed, 'America/New_York') FROM orders WHERE id IN (1, 4)",
		"2026-12-01|2026-11-30 18:30:00 2026-06-30|2026-06-30 08:00:00",
		"SELECT datetime('now', 'Asia/Tokyo', 'start of day', 'utc'), datetime(0, 'unixepoch', 'Asia/Kolkata')",
		"2026-12-30 15:00:00|1970-01-01 05:30:00",
		"SELECT date(due), julianday('2026-12-03') - julianday(due) FROM orders WHERE id IN (1, 3)", "2026-12-01|2 null|null",
		"SELECT id FROM orders WHERE placed >= '2026-12-01T00:00:00Z'", "2 3",
		"SELECT id FROM orders WHERE placed BETWEEN '2026-12-01T00:00:00+01:00' AND '2026-12-01T09:00:00Z'", "1 2",
		"SELECT id FROM orders WHERE placed = '2026-12-28'", "3",
		"SELECT id FROM orders WHERE due >= datetime('now', 'start of month')", "1 2",
		"SELECT id FROM orders WHERE placed >= '2026-12' AND placed < '2027'", "2 3",
		"SELECT id FROM (SELECT id, placed AS p FROM orders ORDER BY 2 LIMIT 9) WHERE p >= '2026-12-01T00:00:00Z'", "2 3",
		"SELECT CAST(strftime('%Y', placed) AS INTEGER) = 2026, strftime('%m', placed) = '11' FROM orders LIMIT 1", "1|1",

		"SELECT customer_id FROM orders GROUP BY 1 HAVING max(placed) >= '2026-12-01T00:00:00Z'", "error: around both",
		"SELECT id FROM orders WHERE datetime(placed) >= '2026-12-01T00:00:00Z'", "error: around both",
		"SELECT CAST(placed AS DATE) FROM orders", "error: use date(t)",
		"SELECT CAST(7 AS DECIMAL) / 2", "error: CAST(x AS REAL)",
		"SELECT due - placed FROM orders", "error: julianday(a) - julianday(b)",
		"SELECT id FROM orders WHERE placed > current_date - 7", "error: datetime(t, '+7 days')",
		"SELECT id FROM orders WHERE placed > 1700000000", "error: cannot be compared with a number",
		"SELECT id FROM orders WHERE strftime('%Y', placed) = 2026", "error: strftime gives text",
		"SELECT date('now', '-1 fortnight')", "error: '-1 fortnight') has no value",
		"SELECT date('12/01/2026')", "error: A time is like",
		"SELECT date(1700000000)", "error: 'unixepoch'",
		"SELECT strftime('%B', 'now')", "error: A format has %Y",
		"SELECT date('now', 'localtime')", "error: name the zone",
		"SELECT date('now', 'Europe/Atlantis')", "error: not an IANA time zone",
		"SELECT date('now', '../../etc/passwd')", "error: not an IANA time zone",
		"SELECT strftime()", "error: wrong number of arguments",
	)
}

func TestMistakesWithTimesAreFollowedThroughAQuery(t *testing.T) {
	const arithmetic, format, day = "error: julianday(a) - julianday(b)", "error: strftime gives text", "error: around both"
	shop().expect(t,
		"SELECT max(placed) - min(placed) FROM orders", arithmetic,
		"SELECT max(placed) - min(placed) FROM orders GROUP BY total", arithmetic,
		"SELECT avg(due - placed) FROM orders GROUP BY total", arithmetic,
		"SELECT placed - lag(placed) OVER (ORDER BY id) FROM orders", arithmetic,
		"SELECT 1 + max(placed) OVER (PARTITION BY total) FROM orders", arithmetic,
		"SELECT (SELECT max(placed) FROM orders) - 7", arithmetic,
		"WITH t AS MATERIALIZED (SELECT min(placed) AS a FROM orders GROUP BY total) SELECT x.a - y.a FROM t x, t y", arithmetic,
		"SELECT max(CASE WHEN paid THEN placed END) - min(CASE WHEN paid THEN due END) FROM orders", arithmetic,
		"SELECT avg(placed) FROM orders", arithmetic,
		"SELECT CAST(placed AS INTEGER) FROM orders", arithmetic,
		"SELECT 1 FROM orders GROUP BY total HAVING max(placed) > 1700000000", "error: cannot be compared with a number",
		"SELECT id FROM orders WHERE strftime('%w', placed) IN (0, 6)", format,
		"SELECT id FROM orders WHERE strftime('%m', placed) IN (10, 11, 12)", format,
		"SELECT id FROM orders WHERE strftime('%H', placed) BETWEEN 9 AND 17", format,
		"SELECT n FROM (SELECT strftime('%Y', placed) AS y, count(*) AS n FROM orders GROUP BY 1 LIMIT 9) WHERE y = 2026", format,
		"SELECT id FROM orders WHERE date(placed) >= datetime('now', 'start of month')", day,
		"SELECT id FROM orders WHERE date(placed) BETWEEN '2026-12-01 00:00:00' AND '2026-12-31 23:59:59'", day,
		"SELECT id FROM orders WHERE due < 'now'", "error: 'now', which is not one",
		"SELECT sum(due >= '12/01/2026') FROM orders", "error: which is not one",
		"SELECT sum(placed >= '2026-7-1') FROM orders", "error: which is not one",

		"SELECT round(julianday(max(placed)) - julianday(min(placed))) FROM orders", "181",
		"SELECT unixepoch(due) - unixepoch(lag(due) OVER (ORDER BY id)) FROM orders LIMIT 2", "null 86400",
		"SELECT count(due) * 2, sum(placed > due) + 1, max(placed) >= date('now', '-7 days') FROM orders", "4|1|1",
		"SELECT id + 1 FROM (SELECT placed, id FROM orders ORDER BY placed LIMIT 2) WHERE id > 1", "5",
		"SELECT date(placed), count(*) + 1 FROM orders GROUP BY 1 HAVING count(*) > 0 ORDER BY 1 DESC LIMIT 1", "2026-12-28|2",
		"SELECT sum(CASE WHEN due IS NULL THEN 0 ELSE 1 END), sum(due IS NULL), sum(length(due)) FROM orders", "2|2|20",
		"SELECT max(strftime('%Y', placed)) - 1, sum(CAST(strftime('%m', placed) AS INTEGER) IN (10, 11, 12)) FROM orders", "2025|3",
		"SELECT id FROM orders WHERE date(placed) >= date('now', 'start of month') AND placed <= '2026-12-28 24:00:00'", "2 3",
		"SELECT sum(id) OVER (ORDER BY placed ROWS 1 PRECEDING), rank() OVER (ORDER BY due) + 1 FROM orders ORDER BY id LIMIT 1", "5|4",
		"WITH RECURSIVE d(x, n) AS (SELECT date('now'), 1 UNION ALL SELECT date(x, '+1 day'), n + 1 FROM d WHERE n < 3) "+
			"SELECT max(x), sum(n) FROM d", "2027-01-02|6",
	)
}

func TestTimesAndNumbersAreNotComparedWithOtherSpellings(t *testing.T) {
	const alike, digits, quotes = "error: spell both alike", "error: strftime gives text", "error: without quotes"
	const where, month = "SELECT count(*) FROM orders WHERE ", "strftime('%m', placed)"
	shop().expect(t,
		where+month+" = '6'", "error: like '6' with '01'",
		where+month+" IN ('6', '11', '12')", alike,
		where+"strftime('%H', placed) >= '9'", alike,
		where+"strftime('%w', placed) = 'Monday'", alike,
		where+"strftime('%Y-%m', placed) = date('now', 'start of month')", alike,
		where+"date(placed) = '2026-6-30'", alike,
		where+"date(placed) < 'now'", alike,
		where+"time(placed) > '9:00'", alike,
		"SELECT CASE "+month+" WHEN '6' THEN 1 END FROM orders", alike,
		where+"strftime('%Y', placed) = strftime('%Y', 'now') - 1", digits,
		where+"strftime('%s', placed) > unixepoch('now', '-7 days')", digits,
		where+"substr(placed, 1, 4) = 2026", digits,
		"SELECT count(*) FROM generate_series(1, 12) JOIN orders ON "+month+" = value", digits,
		"WITH RECURSIVE m(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM m WHERE n < 12) SELECT count(*) FROM m "+
			"LEFT JOIN (SELECT "+month+" AS x FROM orders GROUP BY 1) ON x = n", digits,
		where+"timediff('now', placed) > 3", "error: cannot be compared with a number",
		"SELECT time(placed) - time(due) FROM orders", "error: julianday(a) - julianday(b)",
		where+"total > '1h'", quotes,
		"SELECT 1 FROM orders GROUP BY state HAVING sum(total) > '5.00'", quotes,
		"SELECT 1 FROM orders GROUP BY state HAVING max(priority) = 'High'", "error: has no value 'High'",
		"SELECT date('2026-02-30')", "error: has no value",
		"SELECT date('2026')", "error: has no value",
		"SELECT time(5400)", "error: 'unixepoch'",

		where+month+" IN ('06', '11', '01') AND strftime('%Y-%m-01', placed) <= date('now')", "2",
		where+"date(placed) >= '2026-12' AND time(placed) >= '09:00' AND date(placed) <> ''", "1",
		where+"strftime('%d', placed) = customer_id AND total > '0.1' AND id IN ('1', '2', '3')", "1",
		where+"strftime('%s', placed) > strftime('%s', '2026-12-01') AND substr(placed, 1, 4) = '2026'", "2",
		where+"datetime(placed, 'subsec') = '2026-12-01 09:00:00.000'", "1",
		"SELECT sum(id) OVER (ORDER BY id RANGE 1 PRECEDING) FROM orders", "1 3 5 7",
		"SELECT time(5400, 'unixepoch'), date(julianday('now') - 1), date('2026-02-30', 'floor')", "01:30:00|2026-12-30|2026-02-28",
		"SELECT date(due, 'America/New_York'), datetime(due, 'America/New_York', 'utc') FROM orders LIMIT 1",
		"2026-12-01|2026-12-01 05:00:00",
	)
}

func TestMistakesAreFollowedThroughEveryBranch(t *testing.T) {
	const arithmetic, spelling = "error: julianday(a) - julianday(b)", "error: COLLATE enum4"
	shop().expect(t,
		"SELECT coalesce(due, '2027-01-01') - 7 FROM orders", arithmetic,
		"SELECT avg(CASE WHEN paid THEN placed ELSE 0 END) FROM orders", arithmetic,
		"SELECT iif(paid, CASE WHEN id > 1 THEN placed ELSE 1 END, 2) + 1 FROM orders", arithmetic,
		"SELECT x - 1 FROM (SELECT placed AS x FROM orders UNION SELECT 5)", arithmetic,
		"SELECT id FROM orders WHERE coalesce(placed, '9999-12-31') >= '2026-12-01T00:00:00Z'", "error: around both",
		"SELECT id FROM orders WHERE coalesce(priority, 'low') >= 'normal'", spelling,
		"SELECT id FROM orders ORDER BY ifnull(priority, 'low')", spelling,

		"SELECT id FROM orders WHERE coalesce(due, 'never') = 'never' AND coalesce(customer_id, 'none') <> 'none'", "3",
		"SELECT coalesce(priority, 'none'), count(*) FROM orders WHERE id < 3 GROUP BY 1", "high|1 low|1",
		"SELECT CASE WHEN due > placed THEN 'a' ELSE 'b' END AS c, sum(iif(due IS NULL, 0, id)) + 1 FROM orders "+
			"GROUP BY 1 HAVING c = 'a'", "a|4",
		"SELECT julianday(coalesce(due, 'now')) - julianday('2026-12-01') > 5 FROM orders", "0 0 1 1",
	)
}

func TestDecimalsAddUpAsOnPaper(t *testing.T) {
	shop().expect(t,
		"SELECT sum(total) = 0.3, sum(total * 3) = 0.9 FROM orders WHERE id < 3", "1|1",
		"SELECT sum(column1) = 0.1, sum(column2) = 0 FROM (VALUES (100.1, 0.1), (-100, 0.2), (NULL, -0.3))", "1|1",
		"SELECT sum(total) OVER (ORDER BY id ROWS 1 PRECEDING) IN (0.1, 0.3, 7.2, 7) FROM orders", "1 1 1 1",
		"SELECT count(*) FROM (SELECT sum(value / 100.0) AS x, sum(value) AS cents FROM generate_series(-900, 9000) "+
			"GROUP BY value / 7) WHERE x <> cents / 100.0", "0",
		"SELECT sum(1.0 / 3) = 1.0 / 3, sum(9007199254740993), sum(NULL), sum(1e999), sum('2')", "1|9007199254740993|null|+Inf|2",
		"SELECT sum(id), sum(DISTINCT id) FROM orders WHERE 0", "null|null",
		"SELECT sum(name) FROM customers", "error: sum takes numbers",
	)
}

// The collation stands for SQLite's own comparisons, which do not end a sort.
func TestASortIsMadeInPiecesThatHeedTheDeadline(t *testing.T) {
	b := copied(t, nil)
	defer b.close()
	late := 0
	if err := b.conn.CreateCollation("counting", func(x, y []byte) int {
		late++
		b.stop(nil)
		return bytes.Compare(x, y)
	}); err != nil {
		t.Fatal(err)
	}
	const rows = 20_000
	err := b.conn.Exec(fmt.Sprintf("SELECT printf('%%0900d', value) FROM generate_series(1, %d) ORDER BY 1 COLLATE counting", rows))
	if err == nil || late == 0 || late > rows {
		t.Errorf("the sort went on for %d comparisons, and gave %v", late, err)
	}
}

// 7,919 is coprime to 20,000, so the numbers are shuffled, and their 6 MB pass through files.
func TestWhatSpillsComesBackWhole(t *testing.T) {
	const shuffled = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 19999), " +
		"s(text) AS MATERIALIZED (SELECT printf('%0300d', i * 7919 % 20000) FROM n) "
	shop().expect(t,
		shuffled+"SELECT sum(text = printf('%0300d', place - 1)) "+
			"FROM (SELECT text, row_number() OVER (ORDER BY text) AS place FROM s)", "20000",
		shuffled+"SELECT count(DISTINCT text) FROM (SELECT text FROM s UNION ALL SELECT text FROM s)", "20000",
	)
}

func TestLabelsAreNotTakenForNumbersOrOrderedBySpelling(t *testing.T) {
	const number, spelling, grouped = "error: an enum is text", "error: COLLATE enum4", " FROM orders WHERE id < 4 GROUP BY customer_id"
	shop().expect(t,
		"SELECT avg(priority) FROM orders", number,
		"SELECT priority + 1 FROM orders", number,
		"SELECT customer_id"+grouped+" HAVING max(priority) > 2", number,
		"SELECT customer_id"+grouped+" HAVING max(priority) >= 'normal'", spelling,
		"SELECT max(priority) AS p"+grouped+" ORDER BY p DESC", spelling,
		"SELECT max(priority) AS p"+grouped+" ORDER BY p DESC LIMIT 1", spelling,
		"SELECT max(p) FROM (SELECT max(priority) AS p"+grouped+")", spelling,

		"SELECT max(priority) COLLATE enum4 AS p"+grouped+" ORDER BY p DESC", "high normal",
		"SELECT customer_id"+grouped+" HAVING max(priority) COLLATE enum4 >= 'normal'", "1 2",
		"SELECT customer_id, max(priority)"+grouped+" HAVING max(priority) = 'high' ORDER BY count(*)", "1|high",
		"SELECT priority, count(*) FROM orders WHERE priority > 2 GROUP BY 1 ORDER BY 1 DESC NULLS FIRST", "high|1 5|1",
		"SELECT DISTINCT priority, rank() OVER (ORDER BY priority DESC) FROM orders ORDER BY 2 LIMIT 1", "high|1",
		"SELECT sum(CASE priority WHEN 'high' THEN 3 ELSE 1 END) FROM orders", "6",
		"SELECT CASE WHEN id < 3 THEN priority END, count(*) FROM orders GROUP BY 1", "null|2 high|1 low|1",
	)
}

func TestASortEndsWithItsQuery(t *testing.T) {
	b := copied(t, nil)
	defer b.close()
	compared := 0
	if err := b.addCollation("ending", func(_, _ []byte) int { compared++; b.stop(nil); return 0 }); err != nil {
		t.Fatal(err)
	}
	func() {
		defer b.survive()
		_ = b.conn.Exec("SELECT value || '' FROM generate_series(1, 1000) ORDER BY 1 COLLATE ending")
	}()
	if compared != 1 {
		t.Errorf("the sort went on for %d comparisons", compared)
	}
}

func TestEnums(t *testing.T) {
	shop().expect(t,
		"SELECT priority FROM orders ORDER BY priority", "low normal 5 high",
		"SELECT max(priority), min(state) FROM orders", "high|closed",
		"SELECT priority, 1 FROM orders WHERE id < 3 UNION ALL SELECT 'Total', 2 ORDER BY 1", "low|1 high|1 Total|2",
		"SELECT state FROM orders WHERE state = 'open' UNION SELECT 'total' AS state", "open total",
		"SELECT 1, 2 UNION SELECT 'Open', id FROM orders WHERE state || '' = 'x' OR state = 'Open'", "error: has no value",
		"SELECT id FROM orders WHERE priority >= 'normal'", "1 3 4",
		"SELECT id FROM orders WHERE priority = '5'", "4",
		"SELECT CASE state WHEN 'open' THEN 'Open' END FROM orders LIMIT 1", "Open",
		"SELECT id FROM orders WHERE state = 'Open'", "error: orders.state has no value 'Open'; its values are 'open', 'closed'",
		"SELECT id FROM orders WHERE state IN ('open', 'done', 'closed')", "error: no value 'done'",
		"SELECT sum(priority = 'urgent') FROM orders", "error: its values are 'low', 'normal', 'high'",
		"SELECT count(*) FROM orders WHERE state || '' = 'Open'", "0",
		"SELECT id FROM orders WHERE paid = 'true'", "error: is 0 or 1",
		"SELECT sum(paid = 'true') FROM orders GROUP BY total", "error: is 0 or 1",
		"SELECT id FROM orders WHERE paid = TRUE", "1 4",
	)
}

func TestMistakesSayWhatToWrite(t *testing.T) {
	shop().expect(t,
		"SELECT * FROM order_s", "error: did you mean orders? The tables are: orders, customers",
		"SELECT c.nme FROM customers c", `error: no such column: c.nme; did you mean name? customers has: id, name, "group".`,
		`SELECT id FROM customers WHERE name = "Jon"`, "error: single-quotes",
		"SELECT orders.* FROM orders o", "error: orders has an alias here",
		"SELECT id FROM orders, customers", "error: put its table's name or alias before it",
		"SELECT group FROM customers", `error: write "group"`,
		"SELECT date_trunc('month', placed) FROM orders", "error: date(t, 'start of month')",
		"SELECT EXTRACT(YEAR FROM placed) FROM orders", "error: strftime('%Y', t)",
		"SELECT id FROM orders WHERE placed > date('now') - INTERVAL '7 days'", "error: datetime(t, '-7 days')",
		"SELECT id FROM customers WHERE name ILIKE 'j%'", "error: use LIKE",
		"SELECT total::int FROM orders", "error: CAST(x AS REAL)",
		"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders", "error: percentile_cont(x, 0.9)",
		"SELECT left(name, 2) FROM customers", "error: substr(x, 1, n)",
		"SELECT bool_or(paid) FROM orders", "error: max(x)",
		"SELECT DISTINCT ON (state) id FROM orders", "error: row_number()",
		"SELECT id FROM orders QUALIFY rank() OVER (ORDER BY id) = 1", "error: row_number()",
		"SELECT id FROM orders WHERE rank() OVER (ORDER BY id) = 1", "error: in a subquery",
		"SELECT id FROM orders WHERE placed > DATE '2026-01-01'", "error: the text alone",
		"SHOW TABLES", "error: describes tables",
		"SELECT lengt(name) FROM customers", "error: did you mean length?",
		"SELECT percentile_cont(total, 90) FROM orders", "error: from 0 to 1",
		"SELECT median(placed) FROM orders", "error: unixepoch()",
		"SELECT sum(9223372036854775807) FROM orders", "error: use total()",
		"SELECT id FROM orders WHERE id = ?", "error: write its value",
		"SELECT id FROM orders LIMIT 'a'", "error: datatype mismatch",
		"SELECT x'00'", "error: use hex()",
		"SELECT 1\x00; SELECT 2", "error: NUL",
		"SELECT 1"+strings.Repeat(" ", longestSQL), "error: may have 16384",
		"SELECT "+strings.Repeat("(SELECT ", 1000)+"1"+strings.Repeat(")", 1000), "error: ",
		strings.Repeat("SELECT * FROM (", 400)+"SELECT * FROM nowhere"+strings.Repeat(")", 400), "error: ",
	)
}

func TestAWithheldColumnIsNeverLoaded(t *testing.T) {
	s := shop()
	const restricted = "error: customers.iban is restricted"
	s.expect(t,
		"SELECT iban FROM customers", restricted,
		"SELECT id FROM customers ORDER BY iban", restricted,
		"SELECT count(*) FROM customers JOIN (SELECT 'secret' AS iban) USING (iban)", restricted,
		"SELECT id FROM customers('secret')", restricted,
		"SELECT (SELECT count(*) FROM customers WHERE iban = 'x') FROM (SELECT 'x' AS iban)", restricted,
		"SELECT rowid FROM customers", "error: no such column: rowid",
	)
	if s[1].loads != 0 {
		t.Errorf("the refused queries made %d loads", s[1].loads)
	}
	if s.ask(t, "SELECT name FROM customers a NATURAL JOIN customers b"); slices.Contains(s[1].columns, 2) {
		t.Errorf("loaded the columns %v", s[1].columns)
	}
}

func TestNoQueryWritesOrReachesAFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SQLITE_TMPDIR", filepath.Join(dir, "missing")) // so a sort that spilled would fail
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	file := filepath.Join(dir, "out.db")
	s := shop()
	for _, sql := range []string{
		"ATTACH '" + file + "' AS x", "VACUUM INTO '" + file + "'", "VACUUM", "PRAGMA temp_store = file", "PRAGMA table_list",
		"CREATE TABLE t (a)", "CREATE TEMP VIEW v AS SELECT 1", "BEGIN", "ANALYZE", "REINDEX", "EXPLAIN SELECT 1", "", "-- nothing",
	} {
		s.expect(t, sql, "error: one SELECT statement")
	}
	s.expect(t,
		"DELETE FROM orders", "error: ",
		"WITH x AS (SELECT 1) INSERT INTO orders (id) SELECT * FROM x RETURNING id", "error: ",
		"SELECT 1; ATTACH '"+file+"' AS x", "error: ",
		"SELECT 1; SELECT 2", "error: more than one statement",
		"SELECT * FROM sqlite_master", "error: The tables are: orders, customers",
		"SELECT * FROM pragma_table_info('customers')", "error: The tables are: orders, customers",
		"SELECT load_extension('x')", "error: no such function",
		"SELECT length(zeroblob(1000))", "error: no such function",
		"SELECT count(*) FROM (SELECT printf('%0500d', value) AS v FROM generate_series(1, 20000) ORDER BY v DESC LIMIT -1 OFFSET 1)", "19999",
	)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("a query made %v", entries)
	}
}

func TestEveryAllowedFunctionExists(t *testing.T) {
	for _, name := range functions {
		if got := shop().ask(t, `SELECT "`+name+`"(1)`); strings.Contains(got, "no such function") {
			t.Error(got)
		}
	}
}

const forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestMemoryIsBounded(t *testing.T) {
	doubling := []string{"WITH t0 AS (SELECT 1 AS a)"}
	for i := range 7 {
		doubling = append(doubling, fmt.Sprintf("t%d AS NOT MATERIALIZED (SELECT x.a FROM t%[2]d x, t%[2]d, t%[2]d, t%[2]d LIMIT 1)", i+1, i))
	}
	wide := schema{{Table: sqltable.Table{Name: "wide", Columns: []sqltable.Column{{Name: "a"}}}, size: 1000,
		row: func(int) []sqltable.Value { return []sqltable.Value{text(strings.Repeat("x", 200_000))} }}}
	for sql, want := range map[string]string{
		forever + "SELECT printf('%01000d', i) FROM n ORDER BY 1 DESC":                                    "more than its 8 MiB",
		forever + "SELECT count(DISTINCT printf('%01000d', i)) FROM n":                                    "more than its 8 MiB",
		forever + "SELECT median(i) FROM n":                                                               "more than its 8 MiB",
		strings.Join(doubling, ", ") + " SELECT * FROM t7":                                                "nested too deep",
		"WITH RECURSIVE s(a) AS (SELECT 'x' UNION ALL SELECT a || a FROM s) SELECT max(length(a)) FROM s": "grew past",
		"SELECT replace(printf('%.9999c', 'a'), 'a', printf('%.9999c', 'b'))":                             "grew past",
		"SELECT printf('%.*f', 2000000000, 1.5), printf('%.*c', 2000000000, 'a')":                         "grew past",
		"SELECT max(length(a)) FROM wide":                                                                 "use fewer columns",
		"SELECT length(a) FROM wide LIMIT 1":                                                              "200000",
	} {
		q := wide.query(sql)
		stopped := make(chan struct{})
		q.Memory.Limit, q.Done = 8<<20, func() { close(stopped) }
		if got := answer(t, q); !strings.Contains(got, want) {
			t.Errorf("%.200s: got %.200s, want %s", sql, got, want)
		}
		<-stopped
	}
}

// Each of these would run for minutes or for ever. The test's patience is far longer than
// a sandbox needs to stop, and BenchmarkOverrun measures that.
var runaways = []string{
	forever + "SELECT count(*) FROM n",
	"SELECT count(*) FROM generate_series(1, 1e9) a, generate_series(1, 1e9) b WHERE a.value + b.value < 0",
	"SELECT value FROM generate_series(1, 50000) ORDER BY " + strings.Repeat("value < 0, ", 900) + "random()",
	heavy("instr(a, substr(a, 1, 60000) || 'b')"),
	heavy("a LIKE '%' || printf('%.3000c', '_') || 'b%'"),
	heavy("a LIKE '%a%a%a%a%a%a%a%a%a%b'"),
	heavy("a REGEXP '(a?){1000}a{1000}b'"),
	heavy("a GLOB '*a*a*a*a*a*a*a*b'"),
	heavy("length(trim(a, replace(substr(a, 1, 60000), 'a', 'é') || 'a'))"),
	heavy("length(replace(a, substr(a, 1, 60000) || 'b', ''))"),
	heavy("edit_distance(substr(a, 1, 2000), substr(a, 1, 1999) || 'b') + edit_distance(substr(a, 1, 2000), printf('%.2000c', 'c'))"),
	heavy(strings.Repeat("length(json_array(a))+", 150) + "0"),
}

func heavy(expression string) string {
	return "WITH RECURSIVE n(i, a) AS (SELECT 1, printf('%.120000c', 'a') UNION ALL SELECT i + 1, a FROM n) " +
		"SELECT max(" + expression + ") FROM n"
}

// overrun returns how long the sandbox went on after its deadline.
func overrun(t testing.TB, sql string) time.Duration {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	q, stopped := shop().query(sql), make(chan struct{})
	q.Done = func() { close(stopped) }
	if _, err := Run(ctx, q); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%.200s: %v", sql, err)
	}
	select {
	case <-stopped:
	case <-time.After(time.Minute):
		t.Fatalf("%.200s: still running", sql)
	}
	deadline, _ := ctx.Deadline()
	return time.Since(deadline)
}

func TestRunawaysStop(t *testing.T) {
	for _, sql := range runaways {
		overrun(t, sql)
	}
}

// BenchmarkLike has patterns that nearly match at every place. None should take much longer than the first.
func BenchmarkLike(b *testing.B) {
	almost := strings.Repeat("a", 200) + "b"
	for i, pattern := range []string{"%b%", "%" + almost + "%", "%" + almost} {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			for b.Loop() {
				shop().ask(b, "SELECT printf('%.20000c', 'a') LIKE '"+pattern+"'")
			}
		})
	}
}

func BenchmarkOverrun(b *testing.B) {
	for i, sql := range runaways {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				longest = max(longest, overrun(b, sql))
			}
			b.ReportMetric(float64(longest.Milliseconds()), "ms-late")
		})
	}
}

func TestALoadersFailureIsNotShown(t *testing.T) {
	s, failure := shop(), errors.New("connection refused")
	s[0].Load = func([]int, []sqltable.Condition) (sqltable.Rows, error) { return nil, failure }
	if _, err := Run(t.Context(), s.query("SELECT * FROM orders")); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}

	s[0].Load = func([]int, []sqltable.Condition) (sqltable.Rows, error) { panic("in a hook") }
	q, stopped := s.query("SELECT * FROM orders"), make(chan struct{})
	q.Done = func() { close(stopped) }
	defer func() {
		if <-stopped; recover() != "in a hook" {
			t.Error("the panic did not reach the caller")
		}
	}()
	_, _ = Run(t.Context(), q)
}

func TestResultsAreCut(t *testing.T) {
	s := shop()
	s[0].MaxResults, s[1].MaxResults = 30, 2
	for sql, want := range map[string]int{
		"SELECT a.id FROM orders a, orders b, orders c": 30, "SELECT 1 FROM orders, customers": 2, forever + "SELECT i FROM n": 25,
	} {
		if result, err := Run(t.Context(), s.query(sql)); err != nil || len(result.Rows) != want || !result.Truncated {
			t.Errorf("%s: %+v, %v", sql, result, err)
		}
	}
	result, err := Run(t.Context(), s.query("SELECT id, id, 1 AS id_2, id FROM customers"))
	if err != nil || result.Truncated || !slices.Equal(result.Columns, []string{"id", "id_2", "id_2_2", "id_3"}) {
		t.Errorf("%+v, %v", result, err)
	}
}
