package load

import (
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
)

// Locate returns the entries by which c could list types that a command line names. It
// looks for a "Type" or a "package.Type" in the whole workspace, and compiles nothing.
func Locate(ctx context.Context, c *config.Config, named []config.Entry) (entries []config.Entry, _ error) {
	index := sync.OnceValues(func() ([]declaration, error) { return declarations(ctx, c) })
	for _, e := range named {
		_, statErr := os.Stat(e.Package)
		switch {
		case e.Package == "." || !strings.ContainsAny(e.Package, "./"):
			all, err := index()
			if err != nil {
				return nil, err
			}
			d, err := onlyMatch(all, e)
			if err != nil {
				return nil, err
			}
			e.Package = d.listedAs(c)
		case statErr == nil || build.IsLocalImport(e.Package):
			e.Package = Relative(c.Dir, e.Package)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// A declaration is a package-level type, as parsing alone finds it.
type declaration struct {
	name string
	pkg  *packages.Package
}

func declarations(ctx context.Context, c *config.Config) (all []declaration, _ error) {
	if _, err := ModuleRoot(c.Dir); err != nil {
		return nil, err
	}
	pkgs, err := packages.Load(&packages.Config{
		Context: ctx, Mode: packages.NeedName | packages.NeedFiles, Dir: c.Dir,
		BuildFlags: []string{"-tags=" + strings.Join(c.Tags, ",")},
	}, "work")
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	for _, pkg := range pkgs {
		for _, path := range slices.Concat(pkg.GoFiles, pkg.IgnoredFiles) {
			for _, name := range typeNames(path) {
				all = append(all, declaration{name, pkg})
			}
		}
	}
	if len(pkgs) == 0 {
		return nil, whyNone(ctx, c.Dir, []string{"work"})
	}
	return all, nil
}

func onlyMatch(index []declaration, e config.Entry) (match declaration, _ error) {
	var names, paths []string
	for _, d := range index {
		if e.Package != "." && d.pkg.Name != e.Package {
			continue
		}
		if names = append(names, d.name); d.name == e.Type {
			match, paths = d, append(paths, d.pkg.PkgPath+"."+d.name)
		}
	}
	slices.Sort(paths)
	switch paths = slices.Compact(paths); len(paths) {
	case 0:
		return match, fmt.Errorf("%s is neither a folder nor a type of this module\n\t%s", e,
			diag.DidYouMean(e.Type, names, "a type from another module needs its import path"))
	case 1:
		return match, nil
	}
	return match, fmt.Errorf("%s could be more than one type\n\twrite %s", e.Type, strings.Join(paths, " or "))
}

// listedAs returns a relative path within the config's module, and otherwise the import path.
func (d declaration) listedAs(c *config.Config) string {
	own, _ := ModuleRoot(c.Dir)
	if root, _ := ModuleRoot(d.pkg.Dir); root != own {
		return d.pkg.PkgPath
	}
	return Relative(c.Dir, d.pkg.Dir)
}

// Relative returns the path from one folder to another, as the go command takes it.
func Relative(from, to string) string {
	from, _ = filepath.Abs(from)
	to, _ = filepath.Abs(to)
	rel, _ := filepath.Rel(from, to)
	if rel = filepath.ToSlash(rel); build.IsLocalImport(rel) {
		return rel
	}
	return "./" + rel
}

// typeNames returns the package-level types of a file, without its aliases, which are views.
func typeNames(path string) (names []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if file == nil || strings.HasSuffix(path, "_test.go") {
		return nil
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			for _, spec := range decl.Specs {
				if spec := spec.(*ast.TypeSpec); !spec.Assign.IsValid() {
					names = append(names, spec.Name.Name)
				}
			}
		}
	}
	return names
}
