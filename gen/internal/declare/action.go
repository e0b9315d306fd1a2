package declare

import (
	"cmp"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

// An Action is a listed struct whose fields are the inputs of a write.
type Action struct {
	Type *types.TypeName
	Spec resource.Action

	// inputs has the struct's declarations, which are read as a model's are.
	inputs *Resource
	// verb is the type's name, without the resource's if it ends in that.
	verb string
}

var inputOptions = []string{"name", "description", "values", "as"}

// openAction returns the entry's action, or reports a mistake and returns nil.
func openAction(e config.Entry, obj *types.TypeName, p *load.Program, found *diag.List) *Action {
	if !p.IsHome(obj) {
		found.Errorf(e.Pos, "move it to the package of this "+config.File, "the action %s is declared in another package", e.Type)
		return nil
	}
	if _, isStruct := obj.Type().Underlying().(*types.Struct); !isStruct || obj.IsAlias() {
		found.Errorf(p.Position(obj), "write type "+e.Type+" struct{…}, with a field for each input", "the action %s is not a struct of its own", e.Type)
		return nil
	}
	m := Model(obj, p, found)
	if m == nil {
		return nil
	}
	inputs := newResource(obj, m, p, found)
	inputs.read()
	for _, f := range inputs.all {
		inputs.addInput(f)
	}
	transaction := inputs.options.text("transaction", "true")
	if transaction != "true" && transaction != "false" {
		found.Errorf(inputs.options["transaction"].Items[0].Pos, "write transaction=false, or leave it out", "transaction cannot be %q", transaction)
	}
	return &Action{Type: obj, inputs: inputs, Spec: resource.Action{
		Description:   cmp.Or(inputs.Spec.Description, p.Declarations(obj).Summaries[e.Type]),
		NoTransaction: transaction == "false",
		Inputs:        inputs.Spec.Fields,
	}}
}

func (r *Resource) addInput(f *Field) {
	if !f.Var.Exported() && len(f.options) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(f.options)) {
		if !slices.Contains(inputOptions, name) {
			r.found.Errorf(f.options[name].Pos, "an input takes name=, description=, values= and as=, and is required unless it is a pointer", "%s has no meaning on an action's input", name)
			delete(f.options, name)
		}
	}
	pos := r.program.Position(f.Var)
	if f.Read = f.Scalar; f.Read == nil || f.Parent != nil && len(f.Read.Guards) > 0 {
		r.found.Errorf(pos, "give it an exported name and a scalar type, or a pointer to one", "%s.%s cannot be an input", r.Type.Name(), f.Path)
		return
	}
	f.options["expose"] = flag("expose", pos)
	input := resource.Field{Name: f.name, Path: f.Path}
	r.describe(f, &input)
	input.Encoded = false // nothing stores an input
	r.Fields, r.Spec.Fields = append(r.Fields, f), append(r.Spec.Fields, input)
}

// attach gives the action to the resource that on= names.
func (l *linker) attach(a *Action) {
	o := a.inputs.options
	if !o.has("on") {
		l.found.Errorf(a.inputs.pos, "name the listed type that it changes, as in //agentkit:action on=Ticket", "the action %s needs on=", a.Type.Name())
		return
	}
	r := l.named(o.text("on", ""), o["on"].Items[0])
	if r == nil {
		return
	}
	a.verb = cmp.Or(strings.TrimSuffix(a.Type.Name(), r.Type.Name()), a.Type.Name())
	a.Spec.Name = o.text("name", model.Snake(a.verb))
	r.Actions, r.Spec.Actions = append(r.Actions, a), append(r.Spec.Actions, a.Spec)
}
