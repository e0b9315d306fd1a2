package declare

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
)

const typeFix = "write type= with string, int, float, decimal, bool or time"

var (
	// sources are the options of which a derived field has one.
	sources   = []string{"sql", "json", "method"}
	typeNames = []resource.Kind{resource.String, resource.Int, resource.Float, resource.Decimal, resource.Bool, resource.Time}
)

func (r *Resource) readDerived(d grammar.Directive) {
	name := d.Argument.Text
	if slices.ContainsFunc(r.derived, func(f *Field) bool { return f.name == name }) {
		r.found.Errorf(d.Argument.Pos, "give more options with //agentkit:field "+name, "%s is derived twice", name)
		return
	}
	f := &Field{Field: &model.Field{Path: name}, derived: true, name: name, options: options{}}
	r.derived = append(r.derived, f)
	r.apply(f, d.Options...)
	if _, ok := f.source(); !ok && !explained(*r.found, d.Pos) {
		r.found.Errorf(d.Argument.Pos, "give it one of sql=, json= and method=", "%s has no source", name)
	}
}

// source returns the option that a derived field's value comes from.
func (f *Field) source() (grammar.Option, bool) {
	for _, name := range sources {
		if o, ok := f.options[name]; ok {
			return o, true
		}
	}
	return grammar.Option{}, false
}

// wellNamed reports whether a directive's name can be a wire name, and says so if not.
func wellNamed(name grammar.Item, found *diag.List) bool {
	if names.Wire.MatchString(name.Text) {
		return true
	}
	fix := names.WireRule
	if snake := model.Snake(name.Text); names.Wire.MatchString(snake) {
		fix = "write " + snake
	}
	found.Errorf(name.Pos, fix, "%q cannot be a wire name", name.Text)
	return false
}

// derive fills in a derived field's source and returns how to read it, or reports
// a mistake and returns nil.
func (r *Resource) derive(f *Field, spec *resource.Field) (read *model.Scalar) {
	source, ok := f.source()
	if !ok || !wellNamed(grammar.Item{Text: f.name, Pos: f.options["expose"].Pos}, r.found) {
		return nil
	}
	for _, name := range sources {
		if other, ok := f.options[name]; ok && name != source.Name {
			r.found.Errorf(other.Pos, "keep one of sql=, json= and method=", "%s has more than one source", f.name)
			return nil
		}
	}
	switch item := source.Items[0]; source.Name {
	case "method":
		read, spec.Method = r.fromMethod(f, item), item.Text
	case "json":
		read = r.fromJSON(f, item, spec)
	case "sql":
		read, spec.SQL = r.fromSQL(f, item), item.Text
	}
	if read != nil && !f.options.has("allowSecret") {
		r.refuseSecrets(f, spec, read.Kind, source.Pos)
	}
	return read
}

func (r *Resource) fromMethod(f *Field, name grammar.Item) *model.Scalar {
	read, refusal := r.Model.Method(name.Text)
	switch {
	case refusal != nil:
		r.found.Errorf(name.Pos, refusal.Fix, "the method %s cannot be a field: it %s", name.Text, refusal.Reason)
	case read == nil:
		fix := diag.DidYouMean(name.Text, r.Model.Methods(), "name a method of the model, without brackets")
		r.found.Errorf(name.Pos, fix, "%s has no exported method %q", r.Type.Name(), name.Text)
	case f.options.has("type"):
		r.found.Errorf(f.options["type"].Pos, "remove type=", "the type of %s is what its method returns", f.name)
	}
	return read
}

