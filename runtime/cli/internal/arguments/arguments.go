// Package arguments turns the words of a command line into a tool's arguments.
package arguments

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Parse reads one JSON object, "-" for the one on stdin, or KEY=VALUE pairs. Dots
// in a key nest, and a value takes its type from the schema, which may be nil.
func Parse(words []string, inputSchema json.RawMessage, stdin io.Reader) (json.RawMessage, error) {
	if len(words) == 1 && words[0] == "-" {
		text, err := io.ReadAll(stdin)
		if err != nil {
			return nil, fmt.Errorf("reading the arguments: %w", err)
		}
		return whole(text)
	}
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return whole([]byte(words[0]))
	}
	var root schema
	// Whatever part of a schema is understood is a help, and the rest is no harm.
	_ = json.Unmarshal(inputSchema, &root)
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
	return json.Marshal(all)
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

type object map[string]any

func (o object) set(path []string, text string, parent schema) bool {
	key := path[0]
	existing, taken := o[key]
	if len(path) == 1 {
		o[key] = parent.Properties[key].value(text)
		return !taken
	}
	if !taken {
		existing = object{}
		o[key] = existing
	}
	inner, ok := existing.(object)
	return ok && inner.set(path[1:], text, parent.Properties[key])
}

// value keeps the digits of a number as they were typed.
func (s schema) value(text string) any {
	switch {
	case s.is("string"):
		return text
	case s.is("array") && s.Items != nil && !strings.HasPrefix(text, "["):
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
