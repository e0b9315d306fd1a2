package clientlimit_test

import (
	"testing"

	"github.com/agentkit/agentkit/internal/clientlimit"
)

func TestASchemaIsMeasuredAsCodexRewritesIt(t *testing.T) {
	for given, rewritten := range map[string]string{
		`{ "type": "integer", "minimum": 1, "maximum": 25 }`: `{"type":"integer"}`,
		`{"type":"array","items":{"type":"object"}}`:         `{"type":"array","items":{"type":"object","properties":{}}}`,
		`{"type":"string","description":"\u003c \u00e9"}`:    `{"type":"string","description":"< é"}`,
		`{"type":"object","additionalProperties":false}`:     `{"type":"object","properties":{},"additionalProperties":false}`,
	} {
		if size, err := clientlimit.CodexSize([]byte(given)); err != nil || size != len(rewritten) {
			t.Errorf("%s has %d bytes (%v); want the %d of %s", given, size, err, len(rewritten), rewritten)
		}
	}
}
