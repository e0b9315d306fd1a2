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

// A term is a filter or a part of one.
type term struct {
	json  string
	holds func(node) bool
	// asks has, for each relation, the filters of which a related record must meet one.
	asks map[string][]term
}

// tree returns a filter on items, or on the records of a relation.
func (d dice) tree(relation string, depth int) term {
	members := map[string]term{}
	for range 1 + d.IntN(3)/2 {
		name, member := d.member(relation, depth)
		members[name] = member
	}
	var parts []string
	asks := map[string][]term{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		parts = append(parts, quote(name)+":"+members[name].json)
		for relation, asked := range members[name].asks {
			asks[relation] = append(asks[relation], asked...)
		}
	}
	return term{"{" + strings.Join(parts, ",") + "}", func(n node) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(members)), func(m term) bool { return !m.holds(n) })
	}, asks}
}

func (d dice) member(relation string, depth int) (string, term) {
	switch kind := d.IntN(6); {
	case kind == 0 && depth < 2:
		a, b := d.tree(relation, depth+1), d.tree(relation, depth+1)
		asks := map[string][]term{}
		for relation := range a.asks {
			if b.asks[relation] != nil {
				asks[relation] = slices.Concat(a.asks[relation], b.asks[relation])
			}
		}
		return "or", term{"[" + a.json + "," + b.json + "]", func(n node) bool { return a.holds(n) || b.holds(n) }, asks}
	case relation == "" && kind < 4:
		name := pick(d, "owner", "parts", "tags", "label")
		target, quantifier := d.tree(name, depth+1), pick(d, "some", "none", "")
		found := term{json: target.json}
		if quantifier != "" && d.IntN(3) == 0 {
			target = term{json: "{}", holds: func(node) bool { return true }}
		} else if quantifier != "none" {
			found.asks = map[string][]term{name: {target}}
		}
		if quantifier != "" {
			found.json = fmt.Sprintf(`{%q:%s}`, quantifier, target.json)
		}
		found.holds = func(n node) bool { return slices.ContainsFunc(n.related[name], target.holds) == (quantifier != "none") }
		return name, found
	case relation == "" && kind == 4:
		pair := some(d, 2, 2, pick(d, []string{"score", "big", "price", "weight", "ratio"}, []string{"created_at", "due_at", "day", "seen"}, []string{"title", "code", "status"}))
		op := pick(d, ranges...)
		if !slices.Contains(operators[pair[0]], op) {
			op = pick(d, "eq", "ne")
		}
		return pair[0], term{json: fmt.Sprintf(`{%q:{"field":%q}}`, op, pair[1]), holds: func(n node) bool {
			a, b := n.cells[pair[0]], n.cells[pair[1]]
			if a.json == null.json || b.json == null.json {
				return op == "ne" && a.json != b.json
			}
			return satisfies(a.compare(b), op)
		}}
	}
	name := pick(d, filterable...)
	values := name
	if relation != "" {
		name = pick(d, slices.Sorted(maps.Keys(like[relation]))...)
		values = like[relation][name]
	}
	op := pick(d, operators[values]...)
	operand, test := d.condition(values, op, time.UTC)
	return name, term{json: fmt.Sprintf(`{%q:%s}`, op, operand), holds: func(n node) bool { return test(n.cells[name]) }}
}

