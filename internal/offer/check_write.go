package offer

import (
	"slices"

	"github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/resource"
)

// reserved are the arguments that every write reads, even one that does not offer them.
var reserved = []string{"set", "clear", "expect", "dry_run", "request_id"}

func checkWrites(s *resource.Spec, p *problems) {
	for i := range s.Fields {
		checkWritable(s, &s.Fields[i], p)
	}
	for i := range s.Actions {
		first := len(*p)
		checkAction(s, &s.Actions[i], p)
		for j := first; j < len(*p); j++ {
			(*p)[j].Action = s.Actions[i].Name
		}
	}
	if slices.Contains(s.WriteRequires, "") {
		p.add("", "writeRequires", "remove it", "writeRequires has an empty permission")
	}
	if s.Can(resource.Create) && Settable(s, resource.Create) == nil && Children(s, resource.Create) == nil {
		p.add("", "abilities", "list the fields that it may set in creatable=", "create needs a creatable field")
	}
	if s.Can(resource.Update) && Settable(s, resource.Update) == nil && Links(s, resource.Update) == nil {
		p.add("", "abilities", "list the fields that it may set in updatable=", "update needs an updatable field")
	}
	if s.Can(resource.Undo) && !s.Can(resource.Update) && !s.Can(resource.Delete) {
		p.add("", "abilities", "add one of them, or remove undo", "undo takes back an update or a delete, and %s has neither", s.Name)
	}
	if slices.ContainsFunc(AllAbilities(s), Writes) {
		checkWriteKey(s, p)
	}
	checkRelationWrites(s, p)
}

func checkRelationWrites(s *resource.Spec, p *problems) {
	for _, a := range []resource.Ability{resource.Create, resource.Update} {
		option := map[resource.Ability]string{resource.Create: "creatable", resource.Update: "updatable"}[a]
		for _, name := range IncludeNames(s, slices.Concat(Children(s, a), Links(s, a))) {
			if !s.Can(a) {
				p.add("", option, "add "+string(a)+" to abilities=", "%s is %s, but %s cannot %s", name, option, s.Name, a)
			}
		}
	}
	for _, a := range AllAbilities(s) {
		names := Arguments(s, a)
		for _, name := range []string{"keys", "link", "unlink"} {
			if i := slices.Index(names, name); Writes(a) && i >= 0 && slices.Contains(names[i+1:], name) {
				p.add("", "abilities", "give the key or the input another name=", "%s would have two arguments named %q", ToolName(s, a), name)
			}
		}
	}
}

func checkWriteKey(s *resource.Spec, p *problems) {
	if len(s.Key) == 0 {
		p.add("", "abilities", "expose the whole primary key, or name a unique field in key=", "a write needs an exposed, unrestricted key")
	}
	for _, name := range s.Key {
		if slices.Contains(reserved, name) {
			p.add(name, "key", "give it another name=", "the key %q clashes with the argument of that name", name)
		}
	}
}

func checkWritable(s *resource.Spec, f *resource.Field, p *problems) {
	if f.Creatable {
		checkSettable(s, f, resource.Create, "creatable", p)
	}
	if f.Updatable {
		checkSettable(s, f, resource.Update, "updatable", p)
	}
	const fix = "add it to creatable= or updatable="
	if f.Required && !f.Creatable && !f.Updatable {
		p.add(f.Name, "required", fix, "%s is required, but no write can set it", fieldLabel(f))
	}
	if f.Unchecked && !f.Creatable && !f.Updatable {
		p.add(f.Name, "unchecked", fix, "%s is unchecked, but no write can set it", fieldLabel(f))
	}
}

func checkSettable(s *resource.Spec, f *resource.Field, a resource.Ability, option string, p *problems) {
	const useAction = "remove it, or change it in an action"
	switch {
	case !s.Can(a):
		p.add(f.Name, option, "add "+string(a)+" to abilities=", "%s is %s, but %s cannot %s", fieldLabel(f), option, s.Name, a)
	case Derived(f):
		p.add(f.Name, option, useAction, "%s is derived, so it cannot be %s", f.Name, option)
	case f.List:
		p.add(f.Name, option, useAction, "%s is a list, so it cannot be %s", f.Path, option)
	case f.Kind == resource.Opaque:
		p.add(f.Name, option, "declare its values=, or give its type an unmarshaller", "%s cannot be %s, since what it prints cannot be read back", f.Path, option)
	case a == resource.Update && slices.Contains(s.Key, f.Name):
		p.add(f.Name, option, "remove it", "%s is the key, so it cannot be updatable", f.Path)
	}
}

func checkAction(s *resource.Spec, a *resource.Action, p *problems) {
	switch {
	case !names.Wire.MatchString(a.Name):
		p.add("", "name", "set name=; "+names.WireRule, "%q cannot be part of a tool's name", a.Name)
	case slices.Contains(abilities, resource.Ability(a.Name)):
		p.add("", "name", "set name= to another verb", "an action cannot be named %q, which is an ability", a.Name)
	case Action(s, resource.Ability(a.Name)) != a:
		p.add("", "name", "give one another name=", "%s has two actions named %q", s.Name, a.Name)
	}
	taken := slices.Concat(s.Key, reserved)
	for i := range a.Inputs {
		in := &a.Inputs[i]
		switch {
		case !names.Wire.MatchString(in.Name):
			p.add(in.Name, "name", "set name=; "+names.WireRule, "%q cannot be a wire name", in.Name)
		case slices.Contains(taken, in.Name):
			p.add(in.Name, "name", "give it another name=", "%s already has an argument named %q", ToolName(s, resource.Ability(a.Name)), in.Name)
		case in.Kind == resource.Opaque:
			p.add(in.Name, "expose", "declare its values=, or give its type an unmarshaller", "%s cannot be an input, since its type cannot be read from JSON", in.Path)
		}
		taken = append(taken, in.Name)
		checkType(in, p)
		checkValues(in, p)
	}
}
