package write_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/server"
)

// onServers runs a test on the databases whose transactions can interleave.
func onServers(t *testing.T, test func(*testing.T, *gorm.DB)) {
	onEach(t, func(t *testing.T, s *site) { test(t, s.db) }, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

// at runs a step once, at the first query of a table that is sent in a transaction or outside one.
func at(t *testing.T, register func(string, func(*gorm.DB)) error, table string, inTransaction bool, step func()) {
	var done atomic.Bool
	must(t, register("step", func(db *gorm.DB) {
		_, begun := db.Statement.ConnPool.(gorm.TxCommitter)
		if !db.DryRun && db.Statement.Table == table && begun == inTransaction && !done.Swap(true) {
			step()
		}
	}))
	t.Cleanup(func() {
		if !done.Load() {
			t.Error("the step never ran")
		}
	})
}

func TestAWriteThatMeetsALockFindsItsRepeat(t *testing.T) {
	onServers(t, func(t *testing.T, db *gorm.DB) {
		w, holder := newWorld(t, db), db.Begin()
		const call = `bob update_task {"id":1,"set":{"status":"done"},"expect":{"status":"open"},"request_id":"r"}`
		must(t, holder.Exec("UPDATE tasks SET points = 9 WHERE id = 1").Error)
		// The first attempt has met the lock, and is about to look at the record without one.
		at(t, db.Callback().Query().Before("gorm:query").Register, "tasks", false, func() {
			must(t, holder.Commit().Error)
			w.with(desk.Rules{}).want(call, `"applied"`)
		})
		w.want(call, `"applied"`, "applied earlier")
	})
}

// unlessHeld is another transaction of the application. It reports whether it ran at once, as it
// does unless its first record is locked.
func unlessHeld(t *testing.T, db *gorm.DB, record string, statements ...string) (ran bool) {
	must(t, db.Transaction(func(tx *gorm.DB) error {
		err := tx.Raw("SELECT true FROM " + record + " FOR UPDATE SKIP LOCKED").Scan(&ran).Error
		for i := 0; i < len(statements) && ran && err == nil; i++ {
			err = tx.Exec(statements[i]).Error
		}
		return err
	}))
	return ran
}

func TestARecordThatIsReferredToIsHeld(t *testing.T) {
	onServers(t, func(t *testing.T, db *gorm.DB) {
		var moved bool
		move := func() {
			moved = moved || unlessHeld(t, db, "projects WHERE id = 1",
				"UPDATE projects SET org = 2 WHERE id = 1", "UPDATE tasks SET org = 2 WHERE project_id = 1")
		}
		w := newWorld(t, db).with(desk.Rules{Check: func(_, _ *desk.Task) error { move(); return nil }})
		w.want(`bob create_task {"set":{"title":"new","project_id":1}}`, `"applied"`)
		move()
		w.sql("SELECT org FROM tasks WHERE project_id = 1", 2, 2)
	})
}

func TestTheTargetOfALinkIsHeld(t *testing.T) {
	onServers(t, func(t *testing.T, db *gorm.DB) {
		var moved bool
		move := func() {
			moved = moved || unlessHeld(t, db, "tags WHERE id = 2",
				"UPDATE tags SET org = 2 WHERE id = 2", "DELETE FROM invoice_tags WHERE tag_id = 2")
		}
		w := newClub(t, db).under(club.Rules{Check: func(_, _ *club.Invoice) error { move(); return nil }})
		w.change(`bob update_invoice {"id":3,"link":{"tags":[2]}}`)
		move()
		w.sql("SELECT count(*) FROM invoice_tags WHERE tag_id = 2", 0)
	})
}

// The other transaction locks the same targets in the opposite order.
func TestAWriteHoldsNoTargetWhileItWaitsForAnother(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		w, other, done := newClub(t, s.db), s.db.Begin(), make(chan string, 1)
		defer other.Rollback()
		var pid int
		must(t, other.Raw("SELECT pg_backend_pid() FROM tags WHERE id = 2 FOR UPDATE").Scan(&pid).Error)
		go func() { done <- w.call(`bob update_invoice {"id":3,"link":{"tags":[1,2]}}`) }()
		waiting := fmt.Sprintf("SELECT 1 FROM pg_stat_activity WHERE %d = ANY(pg_blocking_pids(pid))", pid)
		for len(done) == 0 && s.read(waiting) == nil {
			time.Sleep(5 * time.Millisecond)
		}
		must(t, other.Exec("SELECT 1 FROM tags WHERE id = 1 FOR UPDATE NOWAIT").Error)
		must(t, other.Commit().Error)
		has(t, "the link", <-done, `"applied"`)
	}, testdb.Postgres)
}

