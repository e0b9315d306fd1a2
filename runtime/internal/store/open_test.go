package store_test

import (
	"errors"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
)

// later is things as a later release has them.
var later = store.Schema{Name: things.Name, Version: things.Version, SQL: things.SQL + `
-- migration 2
ALTER TABLE things ADD COLUMN count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE things ADD COLUMN label {name} NOT NULL DEFAULT '';
ALTER TABLE things ADD COLUMN note {text} NOT NULL DEFAULT '';
ALTER TABLE things ADD COLUMN flag BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE things ADD COLUMN body {document} NOT NULL DEFAULT ('');
CREATE INDEX things_label ON things (label);
-- This runs once.
UPDATE things SET count = 7;
`}

func addThing(t *testing.T, d store.DB, name string) {
	t.Helper()
	must(t, d.Insert(t.Context(), "things", []string{"name", "n"}, [][]any{{name, 1}}))
}

func TestTwoReleasesShareTables(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		old, err := store.Open(t.Context(), db, things)
		must(t, err)
		addThing(t, old, "before")
		_, err = store.Existing(t.Context(), db, later)
		if missing, ok := errors.AsType[*store.MissingError](err); !ok || !slices.Contains(missing.Missing, "things.note") {
			t.Errorf("got %v, want the missing column named", err)
		}
		_, err = store.Open(t.Context(), db, later)
		must(t, err)
		old, err = store.Open(t.Context(), db, things)
		must(t, err)
		addThing(t, old, "after")
		current, err := store.Open(t.Context(), db, later)
		must(t, err)
		counts, err := store.Select(t.Context(), current, store.Int,
			"SELECT count FROM things WHERE label = '' AND note = '' AND body = '' AND NOT flag ORDER BY name")
		if err != nil || !slices.Equal(counts, []int64{0, 7}) {
			t.Errorf("got %v, %v; want only the row from before the migration updated", counts, err)
		}
	})
}

func TestPrintedStatementsAreEnough(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		_, err := store.Open(store.Frozen(t.Context()), db, later)
		missing, ok := errors.AsType[*store.MissingError](err)
		if tables, _ := db.Migrator().GetTables(); !ok || len(tables) > 0 {
			t.Fatalf("got %v, and the tables %v", err, tables)
		}
		for _, statement := range missing.Statements {
			must(t, db.Exec(statement).Error)
		}
		var found store.State
		_, err = store.Open(store.Surveyed(t.Context(), func(s store.State) { found = s }), db, later)
		if err != nil || !found.Recorded || found.Statements != nil || found.Unwritable != nil {
			t.Errorf("got %+v, %v", found, err)
		}
	})
}

func TestDroppedTableIsMadeAgain(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		d, err := store.Open(t.Context(), db, things)
		must(t, err)
		frozen, err := store.Existing(t.Context(), db, things)
		must(t, err)
		must(t, db.Exec("DROP TABLE things").Error)
		if frozen.Repair(t.Context()) || !d.Repair(t.Context()) || d.Repair(t.Context()) {
			t.Error("want one repair, by the handle that may make it")
		}
		addThing(t, d, "while running")
		must(t, db.Exec("DROP TABLE things").Error)
		d, err = store.Open(t.Context(), db, things)
		must(t, err)
		addThing(t, d, "at start-up")
	})
}

func TestReadOnlyTablesOpenAndSaySo(t *testing.T) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			dsn := engine.DSN(t)
			var log storetest.Log
			d, err := store.Open(t.Context(), engine.Connect(t, dsn, &gorm.Config{}), things)
			must(t, err)
			if d.Announce(t.Context(), log.Logger()); log.String() != "" {
				t.Errorf("sound tables: %s", &log)
			}
			d, err = store.Open(t.Context(), engine.ReadOnly(t, dsn), things)
			must(t, err)
			if d.Announce(t.Context(), log.Logger()); log.Count("cannot be written") != 1 {
				t.Errorf("logged %q", &log)
			}
			_, err = store.Open(t.Context(), engine.ReadOnly(t, dsn), later)
			if missing, ok := errors.AsType[*store.MissingError](err); !ok || missing.Refusal == nil {
				t.Errorf("a role that may not migrate got %v", err)
			}
		})
	}
}
