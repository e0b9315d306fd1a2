package runtime_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

type share int64

// A sharing gives things 1 and 2 to member 1, and thing 3 to member 2. The database
// prefers to test a filter on its three things before it looks among the many members.
type sharing struct {
	*thingKit
	member int
}

func newSharing(t *testing.T, db *gorm.DB, r runtime.Resource[Thing[share]], grant func(member int) policy.Grant[Thing[share]], column string, values ...string) *sharing {
	t.Helper()
	s := &sharing{thingsOf(t, db, r, column, values...), 1}
	s.exec("DROP TABLE IF EXISTS members")
	s.exec("CREATE TABLE members (thing integer, who integer)")
	s.exec("INSERT INTO members VALUES (1,1),(2,1),(3,2)" + strings.Repeat(",(4,1),(5,1)", 200))
	if db.Name() == "postgres" {
		s.exec("ANALYZE things, members")
	}
	tools, err := runtime.Build(db, s, []runtime.Binding[*sharing]{runtime.Bind(r, func(s *sharing, _ context.Context, _ policy.Caller) (policy.Grant[Thing[share]], error) {
		return grant(s.member), nil
	})}, runtime.WithLogger(slog.New(slog.NewTextHandler(s.log, nil))))
	must(t, err)
	for i := range tools {
		tools[i].Name = s.tools[i].Name
	}
	s.tools = tools
	return s
}

func membersOnly(member int) policy.Option {
	return policy.Where("EXISTS (SELECT 1 FROM members WHERE members.thing = things.id AND who = ?)", member)
}

func byScope(member int) policy.Grant[Thing[share]] {
	return policy.AllowAll[Thing[share]](membersOnly(member))
}

// overflowing has the values 4 and 2, and one that no database can work out.
func overflowing(t *testing.T, db *gorm.DB, grant func(int) policy.Grant[Thing[share]]) *sharing {
	t.Helper()
	r := things[share](resource.Field{}, nil)
	r.Fields[1] = runtime.Expose[Thing[share]](resource.Field{Name: "v", SQL: "abs(v - 1)", Kind: resource.Int, Nullable: true, Filterable: true, Sortable: true}, nil)
	return newSharing(t, db, r, grant, "bigint", "5", "3", byDatabase(db, "-9223372036854775808", "-9223372036854775808", "-9223372036854775807"))
}

func (s *sharing) knowsNothingOfTheThird() {
	s.Helper()
	s.gives("list", `{"filter":{"v":{"gt":2}}}`, "1")
	s.gives("list", `{"filter":{"id":3,"v":{"gt":2}}}`, "")
	if got := s.all(unchecked, s.name("list"), `{"sort":["v"],"limit":1}`).column("id"); got != "2 1" {
		s.Errorf("by v, the things are %s", got)
	}
	if got := s.list(unchecked, s.name("aggregate"), `{"filter":{"v":{"gt":0}},"metrics":["sum_v"]}`).column("sum_v"); got != "6" {
		s.Errorf("the sum is %s", got)
	}
}

func TestAnExpressionThatFailsOutOfScopeChangesNoAnswer(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		checking := func(member int) policy.Grant[Thing[share]] {
			return policy.AllowIf(func(*Thing[share]) bool { return true }, membersOnly(member))
		}
		for _, grant := range []func(int) policy.Grant[Thing[share]]{byScope, checking} {
			s := overflowing(t, db, grant)
			s.knowsNothingOfTheThird()
			// For its owner, it fails only the calls that use it.
			s.member = 2
			s.fails(unchecked, s.name("list"), `{"filter":{"v":{"gt":2}}}`, "internal error")
			s.gives("list", `{"fields":["id"]}`, "3")
		}
	})
}

func TestAnExpressionThatFailsBehindAPluginsJoinChangesNoAnswer(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := overflowing(t, db, func(int) policy.Grant[Thing[share]] { return policy.AllowAll[Thing[share]]() })
		s.beforeQuery(func(db *gorm.DB) {
			if db.Statement.Table == "things" {
				db.Joins("JOIN members ON members.thing = things.id AND who = 1")
			}
		})
		s.knowsNothingOfTheThird()
	})
}

func TestTextThatIsNoNumberOutOfScopeChangesNoAnswer(t *testing.T) {
	t.Parallel()
	r := things(resource.Field{Kind: resource.Int}, scalar.Int[share])
	newSharing(t, testdb.Postgres.Open(t), r, byScope, "varchar(9)", "'4'", "'2'", "''").knowsNothingOfTheThird()
}

// A looseThing is a thing without a primary key.
type looseThing struct {
	Number int
	Code   *int `gorm:"unique"`
	V      share
}

// A primaryThing is one with a primary key, which it does not expose.
type primaryThing struct {
	Number int  `gorm:"primaryKey"`
	Code   *int `gorm:"unique"`
	V      share
}

func (primaryThing) TableName() string { return "loose_things" }

// A pairedThing has a primary key of two columns.
type pairedThing struct {
	Number int  `gorm:"primaryKey"`
	Code   *int `gorm:"primaryKey"`
	V      share
}

func (pairedThing) TableName() string { return "loose_things" }

// A plainThing has no primary key, and a code that its Go field takes never to be NULL.
type plainThing struct {
	Code int `gorm:"unique"`
	V    share
}

func (plainThing) TableName() string { return "loose_things" }

