package resource

import (
	"slices"

	"github.com/agentkit/agentkit/internal/names"
)

// actionArguments are those that every action takes beside its key and its inputs.
var actionArguments = []string{"expect", "dry_run", "request_id"}

func (s *Spec) checkWrites(p *problems) {
	for i := range s.Fields {
		s.checkWritable(&s.Fields[i], p)
	}
	for i := range s.Actions {
		first := len(*p)
		s.checkAction(&s.Actions[i], p)
		for j := first; j < len(*p); j++ {
			(*p)[j].Action = s.Actions[i].Name
		}
	}
	if slices.Contains(s.WriteRequires, "") {
		p.add("", "writeRequires", "remove it", "writeRequires has an empty permission")
	}
	if s.Can(Create) && s.Settable(Create) == nil && s.Children(Create) == nil {
		p.add("", "abilities", "list the fields that it may set in creatable=", "create needs a creatable field")
	}
	if s.Can(Update) && s.Settable(Update) == nil && s.Links(Update) == nil {
		p.add("", "abilities", "list the fields that it may set in updatable=", "update needs an updatable field")
	}
	if s.Can(Undo) && !s.Can(Update) && !s.Can(Delete) {
		p.add("", "abilities", "add one of them, or remove undo", "undo takes back an update or a delete, and %s has neither", s.Name)
	}
	if slices.ContainsFunc(s.AllAbilities(), Ability.Writes) {
		s.checkWriteKey(p)
	}
	s.checkRelationWrites(p)
}

func (s *Spec) checkRelationWrites(p *problems) {
	for _, a := range []Ability{Create, Update} {
		option := map[Ability]string{Create: "creatable", Update: "updatable"}[a]
		for _, name := range s.IncludeNames(slices.Concat(s.Children(a), s.Links(a))) {
			if !s.Can(a) {
				p.add("", option, "add "+string(a)+" to abilities=", "%s is %s, but %s cannot %s", name, option, s.Name, a)
			}
		}
	}
	for _, a := range s.AllAbilities() {
		names := s.Arguments(a)
		for _, name := range []string{"keys", "link", "unlink"} {
			if i := slices.Index(names, name); a.Writes() && i >= 0 && slices.Contains(names[i+1:], name) {
				p.add("", "abilities", "give the key or the input another name=", "%s would have two arguments named %q", s.ToolName(a), name)
			}
		}
	}
}

func (s *Spec) checkWriteKey(p *problems) {
	if len(s.Key) == 0 {
		p.add("", "abilities", "expose the whole primary key, or name a unique field in key=", "a write needs an exposed, unrestricted key")
	}
	for _, name := range s.Key {
		if slices.Contains(actionArguments, name) || name == "set" || name == "clear" {
			p.add(name, "key", "give it another name=", "the key %q clashes with the argument of that name", name)
		}
	}
}

func (s *Spec) checkWritable(f *Field, p *problems) {
	if f.Creatable {
		s.checkSettable(f, Create, "creatable", p)
	}
	if f.Updatable {
		s.checkSettable(f, Update, "updatable", p)
	}
	const fix = "add it to creatable= or updatable="
	if f.Required && !f.Creatable && !f.Updatable {
		p.add(f.Name, "required", fix, "%s is required, but no write can set it", f.label())
	}
	if f.Unchecked && !f.Creatable && !f.Updatable {
		p.add(f.Name, "unchecked", fix, "%s is unchecked, but no write can set it", f.label())
	}
}

func (s *Spec) checkSettable(f *Field, a Ability, option string, p *problems) {
	const useAction = "remove it, or change it in an action"
	switch {
	case !s.Can(a):
		p.add(f.Name, option, "add "+string(a)+" to abilities=", "%s is %s, but %s cannot %s", f.label(), option, s.Name, a)
	case f.Derived():
		p.add(f.Name, option, useAction, "%s is derived, so it cannot be %s", f.Name, option)
	case f.List:
		p.add(f.Name, option, useAction, "%s is a list, so it cannot be %s", f.Path, option)
	case f.Kind == Opaque:
		p.add(f.Name, option, "declare its values=, or give its type an unmarshaller", "%s cannot be %s, since what it prints cannot be read back", f.Path, option)
	case a == Update && slices.Contains(s.Key, f.Name):
		p.add(f.Name, option, "remove it", "%s is the key, so it cannot be updatable", f.Path)
	}
}

func (s *Spec) checkAction(a *Action, p *problems) {
	switch {
	case !names.Wire.MatchString(a.Name):
		p.add("", "name", "set name=; "+names.WireRule, "%q cannot be part of a tool's name", a.Name)
	case slices.Contains(abilities, Ability(a.Name)):
		p.add("", "name", "set name= to another verb", "an action cannot be named %q, which is an ability", a.Name)
	case s.Action(Ability(a.Name)) != a:
		p.add("", "name", "give one another name=", "%s has two actions named %q", s.Name, a.Name)
	}
	taken := slices.Concat(s.Key, actionArguments)
	for i := range a.Inputs {
		in := &a.Inputs[i]
		switch {
		case !names.Wire.MatchString(in.Name):
			p.add(in.Name, "name", "set name=; "+names.WireRule, "%q cannot be a wire name", in.Name)
		case slices.Contains(taken, in.Name):
			p.add(in.Name, "name", "give it another name=", "%s already has an argument named %q", s.ToolName(Ability(a.Name)), in.Name)
		case in.Kind == Opaque:
			p.add(in.Name, "expose", "declare its values=, or give its type an unmarshaller", "%s cannot be an input, since its type cannot be read from JSON", in.Path)
		}
		taken = append(taken, in.Name)
		in.checkType(p)
		in.checkValues(p)
	}
}
