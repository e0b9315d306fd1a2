package gen

import (
	"context"
	"go/token"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/write"
)

// runGenerate writes agentkit_gen.go and agentkit.surface.yaml beside each config.
// If anything is wrong, in any folder, it writes nothing.
func runGenerate(ctx context.Context, o options) error {
	var files []write.File
	var found diag.List
	err := o.each(ctx, func(p *project) error {
		if p.found.Failed() {
			found = append(found, p.found...)
			return nil
		}
		if len(p.config.Expose) == 0 {
			p.found.Warnf(token.Position{Filename: p.config.Path(config.File)}, `run "agentkit add" with the names of your models`,
				"nothing is listed under expose:, so there are no tools")
		}
		declare.WarnOfClientLimits(p.resources, p.config.SQLPrefix)
		found = append(found, p.found...)
		planned, err := p.plan()
		files = append(files, planned...)
		return err
	})
	if err != nil {
		return err
	}
	for _, f := range files {
		if !o.Force && (f.State == write.Edited || f.State == write.Foreign) {
			found = append(found, fileFinding(f))
		}
	}
	if err := o.report(ctx, "generate", o.Stderr, found); err != nil {
		return err
	}
	return write.Apply(files)
}
