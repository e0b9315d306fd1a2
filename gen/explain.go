package gen

import (
	"context"
	"errors"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/explain"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
)

// Explain prints each field of the listed models: exposed or not, how, and why
// not. Among o.Folders, a "Type" or "path.Type" picks one model, which need not be
// listed. Invalid declarations are explained as far as they go, and then reported.
func Explain(ctx context.Context, o Options) error {
	wanted := o.takeTypes()
	var projects []*project
	var found diag.List
	err := o.each(ctx, func(p *project) error {
		projects, found = append(projects, p), append(found, p.found...)
		return nil
	})
	if noConfigNeeded := errors.Is(err, config.ErrNone) && len(wanted) > 0 && len(o.Folders) == 0; err != nil && !noConfigNeeded {
		return err
	}
	var tables []string
	if len(wanted) == 0 {
		tables = listed(projects, func(*declare.Resource) bool { return true })
	}
	for _, e := range wanted {
		more, err := explainType(ctx, e, projects)
		if err != nil {
			return err
		}
		tables = append(tables, more...)
	}
	if len(tables) == 0 && !found.Failed() {
		tables = []string{"Nothing is listed in " + config.File + ". To see a model, name it: agentkit explain ./models.Ticket\n"}
	}
	if _, err := io.WriteString(orDiscard(o.Stdout), strings.Join(tables, "\n")); err != nil {
		return err
	}
	return o.report(ctx, "explain", o.Stderr, found)
}

// takeTypes removes from o.Folders the arguments that name types.
func (o *Options) takeTypes() (wanted []config.Entry) {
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

func listed(projects []*project, want func(*declare.Resource) bool) (tables []string) {
	for _, p := range projects {
		for _, r := range p.resources {
			if want(r) {
				tables = append(tables, explain.Resource(r))
			}
		}
	}
	return tables
}

func explainType(ctx context.Context, e config.Entry, projects []*project) ([]string, error) {
	if tables := listed(projects, func(r *declare.Resource) bool {
		return e.Package == "." && (r.Type.Name() == e.Type || r.Spec.ID() == e.Type)
	}); len(tables) > 0 {
		return tables, nil
	}
	var found diag.List
	obj, program, err := findType(ctx, e, projects, &found)
	if err != nil {
		return nil, err
	}
	var m *model.Model
	if obj != nil {
		m = declare.Model(obj, program, &found)
	}
	if m == nil {
		last := found[len(found)-1]
		return nil, errors.New(strings.TrimSpace(last.Message + "\n\t" + last.Fix))
	}
	if tables := listed(projects, func(r *declare.Resource) bool {
		return model.QualifiedName(r.Model.Type) == model.QualifiedName(m.Type)
	}); len(tables) > 0 {
		return tables, nil
	}
	return []string{explain.Unlisted(obj, m)}, nil
}

// findType looks for a bare name in the packages that are already loaded, and
// otherwise loads the entry's package from the current folder.
func findType(ctx context.Context, e config.Entry, projects []*project, found *diag.List) (*types.TypeName, *load.Program, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	c := config.Config{Dir: dir, Expose: []config.Entry{e}}
	for _, p := range projects {
		if c.Tags = append(c.Tags, p.config.Tags...); p.program == nil || e.Package != "." {
			continue
		}
		for _, pkg := range p.program.Packages {
			if obj, ok := pkg.Types.Scope().Lookup(e.Type).(*types.TypeName); ok {
				return obj, p.program, nil
			}
		}
	}
	program, err := load.Config(ctx, &c, found)
	if err != nil {
		return nil, nil, err
	}
	return program.Lookup(e), program, nil
}
