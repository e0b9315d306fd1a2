package declare

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A linker settles what involves more than one resource.
type linker struct {
	resources []*Resource
	// listed is by type name. It holds nil for an entry whose mistake has been reported.
	listed map[string]*Resource
	byID   map[string]*Resource
	found  *diag.List
}

func link(resources []*Resource, actions []*Action, listed map[string]*Resource, found *diag.List) {
	l := linker{resources: resources, listed: listed, byID: map[string]*Resource{}, found: found}
	for _, r := range resources {
		l.add(r)
	}
	for _, a := range actions {
		l.attach(a)
	}
	tools, methods := map[string]*Resource{}, map[string]string{}
	for _, r := range resources {
		if l.byID[r.Spec.ID()] == r {
			l.claimTools(r, tools)
		}
		l.claimMethods(r, methods)
		l.includes(r)
		for _, w := range r.written {
			l.writeRelation(r, w)
		}
		for _, item := range r.options["successor"].Items {
			if next := l.named(item.Text, item); next != nil {
				r.Spec.Successor = next.Spec.ID()
			}
		}
	}
	for _, r := range resources {
		r.checkWrites(resources)
	}
}

func (l *linker) add(r *Resource) {
	if other := l.byID[r.Spec.ID()]; other != nil {
		l.found.Errorf(r.Position("", "name"), "give one another name= or version=", "%s and %s are both named %q", other.Type.Name(), r.Type.Name(), r.Spec.ID())
		return
	}
	l.byID[r.Spec.ID()] = r
}

func (l *linker) claimTools(r *Resource, tools map[string]*Resource) {
	for _, a := range offer.AllAbilities(&r.Spec) {
		name, option := offer.ToolName(&r.Spec, a), "plural"
		if offer.Writes(a) {
			option = "name"
		}
		if other := tools[name]; other != nil && other != r && a != resource.Undo {
			l.found.Errorf(r.Position("", option), "give one another "+option+"=", "%s and %s both have a tool named %q", other.Type.Name(), r.Type.Name(), name)
		} else if name == "search_tools" || name == "invoke_tool" || name == "describe_tool" || name == "execute_tools" {
			l.found.Warnf(r.Position("", option), "set "+option+"= to another word", "%s has a tool named %q, which a server keeps for its catalog", r.Type.Name(), name)
		}
		tools[name] = r
	}
	if table := offer.TableName(&r.Spec); table != "" {
		if other := tools["table "+table]; other != nil {
			l.found.Errorf(r.Position("", "plural"), "give one another plural=", "%s and %s are both the SQL table %q", other.Type.Name(), r.Type.Name(), table)
		}
		tools["table "+table] = r
	}
}

// claimMethods keeps two writes, or a write and a listed type, from one method of Policies.
func (l *linker) claimMethods(r *Resource, methods map[string]string) {
	for _, w := range r.Writes() {
		tool := offer.ToolName(&r.Spec, w.Ability)
		if l.listed[w.Policy] != nil {
			methods[w.Policy] = "the listed type " + w.Policy
		}
		if other := methods[w.Policy]; other != "" && other != tool {
			l.found.Errorf(r.Position(tool, "action"), "rename one of their types", "%s and %s would both have the policy method %s", other, tool, w.Policy)
		}
		methods[w.Policy] = tool
	}
}

// named returns the resource with the listed type name or id.
func (l *linker) named(name string, at grammar.Item) *Resource {
	if r, ok := l.listed[name]; ok {
		return r
	}
	if l.byID[name] == nil {
		names := slices.Sorted(maps.Keys(l.listed))
		l.found.Errorf(at.Pos, diag.DidYouMean(name, names, "list it under expose:"), "%q is not listed in %s", name, config.File)
	}
	return l.byID[name]
}

func (l *linker) includes(r *Resource) {
	declared := l.declaredRelations(r)
	for _, item := range r.options["include"].Items {
		relation, isDeclared := declared[item.Text]
		switch {
		case !isDeclared:
			l.include(r, item)
		case item.Label != "":
			l.found.Errorf(item.Pos, "remove the colon and what follows it", "the relation %s already names its resource, in to=", item.Text)
		case relation == nil:
		case slices.Contains(r.Spec.Includes, relation.Include):
			l.found.Errorf(item.Pos, "remove one", "%s is included twice", item.Text)
		default:
			r.include(relation.Include, relation.link, relation.target)
		}
	}
}

