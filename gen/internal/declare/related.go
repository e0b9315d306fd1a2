package declare

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/resource"
)

// A written is a relation that is declared creatable or updatable.
type written struct {
	*Field
	option grammar.Option
}

// takeWritten sets those options of relations aside until the includes are known.
func (r *Resource) takeWritten() {
	for _, f := range r.all {
		for _, name := range []string{"creatable", "updatable"} {
			if o, declared := f.options[name]; declared && f.Relation != nil {
				r.written = append(r.written, written{f, o})
				delete(f.options, name)
			}
		}
	}
}

// writeRelation lets a write create the children, or change the links, of a relation.
func (l *linker) writeRelation(r *Resource, w written) {
	o := w.option
	i := slices.IndexFunc(r.Spec.Includes, func(inc resource.Include) bool { return inc.Path == w.Path })
	if i < 0 {
		r.incomplete = true
		l.found.Errorf(o.Pos, "write include="+w.Path+", so that its target's policy applies", "%s is %s, but is not included", w.Path, o.Name)
		return
	}
	inc := &r.Spec.Includes[i]
	target := l.byID[inc.Target]
	link := r.Model.Link(w.Field.Field, target.Model)
	refuse := func(fix, reason string) {
		r.incomplete = true
		l.found.Errorf(o.Pos, fix, "%s cannot be %s: %s", w.Path, o.Name, reason)
	}
	switch {
	case !inc.Many:
		refuse("make a foreign key "+o.Name+" instead", "it is a to-one relation")
	case link.Joined && len(target.Spec.Key) == 0:
		refuse("expose its whole primary key, or name a unique field in key=", target.Type.Name()+" has no key by which to link one")
	case !link.Joined && o.Name == "updatable":
		refuse("give "+target.Type.Name()+" writes of its own", "children are written only with a new parent")
	case !link.Joined && !target.Spec.Can(resource.Create):
		refuse("add create to its abilities=, so that its own fields and permit apply", target.Type.Name()+" has no create")
	case o.Name == "updatable":
		inc.Joined, inc.Updatable = true, true
	case link.Joined:
		inc.Joined, inc.Creatable = true, true
	default:
		var fills []string
		for _, f := range target.Fields {
			if slices.Contains(link.Theirs, f.Field) {
				fills = append(fills, f.name)
			}
		}
		inc.Creatable, inc.Fills = true, strings.Join(fills, ",")
	}
}
