package write_test

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
)

var clubTables = []string{"invoices", "invoice_lines", "invoice_tags", "readers", "watches", "slots"}

func newClub(t testing.TB, db *gorm.DB) *world {
	t.Helper()
	must(t, club.Seed(db))
	return (&world{t: t, db: db}).under(club.Rules{})
}

// under returns another replica of a club's database, with its own rules.
func (w *world) under(rules club.Rules) *world {
	w.t.Helper()
	log := slog.New(slog.NewTextHandler(w.t.Output(), nil))
	tools, err := club.Tools(w.db, rules, runtime.WithCreateTables(), runtime.WithLogger(log))
	must(w.t, err)
	return &world{w.t, w.db, tools}
}

func inEveryClub(t *testing.T, test func(*testing.T, *world)) { inEvery(t, newClub, test) }

// harmless is inert for a club.
func (w *world) harmless(line string, texts ...string) {
	w.t.Helper()
	before := w.clubDump()
	if w.want(line, texts...); w.clubDump() != before {
		w.t.Errorf("%s changed the database:\n%s\n%s", line, before, w.clubDump())
	}
}

func (w *world) clubDump() string {
	var all strings.Builder
	for _, table := range clubTables {
		var rows []map[string]any
		must(w.t, w.db.Table(table).Order("1, 2").Find(&rows).Error)
		must(w.t, json.NewEncoder(&all).Encode(rows))
	}
	return all.String()
}

// changeOf returns the change of an applied result.
func changeOf(result string) string {
	var r struct{ Change string }
	_ = json.Unmarshal([]byte(result), &r) // an error has none
	return r.Change
}

// change applies a call, and returns the same caller's call that undoes it.
func (w *world) change(line string, texts ...string) (undo string) {
	w.t.Helper()
	user, _, _ := strings.Cut(line, " ")
	return user + ` undo_change {"change":"` + changeOf(w.want(line, append(texts, `"status":"applied"`)...)) + `"}`
}

// plus adds members to the arguments of a call.
func plus(line, members string) string { return strings.TrimSuffix(line, "}") + "," + members + "}" }
