package grammar

import (
	"cmp"
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/diag"
)

const (
	tagKey = "agentkit"
	prefix = "//" + tagKey + ":"
)

// A File is the declarations in one Go file.
type File struct {
	// Types has each type's directives, from its doc comment and its blank fields.
	Types map[string][]Directive
	// Tags has the options in each field's agentkit tag.
	Tags map[FieldID][]Option
	// Defined has the types that are defined from another named type.
	Defined map[string]bool
	// Summaries has the first paragraph of each type's doc comment, and Comments that of
	// each field's.
	Summaries map[string]string
	Comments  map[FieldID]string
}

// A FieldID finds a struct field in a file. It has no column, since compiled
// packages give none.
type FieldID struct {
	Line int
	Name string
}

// IsResource reports whether the type has a resource directive.
func (f *File) IsResource(typeName string) bool { return f.has(typeName, Resource) }

// IsAction reports whether the type has an action directive.
func (f *File) IsAction(typeName string) bool { return f.has(typeName, Action) }

func (f *File) has(typeName, directive string) bool {
	return slices.ContainsFunc(f.Types[typeName], func(d Directive) bool { return d.Name == directive })
}

type fileReader struct {
	*File
	fset     *token.FileSet
	found    *diag.List
	attached map[*ast.CommentGroup]bool
	blanks   map[*ast.Field]bool
}

// ReadFile parses every declaration in the file, and reports whatever looks like
// one but would have no effect.
func ReadFile(fset *token.FileSet, file *ast.File, found *diag.List) *File {
	r := fileReader{
		File: &File{
			Types: map[string][]Directive{}, Tags: map[FieldID][]Option{}, Defined: map[string]bool{},
			Summaries: map[string]string{}, Comments: map[FieldID]string{},
		},
		fset: fset, found: found, attached: map[*ast.CommentGroup]bool{}, blanks: map[*ast.Field]bool{},
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			r.typeDecl(decl)
		}
	}
	for _, group := range file.Comments {
		r.strays(group)
	}
	return r.File
}

func (r *fileReader) typeDecl(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		spec := spec.(*ast.TypeSpec)
		name, doc := spec.Name.Name, spec.Doc
		if !decl.Lparen.IsValid() {
			doc = decl.Doc
		}
		before := len(*r.found)
		r.doc(name, doc)
		r.Summaries[name] = summary(doc)
		if body, ok := spec.Type.(*ast.StructType); ok {
			r.blankFields(name, body)
		} else {
			r.Defined[name] = !spec.Assign.IsValid()
		}
		if r.IsAction(name) {
			r.action(name)
		} else if directives := r.Types[name]; len(directives) > 0 && !r.IsResource(name) && len(*r.found) == before {
			r.found.Errorf(directives[0].Pos, "add //agentkit:resource; an embedded base passes on its fields' tags, never its directives",
				"%s has a %s directive, but is not a resource", name, directives[0].Name)
		}
		r.tags(spec.Type)
	}
}

func summary(doc *ast.CommentGroup) string {
	paragraph, _, _ := strings.Cut(doc.Text(), "\n\n")
	return strings.Join(strings.Fields(paragraph), " ")
}

// action reports and drops the directives that an action cannot have.
func (r *fileReader) action(typeName string) {
	r.Types[typeName] = slices.DeleteFunc(r.Types[typeName], func(d Directive) bool {
		misplaced := d.Name != Action && d.Name != Description && d.Name != Field
		if misplaced {
			r.found.Errorf(d.Pos, "move it to the model or its view", "%s is an action, so it cannot have a %s directive", typeName, d.Name)
		}
		return misplaced
	})
}

func (r *fileReader) doc(typeName string, doc *ast.CommentGroup) {
	if doc == nil {
		return
	}
	r.attached[doc] = true
	for _, c := range doc.List {
		if text, ok := strings.CutPrefix(c.Text, prefix); ok && nearMiss(c.Text) == "" {
			r.directive(typeName, text, r.fset.Position(c.Pos()), len(prefix))
		}
	}
	for _, c := range doc.List {
		if len(r.Types[typeName]) > 0 && isContinuation(c.Text) {
			r.found.Errorf(r.fset.Position(c.Pos()), "a directive is one line; repeat //agentkit:resource or //agentkit:field for more",
				"these options are in a plain comment, so they have no effect")
		}
	}
}

