// Package load type-checks a tools package and the packages of its models.
package load

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
)

// Dependencies come from the build cache, which is many times faster than source.
const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedSyntax | packages.NeedTypes

// A Program is a set of loaded packages.
type Program struct {
	Packages []*packages.Package

	// dir is the tools package's folder, which relative paths start from, and path
	// its import path.
	dir, path string
	fset      *token.FileSet
	files     map[string]*grammar.File
	found     *diag.List
	// importers has the packages that lead to the tools package.
	importers map[string]bool
}

// Config loads the config's own package and those that it lists. Mistakes in
// their declarations go to found.
func Config(ctx context.Context, c *config.Config, found *diag.List) (*Program, error) {
	patterns := []string{"."}
	for _, e := range c.Expose {
		patterns = append(patterns, e.Package)
	}
	slices.Sort(patterns)
	p, err := load(ctx, c.Dir, c.Tags, slices.Compact(patterns), found)
	if err != nil {
		return nil, err
	}
	if home := p.Package("."); home != nil && !build.IsLocalImport(home.PkgPath) {
		p.path = home.PkgPath
	}
	return p, nil
}

// NewHome describes the package with the import path in dir, which is absolute and need not
// exist. It compiles only what a package that is there already imports.
func NewHome(ctx context.Context, dir, path string) (_ Home, err error) {
	p := &Program{dir: dir}
	if code, _ := fs.Glob(os.DirFS(dir), "*.go"); code != nil {
		if p, err = load(ctx, dir, nil, []string{"."}, new(diag.List)); err != nil {
			return Home{}, err
		}
	}
	p.path = path
	return p.Home(), nil
}

// ModuleRoot returns the folder of the module that holds dir.
func ModuleRoot(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for root := dir; ; root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			return root, nil
		}
		if root == filepath.Dir(root) {
			return "", fmt.Errorf("%s is not in a Go module\n\trun this inside your application, or run \"go mod init\" first", dir)
		}
	}
}

// load tolerates type errors, since hand-written code may use names that are not
// generated yet. A syntax error is fatal: it can hide a declaration or a method.
func load(ctx context.Context, dir string, tags, patterns []string, found *diag.List) (*Program, error) {
	p := &Program{dir: dir, fset: token.NewFileSet(), files: map[string]*grammar.File{}, found: found}
	var err error
	p.Packages, err = packages.Load(&packages.Config{
		Context: ctx, Mode: mode, Dir: dir, Fset: p.fset, ParseFile: parseDeclarations, Overlay: hideBrokenOutput(dir),
		// With -trimpath in GOFLAGS, a compiled package would not say where its files are.
		BuildFlags: []string{"-trimpath=false", "-tags=" + strings.Join(append([]string{config.BuildTag}, tags...), ",")},
	}, patterns...)
	if err != nil {
		return nil, fmt.Errorf("loading packages: %w", err)
	}
	if len(p.Packages) == 0 {
		return p, whyNone(ctx, dir, patterns)
	}
	for pkg := range packages.Postorder(p.Packages) {
		for _, e := range pkg.Errors {
			if e.Kind == packages.ParseError {
				return nil, fmt.Errorf("package %s does not parse: %w", pkg.PkgPath, e)
			}
		}
	}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Syntax {
			p.files[p.fset.Position(file.Package).Filename] = grammar.ReadFile(p.fset, file, found)
		}
	}
	return p, nil
}

func parseDeclarations(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				fn.Body = nil
			}
		}
	}
	return file, err
}

// hideBrokenOutput covers generated code that has lost its build constraint, as
// a merge conflict can cause. An overlay is slow, so there is none otherwise.
func hideBrokenOutput(dir string) map[string][]byte {
	const constraint = "//go:build !" + config.BuildTag
	path := filepath.Join(dir, config.CodeFile)
	if code, err := os.ReadFile(path); err == nil && (!bytes.HasPrefix(code, []byte(constraint)) || bytes.Contains(code, []byte("\n<<<<<<<"))) {
		return map[string][]byte{path: []byte(constraint + "\n\npackage hidden\n")}
	}
	return nil
}

// Package returns the loaded package with the full or relative import path, or nil.
func (p *Program) Package(path string) *packages.Package {
	var dir os.FileInfo
	if build.IsLocalImport(path) {
		dir, _ = os.Stat(filepath.Join(p.dir, path))
	}
	for _, pkg := range p.Packages {
		if pkg.PkgPath == path {
			return pkg
		}
		if dir == nil {
			continue
		}
		if other, err := os.Stat(pkg.Dir); err == nil && os.SameFile(dir, other) {
			return pkg
		}
	}
	return nil
}

// IsHome reports whether the object is declared in the tools package.
func (p *Program) IsHome(obj types.Object) bool { return obj.Pkg().Path() == p.path }

// Position returns where the object is declared.
func (p *Program) Position(obj types.Object) token.Position { return p.fset.Position(obj.Pos()) }

// Declarations returns those of the file that declares obj. A file outside the
// loaded packages, such as a base model's, is parsed on first use.
func (p *Program) Declarations(obj types.Object) *grammar.File {
	pos := p.Position(obj)
	if p.files[pos.Filename] == nil {
		p.files[pos.Filename] = &grammar.File{}
		if file, err := parser.ParseFile(p.fset, pos.Filename, nil, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			p.found.Errorf(pos, "", "cannot read the declaration of %s: %v", obj.Name(), err)
		} else {
			p.files[pos.Filename] = grammar.ReadFile(p.fset, file, p.found)
		}
	}
	return p.files[pos.Filename]
}

// Comment returns what the source says of a struct's field.
func (p *Program) Comment(field *types.Var) string {
	return p.Declarations(field).Comments[grammar.FieldID{Line: p.Position(field).Line, Name: field.Name()}]
}

// Cause says why a type in obj's package may be unresolved.
func (p *Program) Cause(obj types.Object) string {
	for pkg := range packages.Postorder(p.Packages) {
		if pkg.Types != obj.Pkg() {
			continue
		}
		for _, e := range pkg.TypeErrors {
			if at, want := p.fset.Position(e.Pos), p.Position(obj); at.Filename == want.Filename && at.Line == want.Line {
				return e.Msg
			}
		}
	}
	return fmt.Sprintf("run \"go build %s\" to see why", obj.Pkg().Path())
}
