package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

// constants names the constant of package resource that has each value.
var constants = map[any]string{
	resource.Get: "Get", resource.List: "List", resource.Search: "Search", resource.Aggregate: "Aggregate",
	resource.DeniedNever: "DeniedNever", resource.DeniedEquality: "DeniedEquality", resource.DeniedAlways: "DeniedAlways",
	resource.SearchLike: "SearchLike", resource.SearchFullText: "SearchFullText",
	resource.Bool: "Bool", resource.Int: "Int", resource.Float: "Float", resource.String: "String", resource.Time: "Time",
	resource.Duration: "Duration", resource.UUID: "UUID", resource.Decimal: "Decimal", resource.Custom: "Custom", resource.Opaque: "Opaque",
	resource.AsString: "AsString", resource.AsDate: "AsDate", resource.AsUnix: "AsUnix", resource.AsUnixMilli: "AsUnixMilli", resource.AsUnixNano: "AsUnixNano",
}

func (f *file) resource(r *declare.Resource, variable string) {
	var fields []jen.Code
	for i, field := range r.Fields {
		reader := jen.Func().Params(jen.Id("m").Op("*").Add(typeName(r.Type))).Qual(scalarPackage, "Value")
		fields = append(fields, jen.Qual(runtimePackage, "Expose").Call(fieldSpec(&r.Spec.Fields[i]), jen.Line().Add(reader, body(field.Read))))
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
		includes = append(includes, jen.Values(literal("Name", inc.Name), literal("Path", inc.Path), literal("Target", inc.Target), literal("Many", inc.Many)))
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
		when(len(includes) > 0, pair("Includes", jen.Index().Qual(resourcePackage, "Include").Add(lines(includes...)))),
	))
}

func fieldSpec(f *resource.Field) jen.Code {
	return jen.Qual(resourcePackage, "Field").Values(
		literal("Name", f.Name), literal("Path", f.Path), named("Kind", f.Kind),
		literal("Nullable", f.Nullable), literal("Encoded", f.Encoded), named("As", f.As),
		literal("Searchable", f.Searchable), literal("Filterable", f.Filterable), literal("Sortable", f.Sortable), literal("Restricted", f.Restricted),
		when(len(f.Values) > 0, jen.Line().Add(list("Values", jen.Qual(resourcePackage, "Choice"), f.Values, choice))),
		when(f.Description != "", jen.Line().Add(literal("Description", f.Description))),
	)
}

func body(s *model.Scalar) jen.Code {
	read := jen.Qual(scalarPackage, s.Reader)
	switch {
	case s.Valid != "":
		read = jen.Qual(scalarPackage, "Nullable").Call(selector(s.Valid), selector(s.Selector), read)
	case s.Pointer:
		read = jen.Qual(scalarPackage, "Pointer").Call(selector(s.Selector), read)
	default:
		read.Call(selector(s.Selector))
	}
	if len(s.Guards) == 0 {
		return jen.Values(jen.Return(read))
	}
	missing := selector(s.Guards[0]).Op("==").Nil()
	for _, guard := range s.Guards[1:] {
		missing.Op("||").Add(selector(guard)).Op("==").Nil()
	}
	return jen.Block(jen.If(missing).Block(jen.Return(jen.Qual(scalarPackage, "Null").Call())), jen.Return(read))
}

func selector(path string) *jen.Statement { return jen.Id("m").Dot(path) }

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
