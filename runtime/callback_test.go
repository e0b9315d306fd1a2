package runtime_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// smallBudget is less than the items of [kit.owned], so only the database can total those.
var smallBudget = limited(10)

// owned makes 30 items of Ann's, and 20 of a person whom only a tenancy callback can hide.
func (k *kit) owned() {
	k.create([]Person{{Guard: ours, Login: "a", Name: "Ann"}, {Guard: Guard{OrgID: 1, Marker: "other"}, Login: "b", Name: "Ann"}})
	k.create(slices.Repeat([]Item{{Guard: ours, OwnerID: new(uint(1))}}, 30))
	k.create(slices.Repeat([]Item{{Guard: ours, OwnerID: new(uint(2))}}, 20))
}

const byOwner = `{"filter":{"owner.name":"Ann"},"group_by":"owner.name"}`

func (k *kit) wantAnn(count string) {
	k.Helper()
	k.want(Trusted, "aggregate_items", byOwner, `{"rows":[{"owner.name":"Ann","count":`+count+`}],"denied":0,"truncated":false}`)
}

// onPeople limits a callback to real queries of people, as some tenancy plugins do.
func onPeople(callback func(*gorm.DB)) func(*gorm.DB) {
	return func(tx *gorm.DB) {
		if _, people := tx.Statement.Dest.(*[]*Person); people && !tx.DryRun {
			callback(tx)
		}
	}
}

func TestACallbackBeforeTheQueryNarrowsEverySubquery(t *testing.T) {
	each(t, func(k *kit) {
		k.owned()
		k.wantAnn("50")
		var callback func(*gorm.DB)
		k.beforeQuery(onPeople(func(tx *gorm.DB) { callback(tx) }))

		callback = func(tx *gorm.DB) { tx.Where("marker = ?", "").Or("login = ?", "nobody") }
		k.wantAnn("30")
		k.want(Trusted, "aggregate_items", `{"filter":{"owner":{"none":{}}}}`, `{"rows":[{"count":20}],`+endHidden)

		callback = func(tx *gorm.DB) { tx.Joins("JOIN (SELECT 1 AS twice UNION ALL SELECT 2) AS pair ON 1=1") }
		k.wantAnn("50")

		for cause, bad := range map[string]func(*gorm.DB){
			"no tenant":           func(tx *gorm.DB) { _ = tx.AddError(errors.New("no tenant")) },
			"adds a LIMIT clause": func(tx *gorm.DB) { tx.Limit(1) },
			"omits columns":       func(tx *gorm.DB) { tx.Statement.Omits = []string{"name"} },
			"replaced the WHERE clause": func(tx *gorm.DB) {
				tx.Statement.Clauses["WHERE"] = clause.Clause{Name: "WHERE", Expression: gorm.Expr("1=1")}
			},
		} {
			callback = bad
			k.failsInside(Trusted, "aggregate_items", byOwner, cause)
		}
	}, smallBudget)
}

func TestACallbackAfterTheQueryIsNamedUntilItIsDeclaredHarmless(t *testing.T) {
	t.Parallel()
	k := embedded(t, smallBudget)
	k.owned()
	after := k.db.Callback().Query().After
	must(t, after("gorm:query").Register("otel:after:select", func(*gorm.DB) {}))
	k.wantAnn("50")

	must(t, after("gorm:query").Register("app:metrics", func(*gorm.DB) {}))
	k.fails(Trusted, "aggregate_items", byOwner, `GORM callback "app:metrics"`)
	k.fails(Trusted, "aggregate_items", `{}`, `GORM callback "app:metrics"`)
	k.fails(Checked, "aggregate_items", `{}`, "the policy of item checks each record")
	const advice = `runtime.WithHarmlessCallbacks("app:metrics")`
	if k = k.with(smallBudget); !strings.Contains(k.log.String(), "app:metrics") || finding(k.diagnose(), advice) == nil {
		t.Errorf("the log at start-up is %q, and doctor finds %v", k.log, k.diagnose())
	}

	k = k.with(smallBudget, runtime.WithHarmlessCallbacks("app:metrics"))
	if k.wantAnn("50"); k.log.String() != "" || finding(k.diagnose(), "callback") != nil {
		t.Errorf("the log is %q, and doctor finds %v", k.log, k.diagnose())
	}
}

