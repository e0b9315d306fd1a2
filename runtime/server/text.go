package server

import (
	"bytes"
	"encoding/json"
)

// maxErrorChars bounds a message that may repeat what a client sent.
const maxErrorChars = 1000

// clip cuts text to a number of characters, and marks the cut.
func clip(text string, chars int) string {
	for i := range text {
		if chars--; chars < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// marshal encodes one of this package's own values, whose JSON parts have all
// been checked. It leaves <, > and & alone, since a model reads the text.
func marshal[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