// serveLoosely serves the table loose_things by a model, with or without the key "code".
func serveLoosely[T any](s *sharing, code func(*T) *int, key ...string) {
	s.Helper()
	nullable := code(new(T)) == nil
	r := runtime.Resource[T]{
		Spec: resource.Spec{Name: "loose_thing", Plural: "loose_things", MaxResults: 25, Key: key, Abilities: []resource.Ability{resource.List, resource.Aggregate}},
		Fields: []runtime.Field[T]{
			runtime.Expose[T](resource.Field{Name: "v", SQL: "abs(v - 1)", Kind: resource.Int, Nullable: true, Filterable: true, Sortable: true}, nil),
			runtime.Expose(resource.Field{Name: "code", Path: "Code", Kind: resource.Int, Nullable: nullable},
				func(t *T) scalar.Value { return scalar.Pointer(code(t), scalar.Int) }),
		},
	}
	var err error
	s.tools, err = runtime.Build(s.db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, anyone[T])},
		runtime.WithLogger(slog.New(slog.NewTextHandler(s.log, nil))))
	must(s, err)
	if !nullable { // since a kit knows output schemas by name
		s.tools[0].Name += " plain"
	}
}

func looseThings(t *testing.T, db *gorm.DB) *sharing {
	t.Helper()
	s := overflowing(t, db, byScope)
	s.exec("CREATE TABLE loose_things AS SELECT id AS number, NULLIF(id, 1) AS code, v FROM things")
	if db.Name() == "postgres" {
		s.exec("ANALYZE loose_things")
	}
	return s
}

func (s *sharing) listsItsLooseThings() {
	s.Helper()
	if got := s.list(unchecked, s.tools[0].Name, `{"filter":{"v":{"gt":0}},"sort":["v"]}`).column("v"); got != "2 4" {
		s.Errorf("the values are %q", got)
	}
}

const ofMember = "members.thing = loose_things.number AND who = 1"

func TestAPluginMayNarrowAModelWithoutAKeyButNotJoinIt(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := looseThings(t, db)
		plugin := func(db *gorm.DB) {
			db.Table("loose_things AS loose_things").Where("EXISTS (SELECT 1 FROM members WHERE " + ofMember + ")")
		}
		s.beforeQuery(func(db *gorm.DB) { plugin(db) })
		serveLoosely(s, func(t *looseThing) *int { return t.Code })
		s.listsItsLooseThings()
		for _, plugin = range []func(*gorm.DB){
			func(db *gorm.DB) { db.Joins("JOIN members ON " + ofMember) },
			func(db *gorm.DB) { db.Joins("NATURAL JOIN members") },
			func(db *gorm.DB) { db.Joins(", members").Where(ofMember) },
			func(db *gorm.DB) {
				db.Clauses(clause.From{Tables: []clause.Table{{Name: "loose_things"}, {Name: "members"}}}).Where(ofMember)
			},
			func(db *gorm.DB) { db.Table("(SELECT * FROM loose_things WHERE number < 3) AS loose_things") },
			func(db *gorm.DB) {
				db.Clauses(clause.From{Tables: []clause.Table{{Name: "(SELECT * FROM loose_things)", Alias: "loose_things", Raw: true}}})
			},
		} {
			// Neither call would fail on any record.
			s.failsInside(unchecked, "list_loose_things", `{"fields":["code"]}`, "needs a model with a key")
			s.failsInside(unchecked, "aggregate_loose_things", `{}`, "needs a model with a key")
		}
	})
}

func TestAPluginMayPickAnyNameForAModelWithoutAKey(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := looseThings(t, db)
		s.exec("CREATE TABLE ? AS SELECT * FROM loose_things WHERE number < 3", clause.Table{Name: "join-us"})
		var plugin func(*gorm.DB)
		s.beforeQuery(func(db *gorm.DB) { plugin(db) })
		for _, plugin = range []func(*gorm.DB){
			func(db *gorm.DB) { db.Table("join-us") },
			func(db *gorm.DB) { db.Table("? AS loose_things", clause.Table{Name: "join-us"}) },
		} {
			serveLoosely(s, func(t *looseThing) *int { return t.Code })
			s.listsItsLooseThings()
			if f := finding(s.diagnose(), "needs a model with a key"); f != nil {
				t.Errorf("found %+v", f)
			}
		}
	})
}

func TestAKeyThatMayBeNullIsNoKeyToAPluginsJoin(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := looseThings(t, db)
		s.beforeQuery(func(db *gorm.DB) { db.Joins("JOIN members ON " + ofMember) })
		serveLoosely(s, func(t *looseThing) *int { return t.Code }, "code")
		s.failsInside(unchecked, "list_loose_things", `{"fields":["code"]}`, "a key= that cannot be null")
		if f := finding(s.diagnose(), "needs a model with a key"); f == nil || !f.Fatal {
			t.Errorf("found %+v", f)
		}
	})
}

func TestAKeyThatIsNullChangesNoAnswerBehindAPluginsJoin(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := looseThings(t, db)
		s.beforeQuery(func(db *gorm.DB) { db.Joins("JOIN members ON " + ofMember) })
		serveLoosely(s, func(t *plainThing) *int { return &t.Code }, "code")
		s.listsItsLooseThings()
		s.exec("UPDATE loose_things SET code = NULLIF(number, 3)") // the hidden one
		s.listsItsLooseThings()
		s.exec("UPDATE loose_things SET code = NULL")
		serveLoosely(s, func(t *primaryThing) *int { return t.Code }, "code")
		s.listsItsLooseThings()
		serveLoosely(s, func(t *pairedThing) *int { return t.Code })
		s.listsItsLooseThings()
	})
}

func TestAnExpressionThatFailsOutOfScopeLeavesATransactionWhole(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		var tx *gorm.DB
		s := overflowing(t, db, func(member int) policy.Grant[Thing[share]] {
			return policy.AllowAll[Thing[share]](membersOnly(member), policy.On(tx))
		})
		tx = db.Begin()
		defer tx.Rollback()
		s.knowsNothingOfTheThird()
		must(t, tx.Exec("DELETE FROM members").Error)
	})
}
