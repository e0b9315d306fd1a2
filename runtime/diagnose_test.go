package runtime_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/scalar"
	"github.com/agentkit/agentkit/runtime/sqltools"
)

// finding returns the first finding that says something, or nil.
func finding(findings []inspect.Finding, says string) *inspect.Finding {
	if i := slices.IndexFunc(findings, func(f inspect.Finding) bool { return strings.Contains(f.Message, says) }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func (k *kit) diagnose() []inspect.Finding { return inspect.Diagnose(k.Context(), k.tools) }

func TestDiagnose(t *testing.T) {
	each(t, func(k *kit) {
		k.play("", scenario{"settings", diagnosesSettings}, scenario{"indexes", diagnosesIndexes}, scenario{"tables", diagnosesTables})
	})
}

func diagnosesSettings(k *kit) {
	findings := k.diagnose()
	if finding(findings, "cursor key is random") == nil || finding(findings, "set AGENTKIT_CURSOR_KEYS") == nil || (finding(findings, "pool has no limit") == nil) != (k.db.Name() == "sqlite") {
		k.Errorf("got %v", findings)
	}
	pool, err := k.db.DB()
	must(k, err)
	pool.SetMaxOpenConns(1)
	for _, f := range k.with(runtime.WithCursorKeys(make([]byte, 32))).diagnose() {
		if f.Resource == "" || f.Fatal {
			k.Errorf("still found %+v", f)
		}
	}
}

func diagnosesIndexes(k *kit) {
	k.exec("CREATE INDEX scoped ON items (org_id, big)")
	k.dropFullText()
	findings := k.diagnose()
	for _, says := range []string{
		"items.title, so a call that sorts", "items.due_at, so a call that sorts", "items.code, so a call that filters", "odds.group, so a call that filters",
		"parts.item_id, so a call that includes parts", "item_tags.item_id, so a call that includes tags", "full-text index of items is gone",
	} {
		if f := finding(findings, says); f == nil || f.Statements == nil {
			k.Errorf("%s: found %+v", says, f)
		}
	}
	for _, served := range []string{"items.id,", "items.big,", "items.note,", "people.badge,"} {
		if f := finding(findings, served); f != nil {
			k.Errorf("found %+v", f)
		}
	}
	for _, f := range findings {
		for _, statement := range f.Statements {
			k.exec(statement)
		}
	}
	var left []string
	for _, f := range k.diagnose() {
		if column, _, _ := strings.Cut(strings.TrimPrefix(f.Message, "no index serves "), ","); f.Resource != "" {
			left = append(left, column)
		}
		if f.Statements != nil || f.Resource != "" && !strings.Contains(f.Message, "its type allows none") {
			k.Errorf("after its statements, found %+v", f)
		}
	}
	if want := map[string]string{"postgres": "odds.mood", "mysql": "people.name odds.user odds.mood slots.text"}[k.db.Name()]; strings.Join(left, " ") != want {
		k.Errorf("no index can serve %v; want %s", left, want)
	}
}

func diagnosesTables(k *kit) {
	k.exec("ALTER TABLE wages DROP COLUMN private")
	k.exec("DROP TABLE gadgets")
	k = k.with()
	findings := k.diagnose()
	for says, resource := range map[string]string{"wages lacks the model's columns private": "wage", "gadgets cannot be read": "gadget"} {
		if f := finding(findings, says); f == nil || !f.Fatal || f.Resource != resource {
			k.Errorf("%s: found %+v", says, f)
		}
	}
	k.fails(Checked, "list_wages", `{}`, "internal error")
	// A migration mends it without a restart.
	must(k, k.db.Migrator().AddColumn(&Wage{}, "Private"))
	if f := finding(k.diagnose(), "wages"); f != nil {
		k.Errorf("found %+v", f)
	}
	k.ids(Checked, "list_wages", `{}`, "")
}

func TestDiagnoseLooksInItsOwnSchema(t *testing.T) {
	t.Parallel()
	mine, other := newKit(t, testdb.Postgres.Open(t)), newKit(t, testdb.Postgres.Open(t))
	other.exec("CREATE INDEX ON items (score)")
	if finding(mine.diagnose(), "items.score") == nil || finding(other.diagnose(), "items.score") != nil {
		t.Error("an index was credited to the wrong schema")
	}
}

// SQLite compares times through an expression, which an index must repeat exactly.
func TestTheSuggestedIndexServesTimesOnSQLite(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create(newDice(2).items(50))
	k.exec("DROP INDEX idx_items_deleted_at")
	k.exec(strings.Replace(finding(k.diagnose(), "items.due_at").Statements[0], "` (", "` (org_id, ", 1))
	if f := finding(k.diagnose(), "items.due_at"); f != nil {
		t.Errorf("with the scope's column in front, found %+v", f)
	}
	const args = `{"sort":["-due_at"],"limit":2}`
	report := &percall.Report{Explain: true}
	_, err := k.tool("list_items").Call(percall.WithReport(t.Context(), report), Trusted, []byte(withCursor(args, k.list(Trusted, "list_items", args).NextCursor)))
	must(t, err)
	var steps []struct{ Detail string }
	must(t, k.db.Raw("EXPLAIN QUERY PLAN "+report.Statements[0]).Scan(&steps).Error)
	if plan := fmt.Sprint(steps); !strings.Contains(plan, "USING INDEX items_idx") || !strings.Contains(plan, "<expr><?") || strings.Contains(plan, "TEMP B-TREE") {
		t.Errorf("the plan is %s", plan)
	}
}

func TestDiagnoseAsLooksWhereAPolicyPoints(t *testing.T) {
	t.Parallel()
	second := testdb.SQLite.Open(t)
	must(t, second.Exec("CREATE TABLE things (id integer PRIMARY KEY, v text)").Error)
	tools, err := runtime.Build(testdb.SQLite.Open(t), second, []runtime.Binding[*gorm.DB]{runtime.Bind(things(stringField, scalar.String[string]),
		func(db *gorm.DB, _ context.Context, caller policy.Caller) (policy.Grant[Thing[string]], error) {
			if caller.Subject != "ann" {
				return policy.Grant[Thing[string]]{}, nil
			}
			return policy.AllowAll[Thing[string]](policy.On(db)), nil
		})})
	must(t, err)
	if f := finding(inspect.Diagnose(t.Context(), tools), "--as"); f == nil || !f.Fatal {
		t.Errorf("without a caller, found %+v", f)
	}
	findings := inspect.DiagnoseAs(t.Context(), tools, policy.Caller{Subject: "ann"})
	if finding(findings, "no index serves things.v") == nil || slices.ContainsFunc(findings, func(f inspect.Finding) bool { return f.Fatal }) {
		t.Errorf("as ann, found %+v", findings)
	}
	if f := finding(inspect.DiagnoseAs(t.Context(), tools, policy.Caller{Subject: "bob"}), "not checked"); f == nil || f.Fatal {
		t.Errorf("as bob, found %+v", f)
	}
}

func TestDiagnoseChecksAResourceThatOnlySQLReaches(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.Exec("CREATE TABLE things (id integer PRIMARY KEY, v text)").Error)
	tools, err := runtime.Build(db, db, []runtime.Binding[*gorm.DB]{runtime.Bind(AsTable(things(stringField, scalar.String[string])),
		func(*gorm.DB, context.Context, policy.Caller) (policy.Grant[Thing[string]], error) {
			return policy.AllowAll[Thing[string]](), nil
		})}, sqltools.With("", nil)...)
	must(t, err)
	must(t, db.Exec("ALTER TABLE things DROP COLUMN v").Error)
	sql := slices.DeleteFunc(tools, func(tool runtime.Tool) bool { return tool.Tables == nil })
	if f := finding(inspect.Diagnose(t.Context(), sql), "lacks the model's columns v"); f == nil || !f.Fatal {
		t.Errorf("found %+v", f)
	}
}
