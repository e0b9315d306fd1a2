package write_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestUndoRestoresWhatWasStored(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		must(t, w.db.Exec("UPDATE invoices SET margin = NULL WHERE id = 1").Error)
		first := w.change(`ann update_invoice {"id":[1,2],"set":{"note":"n","due":"2030-01-02T03:04:05Z","payer_id":1}}`)
		undo := w.change(`ann update_invoice {"id":[1,2],"set":{"pin":"two","margin":5,"note":"é\"","due":"2031-01-01"},` +
			`"clear":["payer_id"],"link":{"tags":[2]},"unlink":{"tags":[1]}}`)
		w.sql("SELECT pin FROM invoices WHERE id = 1", "#two")
		w.change(`bob update_invoice {"id":1,"set":{"state":"sent"}}`)

		w.harmless(first, "cannot be undone: due has changed since")
		w.harmless(plus(undo, `"dry_run":true`), `"preview"`, `"payer_id":{"from":null,"to":1}`, `"link.tags"`, "!#one", "!#two")
		once := plus(undo, `"request_id":"u"`)
		again := w.change(once, `"note":"n"`, `"due":"2030-01-02T03:04:05Z"`, `"state":"sent"`, `"version":4`, "!#one")
		w.sql("SELECT pin FROM invoices WHERE id = 1 AND margin IS NULL", "#one")
		w.sql("SELECT invoice_id * 10 + tag_id FROM invoice_tags ORDER BY 1", 11, 13, 22)
		has(t, "the record", w.newest(desk.Caller("ann")).Text(), "undo_change", "unlink.tags was", "!#one")
		w.harmless(once, "applied earlier")
		w.harmless(undo, "undone already")
		w.harmless(again, "itself an undo")
		w.want(first, `"applied"`, `"due":null`, `"payer_id":null`)

		undo = w.change(`bob update_invoice {"id":3,"link":{"tags":[1]}}`)
		w.change(`ann update_invoice {"id":3,"unlink":{"tags":[1]}}`)
		w.harmless(undo, "tags has changed since")
	})
}

func TestUndoLiftsItsOwnSoftDelete(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		undo := w.change(`bob delete_invoice {"id":[1,2]}`)
		w.harmless(plus(undo, `"dry_run":true`), `"(record)":{"from":"deleted","to":"restored"}`)
		w.want(undo, `"number":"a"`, `"number":"b"`)
		w.sql("SELECT pin FROM invoices WHERE id = 1 AND deleted_at IS NULL", "#one")
		w.want(`bob get_invoice {"id":2}`, `"number":"b"`)

		undo = w.change(`bob delete_invoice {"id":3}`)
		must(t, w.db.Exec("UPDATE invoices SET deleted_at = NULL WHERE id = 3").Error)
		w.harmless(undo, "has changed since")
		must(t, w.db.Exec("UPDATE invoices SET deleted_at = '2020-01-01 00:00:00' WHERE id = 3").Error)
		w.harmless(undo, "has changed since")

		// A tenancy plugin that heeds Unscoped still holds.
		undo = w.change(`bob delete_invoice {"id":2}`)
		must(t, w.db.Callback().Query().Before("gorm:query").Register("tenant", func(db *gorm.DB) {
			if !db.Statement.Unscoped && db.Statement.Table == "invoices" {
				db.Where("number <> 'b'")
			}
		}))
		w.want(undo, "no such record")
	})
}

func TestUndoSaysWhyNot(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		w.harmless(w.change(`bob create_invoice {"set":{"number":"7","lines":[{"sku":"a"}]}}`), "it is a create")
		w.harmless(w.change(`bob delete_line {"id":1}`), "it is a hard delete")
		undo := w.change(`ann update_invoice {"id":1,"set":{"margin":4}}`)
		missing := w.call(`bob undo_change {"change":"none"}`)
		if got := w.try(t.Context(), desk.Caller("bob", runtime.ScopeAdmin), "undo_change", undo[len("ann undo_change "):]); got != missing {
			t.Errorf("another's change gives %s, and a missing one %s", got, missing)
		}
		id := w.newest(desk.Caller("ann")).ID
		for want, person := range map[string]policy.Caller{
			"no such change":   desk.Caller("bob"),
			"restricted field": desk.Caller("bob", runtime.ScopeAdmin),
			"do not let you":   desk.Caller("rex", runtime.ScopeAdmin),
			"no such record":   desk.Caller("zoe", runtime.ScopeAdmin),
			"mcp:write":        {Subject: "ann"},
		} {
			_, err := w.changes().Undo(t.Context(), person, id)
			has(t, person.Subject, fmt.Sprint(err), want)
		}
		refusing := w.under(club.Rules{Undo: func(before, after *club.Invoice) error {
			return runtime.PublicError(fmt.Sprint("not from ", before.Margin, " to ", after.Margin))
		}})
		refusing.harmless(undo, "not from 4 to 0")

		w.change(`bob update_invoice {"id":2,"set":{"payer_id":1}}`)
		undo = w.change(`bob update_invoice {"id":2,"set":{"payer_id":2}}`)
		must(t, w.db.Exec("UPDATE people SET org = 2 WHERE id = 1").Error)
		w.harmless(undo, "the earlier set.payer_id names no record that you may view")

		must(t, w.db.Exec(`UPDATE agentkit_change_records SET copies = '', detail = REPLACE(detail, ',"copied":true', '')`).Error)
		w.harmless(undo, "no exact copy")
	})
}

