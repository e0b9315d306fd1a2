package runtime_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func TestPagesHoldEveryRowOnce(t *testing.T) {
	each(t, func(k *kit) {
		k.play("items odds people swipes",
			scenario{"nulls and ties", nullsAndTies}, scenario{"ceiling", rowCeiling}, scenario{"enum", enumColumn},
			scenario{"long text", longSortKeys}, scenario{"keyless", keylessPages}, scenario{"keyless ties", keylessTies},
			scenario{"writes between pages", writesBetweenPages},
			scenario{"concurrent inserts", concurrentInserts})
	})
}

func nullsAndTies(k *kit) {
	k.numbered(Item{}, Item{Score: new(int32(2))}, Item{}, Item{Score: new(int32(1))}, Item{Score: new(int32(2))})
	k.odds(Odd{}, Odd{Mood: new(Mood("mad"))}, Odd{}, Odd{Mood: new(Mood("glad"))}, Odd{Mood: new(Mood("mad"))})
	for limit := 1; limit <= 5; limit++ {
		for tool, field := range map[string]string{"list_items": "score", "list_odds": "mood"} {
			k.ids(Checked, tool, fmt.Sprintf(`{"sort":["%s"],"limit":%d}`, field, limit), "4 2 5 1 3")
			k.ids(Checked, tool, fmt.Sprintf(`{"sort":["-%s"],"limit":%d}`, field, limit), "5 2 4 3 1")
		}
		k.ids(Checked, "list_items", fmt.Sprintf(`{"sort":["due_at","-score","id"],"limit":%d}`, limit), "2 5 4 1 3")
	}
}

func rowCeiling(k *kit) {
	k.want(Checked, "list_items", `{}`, `{"rows":[],"denied":0,"truncated":false}`)
	// Neither a refused record nor another tenant's makes a page truncated.
	k.numbered(append(make([]Item, 20), Item{Guard: refused}, Item{Guard: theirs})...)
	if page := k.list(Checked, "list_items", `{"limit":1000}`); len(page.Rows) != 20 || page.Truncated || page.NextCursor != "" || *page.Denied != 1 {
		k.Errorf("20 rows gave %d, truncated %t, cursor %q, denied %d", len(page.Rows), page.Truncated, page.NextCursor, *page.Denied)
	}
	k.exec("INSERT INTO items (id, org_id, price) VALUES (23, 1, 0)")
	page := k.list(Checked, "list_items", `{"limit":1000}`)
	if len(page.Rows) != 20 || !page.Truncated || *page.Denied != 0 {
		k.Fatalf("21 rows gave %d, truncated %t, denied %d", len(page.Rows), page.Truncated, *page.Denied)
	}
	k.want(Checked, "list_items", withCursor(`{"fields":["id"]}`, page.NextCursor), `{"rows":[{"id":23}],"denied":1,"truncated":false}`)
}

func enumColumn(k *kit) {
	var odds []Odd
	for _, mood := range []Mood{"sad", "glad", "mad", "sad", "glad", "mad"} {
		odds = append(odds, Odd{Mood: &mood})
	}
	k.odds(odds...)
	k.ids(Checked, "list_odds", `{"sort":["mood"],"limit":1}`, "2 5 3 6 1 4")
	k.ids(Checked, "list_odds", `{"sort":["order","-mood"],"limit":2}`, "4 1 6 3 5 2")
}

func longSortKeys(k *kit) {
	var odds []Odd
	for _, prefix := range []string{strings.Repeat("x", 1100), strings.Repeat("東", 1100), strings.Repeat("y", 254)} {
		for _, end := range []string{"c", "a", " b", "a"} {
			odds = append(odds, Odd{User: prefix + end})
		}
	}
	k.odds(odds...)
	k.pagesOnce("list_odds", "user")
}

func keylessPages(k *kit) {
	k.create([]Swipe{
		{Guard: ours, Door: "b", N: new(1)}, {Guard: ours, Door: "a"}, {Guard: refused, Door: "a", N: new(1)}, {Guard: ours, Door: "b", N: new(1)},
		{Guard: theirs, Door: "a"}, {Guard: ours, Door: "a", N: new(2)}, {Guard: ours, Door: "b", N: new(1)}, {Guard: refused, Door: "c"},
	})
	for limit := 1; limit <= 3; limit++ {
		plain := k.all(Checked, "list_swipes", fmt.Sprintf(`{"limit":%d}`, limit))
		if got := plain.column("n"); got != "2 null 1 1 1" || *plain.Denied != 2 {
			k.Errorf("pages of %d gave %s, denied %d", limit, got, *plain.Denied)
		}
		if got := k.all(Checked, "list_swipes", fmt.Sprintf(`{"sort":["n"],"limit":%d}`, limit)).column("n"); got != "1 1 1 2 null" {
			k.Errorf("sorted pages of %d gave %s", limit, got)
		}
	}
}

