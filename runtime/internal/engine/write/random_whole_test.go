package write_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// A move is one random call on a club's invoices.
type move struct {
	user, verb string
	ids        []uint
	state      string
	link, drop []int
	// lines has the tag of each new line, and undoes the number of an earlier move.
	lines  []int
	undoes int
}

func randomMove(r *rand.Rand, user string, ids []uint, applied []int) move {
	m := move{user: user, verb: pick(r, "update", "update", "update", "update", "create", "delete", "undo", "undo", "undo")}
	tag := func() int { return pick(r, 1, 1, 1, 1, 2, 2, 2, 2, 3, 4, 9) }
	m.ids = []uint{pick(r, ids...)}
	if other := pick(r, ids...); other != m.ids[0] && r.IntN(3) == 0 {
		m.ids = append(m.ids, other)
	}
	m.state = pick(r, "open", "sent", "paid")
	switch t := tag(); r.IntN(3) {
	case 0:
		m.link = []int{t}
	case 1:
		m.drop = []int{t}
	}
	for range r.IntN(3) {
		m.lines = append(m.lines, tag())
	}
	if m.undoes = -1; applied != nil {
		m.undoes = pick(r, applied[max(len(applied)-4, 0):]...)
	}
	return m
}

// line spells move number n, given the change of each earlier one.
func (m move) line(n int, changes map[int]string) string {
	args, tool := map[string]any{"request_id": fmt.Sprint("r", n)}, m.verb+"_invoice"
	switch m.verb {
	case "undo":
		args["change"], tool = cmp.Or(changes[m.undoes], "none"), "undo_change"
	case "create":
		var lines []map[string]any
		for i, tag := range m.lines {
			lines = append(lines, map[string]any{"sku": fmt.Sprint(n, "-", i), "tag_id": tag})
		}
		args["set"], args["link"] = map[string]any{"number": "n", "lines": lines}, map[string]any{"tags": m.link}
	case "update":
		args["set"], args["link"], args["unlink"] = map[string]any{"state": m.state}, map[string]any{"tags": m.link}, map[string]any{"tags": m.drop}
		fallthrough
	default:
		args["id"] = m.ids
	}
	text, _ := json.Marshal(args)
	return m.user + " " + tool + " " + string(text)
}

// An invoice is what the moves may change. Deleted is the number of the move that deleted it.
type invoice struct {
	Org, Lines, Deleted int
	State               string
	Tags                [10]bool
}

type invoices map[uint]invoice

func (w *world) invoices(model invoices) invoices {
	var rows []club.Invoice
	must(w.t, w.db.Unscoped().Preload("Tags").Preload("Lines").Find(&rows).Error)
	all := invoices{}
	for _, r := range rows {
		i := invoice{Org: r.Org, Lines: len(r.Lines), State: r.State}
		for _, tag := range r.Tags {
			i.Tags[tag.ID] = true
		}
		if r.DeletedAt.Valid {
			i.Deleted = max(model[r.ID].Deleted, 1)
		}
		all[r.ID] = i
	}
	return all
}

func seesTag(user string, tag int) bool { return tag <= 2 || tag == 3 && desk.Users[user].Boss }

// A made is an applied move, with its invoices before and after.
type made struct {
	move
	before, after invoices
	undone        bool
}

// predict says, from the rules alone, which invoices move n leaves, or nil if it is refused.
// A new one is number 0.
func (all invoices) predict(n int, m move, earlier *made) invoices {
	hidden := func(tag int) bool { return !seesTag(m.user, tag) }
	switch m.verb {
	case "undo":
		return all.predictUndo(m.user, earlier)
	case "create":
		i := invoice{Org: 1, Lines: len(m.lines), State: "open"}
		if slices.ContainsFunc(slices.Concat(m.lines, m.link), hidden) {
			return nil
		} else if m.link != nil {
			i.Tags[m.link[0]] = true
		}
		return invoices{0: i}
	}
	changed := invoices{}
	for _, id := range m.ids {
		i := all[id]
		if i.Org != 1 || i.Deleted > 0 || m.verb == "update" && slices.ContainsFunc(slices.Concat(m.link, m.drop), hidden) {
			return nil
		} else if m.verb == "delete" {
			i.Deleted = n
		} else if i.State = m.state; m.link != nil || m.drop != nil {
			i.Tags[slices.Concat(m.link, m.drop)[0]] = m.link != nil
		}
		changed[id] = i
	}
	return changed
}

