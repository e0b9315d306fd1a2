package tools_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/agentkit/agentkit/examples/helpdesk/app"
	"github.com/agentkit/agentkit/internal/clientlimit"
	"github.com/agentkit/agentkit/runtime"
)

func definitions(h helpdesk) map[string]runtime.Tool {
	backend, err := app.Open(h.Context(), h.TempDir()+"/helpdesk.db")
	h.must(err)
	h.must(backend.Close())
	byName := map[string]runtime.Tool{}
	for _, tool := range backend.Tools {
		byName[tool.Name] = tool
	}
	return byName
}

func TestDefinitionsFitTheirClients(t *testing.T) {
	t.Parallel()
	h := helpdesk{T: t}
	tools := definitions(h)

	t.Run("sizes", func(t *testing.T) {
		reading := 0
		for name, tool := range tools {
			if size, err := clientlimit.CodexSize(tool.InputSchema); err != nil || size >= clientlimit.CodexSchemaBytes {
				t.Errorf("Codex measures the input schema of %s at %d bytes (%v)", name, size, err)
			}
			if tool.ReadOnly {
				reading += len(tool.Description) + len(tool.InputSchema)
			}
		}
		if t.Logf("the reading tools take %d bytes", reading); reading >= 26_000 || !tools["query_sql"].ReadOnly {
			t.Error("want under 26,000, with the SQL tools")
		}
	})

	// Some clients check a call against the schema before they send it.
	t.Run("validation", func(t *testing.T) {
		h := helpdesk{T: t}
		var calls []struct{ Tool, Arguments string }
		text, err := os.ReadFile("testdata/questions.yaml")
		h.must(err)
		h.must(yaml.Unmarshal(text, &calls))
		for _, call := range calls {
			var schema jsonschema.Schema
			var arguments any
			h.must(json.Unmarshal(tools[call.Tool].InputSchema, &schema))
			h.must(json.Unmarshal([]byte(call.Arguments), &arguments))
			resolved, err := schema.Resolve(nil)
			h.must(err)
			if err := resolved.Validate(arguments); err != nil {
				t.Errorf("%s %s: %v", call.Tool, call.Arguments, err)
			}
		}
	})

	// OpenAI's Agents SDKs forbid the members that an object does not declare, but leave
	// alone a schema in which an object declares none.
	t.Run("strict", func(t *testing.T) {
		for name, tool := range tools {
			var schema jsonschema.Schema
			h.must(json.Unmarshal(tool.InputSchema, &schema))
			for argument, s := range schema.Properties {
				if tool.ReadOnly && s.Type == "object" && (s.Properties != nil || s.AdditionalProperties != nil) {
					t.Errorf("a strict client would narrow %s of %s", argument, name)
				}
			}
		}
	})
}
