package write_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestAWriteHasABudgetOfBytes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t)).with(desk.Rules{}, runtime.WithLimits(runtime.Limits{LoadedBytes: 200_000}))
	const tooLarge = "too large to change in one call; name fewer"
	grow := func(bytes int) {
		must(t, w.db.Exec("UPDATE tasks SET private = ?", strings.Repeat("x", bytes)).Error)
	}
	w.want(`ann update_task {"id":[1,2,3],"set":{"points":5}}`, `"applied"`)
	grow(45_000)
	w.inert(`ann update_task {"id":[1,2,3],"set":{"points":6},"dry_run":true}`, tooLarge)
	w.inert(`ann delete_task {"id":[1,2,3]}`, tooLarge)
	w.inert(`bob delete_task {"id":[1,2,3]}`, "no such record") // a hidden record's size tells nothing
	w.want(`ann update_task {"id":[1,2],"set":{"points":6}}`, `"applied"`)
	grow(300_000)
	w.want(`ann update_task {"id":1,"set":{"points":7}}`, `"applied"`)

	// What the call would store counts too, and so do records that grow before a replay.
	must(t, w.db.Create([]desk.Page{{Slug: "a"}, {Slug: "b"}, {Slug: "c"}}).Error)
	long := strings.Repeat("x", 45_000)
	w.inert(`ann update_page {"slug":["a","b","c"],"set":{"body":"`+long+`"}}`, tooLarge)
	const score = `ann update_page {"slug":["a","b","c"],"set":{"score":1},"request_id":"r"}`
	w.want(score, `"applied"`)
	must(t, w.db.Exec("UPDATE pages SET body = ?", long).Error)
	w.inert(score, `"applied"`, "read them with another call", "!results")
}

func TestAWaitingRequestKeepsClippedCopies(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		long := strings.Repeat("é", 100_000)
		must(t, w.db.Create(&desk.Page{Slug: "a", Body: long + "1"}).Error)
		ask := `bob update_page {"slug":"a","set":{"score":200,"body":"` + long[:4000] + `"},"request_id":"a"}`
		w.want(ask, `"needs_approval"`)
		w.sql("SELECT count(*) FROM agentkit_changes WHERE length(detail) < 10000", 1)
		has(t, "the request", w.newest(desk.Caller("bob")).Text(), `é…" -> "`+long[:4000]+`"`)

		// The approval is still for the whole value.
		w.decide("bob", true)
		must(t, w.db.Exec("UPDATE pages SET body = ?", long+"2").Error)
		w.want(ask, `"needs_approval"`, "has changed since")
		w.decide("bob", true)
		w.want(ask, `"applied"`)
	})
}

func TestWaitingRequestsAreCapped(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const tooMany, ask = "too many of your requests wait", `%s spend_task {"id":1,"points":101,"request_id":"%d"}`
		for i := range 100 {
			w.want(fmt.Sprintf(ask, "bob", i), `"needs_approval"`)
		}
		w.inert(fmt.Sprintf(ask, "bob", 100), tooMany)
		w.inert(fmt.Sprintf(ask, "bob", 7), `"needs_approval"`)
		w.want(fmt.Sprintf(ask, "ann", 100), `"needs_approval"`)
		w.want(`bob spend_task {"id":2,"points":1}`, `"applied"`)

		// A request that has expired gives way, and is pruned a day later.
		expire := func(id string, ago time.Duration) {
			const statement = "UPDATE agentkit_changes SET expires_at = ? WHERE request_id = ?"
			must(t, w.db.Exec(statement, time.Now().Add(-ago).UnixMicro(), id).Error)
		}
		expire("1", time.Minute)
		w.want(fmt.Sprintf(ask, "bob", 100), `"needs_approval"`)
		expire("2", time.Hour)
		expire("3", 25*time.Hour)
		must(t, w.changes().Prune(t.Context()))
		w.sql("SELECT request_id FROM agentkit_changes WHERE request_id IN ('1', '2', '3')", 2)
	})
}

func TestWaitingBytesAreCapped(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	ask := `bob spend_task {"id":1,"points":101,"memo":"` + strings.Repeat("x", 1_000_000) + `"}`
	for range 9 {
		w.call(ask)
	}
	w.sql("SELECT count(*) FROM agentkit_changes", 8)
}

func TestALockedHiddenRecordIsMissing(t *testing.T) {
	t.Parallel()
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, engine.Open(t))
			visible := make(chan string, 1)
			must(t, w.db.Transaction(func(tx *gorm.DB) error {
				for _, id := range []string{"2", "3", "4"} {
					must(t, tx.Exec("UPDATE tasks SET points = 50 WHERE id = "+id).Error)
				}
				go func() { visible <- w.call(`bob spend_task {"id":2,"points":1}`) }()
				// The first fails Bob's check, and the second is outside his scope.
				for _, id := range []string{"3", "4"} {
					w.want(`bob update_task {"id":[1,`+id+`],"set":{"points":5}}`, "no such record, or you may not view it: id="+id+";")
				}
				return nil
			}))
			has(t, "a write that may wait", <-visible, `"points":{"from":50,"to":51}`)
		})
	}
}
