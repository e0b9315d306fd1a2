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
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// A reading has a time for its key, and no time of creation.
type reading struct {
	At    time.Time `gorm:"primaryKey"`
	Org   int
	Value int
}

// readings returns the world with the tools of readings, which users see by their
// organisation. The key prints as a date if as says so.
func (w *world) readings(as resource.Format) *world {
	must(w.t, w.db.AutoMigrate(&reading{}))
	number := func(name, path string, read func(*reading) int) runtime.Field[reading] {
		f := resource.Field{Name: name, Path: path, Kind: resource.Int, Updatable: true}
		return runtime.Expose(f, func(m *reading) scalar.Value { return scalar.Int(read(m)) })
	}
	exposed := runtime.Resource[reading]{
		Spec: resource.Spec{
			Name: "reading", Plural: "readings", MaxResults: 25, Key: []string{"at"},
			Abilities: []resource.Ability{resource.Get, resource.Update, resource.Delete},
		},
		Fields: []runtime.Field[reading]{
			runtime.Expose(resource.Field{Name: "at", Path: "At", Kind: resource.Time, As: as},
				func(m *reading) scalar.Value { return scalar.Time(m.At) }),
			number("org", "Org", func(m *reading) int { return m.Org }),
			number("value", "Value", func(m *reading) int { return m.Value }),
		},
	}
	grant := func(_ struct{}, _ context.Context, caller policy.Caller) (policy.Grant[reading], error) {
		u := desk.Users[caller.Subject]
		if u.Reader { // the same records, by another condition
			return policy.AllowAll[reading](policy.Where("org < ?", 2)), nil
		}
		return policy.AllowAll[reading](policy.Where("org = ?", u.Org)), nil
	}
	permit := func(struct{}, context.Context, policy.Caller) (policy.Permit[reading], error) {
		return policy.PermitIf(func(_, _ *reading) error { return nil }), nil
	}
	tools, err := runtime.Build(w.db, struct{}{}, []runtime.Binding[struct{}]{
		runtime.Bind(exposed, grant).With(runtime.BindWrite(resource.Update, permit), runtime.BindWrite(resource.Delete, permit)),
	})
	must(w.t, err)
	return &world{w.t, w.db, tools}
}

func march(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }

func TestAKeyIsOneExactValue(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w = w.readings("")
		must(t, w.db.Create([]reading{{march(1, 9), 1, 1}, {march(1, 10), 1, 2}, {march(2, 0), 1, 3}, {march(2, 9), 1, 4}}).Error)
		w.want(`bob get_reading {"at":"2026-03-01"}`, `"row":null`)
		w.want(`bob update_reading {"at":"2026-03-01","set":{"org":2}}`, "no such record")
		w.want(`bob delete_reading {"at":"2026-03-01"}`, "no such record")
		w.want(`bob get_reading {"at":"2026-03-01T11:00:00+01:00"}`, `"value":2`)
		w.want(`bob update_reading {"at":"2026-03-02","set":{"org":2}}`, "outside what you may view")
		w.want(`bob delete_reading {"at":"2026-03-02"}`, `"applied"`)
		w.want(`bob delete_reading {"at":"2026-03-02"}`, "no such record")

		// This key prints as its date, so it is good only for a day with one record.
		w = w.readings(resource.AsDate)
		w.want(`bob get_reading {"at":"2026-03-01"}`, "names more than one record")
		w.want(`bob update_reading {"at":"2026-03-01","set":{"org":2}}`, "names more than one record")
		w.want(`bob update_reading {"at":"2026-03-02","set":{"value":5}}`, `"applied"`)
		w.sql("SELECT value FROM readings WHERE org = 1 ORDER BY value", 1, 2, 5)
	})
}

func TestAKeyDoesNotNameEveryNull(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	must(t, w.db.Exec("INSERT INTO pages (slug, body) VALUES (NULL, 'a'), (NULL, 'b')").Error) // as SQLite allows
	w.inert(`bob get_page {"slug":""}`, "names more than one record")
	w.inert(`bob update_page {"slug":"","set":{"score":1}}`, "names more than one record")
}

func TestAChangeDoesNotFollowItsKeyToAnotherRecord(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		sees := func(operator string, texts ...string) {
			t.Helper()
			has(t, operator+" views", w.newest(desk.Caller(operator, runtime.ScopeAdmin)).Text(), texts...)
		}
		// A task is known by its time of creation, whatever else becomes of it.
		w.want(`ann update_task {"id":1,"set":{"title":"ours"}}`, `"applied"`)
		must(t, w.db.Exec("UPDATE tasks SET title = 'later' WHERE id = 1").Error)
		sees("bob", `"first" -> "ours"`)
		must(t, w.db.Exec("DELETE FROM tasks WHERE id = 1").Error)
		must(t, w.db.Create(&desk.Task{Model: gorm.Model{ID: 1, CreatedAt: time.Now().Add(time.Second)}, Org: 2}).Error)
		sees("zoe", "!ours", "left out")
		must(t, w.db.Exec("UPDATE tasks SET org = 1, owner = 'bob' WHERE id = 1").Error)
		sees("bob", "!ours", "left out")

		// A reading is known by its values, or else shown under the writer's own scope.
		w = w.readings("")
		must(t, w.db.Create(&reading{march(1, 9), 1, 7001}).Error)
		w.want(`bob update_reading {"at":"2026-03-01T09:00:00Z","set":{"value":7002}}`, `"applied"`)
		sees("rex", "7001 -> 7002")
		must(t, w.db.Exec("UPDATE readings SET value = 1").Error)
		sees("ann", "7001 -> 7002")
		must(t, w.db.Exec("DELETE FROM readings").Error)
		must(t, w.db.Create(&reading{march(1, 9), 2, 7002}).Error)
		sees("zoe", "!7001", "left out")
	})
}

type tenantKey struct{}

func TestADeletedRecordStaysWithinATenancyPlugin(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		must(t, w.db.Create(&desk.Seat{Hall: "a", Guest: "Ines"}).Error)
		must(t, w.db.Callback().Query().Before("gorm:query").Register("tenant", func(db *gorm.DB) {
			if hall := db.Statement.Context.Value(tenantKey{}); hall != nil && db.Statement.Table == "seats" {
				db.Statement.Where("hall = ?", hall)
			}
		}))
		in := func(hall string) context.Context { return context.WithValue(t.Context(), tenantKey{}, hall) }
		has(t, "the delete", w.try(in("a"), desk.Caller("bob"), "delete_seat", `{"hall":"a","number":0}`), `"applied"`)
		for hall, want := range map[string]string{"a": "Ines", "b": "!Ines"} {
			list, err := w.changes().List(in(hall), desk.Caller("ann", runtime.ScopeAdmin), runtime.ChangeQuery{})
			must(t, err)
			has(t, "the view from hall "+hall, list[0].Text(), want)
		}
	})
}
