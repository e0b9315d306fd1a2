// Package declare turns the declarations of the listed types into checked specs.
package declare

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A Resource is one listed type with what it exposes.
type Resource struct {
	// Type is the listed name: the model itself, or a view's alias. Its policy
	// method has the same name.
	Type  *types.TypeName
	Model *model.Model
	Spec  resource.Spec
	// Fields has the Go side of each of Spec.Fields, in the same order.
	Fields []*Field
	// Actions has the Go side of each of Spec.Actions, in the same order.
	Actions []*Action

	program *load.Program
	found   *diag.List
	// all has every field of the model, and derived those that directives add.
	// Exposed has those of either that are declared so, in order.
	all, derived, exposed []*Field
	// relations has the relation directives.
	relations []grammar.Directive
	written   []written
	pos       token.Position
	options   options
	// linking has the fields that included relations go through, at either end, and
	// checkedKeys those of them whose target a write must be able to see.
	linking, checkedKeys []*model.Field
	// declaredKeys has the keys of the declared to-one relations, each with its relation's name.
	declaredKeys map[*model.Field]string
	// referredBy has the keys of declared to-many relations that lead here, each with the
	// field that it refers to.
	referredBy map[*model.Field]*model.Field
	// incomplete says that a mistake left something out of Spec.
	incomplete bool
}

// A Field is a model's field, or a derived one, with what is declared of it.
type Field struct {
	// Field has only a Path, which is the name, if the field is derived.
	*model.Field
	// Read is how generated code reads the field. It has no Reader if the database
	// gives the value.
	Read *model.Scalar
	// Sources has the model's fields whose columns the value comes from.
	Sources []*model.Field

	derived bool
	name    string
	options options
}

// warnf points out what may be a mistake in the field, unless its declaration says quiet.
func (f *Field) warnf(found *diag.List, pos token.Position, fix, format string, args ...any) {
	if !f.options.has("quiet") {
		found.Warnf(pos, fix+"; to silence this, write //agentkit:field "+f.Path+" quiet", format, args...)
	}
}

// Resources returns the resources that the config lists, in its order. Mistakes
// go to found, and the result is fit to emit only if there are none.
func Resources(c *config.Config, p *load.Program, found *diag.List) []*Resource {
	var resources []*Resource
	var actions []*Action
	listed, seen := map[string]*Resource{}, map[*types.TypeName]bool{}
	for _, e := range c.Expose {
		obj := p.Lookup(e)
		switch {
		case obj == nil:
			listed[e.Type] = nil
		case seen[obj]:
			found.Errorf(e.Pos, "remove one", "%s is listed twice", e.Type)
		case p.Declarations(obj).IsAction(e.Type):
			if a := openAction(e, obj, p, found); a != nil {
				actions = append(actions, a)
			}
		case listed[e.Type] != nil:
			found.Errorf(e.Pos, "list a view of one under another name: type Other"+e.Type+" = "+model.ShortName(obj.Type()),
				"two listed types are named %s, and each needs a policy method of its own", e.Type)
		default:
			if listed[e.Type] = open(e, obj, p, found); listed[e.Type] != nil {
				resources = append(resources, listed[e.Type])
			}
		}
		seen[obj] = true
	}
	for _, r := range resources {
		r.build(c.MaxResults)
	}
	link(resources, actions, listed, found)
	for _, r := range resources {
		r.check()
	}
	return resources
}

// open returns the entry's resource, not yet built, or nil if there can be none.
func open(e config.Entry, obj *types.TypeName, p *load.Program, found *diag.List) *Resource {
	if reason, fix := p.Unreachable(obj); reason != "" {
		found.Errorf(e.Pos, fix, "%s %s", e.Type, reason)
		return nil
	}
	m := Model(obj, p, found)
	if m == nil {
		return nil
	}
	file := p.Declarations(obj)
	if file.Defined[e.Type] && !m.HasMethod("TableName") {
		found.Errorf(p.Position(obj), "a view is an alias: write type "+e.Type+" = …", "%s is a new type, so GORM would give it another table and none of the model's hooks", e.Type)
		return nil
	}
	if !file.IsResource(e.Type) {
		if !explained(*found, p.Position(obj)) {
			found.Errorf(p.Position(obj), "write //agentkit:resource fields=… above it, or list a view of it", "%s is listed in %s, but is not declared as a resource", e.Type, config.File)
		}
		return nil
	}
	return newResource(obj, m, p, found)
}

