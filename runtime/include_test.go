package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// related returns one relation of each item, a line each.
func (k *kit) related(caller policy.Caller, name string) string {
	k.Helper()
	var lines []string
	for _, row := range k.all(caller, "list_items", `{"fields":"id","include":"`+name+`"}`).Rows {
		var nested listing
		if must(k, json.Unmarshal(row[name], &nested)); nested.Rows == nil {
			lines = append(lines, string(row[name]))
		} else {
			lines = append(lines, fmt.Sprintf("[%s] denied %s, truncated %v", nested.column("id"), quote(nested.Denied), nested.Truncated))
		}
	}
	return strings.Join(lines, "\n")
}

func (k *kit) wantRelated(caller policy.Caller, name string, want ...string) {
	k.Helper()
	if got := k.related(caller, name); got != strings.Join(want, "\n") {
		k.Errorf("%s for %s:\n%s\nwant\n%s", name, caller.Subject, got, strings.Join(want, "\n"))
	}
}

func TestToOneIncludesPassTheTargetsPolicy(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Person{{Guard: ours, Login: "ann", BossID: new(uint(2))}, {Guard: refused, Login: "bo", BossID: new(uint(1))}, {Guard: theirs, Login: "cy"}})
		k.create([]Item{{Guard: ours, OwnerID: new(uint(1))}, {Guard: ours, OwnerID: new(uint(2))}, {Guard: ours, OwnerID: new(uint(3))}, {Guard: ours, OwnerID: new(uint(9))}, {Guard: ours}})
		const ann, bo = `{"login":"ann","name":"","badge":null}`, `{"login":"bo","name":"","badge":null}`
		k.wantRelated(Checked, "owner", ann, "null", "null", "null", "null")
		k.wantRelated(Trusted, "owner", ann, bo, "null", "null", "null")
		k.want(Trusted, "get_person", `{"login":"bo","include":"boss"}`, `{"row":{"login":"bo","name":"","badge":null,"boss":`+ann+`}}`)

		// A has-one is the first visible of its records, however many are refused before it.
		k.create(slices.Repeat([]Label{{Guard: refused, HolderID: 1, HolderType: "items", Text: "refused"}}, 12))
		k.create([]Label{
			{Guard: ours, HolderID: 1, HolderType: "items", Text: "one"}, {Guard: ours, HolderID: 2, HolderType: "people", Text: "a person's"},
			{Guard: theirs, HolderID: 3, HolderType: "items", Text: "theirs"}, {Guard: ours, HolderID: 4, HolderType: "items", Text: "four"},
		})
		k.wantRelated(Checked, "label", `{"text":"one"}`, "null", "null", `{"text":"four"}`, "null")
	})
}

func TestToManyIncludesAreListsOfTheTarget(t *testing.T) {
	each(t, func(k *kit) {
		part := func(g Guard, rank int) Part { return Part{Guard: g, Rank: &rank} }
		k.create([]Item{
			{Guard: ours, Parts: []Part{part(ours, 1), part(refused, 9), part(ours, 5), part(theirs, 7), {Guard: ours}, part(ours, 8)}},
			{Guard: ours, Parts: []Part{part(ours, 1), part(ours, 2), part(ours, 3), part(ours, 4)}},
			{Guard: ours},
		})
		must(k, k.db.Delete(&Part{}, 6).Error)
		k.wantRelated(Checked, "parts", "[3 1 5] denied null, truncated false", "[10 9 8] denied null, truncated true", "[] denied null, truncated false")

		k.create([]Tag{{Guard: refused}, {Guard: ours}, {Guard: theirs}, {Guard: ours}, {Guard: ours}})
		k.exec("INSERT INTO item_tags VALUES (1, 1), (1, 2), (1, 2), (1, 3), (1, 4), (2, 5), (2, 4), (2, 2)")
		k.wantRelated(Checked, "tags", "[2 4] denied 1, truncated false", "[2 4] denied 0, truncated true", "[] denied 0, truncated false")
		k.wantRelated(Trusted, "tags", "[1 2] denied 0, truncated true", "[2 4] denied 0, truncated true", "[] denied 0, truncated false")
	})
}

func TestIncludesCostQueriesPerRelation(t *testing.T) {
	each(t, func(k *kit) {
		for i := range 20 {
			k.create([]Item{{Guard: ours, Owner: &Person{Guard: ours, Login: fmt.Sprint(i)}, Label: &Label{Guard: ours}, Parts: []Part{{Guard: ours}, {Guard: ours}}, Tags: []Tag{{Guard: ours}}}})
		}
		n := k.queries()
		const args = `{"fields":"id","include":["owner","label","parts","tags"]}`
		k.call(Checked, "list_items", args)
		*n = 0
		got := k.call(Checked, "list_items", args)
		if *n != 5 || strings.Count(got, `"login"`) != 20 || strings.Count(got, `"rank"`) != 40 {
			k.Errorf("%d queries gave %s", *n, got)
		}
	})
}

