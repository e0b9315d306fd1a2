// Package grammar parses declarations. Directives and struct tags are two
// spellings of the one grammar defined here.
package grammar

import (
	"go/token"
	"slices"
)

// A Shape is what follows an option's name.
type Shape int

// The shapes.
const (
	Flag   Shape = iota // nothing
	Single              // =value
	List                // =value,value
	Pairs               // =value:label,value
)

type definition struct {
	name    string
	shape   Shape
	example string
}

type vocabulary struct {
	noun    string
	options []definition
}

var resourceOptions = vocabulary{"resource", []definition{
	{"fields", Pairs, "id,subject"},
	{"searchable", List, "subject"},
	{"filterable", List, "status"},
	{"sortable", List, "created_at"},
	{"maxResults", Single, "25"},
	{"abilities", List, "get,list"},
	{"name", Single, "ticket"},
	{"plural", Single, "tickets"},
	{"description", Single, `"Support tickets."`},
	{"key", Single, "slug"},
	{"order", List, "-created_at"},
	{"include", Pairs, "Customer"},
	{"denied", Single, "never"},
	{"search", Single, "fulltext"},
	{"requires", List, "tickets:read"},
	{"version", Single, "2"},
	{"successor", Single, "TicketV2"},
	{"removal", Single, "2030-01-31"},
	{"creatable", List, "subject"},
	{"updatable", List, "status"},
	{"maxWrites", Single, "20"},
	{"writeRequires", List, "tickets:write"},
	{"unmasked", List, "status"},
	{"quiet", Flag, ""},
}}

var fieldOptions = vocabulary{"field", []definition{
	{"expose", Flag, ""},
	{"searchable", Flag, ""},
	{"filterable", Flag, ""},
	{"sortable", Flag, ""},
	{"restricted", Flag, ""},
	{"allowSecret", Flag, ""},
	{"name", Single, "title"},
	{"description", Single, `"What it means."`},
	{"values", Pairs, "open,closed"},
	{"as", Single, "date"},
	{"list", Flag, ""},
	{"type", Single, "int"},
	{"null", List, "-1,0"},
	{"creatable", Flag, ""},
	{"updatable", Flag, ""},
	{"required", Flag, ""},
	{"unchecked", Flag, ""},
	{"unmasked", Flag, ""},
	{"unique", Flag, ""},
	{"quiet", Flag, ""},
	{"hook", Single, "keep"},
}}

var derivedOptions = vocabulary{noun: "field", options: slices.Concat([]definition{
	{"sql", Single, `"quota - used"`},
	{"json", Single, "Settings.theme"},
	{"method", Single, "Online"},
}, fieldOptions.options)}

var relationOptions = vocabulary{noun: "relation", options: []definition{
	{"to", Single, "Channel"},
	{"on", Pairs, "ChannelID:ID"},
	{"many", Flag, ""},
	{"first", Flag, ""},
	{"expose", Flag, ""},
	{"allowSecret", Flag, ""},
}}

var actionOptions = vocabulary{noun: "action", options: []definition{
	{"on", Single, "Ticket"},
	{"name", Single, "solve"},
	{"description", Single, `"Closes a ticket."`},
	{"transaction", Single, "false"},
}}

func (v *vocabulary) find(name string) (definition, bool) {
	i := slices.IndexFunc(v.options, func(d definition) bool { return d.name == name })
	if i < 0 {
		return definition{}, false
	}
	return v.options[i], true
}

func (v *vocabulary) names() (names []string) {
	for _, d := range v.options {
		names = append(names, d.name)
	}
	return names
}

func (v *vocabulary) flags() []string {
	return slices.DeleteFunc(v.names(), func(name string) bool {
		def, _ := v.find(name)
		return def.shape != Flag
	})
}

// The directives.
const (
	Resource    = "resource"
	Description = "description"
	Field       = "field"
	Derived     = "derived"
	Relation    = "relation"
	Action      = "action"
)

var directives = []string{Resource, Description, Field, Derived, Relation, Action}

// named has the directives that take a name before their options.
var named = map[string]struct {
	options       *vocabulary
	noun, example string
}{
	Field:    {&fieldOptions, "a field's name", "Status filterable"},
	Derived:  {&derivedOptions, "a name", `remaining sql="quota - used" type=int`},
	Relation: {&relationOptions, "a name", "channel to=Channel on=ChannelID:ID"},
}

// A Directive is one line of a type's declaration.
type Directive struct {
	Name string
	Pos  token.Position
	// Argument is the name that comes before the options, or a description's text.
	Argument Item
	Options  []Option
}

// An Option is a flag, or a name with at least one item.
type Option struct {
	Name  string
	Shape Shape
	Pos   token.Position
	Items []Item
}

// An Item is one value, unquoted.
type Item struct {
	Text string
	// Label is what follows the colon in a pair.
	Label string
	Pos   token.Position
}
