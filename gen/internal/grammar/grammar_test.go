package grammar

import (
	"go/token"
	"os"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/gen/internal/diag"
)

func TestEveryOptionParsesAndIsDocumented(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/declarations.md")
	if err != nil {
		t.Fatal(err)
	}
	for directive, v := range map[string]vocabulary{
		"resource ": resourceOptions, "field A ": fieldOptions, "derived a ": derivedOptions, "relation a ": relationOptions, "action ": actionOptions,
	} {
		for _, def := range v.options {
			text, documented := def.name+"="+def.example, "`"+def.name+"="
			if def.shape == Flag {
				text, documented = def.name, "`"+def.name+"`"
			}
			var found diag.List
			if d, _ := ParseDirective(directive+text, token.Position{}, &found); len(found) > 0 || len(d.Options) != 1 {
				t.Errorf("%s gives %+v and %v", text, d.Options, found)
			}
			if !strings.Contains(string(manual), documented) {
				t.Errorf("the manual lacks %s", def.name)
			}
		}
	}
}
