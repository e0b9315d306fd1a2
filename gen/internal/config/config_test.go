package config

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// An editor must flag what the generator refuses, and nothing else.
func TestSchemaAgreesWithParser(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../agentkit.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(got, slices.Sorted(slices.Values(Keys))) {
		t.Errorf("the schema has the keys %v", got)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		"version: 1":          true,
		"version: 1\nexpose:": true,
		"{version: 1, maxResults: 5, tags: [go1.26, premium], expose: [A, ../m.B, example.com/m/v2.C, ./m.Größe]}": true,
		"expose: [A]":                    false,
		"version: 2":                     false,
		"{version: 1, exposed: [A]}":     false,
		"{version: 1, maxResults: 0}":    false,
		"{version: 1, maxResults: 1.5}":  false,
		"{version: 1, tags: [agentkit]}": false,
		"{version: 1, tags: ['a,b']}":    false,
		"{version: 1, expose: A}":        false,
		"{version: 1, expose: [7]}":      false,
		"{version: 1, expose: [../m.*]}": false,
		"{version: 1, expose: [../m]}":   false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, found := Parse(".", []byte(text))
		if err := resolved.Validate(value); (err == nil) != valid || found.Failed() == valid {
			t.Errorf("%q: the schema says %v, and the parser %v", text, err, found)
		}
	}
}

func TestTracesOfPastingAreNamed(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"# pasted\nversion:\u00a01\nexpose: [A]\n": "line 2 has a no-break space",
		"```yaml\nversion: 1\n```\n":               "line 1 has a Markdown fence",
	} {
		if _, found := Parse(".", []byte(text)); len(found) != 1 || !strings.HasPrefix(found[0].Fix, want) {
			t.Errorf("%q: got %v", text, found)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "---", "[", "\xff", "- a", "version: &v 1\nmaxResults: *v", "? [a]\n: b", "version: 1\n---\nexpose: [A]", "expose:\n\t- A"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		config, found := Parse(".", data)
		if config.MaxResults < 1 {
			t.Errorf("maxResults is %d", config.MaxResults)
		}
		for _, finding := range found {
			if finding.Pos.Line < 1 || finding.Pos.Column < 1 {
				t.Errorf("%q has no position", finding.Message)
			}
		}
	})
}

func TestAppendKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	for before, want := range map[string]string{
		"version: 1":                                     "version: 1\nexpose:\n  - A\n  - B\n",
		"expose: # none\nversion: 1\n":                   "expose: # none\n  - A\n  - B\nversion: 1\n",
		"version: 1\nexpose: []\n":                       "version: 1\nexpose: [A, B]\n",
		"version: 1\nexpose: [X,\n  Y] # two\n":          "version: 1\nexpose: [A, B, X,\n  Y] # two\n",
		"\ufeffexpose:\r\n- X # x\r\n\r\nversion: 1\r\n": "\ufeffexpose:\r\n- X # x\r\n- A\r\n- B\r\n\r\nversion: 1\r\n",
		"version: 1\nexpose: null\n":                     "",
	} {
		if got, err := Append([]byte(before), []string{"A", "B"}); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", before, got, err, want)
		}
	}
}
