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

func (b *builder) addSchema(raw json.RawMessage) {
	var root schema
	// Unmarshal skips a member of another type, and still reads the rest.
	_ = json.Unmarshal(raw, &root)
	b.addNode(&root)
}

func (b *builder) addNode(s *schema) {
	if s == nil {
		return
	}
	b.add(inParameterText, s.Description)
	for _, value := range s.Enum {
		if label, ok := value.(string); ok {
			b.add(inParameterText, label)
		}
	}
	for name, property := range s.Properties {
		b.add(inParameter, name)
		b.addNode(property)
	}
	for _, definition := range s.Definitions {
		b.addNode(definition)
	}
	for _, nodes := range [][]*schema{{s.Items}, s.AnyOf, s.OneOf, s.AllOf} {
		for _, node := range nodes {
			b.addNode(node)
		}
	}
}
