// Package scaffold writes the first version of what a developer then owns: a tools
// package, a program that serves it, and a view, a denial and fixtures for a model.
package scaffold

import (
	"bytes"
	"embed"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"text/template"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/imports"

	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/load"
)

// PoliciesFile and TestFile hold the scaffold's hand-written side, and RulesType is
// the type that it declares.
const (
	PoliciesFile = "policies.go"
	TestFile     = "access_test.go"
	RulesType    = "Rules"
)

//go:embed *.tmpl
var templates embed.FS

// A file is Go source in the making, which knows what it must import.
type file struct {
	home load.Home
	// imports has the name of each package, by path.
	imports map[string]string
}

func newFile(home load.Home) *file { return &file{home: home, imports: map[string]string{}} }

// free returns name, numbered if the package or the file's imports have it already.
func (f *file) free(name string) string {
	for n, candidate := 2, name; ; n++ {
		_, taken := f.home.Taken[candidate]
		if !taken && !slices.Contains(slices.Collect(maps.Values(f.imports)), candidate) {
			return candidate
		}
		candidate = name + strconv.Itoa(n)
	}
}

// use imports a package, and returns its name in the file.
func (f *file) use(path, name string) string {
	if f.imports[path] == "" {
		f.imports[path] = f.free(name)
	}
	return f.imports[path]
}

func (f *file) spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == f.home.Path {
			return ""
		}
		return f.use(pkg.Path(), pkg.Name())
	})
}

// render fills in the template of the named file.
func (f *file) render(name string, data any) ([]byte, error) {
	t, err := template.New(name+".tmpl").Funcs(template.FuncMap{
		"use":      func(p string) string { return f.use(p, path.Base(p)) },
		"useAs":    f.use,
		"agentkit": func(p string) string { return f.use(emit.Module+"/"+p, path.Base(p)) },
		"spell":    f.spell,
	}).ParseFS(templates, name+".tmpl")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, data); err != nil || filepath.Ext(name) != ".go" {
		return out.Bytes(), err
	}
	return f.finish(out.Bytes())
}

// finish gives the source its imports, and formats it.
func (f *file) finish(src []byte) ([]byte, error) {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", src, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Sorted(maps.Keys(f.imports)) {
		name := f.imports[p]
		if name == path.Base(p) {
			name = ""
		}
		if !slices.ContainsFunc(parsed.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == strconv.Quote(p) }) {
			astutil.AddNamedImport(fset, parsed, name, p)
		}
	}
	var out bytes.Buffer
	if err := format.Node(&out, fset, parsed); err != nil {
		return nil, err
	}
	return imports.Process("", out.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
}
