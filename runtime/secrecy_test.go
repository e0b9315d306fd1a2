package runtime_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

const marker = "hushhush"

// A world is a database's contents. Worlds with one seed agree on what Checked may see.
type world struct {
	items  []Item
	people []Person
	parts  []Part
	tags   []Tag
	labels []Label
	wages  []Wage
	links  [][2]int
}

// newWorld draws what Checked may see from open, and all else from hidden. With
// sameRefused, refused records in scope keep the values that queries can use.
func newWorld(open, hidden dice, sameRefused bool) (w world) {
	const n = 40
	// draw picks the dice of the next record, and its guard.
	draw := func() (dice, Guard, string) {
		secret := fmt.Sprint(marker, hidden.Int())
		switch visible := open.IntN(3); {
		case visible > 0:
			return open, Guard{OrgID: 1, Marker: secret}, ""
		case sameRefused && open.IntN(2) == 0:
			return open, Guard{OrgID: 1, Refused: true, Marker: secret}, marker
		case sameRefused || hidden.IntN(2) == 0:
			return hidden, Guard{OrgID: 2, Refused: hidden.IntN(2) == 0, Marker: secret}, secret
		}
		return hidden, Guard{OrgID: 1, Refused: true, Marker: secret}, secret
	}
	for id := uint(1); id <= n; id++ {
		d, guard, secret := draw()
		item := d.item()
		item.ID, item.Guard, item.OwnerID, item.Salary = id, guard, maybe(d, 1+d.UintN(n)), hidden.IntN(1000)
		if secret != "" {
			item.Note = new(pick(d, vocabulary...) + " " + secret)
		}
		w.items = append(w.items, item)
		d, guard, secret = draw()
		w.people = append(w.people, Person{ID: id, Guard: guard, Login: fmt.Sprint("p", id), Name: pick(d, "ann", "bo") + secret, BossID: maybe(d, 1+d.UintN(n))})
		d, guard, secret = draw()
		w.parts = append(w.parts, Part{Model: gorm.Model{ID: id}, Guard: guard, ItemID: 1 + d.UintN(6), Name: "part" + secret, Rank: maybe(d, d.IntN(3))})
		d, guard, secret = draw()
		w.tags, w.links = append(w.tags, Tag{ID: id, Guard: guard, Name: "tag" + secret}), append(w.links, [2]int{1 + d.IntN(8), int(id)})
		d, guard, secret = draw()
		w.labels = append(w.labels, Label{ID: id, Guard: guard, HolderID: 1 + d.UintN(n/2), HolderType: "items", Text: fmt.Sprint(id, secret)})
		d, guard, _ = draw()
		wage := Wage{ID: id, Guard: guard, Amount: d.IntN(9), Private: d.IntN(2) == 0}
		if wage.Private { // which its hook masks
			wage.Amount = hidden.IntN(1000)
		}
		w.wages = append(w.wages, wage)
	}
	return w
}

// masked picks the records that the masking callback changes.
func masked(id uint) bool { return id%3 == 0 }

// hideMasked gives secret values to what the masking callback changes.
func (w world) hideMasked(hidden dice) {
	for i := range w.items {
		if masked(w.items[i].ID) {
			w.items[i].OwnerID = new(1 + hidden.UintN(uint(len(w.people))))
			w.tags[i].Name, w.labels[i].Text = pick(hidden, "tag", "part", marker), pick(hidden, "", marker)
		}
	}
}

func mask(tx *gorm.DB) {
	records := reflect.Indirect(reflect.ValueOf(tx.Statement.Dest))
	for i := 0; records.Kind() == reflect.Slice && i < records.Len(); i++ {
		switch r := records.Index(i).Interface().(type) {
		case *Item:
			if masked(r.ID) {
				r.OwnerID = nil
			}
		case *Tag:
			if masked(r.ID) {
				r.Name = "***"
			}
		case *Label:
			if masked(r.ID) {
				r.Text = "***"
			}
		}
	}
}

// A setup is a way in which an application keeps its secrets, beside its checks.
type setup string

const (
	byPolicy  setup = "scope"
	byTenancy setup = "tenancy callback"
	byMasking setup = "masking callback"
)

