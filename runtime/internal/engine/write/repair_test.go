package write_test

import (
	"context"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

type portion struct {
	ID, Eaters int
	Due        *time.Time
}

// portions returns a world in which anyone may change a portion, but for the third.
func portions(t *testing.T, db *gorm.DB, dueType string) *world {
	must(t, db.Exec("CREATE TABLE portions (id integer PRIMARY KEY, eaters integer, due "+dueType+")").Error)
	must(t, db.Exec("INSERT INTO portions (id, eaters) VALUES (1, 2), (2, 0), (3, 0)").Error)
	exposed := runtime.Resource[portion]{
		Spec: resource.Spec{
			Name: "portion", Plural: "portions", MaxResults: 25, Key: []string{"id"},
			Abilities: []resource.Ability{resource.Get, resource.Update},
		},
		Fields: []runtime.Field[portion]{
			runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int},
				func(m *portion) scalar.Value { return scalar.Int(m.ID) }),
			runtime.Expose(resource.Field{Name: "eaters", Path: "Eaters", Kind: resource.Int, Updatable: true},
				func(m *portion) scalar.Value { return scalar.Int(m.Eaters) }),
			runtime.Expose[portion](resource.Field{Name: "each", SQL: "12 / abs(eaters)", Kind: resource.Int, Nullable: true}, nil),
			runtime.Expose(
				resource.Field{Name: "due", Path: "Due", Kind: resource.Time, As: resource.AsDate, Nullable: true, Updatable: true},
				func(m *portion) scalar.Value { return scalar.Pointer(m.Due, scalar.Time) }),
		},
	}
	grant := func(struct{}, context.Context, policy.Caller) (policy.Grant[portion], error) {
		return policy.AllowIf(func(p *portion) bool { return p.ID != 3 }), nil
	}
	permit := func(struct{}, context.Context, policy.Caller) (policy.Permit[portion], error) {
		return policy.PermitIf(func(_, _ *portion) error { return nil }), nil
	}
	tools, err := runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{
		runtime.Bind(exposed, grant).With(runtime.BindWrite(resource.Update, permit)),
	}, runtime.WithCreateTables())
	must(t, err)
	return &world{t, db, tools}
}

// Only PostgreSQL fails on a zero divisor.
func TestARecordWhoseExpressionFailsCanBeRepaired(t *testing.T) {
	t.Parallel()
	w := portions(t, testdb.Postgres.Open(t), "timestamp")
	w.want(`bob update_portion {"id":3,"set":{"eaters":4}}`, "no such record")
	w.want(`bob update_portion {"id":2,"set":{"eaters":4}}`, `"applied"`, `"each":3`)
	w.want(`bob update_portion {"id":1,"set":{"eaters":0}}`, "a computed field cannot be worked out")
	w.sql("SELECT eaters FROM portions ORDER BY id", 2, 4, 0)
}

func TestAWriteThatOverflowsAnExpressionSaysSo(t *testing.T) {
	t.Parallel()
	w := portions(t, testdb.SQLite.Open(t), "timestamp")
	w.want(`bob update_portion {"id":1,"set":{"eaters":-9223372036854775808}}`, "a computed field cannot be worked out")
	w.sql("SELECT eaters FROM portions ORDER BY id", 2, 0, 0)
}

func TestADateIsStoredAsItsMidnightInAnyZone(t *testing.T) {
	t.Parallel()
	for engine, setting := range map[testdb.Engine]string{
		testdb.Postgres: "&TimeZone=Jamaica", testdb.MariaDB: "&loc=Jamaica", testdb.MySQL: "&loc=Japan",
	} {
		t.Run(string(engine), func(t *testing.T) {
			dueType := "datetime"
			if engine == testdb.Postgres {
				dueType = "timestamp"
			}
			w := portions(t, engine.Connect(t, engine.DSN(t)+setting, &gorm.Config{}), dueType)
			w.want(`bob update_portion {"id":1,"set":{"due":"2026-03-01"}}`, `"applied"`, `"due":"2026-03-01"`)
			w.sql("SELECT id FROM portions WHERE due = '2026-03-01 00:00:00'", 1)
		})
	}
}
