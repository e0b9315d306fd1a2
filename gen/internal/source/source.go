// Package source helps to write a Go file for a package that holds the user's code too. It
// picks names that the package has not taken, and adds the imports.
package source

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"text/template"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/imports"

	"github.com/agentkit/agentkit/gen/internal/load"
)

const module = "github.com/agentkit/agentkit"

// Generated has the names that generated code exports.
var Generated = []string{"Policies", "Tools"}

// A File is Go source in the making.
type File struct {
	// Imports has the name of each imported package, by path.
	Imports map[string]string

	home    load.Home
	claimed map[string]bool
	// numbered has the paths of the packages whose own names were taken.
	numbered map[string]bool
}

// New starts a file of the package.
func New(home load.Home) *File {
	return &File{Imports: map[string]string{}, home: home, claimed: map[string]bool{}, numbered: map[string]bool{}}
}

// Claim returns name, numbered if Go, the package or the file has it already.
func (f *File) Claim(name string) string {
	candidate := name
	for n := 2; f.taken(candidate); n++ {
		candidate = name + strconv.Itoa(n)
	}
	f.claimed[candidate] = true
	return candidate
}

func (f *File) taken(name string) bool {
	_, declared := f.home.Taken[name]
	imported := slices.Contains(slices.Collect(maps.Values(f.Imports)), name)
	return declared || imported || f.claimed[name] || slices.Contains(Generated, name) || types.Universe.Lookup(name) != nil
}

// Use imports a package, and returns its name in the file.
func (f *File) Use(path, name string) string {
	if f.Imports[path] == "" {
		f.Imports[path] = f.Claim(name)
		f.numbered[path] = f.Imports[path] != name
	}
	return f.Imports[path]
}

// Agentkit is [File.Use] for one of our own packages, such as runtime/scalar.
func (f *File) Agentkit(folder string) string { return f.Use(module+"/"+folder, path.Base(folder)) }

// Spell returns the type as the file must write it.
func (f *File) Spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == f.home.Path {
			return ""
		}
		return f.Use(pkg.Path(), pkg.Name())
	})
}

// Funcs returns the functions by which a template names packages and types.
func (f *File) Funcs() template.FuncMap {
	return template.FuncMap{
		"use":      func(p string) string { return f.Use(p, path.Base(p)) },
		"useAs":    f.Use,
		"agentkit": f.Agentkit,
		"spell":    f.Spell,
	}
}

// Finish gives the source its imports, and formats it.
func (f *File) Finish(src []byte) ([]byte, error) {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", src, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Sorted(maps.Keys(f.Imports)) {
		name := f.Imports[p]
		if name == path.Base(p) && !f.numbered[p] {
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
