package write_test

import (
	"context"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/scalar"
)

type (
	ward struct {
		ID      int
		Charts  []chart
		Watched []chart `gorm:"many2many:ward_watches"`
	}
	chart struct {
		Dossier   int `gorm:"primaryKey"`
		WardID    int
		Diagnosis string
	}
)

func seeAll[T any](struct{}, context.Context, policy.Caller) (policy.Grant[T], error) {
	return policy.AllowAll[T](), nil
}

func permitAll[T any](struct{}, context.Context, policy.Caller) (policy.Permit[T], error) {
	return policy.PermitIf(func(_, _ *T) error { return nil }), nil
}

func TestAWriteNamesNoFieldOfATargetThatRequiresMore(t *testing.T) {
	t.Parallel()
	abilities := []resource.Ability{resource.Get, resource.Create}
	wards := runtime.Resource[ward]{
		Spec: resource.Spec{Name: "ward", Plural: "wards", MaxResults: 9, Abilities: abilities, Key: []string{"id"}, Includes: []resource.Include{
			{Name: "charts", Path: "Charts", Target: "chart", Many: true, Creatable: true},
			{Name: "watched", Path: "Watched", Target: "chart", Many: true, Creatable: true, Joined: true},
		}},
		Fields: []runtime.Field[ward]{
			runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int}, func(m *ward) scalar.Value { return scalar.Int(m.ID) }),
		},
	}
	charts := runtime.Resource[chart]{
		Spec: resource.Spec{Name: "chart", Plural: "charts", MaxResults: 9, Abilities: abilities, Key: []string{"dossier"}, Requires: []string{"doctor"}},
		Fields: []runtime.Field[chart]{
			runtime.Expose(resource.Field{Name: "dossier", Path: "Dossier", Kind: resource.Int},
				func(m *chart) scalar.Value { return scalar.Int(m.Dossier) }),
			runtime.Expose(resource.Field{Name: "diagnosis", Path: "Diagnosis", Kind: resource.String, Creatable: true},
				func(m *chart) scalar.Value { return scalar.String(m.Diagnosis) }),
		},
	}
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&ward{}, &chart{}))
	tools, err := runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{
		runtime.Bind(wards, seeAll[ward]).With(runtime.BindWrite(resource.Create, permitAll[ward])),
		runtime.Bind(charts, seeAll[chart]).With(runtime.BindWrite(resource.Create, permitAll[chart])),
	}, runtime.WithCreateTables())
	must(t, err)
	w := &world{t, db, tools}

	create := w.tool("create_ward")
	has(t, "the definition", create.Description+string(create.InputSchema)+string(create.OutputSchema), "charts", "watched", "!dossier", "!diagnosis")
	w.want(`bob create_ward {"set":{"charts":[{"diagnosys":"flu"}]}}`, "you may not create", "!diagnosis")
	w.want(`bob create_ward {"set":{},"link":{"watched":["x"]}}`, "forbidden", "!dossier")
	for args, want := range map[string]string{
		`{"set":{"charts":[{"diagnosis":"flu"}]}}`: `"applied"`,
		`{"set":{},"link":{"watched":["x"]}}`:      "dossier must be",
	} {
		has(t, args, w.try(t.Context(), desk.Caller("ann", "doctor"), "create_ward", args), want)
	}
	has(t, "a key as text", w.try(t.Context(), desk.Caller("ann", "doctor"), "create_ward", `{"set":{},"link":{"watched":["1"]}}`), `"applied"`)
}
