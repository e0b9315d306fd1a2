package runtime_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// This file extends the plain reference to or, relations and comparisons of fields.

// A node is a visible record with its visible related ones.
type node struct {
	cells   map[string]cell
	related map[string][]node
}

// like names, for each field of a related record, the item's field whose values it takes.
var like = map[string]map[string]string{
	"owner": {"name": "title"}, "parts": {"name": "title", "rank": "score"}, "tags": {"name": "title"}, "label": {"text": "title"},
}

func linkedWorld(d dice) (w world) {
	const n = 30
	w.items = d.items(n)
	for id := uint(1); id <= n; id++ {
		w.items[id-1].OwnerID = maybe(d, 1+d.UintN(n))
		a, b, c, e := d.item(), d.item(), d.item(), d.item()
		w.people = append(w.people, Person{ID: id, Guard: a.Guard, Login: fmt.Sprint(id), Name: a.Title})
		w.tags = append(w.tags, Tag{ID: id, Guard: b.Guard, Name: b.Title})
		w.labels = append(w.labels, Label{ID: id, Guard: c.Guard, HolderID: 1 + d.UintN(n/2), HolderType: pick(d, "items", "items", "people"), Text: c.Title})
		for range 2 {
			part := Part{Guard: e.Guard, ItemID: 1 + d.UintN(n), Name: d.item().Title}
			if score := d.item().Score; score != nil {
				part.Rank = new(int(*score))
			}
			part.DeletedAt = gorm.DeletedAt{Time: time.Unix(1e9, 0), Valid: d.IntN(10) == 0}
			w.parts, w.links = append(w.parts, part), append(w.links, [2]int{1 + d.IntN(n/2), 1 + d.IntN(n)})
		}
	}
	return w
}

// visible returns the items that a caller sees, who has a check on them, on the
// related records, on both or on neither.
func (w world) visible(checksItems, checksRelated bool) (nodes []node) {
	for _, it := range w.items {
		if it.OrgID != 1 || it.DeletedAt.Valid || checksItems && it.Refused {
			continue
		}
		n := node{cells(it), map[string][]node{}}
		add := func(name string, linked bool, g Guard, c map[string]cell) {
			if linked && g.OrgID == 1 && (!checksRelated || !g.Refused) {
				n.related[name] = append(n.related[name], node{cells: c})
			}
		}
		for _, p := range w.people {
			add("owner", it.OwnerID != nil && *it.OwnerID == p.ID, p.Guard, map[string]cell{"name": textCell(p.Name)})
		}
		for _, p := range w.parts {
			rank := orNull(p.Rank, func(n int) cell { return intCell(int64(n)) })
			add("parts", p.ItemID == it.ID && !p.DeletedAt.Valid, p.Guard, map[string]cell{"name": textCell(p.Name), "rank": rank})
		}
		for _, t := range w.tags {
			add("tags", slices.Contains(w.links, [2]int{int(it.ID), int(t.ID)}), t.Guard, map[string]cell{"name": textCell(t.Name)})
		}
		for _, l := range w.labels {
			add("label", l.HolderID == it.ID && l.HolderType == "items" && n.related["label"] == nil, l.Guard, map[string]cell{"text": textCell(l.Text)})
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// tree returns a filter on items, or on the records of a relation.
func (d dice) tree(relation string, depth int) (string, func(node) bool) {
	members, tests := map[string]string{}, map[string]func(node) bool{}
	for range 1 + d.IntN(3)/2 {
		name, body, holds := d.member(relation, depth)
		members[name], tests[name] = quote(name)+":"+body, holds
	}
	return "{" + strings.Join(slices.Sorted(maps.Values(members)), ",") + "}", func(n node) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(tests)), func(holds func(node) bool) bool { return !holds(n) })
	}
}

