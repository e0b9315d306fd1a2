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
const longestWord = 128

// Runs yields the stretches of s that hold only letters and digits. Scripts that
// are written without spaces get runs of their own.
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

// Words returns the folded words of a run, and other spellings under which it may be
// sought. A camel-case run has its parts for words and itself for a spelling, so that
// "GitHub" meets "github". A run without spaces has each pair of neighbouring
// characters for a word, and each character for a spelling.
func Words(run string) (words, spellings []string) {
	switch {
	case Unspaced(run) && utf8.RuneCountInString(run) > 1:
		return pairs(run), strings.Split(run, "")
	case len(run) > longestWord:
		return nil, nil
	}
	words = humps(run)
	for i, word := range words {
		words[i] = Fold(word)
	}
	if len(words) > 1 {
		spellings = []string{Fold(run)}
	}
	return words, spellings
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
	unspaced
	mark
)

func classOf(r rune) class {
	switch {
	case r >= '\u0e00' && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)):
		return unspaced
	case unicode.IsLetter(r), unicode.IsDigit(r):
		return letter
	case r >= utf8.RuneSelf && unicode.IsMark(r):
		return mark
	}
	return other
}

func pairs(run string) []string {
	runes := []rune(run)
	words := make([]string, len(runes)-1)
	for i := range words {
		words[i] = string(runes[i : i+2])
	}
	return words
}

// humps splits "getHTTPStatus2" into four, and leaves "URLs" whole.
func humps(run string) []string {
	var parts []string
	start, previous := 0, rune(0)
	for i, r := range run {
		rest := run[i+utf8.RuneLen(r):]
		next, _ := utf8.DecodeRuneInString(rest)
		capital := unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsLower(next) && rest != "s")
		if i > 0 && (capital || unicode.IsDigit(r) != unicode.IsDigit(previous)) {
			parts = append(parts, run[start:i])
			start = i
		}
		previous = r
	}
	return append(parts, run[start:])
}

// longestSummary, in bytes, ends a first sentence that runs on.
const longestSummary = 300

// FirstSentence splits a description after its first sentence or line.
func FirstSentence(s string) (first, rest string) {
	s = strings.TrimSpace(s)
	for i, r := range s {
		if r == '\n' || r == '。' || r == ' ' && (i >= longestSummary || strings.ContainsAny(s[i-1:i], ".!?")) {
			return s[:i], s[i:]
		}
	}
	return s, ""
}
