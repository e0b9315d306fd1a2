package shape

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"
)

// InputSchema describes arguments in the part of JSON Schema that all clients
// accept: one type for each node, and no references, unions or defaults.
func (s *Shape) InputSchema() (json.RawMessage, error) {
	return json.Marshal(s.inputSchema(rules{}))
}

// OutputSchema describes a result. It is nil unless the result is always an
// object, which is all that older clients accept.
func (s *Shape) OutputSchema() (json.RawMessage, error) {
	if !s.isObject() {
		return nil, nil
	}
	schema := s.held().outputSchema(nil)
	if s != s.held() {
		// A nil result is sent as {}.
		schema.Required = nil
	}
	return json.Marshal(schema)
}

func (s *Shape) isObject() bool { return s.held().kind == object || s.held().kind == dictionary }

// plain returns what a shape's input and output schemas share.
func (s *Shape) plain() *jsonschema.Schema {
	switch s.kind {
	case boolean:
		return &jsonschema.Schema{Type: "boolean"}
	case signed, unsigned:
		return &jsonschema.Schema{Type: "integer"}
	case float:
		return &jsonschema.Schema{Type: "number"}
	case instant:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case duration:
		return &jsonschema.Schema{Type: "string", Description: "A duration such as 1h30m."}
	case exactDecimal:
		return &jsonschema.Schema{Type: "string", Description: "A decimal number."}
	case binary:
		return &jsonschema.Schema{Type: "string", Description: "Base64."}
	case list:
		return &jsonschema.Schema{Type: "array"}
	case dictionary, object:
		return &jsonschema.Schema{Type: "object"}
	}
	return &jsonschema.Schema{Type: "string"}
}

func (s *Shape) inputSchema(r rules) *jsonschema.Schema {
	s = s.held()
	schema := s.plain()
	switch s.kind {
	case list:
		schema.Items = s.elem.inputSchema(r)
	case object:
		schema.Properties = map[string]*jsonschema.Schema{}
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		for _, m := range s.members {
			m.addTo(schema, m.shape.inputSchema(m.rules), !m.optional())
		}
	case signed, unsigned, float:
		schema.Minimum, schema.Maximum = asFloat(r.minimum), asFloat(r.maximum)
		if s.kind == unsigned && r.minimum == nil {
			schema.Minimum = new(0.0)
		}
	default:
		for _, value := range r.enum {
			schema.Enum = append(schema.Enum, value)
		}
	}
	return schema
}

func asFloat(d *decimal.Decimal) *float64 {
	if d == nil {
		return nil
	}
	return new(d.InexactFloat64())
}

func (s *Shape) outputSchema(enclosing []*Shape) *jsonschema.Schema {
	if s.kind == dynamic || s.kind == marshaledJSON || slices.Contains(enclosing, s) {
		// An empty schema is written as true, which some clients reject.
		return &jsonschema.Schema{Types: []string{"object", "array", "string", "number", "boolean", "null"}}
	}
	enclosing = append(enclosing, s)
	schema := s.plain()
	switch s.kind {
	case pointer, nullable:
		return orType(s.elem.outputSchema(enclosing), "null")
	case signed, unsigned:
		if s.goType.Bits() == 64 {
			return orType(schema, "string")
		}
	case float:
		return orType(schema, "string")
	case list:
		schema.Items = s.elem.outputSchema(enclosing)
	case dictionary:
		schema.AdditionalProperties = s.elem.outputSchema(enclosing)
	case object:
		schema.Properties = map[string]*jsonschema.Schema{}
		for _, m := range s.members {
			m.addTo(schema, m.shape.outputSchema(enclosing), !m.omissible())
		}
	}
	return schema
}

func orType(schema *jsonschema.Schema, other string) *jsonschema.Schema {
	if schema.Type != "" {
		schema.Type, schema.Types = "", []string{schema.Type}
	}
	if !slices.Contains(schema.Types, other) {
		schema.Types = append(schema.Types, other)
	}
	return schema
}

func (m *member) addTo(parent, schema *jsonschema.Schema, required bool) {
	if m.quoted {
		mayBeNull := slices.Contains(schema.Types, "null")
		if schema = (&jsonschema.Schema{Type: "string"}); mayBeNull {
			orType(schema, "null")
		}
	}
	schema.Description = strings.TrimSpace(m.description + " " + schema.Description)
	parent.Properties[m.name] = schema
	parent.PropertyOrder = append(parent.PropertyOrder, m.name)
	if required {
		parent.Required = append(parent.Required, m.name)
	}
}
