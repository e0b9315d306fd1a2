package runtime_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/policy"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// This file is a plain reference for lists, which shares no code with the runtime.

// A cell is a field's value: what it prints, and a number or text to compare.
type cell struct {
	json   string
	number decimal.Decimal
	text   string
	at     time.Time
}

var null = cell{json: "null"}

func (c cell) compare(other cell) int {
	return c.number.Cmp(other.number) + strings.Compare(c.text, other.text) + c.at.Compare(other.at)
}

func textCell(s string) cell { return cell{json: quote(s), text: s} }

func intCell[N int32 | int64 | uint](n N) cell {
	c := cell{json: quote(n), number: decimal.NewFromInt(int64(n))}
	if c.number.Abs().GreaterThanOrEqual(decimal.NewFromInt(1 << 53)) {
		c.json = quote(c.json)
	}
	return c
}

func floatCell[N float32 | float64](n N) cell {
	return cell{json: quote(n), number: decimal.RequireFromString(quote(n))}
}

func timeCell(t time.Time) cell { return cell{json: quote(t.UTC()), at: t} }

func dateCell(t time.Time) cell { return cell{json: quote(t.Format(time.DateOnly)), at: t} }

func orNull[T any](p *T, of func(T) cell) cell {
	if p == nil {
		return null
	}
	return of(*p)
}

func cells(it Item) map[string]cell {
	done := map[bool]cell{true: {json: "true", text: "1"}, false: {json: "false", text: "0"}}[it.Done]
	return map[string]cell{
		"id": intCell(it.ID), "title": textCell(it.Title), "note": orNull(it.Note, textCell), "code": orNull(it.Code, textCell),
		"status": textCell(it.Status), "score": orNull(it.Score, intCell), "big": intCell(it.Big), "done": done,
		"grade": {json: quote(map[int8]string{1: "low", 2: "high", 7: "7"}[it.Grade]), number: decimal.NewFromInt(int64(it.Grade))},
		"ratio": floatCell(it.Ratio), "weight": orNull(it.Weight, floatCell), "price": {json: quote(it.Price), number: it.Price},
		"created_at": timeCell(it.CreatedAt), "due_at": orNull(it.DueAt, timeCell), "day": orNull(it.Day, dateCell),
		"seen": timeCell(time.UnixMilli(it.Seen)), "span": {json: quote(it.Span.String()), number: decimal.NewFromInt(int64(it.Span))},
	}
}

var (
	equalities = []string{"eq", "ne", "in", "not_in"}
	ranges     = []string{"eq", "ne", "gt", "gte", "lt", "lte"}
	numeric    = append([]string{"in", "not_in"}, ranges...)
	operators  = map[string][]string{
		"id": {"eq", "in"}, "title": equalities, "code": append([]string{"is_null"}, equalities...), "status": equalities, "grade": equalities,
		"score": append([]string{"is_null"}, numeric...), "big": numeric, "ratio": numeric, "weight": append([]string{"is_null"}, numeric...),
		"price": numeric, "done": {"eq", "ne"}, "created_at": ranges, "due_at": append([]string{"is_null"}, ranges...),
		"day": ranges, "seen": ranges, "span": numeric,
	}
	filterable = slices.Sorted(maps.Keys(operators))
	sortable   = strings.Fields("id title status score big ratio weight price done created_at due_at day seen span")
)

// A question is a call's arguments, with what the reference makes of them.
type question struct {
	args    []string
	matches []func(map[string]cell) bool
	// counted says that a caller with a check is told how many records it refused.
	counted bool
}

func (q *question) String() string { return "{" + strings.Join(q.args, ",") + "}" }

func (d dice) operand(field string) cell {
	for {
		item := d.item()
		item.ID = uint(d.IntN(60))
		if c := cells(item)[field]; c.json != null.json {
			return c
		}
	}
}

func (d dice) condition(field, op string, zone *time.Location) (string, func(cell) bool) {
	v := d.operand(field)
	compare := func(c cell) int { return c.compare(v) }
	if date := v.at.In(zone).Format(time.DateOnly); !v.at.IsZero() && field != "day" && d.IntN(2) == 0 {
		v.json, compare = quote(date), func(c cell) int { return strings.Compare(c.at.In(zone).Format(time.DateOnly), date) }
	}
	switch op {
	case "is_null":
		want := d.IntN(2) == 0
		return quote(want), func(c cell) bool { return (c.json == null.json) == want }
	case "in", "not_in":
		list := []string{v.json, d.operand(field).json, d.operand(field).json}[:d.IntN(4)]
		return "[" + strings.Join(list, ",") + "]", func(c cell) bool { return slices.Contains(list, c.json) == (op == "in") }
	}
	return v.json, func(c cell) bool {
		if c.json == null.json {
			return op == "ne"
		}
		return satisfies(compare(c), op)
	}
}

