package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/imports"
	"golang.org/x/tools/txtar"
)

// A batch gathers the scripts' generated packages into one program, since linking
// SQLite once for each would take minutes.
type batch struct {
	dir   string
	mu    sync.Mutex
	cases []batchCase
}

type batchCase struct {
	Name, Import, Calls string
	// script and file say where the expected answers are, if there are any.
	script, file string
}

var (
	packageLine = regexp.MustCompile(`(?m)^package (\w+)`)
	importLine  = regexp.MustCompile(`(?m)^\t(?:(\w+) )?"(.+)"$`)
	methodLine  = regexp.MustCompile(`(?m)^\t(\w+\(ctx .+ \((\w+)\.Grant\[(.+)\], error\))$`)
	listTool    = regexp.MustCompile(`\b(?:v\d+__)?list_\w+`)
)

// add copies the script's Go files, as they are now, into the batch. Each model
// gets one zero record, or else the package's Seed is stored. The answers must be
// those in the calls file; without one, every list must return a row.
func (b *batch) add(ts *testscript.TestScript, _ bool, args []string) {
	checkFormat(ts, filepath.Join(args[0], "agentkit_gen.go"))
	b.mu.Lock()
	defer b.mu.Unlock()
	name := fmt.Sprintf("%s%d", ts.Name(), len(b.cases))
	ts.Check(copyGoFiles(ts.Getenv("WORK"), filepath.Join(b.dir, name), `"shop/`, `"batch/`+name+"/"))
	rel, err := filepath.Rel(ts.Getenv("WORK"), ts.MkAbs(args[0]))
	ts.Check(err)
	dir := filepath.Join(b.dir, name, rel)
	code := ts.ReadFile(filepath.Join(dir, "agentkit_gen.go"))
	_, err = os.Stat(filepath.Join(dir, "seed.go"))
	ts.Check(os.WriteFile(filepath.Join(dir, "allow.go"), allowAll(code, err == nil), 0o666))

	c := batchCase{Name: name, Import: path.Join("batch", name, filepath.ToSlash(rel))}
	if len(args) > 1 {
		c.script, c.file, c.Calls = filepath.Join("testdata/script", ts.Name()+".txtar"), args[1], ts.ReadFile(args[1])
	} else {
		for _, tool := range listTool.FindAllString(ts.ReadFile(filepath.Join(args[0], "agentkit.surface.yaml")), -1) {
			c.Calls += "> " + tool + " {}\n"
		}
	}
	b.cases = append(b.cases, c)
}

func checkFormat(ts *testscript.TestScript, path string) {
	code := ts.ReadFile(path)
	tidy, err := imports.Process(path, []byte(code), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
	if ts.Check(err); string(tidy) != code {
		ts.Fatalf("goimports changes the output to\n%s", tidy)
	}
}

func copyGoFiles(from, to, oldImport, newImport string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || path.Ext(name) != ".go" || strings.HasPrefix(name, "vendor/") {
			return err
		}
		src, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(to, path.Dir(name)), 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), bytes.ReplaceAll(src, []byte(oldImport), []byte(newImport)), 0o666)
	})
}

// allowAll returns a file that implements the Policies in code.
func allowAll(code string, seeded bool) []byte {
	var body, models, header strings.Builder
	for _, m := range methodLine.FindAllStringSubmatch(code, -1) {
		fmt.Fprintf(&body, "func (AllowAll) %s { return %s.AllowAll[%s](), nil }\n", m[1], m[2], m[3])
		fmt.Fprintf(&models, "new(%s), ", m[3])
	}
	for _, m := range importLine.FindAllStringSubmatch(code, -1) {
		if m[1] == "" {
			m[1] = path.Base(m[2])
		}
		if regexp.MustCompile(`\b` + m[1] + `\.`).MatchString(body.String()) {
			fmt.Fprintf(&header, "import %s %q\n", m[1], m[2])
		}
	}
	if !seeded {
		body.WriteString("var Seed = Models\n")
	}
	return fmt.Appendf(nil, "%s\n%stype AllowAll struct{}\nvar Models = []any{%s}\n%s", packageLine.FindString(code), &header, &models, &body)
}

func (b *batch) run(t *testing.T) {
	if len(b.cases) == 0 {
		t.Skip("none of the scripts that ran serves tools")
	}
	var program bytes.Buffer
	must(t, template.Must(template.ParseFiles("testdata/batch.go.tmpl")).Execute(&program, b.cases))
	must(t, os.WriteFile(filepath.Join(b.dir, "main.go"), program.Bytes(), 0o666))
	must(t, writeModule(b.dir, "batch"))
	var answers map[string]string
	must(t, json.Unmarshal(goCommand(t, b.dir, []string{"GOWORK=off"}, "run", "-buildvcs=false", "-tags=premium", "."), &answers))
	for _, c := range b.cases {
		switch got := answers[c.Name]; {
		case c.file == "":
			if c.Calls == "" || strings.Count(got, `{"rows":[{`) != strings.Count(c.Calls, "\n") {
				t.Errorf("%s: want a row from every list, got\n%s", c.Name, got)
			}
		case *update:
			c.rewrite(t, got)
		case got != c.Calls || got == "":
			t.Errorf("%s answered\n%s\nwant\n%s", c.Name, got, c.Calls)
		}
	}
}

func (c batchCase) rewrite(t *testing.T, answers string) {
	script, err := txtar.ParseFile(c.script)
	must(t, err)
	for i, f := range script.Files {
		if f.Name == c.file {
			script.Files[i].Data = []byte(answers)
		}
	}
	must(t, os.WriteFile(c.script, txtar.Format(script), 0o666))
}
