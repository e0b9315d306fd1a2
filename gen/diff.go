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

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/git"
	"github.com/agentkit/agentkit/resource/surface"
)

// Diff prints how the declarations differ from the surface at o.Against, and
// fails on the changes named in o.FailOn. It reads the declarations themselves,
// so a stale surface file hides nothing. Where the base has no surface,
// everything is new.
func Diff(ctx context.Context, o Options) error {
	for _, axis := range o.FailOn {
		if axis != "widening" && axis != "breaking" {
			return fmt.Errorf("cannot fail on %q: use widening, breaking or both, with a comma between", axis)
		}
	}
	bases, err := o.bases(ctx)
	if err != nil {
		return err
	}
	var invalid, changes diag.List
	err = o.each(ctx, func(p *project) error {
		if p.found.Failed() {
			invalid = append(invalid, p.found...)
		} else {
			changes = append(changes, p.changes(bases[p.config.Dir], o.severity)...)
		}
		delete(bases, p.config.Dir)
		return nil
	})
	// Deleting the last config is a change to report, not a reason to stop.
	if gone := errors.Is(err, config.ErrNone) && len(bases) > 0 && len(o.Folders) <= 1; err != nil && !gone {
		return err
	}
	if len(invalid) > 0 {
		return o.report(ctx, "diff", o.Stderr, invalid)
	}
	for _, dir := range slices.Sorted(maps.Keys(bases)) {
		removed := project{config: &config.Config{Dir: dir}}
		changes = append(changes, removed.changes(bases[dir], o.severity)...)
	}
	return o.report(ctx, "diff", o.Stdout, changes)
}

func (o *Options) severity(c surface.Change) diag.Severity {
	if c.Widening && slices.Contains(o.FailOn, "widening") || c.Breaking && slices.Contains(o.FailOn, "breaking") {
		return diag.Error
	}
	return diag.Notice
}

// bases returns the surfaces to compare with, by folder.
func (o *Options) bases(ctx context.Context) (map[string]*surface.Surface, error) {
	if o.Against == "" {
		return nil, errors.New("nothing to compare with: give --against a git ref or a surface file")
	}
	patterns, err := o.patterns()
	if err != nil {
		return nil, err
	}
	bases := map[string]*surface.Surface{}
	for _, pattern := range patterns {
		files, err := o.baseFiles(ctx, pattern, len(patterns) == 1)
		if err != nil {
			return nil, err
		}
		for dir, data := range files {
			if bases[dir], err = surface.Parse(data); err != nil {
				return nil, fmt.Errorf("the base of %s at %s: %w", filepath.Base(dir), o.Against, err)
			}
		}
	}
	return bases, nil
}

// baseFiles tries Against as a ref first. Otherwise a pull request could pass the
// gate by adding a file named like its base branch.
func (o *Options) baseFiles(ctx context.Context, pattern config.Pattern, alone bool) (map[string][]byte, error) {
	if _, err := os.Stat(pattern.Dir); err != nil {
		return nil, err
	}
	commit, refErr := git.Resolve(ctx, pattern.Dir, o.Against)
	if refErr == nil {
		return commit.Find(ctx, pattern.Dir, config.SurfaceFile, pattern.Matches)
	}
	if info, err := os.Stat(o.Against); err != nil || info.IsDir() {
		return nil, refErr
	}
	dirs, err := pattern.Find()
	if err != nil {
		return nil, err
	}
	if !alone || len(dirs) > 1 {
		return nil, fmt.Errorf("%s is one surface: name the one folder to compare it with", o.Against)
	}
	data, err := os.ReadFile(o.Against)
	return map[string][]byte{dirs[0]: data}, err
}

// changes compares the declarations with a base, which is nil if there is none,
// and places each change at the declaration behind it.
func (p *project) changes(base *surface.Surface, severity func(surface.Change) diag.Severity) (found diag.List) {
	if base == nil {
		base = &surface.Surface{}
	}
	byID := map[string]*declare.Resource{}
	for _, r := range p.resources {
		byID[r.Spec.ID()] = r
	}
	for _, c := range surface.Diff(base, emit.Surface(p.resources)) {
		pos := token.Position{Filename: p.config.Path(config.File), Line: 1, Column: 1}
		if r := byID[c.Resource]; r != nil {
			pos = r.Position(c.Field, c.Option)
		}
		found = append(found, diag.Finding{Pos: pos, Severity: severity(c), Rule: c.Rule, Widening: c.Widening, Breaking: c.Breaking, Message: c.Message})
	}
	return found
}
