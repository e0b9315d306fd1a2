package arguments

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// ParseKey reads the members that name one record. It returns a comparison for each of
// the key's fields, in their order. One without a value is met by no record.
func ParseKey(spec *resource.Spec, members map[string]json.RawMessage) (terms []*Filter, _ error) {
	for _, name := range spec.Key {
		if jsonx.Null(members[name]) {
			return nil, errorf("%s is required", name)
		}
		i := slices.IndexFunc(spec.Fields, func(f resource.Field) bool { return f.Name == name })
		term := &Filter{Kind: Compare, Field: i, Operator: offer.Eq}
		v, err := value.Parse(&spec.Fields[i], members[name], time.UTC)
		if err == nil && v.Form() == value.Time {
			// In a filter a date is its whole day. A key is one value, so here it is midnight.
			v, err = value.Parse(&spec.Fields[i], jsonx.AppendString(nil, v.Time().Format(time.RFC3339Nano)), time.UTC)
		}
		if err == nil {
			term.Values = []value.Value{v}
		} else if !errors.Is(err, value.ErrUUID) { // which is a key that no record has
			return nil, errorf("%s must be %s", name, err)
		}
		terms = append(terms, term)
	}
	return terms, nil
}
