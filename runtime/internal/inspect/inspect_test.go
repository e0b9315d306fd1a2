package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// open returns the resource behind a tool, on a database that has people and items.
func open(t *testing.T, db *gorm.DB, policies Policies, tool string) *inspect.Resource {
	t.Helper()
	db.DisableForeignKeyConstraintWhenMigrating = true
	if !db.Migrator().HasTable(&Item{}) {
		must(t, db.Migrator().CreateTable(&Person{}, &Item{}))
	}
	tools, err := Tools(db, policies, runtime.WithCreateIndexes())
	must(t, err)
	return inspect.Resources(slices.DeleteFunc(tools, func(t runtime.Tool) bool { return t.Name != tool }))[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type byValue struct{ Policies }

func (byValue) Person(context.Context, policy.Caller) (policy.Grant[Person], error) {
	return policy.Deny[Person](), nil
}

type byPointer struct{ Policies }

func (*byPointer) Person(context.Context, policy.Caller) (policy.Grant[Person], error) {
	return policy.AllowAll[Person](), nil
}

func TestPolicyIsTheApplicationsMethod(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	for _, c := range []struct {
		policies Policies
		want     string
	}{
		{Rules, "enginetest.rules.Person"},
		{&struct{ Policies }{Rules}, "enginetest.rules.Person"},
		{byValue{Rules}, "inspect_test.byValue.Person"},
		{&byValue{Rules}, "inspect_test.byValue.Person"},
		{struct{ *byPointer }{&byPointer{Rules}}, "inspect_test.byPointer.Person"},
	} {
		m := open(t, db, c.policies, "get_person").Policy()
		// Under -trimpath, a file is named by its import path.
		if rest, trimmed := strings.CutPrefix(m.File, "github.com/agentkit/agentkit/runtime/internal/"); trimmed {
			m.File = "../" + rest
		}
		source, err := os.ReadFile(m.File)
		if m.Name != c.want || err != nil {
			t.Fatalf("the policy of %T is %+v, %v", c.policies, m, err)
		}
		// A method with no prologue starts at its first statement.
		if lines := strings.Split(string(source), "\n"); !strings.Contains(lines[m.Line-2]+lines[m.Line-1], ") Person(") {
			t.Errorf("%+v is at %q", m, lines[m.Line-1])
		}
	}
}

func TestGrant(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	people, items := open(t, db, Rules, "get_person"), open(t, db, Rules, "get_item")
	hidden, _ := people.HiddenColumns(nil)
	if got := fmt.Sprint(people.Table(), hidden); got != "people[id org_id refused marker boss_id]" {
		t.Errorf("hidden are %s", got)
	}
	if inspect.Resources([]runtime.Tool{{Name: "mine"}}) != nil {
		t.Error("a hand-written tool has a resource")
	}
	for _, c := range []struct {
		resource *inspect.Resource
		caller   policy.Caller
		want     string
	}{
		{people, Checked, "true [] [org_id = ?] true [] false <nil>"},
		{people, policy.Caller{Subject: "x"}, "false [people] [] false [] false <nil>"},
		{items, Granted(policy.AllowAll[Item](policy.Reveal("salary"), policy.On(db))), "true [] [] false [salary] true <nil>"},
		{items, Granted(policy.AllowIf[Item](nil)), "false [] [] false [] false the policy of item: policy.AllowIf: the check is nil"},
	} {
		g, err := c.resource.Grant(t.Context(), c.caller)
		if got := fmt.Sprintln(g.Allowed, g.Lacks, g.Scopes, g.Check, g.Revealed, g.On, err); got != c.want+"\n" {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		people := open(t, db, Rules, "get_person")
		must(t, db.Create([]Person{{Login: "a", Guard: Guard{OrgID: 1}}, {Login: "b", Guard: Guard{OrgID: 1, Refused: true}}, {Login: "c", Guard: Guard{OrgID: 2}}}).Error)
		for login, want := range map[string]inspect.Verdict{"a": inspect.Visible, "b": inspect.Withheld, "c": inspect.OutOfScope, "d": inspect.Missing} {
			if got, err := people.Verdict(t.Context(), Checked, []byte(`{"login":"`+login+`"}`)); got != want || err != nil {
				t.Errorf("%s is %v, %v; want %v", login, got, err, want)
			}
		}
		if got, err := people.Verdict(t.Context(), Granted(policy.Deny[Person]()), []byte(`{"login":"a"}`)); got != inspect.Forbidden {
			t.Errorf("under a denial, got %v, %v", got, err)
		}
		if _, err := people.Verdict(t.Context(), Checked, []byte(`{"id":1}`)); !errors.As(err, new(runtime.ArgumentError)) {
			t.Errorf("a bad key gives %v", err)
		}
	})
}
