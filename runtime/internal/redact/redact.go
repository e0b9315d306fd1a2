// Package redact keeps cell values out of logs. Drivers, scanners and panics
// quote the value that they choked on.
package redact

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
)

var (
	// Past these words, database/sql and GORM print a value, quoted or not.
	valueTail = regexp.MustCompile(`(?s)(Scan error on column index \d+, name "[^"]*"|failed to set value|failed to unmarshal|unable to encode|invalid field type).*`)
	// Quotes after these words hold a name from the schema, not a value.
	quoted = regexp.MustCompile(`(?s)((?i:column|relation|table|name|constraint|index) (?:"[\w.]*"|'[\w.]*'))|".*"|'.*'`)
)

// Error returns err's text without the values in it.
func Error(err error) string {
	if p, ok := errors.AsType[*panicked](err); ok {
		return p.Error()
	}
	return text(err.Error())
}

func text(s string) string {
	return quoted.ReplaceAllStringFunc(valueTail.ReplaceAllString(s, "$1 [redacted]"), func(match string) string {
		if match[0] == '"' || match[0] == '\'' {
			return "[redacted]"
		}
		return match
	})
}

type panicked struct{ what, stack string }

func (p *panicked) Error() string { return "panic: " + p.what + "\n" + p.stack }

// Panic turns a recovered value into an error with the stack. A value that is
// not a message could be a record, so only its type is kept. Call it from the
// deferred function.
func Panic(recovered any) error {
	what := fmt.Sprintf("a %T", recovered)
	switch v := recovered.(type) {
	case runtime.Error:
		what = v.Error()
	case error:
		what = text(v.Error())
	case string:
		what = text(v)
	}
	return &panicked{what: what, stack: string(debug.Stack())}
}
