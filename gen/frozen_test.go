package gen_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/gen"
	"github.com/agentkit/agentkit/internal/testdb"
	v1 "github.com/agentkit/agentkit/testdata/frozen/v1"
)

const frozen = "../testdata/frozen/v1"

func TestFrozenCodeRuns(t *testing.T) {
	all, err := v1.Tools(sample(t, testdb.SQLite, nil), allowAll{})
	must(t, err)
	replay(t, all, frozen+"/calls.txt", false)
}

func TestFrozenDeclarationsMeanTheSame(t *testing.T) {
	var out bytes.Buffer
	err := gen.Diff(t.Context(), gen.Options{Folders: []string{frozen}, Against: frozen + "/agentkit.surface.yaml", Stdout: &out})
	if err != nil || out.Len() > 0 {
		t.Errorf("%v\n%s", err, &out)
	}
}

// A later release may write other bytes, but must replace these without --force.
func TestFrozenFilesAreRecognised(t *testing.T) {
	var out bytes.Buffer
	if err := gen.Verify(t.Context(), gen.Options{Folders: []string{frozen}, Format: "github", Stdout: &out}); !errors.Is(err, gen.ErrFindings) {
		must(t, err)
	}
	for line := range strings.Lines(out.String()) {
		if strings.HasPrefix(line, "::error") && !strings.Contains(line, "(file-stale)") {
			t.Error(line)
		}
	}
}
