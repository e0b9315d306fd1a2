package write_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
)

// isOpen reports whether a schema has an object that declares no members. OpenAI's Agents SDKs
// leave such a schema as it is. In any other they make every member required, and the one
// for Python allows no null in its place.
func isOpen(s *jsonschema.Schema) bool {
	return s.Type == "object" && len(s.Properties) == 0 && s.AdditionalProperties == nil ||
		s.Items != nil && isOpen(s.Items) || slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), isOpen)
}

func TestAStrictClientNeedNotGiveEveryField(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	// These take one record at a time, and have no field that expect could name.
	bare := &site{world: *w}
	declaration[token]{fields: "ID", edit: func(r *runtime.Resource[token]) {
		r.Spec.MaxWrites, r.Spec.Abilities = 0, []resource.Ability{resource.Get, resource.Create, resource.Delete}
	}}.on(bare)
	for _, tool := range slices.Concat(w.tools, bare.tools) {
		var s jsonschema.Schema
		must(t, json.Unmarshal(tool.InputSchema, &s))
		if !tool.ReadOnly && tool.Name != "undo_change" && !isOpen(&s) {
			t.Errorf("a strict client would require every argument of %s", tool.Name)
		}
	}
	w.want(`bob update_task {"id":[1],"set":{"points":5},"expect":{"status":"open"}}`, `"changed":{"points":{"from":1,"to":5}}`)
}
