// Package casbin checks the Casbin recipe against the real enforcer, which the
// main module does not depend on.
package casbin

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"
	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/recipes"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheEnforcerDecidesEachRecord(t *testing.T) {
	m := model.NewModel()
	m.AddDef("r", "r", "who, what, how")
	m.AddDef("p", "p", "who, what, how")
	m.AddDef("g", "g", "_, _")
	m.AddDef("e", "e", "some(where (p.eft == allow))")
	m.AddDef("m", "m", "g(r.who, p.who) && keyMatch(r.what, p.what) && r.how == p.how")
	enforcer := must(casbin.NewSyncedEnforcer(m))
	must(enforcer.AddPolicy("lawyers", "/legal/*", "read"))
	must(enforcer.AddRoleForUser("ann", "lawyers"))

	db := must(gorm.Open(sqlite.Open(filepath.Join(t.TempDir(), "test.db"))))
	if err := errors.Join(
		db.AutoMigrate(&recipes.Employee{}, &recipes.Document{}),
		db.Create([]recipes.Employee{{OrgID: 1, Login: "ann"}, {OrgID: 1, Login: "bo"}}).Error,
		db.Create([]recipes.Document{{OrgID: 1, Path: "/legal/a"}, {OrgID: 1, Path: "/board/b"}, {OrgID: 2, Path: "/legal/c"}}).Error,
	); err != nil {
		t.Fatal(err)
	}
	tools := must(recipes.Tools(db, recipes.Rules{DB: db, Enforcer: enforcer}))
	list := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == "list_documents" })]
	for subject, want := range map[string]string{"ann": `{"rows":[{"id":1,"path":"/legal/a"}],`, "bo": `{"rows":[],`} {
		if got := must(list.Call(t.Context(), policy.Caller{Subject: subject}, nil)); !strings.HasPrefix(string(got), want) {
			t.Errorf("%s got %s", subject, got)
		}
	}
}
