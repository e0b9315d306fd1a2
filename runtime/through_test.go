package runtime_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// family stores a part for each way in which its item, or that item's owner, can be hidden.
// Nested(Checked) sees part 1, and Nested(Trusted) also the parts 2 and 3.
func (k *kit) family() {
	k.create([]Person{{ID: 1, Guard: ours, Login: "a"}, {ID: 2, Guard: refused, Login: "b"}, {ID: 3, Guard: theirs, Login: "c"}})
	k.create([]Item{
		{Guard: ours, OwnerID: new(uint(1))}, {Guard: refused, OwnerID: new(uint(1))}, {Guard: ours, OwnerID: new(uint(2))},
		{Guard: theirs, OwnerID: new(uint(1))}, {Guard: ours, OwnerID: new(uint(3))}, {Guard: ours},
		{Guard: ours, OwnerID: new(uint(1))},
	})
	must(k, k.db.Delete(&Item{}, 7).Error)
	for item := range uint(8) {
		k.create(&Part{Guard: ours, ItemID: item + 1, Name: "p", Rank: new(-int(item))})
	}
	k.create(&Part{Guard: theirs, ItemID: 1})
}

func TestThroughShowsTheRecordsOfVisibleParents(t *testing.T) {
	each(t, func(k *kit) {
		k.family()
		k = k.withSQL()
		checked, trusted := Nested(Checked), Nested(Trusted)
		for _, c := range []struct {
			caller policy.Caller
			ids    string
		}{{checked, "1"}, {trusted, "1 2 3"}} {
			n := fmt.Sprint(len(strings.Fields(c.ids)))
			k.ids(c.caller, "list_parts", `{"limit":1}`, c.ids)
			k.ids(c.caller, "list_items", `{"filter":{"parts":{"some":{}}}}`, c.ids)
			for tool, args := range map[string]string{"aggregate_parts": `{}`, "query_sql": asSQL("SELECT count(*) AS count FROM parts")} {
				l := k.list(c.caller, tool, args)
				if l.column("count") != n || (l.Denied != nil) != (c.caller.Subject == Trusted.Subject) {
					k.Errorf("%s gives %s %+v; want %s, and a denied count only where nothing is checked", tool, c.caller.Subject, l, n)
				}
			}
		}
		k.ids(checked, "list_quiets", `{}`, "1") // whose link is restricted
		k.want(checked, "get_item", `{"id":3}`, noRow)
		// The parts have no check of their own, and each item but the second has a visible one.
		parts := Granted(policy.AllowAll[Part](policy.Through("item")))
		k.ids(parts, "list_parts", `{}`, "1 3 5 6 9")
		if l := k.list(parts, "list_parts", `{}`); l.Denied != nil || l.Note == "" {
			k.Errorf("under a parent's check the list is %+v; want a note, and no count", l)
		}
		k.ids(parts, "list_parts", `{"filter":{"first":{"name":"p"}}}`, "1 3 5 6 9")
	})
}

func TestThroughAScopeIsOneQuery(t *testing.T) {
	k := embedded(t)
	k.family()
	n := k.queries()
	k.call(Nested(Trusted), "aggregate_parts", `{}`)
	*n = 0
	if k.call(Nested(Trusted), "aggregate_parts", `{}`); *n != 1 {
		t.Errorf("a total through two parents takes %d queries", *n)
	}
}

func TestThroughChargesARefusedParentOnce(t *testing.T) {
	k := embedded(t, runtime.WithLimits(runtime.Limits{ScanBudget: 10}))
	k.create([]Item{{Guard: refused}, {Guard: ours}})
	parts := make([]Part, 600)
	for i := range parts {
		parts[i].ItemID = 1
	}
	k.create(append(parts, Part{ItemID: 2}))
	checks := 0
	caller := Granted(policy.AllowIf(func(*Part) bool { checks++; return true }, policy.Through("item")))
	if l := k.list(caller, "aggregate_parts", `{}`); l.column("count") != "1" || checks != 1 {
		t.Errorf("the total is %+v, after %d checks of parts", l, checks)
	}
}

// No statement can join the two, so Go does the parent's scope too.
func TestThroughAParentOnAnotherHandle(t *testing.T) {
	k := embedded(t)
	k.family()
	caller := Granted(policy.AllowAll[Part](policy.Through("item"), policy.On(k.db.Session(&gorm.Session{}))))
	k.ids(caller, "list_parts", `{}`, "1 3 5 6 9")
}

func TestThroughRefusesMistakes(t *testing.T) {
	k := embedded(t)
	k.family()
	for relation, cause := range map[string]string{
		"Item": "is not the wire name of an included to-one", "siblings": "included to-one relation", "first": "makes a cycle",
	} {
		k.failsInside(Granted(policy.AllowAll[Part](policy.Through(relation))), "list_parts", `{}`, cause)
	}
	stranger := Nested(policy.Caller{Subject: "checked"}) // who lacks the permission for people
	if _, err := k.try(stranger, "list_parts", `{}`); !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("a caller who is denied the grandparent gets %v", err)
	}
}
