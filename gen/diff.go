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

	"github.com/agentkit/agentkit/gen/internal/access"
	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/git"
	"github.com/agentkit/agentkit/resource/surface"
)

// runDiff prints how the declarations differ from the surface at o.Against, and how
// the access snapshots in and below o.Folders differ from those at that ref. It
// fails on the changes named in o.FailOn. It reads the declarations themselves,
// so a stale surface file hides nothing. Where the base has no surface,
// everything is new.
func runDiff(ctx context.Context, o options) error {
	for _, axis := range o.FailOn {
		if axis != "widening" && axis != "breaking" {
			return fmt.Errorf("cannot fail on %q: use widening, breaking or both, with a comma between", axis)
		}
	}
	c, err := o.comparison(ctx)
	if err != nil {
		return err
	}
	if len(c.options.Folders) > 0 {
		if err := c.options.each(ctx, c.compare); err != nil {
			return err
		}
	}
	if invalid := slices.Concat(c.invalid, c.snapshots.Invalid()); len(invalid) > 0 {
		return o.report(ctx, "diff", o.Stderr, invalid)
	}
	for _, dir := range slices.Sorted(maps.Keys(c.surfaces)) {
		removed := project{config: &config.Config{Dir: dir}}
		c.changes = append(c.changes, removed.changes(c.surfaces[dir], o.severity)...)
	}
	for _, f := range c.snapshots.Changes(c.declared) {
		f.Severity = o.severity(surface.Change{Widening: f.Widening})
		c.changes = append(c.changes, f)
	}
	return o.report(ctx, "diff", o.Stdout, c.changes)
}

func (o *options) severity(c surface.Change) diag.Severity {
	if c.Widening && slices.Contains(o.FailOn, "widening") || c.Breaking && slices.Contains(o.FailOn, "breaking") {
		return diag.Error
	}
	return diag.Notice
}

// A comparison is one run of diff.
type comparison struct {
	// options has only the folders that hold a config.
	options options
	// surfaces has those of the base that are still to be compared, by folder.
	surfaces  map[string]*surface.Surface
	snapshots access.Snapshots
	// declared has the ids of today's resources.
	declared         map[string]bool
	invalid, changes diag.List
}

// comparison reads the base, and today's access snapshots.
func (o *options) comparison(ctx context.Context) (*comparison, error) {
	if o.Against == "" {
		return nil, errors.New("nothing to compare with: give --against a git ref or a surface file")
	}
	patterns, err := o.patterns()
	if err != nil {
		return nil, err
	}
	c := &comparison{options: *o, surfaces: map[string]*surface.Surface{}, declared: map[string]bool{}}
	c.options.Folders = nil
	for _, pattern := range patterns {
		if err := c.readBase(ctx, pattern, len(patterns) == 1); err != nil {
			return nil, err
		}
		// A folder may have only a snapshot, or have lost its config since the base.
		dirs, err := pattern.Find()
		known := c.snapshots.Any(pattern) || slices.ContainsFunc(slices.Collect(maps.Keys(c.surfaces)), pattern.Matches)
		if err != nil && (!known || !errors.Is(err, config.ErrNone)) {
			return nil, err
		}
		c.options.Folders = append(c.options.Folders, dirs...)
	}
	return c, nil
}

// readBase tries Against as a ref first. Otherwise a pull request could pass the
// gate by adding a file named like its base branch.
func (c *comparison) readBase(ctx context.Context, pattern config.Pattern, alone bool) error {
	against := c.options.Against
	if _, err := os.Stat(pattern.Dir); err != nil {
		return err
	}
	commit, err := git.Resolve(ctx, pattern.Dir, against)
	if err != nil {
		if info, statErr := os.Stat(against); statErr != nil || info.IsDir() {
			return err
		}
		return c.readFile(pattern, alone)
	}
	files, err := commit.Find(ctx, pattern.Dir, config.SurfaceFile, pattern.Matches)
	if err != nil {
		return err
	}
	for dir, data := range files {
		if err := c.addSurface(dir, data); err != nil {
			return err
		}
	}
	return c.snapshots.Read(ctx, pattern, commit)
}

func (c *comparison) readFile(pattern config.Pattern, alone bool) error {
	dirs, err := pattern.Find()
	if err != nil {
		return err
	}
	if !alone || len(dirs) > 1 {
		return fmt.Errorf("%s is one surface: name the one folder to compare it with", c.options.Against)
	}
	data, err := os.ReadFile(c.options.Against)
	if err != nil {
		return err
	}
	paths, err := access.Find(pattern)
	for _, path := range paths {
		c.changes.Warnf(token.Position{Filename: path}, "give --against a git ref", "this snapshot is not compared, since the base is a surface file")
	}
	return errors.Join(err, c.addSurface(dirs[0], data))
}

func (c *comparison) addSurface(dir string, data []byte) (err error) {
	if c.surfaces[dir], err = surface.Parse(data); err != nil {
		return fmt.Errorf("the base of %s at %s: %w", filepath.Base(dir), c.options.Against, err)
	}
	return nil
}

func (c *comparison) compare(p *project) error {
	if p.found.Failed() {
		c.invalid = append(c.invalid, p.found...)
		return nil
	}
	c.changes = append(c.changes, p.changes(c.surfaces[p.config.Dir], c.options.severity)...)
	delete(c.surfaces, p.config.Dir)
	for _, r := range p.resources {
		c.declared[r.Spec.ID()] = true
	}
	return nil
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
	for _, c := range surface.Diff(base, emit.Surface(p.config, p.resources)) {
		pos := token.Position{Filename: p.config.Path(config.File), Line: 1, Column: 1}
		if r := byID[c.Resource]; r != nil {
			pos = r.Position(c.Field, c.Option)
		}
		found = append(found, diag.Finding{Pos: pos, Severity: severity(c), Rule: c.Rule, Widening: c.Widening, Breaking: c.Breaking, Message: c.Message})
	}
	return found
}