// Records that sort alike may still differ in case, or in whether they are refused.
func keylessTies(k *kit) {
	swipes, want := make([]Swipe, 120), map[string]int{}
	d := newDice(4)
	for i := range swipes {
		swipes[i] = Swipe{Guard: pick(d, ours, refused), Door: pick(d, "a", "A", "b")}
		if swipes[i].Visible() {
			want[quote(swipes[i].Door)]++
		}
	}
	k.create(swipes)
	for _, limit := range []int{2, 7} {
		got, whole := map[string]int{}, k.all(Checked, "list_swipes", fmt.Sprintf(`{"limit":%d}`, limit))
		for _, row := range whole.Rows {
			got[string(row["door"])]++
		}
		if !maps.Equal(got, want) || len(whole.Rows)+*whole.Denied != len(swipes) {
			k.Errorf("pages of %d gave %v, denied %d; want %v", limit, got, *whole.Denied, want)
		}
	}
}

func writesBetweenPages(k *kit) {
	k.numbered(Item{Big: 10}, Item{Big: 20}, Item{Big: 20}, Item{Big: 30})
	const args = `{"sort":["big"],"limit":2}`
	first := k.list(Checked, "list_items", args)
	k.exec("INSERT INTO items (id, org_id, price, big) VALUES (5, 1, 0, 5), (6, 1, 0, 15), (7, 1, 0, 20), (8, 1, 0, 40)")
	k.exec("DELETE FROM items WHERE id = 2") // the row that the cursor points at
	if got := k.list(Checked, "list_items", withCursor(`{"sort":["big"]}`, first.NextCursor)).column("id"); first.column("id") != "1 2" || got != "3 7 4 8" {
		k.Errorf("the pages are [%s] and [%s]", first.column("id"), got)
	}
}

func concurrentInserts(k *kit) {
	const before = 40
	items := make([]Item, before)
	d := newDice(5)
	for i := range items {
		items[i].Score = maybe(d, d.Int32N(5))
	}
	k.numbered(items...)
	inserted := make(chan error)
	go func() {
		var err error
		for id := before + 1; id <= 2*before && err == nil; id++ {
			err = k.db.Exec("INSERT INTO items (id, org_id, price, score) VALUES (?, 1, 0, ?)", id, maybe(d, d.Int32N(5))).Error
		}
		inserted <- err
	}()
	defer func() { must(k, <-inserted) }()
	seen := map[string]int{}
	for _, row := range k.all(Checked, "list_items", `{"sort":["score"],"limit":2}`).Rows {
		seen[string(row["id"])]++
	}
	for id := 1; id <= 2*before; id++ {
		if n := seen[strconv.Itoa(id)]; n > 1 || n == 0 && id <= before {
			k.Errorf("item %d came %d times", id, n)
		}
	}
}

func TestPagesAmongRefusedRecords(t *testing.T) {
	each(t, func(k *kit) {
		// Of 2,500 items, every hundredth is visible. A third have no score.
		k.exec(`INSERT INTO items (id, org_id, price, refused, score)
			WITH RECURSIVE digit(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM digit WHERE n < 49)
			SELECT id, 1, 0, id % 100 <> 0, NULLIF(id % 3, 0) FROM (SELECT a.n * 50 + b.n + 1 AS id FROM digit a, digit b) AS ids`)
		k.play("", scenario{"few queries", fewQueries}, scenario{"counts add up", deniedAddsUp}, scenario{"budget", scanBudget})
	})
}

func fewQueries(k *kit) {
	queries := k.queries()
	k.call(Trusted, "get_item", `{"id":1}`)
	*queries = 0
	page := k.list(Checked, "list_items", `{}`)
	if len(page.Rows) != 20 || !page.Truncated || *page.Denied != 1980 || page.Note != "" || *queries > 6 {
		k.Errorf("%d queries gave %d rows, truncated %t, denied %d, note %q", *queries, len(page.Rows), page.Truncated, *page.Denied, page.Note)
	}
}

func deniedAddsUp(k *kit) {
	for _, tools := range []*kit{k, k.with(runtime.WithLimits(runtime.Limits{ScanBudget: 330}))} {
		for _, args := range []string{`{"limit":7}`, `{"limit":7,"sort":["-score"]}`} {
			whole := tools.all(Checked, "list_louds", args)
			if ids := slices.Compact(strings.Fields(whole.column("id"))); len(ids) != 25 || len(whole.Rows) != 25 || *whole.Denied != 2475 {
				k.Errorf("%s gave %s, denied %d", args, whole.column("id"), *whole.Denied)
			}
		}
	}
}

