// Package invisible is the one rule for characters that a person would not see, but
// that a terminal obeys or a model reads. Whatever shows other people's text spells
// them out.
package invisible

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Is reports whether r, taken alone, has no shape of its own: a control, format,
// private or unassigned character, a variation selector or a filler. A space has one.
func Is(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r)
	}
	return !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

const nonJoiner, joiner, asEmoji = '\u200c', '\u200d', '\ufe0f'

// shapes reports whether r only changes how the character before it is drawn, as in
// Persian or in an emoji. A run of such characters could spell a hidden message, so it
// does not count.
func shapes(previous, r rune) bool {
	if previous == asEmoji {
		return r == joiner
	}
	return (r == nonJoiner || r == joiner || r == asEmoji) && previous > unicode.MaxASCII && !Is(previous)
}

// replace spells out each invisible character. A byte that is not UTF-8 becomes U+FFFD.
func replace(text string, spell func(rune) string) string {
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, Is) {
		return text
	}
	var (
		shown    strings.Builder
		previous rune
	)
	for _, r := range text {
		if Is(r) && !shapes(previous, r) {
			shown.WriteString(spell(r))
			previous = 0
		} else {
			shown.WriteRune(r)
			previous = r
		}
	}
	return shown.String()
}

// AsGo returns text on one line, with invisible characters written as in Go: \x1b, \n.
func AsGo(text string) string {
	return replace(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// AsJSON writes invisible characters as JSON does, such as \u202e, but leaves tabs and
// line breaks. A JSON document means the same afterwards.
func AsJSON(text string) string {
	return replace(text, func(r rune) (spelling string) {
		if r == '\t' || r == '\n' || r == '\r' {
			return string(r)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			spelling += fmt.Sprintf(`\u%04x`, unit)
		}
		return spelling
	})
}
