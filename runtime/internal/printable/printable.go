// Package printable keeps other people's text from acting on whatever shows it: a
// terminal, a log viewer or a spreadsheet.
package printable

import (
	"io"
	"regexp"
	"strings"

	"github.com/agentkit/agentkit/internal/invisible"
)

// Text returns s on one line, with invisible characters written as in Go: \x1b, \n.
func Text(s string) string { return invisible.AsGo(s) }

// Clip returns s if it has at most chars characters. Otherwise it cuts s to that many,
// of which the last is an ellipsis.
func Clip(s string, chars int) string {
	last := 0
	for i := range s {
		if chars--; chars < 0 {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}

// JSONWriter returns a writer of JSON that spells out the invisible characters which
// encoders leave raw. Each write must hold whole characters.
func JSONWriter(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ w io.Writer }

func (j jsonWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(j.w, invisible.AsJSON(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// formula finds where a spreadsheet could start one: at the start of a cell, and
// after whatever another locale or import setting takes for the end of a cell.
var formula = regexp.MustCompile(`(^|[,;])([ "\p{Zs}\p{Cf}]*[=+\-@＝＋－＠])`)

// Cell returns [Text] of s, with an apostrophe wherever a spreadsheet could take
// it for a formula.
func Cell(s string) string {
	if s = Text(s); !strings.ContainsAny(s, "=+-@＝＋－＠") {
		return s
	}
	return formula.ReplaceAllString(s, "$1'$2")
}
