package load

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
)

// Lookup returns the type that the entry names, or reports why not and returns nil.
func (p *Program) Lookup(e config.Entry) *types.TypeName {
	pkg := p.Package(e.Package)
	if pkg == nil || len(pkg.GoFiles)+len(pkg.IgnoredFiles) == 0 && e.Package != "." {
		p.found.Errorf(e.Pos, "write a full import path, or one relative to this file that starts with ./ or ../", "cannot find the package %q", e.Package)
		return nil
	}
	obj, _ := pkg.Types.Scope().Lookup(e.Type).(*types.TypeName)
	if obj == nil {
		p.missing(e, pkg)
	}
	return obj
}

// Unreachable says why code in the tools package could not name the type, and the
// way out. Both are empty if it could.
func (p *Program) Unreachable(obj *types.TypeName) (reason, fix string) {
	switch path := obj.Pkg().Path(); {
	case path == p.path:
	case !obj.Exported():
		return "is not exported", "export it, or declare an exported view beside it"
	case obj.Pkg().Name() == "main":
		return "is in package main, which cannot be imported", "move the model to another package, or the config beside it"
	case p.importsHome(path):
		return "is in a package that imports this one", "keep the config in a package that the models do not import"
	case !visible(path, p.path):
		return "is in an internal package that this one may not import", "move the config to a package that may"
	}
	return "", ""
}

func (p *Program) importsHome(path string) bool {
	if p.importers == nil {
		p.importers = map[string]bool{p.path: true}
		for pkg := range packages.Postorder(p.Packages) {
			for _, imported := range pkg.Imports {
				p.importers[pkg.PkgPath] = p.importers[pkg.PkgPath] || p.importers[imported.PkgPath]
			}
		}
	}
	return p.importers[path]
}

func visible(path, from string) bool {
	i := strings.LastIndex(path+"/", "/internal/")
	return i < 0 || from == "" || strings.HasPrefix(from+"/", path[:i+1])
}

func (p *Program) missing(e config.Entry, pkg *packages.Package) {
	for _, path := range pkg.IgnoredFiles {
		file, names := topLevel(token.NewFileSet(), path)
		if _, ok := names[e.Type]; !ok {
			continue
		}
		fix, cause := `set the tags that it needs under "tags:" in `+config.File, buildConstraint(file)
		usesC := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
		if usesC || strings.Contains(cause, "cgo") {
			fix, cause = "install a C compiler, and set CGO_ENABLED=1", "a build without cgo"
		}
		p.found.Errorf(e.Pos, fix, "%s is in %s, which is left out by %s", e.Type, filepath.Base(path), cause)
		return
	}
	scope := pkg.Types.Scope()
	names := slices.DeleteFunc(scope.Names(), func(name string) bool {
		_, isType := scope.Lookup(name).(*types.TypeName)
		return !isType
	})
	otherwise := ""
	if e.Package == "." {
		otherwise = "a type from another package needs its path, as in ../models." + e.Type
	}
	p.found.Errorf(e.Pos, diag.DidYouMean(e.Type, names, otherwise), "package %q has no type %s", e.Package, e.Type)
}

func buildConstraint(file *ast.File) string {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if constraint.IsGoBuild(c.Text) {
				return fmt.Sprintf("%q", c.Text)
			}
		}
	}
	return "its name"
}

// A Home is the package that receives the generated code.
type Home struct {
	Name, Path string
	// Taken has the package-level names that hand-written files declare, in any
	// build and in tests.
	Taken map[string]token.Position
}

// ImportableFrom reports whether the package with the path may import this one.
func (h Home) ImportableFrom(path string) bool { return h.Name != "main" && visible(h.Path, path) }

// Home describes the tools package.
func (p *Program) Home() Home {
	home := Home{Name: packageName(p.dir), Path: p.path, Taken: map[string]token.Position{}}
	pkg := p.Package(".")
	if pkg == nil {
		return home
	}
	if pkg.Name != "" {
		home.Name = pkg.Name
	}
	for _, name := range pkg.Types.Scope().Names() {
		home.Taken[name] = p.Position(pkg.Types.Scope().Lookup(name))
	}
	tests, _ := filepath.Glob(filepath.Join(p.dir, "*_test.go"))
	for _, path := range append(tests, pkg.IgnoredFiles...) {
		file, names := topLevel(p.fset, path)
		if file == nil || ast.IsGenerated(file) {
			continue
		}
		if pkg.Name == "" && !slices.Contains(tests, path) {
			home.Name = file.Name.Name
		}
		for name, pos := range names {
			if file.Name.Name == home.Name {
				home.Taken[name] = pos
			}
		}
	}
	return home
}

// packageName returns a name for a new package in dir.
func packageName(dir string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, filepath.Base(dir))
	if !token.IsIdentifier(name) {
		return "tools"
	}
	return name
}

// topLevel returns the package-level names of a file that is not being built, or
// nothing if it does not parse.
func topLevel(fset *token.FileSet, path string) (*ast.File, map[string]token.Position) {
	if filepath.Base(path) == config.CodeFile {
		return nil, nil
	}
	file, err := parser.ParseFile(fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil
	}
	names := map[string]token.Position{}
	add := func(idents ...*ast.Ident) {
		for _, id := range idents {
			names[id.Name] = fset.Position(id.Pos())
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node.Name)
			}
		case *ast.TypeSpec:
			add(node.Name)
		case *ast.ValueSpec:
			add(node.Names...)
		}
		return false
	})
	return file, names
}