func scanBudget(k *kit) {
	k = k.with(runtime.WithLimits(runtime.Limits{ScanBudget: 70}))
	if page := k.list(Trusted, "list_items", `{}`); page.Note != "" || k.log.String() != "" {
		k.Errorf("a page within the budget has the note %q and the log %q", page.Note, k.log)
	}
	// Past the budget, each refused record ends the call by chance.
	first := k.list(Checked, "list_items", `{}`)
	if len(first.Rows) >= 20 || !first.Truncated || first.Denied != nil || !strings.Contains(first.Note, "scan budget ran out") {
		k.Errorf("the first page is %+v", first)
	}
	if log := k.log.String(); !strings.Contains(log, "level=WARN") || !strings.Contains(log, "policy.Where") || !strings.Contains(log, "resource=item") {
		k.Errorf("the log is %q", log)
	}
	if whole := k.all(Checked, "list_items", `{}`); len(whole.Rows) != 25 || *whole.Denied != 2475 {
		k.Errorf("the pages have [%s], denied %d", whole.column("id"), *whole.Denied)
	}
}

func TestLargeRowsAreCutToFit(t *testing.T) {
	each(t, func(k *kit) {
		k.play("items", scenario{"boundary", clipBoundary})
		k.play("", scenario{"megabytes", megabyteBodies})
	})
}

func megabyteBodies(k *kit) {
	const limit = 32 << 10
	k.numbered(append(make([]Item, 25), Item{Guard: refused})...)
	k.exec("UPDATE items SET refused = (id = 13)")
	body := map[string]string{"sqlite": "replace(hex(zeroblob(250000)), '00', ?)"}[k.db.Name()]
	if body == "" {
		body = "repeat(?, 250000)"
	}
	// The index is slow to take megabytes.
	k.dropFullText()
	k.exec("UPDATE items SET note = "+body, "東\x01") // JSON needs six bytes for the second
	var ids []string
	denied := 0
	for args := `{"limit":8}`; args != ""; {
		raw := k.call(Checked, "list_items", args)
		var page listing
		must(k, json.Unmarshal([]byte(raw), &page))
		if len(raw) > limit || !utf8.ValidString(raw) || !slices.Equal(page.Clipped, []string{"note"}) || page.Truncated != strings.Contains(page.Note, "Cut to fit") {
			k.Fatalf("a page of %d bytes has clipped %v, truncated %t, note %q", len(raw), page.Clipped, page.Truncated, page.Note)
		}
		ids = append(ids, strings.Fields(page.column("id"))...)
		if page.Truncated {
			args = withCursor(`{"limit":8}`, page.NextCursor)
		} else {
			args, denied = "", *page.Denied
		}
	}
	if got := strings.Join(ids, " "); got != "1 2 3 4 5 6 7 8 9 10 11 12 14 15 16 17 18 19 20 21 22 23 24 25 26" || denied != 1 {
		k.Errorf("the pages have %s, denied %d", got, denied)
	}
	if got := k.call(Checked, "get_item", `{"id":1}`); len(got) > limit || len(got) < limit*3/4 || !strings.HasSuffix(got, `"clipped":["note"]}`) {
		k.Errorf("get gave %d bytes, ending in %s", len(got), got[len(got)-40:])
	}
}

func clipBoundary(k *kit) {
	fits, over := strings.Repeat("é", 2000), strings.Repeat("é", 2001)
	k.numbered(Item{Note: &fits}, Item{Note: &over}, Item{Note: new(strings.Repeat("\x01", 3000))})
	k.want(Checked, "list_items", `{"filter":{"id":1},"fields":["note"]}`, `{"rows":[{"note":"`+fits+`"}],"truncated":false,"note":"Records that you may not view are left out uncounted."}`)
	k.want(Trusted, "list_items", `{"filter":{"id":2},"fields":["note"]}`, `{"rows":[{"note":"`+fits[2:]+`…"}],"denied":0,"truncated":false,"clipped":["note"]}`)
	if got := k.call(Checked, "get_item", `{"id":2}`); !strings.Contains(got, over) || strings.Contains(got, "clipped") {
		k.Errorf("get cut a text that fits")
	}
	// One row is larger than the smallest result, and paging still goes on.
	k.with(runtime.WithLimits(runtime.Limits{ResultBytes: 4 << 10})).ids(Checked, "list_items", `{"sort":["-id"]}`, "3 2 1")
}