func (s setup) load(t *testing.T, e testdb.Engine, hidden dice, sameRefused bool) *kit {
	w := newWorld(newDice(3), hidden, sameRefused)
	if s == byMasking {
		w.hideMasked(hidden)
	}
	k := w.load(t, e)
	switch s {
	case byMasking:
		k.afterQuery(mask)
	case byTenancy:
		// Each record passes the policies' scope, and only the callback tells tenants apart.
		for table := range strings.FieldsSeq("items people parts tags labels wages") {
			k.exec("ALTER TABLE " + table + " ADD tenant integer")
			k.exec("UPDATE " + table + " SET tenant = org_id, org_id = 1")
		}
		k.beforeQuery(func(tx *gorm.DB) {
			if !tx.DryRun && tx.Statement.Schema != nil && tx.Statement.Schema.LookUpField("OrgID") != nil {
				tx.Where(clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: "tenant"}, Value: 1})
			}
		})
	}
	return k
}

func (w world) load(t *testing.T, e testdb.Engine) *kit {
	k := newKit(t, e.Open(t))
	for _, records := range []any{w.items, w.people, w.parts, w.tags, w.labels} {
		k.create(records)
	}
	if w.wages != nil {
		k.create(w.wages)
	}
	for _, link := range w.links {
		k.exec("INSERT INTO item_tags VALUES (?, ?)", link[0], link[1])
	}
	return k
}

// probe returns a call of any kind, valid or not.
func (d dice) probe() (tool, args string) {
	include, limit := `"include":`+quote(some(d, 0, 2, []string{"owner", "parts", "tags", "label"})), `"limit":`+quote(pick(d, 2, 5, 50))
	words := `"query":` + quote(pick(d, append([]string{"fox OR " + marker, marker}, vocabulary...)...))
	q := d.question(false, time.UTC)
	if d.IntN(3) == 0 {
		return d.probeRelations(include, limit)
	}
	switch d.IntN(13) {
	case 12: // which ask about what the masking callback changes
		if d.IntN(2) == 0 {
			return "list_tags", `{"filter":{"name":"tag"}}`
		}
		return "list_labels", `{"filter":{"text":""}}`
	case 11:
		if d.IntN(2) == 0 {
			return "list_wages", "{" + limit + "}"
		}
		return "aggregate_wages", `{"metrics":["sum_amount","max_amount","median_amount"]}`
	case 0:
		return "get_item", fmt.Sprintf(`{"id":%d,%s}`, d.IntN(45), include)
	case 1:
		return "get_person", fmt.Sprintf(`{"login":"p%d","include":"boss"}`, d.IntN(45))
	case 2:
		return "list_people", fmt.Sprintf(`{"filter":{"name":%q},"include":"boss",%s}`, pick(d, "ann", "bo", "bo"+marker), limit)
	case 3:
		return "list_quiets", fmt.Sprintf(`{"filter":{"status":%q},%s}`, pick(d, "open", "closed"), limit)
	case 4:
		return "search_indexed", "{" + words + "," + limit + "}"
	case 5:
		return "list_louds", fmt.Sprintf(`{"filter":{"score":{"gt":%d}},"sort":%q,%s}`, d.IntN(3), pick(d, "score", "-score"), limit)
	case 6:
		tool, q.args = "aggregate_items", append(q.args, `"group_by":`+quote(some(d, 0, 2, []string{"status", "title", "due_at"})), `"metrics":["count","max_big","sum_price"]`)
	case 7:
		tool, q.args = "search_items", append(q.args, words, limit, include)
	case 8:
		tool, q.args = "list_items", append(q.args, pick(d, `"sort":"marker"`, `"sort":"salary"`, `"fields":"org_id"`, `"include":"guard"`))
	default:
		tool, q.args = "list_items", append(q.args, `"sort":`+quote(d.sort(sortable)), limit, include)
	}
	return tool, q.String()
}

// probeRelations returns a call that looks at related records, hidden ones if it can.
func (d dice) probeRelations(include, limit string) (tool, args string) {
	term := func() string {
		body := pick(d, `{}`, `{"name":{"ne":"part"}}`, `{"name":{"not_in":["tag"]}}`, `{"or":[{"name":"tag"},{"name":"part"}]}`)
		return pick(d,
			fmt.Sprintf(`%q:{%q:%s}`, pick(d, "parts", "tags"), pick(d, "some", "none"), body), `"parts":{"rank":{"is_null":true}}`,
			`"owner":{"name":{"ne":"ann"}}`, `"owner":{"none":{}}`, `"owner.login":"p3"`, `"label":{"text":{"ne":""}}`,
			fmt.Sprintf(`"id":%d`, d.IntN(40)), `"big":{"gt":{"field":"score"}}`, `"due_at":{"lt":{"field":"created_at"}}`, `"created_at":{"lt":"now-30d"}`,
			pick(d, `"done":true`, `"big":{"gt":{"field":"salary"}}`))
	}
	filter := `"filter":{` + pick(d, term(), `"or":[{`+term()+`},{`+term()+`}]`) + `}`
	switch d.IntN(5) {
	case 0:
		return "list_parts", `{"filter":` + pick(d, `{"item.status":"open"}`, `{"first":{"rank":1}}`, `{"siblings":{"none":{"rank":0}}}`, `{"item":{"salary":{"gt":500}}}`) + `,"fields":["id","item.id","first.id"]}`
	case 1:
		return "aggregate_parts", `{"group_by":` + quote(pick(d, "item.status", "item.note", "item.salary", "first.name", "siblings.rank")) + `}`
	case 2:
		return "aggregate_items", fmt.Sprintf(`{%s,"group_by":%s,"metrics":["median_big","distinct_code","max_due_at"],"having":{"count":{"gt":%d}},%s}`,
			filter, quote(some(d, 1, 2, []string{"owner.name", "tags.name", "label.text", "status"})), d.IntN(2), limit)
	}
	return "list_items", "{" + filter + "," + limit + "," + include + "}"
}