func (all invoices) predictUndo(user string, earlier *made) invoices {
	if earlier == nil || earlier.user != user || earlier.undone || earlier.verb == "create" || earlier.verb == "undo" {
		return nil
	}
	changed := invoices{}
	for id, wrote := range earlier.after {
		i, was := all[id], earlier.before[id]
		if i.Deleted != wrote.Deleted || was.State != wrote.State && i.State != wrote.State {
			return nil
		} else if i.Deleted = 0; was.State != wrote.State {
			i.State = was.State
		}
		for tag := range i.Tags {
			if was.Tags[tag] != wrote.Tags[tag] && i.Tags[tag] != wrote.Tags[tag] {
				return nil
			} else if was.Tags[tag] != wrote.Tags[tag] {
				i.Tags[tag] = was.Tags[tag]
			}
		}
		changed[id] = i
	}
	return changed
}

// someIDs has the newest invoices of the first organisation, and two that nobody there sees.
func (all invoices) someIDs() []uint {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(id uint) bool { return all[id].Org != 1 || all[id].Deleted > 0 })
	return append(slices.Repeat(ids[max(len(ids)-3, 0):], 6), 4, 999)
}

func TestRandomWholeChangesDoWhatTheRulesSay(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		r, model := rand.New(rand.NewPCG(28, 1)), w.invoices(nil)
		history, changes, applied := map[int]*made{}, map[int]string{}, map[string]int{}
		for n := 1; n <= 200; n++ {
			m := randomMove(r, pick(r, "bob", "bob", "bob", "ann"), model.someIDs(), slices.Sorted(maps.Keys(history)))
			changed, line := model.predict(n, m, history[m.undoes]), m.line(n, changes)
			got := w.call(line)
			if changes[n] = changeOf(got); (changes[n] == "") != (changed == nil) || strings.Contains(got, "internal") {
				t.Fatalf("%s\n got %s\nwant %v", line, got, changed)
			}
			if changed != nil {
				history[n] = &made{move: m, before: maps.Clone(model), after: changed}
				if applied[m.verb]++; m.verb == "undo" {
					history[m.undoes].undone = true
				}
			}
			maps.Copy(model, changed)
			stored := w.invoices(model)
			if created, ok := model[0]; ok {
				model[slices.Max(slices.Collect(maps.Keys(stored)))] = created
				delete(model, 0)
			}
			if !maps.Equal(stored, model) {
				t.Fatalf("%s\n got %v\nwant %v", line, stored, model)
			}
		}
		if applied["undo"] < 10 || applied["create"] < 5 || applied["delete"] < 5 || applied["update"] < 30 {
			t.Errorf("the moves prove little: %v", applied)
		}
	})
}

// In one world there are tags, links and an invoice that Bob cannot see, and in the other there are not.
func TestAWholeChangeTellsNothingOfHiddenRecords(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		t.Parallel()
		full, bare := newClub(t, db), newClub(t, testdb.Engine(t.Name()[strings.LastIndex(t.Name(), "/")+1:]).Open(t))
		must(t, full.db.Exec("INSERT INTO invoice_tags (invoice_id, tag_id) VALUES (2, 3), (2, 4), (3, 3), (4, 1)").Error)
		for _, statement := range []string{
			"DELETE FROM invoice_tags WHERE tag_id > 2", "DELETE FROM tags WHERE id > 2", "DELETE FROM invoices WHERE id = 4",
			"UPDATE tags SET cost = 5", "UPDATE invoices SET margin = 9, pin = 'other'",
		} {
			must(t, bare.db.Exec(statement).Error)
		}
		r, ofFull, ofBare := rand.New(rand.NewPCG(28, 2)), map[int]string{}, map[int]string{}
		for n := range 120 {
			m := randomMove(r, "bob", bare.invoices(nil).someIDs(), slices.Sorted(maps.Keys(ofFull)))
			a, b := full.call(m.line(n, ofFull)), bare.call(m.line(n, ofBare))
			if withoutIDs(a) != withoutIDs(b) {
				t.Fatalf("%s\n%s\n%s", m.line(n, ofFull), a, b)
			} else if changeOf(a) != "" {
				ofFull[n], ofBare[n] = changeOf(a), changeOf(b)
			}
		}
		if len(ofFull) < 40 {
			t.Errorf("only %d writes were applied", len(ofFull))
		}
	})
}
