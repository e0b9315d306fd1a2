package emit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// constants names the constant of package resource that has each value.
var constants = map[any]string{
	resource.Get: "Get", resource.List: "List", resource.Search: "Search", resource.Aggregate: "Aggregate",
	resource.SQL: "SQL", resource.Create: "Create", resource.Update: "Update", resource.Delete: "Delete", resource.Undo: "Undo",
	resource.DeniedNever: "DeniedNever", resource.DeniedCoarse: "DeniedCoarse",
	resource.DeniedEquality: "DeniedEquality", resource.DeniedAlways: "DeniedAlways",
	resource.SearchLike: "SearchLike", resource.SearchFullText: "SearchFullText",
	resource.Bool: "Bool", resource.Int: "Int", resource.Float: "Float", resource.String: "String", resource.Time: "Time",
	resource.Duration: "Duration", resource.UUID: "UUID", resource.Decimal: "Decimal", resource.Custom: "Custom", resource.Opaque: "Opaque",
	resource.AsString: "AsString", resource.AsJSON: "AsJSON", resource.AsDate: "AsDate",
	resource.AsUnix: "AsUnix", resource.AsUnixMilli: "AsUnixMilli", resource.AsUnixNano: "AsUnixNano",
}

// literal spells a value of package resource. It goes by reflection, so that whatever a spec
// gains reaches the generated code.
func (f file) literal(value any) string {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Struct || v.Kind() == reflect.Slice {
		return f.typeName(v.Type()) + f.braces(v)
	}
	if name := constants[value]; name != "" {
		return f.Agentkit("resource") + "." + name
	}
	return fmt.Sprintf("%#v", value)
}

func (f file) typeName(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Slice:
		return "[]" + f.typeName(t.Elem())
	case t.PkgPath() == "":
		return t.Name()
	}
	return f.Agentkit("resource") + "." + t.Name()
}

// braces spells the content of a struct or a slice.
func (f file) braces(v reflect.Value) string {
	elements := f.elements
	if v.Kind() == reflect.Struct {
		elements = f.members
	}
	switch v.Interface().(type) {
	case resource.Spec, resource.Action, []resource.Action, []resource.Include, []resource.Field:
		return "{\n" + strings.Join(elements(v), ",\n") + ",\n}"
	}
	return "{" + strings.Join(elements(v), ", ") + "}"
}

func (f file) elements(slice reflect.Value) (elements []string) {
	for _, v := range slice.Seq2() {
		if v.Kind() == reflect.Struct {
			elements = append(elements, f.braces(v))
		} else {
			elements = append(elements, f.literal(v.Interface()))
		}
	}
	return elements
}

// members leaves out zero values, and a spec's Fields, which the code has beside their readers.
func (f file) members(record reflect.Value) (members []string) {
	isField := record.Type() == reflect.TypeFor[resource.Field]()
	for member, v := range record.Fields() {
		if v.IsZero() || member.Name == "Fields" {
			continue
		}
		text := member.Name + ": " + f.literal(v.Interface())
		if isField && (member.Name == "Values" || member.Name == "Description") {
			text = "\n" + text // these may be long
		}
		members = append(members, text)
	}
	return members
}