func TestATotalFollowsAMaskingCallback(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Item{{Guard: ours, Big: 5}, {Guard: Guard{OrgID: 1, Marker: "mask"}, Big: 700}})
		k.afterQuery(func(tx *gorm.DB) {
			if items, ok := tx.Statement.Dest.(*[]*Item); ok {
				for _, item := range *items {
					if item.Marker == "mask" {
						item.Big = 0
					}
				}
			}
		})
		k.want(Trusted, "aggregate_items", `{"metrics":["sum_big"]}`, `{"rows":[{"sum_big":5}],"denied":0,"truncated":false}`)
	})
}

func TestAQueryOnWhatACallbackMayMaskIsRefusedUntilItIsDeclared(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.owned()
	k.afterQuery(func(*gorm.DB) {})
	declared := k.with(runtime.WithHarmlessCallbacks("after"))
	caller := Granted(policy.AllowAll[Quiet](policy.Reveal("owner_id")))
	for call, masked := range map[string]string{
		`list_tags {"filter":{"name":"x"}}`:            "name of tag",
		`list_people {"sort":["name"]}`:                "name of person",
		`get_person {"login":"a","include":["items"]}`: "owner_id of quiet",
	} {
		tool, args, _ := strings.Cut(call, " ")
		k.fails(caller, tool, args, `the GORM callback "after" may mask `+masked)
		k.fails(caller, tool, args, "runtime.WithHarmlessCallbacks")
		declared.call(caller, tool, args)
		if f := finding(k.diagnose(), masked); f == nil || !f.Fatal || finding(declared.diagnose(), "callback") != nil {
			t.Errorf("of %s, doctor finds %+v", masked, f)
		}
	}
	// These use only a counter, or what is declared unmasked.
	k.ids(Trusted, "list_tags", `{}`, "")
	k.call(Trusted, "list_items", `{"filter":{"title":""},"include":["owner"]}`)
	k.call(Trusted, "get_item", `{"id":1}`)
}

func TestKeysOrdersAndSearchesAreRefusedUnderACallbackToo(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&Visit{}, &Member{}))
	email := resource.Field{Name: "email", Path: "Email", Kind: resource.String}
	members := listOnly(runtime.Expose(email, func(m *Member) scalar.Value { return scalar.String(m.Email) }))
	members.Spec.Key, members.Spec.Abilities = []string{"email"}, []resource.Ability{resource.Get, resource.List}
	byEmail, keyless := granting(t, db, members, policy.AllowAll[Member]()), granting(t, db, visits, policy.AllowAll[Visit]())
	text := thingsOf(t, db, things(stringField, scalar.String[string]), "text", "'a'")
	text.afterQuery(func(*gorm.DB) {})

	byEmail.fails(unchecked, byEmail.name("get"), `{"email":"a"}`, "unmasked=email")
	byEmail.fails(unchecked, byEmail.name("list"), `{}`, "unmasked=email")
	keyless.fails(unchecked, keyless.name("list"), `{}`, "unmasked=door")
	text.fails(unchecked, text.name("search"), `{"query":"a"}`, "unmasked=v")
	text.gives("list", `{}`, "1")
}

func TestACallbackMaySendARelationToAnotherDatabase(t *testing.T) {
	t.Parallel()
	k, far := embedded(t), embedded(t)
	k.owned()
	far.create([]Person{{ID: 2, Guard: ours, Login: "b", Name: "Ann"}})
	k.beforeQuery(onPeople(func(tx *gorm.DB) { tx.Statement.ConnPool = far.db.ConnPool }))
	k.wantAnn("20")
	k.with(smallBudget).fails(Trusted, "aggregate_items", byOwner, "owner are in another database")
}

// wages builds the tools of Wage as a generator would that had, or had not, seen its hook.
func wages(k *kit, spec resource.Spec) ([]runtime.Tool, error) {
	spec.Name, spec.Plural, spec.MaxResults, spec.Abilities = "wage", "wages", 5, []resource.Ability{resource.List}
	greeting := resource.Field{Name: "greeting", Path: "Greeting", Kind: resource.String, Filterable: true}
	r := runtime.Resource[Wage]{Spec: spec, Fields: []runtime.Field[Wage]{
		runtime.Expose(greeting, func(w *Wage) scalar.Value { return scalar.String(w.Greeting) }),
	}}
	return runtime.Build(k.db, Rules, []runtime.Binding[Policies]{runtime.Bind(r, Policies.Wage)},
		runtime.WithLogger(slog.New(slog.DiscardHandler)))
}

func TestAHookThatTheGeneratorHasNotSeenFailsStartUp(t *testing.T) {
	t.Parallel()
	if _, err := wages(embedded(t), resource.Spec{}); err == nil || !strings.Contains(err.Error(), "AfterFind hook") {
		t.Errorf("got %v", err)
	}
}
