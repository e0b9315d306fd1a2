package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// sql returns a call of query_sql, valid or not, that looks for hidden records if it can.
func (d dice) sql() string {
	condition := func() string {
		return pick(d,
			fmt.Sprint("i.id = ", d.IntN(42)), fmt.Sprintf("i.id IN (%d, %d, %d)", d.IntN(42), d.IntN(42), d.IntN(42)),
			"i.status = 'open'", "i.grade >= 'high'", "i.score > 0", "i.due_at < '2026-11-15'", "i.price <> 0.1", "i.done = 1", "i.code IS NULL",
			"i.note LIKE '%"+marker+"%'", "i.title < 'm'", "1", pick(d, "i.salary > 500", "i.org_id = 1", "i.rowid > 3", "i.big / i.score > 1"),
			"EXISTS (SELECT 1 FROM parts_item x WHERE x.item_id = i.id)", "i.id NOT IN (SELECT item_id FROM items_owner)")
	}
	where := " WHERE " + condition() + pick(d, "", " AND "+condition(), " OR "+condition())
	join := pick(d, " JOIN ", " LEFT JOIN ", " FULL JOIN ")
	linked := pick(d,
		"items_tags l ON l.item_id = i.id"+join+"tags r ON r.id = l.tag_id",
		"items_owner l ON l.item_id = i.id"+join+"people r ON r.login = l.owner_login",
		"parts_item l ON l.item_id = i.id"+join+"parts r ON r.id = l.part_id",
		"items_parts l ON l.item_id = i.id"+join+"parts r ON r.id = l.part_id")
	if d.IntN(8) == 0 {
		return fmt.Sprintf(`{"sql":"SELECT * FROM t ORDER BY count DESC","totals":{"t":{"table":"items","group_by":%s,"metrics":["count","sum_price"]}}}`,
			quote(some(d, 1, 2, []string{"status", "owner.name", "tags.name", "due_at"})))
	}
	return asSQL(pick(d,
		"SELECT i.* FROM items i"+where,
		"SELECT group_concat(i.id), sum(i.price), median(i.score) FROM items i"+where,
		"SELECT group_concat(i.id || r.name), count(*) FROM items i"+join+linked+where,
		"SELECT r.name, count(DISTINCT i.id) FROM items i"+join+linked+where+" GROUP BY 1",
		"SELECT i.id, rank() OVER (PARTITION BY i.status ORDER BY i.big), q.status FROM items i JOIN quiets q ON q.id = i.id + 1"+where,
		"SELECT group_concat(amount), (SELECT group_concat(text) FROM labels) FROM wages WHERE amount "+pick(d, "> 8", "= 0", "< 5"),
		"SELECT group_concat(id) FROM tags WHERE name "+pick(d, "= 'tag'", "<> 'part'", "LIKE '%h%'"),
		fmt.Sprintf("WITH RECURSIVE up(login) AS (SELECT 'p%d' UNION SELECT boss_login FROM people_boss JOIN up ON person_login = login) "+
			"SELECT group_concat(login) FROM up", d.IntN(40)),
		fmt.Sprintf("SELECT count((SELECT id FROM items WHERE id = value)) FROM generate_series(%d, 45)", d.IntN(40)),
	))
}

// SQL gives no count, so hidden and refused records alike change no byte. That holds at the
// limit of records too.
func TestWorldsAnswerSQLAlike(t *testing.T) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		for _, s := range []setup{byPolicy, byTenancy, byMasking} {
			t.Run(string(engine)+"/"+string(s), func(t *testing.T) {
				a, b := s.load(t, engine, newDice(4), false), s.load(t, engine, newDice(5), false)
				ask := asSQL("SELECT group_concat(note) FROM items")
				if a.withSQL().call(Trusted, "query_sql", ask) == b.withSQL().call(Trusted, "query_sql", ask) {
					t.Fatal("the worlds do not differ")
				}
				d, answered := newDice(uint64(len(s))), 0
				for _, records := range []int{0, 60} {
					limits := runtime.WithLimits(runtime.Limits{SQLRecords: records})
					a, b := a.withSQL(limits), b.withSQL(limits)
					for round := range 65 {
						caller, args := Checked, d.sql()
						if round >= 50 {
							caller = Nested(caller)
						}
						first, second := a.transcript(caller, "query_sql", args), b.transcript(caller, "query_sql", args)
						_, rows, _ := strings.Cut(first, `"rows":`)
						if first != second || strings.Contains(rows, marker) || strings.Contains(first, "internal error") {
							t.Fatalf("%s gave\n%s\nand\n%s\n%s", args, first, second, a.log)
						}
						answered += strings.Count(first, `"rows":[{`)
					}
				}
				if answered < 60 {
					t.Errorf("only %d queries had rows", answered)
				}
			})
		}
	}
}
