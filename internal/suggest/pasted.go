package suggest

import (
	"bytes"
	"fmt"
)

// Pasted names what copying from a page has left in YAML that does not parse, or is empty.
func Pasted(yaml []byte) string {
	for _, trace := range [][2]string{
		{"```", "a Markdown fence: remove it"},
		{"\u00a0", "a no-break space, which YAML does not take for a space"},
	} {
		if before, _, ok := bytes.Cut(yaml, []byte(trace[0])); ok {
			return fmt.Sprintf("line %d has %s", bytes.Count(before, []byte("\n"))+1, trace[1])
		}
	}
	return ""
}