func (d dice) member(relation string, depth int) (name, body string, holds func(node) bool) {
	switch kind := d.IntN(6); {
	case kind == 0 && depth < 2:
		a, first := d.tree(relation, depth+1)
		b, second := d.tree(relation, depth+1)
		return "or", "[" + a + "," + b + "]", func(n node) bool { return first(n) || second(n) }
	case relation == "" && kind < 4:
		name = pick(d, "owner", "parts", "tags", "label")
		target, meets := d.tree(name, depth+1)
		quantifier := pick(d, "some", "none", "")
		if quantifier != "" && d.IntN(3) == 0 {
			target, meets = "{}", func(node) bool { return true }
		}
		if body = target; quantifier != "" {
			body = fmt.Sprintf(`{%q:%s}`, quantifier, target)
		}
		return name, body, func(n node) bool { return slices.ContainsFunc(n.related[name], meets) == (quantifier != "none") }
	case relation == "" && kind == 4:
		pair := some(d, 2, 2, pick(d, []string{"score", "big", "price", "weight", "ratio"}, []string{"created_at", "due_at", "day", "seen"}, []string{"title", "code", "status"}))
		op := pick(d, ranges...)
		if !slices.Contains(operators[pair[0]], op) {
			op = pick(d, "eq", "ne")
		}
		return pair[0], fmt.Sprintf(`{%q:{"field":%q}}`, op, pair[1]), func(n node) bool {
			a, b := n.cells[pair[0]], n.cells[pair[1]]
			if a.json == null.json || b.json == null.json {
				return op == "ne" && a.json != b.json
			}
			return satisfies(a.compare(b), op)
		}
	}
	name = pick(d, filterable...)
	values := name
	if relation != "" {
		name = pick(d, slices.Sorted(maps.Keys(like[relation]))...)
		values = like[relation][name]
	}
	op := pick(d, operators[values]...)
	operand, test := d.condition(values, op, time.UTC)
	return name, fmt.Sprintf(`{%q:%s}`, op, operand), func(n node) bool { return test(n.cells[name]) }
}

// spread gives a record one row for each of its groups.
func (n node) spread(groups []string) []map[string]cell {
	rows := []map[string]cell{maps.Clone(n.cells)}
	for _, relation := range []string{"owner", "label", "parts", "tags"} {
		members := n.related[relation]
		if members == nil {
			members = []node{{cells: map[string]cell{"name": null, "rank": null, "text": null}}}
		}
		next := map[string]map[string]cell{}
		for i, row := range rows {
			for _, member := range members {
				row, key := maps.Clone(row), fmt.Sprint(i)
				for _, g := range groups {
					if field, ok := strings.CutPrefix(g, relation+"."); ok {
						row[g], key = member.cells[field], key+","+member.cells[field].json
					}
				}
				next[key] = row
			}
		}
		rows = slices.Collect(maps.Values(next))
	}
	return rows
}

func TestRelationsAgreeWithTheReference(t *testing.T) {
	t.Parallel()
	ofOrg := policy.Where("org_id = ?", 1)
	onlyItemsChecked := Granted(policy.AllowIf(func(it *Item) bool { return it.Visible() }, ofOrg))
	onlyItemsChecked.Subject = Trusted.Subject
	callers := []struct {
		policy.Caller
		items, related bool
	}{{Trusted, false, false}, {Checked, true, true}, {Granted(policy.AllowAll[Item](ofOrg)), false, true}, {onlyItemsChecked, true, false}}
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			d := newDice(9)
			w := linkedWorld(d)
			k, found := w.load(t, engine), 0
			for round := range 200 {
				if round == 140 { // from here on, a plugin moves the work to Go
					must(t, k.db.Callback().Query().After("gorm:query").Register("hook", func(*gorm.DB) {}))
				}
				caller := callers[round/2%len(callers)]
				filter, holds := d.tree("", 0)
				groups := append(some(d, 0, 1, []string{"owner.name", "label.text", "done"}), some(d, 0, 2, pick(d, []string{"parts.name", "parts.rank"}, []string{"tags.name"}))...)
				var rows, spread []map[string]cell
				for _, n := range w.visible(caller.items, caller.related) {
					if holds(n) {
						rows, spread = append(rows, n.cells), append(spread, n.spread(groups)...)
					}
				}
				found += len(rows)
				tool, args := "list_items", `{"filter":`+filter+`,"limit":`+quote(pick(d, 4, 20))+`}`
				if round%2 == 1 {
					metrics := d.metrics()
					tool, args = "aggregate_items", fmt.Sprintf(`{"filter":%s,"group_by":%s,"metrics":%s,"limit":9}`, filter, quote(groups), quote(metrics))
					rows = aggregate(spread, groups, metrics, "", time.UTC)
					sortRows(rows, groups)
				}
				k.wantRows(fmt.Sprint("round ", round, ": ", tool, args), k.all(caller.Caller, tool, args), rows)
			}
			if found < 800 {
				t.Errorf("the filters found only %d rows", found)
			}
		})
	}
}

