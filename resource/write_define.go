package resource

import (
	"fmt"
	"slices"
	"strings"
)

const (
	undoDescription = "Take back an update or a delete that you made, all or none, if its records have not changed since."
	approvalHint    = " If status is needs_approval, nothing has changed yet: tell the user, and once they have approved, " +
		"repeat the same call with the result's request_id."
)

func (s *Spec) describeWrite(a Ability) string {
	noun := strings.ReplaceAll(s.Name, "_", " ")
	named := "one " + noun + " by " + strings.Join(s.Key, " and ")
	if most := s.MostRecords(a); most > 1 {
		list := s.Key[0]
		if len(s.Key) > 1 {
			list = "keys"
		}
		named = fmt.Sprintf("up to %d %s by a list of %s, all or none", most, strings.ReplaceAll(s.Plural, "_", " "), list)
	}
	var lead string
	switch a {
	case Create:
		lead = strings.TrimSpace("Create one " + noun + ". " + sentence(s.Description))
	case Update:
		lead = "Change fields of " + named + "."
	case Delete:
		lead = "Delete " + named + "."
	default:
		lead = strings.TrimSpace(sentence(s.Action(a).Description) + " Acts on " + named + ".")
	}
	return lead + approvalHint
}

// writeInput has an open object, in expect or in records. A strict client leaves such a
// schema alone. In any other it makes every member required, so that a model could not
// change one field without giving all the rest.
func (s *Spec) writeInput(a Ability, related map[string]*Spec) *schema {
	root, names := closedObject(), s.writeArguments(a)
	add := func(name string, value *schema, required bool) {
		property(root, name, value)
		if required {
			root.Required = append(root.Required, name)
		}
	}
	most := s.MostRecords(a)
	for _, name := range names {
		switch input := s.Action(a).input(name); {
		case a == Undo && name == "change":
			add(name, &schema{Type: "string", Description: "The change of an applied result."}, true)
		case a != Create && a != Undo && slices.Contains(s.Key, name):
			add(name, s.keySchema(a, s.Field(name)), len(s.Key) == 1 || most == 1)
		case input != nil:
			add(name, input.given(), !input.Nullable)
		case name == "keys":
			add(name, array(s.wholeKey(), fmt.Sprintf("From 1 to %d records, in place of one.", most)), false)
		case name == "set":
			add(name, s.setSchema(a, s.Settable(a), related), false)
		case name == "records":
			add(name, array(openObject(""), fmt.Sprintf("In place of set: records like it, at most %d.", most)), false)
		case name == "link" || name == "unlink":
			add(name, s.linkSchema(a, name, related), false)
		default:
			add(name, s.writeOption(a, name), false)
		}
	}
	return root
}

// wholeKey describes one item in a list of keys.
func (s *Spec) wholeKey() *schema {
	if len(s.Key) == 1 {
		return s.Field(s.Key[0]).operand()
	}
	key := closedObject()
	for _, name := range s.Key {
		property(key, name, s.Field(name).operand())
	}
	key.Required = slices.Clone(s.Key)
	return key
}

func (s *Spec) linkSchema(a Ability, verb string, related map[string]*Spec) *schema {
	links := closedObject()
	links.Description = "Records to " + verb + ". Other links stay as they are."
	for _, i := range s.Links(a) {
		target := related[s.Includes[i].Target]
		by := "By " + strings.Join(target.Key, " and ") + "."
		property(links, s.Includes[i].Name, array(target.wholeKey(), by))
	}
	return links
}

func (a *Action) input(name string) *Field {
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

func (s *Spec) keySchema(a Ability, key *Field) *schema {
	if most := s.MostRecords(a); most > 1 && len(s.Key) == 1 {
		return array(key.operand(), strings.TrimSpace(fmt.Sprintf("%s From 1 to %d.", key.note(), most)))
	}
	return key.given()
}

// given describes one value of the field: a key, or what a write is given.
func (f *Field) given() *schema {
	value := f.operand()
	form := map[Kind]string{Duration: "A duration, such as 1h30m.", Decimal: "A decimal.", UUID: "A uuid."}[f.Kind]
	switch {
	case f.As == AsDate:
		form = "A date, YYYY-MM-DD."
	case f.IsTime():
		form = "An RFC 3339 time."
	}
	value.Description = strings.TrimSpace(f.note() + " " + form)
	return value
}

// setSchema offers children only if related is set, since a child has none of its own.
func (s *Spec) setSchema(a Ability, fields []string, related map[string]*Spec) *schema {
	set := closedObject()
	set.Description = "New values. A field that is left out, or null, stays as it is."
	if a == Create {
		set.Description = "The new record's values."
	}
	for _, name := range fields {
		f := s.Field(name)
		value := f.given()
		if slices.Contains(s.Clearable(a), name) {
			value.Description = strings.TrimSpace(value.Description + " To make it null, name it in clear instead.")
		}
		property(set, name, value)
		if a == Create && f.Required {
			set.Required = append(set.Required, name)
		}
	}
	for _, i := range s.Children(a) {
		if inc := s.Includes[i]; related != nil {
			target := related[inc.Target]
			child := target.setSchema(Create, inc.Settable(target), nil)
			child.Description = ""
			property(set, inc.Name, array(child, fmt.Sprintf("To create with it, up to %d in a call.", target.MostRecords(Create))))
		}
	}
	return set
}

func (s *Spec) writeOption(a Ability, name string) *schema {
	switch name {
	case "clear":
		return array(enum(s.Clearable(a)...), "Fields to make null.")
	case "expect":
		return openObject(s.expectHint())
	case "dry_run":
		return &schema{Type: "boolean", Description: "Check and preview, but change nothing."}
	}
	return &schema{Type: "string", Description: "Any text unique to this change. Repeating a call with the same one never writes twice."}
}

func (s *Spec) expectHint() string {
	names := s.Names(s.Expectable)
	if names == nil {
		return "Leave it out: no field can be tested."
	}
	return `Values that the record must still have, or nothing is changed: {NAME: value, or {"is_null": true}}. NAME: ` +
		strings.Join(names, ", ") + "."
}

// writeOutput leaves a row's fields to the get tool, whose row it is.
func (s *Spec) writeOutput() *schema {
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
