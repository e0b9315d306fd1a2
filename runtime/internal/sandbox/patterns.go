package sandbox

import (
	"context"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

const (
	longestLike       = 4096
	longestExpression = 256

	// These stand for % and _ in a pattern. Neither is part of any folded text.
	anyText, anyLetter = "\xff", "\xfe"
)

// like takes the pattern first, as the operator gives it.
func (b *box) like(ctx sqlite3.Context, args []sqlite3.Value) {
	pattern, escape := args[0].Text(), ""
	if len(args) == 3 {
		escape = args[2].Text()
	}
	switch {
	case len(pattern) > longestLike:
		b.refuse("a LIKE pattern may have %d bytes; use instr()", longestLike)
	case len(args) == 3 && utf8.RuneCountInString(escape) != 1:
		b.refuse("ESCAPE takes one character")
	default:
		ctx.ResultBool(b.matchLike(likeParts(pattern, escape), fold(args[1].Text())))
	}
}

// likeParts returns what is between the pattern's percent signs, folded.
func likeParts(pattern, escape string) []string {
	var out strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			out.WriteString(anyText)
		case !escaped && r == '_':
			out.WriteString(anyLetter)
		default:
			out.WriteString(fold(string(r)))
			escaped = false
		}
	}
	return strings.Split(out.String(), anyText)
}

// matchLike takes the first place at which each part fits, which needs no going back.
func (b *box) matchLike(parts []string, text string) bool {
	text, ok := cutPart(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if text, ok = b.afterPart(text, part); !ok {
			return false
		}
	}
	last, start := parts[len(parts)-1], len(text)
	for range utf8.RuneCountInString(last) {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	_, ok = cutPart(text[start:], last)
	return ok
}

// afterPart returns the text after the first place at which the part fits.
func (b *box) afterPart(text, part string) (string, bool) {
	if !strings.Contains(part, anyLetter) {
		_, after, found := strings.Cut(text, part)
		return after, found
	}
	for i := range text {
		if after, ok := cutPart(text[i:], part); ok || b.ended() {
			return after, ok
		}
	}
	return "", false
}

// cutPart returns the text after the part, if it begins with that.
func cutPart(text, part string) (string, bool) {
	for i := range len(part) {
		switch {
		case text == "":
			return "", false
		case part[i] == anyLetter[0]:
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		case part[i] == text[0]:
			text = text[1:]
		default:
			return "", false
		}
	}
	return text, true
}

// matches returns a function that matches text against a pattern, as a regular expression.
func (b *box) matches(expression func(pattern string) string) function {
	const mostKnown = 8
	known := map[string]*regexp.Regexp{}
	return func(ctx sqlite3.Context, args []sqlite3.Value) {
		pattern := args[0].Text()
		if len(pattern) > longestExpression {
			b.refuse("a pattern for GLOB or REGEXP may have %d bytes", longestExpression)
			return
		}
		if known[pattern] == nil {
			compiled, err := regexp.Compile(expression(pattern))
			if err != nil {
				b.refuse("%v", err)
				return
			}
			if len(known) == mostKnown {
				clear(known)
			}
			known[pattern] = compiled
		}
		ctx.ResultBool(known[pattern].MatchReader(untilDone{b.ctx, strings.NewReader(args[1].Text())}))
	}
}

// untilDone ends a text early once the query has ended.
type untilDone struct {
	ctx  context.Context
	text *strings.Reader
}

func (r untilDone) ReadRune() (rune, int, error) {
	if r.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	return r.text.ReadRune()
}

var globPart = regexp.MustCompile(`(?s)\[\^?\]?[^\]]*\]|.`)

func globExpression(pattern string) string {
	return `(?s)^` + globPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 1 && part[0] == '[':
			return "[" + strings.NewReplacer(`\`, `\\`, `[`, `\[`).Replace(part[1:])
		}
		return regexp.QuoteMeta(part)
	}) + `$`
}
