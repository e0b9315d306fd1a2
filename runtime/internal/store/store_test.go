package store_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

var (
	must   = storetest.Must
	things = store.Schema{Name: "things", Version: 1, SQL: `
CREATE TABLE IF NOT EXISTS things (name {name} NOT NULL, n BIGINT NOT NULL, PRIMARY KEY (name));
CREATE INDEX things_n ON things (n);
`}
)

func TestReplicasStartAtOnce(t *testing.T) {
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			dsn := engine.DSN(t)
			var replicas errgroup.Group
			for range 8 {
				db := engine.Connect(t, dsn, &gorm.Config{})
				replicas.Go(func() error {
					d, err := store.Open(t.Context(), db, later)
					if err != nil {
						return err
					}
					return d.Merge(t.Context(), "things", []string{"name"}, []string{"n"}, nil, [][]any{{"starts", 1}})
				})
			}
			must(t, replicas.Wait())
			var starts int
			must(t, engine.Connect(t, dsn, &gorm.Config{}).Raw("SELECT n FROM things WHERE name = 'starts'").Scan(&starts).Error)
			if starts != 8 {
				t.Errorf("%d replicas counted themselves, want 8", starts)
			}
		})
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		_, err := store.Open(t.Context(), db, store.Schema{Name: "things", Version: 2})
		must(t, err)
		if _, err = store.Open(t.Context(), db, things); err == nil || !strings.Contains(err.Error(), "schema version 2") {
			t.Errorf("got %v, want the version named", err)
		}
		if db.Migrator().HasTable("things") {
			t.Error("the older program created its tables all the same")
		}
	})
}

func TestApplicationSettingsHaveNoSay(t *testing.T) {
	var printed storetest.Log
	db := testdb.SQLite.Connect(t, testdb.SQLite.DSN(t), &gorm.Config{
		NamingStrategy: schema.NamingStrategy{TablePrefix: "app_", NoLowerCase: true},
		Logger:         logger.NewSlogLogger(printed.Logger(), logger.Config{LogLevel: logger.Info}),
		PrepareStmt:    true,
	})
	tenancy := func(db *gorm.DB) { _ = db.AddError(errors.New("no tenant")) }
	must(t, db.Callback().Query().Before("gorm:query").Register("tenancy", tenancy))
	must(t, db.Callback().Create().Before("gorm:create").Register("tenancy", tenancy))

	d, err := store.Open(t.Context(), db.Table("users").Where("1 = 0"), things)
	must(t, err)
	must(t, d.Insert(t.Context(), "things", []string{"name", "n"}, [][]any{{"a", 7}}))
	got, err := store.Select(t.Context(), d, store.Int, "SELECT n FROM things")
	if err != nil || len(got) != 1 || got[0] != 7 || printed.String() != "" {
		t.Errorf("got %v, %v, and the application's logger got %q", got, err, &printed)
	}
}

func TestDeleteBelowTakesSeveralRounds(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		d, err := store.Open(t.Context(), db, store.Schema{
			Name: "numbers", Version: 1, SQL: "CREATE TABLE IF NOT EXISTS numbers (n BIGINT PRIMARY KEY);",
		})
		must(t, err)
		var rows [][]any
		for n := range 12_000 {
			rows = append(rows, []any{n})
		}
		must(t, d.Insert(t.Context(), "numbers", []string{"n"}, rows))
		must(t, d.DeleteBelow(t.Context(), "numbers", "n", 11_998))
		if left, err := store.Select(t.Context(), d, store.Int, "SELECT n FROM numbers ORDER BY n"); err != nil || len(left) != 2 || left[0] != 11_998 {
			t.Errorf("%d rows are left: %v", len(left), err)
		}
	})
}

func TestPrunerEndsWithItsOwner(t *testing.T) {
	for name, end := range map[string]func(p **store.Pruner, failure *atomic.Value){
		"stopped":   func(p **store.Pruner, _ *atomic.Value) { (*p).Stop() },
		"forgotten": func(p **store.Pruner, _ *atomic.Value) { *p = nil },
		"closed": func(_ **store.Pruner, failure *atomic.Value) {
			failure.Store("sql: database is closed")
			time.Sleep(time.Hour)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var (
				runs    atomic.Int64
				log     storetest.Log
				failure atomic.Value
			)
			failure.Store("the disk is full")
			p := store.NewPruner(time.Hour, log.Logger(), func(context.Context) error {
				runs.Add(1)
				return errors.New(failure.Load().(string))
			})
			p.Start()
			p.Start()
			time.Sleep(2*time.Hour + 2*time.Minute)
			synctest.Wait()
			end(&p, &failure)
			runtime.GC()
			before := runs.Load()
			time.Sleep(5 * time.Hour)
			if runs.Load() != before || log.Count("were not removed") != 3 {
				t.Errorf("%s: %d runs, then %d; logged %q", name, before, runs.Load(), &log)
			}
			runtime.KeepAlive(p)
		})
	}
}