func newResource(obj *types.TypeName, m *model.Model, p *load.Program, found *diag.List) *Resource {
	return &Resource{
		Type: obj, Model: m, program: p, found: found, options: options{},
		declaredKeys: map[*model.Field]string{}, referredBy: map[*model.Field]*model.Field{},
	}
}

// explained reports whether a mistake on the lines next to a type's name already
// accounts for its missing directive.
func explained(found diag.List, pos token.Position) bool {
	for _, f := range found {
		if distance := f.Pos.Line - pos.Line; f.Pos.Filename == pos.Filename && distance >= -2 && distance <= 1 {
			return true
		}
	}
	return false
}

// Model reads the type as a GORM model, or reports why it is none and returns nil.
func Model(obj *types.TypeName, p *load.Program, found *diag.List) *model.Model {
	t := types.Unalias(obj.Type())
	if t.Underlying() == types.Typ[types.Invalid] {
		found.Errorf(p.Position(obj), p.Cause(obj), "the type %s is unresolved", obj.Name())
		return nil
	}
	named, isNamed := t.(*types.Named)
	if _, isStruct := t.Underlying().(*types.Struct); !isStruct || !isNamed {
		found.Errorf(p.Position(obj), "list a GORM model, or an alias of one", "%s is not a named struct", obj.Name())
		return nil
	}
	if alias, ok := obj.Type().(*types.Alias); ok && alias.TypeParams().Len() > 0 || named.TypeParams().Len() > named.TypeArgs().Len() {
		found.Errorf(p.Position(obj), "list a view of one instance: type View = "+obj.Name()+"[…]", "%s is generic", obj.Name())
		return nil
	}
	m := model.Of(t)
	for _, v := range m.Unresolved {
		found.Errorf(p.Position(v), p.Cause(v), "the type of %s.%s is unresolved", obj.Name(), v.Name())
	}
	if len(m.Unresolved) > 0 {
		return nil
	}
	return m
}

// Position returns the most precise place that declares the option, of the field,
// include or action's tool with the wire name if one is given, or else of the
// resource.
func (r *Resource) Position(wireName, option string) token.Position {
	for _, a := range r.Actions {
		if option == "action" && offer.ToolName(&r.Spec, resource.Ability(a.Spec.Name)) == wireName {
			return a.inputs.pos
		}
	}
	for _, d := range r.relations {
		if option == "relation" && d.Argument.Text == wireName {
			return d.Pos
		}
	}
	for _, f := range slices.Backward(r.Fields) {
		if f.name == wireName {
			if o, ok := f.options[option]; ok {
				return o.Pos
			}
			if o, ok := f.source(); ok && option == "source" {
				return o.Pos
			}
			if option != "key" && option != "order" || !r.options.has(option) {
				return f.options["expose"].Pos
			}
		}
	}
	if o, ok := r.options[option]; ok {
		for _, item := range o.Items {
			if option == "include" && model.Snake(item.Text) == wireName {
				return item.Pos
			}
		}
		return o.Pos
	}
	return r.pos
}

func (r *Resource) check() {
	for _, p := range offer.Check(&r.Spec) {
		// These would only echo the mistake that left a field out.
		if r.incomplete && p.Field == "" && (p.Option == "fields" || p.Option == "abilities" || p.Option == "search") {
			continue
		}
		pos := r.Position(p.Field, p.Option)
		for _, a := range r.Actions {
			if a.Spec.Name == p.Action {
				pos = a.inputs.Position(p.Field, p.Option)
			}
		}
		r.found.Errorf(pos, p.Fix, "%s", p.Message)
	}
	searched := offer.FieldNames(&r.Spec, func(f *resource.Field) bool { return f.Searchable })
	if len(searched) > 0 && !r.Spec.Can(resource.Search) && !r.Spec.Can(resource.Aggregate) {
		r.found.Warnf(r.Position("", "abilities"), "add search to abilities=, which replaces the defaults",
			"%s is searchable, but no tool searches %s", searched[0], r.Type.Name())
	}
	r.checkMasked()
}
