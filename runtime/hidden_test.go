package runtime_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// granting returns the tools of one resource, for which every caller gets the grant.
func granting[T any](t *testing.T, db *gorm.DB, r runtime.Resource[T], grant policy.Grant[T]) *thingKit {
	t.Helper()
	k := &thingKit{&kit{T: t, db: db, log: &logBuffer{}}}
	decide := func(struct{}, context.Context, policy.Caller) (policy.Grant[T], error) { return grant, nil }
	var err error
	k.tools, err = runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, decide)},
		runtime.WithLogger(slog.New(slog.NewTextHandler(k.log, nil))))
	must(t, err)
	for i := range k.tools {
		k.tools[i].Name += " " + t.Name() + fmt.Sprintf(" %T", *new(T)) // since a kit knows output schemas by name
	}
	return k
}

func TestABadlyStoredValueOutOfScopeChangesNoAnswer(t *testing.T) {
	t.Parallel()
	db, times := testdb.SQLite.Open(t), things(timeField, scalar.Time[time.Time])
	thingsOf(t, db, times, "datetime", "'2026-12-01 10:00:00Z'", "'2026-11-01 10:00:00Z'", "'12/01/2026'")
	k := granting(t, db, times, policy.AllowAll[Thing[time.Time]](policy.Where("id < ?", 3)))
	k.gives("list", `{"filter":{"v":"2026-12-01"}}`, "1")
	k.gives("list", `{"sort":["v"]}`, "2 1")
	k.call(unchecked, k.name("aggregate"), `{"group_by":["v"],"metrics":["max_v"]}`)

	flags := things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool])
	thingsOf(t, db, flags, "boolean", "1", "0", "'t'")
	granting(t, db, flags, policy.AllowAll[Thing[bool]](policy.Where("id < ?", 3))).gives("list", `{"filter":{"v":true}}`, "1")
}

func TestABadlyStoredValueInARefusedRecordFailsNoCall(t *testing.T) {
	t.Parallel()
	db, times := testdb.SQLite.Open(t), things(timeField, scalar.Time[time.Time])
	more := slices.Repeat([]string{"'2020-01-01 10:00:00Z'"}, 6000) // than a call may examine
	thingsOf(t, db, times, "datetime", append([]string{"'2026-12-01 10:00:00Z'", "'12/01/2026'"}, more...)...)
	allBut := func(id int64) *thingKit {
		return granting(t, db, times, policy.AllowIf(func(thing *Thing[time.Time]) bool { return thing.ID != id }))
	}
	allBut(2).gives("list", `{"filter":{"v":"2026-12-01"}}`, "1")
	k := allBut(3)
	k.fails(unchecked, k.name("list"), `{"filter":{"v":"2026-12-01"}}`, "its column v holds times")

	flags := things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool])
	thingsOf(t, db, flags, "boolean", "1", "0", "'t'")
	k = granting(t, db, flags, policy.AllowIf(func(thing *Thing[bool]) bool { return thing.ID != 3 }))
	k.gives("list", `{"filter":{"v":true}}`, "1")
	k.gives("list", `{"sort":["v"]}`, "2 1")
}

// One set of tools serves both tenants, so what it learns of one must not reach the other.
func TestABadlyStoredValueRefusesOnlyItsOwnTenant(t *testing.T) {
	t.Parallel()
	k := thingsOf(t, testdb.SQLite.Open(t), things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool]), "boolean", "1", "'t'")
	tenant := 0
	k.beforeQuery(func(db *gorm.DB) { db.Where("id = ?", tenant) })
	for range 2 {
		tenant = 1
		k.gives("list", `{"filter":{"v":true}}`, "1")
		tenant = 2
		k.fails(unchecked, k.name("list"), `{"filter":{"v":true}}`, "holds booleans as text")
	}
}

func TestTextOutOfScopeWidensNoSearch(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		r, filler := fullText(things(stringField, scalar.String[string])), slices.Repeat([]string{"'filler'"}, 510)
		var answers []string
		for _, theirs := range []string{"'filler'", "'保护壳'"} {
			all := thingsOf(t, db, r, "text", slices.Concat([]string{theirs}, filler, []string{"'新款Kindle保护壳'"}, filler)...)
			k := granting(t, db, r, policy.AllowAll[Thing[string]](policy.Where("id > ?", 1)))
			answers = append(answers, k.call(unchecked, k.name("search"), `{"query":"kindle"}`))
			dropFTS(all)
		}
		if answers[0] != answers[1] {
			t.Errorf("the answers differ: %s", answers)
		}
	})
}

