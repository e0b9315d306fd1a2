package runtime_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// A budget's end cannot be seeded, since nothing may predict it. Each test here that
// depends on it fails by chance less than once in 100,000 runs.

func limited(scan int) runtime.Option { return runtime.WithLimits(runtime.Limits{ScanBudget: scan}) }

// stops reports whether a call ended at a budget.
func (k *kit) stops(caller policy.Caller, tool, args string) bool {
	k.Helper()
	raw, err := k.tool(tool).Call(k.Context(), caller, json.RawMessage(args))
	if err != nil && !strings.Contains(err.Error(), "scan budget ran out") {
		k.Fatalf("%s %s: %v\n%s", tool, args, err, k.log)
	}
	return err != nil || strings.Contains(string(raw), "scan budget ran out")
}

func TestAFullBudgetDoesNotTellOnOneRefusedRecord(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Item{{Guard: refused, Title: "secret"}, {Guard: ours, Title: "parent", Parts: slices.Repeat([]Part{{Guard: ours}}, 3)}})
		k.create(slices.Repeat([]Item{{Guard: ours, Title: "common"}}, 4))
		k.create([]Item{{Guard: refused, Title: "secret"}})
		for tool, args := range map[string]string{
			"aggregate_items": `{"query":"common OR GUESS"}`,
			"search_items":    `{"query":"parent OR GUESS","fields":"id","include":"parts"}`,
		} {
			k.want(Checked, tool, strings.Replace(args, "GUESS", "secret", 1), k.call(Checked, tool, strings.Replace(args, "GUESS", "wrong", 1)))
		}
		k.fails(Checked, "aggregate_items", `{"query":"common OR parent"}`, "more than 4 records match")
		k.ids(Checked, "search_items", `{"query":"e OR o"}`, "2 3 4 5 6")

		k.create(slices.Repeat([]Item{{Guard: refused, Title: "secret"}}, 2))
		k.want(Checked, "aggregate_items", `{"query":"secret"}`,
			`{"rows":[{"count":0}],"truncated":false,"note":"Records that you may not view are left out uncounted."}`)
		k.create(append(slices.Repeat([]Item{{Guard: refused, Title: "secret"}}, 90), Item{Guard: ours, Title: "secret"}))
		k.fails(Checked, "aggregate_items", `{"query":"secret"}`, "scan budget ran out")
		if page := k.list(Checked, "search_items", `{"query":"secret"}`); len(page.Rows) != 0 || !strings.Contains(page.Note, "scan budget ran out") {
			k.Errorf("past many refused records, the page is %+v", page)
		}
		k.ids(Checked, "search_items", `{"query":"secret"}`, "100")
	}, limited(4))
}

