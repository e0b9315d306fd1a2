package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/model"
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

func (f *file) resource(r *declare.Resource, variable string) {
	var fields []jen.Code
	for i, field := range r.Fields {
		if field.Read.Reader == "" {
			fields = append(fields, jen.Qual(runtimePackage, "Expose").Types(typeName(r.Type)).Call(jen.Qual(resourcePackage, "Field").Add(fieldSpec(&r.Spec.Fields[i])), jen.Nil()))
			continue
		}
		reader := jen.Func().Params(jen.Id("m").Op("*").Add(typeName(r.Type))).Qual(scalarPackage, "Value")
		fields = append(fields, jen.Qual(runtimePackage, "Expose").Call(jen.Qual(resourcePackage, "Field").Add(fieldSpec(&r.Spec.Fields[i])), jen.Line().Add(reader, body(field.Read))))
	}
	name := r.Type.Name()
	if pkg := f.imported[r.Type.Pkg().Path()]; pkg != "" {
		name = pkg + "." + name
	}
	f.Commentf("%s is what agents may see of [%s].", variable, name)
	f.Var().Id(variable).Op("=").Qual(runtimePackage, "Resource").Types(typeName(r.Type)).Add(lines(
		pair("Spec", spec(&r.Spec)),
		pair("Fields", jen.Index().Qual(runtimePackage, "Field").Types(typeName(r.Type)).Add(lines(fields...))),
	)).Line()
}

func spec(s *resource.Spec) jen.Code {
	var includes []jen.Code
	for _, inc := range s.Includes {
		includes = append(includes, jen.Values(literal("Name", inc.Name), literal("Path", inc.Path), literal("Target", inc.Target),
			literal("Many", inc.Many), literal("HasOne", inc.HasOne), literal("On", inc.On),
			literal("Creatable", inc.Creatable), literal("Updatable", inc.Updatable), literal("Joined", inc.Joined), literal("Fills", inc.Fills)))
	}
	var actions []jen.Code
	for i := range s.Actions {
		actions = append(actions, action(&s.Actions[i]))
	}
	return jen.Qual(resourcePackage, "Spec").Add(lines(
		literal("Name", s.Name),
		literal("Plural", s.Plural),
		literal("Description", s.Description),
		literal("Version", s.Version),
		literal("Successor", s.Successor),
		literal("Removal", s.Removal),
		literal("MaxResults", s.MaxResults),
		list("Abilities", jen.Qual(resourcePackage, "Ability"), s.Abilities, constant),
		list("Key", jen.String(), s.Key, text),
		list("Order", jen.String(), s.Order, text),
		named("Denied", s.Denied),
		named("Search", s.Search),
		list("Requires", jen.String(), s.Requires, text),
		literal("AfterFind", s.AfterFind),
		list("Unmasked", jen.String(), s.Unmasked, text),
		list("HookKeeps", jen.String(), s.HookKeeps, text),
		list("HookDiscards", jen.String(), s.HookDiscards, text),
		when(len(includes) > 0, pair("Includes", jen.Index().Qual(resourcePackage, "Include").Add(lines(includes...)))),
		literal("MaxWrites", s.MaxWrites),
		list("WriteRequires", jen.String(), s.WriteRequires, text),
		when(len(actions) > 0, pair("Actions", jen.Index().Qual(resourcePackage, "Action").Add(lines(actions...)))),
	))
}

func action(a *resource.Action) jen.Code {
	var inputs []jen.Code
	for i := range a.Inputs {
		inputs = append(inputs, fieldSpec(&a.Inputs[i]))
	}
	return lines(
		literal("Name", a.Name),
		literal("Description", a.Description),
		literal("NoTransaction", a.NoTransaction),
		when(len(inputs) > 0, pair("Inputs", jen.Index().Qual(resourcePackage, "Field").Add(lines(inputs...)))),
	)
}

