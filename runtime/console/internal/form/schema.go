package form

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

// A schema is the part of a JSON Schema that a form can use.
type schema struct {
	Type        json.RawMessage
	Description string
	Format      string
	Enum        []json.RawMessage
	Minimum     json.Number
	Maximum     json.Number
	Items       json.RawMessage
	Properties  ordered.Object
	Required    []string
}

// parse keeps what it understands. The rest is entered as JSON.
func parse(text json.RawMessage) (s schema) {
	_ = json.Unmarshal(text, &s)
	return s
}

// kind is the schema's one type other than null, or empty.
func (s schema) kind() string {
	var kinds []string
	if json.Unmarshal(s.Type, &kinds) != nil {
		return ordered.Text(s.Type)
	}
	if kinds = slices.DeleteFunc(kinds, func(k string) bool { return k == "null" }); len(kinds) == 1 {
		return kinds[0]
	}
	return ""
}

func (s schema) scalar() bool {
	return len(s.Enum) > 0 || slices.Contains([]string{"string", "integer", "number", "boolean"}, s.kind())
}

func (s schema) list() bool { return s.kind() == "array" && parse(s.Items).scalar() }

// filter reports whether s is an object of fields, each an object of operators.
func (s schema) filter() bool {
	return len(s.Properties) > 0 && !slices.ContainsFunc(s.Properties, func(field ordered.Member) bool {
		return parse(field.Value).Properties.Get("eq") == nil
	})
}

func (s schema) choices() []string {
	if s.kind() == "boolean" {
		return []string{"true", "false"}
	}
	var choices []string
	for _, value := range s.Enum {
		choices = append(choices, ordered.Text(value))
	}
	return choices
}

const dateHint = "YYYY-MM-DD"

func (s schema) hint() string {
	switch {
	case s.list():
		return "one, two, three"
	case s.Format == "date-time" || s.Format == "date":
		return dateHint
	case s.Minimum != "" && s.Maximum != "":
		return fmt.Sprintf("%s to %s", s.Minimum, s.Maximum)
	case s.scalar():
		return s.kind()
	}
	return "JSON"
}

// encode turns typed text into the schema's type. Digits are passed on as they
// are, and text that is no number as a string, for the tool to judge.
func (s schema) encode(text string) (json.RawMessage, error) {
	if i := slices.IndexFunc(s.Enum, func(value json.RawMessage) bool { return ordered.Text(value) == text }); i >= 0 {
		return s.Enum[i], nil
	}
	trimmed := strings.TrimSpace(text)
	switch {
	case s.kind() == "string":
		return ordered.Quote(text), nil
	case s.list() && !strings.HasPrefix(trimmed, "["):
		items := strings.Split(trimmed, ",")
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		return s.encodeList(items)
	case s.scalar() && !json.Valid([]byte(text)):
		return ordered.Quote(trimmed), nil
	}
	var value json.RawMessage
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("is not JSON: %w", err)
	}
	return value, nil
}

func (s schema) encodeList(items []string) (json.RawMessage, error) {
	values, item := []json.RawMessage{}, parse(s.Items)
	for _, text := range items {
		if text == "" {
			continue
		}
		value, err := item.encode(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return json.Marshal(values)
}