func satisfies(n int, op string) bool {
	return map[string]bool{"eq": n == 0, "ne": n != 0, "gt": n > 0, "gte": n >= 0, "lt": n < 0, "lte": n <= 0}[op]
}

func (d dice) question(searching bool, zone *time.Location) *question {
	q := &question{counted: !searching}
	var filter []string
	for _, field := range some(d, 0, 2, filterable) {
		var terms []string
		for _, op := range some(d, 1, 2, operators[field]) {
			operand, holds := d.condition(field, op, zone)
			terms = append(terms, quote(op)+":"+operand)
			q.matches = append(q.matches, func(row map[string]cell) bool { return holds(row[field]) })
			category := field == "status" || field == "done" || field == "grade" && !strings.Contains(operand, "7")
			q.counted = q.counted && category && len(q.matches) == 1
		}
		filter = append(filter, quote(field)+":{"+strings.Join(terms, ",")+"}")
	}
	if q.args = []string{`"filter":{` + strings.Join(filter, ",") + "}"}; searching {
		all, other := some(d, 1, 2, vocabulary), pick(d, vocabulary...)+" "+pick(d, vocabulary...)
		q.args = append(q.args, `"query":`+quote(strings.Join(all, " ")+` OR "`+other+`"`))
		q.matches = append(q.matches, func(row map[string]cell) bool {
			lacks := func(word string) bool {
				return !strings.Contains(strings.ToLower(row["title"].text+"\n"+row["note"].text), strings.ToLower(word))
			}
			return !slices.ContainsFunc(all, lacks) || !lacks(other)
		})
	}
	return q
}

// answer returns the rows that the caller sees, and how many it was refused.
func (q *question) answer(items []Item, caller policy.Caller) (rows []map[string]cell, denied int) {
	for _, it := range items {
		row := cells(it)
		switch {
		case it.OrgID != 1, it.DeletedAt.Valid, slices.ContainsFunc(q.matches, func(m func(map[string]cell) bool) bool { return !m(row) }):
		case it.Refused && caller.Subject == Checked.Subject:
			denied++
		default:
			rows = append(rows, row)
		}
	}
	return rows, denied
}

func (d dice) sort(from []string) []string {
	keys := some(d, 0, 3, from)
	for i := range keys {
		keys[i] = pick(d, "", "-") + keys[i]
	}
	return keys
}

func sortRows(rows []map[string]cell, keys []string) {
	slices.SortFunc(rows, func(a, b map[string]cell) int {
		for _, key := range keys {
			name, descending := strings.CutPrefix(key, "-")
			x, y := a[name], b[name]
			switch n := x.compare(y); {
			case x.json == y.json:
			case x.json == null.json:
				return 1
			case y.json == null.json:
				return -1
			case descending:
				return -n
			default:
				return n
			}
		}
		return 0
	})
}

func (k *kit) wantRows(call string, got listing, want []map[string]cell) {
	k.Helper()
	if len(got.Rows) != len(want) {
		k.Fatalf("%s gave %d rows; want %d\n%s", call, len(got.Rows), len(want), quote(got.Rows))
	}
	for i, row := range want {
		for name, c := range row {
			if string(got.Rows[i][name]) != c.json || len(got.Rows[i]) != len(row) {
				k.Fatalf("%s: row %d is %s; want %s %s", call, i, quote(got.Rows[i]), name, c.json)
			}
		}
	}
}

func TestListsAgreeWithTheReference(t *testing.T) {
	each(t, func(k *kit) {
		d := newDice(1)
		items := d.items(60)
		k.create(items)
		found := 0
		for range 150 {
			caller, tool := pick(d, Checked, Trusted), pick(d, "list_items", "list_items", "search_items")
			q, keys := d.question(tool == "search_items", time.UTC), d.sort(sortable)
			q.args = append(q.args, `"sort":`+quote(keys), `"limit":`+quote(pick(d, 3, 7, 100)))
			want, denied := q.answer(items, caller)
			tie := "id"
			if len(keys) > 0 && keys[len(keys)-1][0] == '-' {
				tie = "-id"
			}
			sortRows(want, append(keys, tie))
			got := k.all(caller, tool, q.String())
			k.wantRows(tool+" "+q.String(), got, want)
			if counted := caller.Subject == Trusted.Subject || q.counted && keys == nil; counted != (got.Denied != nil) || counted && *got.Denied != denied {
				k.Fatalf("%s gave denied %s; want %d, if it is counted (%v)", q, quote(got.Denied), denied, counted)
			}
			found += len(want)
		}
		if found < 1500 {
			k.Fatalf("the questions found only %d rows", found)
		}
	})
}