// spread gives a record one row for each of its groups that the filter asks for.
func (n node) spread(groups []string, filter term) []map[string]cell {
	rows := []map[string]cell{maps.Clone(n.cells)}
	for _, relation := range []string{"owner", "label", "parts", "tags"} {
		members := slices.DeleteFunc(slices.Clone(n.related[relation]), func(member node) bool {
			asked := filter.asks[relation]
			return asked != nil && !slices.ContainsFunc(asked, func(t term) bool { return t.holds(member) })
		})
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
				switch round {
				case 80: // which leaves the work to the database
					k.beforeQuery(func(*gorm.DB) {})
				case 140: // which moves it to Go
					k.afterQuery(func(*gorm.DB) {})
				}
				caller := callers[round/2%len(callers)]
				filter := d.tree("", 0)
				groups := append(some(d, 0, 1, []string{"owner.name", "label.text", "done"}), some(d, 0, 2, pick(d, []string{"parts.name", "parts.rank"}, []string{"tags.name"}))...)
				var rows, spread []map[string]cell
				for _, n := range w.visible(caller.items, caller.related) {
					if filter.holds(n) {
						rows, spread = append(rows, n.cells), append(spread, n.spread(groups, filter)...)
					}
				}
				found += len(rows)
				tool, args := "list_items", `{"filter":`+filter.json+`,"limit":`+quote(pick(d, 4, 20))+`}`
				if round%2 == 1 {
					metrics := d.metrics()
					tool, args = "aggregate_items", fmt.Sprintf(`{"filter":%s,"group_by":%s,"metrics":%s,"limit":9}`, filter.json, quote(groups), quote(metrics))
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
			`{"rows":[{"owner.name":"***","count":1},{"owner.name":"Ann","count":1},{"owner.name":null,"count":1}],`+endHidden)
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
	k.want(caller, "aggregate_items", `{"group_by":"owner.name"}`, `{"rows":[{"owner.name":"Ann","count":200},{"owner.name":null,"count":200}],`+endHidden)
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

const noteHidden = "Related records that you may not view count as absent, so a record said to have none may have some."

const endHidden = `"denied":0,"truncated":false,"note":"` + noteHidden + `"}`

func TestNoneSaysThatItSeesOnlyVisibleRecords(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Parts: []Part{{Guard: theirs, Name: "leg"}}}})
	for _, c := range []struct {
		grant policy.Grant[Part]
		note  bool
	}{
		{policy.AllowAll[Part](policy.Where("org_id = ?", 1)), true},
		{policy.AllowIf(func(p *Part) bool { return p.OrgID == 1 }), true},
		{policy.AllowAll[Part](), false},
	} {
		for _, call := range []string{
			`list_items {"filter":{"parts":{"none":{}}}}`, `aggregate_items {"filter":{"parts":{"none":{"name":"leg"}}}}`,
			`aggregate_items {"group_by":"parts.name"}`,
		} {
			tool, args, _ := strings.Cut(call, " ")
			if got := k.list(Granted(c.grant), tool, args).Note; strings.Contains(got, noteHidden) != c.note {
				t.Errorf("%s has the note %q; want one of hidden records: %v", call, got, c.note)
			}
		}
	}
}

func TestOnlyTheGroupsThatMeetTheFilterAppear(t *testing.T) {
	each(t, func(k *kit) {
		in := func(big int64, names ...string) Item {
			item := Item{Guard: ours, Big: big}
			for _, name := range names {
				item.Parts = append(item.Parts, Part{Guard: ours, Name: name})
			}
			return item
		}
		k.create([]Item{in(1, "s1"), in(10, "s1", "s2"), in(100, "s2", "s3")})
		for filter, want := range map[string]string{
			`{"parts.name":"s2"}`:                                `"s2": 110`,
			`{"or":[{"parts.name":"s1"},{"parts.name":"s3"}]}`:   `"s1" "s3": 11 100`,
			`{"parts":{"name":"s1"},"or":[{"parts.name":"s2"}]}`: `"s1" "s2": 10 10`,
			`{"or":[{"parts.name":"s3"},{"big":1}]}`:             `"s1" "s2" "s3": 1 100 100`,
		} {
			for _, caller := range []policy.Caller{Trusted, Checked, Granted(policy.AllowAll[Item]())} {
				l := k.list(caller, "aggregate_items", `{"filter":`+filter+`,"group_by":"parts.name","metrics":"sum_big"}`)
				if got := l.column("parts.name") + ": " + l.column("sum_big"); got != want {
					k.Errorf("%s gave %s; want %s", filter, got, want)
				}
			}
		}
	})
}
