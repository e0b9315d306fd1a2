package declare

import (
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/resource"
)

// A Write is one of a resource's tools that changes records.
type Write struct {
	Ability resource.Ability
	// Policy is the method of Policies that permits it.
	Policy string
	// Action is nil for a write that is an ability.
	Action *Action
}

var verbs = map[resource.Ability]string{
	resource.Create: "Create", resource.Update: "Update", resource.Delete: "Delete", resource.Undo: "Undo",
}

// Writes returns the resource's writes, in the order of its tools.
func (r *Resource) Writes() (writes []Write) {
	for _, a := range r.Spec.Abilities {
		if verb, ok := verbs[a]; ok {
			writes = append(writes, Write{Ability: a, Policy: verb + r.Type.Name()})
		}
	}
	for _, a := range r.Actions {
		writes = append(writes, Write{Ability: resource.Ability(a.Spec.Name), Policy: a.verb + r.Type.Name(), Action: a})
	}
	return writes
}

// checkWrites applies the rules of writes that need the Go model or other resources.
func (r *Resource) checkWrites(resources []*Resource) {
	if len(r.Writes()) == 0 {
		for _, name := range []string{"maxWrites", "writeRequires"} {
			if r.options.has(name) {
				r.found.Warnf(r.options[name].Pos, "add a write to abilities=, or list an action on it", "%s has no effect, since nothing writes to %s", name, r.Type.Name())
			}
		}
		r.Spec.MaxWrites, r.Spec.WriteRequires = 0, nil
		return
	}
	if len(r.Model.PrimaryKey) == 0 && len(r.Spec.Key) > 0 {
		r.found.Errorf(r.Position("", "abilities"), `tag its key gorm:"primaryKey"`, "%s has no primary key, so GORM cannot write one of its records", r.Type.Name())
	}
	for i, f := range r.Fields {
		if spec := &r.Spec.Fields[i]; !f.derived && (spec.Creatable || spec.Updatable) {
			r.checkWritable(f)
			r.checkForeignKey(f, resources)
		}
	}
}

func (r *Resource) checkWritable(f *Field) {
	for _, use := range [][2]string{{"create", "creatable"}, {"update", "updatable"}} {
		o, declared := f.options[use[1]]
		reason := f.Unwritable(use[0])
		if o.Name == "updatable" && slices.Contains(r.Model.PrimaryKey, f.Field) {
			if reason = "is part of the primary key"; slices.Contains(r.Spec.Key, f.name) {
				return // the spec's own check reports it
			}
		}
		if declared && reason != "" {
			r.found.Errorf(o.Pos, "remove it, or change it in an action", "%s cannot be %s: it %s", f.Path, o.Name, reason)
			return
		}
	}
	if f.InUnique {
		f.warnf(r.found, cmp.Or(f.options["creatable"].Pos, f.options["updatable"].Pos), "that is harmless if callers may know which values are taken",
			"%s is unique, so a write that collides tells the caller that a record has the value, even a hidden one", f.Path)
	}
}
