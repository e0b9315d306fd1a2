// Package clientlimit has the sizes past which known MCP clients cut a tool's definition.
package clientlimit

import (
	"bytes"
	"encoding/json"
)

const (
	// CodexSchemaBytes is the largest input schema, by [CodexSize], whose descriptions
	// Codex keeps. See compact_large_tool_schema in its source.
	CodexSchemaBytes = 5000
	// CursorNameChars is the most that a tool's name and its server's may have together.
	// Cursor drops a tool that has more.
	CursorNameChars = 60
)

// codexSchema has the keywords of a generated schema that Codex keeps.
type codexSchema struct {
	Type                 string                  `json:"type,omitempty"`
	Description          string                  `json:"description,omitempty"`
	Enum                 []string                `json:"enum,omitempty"`
	Items                *codexSchema            `json:"items,omitempty"`
	Properties           map[string]*codexSchema `json:"properties,omitzero"`
	Required             []string                `json:"required,omitempty"`
	AdditionalProperties *bool                   `json:"additionalProperties,omitempty"`
}

// CodexSize returns the size of a generated input schema as Codex measures it: compact
// UTF-8 JSON without the keywords that it drops, and with properties on every object.
func CodexSize(inputSchema json.RawMessage) (int, error) {
	var root codexSchema
	if err := json.Unmarshal(inputSchema, &root); err != nil {
		return 0, err
	}
	root.addProperties()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(root)
	return text.Len() - len("\n"), err
}

func (s *codexSchema) addProperties() {
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*codexSchema{}
	}
	if s.Items != nil {
		s.Items.addProperties()
	}
	for _, member := range s.Properties {
		member.addProperties()
	}
}
