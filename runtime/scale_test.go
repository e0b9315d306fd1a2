package runtime_test

import (
	"encoding/json"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// A bigTable is items on PostgreSQL, with the indexes that the library suggests.
type bigTable struct {
	*testing.B
	tools []runtime.Tool
}

func newBigTable(b *testing.B, rows int) bigTable {
	db := testdb.Postgres.Open(b)
	migrate(b, db)
	// Scores have five values, so that a page deep in them lies among many ties.
	// One word is in ten notes, all in the last thousand rows.
	must(b, db.Exec(fmt.Sprintf(`INSERT INTO items (id, org_id, refused, title, note, status, score, price, created_at)
		SELECT n, 1, n %% 10 = 3, 'Order ' || n %% 1000,
			'The printer on floor ' || n %% 40 || ' reports fault ' || n %% 997 || CASE WHEN n > %[1]d - 1000 AND n %% 100 = 0 THEN ' quokka' ELSE '' END,
			'open', n %% 5, 0, timestamptz '2026-01-01' + (n::bigint * 7919 %% %[1]d) * interval '1 second'
		FROM generate_series(1, %[1]d) AS n`, rows)).Error)
	tools, err := Tools(db, Rules, runtime.WithCreateIndexes(), runtime.WithLimits(runtime.Limits{Deadline: time.Minute}))
	must(b, err)
	createSuggested(b, db, tools, "items.created_at,", "items.score,")
	must(b, db.Exec("VACUUM ANALYZE items").Error)
	return bigTable{b, tools}
}

func createSuggested(b *testing.B, db *gorm.DB, tools []runtime.Tool, columns ...string) {
	findings := inspect.Diagnose(b.Context(), tools)
	for _, column := range columns {
		must(b, db.Exec(finding(findings, column).Statements[0]).Error)
	}
}

// call returns a function that makes a call, which gives that many rows.
func (t bigTable) call(caller policy.Caller, name, args string, rows int) (run func(), page listing) {
	tool := t.tools[slices.IndexFunc(t.tools, func(tool runtime.Tool) bool { return tool.Name == name })]
	var result json.RawMessage
	run = func() {
		var err error
		result, err = tool.Call(t.Context(), caller, json.RawMessage(args))
		must(t, err)
	}
	run()
	if must(t, json.Unmarshal(result, &page)); len(page.Rows) != rows {
		t.Fatalf("%s %s gave %d rows; want %d", name, args, len(page.Rows), rows)
	}
	return run, page
}

// pages returns the first page and one at 90% depth. A scope that starts there
// gives the cursor, since a cursor is not bound to a scope.
func (t bigTable) pages(sort, from string) (first, deep func()) {
	args := `{"sort":["` + sort + `"]}`
	_, page := t.call(Granted(policy.AllowAll[Item](policy.Where(from))), "list_items", args, 20)
	first, _ = t.call(Checked, "list_items", args, 20)
	deep, _ = t.call(Checked, "list_items", withCursor(args, page.NextCursor), 20)
	return first, deep
}

// medians takes turns, so that whatever else the machine does slows both.
func medians(rounds int, one, other func()) (float64, float64) {
	var times [2][]float64
	for range rounds {
		for i, run := range []func(){one, other} {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return times[0][rounds/2], times[1][rounds/2]
}

func bytesPerCall(rounds int, run func()) float64 {
	var before, after goruntime.MemStats
	goruntime.ReadMemStats(&before)
	for range rounds {
		run()
	}
	goruntime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(rounds)
}

// BenchmarkScale reports ratios on a million rows, which take a minute to load:
//
//	go test ./runtime -run '^$' -bench Scale -benchtime 1x
func BenchmarkScale(b *testing.B) {
	small, large := newBigTable(b, 10_000), newBigTable(b, 1_000_000)
	ratio := func(name, unit string, measure func(small, large bigTable) (base, other float64)) {
		b.Run(name, func(b *testing.B) {
			small.B, large.B = b, b
			for b.Loop() {
				base, other := measure(small, large)
				over, under, _ := strings.Cut(strings.Fields(unit)[0], "/")
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(base, under+"-"+strings.Fields(unit)[1])
				b.ReportMetric(other, over+"-"+strings.Fields(unit)[1])
				b.ReportMetric(other/base, over+"/"+under)
			}
		})
	}
	for _, depth := range []struct{ name, sort, from string }{
		{"key", "id", "id > 900000"},
		{"time", "-created_at", "created_at < timestamptz '2026-01-01' + interval '100000 seconds'"},
		{"ties", "score", "score = 4 AND id > 500000"},
	} {
		ratio("depth/"+depth.name, "deep/first ms", func(_, large bigTable) (float64, float64) {
			first, deep := large.pages(depth.sort, depth.from)
			return medians(301, first, deep)
		})
	}
	ratio("rare word", "like/fulltext ms", func(_, large bigTable) (float64, float64) {
		indexed, _ := large.call(Checked, "search_indexed", `{"query":"quokka"}`, 10)
		like, _ := large.call(Checked, "search_items", `{"query":"quokka","fields":["id","title","note"]}`, 10)
		return medians(11, indexed, like)
	})
	ratio("memory", "million/10k B", func(small, large bigTable) (float64, float64) {
		few, _ := small.call(Checked, "list_items", `{"sort":["-created_at"]}`, 20)
		many, _ := large.call(Checked, "list_items", `{"sort":["-created_at"]}`, 20)
		return bytesPerCall(200, few), bytesPerCall(200, many)
	})
}

func newLinkedTable(b *testing.B, rows int) (bigTable, *gorm.DB) {
	db := testdb.Postgres.Open(b)
	migrate(b, db)
	for _, sql := range []string{
		`INSERT INTO people (id, org_id, login, name) SELECT n, 1, n, 'name ' || n % 20 FROM generate_series(1, 2000) AS n`,
		`INSERT INTO tags (id, org_id, name) SELECT n, 1, 'tag ' || n FROM generate_series(1, 20) AS n`,
		fmt.Sprintf(`INSERT INTO items (id, org_id, title, status, owner_id) SELECT n, 1, 'Order', 'open', 1 + n %% 2000 FROM generate_series(1, %d) AS n`, rows),
		`INSERT INTO item_tags SELECT id, 1 + id % 20 FROM items WHERE id % 3 > 0 UNION ALL SELECT id, 1 + (id + 7) % 20 FROM items WHERE id % 3 = 1`,
		`CREATE INDEX ON items (owner_id)`, `CREATE INDEX ON item_tags (item_id, tag_id)`, `CREATE INDEX ON item_tags (tag_id, item_id)`,
		`VACUUM ANALYZE items, people, tags, item_tags`,
	} {
		must(b, db.Exec(sql).Error)
	}
	tools, err := Tools(db, Rules, runtime.WithCreateIndexes(), runtime.WithLimits(runtime.Limits{Deadline: time.Minute}))
	must(b, err)
	return bigTable{b, tools}, db
}

// BenchmarkRelations compares calls with SQL that gives the same answer, on a million rows:
//
//	go test ./runtime -run '^$' -bench Relations -benchtime 1x
func BenchmarkRelations(b *testing.B) {
	const (
		ours   = "i.org_id = 1 AND i.deleted_at IS NULL"
		tagged = "SELECT 1 FROM item_tags l JOIN tags t ON t.id = l.tag_id WHERE l.item_id = i.id AND t.org_id = 1"
	)
	small, _ := newLinkedTable(b, 10_000)
	large, db := newLinkedTable(b, 1_000_000)
	for _, c := range []struct {
		name, args, sql string
		rows            int
	}{
		{"filter to-one", `{"filter":{"owner.name":"name 7"}}`,
			"SELECT count(*) FROM items i JOIN people p ON p.id = i.owner_id WHERE p.org_id = 1 AND p.name = 'name 7' AND " + ours, 1},
		{"filter some", `{"filter":{"tags.name":"tag 7"}}`, "SELECT count(*) FROM items i WHERE EXISTS (" + tagged + " AND t.name = 'tag 7') AND " + ours, 1},
		{"filter none", `{"filter":{"tags":{"none":{}}}}`, "SELECT count(*) FROM items i WHERE NOT EXISTS (" + tagged + ") AND " + ours, 1},
		{"group to-one", `{"group_by":"owner.name"}`,
			"SELECT p.name, count(*) FROM items i LEFT JOIN people p ON p.id = i.owner_id AND p.org_id = 1 WHERE " + ours + " GROUP BY 1 ORDER BY 1", 20},
		{"group to-many", `{"group_by":"tags.name"}`,
			"SELECT t.name, count(DISTINCT i.id) FROM items i LEFT JOIN (item_tags l JOIN tags t ON t.id = l.tag_id AND t.org_id = 1) ON l.item_id = i.id WHERE " + ours + " GROUP BY 1 ORDER BY 1", 20},
	} {
		b.Run(c.name, func(b *testing.B) {
			small.B, large.B = b, b
			few, _ := small.call(Trusted, "aggregate_items", c.args, c.rows)
			many, _ := large.call(Trusted, "aggregate_items", c.args, c.rows)
			for b.Loop() {
				hand, tool := medians(5, func() { must(b, db.Raw(c.sql).Scan(new([]map[string]any)).Error) }, many)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(hand, "sql-ms")
				b.ReportMetric(tool/hand, "tool/sql")
				b.ReportMetric(bytesPerCall(2, many)/bytesPerCall(2, few), "bytes-million/10k")
			}
		})
	}
}