func (l *linker) include(r *Resource, item grammar.Item) {
	f := l.relation(r, item)
	if f == nil {
		return
	}
	if slices.ContainsFunc(r.Spec.Includes, func(inc resource.Include) bool { return inc.Path == f.Path }) {
		l.found.Errorf(item.Pos, "remove one", "%s is included twice", f.Path)
	} else if target := l.target(f, item); target != nil {
		link := r.Model.Link(f, target.Model)
		inc := resource.Include{Name: model.Snake(f.Path), Path: f.Path, Target: target.Spec.ID(), Many: f.Relation.Many}
		inc.HasOne = !inc.Many && link.Own != nil && !r.Model.Refers(link, target.Model)
		l.checkGuess(r, target, f, link, item)
		r.include(inc, link, target)
	}
}

// checkGuess refuses a to-one relation for which GORM's link may lead to the wrong record.
func (l *linker) checkGuess(r, target *Resource, f *model.Field, link model.Link, item grammar.Item) {
	declared := func(link model.Link) string {
		return fmt.Sprintf("//agentkit:relation %s to=%s on=%s", model.Snake(f.Path), target.Type.Name(), link)
	}
	switch other := r.Model.BelongsTo(f, target.Model); {
	case f.Relation.Many || link.Own == nil:
	case other.Own != nil && other.String() != link.String():
		l.found.Errorf(item.Pos, `tag it gorm:"belongsTo", or include the link that you mean instead, as in `+declared(other),
			"GORM links %s by %s, but it may mean %s", f.Path, link, other)
	case !link.Has && !target.Model.Identifies(link.Theirs):
		l.found.Errorf(item.Pos, "give the target's field the unique option, or include this instead: "+declared(link)+" first",
			severalMatches, f.Path, target.Type.Name())
	}
}

func (r *Resource) include(inc resource.Include, link model.Link, target *Resource) {
	r.Spec.Includes = append(r.Spec.Includes, inc)
	r.linking = append(r.linking, link.Own...)
	target.linking = append(target.linking, link.Theirs...)
	if !inc.Many && !inc.HasOne {
		r.checkedKeys = append(r.checkedKeys, link.Own...)
	}
}

func (l *linker) relation(r *Resource, item grammar.Item) *model.Field {
	var relations []string
	for _, f := range r.Model.Fields {
		if f.Relation == nil {
			continue
		}
		if f.Path == item.Text || f.FullPath == item.Text || model.Snake(f.Path) == item.Text {
			return f
		}
		relations = append(relations, f.Path)
	}
	for _, d := range r.relations {
		relations = append(relations, d.Argument.Text)
	}
	otherwise := "a relation is a field that holds another model or a slice of them, or is declared: //agentkit:relation name to=Type on=TypeID:ID"
	if len(relations) > 0 {
		otherwise = "its relations are " + strings.Join(relations, ", ")
	}
	l.found.Errorf(item.Pos, diag.DidYouMean(item.Text, relations, otherwise), "%s has no relation %q", r.Type.Name(), item.Text)
	return nil
}

// target picks the resource that an include names, or else the related model
// itself, or else its only view.
func (l *linker) target(f *model.Field, item grammar.Item) *Resource {
	want := f.Relation.Target
	if item.Label != "" {
		r := l.named(item.Label, item)
		if r != nil && !types.Identical(r.Model.Type, want) {
			l.found.Errorf(item.Pos, "name a view of "+model.ShortName(want), "%s holds %s, and %s is %s", f.Path, model.ShortName(want), item.Label, model.ShortName(r.Model.Type))
			return nil
		}
		return r
	}
	name := model.TypeName(want)
	var views []*Resource
	for _, r := range l.resources {
		if !types.Identical(r.Model.Type, want) {
			continue
		}
		if !r.Type.IsAlias() {
			return r
		}
		views = append(views, r)
	}
	switch {
	case len(views) == 1:
		return views[0]
	case len(views) > 1:
		l.found.Errorf(item.Pos, fmt.Sprintf("pick one, as in include=%s:%s", f.Path, views[0].Type.Name()), "%s has several views", model.ShortName(want))
	case name == nil || !l.failed(name.Name()):
		l.found.Errorf(item.Pos, "list it in "+config.File+", so that its own policy and allowlist apply", "%s holds %s, which is not a listed resource", f.Path, model.ShortName(want))
	}
	return nil
}

func (l *linker) failed(name string) bool {
	r, ok := l.listed[name]
	return ok && r == nil
}
