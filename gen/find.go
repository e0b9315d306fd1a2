package gen

import (
	"context"
	"errors"
	"fmt"
	"go/build"
	"go/types"
	"os"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/load"
)

// findType returns the type that a command line names. A name without a path is
// sought in the packages already loaded, and only then in the whole module.
func findType(ctx context.Context, e config.Entry, projects []*project) (*types.TypeName, *load.Program, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	var tags []string
	for _, p := range projects {
		tags = append(tags, p.config.Tags...)
	}
	if e.Package != "." && strings.ContainsAny(e.Package, "./") {
		return findByPath(ctx, &config.Config{Dir: dir, Tags: tags}, e)
	}
	for _, p := range projects {
		if p.program == nil {
			continue
		}
		if obj, err := findByName(p.program, e); err == nil {
			return obj, p.program, nil
		}
	}
	program, err := load.Workspace(ctx, dir, tags)
	if err != nil {
		return nil, nil, err
	}
	obj, err := findByName(program, e)
	return obj, program, err
}

func findByPath(ctx context.Context, c *config.Config, e config.Entry) (*types.TypeName, *load.Program, error) {
	if _, err := os.Stat(e.Package); err == nil && !build.IsLocalImport(e.Package) {
		e.Package = "./" + e.Package
	}
	c.Expose = []config.Entry{e}
	var found diag.List
	program, err := load.Config(ctx, c, &found)
	if err != nil {
		return nil, nil, err
	}
	obj := program.Lookup(e)
	if obj == nil {
		return nil, nil, lastError(found)
	}
	return obj, program, nil
}

// findByName returns the one type that "Type" or "package.Type" can mean.
func findByName(program *load.Program, e config.Entry) (*types.TypeName, error) {
	var matches []*types.TypeName
	var names, paths []string
	for _, obj := range program.Types(strings.TrimPrefix(e.Package, ".")) {
		if names = append(names, obj.Name()); obj.Name() == e.Type {
			matches, paths = append(matches, obj), append(paths, obj.Pkg().Path()+"."+obj.Name())
		}
	}
	switch name := strings.TrimLeft(e.Package+"."+e.Type, "."); len(matches) {
	case 0:
		return nil, fmt.Errorf("%s is neither a folder nor a type of this module\n\t%s", name, diag.DidYouMean(e.Type, names, "a type from another module needs its import path"))
	case 1:
		return matches[0], nil
	default:
		slices.Sort(paths)
		return nil, fmt.Errorf("%s could be more than one type\n\twrite %s", name, strings.Join(paths, " or "))
	}
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	root, _, err := load.Module(dir)
	return root, err
}

func lastError(found diag.List) error {
	last := found[len(found)-1]
	return errors.New(strings.TrimSpace(last.Message + "\n\t" + last.Fix))
}
