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
	structs := structsOf(p)
	e := gather(structs, migratedNames(p))
	return slices.DeleteFunc(structs, func(s Found) bool { return !e.isTable(s) })
}

// evidence is what a program says of its structs.
type evidence struct {
	certain, embedded, related map[*types.TypeName]bool
	// A package that migrates its tables by name leaves little to guess: its other
	// structs with an ID are requests and responses.
	usesGORM, migrates map[*types.Package]bool
}

func gather(structs []Found, migrated map[string]bool) evidence {
	e := evidence{
		certain: map[*types.TypeName]bool{}, embedded: map[*types.TypeName]bool{}, related: map[*types.TypeName]bool{},
		usesGORM: map[*types.Package]bool{}, migrates: map[*types.Package]bool{},
	}
	for _, s := range structs {
		pkg := s.Type.Pkg()
		isMigrated := migrated[pkg.Name()+"."+s.Type.Name()]
		if e.certain[s.Type] = isMigrated || s.Model.Declares("TableName"); !e.certain[s.Type] && !usesGORM(s.Model) {
			continue
		}
		e.usesGORM[pkg], e.migrates[pkg] = true, e.migrates[pkg] || isMigrated
		for _, embed := range s.Model.Embeds {
			e.embedded[model.TypeName(embed.Var.Type())] = true
		}
		for _, f := range s.Model.Fields {
			if f.Relation != nil {
				e.related[model.TypeName(f.Relation.Target)] = true
			}
		}
	}
	return e
}

func (e evidence) isTable(s Found) bool {
	pkg, keyed := s.Type.Pkg(), len(s.Model.PrimaryKey) > 0
	wrapsTable := slices.ContainsFunc(s.Model.Embeds, func(f *model.Field) bool { return e.certain[model.TypeName(f.Var.Type())] })
	switch {
	case e.certain[s.Type] || e.related[s.Type]:
		return true
	case e.embedded[s.Type] || wrapsTable:
		return false
	case e.migrates[pkg]:
		return keyed && usesGORM(s.Model)
	}
	return usesGORM(s.Model) || keyed && e.usesGORM[pkg]
}

func structsOf(p *load.Program) (structs []Found) {
	for _, obj := range p.Types("") {
		if m := declare.Model(obj, p, new(diag.List)); m != nil && !obj.IsAlias() {
			structs = append(structs, Found{obj, m})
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
