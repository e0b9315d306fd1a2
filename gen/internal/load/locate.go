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

	"golang.org/x/tools/go/packages"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
)

// Locate returns the entries by which c could list types that a command line names. It
// looks for a "Type" or a "package.Type" in the whole workspace, and compiles nothing.
func Locate(ctx context.Context, c *config.Config, named []config.Entry) ([]config.Entry, error) {
	var index []declaration
	entries, matches := slices.Clone(named), map[int][]declaration{}
	for i, e := range named {
		_, statErr := os.Stat(e.Package)
		switch isPath := e.Package != "." && strings.ContainsAny(e.Package, "./"); {
		case isPath && (statErr == nil || build.IsLocalImport(e.Package)):
			dir, err := filepath.Abs(e.Package)
			if err != nil {
				return nil, err
			}
			entries[i].Package = Relative(c.Dir, dir)
		case !isPath:
			var err error
			if index == nil {
				index, err = declarations(ctx, c)
			}
			if err == nil {
				matches[i], err = matching(index, e)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	for i := range entries {
		if matches[i] == nil {
			continue
		}
		d, err := choose(matches[i], matches)
		if err != nil {
			return nil, err
		}
		entries[i].Package = d.listedAs(c)
	}
	return entries, nil
}

// A declaration is a package-level type, as parsing alone finds it.
type declaration struct {
	name string
	pkg  *packages.Package
}

func declarations(ctx context.Context, c *config.Config) (all []declaration, _ error) {
	if _, _, err := Module(c.Dir); err != nil {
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

func matching(index []declaration, e config.Entry) (matches []declaration, _ error) {
	var names []string
	for _, d := range index {
		if e.Package != "." && d.pkg.Name != e.Package {
			continue
		}
		if names = append(names, d.name); d.name == e.Type && !slices.Contains(matches, d) {
			matches = append(matches, d)
		}
	}
	if matches == nil {
		return nil, fmt.Errorf("%s is neither a folder nor a type of this module\n\t%s", strings.TrimLeft(e.Package+"."+e.Type, "."),
			diag.DidYouMean(e.Type, names, "a type from another module needs its import path"))
	}
	return matches, nil
}

// choose picks among types of one name. An application often has a model and a response of
// the same name, so it prefers the package that has a type whose name left no doubt.
func choose(matches []declaration, all map[int][]declaration) (declaration, error) {
	likely := slices.DeleteFunc(slices.Clone(matches), func(d declaration) bool {
		for _, other := range all {
			if len(other) == 1 && other[0].pkg == d.pkg {
				return false
			}
		}
		return true
	})
	if len(likely) == 1 {
		return likely[0], nil
	}
	var paths []string
	for _, d := range matches {
		paths = append(paths, d.pkg.PkgPath+"."+d.name)
	}
	slices.Sort(paths)
	return declaration{}, fmt.Errorf("%s could be more than one type\n\twrite %s", matches[0].name, strings.Join(paths, " or "))
}

// listedAs returns a relative path within the config's module, and otherwise the import path.
func (d declaration) listedAs(c *config.Config) string {
	own, _, _ := Module(c.Dir)
	if root, _, _ := Module(d.pkg.Dir); root != own {
		return d.pkg.PkgPath
	}
	return Relative(c.Dir, d.pkg.Dir)
}

// Relative returns the path from one folder to another, as the go command takes it.
func Relative(from, to string) string {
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
