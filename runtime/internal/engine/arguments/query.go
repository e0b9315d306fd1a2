package arguments

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A Term is a word or a phrase of a query.
type Term struct {
	Text   string
	Phrase bool
}

func (r *reader) query(raw json.RawMessage) error {
	text, ok := jsonx.Text(raw)
	switch {
	case !ok:
		return core.ArgumentError("query must be a string")
	case utf8.RuneCountInString(text) > r.limits.QueryChars:
		return errorf("query is over %d characters", r.limits.QueryChars)
	case strings.ContainsRune(text, 0):
		return core.ArgumentError("query must be text without a NUL character")
	}
	r.request.Query = alternatives(terms(text))
	return nil
}

// terms splits text into words and phrases. A quote opens a phrase only at the
// start of a word, and a phrase left open runs to the end.
func terms(text string) []Term {
	var list []Term
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var t Term
		if text[0] == '"' && len(text) > 1 {
			t.Text, text, _ = strings.Cut(text[1:], `"`)
			t.Phrase = true
		} else if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
			t.Text, text = text[:end], text[end:]
		} else {
			t.Text, text = text, ""
		}
		if strings.TrimSpace(t.Text) != "" {
			list = append(list, t)
		}
	}
	return list
}

// alternatives splits at each OR. A query of nothing else means the word.
func alternatives(list []Term) [][]Term {
	var all [][]Term
	start := 0
	for i := range len(list) + 1 {
		if i < len(list) && list[i] != (Term{Text: "OR"}) {
			continue
		}
		if i > start {
			all = append(all, list[start:i])
		}
		start = i + 1
	}
	if all == nil && list != nil {
		return [][]Term{list[:1]}
	}
	return all
}
