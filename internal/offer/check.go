package offer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
)

// MaxSortKeys is the most keys in a sort argument or a default order.
const MaxSortKeys = 3

const maxToolName = 64

var abilities = []resource.Ability{
	resource.Get, resource.List, resource.Search, resource.Aggregate, resource.SQL,
	resource.Create, resource.Update, resource.Delete, resource.Undo,
}

// DeniedModes is in order, from the mode that reveals least.
var DeniedModes = []resource.DeniedMode{
	resource.DeniedNever, resource.DeniedCoarse, resource.DeniedEquality, resource.DeniedAlways,
}

// A Problem is one broken rule in a [resource.Spec].
type Problem struct {
	// Field is the wire name of the field at fault, or empty for the resource.
	Field string
	// Action is the name of the action at fault, if any. Field is then an input.
	Action string
	// Option is the declaration option at fault, as users spell it.
	Option string
	// Message says what is wrong, and Fix what to do about it.
	Message, Fix string
}

type problems []Problem

func (p *problems) add(field, option, fix, format string, args ...any) {
	*p = append(*p, Problem{Field: field, Option: option, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// Check returns every rule that the spec breaks on its own. Rules that involve
// the Go model or other resources are the generator's and the runtime's.
func Check(s *resource.Spec) []Problem {
	var p problems
	checkNames(s, &p)
	checkOptions(s, &p)
	checkAbilities(s, &p)
	checkKeyAndOrder(s, &p)
	for i := range s.Fields {
		checkField(&s.Fields[i], &p)
	}
	checkWrites(s, &p)
	return p
}

func checkNames(s *resource.Spec, p *problems) {
	if !names.Wire.MatchString(s.Name) {
		p.add("", "name", names.WireRule, "%q cannot be part of a tool's name", s.Name)
	} else if !names.Wire.MatchString(s.Plural) {
		p.add("", "plural", names.WireRule, "%q cannot be part of a tool's name", s.Plural)
	}
	for _, a := range AllAbilities(s) {
		if name := ToolName(s, a); len(name) > maxToolName {
			p.add("", "name", "choose a shorter name= or plural=", "the tool name %q is longer than %d characters", name, maxToolName)
			break
		}
	}
	taken := map[string]string{}
	claim := func(field, option, name, path string) {
		if !names.Wire.MatchString(name) {
			p.add(field, option, "set name=; "+names.WireRule, "%q cannot be a wire name", name)
		} else if other, ok := taken[name]; ok {
			p.add(field, option, "give one of them another name=", "%s and %s both have the wire name %q", other, path, name)
		}
		taken[name] = path
	}
	for _, f := range s.Fields {
		claim(f.Name, "name", f.Name, fieldLabel(&f))
	}
	for _, inc := range s.Includes {
		claim("", "include", inc.Name, cmp.Or(inc.Path, "the relation "+inc.Name))
	}
}

func checkOptions(s *resource.Spec, p *problems) {
	if len(s.Fields) == 0 {
		p.add("", "fields", "list some in fields=, or tag them expose", "%s exposes no field", s.Name)
	} else if !slices.ContainsFunc(s.Fields, func(f resource.Field) bool { return !f.Restricted }) {
		p.add("", "fields", "expose one that is not, or guard the whole resource with requires=", "every field of %s is restricted", s.Name)
	}
	if s.MaxResults < 1 {
		p.add("", "maxResults", "set it to 1 or more", "maxResults is %d", s.MaxResults)
	}
	if s.Denied != "" && !slices.Contains(DeniedModes, s.Denied) {
		p.add("", "denied", "use coarse, equality, always or never", "unknown denied mode %q", s.Denied)
	}
	if !slices.Contains([]resource.SearchMode{"", resource.SearchLike, resource.SearchFullText}, s.Search) {
		p.add("", "search", "use like or fulltext", "unknown search mode %q", s.Search)
	}
	if slices.Contains(s.Requires, "") {
		p.add("", "requires", "remove it", "requires has an empty permission")
	}
	if _, err := time.Parse(time.DateOnly, s.Removal); s.Removal != "" && err != nil {
		p.add("", "removal", "write it as YYYY-MM-DD", "removal %q is not a date", s.Removal)
	}
	if s.Successor == s.ID() {
		p.add("", "successor", "name the resource to use instead", "%s is its own successor", s.ID())
	}
}

func checkAbilities(s *resource.Spec, p *problems) {
	if len(s.Abilities) == 0 {
		p.add("", "abilities", "list some of get, list, search and aggregate", "%s has no ability", s.Name)
	}
	for i, a := range s.Abilities {
		if !slices.Contains(abilities, a) {
			p.add("", "abilities", "use get, list, search, aggregate, sql, create, update, delete or undo", "unknown ability %q", a)
		} else if slices.Index(s.Abilities, a) < i {
			p.add("", "abilities", "remove one", "ability %q is listed twice", a)
		}
	}
	if s.Can(resource.Get) && len(s.Key) == 0 {
		p.add("", "abilities", "expose the whole primary key, or name a unique field in key=", "get needs an exposed, unrestricted key")
	}
	if searchable(s) {
		return
	}
	if s.Can(resource.Search) {
		p.add("", "abilities", "mark a text field searchable", "search needs a searchable field")
	}
	if s.Search == resource.SearchFullText {
		p.add("", "search", "mark a text field searchable", "search=fulltext needs a searchable field")
	}
}

func searchable(s *resource.Spec) bool {
	return slices.ContainsFunc(s.Fields, func(f resource.Field) bool { return f.Searchable })
}

func checkKeyAndOrder(s *resource.Spec, p *problems) {
	usable := func(option, name string) *resource.Field {
		f := s.Field(name)
		if f == nil {
			p.add("", option, "add it to fields=", "%s names %q, which is not exposed", option, name)
		} else if f.Restricted {
			p.add(name, option, "choose a field that every caller sees", "%s names %q, which is restricted", option, name)
			return nil
		}
		return f
	}
	for _, name := range s.Key {
		if f := usable("key", name); f != nil && (Derived(f) || f.List || len(f.Null) > 0) {
			p.add(name, "key", "choose another key=", "%q cannot be the key, since it is derived, is a list or has null=", name)
		} else if f != nil && len(OperatorsOfType(f)) == 0 {
			p.add(name, "key", "give its type an unmarshaller, or choose another key=", "%q cannot be looked up, since what it prints cannot be read back", name)
		}
		if name == "include" && len(s.Includes) > 0 {
			p.add(name, "key", "give it another name=", "the key %q clashes with the argument of that name", name)
		}
	}
	if len(s.Order) > MaxSortKeys {
		p.add("", "order", "drop the last ones", "order has more than %d fields", MaxSortKeys)
	}
	for _, term := range s.Order {
		if f := usable("order", strings.TrimPrefix(term, "-")); f != nil && !Plain(f) {
			p.add(f.Name, "order", "order by another field", "%q cannot be ordered, since it is not stored as it prints", f.Name)
		} else if f != nil && sqltext.ReadsClock(f.SQL) {
			p.add(f.Name, "order", clockFix, "%q cannot be ordered, since it changes with the time", f.Name)
		}
	}
}
