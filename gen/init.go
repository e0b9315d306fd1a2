package gen

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/scaffold"
	"github.com/agentkit/agentkit/gen/internal/write"
)

const nextSteps = `Created %[1]s for %[2]s. It exposes nothing and denies everything.

Next:
  1. go mod tidy
  2. Declare a resource: uncomment a view in %[1]s/policies.go,
     or write //agentkit:resource fields=… above a model.
  3. List it under expose: in %[1]s/agentkit.yaml: a view by its
     name, or a model with its path, as in ../models.Ticket.
  4. go generate %[1]s
  5. Replace its denial in policies.go with a grant.
  6. Serve the result of %[3]s.Tools(db, %[3]s.Rules{}).
     agentkit's docs/getting-started.md has a main.go that does.
`

// Init scaffolds a tools package for the module's GORM models, in o.Folders' only
// folder. The default is the current folder if it has no Go code and no go.mod,
// and otherwise ./agenttools. Init overwrites nothing.
func Init(ctx context.Context, o Options) error {
	folder, err := o.initFolder()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	fmt.Fprintln(orDiscard(o.Stderr), "Looking for models. This compiles the module, which is slow on a cold build cache.")
	program, err := load.Workspace(ctx, dir, nil)
	if err != nil {
		return err
	}
	p := project{config: &config.Config{Dir: dir}, program: program, home: program.Home()}
	models := p.reachable(scaffold.Discover(program))
	p.checkRoom()
	if err := o.report(ctx, "init", o.Stderr, p.found.Sorted()); err != nil {
		return err
	}
	if err := p.scaffold(models); err != nil {
		return err
	}
	count := fmt.Sprintf("%d models", len(models))
	if len(models) == 1 {
		count = "1 model"
	}
	_, err = fmt.Fprintf(orDiscard(o.Stdout), nextSteps, folder, count, p.home.Name)
	return err
}

func (o *Options) initFolder() (string, error) {
	switch {
	case len(o.Folders) > 1 || len(o.Folders) == 1 && strings.Contains(o.Folders[0], "..."):
		return "", errors.New("init takes one folder")
	case len(o.Folders) == 1:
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

// reachable leaves out, with a warning, the models that the package cannot name.
func (p *project) reachable(models []scaffold.Found) []scaffold.Found {
	return slices.DeleteFunc(models, func(m scaffold.Found) bool {
		reason, fix := p.program.Unreachable(m.Type)
		if reason != "" && m.Type.Exported() {
			p.found.Warnf(p.program.Position(m.Type), fix, "%s is left out: it %s", m.Type.Name(), reason)
		}
		return reason != ""
	})
}

func (p *project) checkRoom() {
	for _, name := range []string{config.File, scaffold.PoliciesFile, config.CodeFile, config.SurfaceFile} {
		if _, err := os.Lstat(p.config.Path(name)); err == nil {
			p.found = diag.List{}
			p.found.Errorf(token.Position{Filename: p.config.Path(name)}, "name another folder", "%s already exists, and init overwrites nothing", name)
			return
		}
	}
	emit.CheckNames(p.home, &p.found)
	if pos, ok := p.home.Taken[scaffold.RulesType]; ok {
		p.found.Errorf(pos, "name another folder", "%s is already declared, and the scaffold needs that name", scaffold.RulesType)
	}
}

func (p *project) scaffold(models []scaffold.Found) error {
	contents, err := scaffold.Files(p.home, models)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.config.Dir, 0o777); err != nil {
		return err
	}
	files, err := p.plan()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, write.File{Path: p.config.Path(name), State: write.Missing, Want: contents[name]})
	}
	return write.Apply(slices.DeleteFunc(files, func(f write.File) bool { return f.State != write.Missing }))
}
