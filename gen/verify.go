package gen

import (
	"bytes"
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/write"
	"github.com/agentkit/agentkit/resource/surface"
)

// runVerify writes nothing. It fails if a declaration is invalid or a generated file
// is missing, stale or edited, and names what differs. It cannot judge policies
// or hand-written tools.
func runVerify(ctx context.Context, o options) error {
	var found diag.List
	err := o.each(ctx, func(p *project) error {
		if p.found.Failed() {
			found = append(found, p.found...)
			return nil
		}
		files, err := p.plan()
		for _, f := range files {
			found = append(found, p.drift(f)...)
		}
		return err
	})
	if err != nil {
		return err
	}
	return o.report(ctx, "verify", o.Stderr, found)
}

// drift says how a file differs from what it should be: by meaning for a surface
// that still parses, and otherwise by its first differing line.
func (p *project) drift(f write.File) (found diag.List) {
	if f.State == write.Current {
		return nil
	}
	if filepath.Base(f.Path) == config.SurfaceFile {
		if committed, err := surface.Parse(f.Have); err == nil {
			found = p.changes(committed, func(surface.Change) diag.Severity { return diag.Error })
		}
	}
	finding := fileFinding(f)
	if f.State == write.Stale || f.State == write.Edited {
		line, have, want := firstDifference(f.Have, f.Want)
		if finding.Pos.Line, finding.Pos.Column = line, 1; len(found) == 0 {
			finding.Message += fmt.Sprintf(": this line is %#q, and should be %#q", have, want)
		}
	}
	return append(found, finding)
}

func fileFinding(f write.File) diag.Finding {
	const (
		generate = `run "go generate ./...", and commit the result`
		force    = `move what you want to keep to another file, then run "agentkit generate --force"`
	)
	texts := map[write.State][3]string{
		write.Missing:  {"file-missing", "has not been generated", generate},
		write.Stale:    {"file-stale", "is out of date", generate},
		write.Edited:   {"file-edited", "was edited after it was generated", force},
		write.Foreign:  {"file-foreign", "was not written by agentkit", force},
		write.Orphaned: {"file-orphaned", "has no " + config.File + " beside it, so nothing checks what it exposes", "restore the config, or delete the generated files"},
	}[f.State]
	return diag.Finding{Pos: token.Position{Filename: f.Path}, Severity: diag.Error, Rule: texts[0], Message: filepath.Base(f.Path) + " " + texts[1], Fix: texts[2]}
}

func firstDifference(a, b []byte) (line int, inA, inB string) {
	linesA, linesB := slices.Collect(bytes.Lines(a)), slices.Collect(bytes.Lines(b))
	for line < len(linesA) && line < len(linesB) && bytes.Equal(linesA[line], linesB[line]) {
		line++
	}
	text := func(lines [][]byte) string {
		if line == len(lines) {
			return ""
		}
		return fmt.Sprintf("%.160s", bytes.TrimSpace(lines[line]))
	}
	return line + 1, text(linesA), text(linesB)
}
