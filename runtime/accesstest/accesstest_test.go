package accesstest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

func TestVisibleJoinsViews(t *testing.T) {
	t.Parallel()
	db := accesstest.SQLite(t, sqlite.Open, ticketFixtures(), Swipe{Door: "lab"}, []*Swipe{{Door: "lab"}})
	everySwipe := always(policy.AllowAll[Swipe]())
	tools := build(t, db, tickets("ticket", new(usual(web))), bind("team", nil, new(usual(func(t *Ticket) bool { return t.ID%2 == 1 && t.ID < 9 })), ticketTeam, ticketCost),
		bind("swipe", nil, &everySwipe, swipeDoor), bind("entry", nil, &everySwipe, swipeDoor))
	var got []string
	for _, ticket := range accesstest.Visible[Ticket](t, tools, bob) {
		got = append(got, fmt.Sprintf("%d:%d:%s", ticket.ID, *ticket.OrgID, ticket.Team))
	}
	if fmt.Sprint(got) != "[1:1:web 2:1:web 3:1:web 4:1:web 7:1:billing]" {
		t.Errorf("bob sees %s", got)
	}
	if got := accesstest.Visible[Swipe](t, tools, bob); len(got) != 2 {
		t.Errorf("two equal swipes in two views are %v", got)
	}
	for _, caller := range []policy.Caller{{Subject: "eve"}, {}} {
		if got := accesstest.Visible[Ticket](t, tools, caller); got != nil {
			t.Errorf("%q sees %v", caller.Subject, got)
		}
	}
	contains(t, failures(t, func(t testing.TB) { accesstest.Visible[Seat](t, tools, bob) }), "exposes accesstest_test.Seat")
	broken := build(t, db, tickets("ticket", new(always(policy.AllowAll[Ticket](policy.Where("typo = 1"))))))
	contains(t, failures(t, func(t testing.TB) { accesstest.Visible[Ticket](t, broken, bob) }), `reading ticket as "bob"`, "typo")
}

func TestCall(t *testing.T) {
	t.Parallel()
	const big = 1<<53 + 1
	tools := build(t, accesstest.SQLite(t, sqlite.Open, Ticket{ID: big, OrgID: new(1), Cost: 5}), tickets("ticket", new(usual(web))))
	type row = map[string]any
	for _, arguments := range []any{row{"id": big}, `{"id": 9007199254740993}`, []byte(`{"id": 9007199254740993}`)} {
		page, err := accesstest.Call[accesstest.Page[row]](t, tools, alice, "get_ticket", arguments)
		if must(t, err); page.Row == nil || fmt.Sprint(*page.Row) != "map[cost:5 id:9007199254740993]" {
			t.Errorf("%v gives %+v", arguments, page)
		}
	}
	if _, err := accesstest.Call[any](t, tools, policy.Caller{Subject: "eve"}, "get_ticket", row{"id": 1}); !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("a stranger gets %v", err)
	}
	if _, err := accesstest.Call[any](t, tools, alice, "get_ticket", nil); !errors.As(err, new(runtime.ArgumentError)) {
		t.Errorf("no key gives %v", err)
	}
	contains(t, failures(t, func(t testing.TB) { _, _ = accesstest.Call[any](t, tools, alice, "get_tiket", nil) }), `did you mean "get_ticket"?`)
	contains(t, failures(t, func(t testing.TB) { _, _ = accesstest.Call[any](t, tools, alice, "get_ticket", "{id: 1}") }), "not JSON")
	contains(t, failures(t, func(t testing.TB) { _, _ = accesstest.Call[[]int](t, tools, alice, "get_ticket", row{"id": 1}) }), "does not fit []int")
	tools[0].Requires = []string{"admin"}
	if _, err := accesstest.Call[any](t, tools, alice, "get_ticket", row{"id": 1}); !errors.Is(err, core.ErrUnknownTool) {
		t.Errorf("a hidden tool gives %v", err)
	}
}

func TestSQLiteTakesAConfig(t *testing.T) {
	t.Parallel()
	config := &gorm.Config{NamingStrategy: schema.NamingStrategy{TablePrefix: "app_", SingularTable: true}}
	for range 2 { // the first database must leave nothing in the config
		db := accesstest.SQLite(t, sqlite.Open, config, Ticket{ID: 1, Team: "web"}, Ticket{ID: 2})
		decide := always(policy.AllowAll[Ticket](policy.Where("app_ticket.team = ?", "web")))
		tools := build(t, db, tickets("ticket", &decide))
		if seen := accesstest.Visible[Ticket](t, tools, policy.Caller{Subject: "alice"}); len(seen) != 1 {
			t.Errorf("alice sees %v", seen)
		}
	}
}

func TestSQLiteNamesABadFixture(t *testing.T) {
	t.Parallel()
	for want, fixtures := range map[string][]any{
		"fixture 2 is <nil>": {Ticket{}, nil},
		"must come first":    {Ticket{}, &gorm.Config{}},
		`fixture 1 is "x"`:   {"x"},
		"storing fixture 2":  {Ticket{ID: 1}, &Ticket{ID: 1}},
		"storing fixture 1":  {[]*Ticket{nil}},
	} {
		contains(t, failures(t, func(t testing.TB) { accesstest.SQLite(t, sqlite.Open, fixtures...) }), want)
	}
}
