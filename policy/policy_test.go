package policy_test

import (
	"database/sql"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/policy"
)

func TestMistakesDeny(t *testing.T) {
	type ID uint
	var none *ID
	for says, options := range map[string][]policy.Option{
		"blank":              {policy.Where(" \n")},
		"placeholders for":   {policy.Where("a > ?", 0, 2), policy.Where("org_id", 1), policy.Where("a = ? AND b = ?", 1)},
		"did not open":       {policy.Where("a = 1) OR (1 = 1")},
		"open":               {policy.Where("(a = 1"), policy.Where("a = 'x"), policy.Where(`"a = 1`)},
		"comment":            {policy.Where("a = 1 -- x"), policy.Where("a = 1 /* x */"), policy.Where("a = 1 # x")},
		"semicolon":          {policy.Where("a = 1; SELECT 1")},
		"backslash":          {policy.Where(`a = '\'`)},
		"in quotes":          {policy.Where("a = '?'", 1)},
		"named placeholder":  {policy.Where("a = $1"), policy.Where("a = ?1", 1), policy.Where("a = @a"), policy.Where("a = :a")},
		"is nil":             {policy.Where("a NOT IN (?)", nil), policy.Where("a = ?", none), policy.Where("a = ?", sql.NullInt64{}), policy.Where("a IN ?", []*ID{nil})},
		"no scalar":          {policy.Where("a IN ?", map[string]int{}), policy.Where("a = ?", struct{}{}), policy.Where("a IN ?", [][]int{{1}}), policy.Where("a = ?", sql.Named("a", 1))},
		"write subqueries":   {policy.Where("a IN (?)", &gorm.DB{}), policy.Where("?", clause.Eq{Column: "a"}), policy.Where("?", gorm.Expr("1"))},
		"a list belongs":     {policy.Where("a NOT IN (?)", []uint8{2, 3}), policy.Where("b = ? AND a in ?", 1, []uint8{2})},
		"the handle is nil":  {policy.On(nil)},
		"is the zero Option": {{}},
	} {
		for i, option := range options {
			// A good option on either side does not hide the mistake.
			decision, check, err := policy.AllowIf(func(*Ticket) bool { return true }, policy.Where("b = 1"), option, policy.Where("c = 1")).Decide()
			if decision.Allowed || check != nil || err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("%s, case %d: allowed %v, error %v", says, i, decision.Allowed, err)
			}
		}
	}
	for name, grant := range map[string]policy.Grant[Ticket]{
		"Deny": policy.Deny[Ticket](), "zero": {}, "nil check": policy.AllowIf[Ticket](nil),
		"two handles": policy.AllowAll[Ticket](policy.On(&gorm.DB{}), policy.On(&gorm.DB{})),
	} {
		if decision, _, _ := grant.Decide(); decision.Allowed {
			t.Errorf("%s allows", name)
		}
	}
}

func TestOrdinaryScopesPass(t *testing.T) {
	type Role string
	for _, option := range []policy.Option{
		policy.Where("a = 'x;--)' OR \"b(\" = 'it''s'"),
		policy.Where("a::text = ? AND b @> ? AND c #> '{x}' IS NULL", Role("admin"), "{}"),
		policy.Where("a IN ? AND b = ? AND c < ? AND d = ?", []uuid.UUID{{}}, new(uint8(1)), time.Now(), []byte("x")),
	} {
		if decision, _, err := policy.AllowAll[Ticket](option).Decide(); !decision.Allowed || len(decision.Scope) != 1 {
			t.Error(err)
		}
	}
}

func TestAScopeKeepsItsOwnCopyOfArguments(t *testing.T) {
	ids, org := []int{1, 2}, 7
	grant := policy.AllowAll[Ticket](policy.Where("id IN ? AND org_id = ?", ids, &org))
	ids[0], org = 99, 99
	decision, _, _ := grant.Decide()
	if got, want := decision.Scope[0].Vars, []any{[]any{1, 2}, int64(7)}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}

func TestAListOfSmallEnumsIsNotBytes(t *testing.T) {
	type Level uint8
	decision, _, _ := policy.AllowAll[Ticket](policy.Where("level NOT IN (?)", []Level{2, 3})).Decide()
	if got, want := decision.Scope[0].Vars, []any{[]any{int64(2), int64(3)}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v; want %v", got, want)
	}
}
