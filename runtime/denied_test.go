package runtime_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/policy"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// payroll has 30 visible items and one withheld, which a caller who sees salaries looks for.
func payroll(t *testing.T, withheld Item) (*kit, policy.Caller) {
	k := embedded(t)
	for id := uint(2); id <= 60; id += 2 {
		item := Item{Guard: ours, Title: "staff", Status: "open", Grade: 1, Salary: 100}
		item.ID = id
		k.create([]Item{item})
	}
	withheld.Guard, withheld.Title = refused, "Dana"
	k.create([]Item{withheld})
	return k, Granted(policy.AllowIf(func(it *Item) bool { return it.Visible() }, policy.Reveal("salary")))
}

func (k *kit) denied(caller policy.Caller, tool, args string) int {
	k.Helper()
	if n := k.all(caller, tool, args).Denied; n != nil {
		return *n
	}
	return 0
}

func TestTheDeniedCountGivesNoSalaryAway(t *testing.T) {
	t.Parallel()
	const salary = 73_000
	k, caller := payroll(t, Item{Status: "open", Grade: 7, Salary: salary})
	for _, tool := range []string{"list_items", "aggregate_items"} {
		if n := k.denied(caller, tool, `{"filter":{"status":"open"}}`); n != 1 {
			t.Errorf("%s by status counts %d withheld records; want 1", tool, n)
		}
		// Halve the guesses while the count says which half has the withheld record.
		for _, filter := range []string{`{"title":"Dana","salary":%s}`, `{"status":"open","salary":%s}`, `{"salary":%s}`} {
			var guesses []int
			for n := 30_000; n < 130_000; n += 1000 {
				guesses = append(guesses, n)
			}
			for len(guesses) > 1 {
				half := guesses[:len(guesses)/2]
				if k.denied(caller, tool, `{"filter":`+fmt.Sprintf(filter, quote(half))+`}`) == 0 {
					half = guesses[len(half):]
				}
				guesses = half
			}
			if guesses[0] == salary {
				t.Errorf("%s with the filter %s found the withheld salary", tool, filter)
			}
		}
		for _, filter := range []string{`{"title":"Dana"}`, `{"status":"open","done":false}`, `{"grade":7}`} {
			if k.denied(caller, tool, `{"filter":`+filter+`}`) > 0 {
				t.Errorf("%s confirmed the guess %s", tool, filter)
			}
		}
	}
}

// Wherever among the first 20 visible records the withheld one lies, each way of paging
// gives the same counts on the same pages.
func TestPagingDoesNotPlaceAWithheldRecord(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		// limits are those of the pages in turn. The last one repeats.
		limits []int
		want   string
	}{
		{[]int{20}, "1 0"},
		{[]int{20, 4}, "1 null null 0"},
		{[]int{1}, strings.Repeat("null ", 29) + "1"},
		{[]int{3, 20}, "null null 1"},
	} {
		for _, id := range []uint{1, 5, 9, 39} {
			withheld := Item{Status: "open"}
			withheld.ID = id
			k, caller := payroll(t, withheld)
			var counts []string
			for page := (listing{Truncated: true}); page.Truncated; {
				args := fmt.Sprintf(`{"limit":%d}`, c.limits[min(len(counts), len(c.limits)-1)])
				page = k.list(caller, "list_items", withCursor(args, page.NextCursor))
				counts = append(counts, quote(page.Denied))
				if (page.Denied == nil) != strings.Contains(page.Note, "uncounted") {
					t.Fatalf("a page with denied %s has the note %q", quote(page.Denied), page.Note)
				}
			}
			if got := strings.Join(counts, " "); got != c.want {
				t.Errorf("with the id %d withheld, pages of %v count %s; want %s", id, c.limits, got, c.want)
			}
		}
	}
}

// Items have the default mode, people equality, louds always and quiets never.
func TestWhichCallsCountRefusedRecords(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: refused, Status: "open", Grade: 2, Title: "x", Score: new(int32(1))}})
	k.create([]Person{{Guard: refused, Login: "ann", Name: "Ann", Badge: new(1)}})
	counted := []string{
		`list_items {}`, `list_items {"sort":"id"}`, `list_items {"limit":1}`, `aggregate_items {"group_by":"score"}`,
		`list_items {"filter":{"status":["open","pending"]}}`, `list_items {"filter":{"status":{"ne":"closed"}}}`,
		`list_items {"filter":{"grade":"high"}}`, `aggregate_items {"filter":{"done":false}}`,
		`list_people {"filter":{"name":"Ann"}}`,
		`list_louds {"filter":{"score":{"gt":0}},"sort":"-score"}`, `search_louds {"query":"x"}`,
	}
	uncounted := []string{
		`list_items {"filter":{"score":1}}`, `list_items {"filter":{"title":"x"}}`, `list_items {"filter":{"id":1}}`,
		`list_items {"filter":{"status":"open","grade":"high"}}`, `list_items {"filter":{"grade":["high",3]}}`,
		`list_items {"filter":{"code":{"is_null":true}}}`, `list_items {"filter":{"status":{"ne":{"field":"title"}}}}`,
		`list_items {"sort":"score"}`, `list_items {"sort":"-id"}`, `search_items {"query":"x"}`,
		`aggregate_items {"query":"x"}`, `list_items {"filter":{"parts":{"none":{}}}}`,
		`aggregate_items {"group_by":"owner.name"}`,
		`list_people {"filter":{"badge":1}}`, `list_people {"filter":{"login":["ann"]}}`,
		`list_people {"filter":{"name":{"ne":"Bo"}}}`, `list_people {"sort":"name"}`,
		`list_louds {"filter":{"id":[1,2]}}`, `list_louds {"filter":{"or":[{"status":"open"}]}}`, `list_quiets {}`,
	}
	for _, call := range slices.Concat(counted, uncounted) {
		tool, args, _ := strings.Cut(call, " ")
		want := "null"
		if slices.Contains(counted, call) {
			want = "1"
		}
		got := k.list(Checked, tool, args)
		if quote(got.Denied) != want || strings.Contains(got.Note, "uncounted") != (got.Denied == nil) {
			t.Errorf("%s gave denied %s and the note %q", call, quote(got.Denied), got.Note)
		}
		if got := k.list(Trusted, tool, args); quote(got.Denied) != "0" {
			t.Errorf("%s under AllowAll gave denied %s", call, quote(got.Denied))
		}
	}
}
