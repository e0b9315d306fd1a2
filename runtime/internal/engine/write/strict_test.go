package write_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentkit/agentkit/internal/testdb"
)

// strict converts a schema by the rule of the OpenAI Agents SDK for JavaScript, 0.20. Every
// member becomes required, and one that was optional may be null. The SDK gives up on an
// object that takes unnamed members, and on a choice of schemas that have optional ones.
func strict(t *testing.T, s *jsonschema.Schema) *jsonschema.Schema {
	open := s.Type == "object" && len(s.Properties) == 0 && s.AdditionalProperties == nil
	if s.Type == "" || open || s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil {
		t.Errorf("a strict client cannot convert %+v", s)
	}
	if s.Items != nil {
		strict(t, s.Items)
	}
	for name, member := range s.Properties {
		if strict(t, member); !slices.Contains(s.Required, name) {
			s.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{member, {Type: "null"}}}
		}
	}
	s.Required = slices.Collect(maps.Keys(s.Properties))
	return s
}

func TestAStrictClientCanChangeOneField(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	converted := map[string]*jsonschema.Schema{}
	for _, tool := range w.tools {
		if s := new(jsonschema.Schema); !tool.ReadOnly {
			must(t, json.Unmarshal(tool.InputSchema, s))
			converted[tool.Name] = strict(t, s)
		}
	}
	// nullsBeside gives the members that a strict client must send as well.
	nullsBeside := func(s *jsonschema.Schema, given map[string]any) map[string]any {
		for name := range s.Properties {
			if given[name] == nil {
				given[name] = nil
			}
		}
		return given
	}
	update := converted["update_task"]
	call := nullsBeside(update, map[string]any{
		"id":     []any{1},
		"set":    nullsBeside(update.Properties["set"].AnyOf[0], map[string]any{"points": 5}),
		"expect": nullsBeside(update.Properties["expect"].AnyOf[0], map[string]any{"status": "open"}),
	})
	resolved, err := update.Resolve(nil)
	must(t, err)
	must(t, resolved.Validate(call))
	args, err := json.Marshal(call)
	must(t, err)
	w.want("bob update_task "+string(args), `"changed":{"points":{"from":1,"to":5}}`)
}
