// Package write is the pipeline of a generated tool that changes records.
//
// A call becomes a list of mutations (plan.go), which may have children (children.go) and
// links (links.go, join.go), or take an earlier change back (undo.go). One transaction
// (attempt.go) then locks their records and checks them all (check.go), waits for a person if
// a permit asks for one (approval.go), applies them all and reads them again (apply.go), and
// records the change in the ledger.
package write

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
)

// A Tool is one write of one resource.
type Tool struct {
	Name    string
	Ability resource.Ability
	Source  *query.Source
	Policy  Policy
	// Requires has every permission that a caller needs.
	Requires []string
	Ledger   *Ledger

	spec   *resource.Spec
	action *resource.Action
	// expectable is the spec with every field filterable that expect may name.
	expectable *resource.Spec
	// names has the tool's arguments, and settable and clearable the fields of those two.
	names, settable, clearable []string
	// children has the relations whose records a create may make.
	children []int
}

// Add makes the source's tool for a write, which needs a permission beside
// those of its spec. It fails unless exactly one of the policies is that write's.
func (l *Ledger) Add(source *query.Source, ability resource.Ability, permission string, policies []Policy) error {
	spec := source.Spec
	t := &Tool{
		Name: offer.ToolName(spec, ability), Ability: ability, Source: source, Ledger: l,
		spec: spec, action: offer.Action(spec, ability), expectable: expectable(spec),
		names: offer.Arguments(spec, ability), settable: offer.Settable(spec, ability),
		clearable: offer.Clearable(spec, ability), children: offer.Children(spec, ability),
	}
	for _, name := range slices.Concat(spec.Requires, []string{permission}, spec.WriteRequires) {
		if !slices.Contains(t.Requires, name) {
			t.Requires = append(t.Requires, name)
		}
	}
	if err := errors.Join(t.bind(policies), t.checkFields()); err != nil {
		return fmt.Errorf("%s: %w; run go generate", t.Name, err)
	}
	for _, i := range offer.Links(spec, ability) {
		if source.Model().Relations[i].Through() == nil {
			return fmt.Errorf("%s: GORM sees no join table in %s; run go generate", t.Name, spec.Includes[i].Path)
		}
		l.sources[spec.Includes[i].Target] = source.Included()[i]
	}
	l.tools[t.Name], l.sources[spec.ID()], l.writes = t, source, append(l.writes, t)
	return nil
}

// Write returns one write of the resource with an ID, or nil.
func (l *Ledger) Write(id string, ability resource.Ability) *Tool {
	if i := slices.IndexFunc(l.writes, func(t *Tool) bool { return t.Ability == ability && t.spec.ID() == id }); i >= 0 {
		return l.writes[i]
	}
	return nil
}

// writeOfTable returns the first such write of a table, or nil, and whether it has any at all.
func (l *Ledger) writeOfTable(table string, ability resource.Ability) (_ *Tool, some bool) {
	for _, t := range l.writes {
		if t.Source.Model().Schema.Table == table {
			if some = true; t.Ability == ability {
				return t, true
			}
		}
	}
	return nil, some
}

func expectable(spec *resource.Spec) *resource.Spec {
	own := *spec
	own.Fields = slices.Clone(spec.Fields)
	for i := range own.Fields {
		own.Fields[i].Filterable = offer.Expectable(spec, &spec.Fields[i])
	}
	return &own
}

func (t *Tool) bind(policies []Policy) error {
	policies = slices.DeleteFunc(slices.Clone(policies), func(p Policy) bool { return p.Verb != string(t.Ability) })
	if len(policies) != 1 {
		return fmt.Errorf("it needs one policy, and has %d", len(policies))
	}
	t.Policy = policies[0]
	if t.Policy.Record != t.Source.Type || (t.Policy.Input == nil) != (t.action == nil) {
		return errors.New("its policy is that of another kind of write")
	}
	if t.action == nil {
		return nil
	}
	for _, input := range t.action.Inputs {
		if !fieldAt(reflect.New(t.Policy.Input), input.Path).CanSet() {
			return fmt.Errorf("%s has no field %s", t.Policy.Input, input.Path)
		}
	}
	return nil
}

// checkFields refuses a field that GORM would leave out without a word.
func (t *Tool) checkFields() error {
	model := t.Source.Model()
	for _, name := range t.settable {
		f := model.Stored(model.Index(name))
		if f == nil || t.Ability == resource.Create && !f.Creatable || t.Ability == resource.Update && (!f.Updatable || f.PrimaryKey) {
			return fmt.Errorf("GORM does not %s %s", t.Ability, name)
		}
	}
	return nil
}

// atomic reports whether the write can be rolled back.
func (t *Tool) atomic() bool { return t.action == nil || !t.action.NoTransaction }

// Permitted reports whether the caller may use the tool at all. It reads no record.
func (t *Tool) Permitted(ctx context.Context, caller policy.Caller) (bool, error) {
	_, _, err := t.authorize(t.Ledger.engine.Begin(ctx, caller, core.Limits{}, new(percall.Report)), caller)
	if errors.Is(err, core.ErrForbidden) || errors.Is(err, errElsewhere) {
		return false, nil
	}
	return err == nil, err
}

// authorize runs the resource's policy, and then the write's.
func (t *Tool) authorize(c *query.Call, caller policy.Caller) (*query.Access, Permit, error) {
	if !caller.HasScopes(t.Requires...) {
		return nil, Permit{}, core.ErrForbidden
	}
	access, err := c.Grant(t.Source)
	if err != nil {
		return nil, Permit{}, err
	}
	switch permit, err := t.Policy.Decide(c.Context(), caller); {
	case err != nil:
		return nil, Permit{}, fmt.Errorf("the policy of %s: %w", t.Name, err)
	case permit.Check == nil:
		return nil, Permit{}, core.ErrForbidden
	case access.Elsewhere():
		return nil, Permit{}, errElsewhere
	default:
		return access, permit, nil
	}
}
