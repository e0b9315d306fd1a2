package schema

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// requireSpelling makes each object in a schema refuse a key that differs only in case from one
// of its properties. encoding/json ignores case, so {"Amount": 9999} would otherwise pass a limit
// on "amount" and still fill its field.
func requireSpelling(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, part := range parts(s) {
		requireSpelling(part)
	}
	if len(s.Properties) == 0 {
		return
	}
	var exact jsonschema.Schema
	var quoted []string
	for name := range s.Properties {
		exact.Enum, quoted = append(exact.Enum, name), append(quoted, regexp.QuoteMeta(name))
	}
	alike := &jsonschema.Schema{Pattern: "(?i)^(" + strings.Join(quoted, "|") + ")$"}
	s.AllOf = append(s.AllOf, &jsonschema.Schema{PropertyNames: &jsonschema.Schema{If: alike, Then: &exact}})
}

// parts returns the schemas within s that a value may have to meet. Some are nil.
func parts(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, s.ItemsArray)
	all = append(all, s.Then, s.Else, s.AdditionalProperties, s.UnevaluatedProperties)
	all = append(all, s.Items, s.AdditionalItems, s.UnevaluatedItems, s.Contains)
	for _, named := range []map[string]*jsonschema.Schema{
		s.Properties, s.PatternProperties, s.Defs, s.Definitions, s.DependentSchemas, s.DependencySchemas,
	} {
		all = slices.AppendSeq(all, maps.Values(named))
	}
	return all
}