func TestDeclaredRelations(t *testing.T) {
	each(t, func(k *kit) {
		part := func(g Guard, name string, rank int) Part { return Part{Guard: g, Name: name, Rank: &rank} }
		k.create([]Item{
			{Guard: ours, Title: "desk", Parts: []Part{part(refused, "leg", 1), part(ours, "top", 2), part(ours, "leg", 3), part(ours, "leg", 4)}},
			{Guard: refused, Title: "safe", Parts: []Part{part(ours, "leg", 0)}},
		})
		const uncounted = `"truncated":false,"note":"Records that you may not view are left out uncounted."}`
		k.want(Checked, "list_parts", `{"filter":{"rank":[4,0]},"fields":["item.title","first.id","siblings.id"]}`, `{"rows":[`+
			`{"item":{"title":"desk"},"first":{"id":2},"siblings":{"rows":[{"id":4},{"id":3}],`+uncounted+`},`+
			`{"item":null,"first":{"id":5},"siblings":{"rows":[{"id":5}],`+uncounted+`}],`+uncounted)
		for filter, want := range map[string][2]string{
			`{"first.name":"leg"}`:                 {"5", "4 3 2 1 5"},
			`{"item":{"none":{}}}`:                 {"5", ""},
			`{"siblings":{"some":{"rank":[1,2]}}}`: {"2", "4 3 2 1"},
		} {
			k.ids(Checked, "list_parts", `{"filter":`+filter+`}`, want[0])
			k.ids(Trusted, "list_parts", `{"filter":`+filter+`}`, want[1])
		}
	})
}

// A filter or a group sees what an include would: the link and the value after hooks.
func TestRelationsSeeWhatHooksLeave(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Person{{Guard: ours, Login: "a", Name: "Ann"}, {Guard: Guard{OrgID: 1, Marker: "mask"}, Login: "b", Name: "Bo"}})
		k.create([]Item{{Guard: ours, OwnerID: new(uint(1))}, {Guard: Guard{OrgID: 1, Marker: "mask"}, OwnerID: new(uint(1))}, {Guard: ours, OwnerID: new(uint(2))}})
		must(k, k.db.Callback().Query().After("gorm:query").Register("mask", func(tx *gorm.DB) {
			switch records := tx.Statement.Dest.(type) {
			case *[]*Item:
				for _, it := range *records {
					if it.Marker == "mask" {
						it.OwnerID = nil
					}
				}
			case *[]*Person:
				for _, p := range *records {
					if p.Marker == "mask" {
						p.Name = "***"
					}
				}
			}
		}))
		for filter, want := range map[string]string{`{"name":"Ann"}`: "1", `{"name":"Bo"}`: "", `{"name":"***"}`: "3", `{"none":{}}`: "2"} {
			k.ids(Trusted, "list_items", `{"filter":{"owner":`+filter+`}}`, want)
		}
		k.want(Trusted, "aggregate_items", `{"group_by":"owner.name"}`,
			`{"rows":[{"owner.name":"***","count":1},{"owner.name":"Ann","count":1},{"owner.name":null,"count":1}],"denied":0,"truncated":false}`)
	})
}

