// Package gen is the agentkit command: it turns the models listed in agentkit.yaml
// into tools, and guards what they expose.
//
// Every command runs one pipeline: config, load, declare, emit. Nothing is
// written until every stage has passed, for every folder.
package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/git"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/report"
	"github.com/agentkit/agentkit/gen/internal/write"
)

// errFindings says that a command ran, and has printed why it fails.
var errFindings = errors.New("agentkit: there are findings")

// options are the arguments of the commands. Each reads those that concern it.
type options struct {
	// Folders hold an agentkit.yaml each, or end in "/..." to search. The default
	// is the current folder. For init it is the folder to create, and add and
	// explain take types among them.
	Folders []string
	// Format is "text", the default, or "json", "github" or "markdown".
	Format string
	// Force lets generate replace files that it did not write, or that were edited.
	Force bool
	// Against is the git ref or the surface file that diff compares with.
	Against string
	// FailOn has "widening", "breaking" or both: the changes that fail diff.
	FailOn []string
	// Stdout receives results, and Stderr problems in the text format.
	Stdout, Stderr io.Writer
}

// A project is one config, carried through the pipeline as far as it is valid.
type project struct {
	config    *config.Config
	program   *load.Program
	home      load.Home
	resources []*declare.Resource
	found     diag.List
	// named has the types of the command line, as the config would list them.
	named []config.Entry
}

// open loads the packages of the named types too, without listing them.
func open(ctx context.Context, dir string, named ...config.Entry) (*project, error) {
	p := &project{config: &config.Config{Dir: dir}}
	data, err := os.ReadFile(p.config.Path(config.File))
	if errors.Is(err, fs.ErrNotExist) {
		p.found = diag.List{fileFinding(write.File{Path: p.config.Path(config.CodeFile), State: write.Orphaned})}
		return p, nil
	} else if err != nil {
		return nil, err
	}
	if p.config, p.found = config.Parse(dir, data); p.found.Failed() {
		return p, nil
	}
	if p.named, err = load.Locate(ctx, p.config, named); err != nil {
		return nil, err
	}
	loaded := *p.config
	loaded.Expose = slices.Concat(loaded.Expose, p.named)
	if p.program, err = load.Config(ctx, &loaded, &p.found); err != nil {
		return nil, err
	}
	p.home = p.program.Home()
	p.resources = declare.Resources(p.config, p.program, &p.found)
	emit.CheckNames(p.home, &p.found)
	if p.found = p.found.Sorted(); p.found.Failed() {
		return p, p.program.Untidy()
	}
	return p, nil
}

// plan renders a valid project, and compares the result with its folder.
func (p *project) plan() ([]write.File, error) {
	code, err := emit.Code(p.home, p.config, p.resources)
	if err != nil {
		return nil, fmt.Errorf("rendering %s: %w", config.CodeFile, err)
	}
	snapshot, err := emit.Surface(p.config, p.resources).Marshal()
	if err != nil {
		return nil, fmt.Errorf("rendering %s: %w", config.SurfaceFile, err)
	}
	surfaceFile, surfaceErr := write.Plan(p.config.Path(config.SurfaceFile), snapshot)
	codeFile, codeErr := write.Plan(p.config.Path(config.CodeFile), code)
	if err := cmp.Or(surfaceErr, codeErr); err != nil {
		return nil, err
	}
	return []write.File{surfaceFile, codeFile}, nil
}

// each opens the folders' projects one at a time, so that memory holds only one.
func (o *options) each(ctx context.Context, visit func(*project) error) error {
	if _, err := o.printer(); err != nil {
		return err
	}
	dirs, err := o.dirs()
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		done := o.progress("Compiling the models of " + filepath.Base(dir))
		p, err := open(ctx, dir)
		done()
		if err == nil {
			err = visit(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dirs returns the folders that hold a config, each once.
func (o *options) dirs() (dirs []string, _ error) {
	patterns, err := o.patterns()
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		found, err := pattern.Find()
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, found...)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

func (o *options) patterns() (patterns []config.Pattern, err error) {
	folders := o.Folders
	if len(folders) == 0 {
		folders = []string{"."}
	}
	for _, folder := range folders {
		pattern, err := config.ParsePattern(folder)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (o *options) isText() bool { return cmp.Or(o.Format, "text") == "text" }

func (o *options) printer() (report.Printer, error) {
	printer, ok := report.Formats[cmp.Or(o.Format, "text")]
	if !ok {
		return nil, fmt.Errorf("unknown format %q: use text, json, github or markdown", o.Format)
	}
	return printer, nil
}

// report prints the findings, to textOutput in the text format and otherwise to
// Stdout, and returns errFindings if one is an error.
func (o *options) report(ctx context.Context, command string, textOutput io.Writer, found diag.List) error {
	printer, err := o.printer()
	if err != nil {
		return err
	}
	base, err := os.Getwd()
	if err != nil {
		return err
	}
	w := o.Stdout
	if o.isText() {
		w = textOutput
	} else if o.Format != "json" {
		// Annotations and comments name files from the top of the repository.
		if root, err := git.Root(ctx, base); err == nil {
			base = root
		}
	}
	if err := printer(w, "agentkit "+command, report.Relative(found, base)); err != nil {
		return err
	}
	if found.Failed() {
		return errFindings
	}
	return nil
}