// directive parses text, which starts offset bytes after pos.
func (r *fileReader) directive(typeName, text string, pos token.Position, offset int) {
	first := len(*r.found)
	start := diag.Shift(pos, offset)
	d, ok := ParseDirective(text, start, r.found)
	// A fault in the directive as a whole belongs at the start of its comment.
	for i := first; i < len(*r.found); i++ {
		if f := &(*r.found)[i]; f.Pos == start {
			f.Pos = pos
		}
	}
	if d.Pos = pos; ok {
		r.Types[typeName] = append(r.Types[typeName], d)
	}
}

func (r *fileReader) blankFields(typeName string, body *ast.StructType) {
	for _, field := range body.Fields.List {
		if len(field.Names) == 1 && field.Names[0].Name == "_" {
			r.blanks[field] = true
			if text, pos, ok := r.tag(field); ok {
				r.directive(typeName, text, pos, 0)
			}
		}
	}
}

func (r *fileReader) tags(expr ast.Expr) {
	for node := range ast.Preorder(expr) {
		field, ok := node.(*ast.Field)
		if !ok || r.blanks[field] {
			continue
		}
		for _, name := range fieldNames(field) {
			r.Comments[r.id(name)] = summary(cmp.Or(field.Comment, field.Doc))
		}
		text, pos, ok := r.tag(field)
		if !ok {
			continue
		}
		if words := strings.FieldsFunc(text, isSeparator); len(words) > 0 && words[0] == Resource {
			r.found.Errorf(pos, "move it to a blank field of the model: _ struct{} `agentkit:\"resource\"`", "a resource cannot be declared on this field")
			continue
		}
		options := ParseFieldOptions(text, pos, r.found)
		for _, name := range fieldNames(field) {
			r.Tags[r.id(name)] = options
		}
	}
}

func (r *fileReader) id(name *ast.Ident) FieldID {
	return FieldID{r.fset.Position(name.Pos()).Line, name.Name}
}

// tag returns the value of the field's agentkit tag, and where it starts.
func (r *fileReader) tag(field *ast.Field) (string, token.Position, bool) {
	if field.Tag == nil {
		return "", token.Position{}, false
	}
	pos := r.fset.Position(field.Tag.Pos())
	tag, _ := strconv.Unquote(field.Tag.Value)
	if offset, problem := tagNearMiss(tag); problem != "" {
		r.found.Errorf(diag.Shift(pos, offset+1), "write it once, after a space, as in `json:\"id\" agentkit:\"expose filterable\"`", "%s", problem)
		return "", pos, false
	}
	text, ok := reflect.StructTag(tag).Lookup(tagKey)
	return text, diag.Shift(pos, strings.Index(field.Tag.Value, tagKey+":")+len(tagKey+`:"`)), ok
}

func fieldNames(field *ast.Field) []*ast.Ident {
	if len(field.Names) > 0 {
		return field.Names
	}
	for node := range ast.Preorder(field.Type) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			return []*ast.Ident{node.Sel}
		case *ast.Ident:
			return []*ast.Ident{node}
		}
	}
	return nil
}

func (r *fileReader) strays(group *ast.CommentGroup) {
	for _, c := range group.List {
		pos := r.fset.Position(c.Pos())
		if meant := nearMiss(c.Text); meant != "" {
			r.found.Errorf(pos, "write "+prefix+meant+", in lower case and without spaces",
				"this comment looks like a directive, but is not one")
		} else if strings.HasPrefix(c.Text, prefix) && !r.attached[group] {
			r.found.Errorf(pos, "put it directly above a package-level type, with no blank line between; on a field, use a tag",
				"this directive is not attached to a type")
		}
	}
}
