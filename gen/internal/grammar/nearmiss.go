package grammar

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/agentkit/agentkit/internal/suggest"
)

var (
	anyOption = vocabulary{options: slices.Concat(
		derivedOptions.options, resourceOptions.options, relationOptions.options, actionOptions.options,
	)}

	commentPattern = regexp.MustCompile(`^(//+|/\*)([\s+@]*)([\w-]{6,10})(\s*[:.]\s*|\s+)(\w+)`)
	tagKeyPattern  = regexp.MustCompile(`([\w-]+)\s*[:=]|"(?:[^"\\]|\\.)*"`)
)

// nearMiss returns the directive that a comment was probably meant to be, if
// the Go tools would take it for prose or for another program's.
func nearMiss(comment string) string {
	m := commentPattern.FindStringSubmatch(comment)
	if m == nil || !resemblesKey(m[3]) {
		return ""
	}
	indent, separator, word := m[2], m[4], m[5]
	if strings.HasPrefix(comment, prefix+word) && word == strings.ToLower(word) {
		return ""
	}
	if indent != "" && !strings.Contains(separator, ":") {
		return ""
	}
	if meant := suggest.Closest(word, directives); meant != "" {
		return meant
	}
	if def, ok := fieldOptions.find(word); ok && def.shape == Flag {
		return Field + " Name " + word
	}
	return ""
}

func resemblesKey(word string) bool {
	word = strings.ToLower(strings.ReplaceAll(word, "_", ""))
	// Keys such as agentID belong to other programs.
	return strings.Contains(word, "k") && levenshtein.ComputeDistance(word, tagKey) <= 2
}

// isContinuation reports whether a line of prose reads as options: it is all flags,
// or any flags lead up to an option with a value.
func isContinuation(comment string) bool {
	words := strings.FieldsFunc(strings.TrimPrefix(comment, "//"), isSeparator)
	for _, word := range words {
		name, _, assigned := strings.Cut(word, "=")
		if def, known := anyOption.find(name); !known || assigned || def.shape != Flag {
			return known && assigned
		}
	}
	return len(words) > 0
}

func isSeparator(r rune) bool { return r == ' ' || r == '\t' || r == ',' }

// tagNearMiss finds an agentkit key that reflect.StructTag would not.
func tagNearMiss(tag string) (offset int, problem string) {
	_, readable := reflect.StructTag(tag).Lookup(tagKey)
	keys := slices.DeleteFunc(tagKeyPattern.FindAllStringSubmatchIndex(tag, -1), func(m []int) bool {
		return m[2] < 0 || !resemblesKey(tag[m[2]:m[3]])
	})
	for i, m := range keys {
		switch key := tag[m[2]:m[3]]; {
		case key != tagKey:
			return m[2], fmt.Sprintf("the tag key %q looks like %q, but is not", key, tagKey)
		case i > 0:
			return m[2], "the field has two agentkit tags"
		case !readable:
			return m[2], "the struct tag is malformed, so Go ignores its agentkit key"
		}
	}
	if i := strings.Index(tag, ";"+tagKey+":"); i >= 0 && !readable {
		return i + 1, "the agentkit key is inside another key's value"
	}
	return 0, ""
}