func TestAnUndoMayNeedApproval(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		w = w.under(club.Rules{Undo: func(_, _ *club.Invoice) error { return policy.ErrNeedsApproval }})
		undo := plus(w.change(`bob delete_invoice {"id":1}`), `"request_id":"u"`)
		w.harmless(undo, "needs_approval")
		has(t, "the request", w.newest(desk.Caller("bob")).Text(), `number: "a"`, `"restored"`)
		w.decide("bob", true)
		w.want(undo, `"applied"`)

		operator := desk.Caller("ann", runtime.ScopeAdmin)
		w.change(`bob update_invoice {"id":1,"set":{"state":"paid"},"link":{"tags":[2]}}`)
		id := w.newest(operator).ID
		preview, err := w.changes().PreviewUndo(t.Context(), operator, id)
		must(t, err)
		has(t, "the preview", preview.Text(), `state: "paid" -> "open"`, `unlink.tags was [{"id":2,"name":"blue"`)
		w.sql("SELECT state FROM invoices WHERE id = 1", "paid")
		done, err := w.changes().Undo(t.Context(), operator, id)
		must(t, err)
		w.sql("SELECT state FROM invoices WHERE id = 1", "open")
		if c, err := w.changes().Get(t.Context(), operator, id); err != nil || c.UndoneBy != done.ID || done.DecidedBy != "ann" {
			t.Errorf("the change is %+v, and its undo %+v: %v", c, done, err)
		}
		if _, err := w.changes().Undo(t.Context(), operator, id); !errors.As(err, new(runtime.PublicError)) {
			t.Errorf("a second undo gives %v", err)
		}
	})
}

// race makes two calls at once, on two replicas.
func race(a, b *world, first, second string) (x, y string) {
	var group sync.WaitGroup
	group.Go(func() { x = a.call(first) })
	group.Go(func() { y = b.call(second) })
	group.Wait()
	return x, y
}

func TestUndoRaces(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		other := w.under(club.Rules{})
		for round := range 10 {
			// The undo of a change that changed nothing has only the ledger to stop it.
			undo := w.change(fmt.Sprintf(`bob update_invoice {"id":[3,2],"set":{"number":"n%d"},"link":{"tags":[1]}}`, round))
			idle := w.change(`bob update_slot {"board":"x","number":0,"set":{"holder":"p"}}`)
			for _, line := range []string{undo, idle} {
				x, y := race(w, other, line, line)
				if strings.Count(x+y, `"applied"`) != 1 || !strings.Contains(x+y, "cannot be undone") {
					t.Fatalf("two undos give\n%s\n%s", x, y)
				}
			}
			w.sql("SELECT number FROM invoices WHERE id IN (2, 3) ORDER BY id", "b", "c")
			w.sql("SELECT count(*) FROM invoice_tags WHERE tag_id = 1", 1)

			// Whichever comes first, the update is not overwritten.
			undo = w.change(`bob update_invoice {"id":1,"set":{"number":"mine"}}`)
			x, y := race(w, other, undo, fmt.Sprintf(`ann update_invoice {"id":1,"set":{"number":"r%d"}}`, round))
			if undone := strings.Contains(x, `"applied"`); undone == strings.Contains(y, `"from":"mine"`) || !undone && !strings.Contains(x, "changed since") {
				t.Fatalf("an undo and an update give\n%s\n%s", x, y)
			}
			w.sql("SELECT number FROM invoices WHERE id = 1", fmt.Sprint("r", round))
		}
	})
}