func (r *Resource) fromSQL(f *Field, sql grammar.Item) *model.Scalar {
	expression, err := sqltext.Parse(sql.Text)
	if err != nil {
		r.found.Errorf(sql.Pos, `write one expression over the model's own columns, as in sql="quota - used"`, "in %s, %v", f.name, err)
		return nil
	}
	read := r.selected(f, "")
	bare := strings.Trim(expression.Rewrite(func(string) string { return "" }), "() \t") == ""
	for _, name := range expression.Columns {
		switch column := r.Model.Column(name.Name); {
		case column == nil:
			r.found.Errorf(sql.Pos, r.columnSuggestion(name.Name), "%s has no column %q", r.Type.Name(), name.Name)
			read = nil
		case column.WriteOnly() || bare && column.Scalar == nil:
			r.found.Errorf(sql.Pos, column.Refusal.Fix, "%s would show %s, which %s", f.name, column.Path, column.Refusal.Reason)
			read = nil
		case !slices.Contains(f.Sources, column):
			f.Sources = append(f.Sources, column)
			r.refuseStored(f, column, sql.Pos)
		}
	}
	return read
}

func (r *Resource) columnSuggestion(name string) string {
	var columns []string
	for _, f := range r.Model.Fields {
		if f.Column != "" {
			columns = append(columns, f.Column)
		}
	}
	return diag.DidYouMean(name, columns, "name a column of the model, or its Go field; text goes in single quotes")
}

// refuseStored refuses SQL that may show what exposing its column would not.
func (r *Resource) refuseStored(f *Field, column *model.Field, pos token.Position) {
	const orAllow = "; if agents may see what is stored, give it the allowSecret option"
	switch {
	case f.options.has("allowSecret"):
	case column.Scalar != nil && column.Scalar.Marshaller != "":
		r.found.Errorf(pos, "compute the field with method="+orAllow,
			"%s reads %s as it is stored, not as its marshaller prints it", f.name, column.Path)
	case column.StoresJSON() && f.options.text("type", "") == string(resource.String):
		r.found.Errorf(pos, "with json=, only the scalar that you name can leave"+orAllow,
			"%s could show any part of the JSON in %s", f.name, column.Path)
	}
}

func (r *Resource) fromJSON(f *Field, path grammar.Item, spec *resource.Field) *model.Scalar {
	document, keys := r.document(path)
	switch {
	case document == nil:
		return nil
	case !document.MayStoreJSON():
		r.found.Errorf(path.Pos, `json= starts with a field that is tagged gorm:"serializer:json", or has a JSON type`, "%s is not stored as JSON", document.Path)
		return nil
	case strings.Join(keys, "") == "":
		r.found.Errorf(path.Pos, "name one scalar in it, as in json="+document.Path+".key", "json= names all of %s, whose content no allowlist covers", document.Path)
		return nil
	}
	f.Sources, spec.Path, spec.JSON = []*model.Field{document.Field}, document.Path, strings.Join(keys, ".")
	member := document.Member(keys)
	r.checkMember(f, path, member)
	return r.selected(f, member.Type)
}

// document splits a json= path into a field, whose name may have dots too, and keys.
func (r *Resource) document(path grammar.Item) (*Field, []string) {
	parts := strings.Split(path.Text, ".")
	for i := range parts {
		if matches := r.named(strings.Join(parts[:i+1], ".")); len(matches) == 1 {
			return matches[0], parts[i+1:]
		}
	}
	return r.findInModel(grammar.Item{Text: parts[0], Pos: path.Pos}), parts[1:]
}

