package plugins

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"
	"gorm.io/plugin/dbresolver"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

type gauge struct{ ID, Level int }

// gauges returns the tool that updates them. A level of 100 needs approval.
func gauges(t *testing.T, db *gorm.DB) []runtime.Tool {
	exposed := runtime.Resource[gauge]{
		Spec: resource.Spec{
			Name: "gauge", Plural: "gauges", MaxResults: 25, Key: []string{"id"},
			Abilities: []resource.Ability{resource.Update},
		},
		Fields: []runtime.Field[gauge]{
			runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int},
				func(g *gauge) scalar.Value { return scalar.Int(g.ID) }),
			runtime.Expose(resource.Field{Name: "level", Path: "Level", Kind: resource.Int, Updatable: true},
				func(g *gauge) scalar.Value { return scalar.Int(g.Level) }),
		},
	}
	grant := func(struct{}, context.Context, policy.Caller) (policy.Grant[gauge], error) {
		return policy.AllowAll[gauge](), nil
	}
	permit := func(struct{}, context.Context, policy.Caller) (policy.Permit[gauge], error) {
		return policy.PermitIf(func(_, after *gauge) error {
			return map[int]error{100: policy.ErrNeedsApproval}[after.Level]
		}), nil
	}
	tools, err := runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{
		runtime.Bind(exposed, grant).With(runtime.BindWrite(resource.Update, permit)),
	}, runtime.WithCreateTables())
	must(t, err)
	return tools
}

func TestWritesUseAnySourceAndNoReplica(t *testing.T) {
	t.Parallel()
	primary, replica := testdb.SQLite.DSN(t), testdb.SQLite.DSN(t)
	must(t, testdb.SQLite.Connect(t, replica, &gorm.Config{}).AutoMigrate(&gauge{}))
	db := testdb.SQLite.Connect(t, primary, &gorm.Config{})
	must(t, db.AutoMigrate(&gauge{}))
	must(t, db.Create(&gauge{ID: 1}).Error)
	must(t, db.Use(dbresolver.Register(dbresolver.Config{
		Sources:  []gorm.Dialector{sqlite.Open(primary), sqlite.Open(primary)},
		Replicas: []gorm.Dialector{sqlite.Open(replica)},
	})))
	tools, alice := gauges(t, db), policy.Caller{Subject: "alice", Scopes: []string{runtime.ScopeWrite}}
	want := func(args, text string) {
		t.Helper()
		if got, err := tools[0].Call(t.Context(), alice, []byte(args)); !strings.Contains(string(got), text) {
			t.Fatalf("%s gave %s, %v", args, got, err)
		}
	}
	for level := 1; level <= 20; level++ {
		want(fmt.Sprintf(`{"id":1,"set":{"level":%d}}`, level), `"applied"`)
	}
	want(`{"id":1,"set":{"level":7},"dry_run":true}`, `"from":20`)
	want(`{"id":1,"set":{"level":100}}`, `"needs_approval"`)
	list, err := runtime.ChangesOf(tools).List(t.Context(), alice, runtime.ChangeQuery{Limit: 1})
	if must(t, err); !strings.Contains(list[0].Text(), "20 -> 100") {
		t.Errorf("the approver sees %s", list[0].Text())
	}
}
