package sandbox

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

const (
	longestLike       = 4096
	longestExpression = 256

	// These stand for % and _ in a pattern. Neither is a letter.
	anyText, anyLetter rune = -1, -2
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
		ctx.ResultBool(b.matchLike(likeLetters(pattern, escape), args[1].Text()))
	}
}

// likeLetters returns the pattern's wildcards, and its other letters folded.
func likeLetters(pattern, escape string) []rune {
	letters, escaped := make([]rune, 0, len(pattern)), false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			letters = append(letters, anyText)
		case !escaped && r == '_':
			letters = append(letters, anyLetter)
		default:
			letters, escaped = append(letters, fold(r)), false
		}
	}
	return letters
}

// matchLike goes back only to the latest %, which then takes one more letter.
func (b *box) matchLike(pattern []rune, text string) bool {
	var laterPattern []rune
	var laterText string
	for text != "" {
		switch letter, size := utf8.DecodeRuneInString(text); {
		case len(pattern) > 0 && pattern[0] == anyText:
			pattern, laterPattern, laterText = pattern[1:], pattern, text[size:]
		case len(pattern) > 0 && (pattern[0] == anyLetter || pattern[0] == fold(letter)):
			pattern, text = pattern[1:], text[size:]
		case laterPattern == nil, b.ended():
			return false
		default:
			pattern, text = laterPattern, laterText
		}
	}
	return !slices.ContainsFunc(pattern, func(r rune) bool { return r != anyText })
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
