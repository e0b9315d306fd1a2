package accesstest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// Snapshot finds what each persona gets through the tools, and compares that with
// agentkit.access.yaml in the test's folder. It fails the test with a sentence for
// each difference, such as "agent now sees ticket 7, 9", and if the file is missing.
// With AGENTKIT_UPDATE=1 in the environment, it writes the file instead.
//
// Personas are the kinds of caller, by name. Every resource is read to its last
// record, whatever its abilities and limits. A resource with no record, and a policy
// that fails or panics, fail the test, and no file is written. Hand-written and
// proxied tools are listed, and never called.
//
// Each generated write is tried as a dry run for each persona, with values from the
// declarations and the fixtures, and then with the trials. So permits run, but no hook
// and no action does, and nothing in the database changes.
//
// A folder has one snapshot. Several tests may check it, as on several databases.
func Snapshot(t testing.TB, tools []runtime.Tool, personas map[string]policy.Caller, trials ...Trial) {
	t.Helper()
	now, err := take(t.Context(), tools, personas, trials)
	if err == nil {
		if update, _ := strconv.ParseBool(os.Getenv(accessfile.UpdateVariable)); update {
			err = save(now)
		} else {
			err = compare(now, t.Name())
		}
	}
	if err != nil {
		t.Errorf("accesstest: %v", err)
	}
}

func compare(now *accessfile.Snapshot, test string) error {
	test, _, _ = strings.Cut(test, "/")
	update := fmt.Sprintf("run this in the test's folder, then review the file and commit it:\n\t%s=1 go test -run '^%s$'", accessfile.UpdateVariable, test)
	data, err := os.ReadFile(accessfile.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing.\nTo write it, %s", accessfile.Name, update)
	} else if err != nil {
		return err
	}
	before, err := accessfile.Parse(data)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w.\nTo write it again, %s", accessfile.Name, err, update)
	}
	var sentences strings.Builder
	for _, c := range accessfile.Diff(before, now, func(string) bool { return false }) {
		sentences.WriteString("\t" + c.Message + "\n")
	}
	if sentences.Len() == 0 {
		return nil
	}
	return fmt.Errorf("access differs from %s:\n%s%sIf that is intended, %s", accessfile.Name, &sentences, randomKeys(before, now), update)
}

// randomKeys explains a failure that no update would mend.
func randomKeys(before, now *accessfile.Snapshot) string {
	for id, r := range now.Resources {
		if old := before.Resources[id].Fixtures; len(old) == len(r.Fixtures) && old.Disjoint(r.Fixtures) {
			return "If your fixtures' keys are random or come from the clock, give them fixed ones.\n"
		}
	}
	return ""
}

// saving keeps parallel tests from writing the file at once.
var saving sync.Mutex

func save(now *accessfile.Snapshot) error {
	data, err := now.Marshal()
	if err != nil {
		return err
	}
	saving.Lock()
	defer saving.Unlock()
	return os.WriteFile(accessfile.Name, data, 0o666)
}
