package tools_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

// A mutant is one mistake in what one policy gives one persona.
type mutant struct {
	resource, persona, kind string
	// index picks a scope, and field is a restricted one.
	index int
	field string
}

// The kinds of mistake. The second and the last leave the scopes' SQL and the
// check in place, so that only the records can give them away.
const (
	dropWhere     = "drop a Where"
	wrongArgument = "give a Where the other organisation"
	dropThrough   = "drop a Through"
	addReveal     = "add a Reveal"
	allowAll      = "turn a Deny into AllowAll"
	dropCheck     = "drop a check"
	loosenCheck   = "make a check always pass"
)

// mutated are the helpdesk's rules with one mistake.
type mutated struct {
	tools.Rules
	mutant *mutant
}

func mutate[T any](ctx context.Context, m *mutant, id string, caller policy.Caller, decide func(context.Context, policy.Caller) (policy.Grant[T], error)) (policy.Grant[T], error) {
	grant, err := decide(ctx, caller)
	if err != nil || id != m.resource || caller.Subject != personas[m.persona].Subject {
		return grant, err
	}
	decision, check, err := grant.Decide()
	switch m.kind {
	case allowAll: // the denial may be a parent's
		return policy.AllowAll[T](), err
	case dropWhere:
		decision.Scope = slices.Delete(decision.Scope, m.index, m.index+1)
	case wrongArgument:
		scope := decision.Scope[m.index]
		decision.Scope[m.index] = clause.Expr{SQL: scope.SQL, Vars: append([]any{3 - scope.Vars[0].(uint)}, scope.Vars[1:]...)}
	case dropThrough:
		decision.Through = nil
	case addReveal:
		decision.Revealed = append(decision.Revealed, m.field)
	case dropCheck:
		check = nil
	case loosenCheck:
		check = func(*T) bool { return true }
	}
	options := []policy.Option{policy.Reveal(decision.Revealed...)}
	for _, scope := range decision.Scope {
		options = append(options, policy.Where(scope.SQL, scope.Vars...))
	}
	for _, relation := range decision.Through {
		options = append(options, policy.Through(relation))
	}
	if check == nil {
		return policy.AllowAll[T](options...), err
	}
	return policy.AllowIf(check, options...), err
}

func (m mutated) Ticket(ctx context.Context, c policy.Caller) (policy.Grant[models.Ticket], error) {
	return mutate(ctx, m.mutant, "ticket", c, m.Rules.Ticket)
}

func (m mutated) Customer(ctx context.Context, c policy.Caller) (policy.Grant[models.Customer], error) {
	return mutate(ctx, m.mutant, "customer", c, m.Rules.Customer)
}

func (m mutated) Comment(ctx context.Context, c policy.Caller) (policy.Grant[models.Comment], error) {
	return mutate(ctx, m.mutant, "comment", c, m.Rules.Comment)
}

func (m mutated) User(ctx context.Context, c policy.Caller) (policy.Grant[models.User], error) {
	return mutate(ctx, m.mutant, "user", c, m.Rules.User)
}

func (m mutated) Tag(ctx context.Context, c policy.Caller) (policy.Grant[models.Tag], error) {
	return mutate(ctx, m.mutant, "tag", c, m.Rules.Tag)
}

func (m mutated) Article(ctx context.Context, c policy.Caller) (policy.Grant[models.Article], error) {
	return mutate(ctx, m.mutant, "v1__article", c, m.Rules.Article)
}

func (m mutated) ArticleV2(ctx context.Context, c policy.Caller) (policy.Grant[models.Article], error) {
	return mutate(ctx, m.mutant, "v2__article", c, m.Rules.ArticleV2)
}

// mutants returns every mistake that the grants of a resource have room for.
func mutants(spec *resource.Spec, r accessfile.Resource) (all []mutant) {
	add := func(persona, kind string, index int, field string) {
		all = append(all, mutant{spec.ID(), persona, kind, index, field})
	}
	for _, persona := range r.Forbidden {
		add(persona, allowAll, 0, "")
	}
	for persona, grant := range r.Grants {
		for i, scope := range grant.Scopes {
			if strings.HasPrefix(scope, "through ") {
				add(persona, dropThrough, i, "")
				continue
			}
			add(persona, dropWhere, i, "")
			add(persona, wrongArgument, i, "")
		}
		if grant.Check {
			add(persona, dropCheck, 0, "")
			add(persona, loosenCheck, 0, "")
		}
		for _, f := range spec.Fields {
			if f.Restricted && !slices.Contains(grant.Revealed, f.Name) {
				add(persona, addReveal, 0, f.Name)
			}
		}
	}
	return all
}

// A recorder keeps a test's failure in place of reporting it.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, args ...any) { r.failure += fmt.Sprintf(format, args...) }

// TestSnapshotCatchesEveryMutant asks more than a failure of each mutant: it must
// name a record or a field that the persona now sees.
func TestSnapshotCatchesEveryMutant(t *testing.T) {
	t.Setenv(accessfile.UpdateVariable, "")
	data, err := os.ReadFile(accessfile.Name)
	if err != nil {
		t.Fatal(err)
	}
	committed, err := accessfile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	db, current := fixtures(t), &mutant{}
	all := open(t, db, mutated{tools.Rules{DB: db}, current})
	if accesstest.Snapshot(t, all, personas); t.Failed() {
		t.Fatal("the snapshot fails with no mutant")
	}
	specs := map[string]*resource.Spec{}
	for _, tool := range all {
		if tool.Resource != nil {
			specs[tool.Resource.ID()] = tool.Resource
		}
	}
	reads := slices.DeleteFunc(all, func(tool runtime.Tool) bool { return !tool.ReadOnly })
	caught, total := map[string]int{}, 0
	for id, r := range committed.Resources {
		for _, *current = range mutants(specs[id], r) {
			result := &recorder{TB: t}
			accesstest.Snapshot(result, reads, personas)
			if total++; strings.Contains(result.failure, "\t"+current.persona+" now sees ") {
				caught[current.kind]++
			} else {
				t.Errorf("%+v gives %q", *current, result.failure)
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(caught)) {
		t.Logf("%s: %d caught", kind, caught[kind])
	}
	wantInManual(t, fmt.Sprintf("all %d in the read policies", total))
}

func wantInManual(t *testing.T, figure string) {
	if page, err := os.ReadFile("../../../docs/evidence.md"); err != nil || !strings.Contains(string(page), figure) {
		t.Errorf("docs/evidence.md should say %q (%v)", figure, err)
	}
}
