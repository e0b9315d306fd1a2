package gen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/explain"
	"github.com/agentkit/agentkit/gen/internal/model"
)

const nameAModel = "to see one model, name it: agentkit explain Ticket"

// runExplain prints each field of the listed models: exposed or not, how, and why
// not. Among o.Folders, a "Type", "package.Type" or "path.Type" picks one model,
// which need not be listed; with no folder beside it, every config of the module
// is read. Invalid declarations are explained as far as they go, and then reported.
func runExplain(ctx context.Context, o options) error {
	wanted := o.takeTypes()
	wholeModule := len(wanted) > 0 && len(o.Folders) == 0
	if wholeModule {
		if err := o.searchModule(); err != nil {
			return err
		}
	}
	var projects []*project
	var found diag.List
	err := o.each(ctx, func(p *project) error {
		projects, found = append(projects, p), append(found, p.found...)
		return nil
	})
	if none := errors.Is(err, config.ErrNone); none && len(wanted) == 0 {
		return fmt.Errorf("%w\n\t%s", err, nameAModel)
	} else if err != nil && (!none || !wholeModule) {
		return err
	}
	var tables []string
	if len(wanted) == 0 {
		tables = listed(projects, func(*declare.Resource) bool { return true })
	}
	for _, e := range wanted {
		done := o.progress("Looking for " + e.Type)
		more, err := explainType(ctx, e, projects)
		done()
		if err != nil {
			return err
		}
		tables = append(tables, more...)
	}
	if len(tables) == 0 && !found.Failed() {
		tables = []string{"Nothing is listed in " + config.File + "; " + nameAModel + "\n"}
	}
	if _, err := io.WriteString(o.Stdout, strings.Join(tables, "\n")); err != nil {
		return err
	}
	return o.report(ctx, "explain", o.Stderr, found)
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
		hasAction := slices.ContainsFunc(r.Actions, func(a *declare.Action) bool { return a.Type.Name() == e.Type })
		return e.Package == "." && (r.Type.Name() == e.Type || r.Spec.ID() == e.Type || hasAction)
	}); len(tables) > 0 {
		return tables, nil
	}
	obj, program, err := findType(ctx, e, projects)
	if err != nil {
		return nil, err
	}
	var found diag.List
	m := declare.Model(obj, program, &found)
	if m == nil {
		return nil, lastError(found)
	}
	if tables := listed(projects, func(r *declare.Resource) bool {
		return model.QualifiedName(r.Model.Type) == model.QualifiedName(m.Type)
	}); len(tables) > 0 {
		return tables, nil
	}
	return []string{explain.Unlisted(obj, m)}, nil
}
