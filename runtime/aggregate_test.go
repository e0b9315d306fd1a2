package runtime_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func bucket(c cell, interval string, zone *time.Location) cell {
	y, m, d := c.at.In(zone).Date()
	start := time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	switch interval {
	case "week":
		start = start.AddDate(0, 0, -(int(start.Weekday())+6)%7)
	case "month":
		start = start.AddDate(0, 0, 1-d)
	}
	return dateCell(start)
}

func measure(metric string, rows []map[string]cell) cell {
	fn, field, _ := strings.Cut(metric, "_")
	var values []cell
	var numbers []decimal.Decimal
	for _, row := range rows {
		if row[field].json != null.json {
			values, numbers = append(values, row[field]), append(numbers, row[field].number)
		}
	}
	slices.SortFunc(values, cell.compare)
	switch {
	case fn == "count":
		return intCell(int64(len(rows)))
	case fn == "distinct":
		return intCell(int64(len(slices.CompactFunc(values, func(a, b cell) bool { return a.json == b.json }))))
	case values == nil:
		return null
	case fn == "min":
		return values[0]
	case fn == "max":
		return values[len(values)-1]
	}
	n := decimal.Sum(numbers[0], numbers[1:]...)
	if fraction, ok := map[string]float64{"median": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}[fn]; ok {
		rank := decimal.NewFromFloat(fraction).Mul(decimal.NewFromInt(int64(len(values) - 1)))
		low, high := values[rank.Floor().IntPart()].number, values[rank.Ceil().IntPart()].number
		n = low.Add(high.Sub(low).Mul(rank.Sub(rank.Floor())))
	} else if fn == "avg" {
		n = decimal.Avg(numbers[0], numbers[1:]...)
	}
	c := cell{json: n.Round(10).String(), number: n}
	switch {
	case field == "span":
		c.json = quote(time.Duration(n.Round(0).IntPart()).String())
	case field == "weight":
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.12g", n.InexactFloat64()), 64)
		c.json = quote(rounded)
	case field == "price", n.IsInteger() && n.Abs().GreaterThanOrEqual(decimal.NewFromInt(1<<53)):
		c.json = quote(c.json)
	}
	return c
}

func aggregate(rows []map[string]cell, groups, metrics []string, interval string, zone *time.Location) (result []map[string]cell) {
	members := map[string][]map[string]cell{}
	if groups == nil {
		members[""] = nil
	}
	for _, row := range rows {
		row, name := maps.Clone(row), ""
		for _, g := range groups {
			key := row[g]
			if g == "day" && key.json != null.json {
				key = bucket(key, interval, time.UTC)
			} else if !key.at.IsZero() {
				key = bucket(key, interval, zone)
			}
			row["key of "+g], name = key, name+key.json+","
		}
		members[name] = append(members[name], row)
	}
	for _, rows := range members {
		row := map[string]cell{}
		for _, g := range groups {
			row[g] = rows[0]["key of "+g]
		}
		for _, m := range metrics {
			row[m] = measure(m, rows)
		}
		result = append(result, row)
	}
	return result
}

// folding sees what Trusted sees, but through a check.
var folding = Granted(policy.AllowIf(func(*Item) bool { return true }, policy.Where("org_id = ?", 1)))

var offered = func() []string {
	metrics := strings.Fields("count count count sum_big min_big max_big min_created_at max_due_at min_day max_seen")
	for _, field := range []string{"score", "weight", "price", "span"} {
		for _, fn := range []string{"sum", "avg", "min", "max", "median", "p90", "p99"} {
			metrics = append(metrics, fn+"_"+field)
		}
	}
	for _, field := range []string{"code", "grade", "price", "done", "ratio", "due_at", "created_at", "day", "seen"} {
		metrics = append(metrics, "distinct_"+field)
	}
	return metrics
}()

func (d dice) metrics() []string {
	return slices.Compact(slices.Sorted(slices.Values(some(d, 1, 3, offered))))
}

// having keeps the groups by how a metric compares with what one of them has.
func (d dice) having(groups []map[string]cell, metric string) (string, []map[string]cell) {
	if len(groups) == 0 || d.IntN(2) == 0 {
		return "null", groups
	}
	op, v := pick(d, ranges...), pick(d, groups...)[metric]
	// An average of durations prints whole nanoseconds, and is compared before that.
	if v.json == null.json || metric == "avg_span" {
		return "null", groups
	}
	return fmt.Sprintf(`{%q:{%q:%s}}`, metric, op, v.json), slices.DeleteFunc(groups, func(g map[string]cell) bool {
		if g[metric].json == null.json {
			return op != "ne"
		}
		return !satisfies(g[metric].compare(v), op)
	})
}