func TestANullLinkLeadsNowhereThoughItReadsAsZero(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.exec("INSERT INTO items (id, org_id, title) VALUES (0, 1, 'zero')")
	k.exec("INSERT INTO parts (id, org_id, item_id) VALUES (1, 1, NULL), (2, 1, 0)")
	for _, caller := range []policy.Caller{Trusted, Checked} {
		if got := k.list(caller, "list_parts", `{"fields":"item.title"}`).column("item"); got != `{"title":"zero"} null` {
			t.Errorf("the parts' items are %s", got)
		}
	}
}

func TestARelationToAnotherDatabase(t *testing.T) {
	each(t, func(k *kit) {
		far := embedded(k.T)
		far.create([]Person{{ID: 7, Login: "far", Name: "Far"}})
		k.create([]Person{{ID: 7, Guard: ours, Login: "near", Name: "Near"}})
		k.create([]Item{{Guard: ours}, {Guard: ours, OwnerID: new(uint(7))}})
		caller := Granted(policy.AllowAll[Person](policy.On(far.db)))
		k.ids(caller, "list_items", `{"filter":{"owner.name":"Far"}}`, "2")
		k.ids(caller, "list_items", `{"filter":{"owner.name":"Near"}}`, "")
	})
}

// A check on few related records does not stop the database from doing the rest.
func TestAFewCheckedTargetsServeManyRecords(t *testing.T) {
	t.Parallel()
	k := embedded(t, runtime.WithLimits(runtime.Limits{ScanBudget: 10}))
	k.create([]Person{{Guard: ours, Login: "a", Name: "Ann"}, {Guard: refused, Login: "b", Name: "Ann"}})
	k.create(slices.Repeat([]Item{{Guard: ours, OwnerID: new(uint(1))}, {Guard: ours, OwnerID: new(uint(2))}}, 200))
	caller := Granted(policy.AllowAll[Item]())
	k.want(caller, "aggregate_items", `{"filter":{"owner.name":"Ann"}}`, `{"rows":[{"count":200}],"denied":0,"truncated":false}`)
	k.want(caller, "aggregate_items", `{"group_by":"owner.name"}`, `{"rows":[{"owner.name":"Ann","count":200},{"owner.name":null,"count":200}],"denied":0,"truncated":false}`)
	k.fails(caller, "list_items", `{"filter":{"label.text":"none has one"}}`, "scan budget ran out")
}

func TestRestrictedFieldsAndLinksAreRefusedInRelations(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	n := k.queries()
	for call, says := range map[string]string{
		`list_parts {"filter":{"or":[{"item":{"salary":1}}]}}`:             "item.salary is restricted",
		`list_parts {"filter":{"item":{"big":{"eq":{"field":"salary"}}}}}`: "item.salary is restricted",
		`list_parts {"fields":"item.salary"}`:                              "item.salary is restricted",
		`aggregate_parts {"group_by":"item.salary"}`:                       "item.salary is restricted",
		`aggregate_items {"having":{"median_salary":{"gt":1}}}`:            "salary is restricted",
		`list_quiets {"filter":{"owner":{"none":{}}}}`:                     "may not include owner",
		`list_people {"filter":{"items":{"some":{}}}}`:                     "may not include items",
	} {
		tool, args, _ := strings.Cut(call, " ")
		k.fails(Checked, tool, args, says)
	}
	k.fails(Granted(policy.Deny[Tag]()), "aggregate_items", `{"group_by":"tags.name"}`, "may not include tags")
	if *n != 0 {
		t.Errorf("%d queries ran", *n)
	}
}
