// Package text turns names and prose into the words that a catalog indexes.
package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// longestWord, in bytes, keeps hashes and encoded data out of the vocabulary.
const longestWord = 64

// Runs yields the stretches of s that hold only letters or only digits. Scripts
// that are written without spaces get runs of their own.
func Runs(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		s := norm.NFKC.String(s)
		start, current := 0, other
		for i, r := range s {
			c := classOf(r)
			if c == current || c == mark {
				continue
			}
			if current != other && !yield(s[start:i]) {
				return
			}
			start, current = i, c
		}
		if current != other {
			yield(s[start:])
		}
	}
}

// Words returns the folded words of a run. A camel-case run gives its parts and
// itself, so that "GitHub" meets "github". A run of Chinese, Japanese, Korean or
// Thai gives each pair of neighbouring characters.
func Words(run string) []string {
	if Unspaced(run) {
		return pairs(run)
	}
	parts := humps(run)
	if len(parts) > 1 {
		parts = append(parts, run)
	}
	words := parts[:0]
	for _, part := range parts {
		if len(part) <= longestWord {
			words = append(words, Fold(part))
		}
	}
	return words
}

// Unspaced reports whether the word is in a script that has no spaces.
func Unspaced(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return classOf(r) == unspaced
}

// Fold lowers the word's case and drops the accents of Latin, Greek and Cyrillic
// letters, which people often leave out.
func Fold(word string) string {
	word = strings.ToLower(word)
	if len(word) == utf8.RuneCountInString(word) {
		return word
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		// The Russian stemmer needs й, which is a letter of its own.
		if r >= '\u0300' && r <= '\u036f' && (base != 'и' || r != '\u0306') {
			return -1
		}
		base = r
		return r
	}, norm.NFD.String(word)))
}

// Stem returns what the English or Russian forms of a folded word share.
func Stem(word string) string {
	env := snowballstem.NewEnv(word)
	switch r, _ := utf8.DecodeRuneInString(word); {
	case r < utf8.RuneSelf:
		english.Stem(env)
	case unicode.Is(unicode.Cyrillic, r):
		russian.Stem(env)
	}
	return env.Current()
}

type class int

const (
	other class = iota
	letter
	digit
	unspaced
	mark
)

func classOf(r rune) class {
	switch {
	case r >= '\u0e00' && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)):
		return unspaced
	case unicode.IsLetter(r):
		return letter
	case unicode.IsDigit(r):
		return digit
	case r >= utf8.RuneSelf && unicode.IsMark(r):
		return mark
	}
	return other
}

func pairs(run string) []string {
	runes := []rune(run)
	if len(runes) == 1 {
		return []string{run}
	}
	words := make([]string, len(runes)-1)
	for i := range words {
		words[i] = string(runes[i : i+2])
	}
	return words
}

// humps splits "getHTTPStatus" into three, and leaves "URLs" whole.
func humps(run string) []string {
	var parts []string
	start, previous := 0, rune(0)
	for i, r := range run {
		if i > 0 && unicode.IsUpper(r) {
			rest := run[i+utf8.RuneLen(r):]
			next, _ := utf8.DecodeRuneInString(rest)
			if unicode.IsLower(previous) || unicode.IsLower(next) && rest != "s" {
				parts = append(parts, run[start:i])
				start = i
			}
		}
		previous = r
	}
	return append(parts, run[start:])
}
