package offer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// A Definition is what an agent is told of one tool.
type Definition struct {
	Name, Description string
	// InputSchema keeps to the part of JSON Schema that every client accepts.
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
}

// Define returns the definition of the tool that gives the ability, one of [AllAbilities].
// Related has the specs that includes and the successor name, by [resource.Spec.ID].
func Define(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) (Definition, error) {
	deprecation := deprecationNote(s, a, related[s.Successor])
	if a == resource.Undo {
		return define(ToolName(s, a), undoDescription+approvalHint, writeInput(s, a, related), writeOutput(s))
	}
	for _, inc := range s.Includes {
		if related[inc.Target] == nil {
			return Definition{}, fmt.Errorf("%s includes %s, which is not among the resources", s.ID(), inc.Target)
		}
	}
	if Writes(a) {
		return define(ToolName(s, a), deprecation+describeWrite(s, a), writeInput(s, a, related), writeOutput(s))
	}
	return define(ToolName(s, a), deprecation+describe(s, a), inputSchema(s, a, related), outputSchema(s, a, related))
}

func define(name, description string, input, output *schema) (Definition, error) {
	in, inErr := json.Marshal(input)
	out, outErr := json.Marshal(output)
	return Definition{Name: name, Description: description, InputSchema: in, OutputSchema: out}, errors.Join(inErr, outErr)
}

func deprecationNote(s *resource.Spec, a resource.Ability, successor *resource.Spec) string {
	if s.Successor == "" && s.Removal == "" {
		return ""
	}
	parts := []string{"DEPRECATED"}
	if successor != nil && successor.Can(a) && a != resource.SQL {
		parts = append(parts, "use "+ToolName(successor, a))
	} else if s.Successor != "" {
		parts = append(parts, "use "+s.Successor)
	}
	if s.Removal != "" {
		parts = append(parts, "removal: "+s.Removal)
	}
	return "[" + strings.Join(parts, " — ") + "] "
}

func describe(s *resource.Spec, a resource.Ability) string {
	one, many := strings.ReplaceAll(s.Name, "_", " "), strings.ReplaceAll(s.Plural, "_", " ")
	var lead, tail string
	switch a {
	case resource.Get:
		lead = fmt.Sprintf("Get one %s by %s.", one, strings.Join(s.Key, " and "))
		tail = "row is null if it does not exist or is not visible to you."
	case resource.List:
		lead, tail = "List the "+many+" visible to you, which may not be all"+defaultOrder(s)+".", deniedHint(s, a)
	case resource.Search:
		lead = "Search the " + many + " visible to you for text. Results are not ranked" + defaultOrder(s) + "."
		tail = deniedHint(s, a)
	case resource.Aggregate:
		lead, tail = "Count or total the "+many+" visible to you, which may not be all, overall or by group.", deniedHint(s, a)
	}
	parts := []string{lead, sentence(s.Description), fieldNotes(s, a), tail}
	return join(parts, " ")
}

func defaultOrder(s *resource.Spec) string {
	order := s.Order
	if len(order) == 0 {
		order = s.Key
	}
	if len(order) == 0 {
		return ""
	}
	return "; default order: " + strings.Join(order, ", ")
}

func deniedHint(s *resource.Spec, a resource.Ability) string {
	if s.Denied == resource.DeniedNever || a == resource.Search && s.Denied != resource.DeniedAlways {
		return ""
	}
	hint := "denied counts matches that you may not view"
	if a == resource.Aggregate {
		hint += ", which are in no figure"
	}
	if s.Denied == "" || s.Denied == resource.DeniedCoarse {
		hint += ", if the filter is empty or one enum or boolean"
	}
	return hint + "."
}

// fieldNotes says what the input schema has no place for: a get's fields, and
// the meaning of fields that no filter names.
func fieldNotes(s *resource.Spec, a resource.Ability) string {
	var notes []string
	for i := range s.Fields {
		f := &s.Fields[i]
		unsaid := fieldNote(f) != "" && len(Operators(s, f)) == 0
		if a == resource.Get || unsaid && (a != resource.Aggregate || Measurable(s, f)) {
			notes = append(notes, annotate(f.Name, fieldNote(f)))
		}
	}
	if notes == nil {
		return ""
	}
	if a == resource.Get {
		return "Fields: " + strings.Join(notes, ", ") + "."
	}
	return "Field notes: " + strings.Join(notes, ", ") + "."
}

// annotate returns the name with its notes in brackets, if it has any.
func annotate(name string, notes ...string) string {
	if text := strings.TrimSuffix(join(notes, "; "), "."); text != "" {
		return name + " (" + text + ")"
	}
	return name
}

// join leaves out the parts that are empty.
func join(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), separator)
}

func fieldNote(f *resource.Field) string {
	if f.Restricted {
		return strings.TrimSpace(sentence(f.Description) + " Only for some callers.")
	}
	return sentence(f.Description)
}

func sentence(s string) string {
	if s = strings.TrimSpace(s); s == "" || strings.HasSuffix(s, "。") || strings.ContainsAny(s[len(s)-1:], ".!?") {
		return s
	}
	return s + "."
}