func TestAnExpressionThatFailsOnARefusedRecordFailsNoCall(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		s := overflowing(t, db, func(int) policy.Grant[Thing[share]] {
			return policy.AllowIf(func(thing *Thing[share]) bool { return thing.ID != 3 })
		})
		s.want(unchecked, s.name("list"), `{}`, `{"rows":[{"id":1,"v":4},{"id":2,"v":2}],"denied":1,"truncated":false}`)
		s.want(unchecked, s.name("get"), `{"id":3}`, noRow)
		s.knowsNothingOfTheThird()

		// A plain list needs no more than its page, however many records there are.
		rows := make([]string, 6000)
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d,1)", i+4)
		}
		s.exec("INSERT INTO things VALUES " + strings.Join(rows, ","))
		if got := s.list(unchecked, s.name("list"), `{"limit":3}`).column("v"); got != "4 2 0" {
			t.Errorf("the page has %s", got)
		}
	})
}

// A Member's primary key is a secret, and so is the street.
type Member struct {
	Email   string `gorm:"primaryKey;size:20"`
	Nick    string
	Address *Address `gorm:"embedded"`
}

type Address struct{ City, Street string }

// A Visit has no key.
type Visit struct{ Secret, Door string }

func listOnly[T any](fields ...runtime.Field[T]) runtime.Resource[T] {
	spec := resource.Spec{Name: "row", Plural: "rows", MaxResults: 25, Abilities: []resource.Ability{resource.List}}
	return runtime.Resource[T]{Spec: spec, Fields: fields}
}

func TestHiddenColumnsShowInNoRow(t *testing.T) {
	members := listOnly(
		runtime.Expose(resource.Field{Name: "nick", Path: "Nick", Kind: resource.String},
			func(m *Member) scalar.Value { return scalar.String(m.Nick) }),
		runtime.Expose(resource.Field{Name: "city", Path: "Address.City", Kind: resource.String, Nullable: true},
			func(m *Member) scalar.Value {
				return scalar.Pointer(m.Address, func(a Address) scalar.Value { return scalar.String(a.City) })
			}))
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		must(t, db.AutoMigrate(&Member{}))
		for _, world := range []string{
			"('a','ann',NULL,NULL), ('b','bob',NULL,NULL), ('c','cy','',NULL)",
			"('z','ann',NULL,'High St'), ('y','bob',NULL,NULL), ('x','cy','','Low St')",
		} {
			k := granting(t, db, members, policy.AllowIf(func(*Member) bool { return true }))
			k.exec("DELETE FROM members")
			k.exec("INSERT INTO members (email, nick, city, street) VALUES " + world)
			rows := k.all(unchecked, k.name("list"), `{"limit":1}`)
			if got := rows.column("nick") + " " + rows.column("city"); got != `"ann" "bob" "cy" null null ""` {
				t.Errorf("%s gives %s", world, got)
			}
		}
	})
}

var visits = listOnly(runtime.Expose(resource.Field{Name: "door", Path: "Door", Kind: resource.String},
	func(v *Visit) scalar.Value { return scalar.String(v.Door) }))

// The doors tie in a collation that ignores case.
func TestHiddenColumnsDoNotOrderRowsWithoutAKey(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		if db.Name() == "postgres" {
			must(t, db.Exec(matrixSetUp[testdb.Postgres][2]).Error)
		}
		door := byDatabase(db, "text COLLATE caseless", "varchar(9)", "text COLLATE NOCASE")
		must(t, db.Exec("CREATE TABLE visits (secret varchar(9), door "+door+")").Error)
		must(t, db.Exec("CREATE INDEX visits_door ON visits (door, secret)").Error)
		k, orders := granting(t, db, visits, policy.AllowIf(func(*Visit) bool { return true })), map[string]bool{}
		for _, secrets := range []string{"1234", "4321", "9173", "2856"} {
			k.exec("DELETE FROM visits")
			for i, door := range []string{"ab", "Ab", "aB", "AB"} {
				k.create([]Visit{{Secret: secrets[i : i+1], Door: door}})
			}
			orders[k.all(unchecked, k.name("list"), `{"limit":3}`).column("door")] = true
		}
		if len(orders) != 1 {
			t.Errorf("the secrets give the orders %v", orders)
		}
	})
}
