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
func (r *Resource) readFields(directives []grammar.Directive) {
	for _, f := range r.Model.Fields {
		field := &Field{Field: f, name: model.Snake(f.Path), options: options{}}
		r.all = append(r.all, field)
		r.apply(field, r.tag(f)...)
	}
	for _, embed := range r.Model.Embeds {
		if options := r.tag(embed); len(options) > 0 {
			r.found.Errorf(options[0].Pos, "name its fields one by one in fields=", "%s is an embedded struct, and cannot be declared as a whole", embed.Path)
		}
	}
	for _, renaming := range []bool{true, false} {
		for _, d := range directives {
			if d.Name == grammar.Field && renaming == slices.ContainsFunc(d.Options, func(o grammar.Option) bool { return o.Name == "name" }) {
				r.apply(r.find(d.Argument), d.Options...)
			}
		}
	}
	for _, item := range r.options["fields"].Items {
		f := r.find(item)
		if f != nil && !slices.Contains(r.exposed, f) {
			f.options["expose"] = flag("expose", item.Pos)
			r.exposed = append(r.exposed, f)
		}
		r.apply(f, grammar.Flags(item, r.found)...)
	}
	for _, use := range []string{"searchable", "filterable", "sortable", "creatable", "updatable", "unmasked"} {
		for _, item := range r.options[use].Items {
			r.apply(r.find(item), flag(use, item.Pos))
		}
	}
	for _, f := range slices.Concat(r.all, r.derived) {
		if f.options.has("expose") && !slices.Contains(r.exposed, f) {
			r.exposed = append(r.exposed, f)
		}
	}
}

func (r *Resource) apply(f *Field, options ...grammar.Option) {
	if f == nil {
		return
	}
	for _, o := range options {
		if f.derived && o.Name == "name" {
			r.found.Errorf(o.Pos, "change the word after //agentkit:derived", "%s is derived, and already has its name", f.name)
			continue
		}
		f.options.add(o, r.found)
		f.Unique = f.Unique || o.Name == "unique"
	}
	f.name = f.options.text("name", f.name)
}

// tag returns the options in the field's tag that apply to this resource. A view
// takes none. Nor are another resource's inherited by embedding it, since its
// directives, which may restrict them, are not.
func (r *Resource) tag(f *model.Field) []grammar.Option {
	if r.Type.IsAlias() || !strings.Contains(strings.ToLower(string(f.Tag)), "kit") {
		return nil
	}
	for p := f.Parent; p != nil; p = p.Parent {
		if base := model.TypeName(p.Var.Type()); base != nil && r.program.Declarations(base).IsResource(base.Name()) {
			return nil
		}
	}
	return r.program.Declarations(f.Var).Tags[grammar.FieldID{Line: r.program.Position(f.Var).Line, Name: f.Var.Name()}]
}

// find returns the derived field with the name, or the model's field with the Go
// name or, failing that, the wire name. Otherwise it reports the mistake and
// returns nil.
func (r *Resource) find(item grammar.Item) *Field {
	if i := slices.IndexFunc(r.derived, func(f *Field) bool { return f.name == item.Text }); i >= 0 {
		return r.derived[i]
	}
	return r.findInModel(item)
}

func (r *Resource) findInModel(item grammar.Item) *Field {
	matches := r.named(item.Text)
	if len(matches) == 1 {
		return matches[0]
	}
	r.incomplete = true
	switch {
	case len(matches) > 1:
		r.found.Errorf(item.Pos, "write "+alternatives(matches), "%q could be more than one field of %s", item.Text, r.Type.Name())
	case slices.ContainsFunc(r.relations, func(d grammar.Directive) bool { return d.Argument.Text == item.Text }):
		r.found.Errorf(item.Pos, "to write through it, give "+r.Type.Name()+" a GORM relation, and include that instead",
			"%s is a declared relation, which only include= can name", item.Text)
	default:
		r.found.Errorf(item.Pos, r.suggestion(item.Text), "%s has no field %q", r.Type.Name(), item.Text)
	}
	return nil
}

func (r *Resource) named(name string) []*Field {
	matches := r.matching(func(f *Field) bool { return f.Var.Exported() && (f.Path == name || f.FullPath == name) })
	if len(matches) == 0 {
		matches = r.matching(func(f *Field) bool { return f.name == name || f.options.has("name") && model.Snake(f.Path) == name })
	}
	if loaded := slices.DeleteFunc(slices.Clone(matches), func(f *Field) bool { return !f.Var.Exported() }); len(loaded) > 0 {
		return loaded
	}
	return matches
}

func (r *Resource) matching(match func(*Field) bool) (fields []*Field) {
	for _, f := range r.all {
		if match(f) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (r *Resource) suggestion(name string) string {
	if name == "*" {
		return "there is no wildcard: a column added later must stay hidden"
	}
	if inside := r.matching(func(f *Field) bool {
		return f.Parent != nil && (model.Snake(f.Var.Name()) == model.Snake(name) || model.Snake(f.Parent.Path) == model.Snake(name))
	}); len(inside) > 0 {
		return "did you mean " + alternatives(inside) + "?"
	}
	if slices.Contains(r.Model.Methods(), name) {
		return fmt.Sprintf("it is a method: write //agentkit:derived %s method=%s", model.Snake(name), name)
	}
	var names []string
	for _, f := range slices.Concat(r.all, r.derived) {
		if jsonName, _, _ := strings.Cut(f.Tag.Get("json"), ","); jsonName == name || f.Column == name {
			return fmt.Sprintf("did you mean %q? JSON and column names do not count", f.Path)
		}
		if name == strings.ToLower(name) {
			names = append(names, f.name)
		} else {
			names = append(names, f.Path)
		}
	}
	return diag.DidYouMean(name, names, fmt.Sprintf("\"agentkit explain\" lists the fields of %s", r.Type.Name()))
}

func alternatives(fields []*Field) string {
	var paths []string
	for _, f := range fields {
		paths = append(paths, fmt.Sprintf("%q", f.Path))
	}
	return strings.Join(paths, " or ")
}

func (r *Resource) findExposed(option string, item grammar.Item) *Field {
	f := r.find(item)
	if f == nil || f.Read != nil {
		return f
	}
	if r.incomplete = true; !f.options.has("expose") {
		r.found.Errorf(item.Pos, "add it to fields=", "%s names %s, which is not exposed", option, f.Path)
	}
	return nil
}
