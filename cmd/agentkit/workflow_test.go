package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type workflow struct {
	On   map[string]struct{ Types []string }
	Jobs map[string]struct {
		If    string
		Steps []struct{ If, Run string }
	}
}

// holds evaluates a condition that is made of comparisons and "&&".
func holds(t *testing.T, condition string, event map[string]string) bool {
	for term := range strings.SplitSeq(condition, " && ") {
		switch words := strings.Fields(term); {
		case len(words) == 0:
		case len(words) != 3 || words[1] != "==" && words[1] != "!=":
			t.Fatalf("this test cannot evaluate %q", term)
		case (event[words[0]] == strings.Trim(words[2], "'")) != (words[1] == "=="):
			return false
		}
	}
	return true
}

func TestTheDocumentedWorkflowRunsWheneverTheBaseCanDiffer(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/ci-gate.md")
	_, text, _ := strings.Cut(string(page), "name: Agent surface\n")
	text, _, _ = strings.Cut(text, "```")
	var w workflow
	if err != nil || yaml.Unmarshal([]byte(text), &w) != nil {
		t.Fatalf("no workflow in the page: %v", err)
	}
	job := w.Jobs["surface"]
	if job.If != "" {
		t.Error("the job has a condition, and GitHub counts a skipped job as a passed check")
	}
	for _, c := range []struct {
		event, action, label string
		refuses              bool
	}{
		{"pull_request", "opened", "", true},
		{"pull_request", "reopened", "", true},
		{"pull_request", "synchronize", "", true},
		{"pull_request", "edited", "", true}, // which is how a pull request gets another base
		{"pull_request", "labeled", "bug", true},
		{"pull_request", "labeled", "surface-approved", false},
		{"merge_group", "checks_requested", "", false}, // which has no label, and could never be approved
	} {
		if trigger, ok := w.On[c.event]; !ok || !slices.Contains(trigger.Types, c.action) {
			t.Errorf("%+v does not start the workflow", c)
		}
		var commands []string
		for _, step := range job.Steps {
			if holds(t, step.If, map[string]string{"github.event_name": c.event, "github.event.label.name": c.label}) {
				commands = append(commands, step.Run)
			}
		}
		ran := strings.Join(commands, "\n")
		if !strings.Contains(ran, "agentkit verify") || !strings.Contains(ran, "git diff --exit-code") ||
			strings.Contains(ran, "--fail-on widening") != c.refuses {
			t.Errorf("%+v runs\n%s", c, ran)
		}
	}
}
