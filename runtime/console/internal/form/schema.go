package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A schema is the part of a JSON Schema that a form can use.
type schema struct {
	Type        kind
	Description string
	Format      string
	Enum        []json.RawMessage
	Minimum     json.Number
	Maximum     json.Number
	Items       *schema
	Properties  ordered.Object
	Required    []string
}

// A kind is a schema's one type other than null, or empty.
type kind string

func (k *kind) UnmarshalJSON(text []byte) error {
	var kinds []string
	if json.Unmarshal(text, &kinds) != nil {
		kinds = []string{ordered.Text(text)}
	}
	if kinds = slices.DeleteFunc(kinds, func(k string) bool { return k == "null" }); len(kinds) == 1 {
		*k = kind(kinds[0])
	}
	return nil
}

// parse keeps what it understands. The rest is entered as JSON.
func parse(text json.RawMessage) (s schema) {
	_ = json.Unmarshal(text, &s)
	return s
}

func enum(names []string) schema {
	s := schema{Type: "string"}
	for _, name := range names {
		s.Enum = append(s.Enum, ordered.Quote(name))
	}
	return s
}

func listOf(item schema) schema { return schema{Type: "array", Items: &item} }

func (s schema) scalar() bool {
	return len(s.Enum) > 0 || slices.Contains([]kind{"string", "integer", "number", "boolean"}, s.Type)
}

func (s schema) list() bool { return s.Type == "array" && s.Items != nil && s.Items.scalar() }

// flat reports whether s is an object of scalars and lists of them.
func (s schema) flat() bool {
	return len(s.Properties) > 0 && !slices.ContainsFunc(s.Properties, func(m jsonx.Member) bool {
		member := parse(m.Value)
		return !member.scalar() && !member.list()
	})
}

func (s schema) choices() []string {
	if s.Type == "boolean" {
		return []string{"true", "false"}
	}
	var choices []string
	for _, value := range s.Enum {
		choices = append(choices, ordered.Text(value))
	}
	return choices
}

const (
	dateHint = "YYYY-MM-DD"
	// moment is the format of a generated tool's times, which may be relative, and
	// zone that of its time_zone.
	moment, zone = "moment", "zone"
)

var momentText = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|now|(?i:today|yesterday|tomorrow|(this|last|next)_(week|month|year))$)`)

func (s schema) hint() string {
	switch {
	case s.list():
		return "one, two, three"
	case s.Format == moment:
		return dateHint + ", now-7d"
	case s.Format == "date-time" || s.Format == "date":
		return dateHint
	case len(s.choices()) > 0:
		return strings.Join(s.choices(), ", ")
	case s.Minimum != "" && s.Maximum != "":
		return fmt.Sprintf("%s to %s", s.Minimum, s.Maximum)
	case s.scalar():
		return string(s.Type)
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
	case s.Type == "string":
		return ordered.Quote(text), nil
	case trimmed == "null" && (s.scalar() || s.list()):
		return nil, errors.New("would be ignored as null: use is_null in a filter, or clear in a write")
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
	values := []json.RawMessage{}
	for _, text := range items {
		if text == "" {
			continue
		}
		value, err := s.Items.encode(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return json.Marshal(values)
}

var integerText, numberText = regexp.MustCompile(`^-?\d+$`), regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)

// doubt says why a tool may not take the value, or is empty.
func (s schema) doubt(value json.RawMessage) string {
	var items []json.RawMessage
	switch text := ordered.Text(value); {
	case s.list() && json.Unmarshal(value, &items) == nil:
		if i := slices.IndexFunc(items, func(item json.RawMessage) bool { return s.Items.doubt(item) != "" }); i >= 0 {
			return s.Items.doubt(items[i])
		}
	case len(s.choices()) > 0 && !slices.Contains(s.choices(), text):
		return "takes one of " + strings.Join(s.choices(), ", ")
	case s.Type == "integer" && !integerText.MatchString(text):
		return "takes a whole number"
	case s.Type == "number" && !numberText.MatchString(text):
		return "takes a number"
	case less(json.Number(text), s.Minimum):
		return "takes at least " + s.Minimum.String()
	case less(s.Maximum, json.Number(text)):
		return "takes at most " + s.Maximum.String()
	case s.Format == moment && !momentText.MatchString(text):
		return "takes a time, such as 2026-12-01, now-7d or last_week"
	case s.Format == zone:
		if _, err := time.LoadLocation(text); err != nil {
			return "takes a zone, such as Europe/Berlin"
		}
	}
	return ""
}

// less is false unless both are numbers.
func less(a, b json.Number) bool {
	x, errX := a.Float64()
	y, errY := b.Float64()
	return errX == nil && errY == nil && x < y
}
