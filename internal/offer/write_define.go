package offer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

const (
	undoDescription = "Take back an update or a delete that you made, all or none, if its records have not changed since."
	approvalHint    = " If status is needs_approval, nothing has changed yet: tell the user, and once they have approved, " +
		"repeat the same call with the result's request_id."
)

func describeWrite(s *resource.Spec, a resource.Ability) string {
	noun := strings.ReplaceAll(s.Name, "_", " ")
	named := "one " + noun + " by " + strings.Join(s.Key, " and ")
	if most := MostRecords(s, a); most > 1 {
		list := s.Key[0]
		if len(s.Key) > 1 {
			list = "keys"
		}
		named = fmt.Sprintf("up to %d %s by a list of %s, all or none", most, strings.ReplaceAll(s.Plural, "_", " "), list)
	}
	var lead string
	switch a {
	case resource.Create:
		lead = strings.TrimSpace("Create one " + noun + ". " + sentence(s.Description))
	case resource.Update:
		lead = "Change fields of " + named + "."
	case resource.Delete:
		lead = "Delete " + named + "."
	default:
		lead = strings.TrimSpace(sentence(Action(s, a).Description) + " Acts on " + named + ".")
	}
	return lead + approvalHint
}

// writeInput has an open object, in expect or in records. A strict client leaves such a
// schema alone. In any other it makes every member required, so that a model could not
// change one field without giving all the rest.
func writeInput(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) *schema {
	root, names := closedObject(), writeArguments(s, a)
	add := func(name string, value *schema, required bool) {
		property(root, name, value)
		if required {
			root.Required = append(root.Required, name)
		}
	}
	most := MostRecords(s, a)
	for _, name := range names {
		switch input := actionInput(Action(s, a), name); {
		case a == resource.Undo && name == "change":
			add(name, &schema{Type: "string", Description: "The change of an applied result."}, true)
		case a != resource.Create && a != resource.Undo && slices.Contains(s.Key, name):
			add(name, keySchema(s, a, s.Field(name)), len(s.Key) == 1 || most == 1)
		case input != nil:
			add(name, givenSchema(input), !input.Nullable)
		case name == "keys":
			add(name, array(wholeKey(s), fmt.Sprintf("From 1 to %d records, in place of one.", most)), false)
		case name == "set":
			add(name, setSchema(s, a, Settable(s, a), related), false)
		case name == "records":
			add(name, array(openObject(""), fmt.Sprintf("In place of set: records like it, at most %d.", most)), false)
		case name == "link" || name == "unlink":
			add(name, linkSchema(s, a, name, related), false)
		default:
			add(name, writeOption(s, a, name), false)
		}
	}
	return root
}

// wholeKey describes one item in a list of keys.
func wholeKey(s *resource.Spec) *schema {
	if len(s.Key) == 1 {
		return operandSchema(s.Field(s.Key[0]))
	}
	key := closedObject()
	for _, name := range s.Key {
		property(key, name, operandSchema(s.Field(name)))
	}
	key.Required = slices.Clone(s.Key)
	return key
}

func linkSchema(s *resource.Spec, a resource.Ability, verb string, related map[string]*resource.Spec) *schema {
	links := closedObject()
	links.Description = "Records to " + verb + ". Other links stay as they are."
	for _, i := range Links(s, a) {
		target := related[s.Includes[i].Target]
		key, by := wholeKey(target), "By "+strings.Join(target.Key, " and ")+"."
		if unnamed(s, target) { // text may hold a key of any form
			key, by = &schema{Type: "string"}, "By the key that their own tools take."
		}
		property(links, s.Includes[i].Name, array(key, by))
	}
	return links
}

func actionInput(a *resource.Action, name string) *resource.Field {
	if a == nil {
		return nil
	}
	for i := range a.Inputs {
		if a.Inputs[i].Name == name {
			return &a.Inputs[i]
		}
	}
	return nil
}

func keySchema(s *resource.Spec, a resource.Ability, key *resource.Field) *schema {
	if most := MostRecords(s, a); most > 1 && len(s.Key) == 1 {
		return array(operandSchema(key), strings.TrimSpace(fmt.Sprintf("%s From 1 to %d.", fieldNote(key), most)))
	}
	return givenSchema(key)
}

// givenSchema describes one value of the field: a key, or what a write is given.
func givenSchema(f *resource.Field) *schema {
	value := operandSchema(f)
	form := map[resource.Kind]string{
		resource.Duration: "A duration, such as 1h30m.", resource.Decimal: "A decimal.", resource.UUID: "A uuid.",
	}[f.Kind]
	switch {
	case f.As == resource.AsDate:
		form = "A date, YYYY-MM-DD."
	case f.IsTime():
		form = "An RFC 3339 time."
	}
	value.Description = strings.TrimSpace(fieldNote(f) + " " + form)
	return value
}

// setSchema offers children only if related is set, since a child has none of its own.
func setSchema(s *resource.Spec, a resource.Ability, fields []string, related map[string]*resource.Spec) *schema {
	set := closedObject()
	set.Description = "New values. A field that is left out, or null, stays as it is."
	if a == resource.Create {
		set.Description = "The new record's values."
	}
	for _, name := range fields {
		f := s.Field(name)
		value := givenSchema(f)
		if slices.Contains(Clearable(s, a), name) {
			value.Description = strings.TrimSpace(value.Description + " To make it null, name it in clear instead.")
		}
		property(set, name, value)
		if a == resource.Create && f.Required {
			set.Required = append(set.Required, name)
		}
	}
	for _, i := range Children(s, a) {
		if inc := s.Includes[i]; related != nil {
			target := related[inc.Target]
			child := setSchema(target, resource.Create, SettableInChild(inc, target), nil)
			child.Description = ""
			if unnamed(s, target) {
				child = openObject("As the set of its own create.")
			}
			property(set, inc.Name, array(child, fmt.Sprintf("To create with it, up to %d in a call.", MostRecords(target, resource.Create))))
		}
	}
	return set
}

func writeOption(s *resource.Spec, a resource.Ability, name string) *schema {
	switch name {
	case "clear":
		return array(enum(Clearable(s, a)...), "Fields to make null.")
	case "expect":
		return openObject(expectHint(s))
	case "dry_run":
		return &schema{Type: "boolean", Description: "Check and preview, but change nothing."}
	}
	return &schema{Type: "string", Description: "Any text unique to this change. Repeating a call with the same one never writes twice."}
}

func expectHint(s *resource.Spec) string {
	names := expectableNames(s)
	if names == nil {
		return "Leave it out: no field can be tested."
	}
	return `Values that the record must still have, or nothing is changed: {NAME: value, or {"is_null": true}}. NAME: ` +
		strings.Join(names, ", ") + "."
}

// writeOutput leaves a row's fields to the get tool, whose row it is.
func writeOutput(s *resource.Spec) *schema {
	text := func() *schema { return &schema{Type: "string"} }
	record := object()
	property(record, "resource", text())
	property(record, "row", orNull(object()))
	property(record, "changed", object())
	result := object()
	property(result, "status", enum("applied", "preview", "needs_approval", "rejected"))
	property(result, "request_id", text())
	property(result, "results", array(record, ""))
	property(result, "change", text())
	property(result, "approval_url", text())
	property(result, "clipped", array(text(), ""))
	property(result, "note", text())
	result.Required = []string{"status"}
	return result
}