var cursorIn = regexp.MustCompile(`"next_cursor":"([^"]*)"`)

// transcript is all that a caller learns from every page of a call. Of a cursor,
// that is its length.
func (k *kit) transcript(caller policy.Caller, tool, args string) string {
	var pages []string
	for next := args; ; {
		page, err := k.try(caller, tool, next)
		if err != nil {
			return "error: " + err.Error()
		}
		found := cursorIn.FindStringSubmatch(page)
		if found == nil {
			return strings.Join(append(pages, page), "\n")
		}
		_, position, _ := strings.Cut(found[1], ".") // after the time, where that is relative
		sealed, err := base64.RawURLEncoding.DecodeString(cmp.Or(position, found[1]))
		// In the clear, every position has a run of zeros: in a number, or as its padding.
		if must(k, err); bytes.Contains(sealed, make([]byte, 6)) {
			k.Fatalf("the cursor of %s %s is readable", tool, args)
		}
		pages, next = append(pages, strings.Replace(page, found[1], fmt.Sprint(len(sealed)), 1)), withCursor(args, found[1])
	}
}

var counts = regexp.MustCompile(`"denied":\d+`)

// compareWorlds wants the same answers, once revealed has taken out what may differ.
func compareWorlds(t *testing.T, sameRefused bool, revealed func(string) string) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		for _, s := range []setup{byPolicy, byTenancy, byMasking} {
			t.Run(string(engine)+"/"+string(s), func(t *testing.T) {
				a, b := s.load(t, engine, newDice(4), sameRefused), s.load(t, engine, newDice(5), sameRefused)
				stored := func(k *kit) (marks []string) {
					must(t, k.db.Raw("SELECT concat(id, ' ', salary) FROM items ORDER BY id").Scan(&marks).Error)
					return marks
				}
				items := func(k *kit) string { return quote(k.all(Trusted, "list_items", `{}`).Rows) }
				if slices.Equal(stored(a), stored(b)) || (items(a) == items(b)) != sameRefused {
					t.Fatal("the worlds do not differ as they should")
				}
				compareAnswers(a, b, newDice(uint64(len(s))), sameRefused, revealed)
			})
		}
	}
}

func compareAnswers(a, b *kit, d dice, sameRefused bool, revealed func(string) string) {
	rows := 0
	for round := range 140 {
		// Without a check, the database does what it can. Refused records are then visible.
		caller := Checked
		if sameRefused && round%2 == 1 {
			caller = Trusted
		}
		if round >= 100 {
			caller = Nested(caller)
		}
		tool, args := d.probe()
		first, second := a.transcript(caller, tool, args), b.transcript(caller, tool, args)
		leaks := caller.Subject == Checked.Subject && strings.Contains(first, marker)
		if revealed(first) != revealed(second) || leaks || strings.Contains(first, "internal error") {
			a.Fatalf("%s %s for %s gave\n%s\nand\n%s\n%s", tool, args, caller.Subject, first, second, a.log)
		}
		rows += strings.Count(first, `{"id":`)
	}
	if rows < 300 || strings.Contains(a.log.String(), marker) {
		a.Errorf("the calls found %d rows, and logged %s", rows, a.log)
	}
}

// Unexposed columns, restricted fields and records out of scope change no byte.
func TestWorldsThatDifferOutOfScopeAnswerAlike(t *testing.T) {
	compareWorlds(t, true, func(answer string) string { return answer })
}

// The number and the values of refused records change only the counts, and never
// whether one is given.
func TestWorldsThatDifferInRefusedRecordsDifferOnlyInCounts(t *testing.T) {
	compareWorlds(t, false, func(answer string) string { return counts.ReplaceAllString(answer, `"denied":N`) })
}