func checkAggregates(k *kit, rounds int) {
	d := newDice(2)
	items := d.items(60)
	k.create(items)
	groupable := slices.DeleteFunc(slices.Clone(filterable), func(f string) bool { return f == "id" })
	for range rounds {
		zone, err := time.LoadLocation(pick(d, "UTC", "America/Chicago", "Asia/Kolkata", "Australia/Lord_Howe"))
		must(k, err)
		q, groups, metrics := d.question(d.IntN(5) == 0, zone), some(d, 0, 2, groupable), d.metrics()
		keys, interval := d.sort(slices.Concat(groups, metrics)), pick(d, "day", "week", "month")
		q.args = append(q.args, `"group_by":`+quote(groups), `"metrics":`+quote(metrics), `"sort":`+quote(keys), `"time_zone":`+quote(zone.String()))
		if slices.ContainsFunc(groups, func(g string) bool { return !d.operand(g).at.IsZero() }) {
			q.args = append(q.args, `"interval":`+quote(interval))
		}
		for _, caller := range []policy.Caller{Trusted, Checked} {
			rows, _ := q.answer(items, caller)
			want := aggregate(rows, groups, metrics, interval, zone)
			having, want := d.having(want, metrics[0])
			sortRows(want, slices.Concat(keys, groups))
			args := `{"having":` + having + "," + q.String()[1:]
			k.wantRows(caller.Subject+" "+args, k.all(caller, "aggregate_items", args), want)
		}
	}
	const narrow = `{"group_by":"status","metrics":["sum_ratio","avg_ratio","min_ratio","max_ratio"]}`
	k.want(folding, "aggregate_items", narrow, k.call(Trusted, "aggregate_items", narrow))
}

func TestAggregatesAgreeWithTheReference(t *testing.T) {
	each(t, func(k *kit) { checkAggregates(k, 120) })
}

func TestAggregatesOnAConnectionWithItsOwnZone(t *testing.T) {
	t.Parallel()
	db := testdb.MariaDB.Connect(t, testdb.MariaDB.DSN(t)+"&loc=Asia%2FTokyo", &gorm.Config{})
	checkAggregates(newKit(t, db), 60)
}

func TestSQLAggregatesOnlyWhereItIsSafe(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Wage{{Guard: ours, Amount: 5}, {Guard: ours, Amount: 700, Private: true}, {Guard: theirs, Amount: 9000}})
		k.want(Trusted, "aggregate_wages", `{"metrics":"sum_amount"}`, `{"rows":[{"sum_amount":5}],"denied":0,"truncated":false}`)

		k.create(slices.Repeat([]Item{{Guard: ours, Status: "open"}}, 10))
		k.want(Checked, "aggregate_items", `{}`, `{"rows":[{"count":10}],"denied":0,"truncated":false}`)
		k.create([]Item{{Guard: refused, Status: "closed"}})
		k.want(Checked, "aggregate_items", `{}`, `{"rows":[{"count":10}],"denied":1,"truncated":false}`)
		k.fails(folding, "aggregate_items", `{}`, "more than 10 records match")
		k.want(Checked, "aggregate_items", `{"filter":{"status":"closed"}}`, `{"rows":[{"count":0}],"denied":1,"truncated":false}`)
		k.want(Trusted, "aggregate_items", `{}`, `{"rows":[{"count":11}],"denied":0,"truncated":false}`)
	}, runtime.WithLimits(runtime.Limits{ScanBudget: 10}))
}

func TestANullReadsAsTheZeroThatItPrints(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Item{{Guard: ours}, {Guard: ours}, {Guard: ours, Big: 4, Title: "x", Done: true}})
		k.exec("UPDATE items SET big = NULL, title = NULL, done = NULL, created_at = NULL WHERE id = 1")
		for filter, want := range map[string]string{
			`{"big":0}`: "1 2", `{"big":{"ne":0}}`: "3", `{"big":{"lt":1}}`: "1 2", `{"big":{"gt":-1}}`: "1 2 3", `{"big":{"gt":0}}`: "3",
			`{"title":""}`: "1 2", `{"title":{"not_in":["x"]}}`: "1 2", `{"done":false}`: "1 2", `{"created_at":"0001-01-01T00:00:00Z"}`: "1",
		} {
			k.ids(Trusted, "list_items", `{"filter":`+filter+`}`, want)
		}
		k.ids(Trusted, "list_items", `{"sort":"big","limit":1}`, "1 2 3")
		for _, caller := range []policy.Caller{Trusted, folding} {
			k.want(caller, "aggregate_items", `{"group_by":["title","done"],"metrics":["count","avg_big"]}`,
				`{"rows":[{"title":"","done":false,"count":2,"avg_big":0},{"title":"x","done":true,"count":1,"avg_big":4}],"denied":0,"truncated":false}`)
			k.want(caller, "aggregate_items", `{"group_by":"created_at","time_zone":"America/Chicago","interval":"month","filter":{"id":1},"metrics":"min_big"}`,
				map[bool]string{true: `{"rows":[{"created_at":"0001-01-01","min_big":0}],"denied":0,"truncated":false}`,
					false: `{"rows":[{"created_at":"0001-01-01","min_big":0}],"truncated":false,"note":"Records that you may not view are left out uncounted."}`}[caller.Claims == nil])
		}
	})
}

func TestASumMayPassTheLargestInteger(t *testing.T) {
	each(t, func(k *kit) {
		k.create(slices.Repeat([]Item{{Guard: ours, Big: 1 << 62}}, 3))
		k.want(Trusted, "aggregate_items", `{"metrics":["sum_big"]}`,
			`{"rows":[{"sum_big":"13835058055282163712"}],"denied":0,"truncated":false}`)
	})
}