func TestAForbiddenIncludeIsRefusedBeforeAnyQuery(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Status: "open", Owner: &Person{Guard: ours, Login: "ann"}}})
	n := k.queries()
	k.fails(policy.Caller{Subject: "unscoped"}, "list_items", `{"include":"owner"}`, "may not include owner")
	k.fails(Granted(policy.Deny[Part]()), "get_item", `{"id":1,"include":"parts"}`, "may not include parts")
	// The related record would give the restricted owner_id away, from either end.
	k.fails(Checked, "list_quiets", `{"include":"owner"}`, "may not include owner")
	k.fails(Checked, "list_people", `{"include":"items"}`, "may not include items")
	broken := With(func(context.Context) (policy.Grant[Tag], error) { return policy.AllowAll[Tag](), errors.New("broken") })
	k.failsInside(broken, "list_items", `{"include":"tags"}`, "broken")
	if *n != 0 {
		t.Errorf("%d queries ran", *n)
	}

	revealed := Granted(policy.AllowIf(func(*Quiet) bool { return true }, policy.Reveal("owner_id")))
	got := k.call(revealed, "list_people", `{"include":"items"}`)
	if !strings.Contains(got, `"owner_id":1}],"truncated":false,"note":"Records that you may not view are left out uncounted."}`) || strings.Contains(got, "title") {
		t.Errorf("the view's own allowlist and mode do not apply: %s", got)
	}
}

func TestAPolicyRunsOncePerCall(t *testing.T) {
	t.Parallel()
	k, runs := embedded(t), 0
	k.create([]Person{{Login: "ann"}, {Login: "bo", BossID: new(uint(1))}})
	k.call(With(func(context.Context) (policy.Grant[Person], error) {
		runs++
		return policy.AllowAll[Person](), nil
	}), "list_people", `{"include":"boss"}`)
	if runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
}

func TestIncludesShareTheScanBudget(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Item{{Guard: ours, Parts: slices.Repeat([]Part{{Guard: refused}}, 200)}, {Guard: ours, Parts: []Part{{Guard: ours}}}})
		if got := k.related(Checked, "parts"); !strings.HasSuffix(got, ", truncated true\n[201] denied null, truncated false") {
			k.Errorf("one item's refused parts crowd out another's:\n%s", got)
		}
		if got := k.call(Checked, "get_item", `{"id":1,"include":"parts"}`); !strings.Contains(got, "scan budget ran out") || !strings.Contains(k.log.String(), "spent its scan budget") {
			k.Errorf("got %s, and logged %s", got, k.log)
		}
	}, runtime.WithLimits(runtime.Limits{ScanBudget: 10}))
}

func TestPoliciesShareWhatTheyLoadOnce(t *testing.T) {
	t.Parallel()
	k, loads := embedded(t), 0
	user := func(ctx context.Context) error {
		_, err := policy.Once(ctx, func() (Person, error) { loads++; return Person{}, nil })
		return err
	}
	caller := With(func(ctx context.Context) (policy.Grant[Item], error) {
		return policy.AllowAll[Item](), errors.Join(user(ctx), user(ctx))
	})
	for want := 1; want <= 2; want++ {
		if k.call(caller, "list_items", `{}`); loads != want {
			t.Errorf("%d calls loaded the user %d times", want, loads)
		}
	}
	// An item's policy runs here as that of a part's relation.
	if k.call(caller, "list_parts", `{"include":"item","filter":{"item":{"done":true}}}`); loads != 3 {
		t.Errorf("three calls loaded the user %d times", loads)
	}
}

func TestSchemasDoNotNameFieldsBehindAPermission(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	for _, name := range []string{"get_item", "list_items", "search_items", "aggregate_items"} {
		tool := k.tool(name)
		if text := tool.Description + string(tool.InputSchema) + string(tool.OutputSchema); strings.Contains(text, "badge") || strings.Contains(text, "login") {
			t.Errorf("%s names a person's fields: %s", name, text)
		}
	}
	for _, call := range []string{
		`list_items {"filter":{"owner":{"badg":1}}}`, `list_items {"filter":{"owner.badg":1}}`, `list_items {"filter":{"owner":7}}`,
		`list_items {"fields":"owner.badg"}`, `aggregate_items {"group_by":"owner.badg"}`, `list_items {"filter":{"owner":{"badge":1}}}`,
	} {
		tool, args, _ := strings.Cut(call, " ")
		if err := k.failure(policy.Caller{Subject: "plain"}, tool, args, "may not include owner"); !errors.Is(err, runtime.ErrForbidden) {
			t.Errorf("%s is not forbidden: %v", call, err)
		}
	}
}

func TestAReportHasTheTrueCounts(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Parts: []Part{{Guard: ours}, {Guard: refused}}}, {Guard: refused}, {Guard: theirs}})
	for call, want := range map[string]string{
		`list_items {"sort":"title","include":"parts"}`: "2 returned, 2 refused, missed false [item id=2 part id=2]",
		`get_item {"id":2}`:                             "0 returned, 1 refused, missed true [item id=2]",
		`get_item {"id":3}`:                             "0 returned, 0 refused, missed true []",
	} {
		tool, args, _ := strings.Cut(call, " ")
		r := &percall.Report{Explain: true}
		_, err := k.tool(tool).Call(percall.WithReport(t.Context(), r), Checked, json.RawMessage(args))
		must(t, err)
		if got := fmt.Sprintf("%d returned, %d refused, missed %v %v", r.Returned, r.Refused, r.Missed, r.RefusedKeys); got != want || !strings.Contains(r.Statements[0], "org_id = 1") {
			t.Errorf("%s: %s; want %s\n%s", call, got, want, r.Statements)
		}
	}
}
