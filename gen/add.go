package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/scaffold"
	"github.com/agentkit/agentkit/gen/internal/write"
)

const afterAdd = `Added %[1]s to %[2]s. Each new policy denies every caller.

Next, in each new _view.go:
  1. Keep the fields and relations that agents need, and run: go generate %[2]s
  2. Replace the denial with a grant.
Then record who sees which fixtures: AGENTKIT_UPDATE=1 go test %[2]s
`

// runAdd proposes a view, a policy that denies and fixtures for each model that o.Folders names,
// as "Type", "package.Type" or "path.Type". It lists the views, and generates. A folder among
// the names picks the tools package, which is needed only if the module has several. It
// writes new files and adds lines to the config and the access test, and replaces nothing.
func runAdd(ctx context.Context, o options) error {
	named := o.takeTypes()
	if len(named) == 0 {
		return errors.New("name the models to add, as in \"agentkit add Ticket Customer\"")
	}
	dir, err := o.onlyFolder()
	if err != nil {
		return err
	}
	done := o.progress("Compiling the models")
	p, err := open(ctx, dir, named...)
	if done(); err != nil {
		return err
	}
	if p.found.Failed() {
		return o.report(ctx, "add", o.Stderr, p.found)
	}
	proposal, listed, err := o.propose(p)
	if err != nil || len(listed) == 0 {
		return err
	}
	files, err := o.additions(p, proposal, listed)
	if err != nil {
		return err
	}
	if err := write.Apply(files); err != nil {
		return err
	}
	if err := runGenerate(ctx, options{Folders: []string{dir}, Stderr: o.Stderr}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(o.Stdout, afterAdd, strings.Join(listed, ", "), load.Relative(".", dir))
	return err
}

// onlyFolder returns the one tools package that o.Folders mean. Without any, that is the
// current folder or the only one in the module.
func (o *options) onlyFolder() (string, error) {
	if _, err := os.Stat(config.File); err != nil && len(o.Folders) == 0 {
		if err := o.searchModule(); err != nil {
			return "", err
		}
	}
	dirs, err := o.dirs()
	if err != nil {
		return "", err
	}
	if len(dirs) > 1 {
		return "", fmt.Errorf("there are %d tools packages\n\tname one before the models, such as %s",
			len(dirs), load.Relative(".", dirs[0]))
	}
	return dirs[0], nil
}

// propose returns the views of the named types, and what the config must list for them.
func (o *options) propose(p *project) (_ *scaffold.Proposal, listed []string, _ error) {
	proposal := scaffold.Propose(p.program, p.resources)
	for _, e := range p.named {
		obj := p.program.Lookup(e)
		if obj == nil {
			return nil, nil, lastError(p.found)
		}
		if reason, fix := p.program.Unreachable(obj); reason != "" {
			return nil, nil, fmt.Errorf("%s %s\n\t%s", e.Type, reason, fix)
		}
		m := declare.Model(obj, p.program, &p.found)
		if m == nil {
			return nil, nil, cmp.Or(p.program.Untidy(), lastError(p.found))
		}
		switch v := proposal.Add(obj, m); {
		case v == nil:
			fmt.Fprintf(o.Stdout, "%s is listed already, and is left as it is.\n", e.Type)
		case v.Declared:
			v.Writes = p.writesOf(e)
			listed = append(listed, e.String())
		default:
			listed = append(listed, v.Name)
		}
	}
	return proposal, listed, nil
}

// writesOf returns the writes that a type declares. Its mistakes are left for generate to report.
func (p *project) writesOf(e config.Entry) []declare.Write {
	alone := *p.config
	alone.Expose = []config.Entry{e}
	if resources := declare.Resources(&alone, p.program, new(diag.List)); len(resources) > 0 {
		return resources[0].Writes()
	}
	return nil
}

// additions returns the new files, and the config and the access test with their new lines.
func (o *options) additions(p *project, proposal *scaffold.Proposal, listed []string) ([]write.File, error) {
	contents, err := proposal.Files()
	if err != nil {
		return nil, err
	}
	for _, remark := range proposal.Remarks {
		fmt.Fprintln(o.Stdout, remark)
	}
	for name := range contents {
		if _, err := os.Lstat(p.config.Path(name)); err == nil {
			return nil, fmt.Errorf("%s already exists, and add overwrites nothing\n\tlist its view in %s, or move the file",
				name, config.File)
		}
	}
	data, err := os.ReadFile(p.config.Path(config.File))
	if err != nil {
		return nil, err
	}
	if contents[config.File], err = config.Append(data, listed); err != nil {
		return nil, err
	}
	test, err := os.ReadFile(p.config.Path(scaffold.TestFile))
	if err == nil {
		test, err = proposal.AddFixtures(test)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case test == nil:
		fmt.Fprintf(o.Stdout, "No fixtures were added, since no %s lists some in accesstest.SQLite.\n",
			scaffold.TestFile)
	default:
		contents[scaffold.TestFile] = test
	}
	return p.newFiles(contents), nil
}
