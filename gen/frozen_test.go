package gen

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/agentkit/agentkit/gen/internal/write"
)

// These packages are as earlier releases left them, generated files included.
var frozenFolders = []string{"../testdata/frozen/v1", "../testdata/frozen/v2", "../testdata/frozen/v3"}

// announced matches the findings that the changelog tells of. A frozen surface file still
// means denied=equality, which is no longer the default, and a create of one record.
var announced = regexp.MustCompile(`.*denied=coarse, not equality \[denied-tightened: breaking\]\n|` +
	`.*create_device now takes up to maxWrites .* \[batch-added: widening\]\n|\n?\d+ changes?.*\n`)

func TestFrozenDeclarationsMeanTheSame(t *testing.T) {
	t.Parallel()
	for i, dir := range frozenFolders {
		var out bytes.Buffer
		err := runDiff(t.Context(), options{Folders: []string{dir}, Against: dir + "/agentkit.surface.yaml", Stdout: &out, Stderr: &out})
		if unnoticed := i < 2 && out.Len() == 0; err != nil || unnoticed || announced.ReplaceAllString(out.String(), "") != "" {
			t.Errorf("%s: %v\n%s", dir, err, &out)
		}
	}
}

// The samples must stay as they are, so the new code reaches the compiler as an overlay.
func TestFrozenPackagesWorkOnceRegenerated(t *testing.T) {
	t.Parallel()
	regenerated := map[string]string{}
	save := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	err := (&options{Folders: frozenFolders}).each(t.Context(), func(p *project) error {
		if p.found.Failed() {
			t.Fatal(p.found)
		}
		files, err := p.plan()
		for _, f := range files {
			if f.State != write.Current && f.State != write.Stale {
				t.Errorf("generate would not replace %s", f.Path)
			}
			regenerated[f.Path] = save(f.Want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": regenerated})
	out, err := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off", "-count=1",
		"-tags=regenerated", "-overlay="+save(overlay), "-run=^TestRegenerated").CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("\n--- PASS: TestRegenerated")) {
		t.Errorf("%v\n%s", err, out)
	}
}
