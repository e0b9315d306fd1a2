// Package scaffold writes the first version of what a developer then owns: a tools
// package, a program that serves it, and a view, a denial and fixtures for a model.
package scaffold

import (
	"bytes"
	"embed"
	"path/filepath"
	"text/template"

	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/source"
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

// render fills in the template of the named file, for the package.
func render(home load.Home, name string, data any) ([]byte, error) {
	f := source.New(home)
	t, err := template.New(name+".tmpl").Funcs(f.Funcs()).ParseFS(templates, name+".tmpl")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, data); err != nil || filepath.Ext(name) != ".go" {
		return out.Bytes(), err
	}
	return f.Finish(out.Bytes())
}
