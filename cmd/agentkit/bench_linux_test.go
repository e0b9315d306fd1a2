package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkCommands runs generate, verify and stringer in turn on one package of
// models, with a warm build cache. Generate has both its files to write each time.
func BenchmarkCommands(b *testing.B) {
	bin := b.TempDir()
	goCommand(b, ".", nil, "build", "-o", bin, ".", "golang.org/x/tools/cmd/stringer")
	for _, resources := range []int{5, 50, 500} {
		b.Run(fmt.Sprint("resources=", resources), func(b *testing.B) {
			dir := writeApplication(b, resources)
			var generate, verify, stringer usage
			round := func() {
				must(b, os.RemoveAll(filepath.Join(dir, "tools/agentkit_gen.go")))
				must(b, os.RemoveAll(filepath.Join(dir, "tools/agentkit.surface.yaml")))
				generate.add(b, dir, filepath.Join(bin, "agentkit"), "generate", "./tools")
				verify.add(b, dir, filepath.Join(bin, "agentkit"), "verify", "./tools")
				stringer.add(b, dir, filepath.Join(bin, "stringer"), "-type=Status", "-output="+filepath.Join(bin, "out.go"), "./models")
			}
			round()
			generate, verify, stringer = usage{}, usage{}, usage{}
			for b.Loop() {
				round()
			}
			b.ReportMetric(float64(generate.elapsed)/float64(b.N), "ns/op")
			b.ReportMetric(float64(generate.elapsed)/float64(stringer.elapsed), "generate/stringer")
			b.ReportMetric(float64(verify.elapsed)/float64(stringer.elapsed), "verify/stringer")
			b.ReportMetric(float64(max(generate.peak, verify.peak))/1e6, "peak-MB")
		})
	}
}

// usage adds up the runs of one command. Peak is the largest process's resident bytes.
type usage struct {
	elapsed time.Duration
	peak    int64
}

func (u *usage) add(b *testing.B, dir, name string, args ...string) {
	cmd := exec.CommandContext(b.Context(), name, args...)
	cmd.Dir = dir
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", name, err, out)
	}
	u.elapsed += time.Since(start)
	u.peak = max(u.peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
}

const benchModel = `
//agentkit:resource fields=id,subject,body,status,total,due_at,created_at searchable=subject filterable=status,due_at sortable=created_at
//agentkit:field Status values=0:open,1:closed
type Model%d struct {
	gorm.Model
	OrgID                uint
	Subject, Body, Notes string
	Status               Status
	Total                int64
	DueAt                *time.Time
}
`

func writeApplication(b *testing.B, resources int) string {
	var models, config strings.Builder
	models.WriteString("package models\n\nimport (\n\"time\"\n\"gorm.io/gorm\"\n)\n\ntype Status int\n\nconst (\nOpen Status = iota\nClosed\n)\n")
	config.WriteString("version: 1\nexpose:\n")
	for i := range resources {
		fmt.Fprintf(&models, benchModel, i)
		fmt.Fprintf(&config, "  - ../models.Model%d\n", i)
	}
	dir := b.TempDir()
	must(b, writeModule(dir, "shop"))
	for path, content := range map[string]string{
		"models/models.go":    models.String(),
		"tools/agentkit.yaml": config.String(),
		"tools/policies.go":   "package tools\n\nimport \"" + modulePath + "/policy\"\n\ntype Rules struct{ policy.Caller }\n\nvar _ Policies = Rules{}\n",
	} {
		must(b, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o777))
		must(b, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o666))
	}
	return dir
}
