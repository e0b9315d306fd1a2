package declare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
)

// readFields gathers each field's options from tags, field directives and the
// resource's lists. Renames go first, so that the rest can use the new names.
func (b *builder) readFields(directives []grammar.Directive) {
	for _, f := range b.Model.Fields {
		field := &Field{Field: f, name: model.Snake(f.Path), options: options{}}
		b.all = append(b.all, field)
		b.apply(field, b.tag(f)...)
	}
	for _, embed := range b.Model.Embeds {
		if options := b.tag(embed); len(options) > 0 {
			b.found.Errorf(options[0].Pos, "name its fields one by one in fields=", "%s is an embedded struct, and cannot be declared as a whole", embed.Path)
		}
	}
	for _, renaming := range []bool{true, false} {
		for _, d := range directives {
			if d.Name == grammar.Field && renaming == slices.ContainsFunc(d.Options, func(o grammar.Option) bool { return o.Name == "name" }) {
				b.apply(b.find(d.Argument), d.Options...)
			}
		}
	}
	for _, item := range b.options["fields"].Items {
		f := b.find(item)
		if f != nil && !slices.Contains(b.exposed, f) {
			f.options["expose"] = flag("expose", item.Pos)
			b.exposed = append(b.exposed, f)
		}
		b.apply(f, grammar.Flags(item, b.found)...)
	}
	for _, use := range []string{"searchable", "filterable", "sortable", "creatable", "updatable", "unmasked"} {
		for _, item := range b.options[use].Items {
			b.apply(b.find(item), flag(use, item.Pos))
		}
	}
	for _, f := range slices.Concat(b.all, b.derived) {
		if f.options.has("expose") && !slices.Contains(b.exposed, f) {
			b.exposed = append(b.exposed, f)
		}
	}
}

func (b *builder) apply(f *Field, options ...grammar.Option) {
	if f == nil {
		return
	}
	for _, o := range options {
		if f.derived && o.Name == "name" {
			b.found.Errorf(o.Pos, "change the word after //agentkit:derived", "%s is derived, and already has its name", f.name)
			continue
		}
		f.options.add(o, b.found)
		f.Unique = f.Unique || o.Name == "unique"
	}
	f.name = f.options.text("name", f.name)
}

// tag returns the options in the field's tag that apply to this resource. A view
// takes none. Nor are another resource's inherited by embedding it, since its
// directives, which may restrict them, are not.
func (b *builder) tag(f *model.Field) []grammar.Option {
	if b.Type.IsAlias() || !strings.Contains(strings.ToLower(string(f.Tag)), "kit") {
		return nil
	}
	for p := f.Parent; p != nil; p = p.Parent {
		if base := model.TypeName(p.Var.Type()); base != nil && b.program.Declarations(base).IsResource(base.Name()) {
			return nil
		}
	}
	return b.program.Declarations(f.Var).Tags[grammar.FieldID{Line: b.program.Position(f.Var).Line, Name: f.Var.Name()}]
}

// find returns the derived field with the name, or the model's field with the Go
// name or, failing that, the wire name. Otherwise it reports the mistake and
// returns nil.
func (b *builder) find(item grammar.Item) *Field {
	if i := slices.IndexFunc(b.derived, func(f *Field) bool { return f.name == item.Text }); i >= 0 {
		return b.derived[i]
	}
	return b.findInModel(item)
}

func (b *builder) findInModel(item grammar.Item) *Field {
	matches := b.named(item.Text)
	if len(matches) == 1 {
		return matches[0]
	}
	b.incomplete = true
	switch {
	case len(matches) > 1:
		b.found.Errorf(item.Pos, "write "+alternatives(matches), "%q could be more than one field of %s", item.Text, b.Type.Name())
	case slices.ContainsFunc(b.relations, func(d grammar.Directive) bool { return d.Argument.Text == item.Text }):
		b.found.Errorf(item.Pos, "to write through it, give "+b.Type.Name()+" a GORM relation, and include that instead",
			"%s is a declared relation, which only include= can name", item.Text)
	default:
		b.found.Errorf(item.Pos, b.suggestion(item.Text), "%s has no field %q", b.Type.Name(), item.Text)
	}
	return nil
}

func (b *builder) named(name string) []*Field {
	matches := b.matching(func(f *Field) bool { return f.Var.Exported() && (f.Path == name || f.FullPath == name) })
	if len(matches) == 0 {
		matches = b.matching(func(f *Field) bool { return f.name == name || f.options.has("name") && model.Snake(f.Path) == name })
	}
	if loaded := slices.DeleteFunc(slices.Clone(matches), func(f *Field) bool { return !f.Var.Exported() }); len(loaded) > 0 {
		return loaded
	}
	return matches
}

func (b *builder) matching(match func(*Field) bool) (fields []*Field) {
	for _, f := range b.all {
		if match(f) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (b *builder) suggestion(name string) string {
	if name == "*" {
		return "there is no wildcard: a column added later must stay hidden"
	}
	if inside := b.matching(func(f *Field) bool {
		return f.Parent != nil && (model.Snake(f.Var.Name()) == model.Snake(name) || model.Snake(f.Parent.Path) == model.Snake(name))
	}); len(inside) > 0 {
		return "did you mean " + alternatives(inside) + "?"
	}
	if slices.Contains(b.Model.Methods(), name) {
		return fmt.Sprintf("it is a method: write //agentkit:derived %s method=%s", model.Snake(name), name)
	}
	var names []string
	for _, f := range slices.Concat(b.all, b.derived) {
		if jsonName, _, _ := strings.Cut(f.Tag.Get("json"), ","); jsonName == name || f.Column == name {
			return fmt.Sprintf("did you mean %q? JSON and column names do not count", f.Path)
		}
		if name == strings.ToLower(name) {
			names = append(names, f.name)
		} else {
			names = append(names, f.Path)
		}
	}
	return diag.DidYouMean(name, names, fmt.Sprintf("\"agentkit explain\" lists the fields of %s", b.Type.Name()))
}

func alternatives(fields []*Field) string {
	var paths []string
	for _, f := range fields {
		paths = append(paths, fmt.Sprintf("%q", f.Path))
	}
	return strings.Join(paths, " or ")
}

func (b *builder) findExposed(option string, item grammar.Item) *Field {
	f := b.find(item)
	if f == nil || f.Read != nil {
		return f
	}
	if b.incomplete = true; !f.options.has("expose") {
		b.found.Errorf(item.Pos, "add it to fields=", "%s names %s, which is not exposed", option, f.Path)
	}
	return nil
}