func fieldSpec(f *resource.Field) jen.Code {
	return jen.Values(
		literal("Name", f.Name), literal("Path", f.Path), literal("SQL", f.SQL), literal("JSON", f.JSON), literal("Method", f.Method),
		named("Kind", f.Kind), literal("List", f.List), literal("Unique", f.Unique),
		literal("Nullable", f.Nullable), list("Null", jen.String(), f.Null, text), literal("Encoded", f.Encoded), named("As", f.As),
		literal("Searchable", f.Searchable), literal("Filterable", f.Filterable), literal("Sortable", f.Sortable), literal("Restricted", f.Restricted),
		literal("Creatable", f.Creatable), literal("Updatable", f.Updatable), literal("Required", f.Required), literal("Unchecked", f.Unchecked),
		when(len(f.Values) > 0, jen.Line().Add(list("Values", jen.Qual(resourcePackage, "Choice"), f.Values, choice))),
		when(f.Description != "", jen.Line().Add(literal("Description", f.Description))),
	)
}

func body(s *model.Scalar) jen.Code {
	statements := guard(s.Guards)
	switch {
	case s.Method == "":
	case !s.Fallible && s.Selector == "v" && len(s.Guards) == 0:
		direct := *s
		direct.Selector = "m." + s.Method + "()"
		s = &direct
	default:
		statements = call(s)
	}
	if len(statements) == 0 {
		return jen.Values(jen.Return(read(s)))
	}
	return jen.Block(append(statements, jen.Return(read(s)))...)
}

// call runs the method, between the guards of the record and those of its result.
func call(s *model.Scalar) []jen.Code {
	n := slices.IndexFunc(s.Guards, func(g string) bool { return strings.HasPrefix(g, "v") })
	if n < 0 {
		n = len(s.Guards)
	}
	statements := guard(s.Guards[:n])
	if s.Fallible {
		statements = append(statements, jen.Id("v, err").Op(":=").Id("m").Dot(s.Method).Call(),
			jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Qual(scalarPackage, "Error").Call(jen.Err()))))
	} else {
		statements = append(statements, jen.Id("v").Op(":=").Id("m").Dot(s.Method).Call())
	}
	return append(statements, guard(s.Guards[n:])...)
}

func guard(pointers []string) []jen.Code {
	if len(pointers) == 0 {
		return nil
	}
	missing := jen.Id(strings.Join(pointers, " == nil || ") + " == nil")
	return []jen.Code{jen.If(missing).Block(jen.Return(jen.Qual(scalarPackage, "Null").Call()))}
}

func read(s *model.Scalar) jen.Code {
	reader, value := jen.Qual(scalarPackage, s.Reader), jen.Id(s.Selector)
	switch {
	case s.List:
		return jen.Qual(scalarPackage, "List").Call(value, reader)
	case s.Valid != "":
		return jen.Qual(scalarPackage, "Nullable").Call(jen.Id(s.Valid), value, reader)
	case s.Pointer:
		return jen.Qual(scalarPackage, "Pointer").Call(value, reader)
	}
	return reader.Call(value)
}

func pair(key string, value jen.Code) jen.Code { return jen.Id(key).Op(":").Add(value) }

// when returns code or nothing. It is how zero values are left out.
func when(present bool, code jen.Code) jen.Code {
	if !present {
		return jen.Null()
	}
	return code
}

func literal[V string | int | bool](key string, value V) jen.Code {
	var zero V
	return when(value != zero, pair(key, jen.Lit(value)))
}

func named[V ~string](key string, value V) jen.Code {
	return when(value != "", pair(key, constant(value)))
}

func list[V any](key string, element jen.Code, values []V, render func(V) jen.Code) jen.Code {
	return when(len(values) > 0, pair(key, jen.Index().Add(element).ValuesFunc(func(g *jen.Group) {
		for _, v := range values {
			g.Add(render(v))
		}
	})))
}

func constant[V ~string](value V) jen.Code { return jen.Qual(resourcePackage, constants[value]) }

func text(s string) jen.Code { return jen.Lit(s) }

func choice(c resource.Choice) jen.Code {
	return jen.Values(pair("Stored", text(c.Stored)), literal("Label", c.Label))
}
