// Package arguments turns the words of a command line into a tool's arguments.
package arguments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// Parse reads one JSON object, "-" for the one on stdin, or KEY=VALUE pairs. Dots
// in a key nest, a number in a key is a place in a list, and a value takes its type
// from the schema, or in a filter from a generated tool's spec. Both may be nil.
func Parse(words []string, inputSchema json.RawMessage, spec *resource.Spec, stdin io.Reader) (json.RawMessage, error) {
	if len(words) == 1 && words[0] == "-" {
		text, err := io.ReadAll(stdin)
		if err != nil {
			return nil, fmt.Errorf("reading the arguments: %w", err)
		}
		return whole(bytes.TrimPrefix(text, []byte("\uFEFF")))
	}
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return whole([]byte(words[0]))
	}
	var root schema
	// Whatever part of a schema is understood is a help, and the rest is no harm.
	_ = json.Unmarshal(inputSchema, &root)
	if filter := root.Properties["filter"]; spec != nil && filter.is("object") {
		root.Properties["filter"] = filterOf(spec)
	}
	all := object{}
	for _, word := range words {
		key, text, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("%q is neither KEY=VALUE nor the only argument and a JSON object", word)
		}
		if !all.set(strings.Split(key, "."), text, root) {
			return nil, fmt.Errorf("%s clashes with an earlier argument", key)
		}
	}
	return json.Marshal(all.value(root))
}

func whole(text []byte) (args json.RawMessage, _ error) {
	if err := json.Unmarshal(text, &args); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	return args, nil
}

type schema struct {
	Type       json.RawMessage
	Properties map[string]schema
	Items      *schema
}

func (s schema) is(kind string) bool { return strings.Contains(string(s.Type), `"`+kind+`"`) }

// filterOf says which of a filter's values are text, so that a code such as 1.50 or
// null stays as it was typed. The tool's schema says that only in words.
func filterOf(spec *resource.Spec) schema {
	filter := schema{Properties: map[string]schema{}}
	for _, f := range spec.Fields {
		var operand schema
		if len(f.Values) > 0 || f.As != "" || f.Kind != resource.Bool && f.Kind != resource.Int && f.Kind != resource.Float {
			operand.Type = json.RawMessage(`"string"`)
		}
		condition := schema{Properties: map[string]schema{}}
		for _, op := range offer.Operators(spec, &f) {
			switch op {
			case offer.In, offer.NotIn, offer.Has:
				condition.Properties[string(op)] = schema{Type: array, Items: &operand}
			case offer.IsNull:
			default:
				condition.Properties[string(op)] = operand
			}
			filter.Properties[f.Name] = condition
		}
	}
	return filter
}

// member returns the schema of a key. The lists of a filter's "or" and of its relations
// are known by name.
func (s schema) member(key string) schema {
	known, described := s.Properties[key]
	switch {
	case s.is("array") && s.Items != nil:
		return *s.Items
	case key == "or" && (!described || known.is("array")):
		return schema{Type: array, Items: &s}
	case !described && (key == "in" || key == "not_in"):
		return schema{Type: array, Items: &schema{}}
	}
	return known
}

var array = json.RawMessage(`"array"`)

type object map[string]any

// value turns o into a list wherever the schema has one and the keys count from 0.
func (o object) value(s schema) any {
	for key, member := range o {
		if inner, ok := member.(object); ok {
			o[key] = inner.value(s.member(key))
		}
	}
	if !s.is("array") {
		return o
	}
	list := make([]any, len(o))
	for i := range list {
		if list[i] = o[strconv.Itoa(i)]; list[i] == nil {
			return o
		}
	}
	return list
}

func (o object) set(path []string, text string, parent schema) bool {
	key := path[0]
	existing, taken := o[key]
	if len(path) == 1 {
		o[key] = parent.member(key).value(text)
		return !taken
	}
	if !taken {
		existing = object{}
		o[key] = existing
	}
	inner, ok := existing.(object)
	return ok && inner.set(path[1:], text, parent.member(key))
}

// value keeps the digits of a number as they were typed.
func (s schema) value(text string) any {
	switch {
	case s.is("string"):
		return text
	case s.is("array") && s.Items != nil && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{"):
		var list []any
		for item := range strings.SplitSeq(text, ",") {
			list = append(list, s.Items.value(item))
		}
		return list
	case json.Valid([]byte(text)):
		return json.RawMessage(text)
	}
	return text
}
