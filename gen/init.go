package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/scaffold"
	"github.com/agentkit/agentkit/gen/internal/write"
)

const (
	programFolder = "cmd/mcp"
	afterInit     = `Created %s, which exposes nothing yet.
%s

Next:
  1. go mod tidy
  2. go tool agentkit add Ticket Customer   (with the names of your models)
`
)

// runInit scaffolds a tools package that exposes nothing, and a program in cmd/mcp that serves
// it. The package goes in the first of o.Folders. The default is the current folder if it
// has no Go code and no go.mod, and otherwise ./agenttools. It overwrites nothing.
func runInit(ctx context.Context, o options) error {
	folder, err := o.initFolder()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	root, goMod, err := readGoMod(dir)
	if err != nil {
		return err
	}
	p := project{config: &config.Config{Dir: dir}}
	done := o.progress("Compiling " + folder)
	p.home, err = load.NewHome(ctx, dir, path.Join(goMod.Module.Mod.Path, filepath.ToSlash(strings.TrimPrefix(dir, root))))
	if done(); err != nil {
		return err
	}
	p.checkRoom()
	if err := o.report(ctx, "init", o.Stderr, p.found.Sorted()); err != nil {
		return err
	}
	serving, err := p.scaffold(root, goMod)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(o.Stdout, afterInit, folder, serving)
	return err
}

func (o *options) initFolder() (string, error) {
	// A pattern of packages names no folder.
	if len(o.Folders) > 0 && !strings.Contains(o.Folders[0], "...") {
		folder := filepath.ToSlash(filepath.Clean(o.Folders[0]))
		if filepath.IsLocal(folder) && folder != "." {
			folder = "./" + folder
		}
		return folder, nil
	}
	entries, err := os.ReadDir(".")
	has := func(suffix string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) })
	}
	if !has(config.File) && (has(".go") || has("go.mod")) {
		return "./agenttools", err
	}
	return ".", err
}

func (p *project) checkRoom() {
	for _, name := range []string{config.File, scaffold.PoliciesFile, scaffold.TestFile, config.CodeFile, config.SurfaceFile} {
		if _, err := os.Lstat(p.config.Path(name)); err == nil {
			p.found.Errorf(token.Position{Filename: p.config.Path(name)}, "name another folder", "%s already exists, and init overwrites nothing", name)
			return
		}
	}
	emit.CheckNames(p.home, &p.found)
	if pos, ok := p.home.Taken[scaffold.RulesType]; ok {
		p.found.Errorf(pos, "name another folder", "%s is already declared, and the scaffold needs that name", scaffold.RulesType)
	}
}

// scaffold writes the files, and returns a sentence that says what serves the package.
func (p *project) scaffold(root string, goMod *modfile.File) (serving string, _ error) {
	contents, program, err := scaffold.Start(p.home, goMod)
	if err != nil {
		return "", err
	}
	files, err := p.plan()
	if err != nil {
		return "", err
	}
	files = append(files, p.newFiles(contents)...)

	programDir := filepath.Join(root, programFolder)
	serving = fmt.Sprintf("Serve the result of its Tools from your own program, since %s cannot be made for it.", programFolder)
	importable := programDir != p.config.Dir && p.home.ImportableFrom(goMod.Module.Mod.Path+"/"+programFolder)
	if _, err := os.Lstat(programDir); importable && errors.Is(err, fs.ErrNotExist) {
		serving = "Created " + programFolder + ", which serves it from the database at $DATABASE_URL."
		files = append(files, write.File{Path: filepath.Join(programDir, "main.go"), State: write.Missing, Want: program})
	}
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
			return "", err
		}
	}
	return serving, write.Apply(files)
}

func (p *project) newFiles(contents map[string][]byte) (files []write.File) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, write.File{Path: p.config.Path(name), State: write.Missing, Want: contents[name]})
	}
	return files
}

func readGoMod(dir string) (root string, _ *modfile.File, _ error) {
	root, err := load.ModuleRoot(dir)
	if err != nil {
		return "", nil, err
	}
	name := filepath.Join(root, "go.mod")
	data, err := os.ReadFile(name)
	if err != nil || modfile.ModulePath(data) == "" {
		return "", nil, cmp.Or(err, fmt.Errorf("%s names no module", name))
	}
	file, err := modfile.ParseLax(name, data, nil)
	return root, file, err
}
