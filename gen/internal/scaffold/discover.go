package scaffold

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"

	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
)

// A Found is a struct that looks like a table.
type Found struct {
	Type  *types.TypeName
	Model *model.Model
}

// Discover returns the program's likely tables. Nothing in Go marks one, so it
// goes by GORM's traces, and leaves out bases that other structs embed.
func Discover(p *load.Program) []Found {
	structs, migrated := structsOf(p), migratedNames(p)
	certain, traced, embedded := map[*types.TypeName]bool{}, map[*types.TypeName]bool{}, map[*types.TypeName]bool{}
	withModels := map[*types.Package]bool{}
	for _, s := range structs {
		certain[s.Type] = migrated[s.Type.Pkg().Name()+"."+s.Type.Name()] || s.Model.Declares("TableName")
		if !certain[s.Type] && !usesGORM(s.Model) {
			continue
		}
		traced[s.Type], withModels[s.Type.Pkg()] = true, true
		for _, embed := range s.Model.Embeds {
			embedded[model.TypeName(embed.Var.Type())] = true
		}
	}
	var tables []Found
	for _, s := range structs {
		likely := traced[s.Type] || withModels[s.Type.Pkg()] && len(s.Model.PrimaryKey) > 0
		wrapsTable := slices.ContainsFunc(s.Model.Embeds, func(f *model.Field) bool { return certain[model.TypeName(f.Var.Type())] })
		if certain[s.Type] || likely && !embedded[s.Type] && !wrapsTable {
			tables = append(tables, s)
		}
	}
	return tables
}

func structsOf(p *load.Program) (structs []Found) {
	for _, pkg := range p.Packages {
		for _, name := range pkg.Types.Scope().Names() {
			obj, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || obj.IsAlias() {
				continue
			}
			if m := declare.Model(obj, p, new(diag.List)); m != nil {
				structs = append(structs, Found{obj, m})
			}
		}
	}
	return structs
}

func usesGORM(m *model.Model) bool {
	return slices.ContainsFunc(slices.Concat(m.Fields, m.Embeds), func(f *model.Field) bool { return f.Tag.Get("gorm") != "" })
}

// migratedNames returns the "package.Type" of each value that is written out in a
// call of AutoMigrate.
func migratedNames(p *load.Program) map[string]bool {
	const method = "AutoMigrate"
	names := map[string]bool{}
	for _, pkg := range p.Packages {
		for _, path := range pkg.GoFiles {
			src, _ := os.ReadFile(path)
			if !bytes.Contains(src, []byte(method)) {
				continue
			}
			file, _ := parser.ParseFile(token.NewFileSet(), path, src, parser.SkipObjectResolution)
			for node := range ast.Preorder(file) {
				if call, ok := node.(*ast.CallExpr); ok {
					if fn, ok := call.Fun.(*ast.SelectorExpr); ok && fn.Sel.Name == method {
						collectNames(call.Args, pkg.Name, names)
					}
				}
			}
		}
	}
	return names
}

func collectNames(args []ast.Expr, pkg string, names map[string]bool) {
	for _, arg := range args {
		ast.Inspect(arg, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				names[types.ExprString(node)] = true
				return false
			case *ast.Ident:
				names[pkg+"."+node.Name] = true
			}
			return true
		})
	}
}