// The attack: find the range whose refused records just fill the budget, and then ask
// whether one more record, picked by a guess, tips it over.
func TestBisectingTheBudgetRecoversNoValue(t *testing.T) {
	t.Parallel()
	const budget, padding, secret = 100, 130, 43_210
	k := embedded(t, limited(budget))
	var items []Item
	for n := range int32(padding) {
		items = append(items, Item{Guard: refused, Title: "padding", Score: new(n - padding)})
	}
	k.create(append(items, Item{Guard: refused, Title: "victim", Score: new(int32(secret))}))
	stops := func(from, to int) bool {
		return k.stops(Checked, "search_items", fmt.Sprintf(`{"query":"padding OR victim","filter":{"score":{"gte":%d,"lte":%d}}}`, from, to))
	}
	// bisect returns the least number of a range for which test holds.
	bisect := func(low, high int, test func(int) bool) int {
		for low < high {
			if middle := (low + high) / 2; test(middle) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		return low
	}
	for range 3 {
		brim := bisect(1, padding, func(n int) bool { return stops(-n, -1) }) - 1
		if bisect(0, 1<<24, func(guess int) bool { return stops(-brim, guess) }) == secret {
			t.Fatalf("with %d records as padding, the bisection found the refused record's score", brim)
		}
	}
}

// Two worlds differ in one refused record, which takes one of them past the budget.
// Wherever a call can stop, it then stops in about one call of a hundred, and in a world
// with many more it always does.
func TestWorldsAtTheBudgetDifferOnlyByChance(t *testing.T) {
	const budget, rounds = 100, 8
	each(t, func(k *kit) {
		k.create([]Item{{Guard: ours, Title: "parent"}})
		hide := func(n int) {
			k.create(slices.Repeat([]Item{{Guard: refused, Title: "hidden"}}, 1))
			k.create(slices.Repeat([]Part{{Guard: refused, ItemID: 1}}, 1))
			for have := 1; have < n; have *= 2 {
				k.exec("INSERT INTO items (org_id, refused, title) SELECT org_id, refused, title FROM items WHERE title = 'hidden' LIMIT ?", min(have, n-have))
				k.exec("INSERT INTO parts (org_id, refused, item_id) SELECT org_id, refused, item_id FROM parts LIMIT ?", min(have, n-have))
			}
		}
		stopped := func(rounds int) (least, most int) {
			least = rounds
			for _, call := range []string{
				`search_items {"query":"hidden"}`, `list_items {"filter":{"title":"hidden"}}`, `aggregate_items {"query":"hidden"}`,
				`get_item {"id":1,"include":"parts"}`, `list_items {"filter":{"id":1,"parts":{"none":{}}}}`, `aggregate_items {"filter":{"id":1},"group_by":"parts.name"}`,
			} {
				tool, args, _ := strings.Cut(call, " ")
				n := 0
				for range rounds {
					if k.stops(Checked, tool, args) {
						n++
					}
				}
				least, most = min(least, n), max(most, n)
			}
			return least, most
		}
		hide(budget)
		if _, most := stopped(1); most > 0 {
			k.Errorf("a call stopped within its budget")
		}
		hide(1)
		if _, most := stopped(rounds); most > 5 {
			k.Errorf("one more refused record stopped %d of %d calls", most, rounds)
		}
		hide(20 * budget)
		if least, _ := stopped(1); least == 0 {
			k.Errorf("a call went through twenty budgets")
		}
		if !strings.Contains(k.log.String(), "spent its scan budget") {
			k.Errorf("the log has %s", k.log)
		}
	}, limited(budget))
}

// One refused record is charged once, however many visible ones lead to it.
func TestARefusedRelatedRecordIsChargedOnce(t *testing.T) {
	t.Parallel()
	k := embedded(t, limited(20))
	k.create([]Tag{{Guard: refused, Name: "secret"}})
	k.create(slices.Repeat([]Item{{Guard: ours}}, 20))
	k.exec("INSERT INTO item_tags SELECT id, 1 FROM items")
	branches := strings.Repeat(`{"tags":{"none":{}}},`, 19) + `{"tags":{"none":{}}}`
	// Each branch looks for the visible tags among all, and meets the refused ones again.
	k.create(slices.Repeat([]Tag{{Guard: refused}}, 15))
	if k.call(Checked, "aggregate_items", `{"filter":{"or":[`+branches+`]}}`); strings.Contains(k.log.String(), "spent") {
		t.Errorf("16 refused records spent a budget of 20: %s", k.log)
	}
	k.create(slices.Repeat([]Tag{{Guard: refused}}, 400))
	if k.call(Checked, "aggregate_items", `{"filter":{"tags":{"none":{}}}}`); !strings.Contains(k.log.String(), "spent") {
		t.Error("a spent budget was not logged")
	}
	// The hook keeps the work in Go, where each branch reads each item's tags.
	must(t, k.db.Callback().Query().After("gorm:query").Register("hook", func(*gorm.DB) {}))
	k.want(Checked, "aggregate_items", `{"filter":{"or":[`+branches+`]}}`,
		`{"rows":[{"count":20}],"truncated":false,"note":"`+noteHidden+` Records that you may not view are left out uncounted."}`)
}

func TestACallHasABudgetOfBytes(t *testing.T) {
	const loaded, size, records = 100_000, 1_000, 4_000
	each(t, func(k *kit) {
		k.create([]Tag{{Guard: Guard{OrgID: 1, Refused: true, Marker: strings.Repeat("x", size)}}})
		for have := 1; have < records; have *= 2 {
			k.exec("INSERT INTO tags (org_id, refused, marker) SELECT org_id, refused, marker FROM tags")
		}
		examined, report := 0, &percall.Report{}
		caller := Granted(policy.AllowIf(func(*Tag) bool { examined++; return false }))
		raw, err := k.tool("list_tags").Call(percall.WithReport(k.Context(), report), caller, json.RawMessage(`{"fields":["id"],"limit":1}`))
		if must(k, err); !strings.Contains(string(raw), "scan budget ran out") || !report.BudgetSpent || examined < loaded/size || examined >= records {
			k.Errorf("after %d records of %d bytes, the answer is %s", examined, size, raw)
		}
	}, runtime.WithLimits(runtime.Limits{LoadedBytes: loaded}))
}

// A query that meets far larger records than the last one did is given up, and asked
// again for fewer. No record is lost by that.
func TestLargeRecordsComeInSmallBatches(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		k := newKit(t, db, runtime.WithLimits(runtime.Limits{LoadedBytes: 800_000}))
		k.create(slices.Repeat([]Item{{Guard: Guard{OrgID: 1, Marker: strings.Repeat("x", 20_000)}}}, 60))
		var batches []int64
		must(t, db.Callback().Query().After("gorm:query").Register("measure", func(tx *gorm.DB) {
			if tx.Error == nil {
				batches = append(batches, tx.RowsAffected)
			}
		}))
		const all = `{"rows":[{"count":60}],"denied":0,"truncated":false}`
		k.want(Checked, "aggregate_items", `{}`, all)
		batches = nil
		if k.want(Checked, "aggregate_items", `{}`, all); slices.Max(batches) > 5 {
			t.Errorf("batches of 100,000 bytes had %v records of 20,000", batches)
		}
	})
}

// A fold reads by key, so an update to what the list is ordered by moves no record.
func TestAFoldCountsARecordOnceThoughItMoves(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.exec("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 1500) INSERT INTO parts (id, rank) SELECT i, -i FROM n")
	moved := false
	k.want(Granted(policy.AllowIf(func(*Part) bool {
		if !moved {
			k.exec("UPDATE parts SET rank = rank - 2000 WHERE id <= 10")
		}
		moved = true
		return true
	})), "aggregate_parts", `{}`, `{"rows":[{"count":1500}],"denied":0,"truncated":false}`)
}