// checkMember points out a path at which the Go type never stores what is declared.
func (r *Resource) checkMember(f *Field, path grammar.Item, m model.Member) {
	declared := f.options.text("type", m.Type)
	storedAs := map[string][]string{"string": {"time", "decimal"}, "int": {"float", "decimal"}, "float": {"decimal"}}
	switch near := diag.DidYouMean(cmp.Or(m.Meant, m.Missing), m.Keys, ""); {
	case near != "":
		r.found.Errorf(path.Pos, near+" Keys are spelt as they are stored", "the Go type of %s has no JSON key %q there", f.Sources[0].Path, m.Missing)
	case m.Missing != "":
		f.warnf(r.found, path.Pos, "unless other code stores it, "+f.name+" is always null", "the Go type of %s has no JSON key %q there", f.Sources[0].Path, m.Missing)
	case m.Type == "object":
		f.warnf(r.found, path.Pos, "lead the path on to a scalar", "%s holds objects, so %s shows nothing", path.Text, f.name)
	case m.List && !f.options.has("list"):
		f.warnf(r.found, path.Pos, "give it the list option", "%s is a list, so %s is always null", path.Text, f.name)
	case m.Type != "" && !m.List && f.options.has("list"):
		f.warnf(r.found, path.Pos, "remove list", "%s is not a list, so %s shows nothing", path.Text, f.name)
	case m.Type != "" && declared != m.Type && !slices.Contains(storedAs[m.Type], declared):
		f.warnf(r.found, f.options["type"].Pos, "write type="+m.Type, "%s has the type %s, and a value of another type than %s is null", path.Text, m.Type, declared)
	}
}

// selected describes a value that the database gives. Likely is a guess at its type.
func (r *Resource) selected(f *Field, likely string) *model.Scalar {
	if !f.options.has("type") {
		source, _ := f.source()
		fix := typeFix
		if slices.Contains(typeNames, resource.Kind(likely)) {
			fix = "write type=" + likely
		}
		r.found.Errorf(source.Pos, fix, "%s needs a type", f.name)
		return nil
	}
	return &model.Scalar{Kind: r.kind(f), Nullable: true}
}

// kind returns what type= names, which is text by default.
func (r *Resource) kind(f *Field) resource.Kind {
	kind := resource.Kind(f.options.text("type", string(resource.String)))
	if !slices.Contains(typeNames, kind) {
		r.found.Errorf(f.options["type"].Items[0].Pos, typeFix, "unknown type %q", kind)
		return resource.String
	}
	return kind
}

// refuseSecrets holds a derived field's name and sources to the rule for columns.
func (r *Resource) refuseSecrets(f *Field, spec *resource.Field, kind resource.Kind, pos token.Position) {
	const fix = "leave it out or, if agents may see it, give it the allowSecret option"
	for _, source := range f.Sources {
		if reason := source.Sensitive(model.Snake(source.Path)); reason != "" {
			r.found.Errorf(pos, fix, "%s reads %s, which %s", f.name, source.Path, reason)
			return
		}
	}
	for _, name := range append(strings.Split(spec.JSON, "."), spec.JSON, spec.Method, f.name) {
		if model.IsSecretName("", strings.ReplaceAll(name, "-", "_"), kind) {
			r.found.Errorf(pos, fix, "in the derived field %s, %q looks like a secret", f.name, name)
			return
		}
	}
}

// checkRestrictedSources keeps a restricted value from leaving under another name.
func (r *Resource) checkRestrictedSources() {
	for i, f := range r.Fields {
		for j, other := range r.Fields {
			open, closed := &r.Spec.Fields[i], &r.Spec.Fields[j]
			if open.Restricted || !closed.Restricted || closed.SQL != "" || !overlap(open.JSON, closed.JSON) ||
				!slices.ContainsFunc(f.Sources, func(s *model.Field) bool { return slices.Contains(other.Sources, s) }) {
				continue
			}
			fix := fmt.Sprintf("make %s restricted too", f.name)
			r.found.Errorf(r.Position(f.name, "source"), fix, "%s could show what the restricted field %s holds", f.name, other.name)
		}
	}
}

// overlap reports whether two paths of keys can meet. An empty one is the whole column.
func overlap(a, b string) bool { return a == "" || b == "" || a == b }

// Source spells where a derived field's value comes from, such as json=Settings.theme. It is
// empty for any other field.
func (f *Field) Source() string {
	switch o, derived := f.source(); {
	case !derived:
		return ""
	case o.Name == "sql":
		return fmt.Sprintf("sql=%q", o.Items[0].Text)
	default:
		return o.Name + "=" + o.Items[0].Text
	}
}