// Two writes that shared a lock would deadlock once their hooks updated the record.
func TestAModelWithHooksSharesNoTarget(t *testing.T) {
	onServers(t, func(t *testing.T, db *gorm.DB) {
		share := "FOR SHARE"
		if strings.HasSuffix(t.Name(), string(testdb.MariaDB)) {
			share = "LOCK IN SHARE MODE"
		}
		var free []int
		w := newClub(t, db).under(club.Rules{Check: func(_, _ *club.Invoice) error {
			return db.Raw("SELECT id FROM tags WHERE id IN (1, 2) " + share + " SKIP LOCKED").Scan(&free).Error
		}})
		if w.change(`bob update_invoice {"id":3,"link":{"tags":[2]}}`); !slices.Equal(free, []int{1}) {
			t.Errorf("another write could share the tags %v, want only 1", free)
		}
	})
}

func TestAScopeIsAskedAgainOnceTheRecordsAreLocked(t *testing.T) {
	onServers(t, func(t *testing.T, db *gorm.DB) {
		ours := policy.Where("EXISTS (SELECT 1 FROM projects p WHERE p.id = tasks.project_id AND p.org = 1)")
		w := newWorld(t, db).with(desk.Rules{Options: []policy.Option{ours}})
		// Deleting both now would lose an edit that was made out of the caller's reach.
		at(t, db.Callback().Query().After("gorm:query").Register, "tasks", true, func() {
			must(t, db.Exec("UPDATE projects SET org = 2 WHERE id = 1").Error)
			must(t, db.Exec("UPDATE tasks SET title = 'edited' WHERE id = 2").Error)
		})
		w.want(`ann delete_task {"id":[1,2]}`, "no such record, or you may not view it: id=1")
	})
}

func TestATableThatCannotBeLockedCanBeReferredTo(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		w := newWorld(t, s.db)
		s.exec("ALTER TABLE projects RENAME TO all_projects", "CREATE VIEW projects AS SELECT DISTINCT * FROM all_projects")
		w.want(`bob create_task {"set":{"title":"new","project_id":1}}`, `"applied"`)
	})
}

func TestLongSubjectsKeepTheirChangesApart(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		long := strings.Repeat("x", 255)
		undo := w.change(long + `a update_slot {"board":"x","number":0,"set":{"holder":"z"}}`)
		w.harmless(long+"b"+undo[len(long)+1:], "you have no change")
		w.want(undo, `"applied"`)
	})
}

type events []runtime.Event

func (all *events) Record(_ context.Context, e runtime.Event) { *all = append(*all, e) }

func TestTheAuditHasAReplayAndAPersonsUndo(t *testing.T) {
	t.Parallel()
	w := newClub(t, testdb.SQLite.Open(t)).under(club.Rules{Undo: func(_, _ *club.Invoice) error { return policy.ErrNeedsApproval }})
	var all events
	srv, err := server.New(server.Config{Name: "club", Tools: w.tools[:len(w.tools)-1], Auditor: &all})
	must(t, err)
	bob, args := desk.Caller("bob"), []byte(`{"id":3,"link":{"tags":[2]},"request_id":"r"}`)
	for range 2 {
		_, err := srv.Invoke(t.Context(), runtime.Call{Caller: bob, Tool: "update_invoice", Arguments: args, Via: "http"})
		must(t, err)
	}
	id := w.newest(bob).ID
	_, err = w.changes().PreviewUndo(t.Context(), bob, id)
	must(t, err)
	_, _ = w.changes().Undo(t.Context(), desk.Caller("rex", runtime.ScopeAdmin), id)
	_, err = w.changes().Undo(t.Context(), bob, id)
	must(t, err)
	var got []string
	for _, e := range all {
		records := slices.Sorted(strings.FieldsSeq(e.Records))
		got = append(got, fmt.Sprint(e.Subject, " ", e.Tool, " ", e.Via, " ", e.Outcome, " ", e.Returned, records))
	}
	if want := []string{
		"bob update_invoice http ok 1 [invoices:3 tags:2]", "bob update_invoice http ok 1 [invoices:3 tags:2]",
		"rex undo_change application forbidden 0 []", "bob undo_change application ok 1 [invoices:3 tags:2]",
	}; !slices.Equal(got, want) {
		t.Errorf("the events are %q, want %q", got, want)
	}
}
