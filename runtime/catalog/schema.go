package catalog

import "encoding/json"

// schema is the part of a JSON Schema that says what a tool is about.
type schema struct {
	Description string
	Enum        []any
	Properties  map[string]*schema
	Definitions map[string]*schema `json:"$defs"`
	Items       *schema
	AnyOf       []*schema
	OneOf       []*schema
	AllOf       []*schema
}

func (b *builder) collectSchema(raw json.RawMessage) {
	var root schema
	// Unmarshal skips a member of another type, and still reads the rest.
	_ = json.Unmarshal(raw, &root)
	b.collectNode(&root)
}

func (b *builder) collectNode(s *schema) {
	if s == nil {
		return
	}
	b.collect(inParameterText, s.Description)
	for _, value := range s.Enum {
		if label, ok := value.(string); ok {
			b.collect(inEnum, label)
		}
	}
	for name, property := range s.Properties {
		b.collect(inParameter, name)
		b.collectNode(property)
	}
	for _, definition := range s.Definitions {
		b.collectNode(definition)
	}
	for _, nodes := range [][]*schema{{s.Items}, s.AnyOf, s.OneOf, s.AllOf} {
		for _, node := range nodes {
			b.collectNode(node)
		}
	}
}
