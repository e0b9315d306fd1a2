package write_test

import (
	"context"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// The write locks task 1, and its deadline passes while it waits for task 2. A server that
// is not told goes on waiting, with the lock: MySQL does for 50 seconds.
func TestAWriteThatRunsOutOfTimeFreesItsLocks(t *testing.T) {
	t.Parallel()
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, engine.Open(t))
			holder := w.db.Begin()
			defer holder.Rollback()
			must(t, holder.Exec("UPDATE tasks SET points = 9 WHERE id = 2").Error)
			waits := desk.Rules{Run: func(_ context.Context, tx *gorm.DB, _ *desk.Task) error {
				return tx.Exec("UPDATE tasks SET points = ? WHERE id = 2", 8).Error
			}}
			for _, prepared := range []bool{false, true} {
				on := &world{t: t, db: w.db.Session(&gorm.Session{PrepareStmt: prepared})}
				slow := on.with(waits, runtime.WithLimits(runtime.Limits{Deadline: time.Second}))
				slow.want(`bob spend_task {"id":1,"points":5}`, "ran out of time")
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
				err := w.db.WithContext(ctx).Exec("UPDATE tasks SET points = 7 WHERE id = 1").Error
				if cancel(); err != nil {
					t.Fatalf("task 1 is still locked: %v", err)
				}
			}
		})
	}
}
