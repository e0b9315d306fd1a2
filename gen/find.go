package gen

import (
	"context"
	"errors"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/load"
)

// takeTypes removes from o.Folders the arguments that name types.
func (o *options) takeTypes() (wanted []config.Entry) {
	o.Folders = slices.DeleteFunc(slices.Clone(o.Folders), func(arg string) bool {
		e, isType := config.ParseEntry(arg)
		if _, err := os.Stat(arg); err == nil || !isType {
			return false
		}
		wanted = append(wanted, e)
		return true
	})
	return wanted
}

// findType returns the type that a command line names, and compiles only its package.
func findType(ctx context.Context, e config.Entry, projects []*project) (*types.TypeName, *load.Program, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	c := &config.Config{Dir: dir}
	for _, p := range projects {
		c.Tags = append(c.Tags, p.config.Tags...)
	}
	if c.Expose, err = load.Locate(ctx, c, []config.Entry{e}); err != nil {
		return nil, nil, err
	}
	var found diag.List
	program, err := load.Config(ctx, c, &found)
	if err != nil {
		return nil, nil, err
	}
	obj := program.Lookup(c.Expose[0])
	if obj == nil {
		return nil, nil, lastError(found)
	}
	return obj, program, nil
}

// searchModule makes the command apply to every config of the current module.
func (o *options) searchModule() error {
	root, err := load.ModuleRoot(".")
	o.Folders = []string{filepath.Join(root, "...")}
	return err
}

func lastError(found diag.List) error {
	last := found[len(found)-1]
	return errors.New(strings.TrimSpace(last.Message + "\n\t" + last.Fix))
}
