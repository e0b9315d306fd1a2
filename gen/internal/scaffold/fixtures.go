package scaffold

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/gen/internal/source"
	"github.com/agentkit/agentkit/resource"
)

// personas are those of the scaffold's test. Each gets one fixture of every model.
var personas = []string{"alice", "bob"}

// AddFixtures returns the source of the access test with fixtures of the new views among
// the arguments of accesstest.SQLite. It is nil if the test has no such list.
func (p *Proposal) AddFixtures(src []byte) ([]byte, error) {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, TestFile, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	call := fixtureCall(parsed)
	if call == nil {
		return nil, nil
	}
	f := source.New(p.home)
	for _, spec := range parsed.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if f.Imports[imported] = path.Base(imported); spec.Name != nil {
			f.Imports[imported] = spec.Name.Name
		}
	}
	var added strings.Builder
	if last := call.Args[len(call.Args)-1]; fset.Position(last.End()).Line == fset.Position(call.Rparen).Line {
		added.WriteString(",\n")
	}
	for _, v := range p.Views {
		name := v.Name
		if v.Declared {
			name = f.Spell(v.Type.Type())
		}
		for i := range personas {
			fmt.Fprintf(&added, "&%s{%s},\n", name, fixture{f, v, i + 1}.fields(nil))
		}
	}
	at := fset.Position(call.Rparen).Offset
	return f.Finish(slices.Concat(src[:at], []byte(added.String()), src[at:]))
}

func fixtureCall(file *ast.File) *ast.CallExpr {
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) >= 2 && !call.Ellipsis.IsValid() {
			if fn, ok := call.Fun.(*ast.SelectorExpr); ok && fn.Sel.Name == "SQLite" {
				return call
			}
		}
	}
	return nil
}

// A fixture is the nth record of a view, from 1. Its keys are n, so it is linked to the
// nth fixture of every other view.
type fixture struct {
	*source.File
	view *View
	n    int
}

// fields returns the elements of the literal of one embedded struct, or of the model.
func (x fixture) fields(parent *model.Field) string {
	var elements []string
	for _, embed := range x.view.model.Embeds {
		if embed.Parent != parent || !embed.Var.Exported() {
			continue
		}
		if inner := x.fields(embed); inner != "" {
			literal := strings.Replace(x.Spell(embed.Var.Type()), "*", "&", 1)
			elements = append(elements, fmt.Sprintf("%s: %s{%s}", embed.Var.Name(), literal, inner))
		}
	}
	for _, f := range x.view.model.Fields {
		if f.Parent == parent && f.Scalar != nil && x.needs(f) {
			if value := x.literal(f, f.Var.Type()); value != "" {
				elements = append(elements, f.Var.Name()+": "+value)
			}
		}
	}
	return strings.Join(elements, ", ")
}

// needs reports whether a policy or a constraint is likely to depend on the field.
func (x fixture) needs(f *model.Field) bool {
	key := x.view.model.PrimaryKey
	if len(key) == 1 && key[0] == f && f.Column == "id" && f.Scalar.Kind == resource.Int {
		return false // the database counts
	}
	linked := slices.ContainsFunc(x.view.links, func(l link) bool { return slices.Contains(l.Own, f) && l.target != x.view })
	return linked || isOwner(f) || f.InUnique && !f.Scalar.Nullable || f.NotNull() && f.Scalar.Nullable
}

// literal spells a value of the type t for the field, or is empty if it knows none.
func (x fixture) literal(f *model.Field, t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		if value := x.literal(f, u.Elem()); value != "" {
			return fmt.Sprintf("new(%s(%s))", x.Spell(u.Elem()), value)
		}
		return fmt.Sprintf("new(%s)", x.Spell(u.Elem()))
	case *types.Array:
		return fmt.Sprintf("%s{%d}", x.Spell(t), x.n)
	case *types.Basic:
		switch {
		case u.Info()&types.IsNumeric != 0:
			return strconv.Itoa(x.n)
		case u.Info()&types.IsString != 0:
			return strconv.Quote(personas[x.n-1])
		}
	}
	return ""
}
