package write_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// A world is a seeded database with its tools.
type world struct {
	t     testing.TB
	db    *gorm.DB
	tools []runtime.Tool
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorld(t testing.TB, db *gorm.DB) *world {
	t.Helper()
	must(t, desk.Seed(db))
	return (&world{t: t, db: db}).with(desk.Rules{})
}

// with returns the same database under other rules or options.
func (w *world) with(rules desk.Rules, options ...runtime.Option) *world {
	w.t.Helper()
	log := slog.New(slog.NewTextHandler(w.t.Output(), nil))
	tools, err := desk.Tools(w.db, rules, append(options, runtime.WithCreateTables(), runtime.WithLogger(log))...)
	must(w.t, err)
	return &world{w.t, w.db, tools}
}

// everywhere runs the test on each kind of database.
func everywhere(t *testing.T, test func(*testing.T, *world)) { inEvery(t, newWorld, test) }

// inEvery connects only once a test has its turn, or those that wait would use up the server's connections.
func inEvery(t *testing.T, seed func(testing.TB, *gorm.DB) *world, test func(*testing.T, *world)) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, seed(t, engine.Open(t)))
		})
	}
}

func (w *world) tool(name string) runtime.Tool {
	return w.tools[slices.IndexFunc(w.tools, func(t runtime.Tool) bool { return t.Name == name })]
}

// try returns a call's result, or "error: " and its message.
func (w *world) try(ctx context.Context, caller policy.Caller, tool, args string) string {
	result, err := w.tool(tool).Call(ctx, caller, json.RawMessage(args))
	if err != nil {
		return "error: " + err.Error()
	} else if !json.Valid(result) {
		w.t.Errorf("%s %s gave no JSON: %s", tool, args, result)
	}
	return string(result)
}

// call makes a call that is written "bob tool {…}".
func (w *world) call(line string) string {
	parts := strings.SplitN(line, " ", 3)
	return w.try(w.t.Context(), desk.Caller(parts[0]), parts[1], parts[2])
}

// want fails unless the call's answer has each text, and lacks each that follows a "!".
func (w *world) want(line string, texts ...string) string {
	w.t.Helper()
	got := w.call(line)
	has(w.t, line, got, texts...)
	return got
}

func has(t testing.TB, what, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if unwanted, not := strings.CutPrefix(text, "!"); strings.Contains(got, unwanted) == not {
			t.Errorf("%s\n got %s\nwant %s", what, got, text)
		}
	}
}

// inert is want for a call that must leave every table as it was.
func (w *world) inert(line string, texts ...string) {
	w.t.Helper()
	before := w.dump()
	if w.want(line, texts...); w.dump() != before {
		w.t.Errorf("%s changed the database:\n%s\n%s", line, before, w.dump())
	}
}

func (w *world) dump() string {
	var all strings.Builder
	for _, table := range []string{"projects", "tasks", "gadgets", "traces", "seats", "pages", "agentkit_changes", "agentkit_change_records"} {
		var rows []map[string]any
		must(w.t, w.db.Table(table).Order("1, 2").Find(&rows).Error)
		must(w.t, json.NewEncoder(&all).Encode(rows))
	}
	return all.String()
}

// sql fails unless the query's one column has these values.
func (w *world) sql(query string, want ...any) {
	w.t.Helper()
	var got []string
	must(w.t, w.db.Raw(query).Scan(&got).Error)
	if !slices.EqualFunc(got, want, func(text string, v any) bool { return text == fmt.Sprint(v) }) {
		w.t.Errorf("%s gives %v, want %v", query, got, want)
	}
}

func (w *world) changes() *runtime.Changes { return runtime.ChangesOf(w.tools) }

// newest returns the last change that the viewer reaches.
func (w *world) newest(viewer policy.Caller) runtime.Change {
	w.t.Helper()
	list, err := w.changes().List(w.t.Context(), viewer, runtime.ChangeQuery{Limit: 1})
	if err != nil || len(list) == 0 {
		w.t.Fatalf("no change is listed: %v", err)
	}
	return list[0]
}

func (w *world) decide(subject string, approve bool) {
	w.t.Helper()
	viewer := desk.Caller(subject)
	must(w.t, w.changes().Decide(w.t.Context(), viewer, w.newest(viewer).ID, runtime.Verdict{Approve: approve}))
}
