package table

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

func TestPlansAreReusedOnlyWhileThatPays(t *testing.T) {
	t.Parallel()
	var p pace
	pages := func(n int, took time.Duration, want bool) {
		t.Helper()
		for range n {
			p.note(took)
		}
		if p.reuses() != want {
			t.Fatalf("after %d pages of %s, reuses is %t", n, took, !want)
		}
	}
	pages(1000, time.Millisecond, false)
	pages(1, time.Millisecond, true)
	pages(100_000, time.Millisecond, true)
	pages(4, 12*time.Millisecond, true)
	pages(2, 12*time.Millisecond, false)
	pages(2000, time.Millisecond, true)
	pages(1, patience, false)
	pages(100, time.Minute, false)
	pages(1001, time.Millisecond, true)
}

type beat struct{ ID int }

// paced returns a function that reads a page of a table whose pages have all been quick.
func paced(t *testing.T, db *gorm.DB) (*Table, func(limit int, scope string) (ids []int, statements []string)) {
	must(t, db.AutoMigrate(&beat{}))
	must(t, db.Create([]beat{{1}, {2}, {3}, {4}}).Error)
	table, handle := tableOf[beat](t, db)
	table.pace.saved.Store(int64(2 * patience))
	return table, func(limit int, scope string) (ids []int, statements []string) {
		batch, err := table.Find(handle.Session(t.Context(), &statements), &Select{
			Where: Where{Scope: []clause.Expr{{SQL: scope}}}, Order: dialect.Order{{Column: table.Identity[0]}}, Limit: limit, Bytes: 1 << 20,
		})
		must(t, err)
		for _, row := range batch.Rows {
			ids = append(ids, row.Record.(*beat).ID)
		}
		return ids, statements
	}
}

func TestEachLiteralLimitHasItsOwnStatement(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		table, page := paced(t, db)
		for _, limit := range []int{2, 3, 1, 2} {
			table.pace.saved.Store(int64(2 * patience))
			if ids, statements := page(limit, "id > 0"); !slices.Equal(ids, []int{1, 2, 3}[:limit]) {
				t.Errorf("%s gave %v", statements, ids)
			}
		}
	})
}

func TestASlowReusedPlanIsGivenUp(t *testing.T) {
	t.Parallel()
	// This stands for a plan that reads a huge table. It never ends under a literal LIMIT.
	const slowIfReused = "CASE WHEN current_query() ~ 'LIMIT [0-9]' THEN pg_sleep(3600) IS NULL ELSE true END"
	_, page := paced(t, testdb.Postgres.Open(t))
	for _, sent := range []int{2, 1} {
		if ids, statements := page(3, slowIfReused); !slices.Equal(ids, []int{1, 2, 3}) || len(statements) != sent {
			t.Errorf("want three rows from %d statements; got %v from\n%s", sent, ids, strings.Join(statements, "\n"))
		}
	}
}

func TestAReusedPlanThatTheDatabaseStopsIsAskedAgain(t *testing.T) {
	t.Parallel()
	_, page := paced(t, testdb.Postgres.Open(t))
	if ids, statements := page(3, "1/CAST(current_query() !~ 'LIMIT [0-9]' AS int) = 1"); len(ids) != 3 || len(statements) != 2 {
		t.Errorf("got %v from %s", ids, statements)
	}
}

func TestAPlanIsReusedOnlyWhereItCanBeGivenUp(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	canAskTwice := func(ctx context.Context, db *gorm.DB) bool {
		handle, err := NewHandle(db)
		must(t, err)
		return handle.Session(ctx, nil).canAskTwice()
	}
	soon, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(t, db.Connection(func(one *gorm.DB) error {
		if !canAskTwice(t.Context(), db) || canAskTwice(soon, db) || canAskTwice(t.Context(), one) {
			t.Error("only a pool with time to spare can ask twice")
		}
		return nil
	}))
}

func TestAPageThroughGORMIsNeverGivenUpForItsPlan(t *testing.T) {
	t.Parallel()
	db := testdb.Postgres.Open(t)
	_, page := paced(t, db)
	var sent string
	must(t, db.Callback().Query().After("gorm:query").Register("watch", func(tx *gorm.DB) { sent += tx.Statement.SQL.String() }))
	if page(3, "id > 0"); !strings.HasSuffix(sent, "LIMIT $1") {
		t.Errorf("GORM sent %s", sent)
	}
}
