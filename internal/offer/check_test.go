package offer_test

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// The runtime calls Check too, so a spec that no generator wrote is held to the same rules.
func TestCheckRefusesWhatCouldLeaveItsPlace(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*resource.Spec, *resource.Field){
		"closes a bracket":        func(_ *resource.Spec, f *resource.Field) { f.SQL = "1) OR (1" },
		"SELECT":                  func(_ *resource.Spec, f *resource.Field) { f.SQL = "(SELECT secret FROM users)" },
		"not a path of JSON keys": func(_ *resource.Spec, f *resource.Field) { f.JSON = `a"') OR ('` },
		`"a.*"`:                   func(_ *resource.Spec, f *resource.Field) { f.JSON = "a.*" },
		`"a\n"`:                   func(_ *resource.Spec, f *resource.Field) { f.JSON = "a\n" },
		`cannot hold "0 OR 1"`:    func(_ *resource.Spec, f *resource.Field) { f.Null = []string{"0 OR 1"} },
		"is derived, so it cannot be updatable": func(s *resource.Spec, f *resource.Field) {
			s.Abilities, f.SQL, f.Updatable = append(s.Abilities, resource.Update), "a", true
		},
	} {
		spec := resource.Spec{
			Name: "item", Plural: "items", MaxResults: 1, Abilities: []resource.Ability{resource.List}, Key: []string{"id"},
			Fields: []resource.Field{{Name: "id", Path: "ID", Kind: resource.Int}, {Name: "v", Path: "V", Kind: resource.Int, Nullable: true}},
		}
		change(&spec, &spec.Fields[1])
		if problems := offer.Check(&spec); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("got %v, want one problem with %s", problems, want)
		}
	}
}
