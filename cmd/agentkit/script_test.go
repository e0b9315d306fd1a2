package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/modfile"
)

const modulePath = "github.com/agentkit/agentkit"

var update = flag.Bool("update", false, "rewrite the expected output in scripts and transcripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"agentkit": main}) }

// TestScripts runs each script in a module named shop. Beyond testscript's own
// commands there are:
//
//	status N command...   run the command, and expect that exit status
//	repeat N command...   run the command N times
//	replace file old new  replace text, which must occur
//	crlf file...          save the files as a Windows editor would
//	serve dir [calls]     compile the tools in dir, and run them on SQLite
func TestScripts(t *testing.T) {
	b := &batch{dir: t.TempDir()}
	settings := goSettings(t)
	t.Run("commands", func(t *testing.T) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata/script", RequireExplicitExec: true, RequireUniqueNames: true, UpdateScripts: *update,
			Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, settings...)
				return writeModule(env.WorkDir, "shop")
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "repeat": repeat, "replace": replace, "crlf": crlf, "serve": b.add},
		})
	})
	t.Run("output", b.run)
}

// goSettings lets a script's go command share the caches, and nothing else.
func goSettings(t *testing.T) []string {
	var values map[string]string
	must(t, json.Unmarshal(goCommand(t, ".", nil, "env", "-json", "GOCACHE", "GOMODCACHE"), &values))
	settings := []string{
		"GOPROXY=off", "GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=local", "GIT_CONFIG_NOSYSTEM=1",
		// Under the race detector, each command would otherwise sleep for a second as it exits.
		"GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	for name, value := range values {
		settings = append(settings, name+"="+value)
	}
	return settings
}

// writeModule makes dir a module that uses this checkout, with the same
// requirements, so that nothing needs downloading.
func writeModule(dir, name string) error {
	root, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	goMod, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	goMod = bytes.Replace(goMod, []byte("module "+modulePath), []byte("module "+name), 1)
	goMod = append(goMod, "\nrequire "+modulePath+" v0.0.0\n\nreplace "+modulePath+" => "+modfile.AutoQuote(root)+"\n"...)
	return errors.Join(modErr, sumErr, os.WriteFile(filepath.Join(dir, "go.mod"), goMod, 0o666), os.WriteFile(filepath.Join(dir, "go.sum"), goSum, 0o666))
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func repeat(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	for range n {
		ts.Check(ts.Exec(args[1], args[2:]...))
	}
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte(ts.ReadFile(args[0]))
	lines := func(s string) []byte { return bytes.ReplaceAll([]byte(s), []byte(`\n`), []byte("\n")) }
	if !bytes.Contains(text, lines(args[1])) {
		ts.Fatalf("%s does not contain %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.Replace(text, lines(args[1]), lines(args[2]), 1), 0o666))
}

func crlf(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text := regexp.MustCompile(`\r?\n`).ReplaceAllString(ts.ReadFile(name), "\r\n")
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte("\ufeff"+text), 0o666))
	}
}

func goCommand(t testing.TB, dir string, env []string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
