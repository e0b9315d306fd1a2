package catalog

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

const (
	// shortestPart is the fewest letters that are sought inside another word, or corrected.
	shortestPart = 4
	// mostVariants and mostScans bound the work of one word, and of one query.
	mostVariants = 16
	mostScans    = 12
)

// A variant is a term that may be what a word meant.
type variant struct {
	term  *term
	worth float32
}

// variants collects the terms of visible entries that can stand for one word.
type variants struct {
	*search
	*ask
	list []variant
}

// variants looks further afield for a word that no visible entry has.
func (s *search) variants(a *ask, known bool) []variant {
	v := &variants{search: s, ask: a}
	synonyms := text.Synonyms(a.stem)
	long := utf8.RuneCountInString(a.word) >= shortestPart
	if !known && long && s.scans < mostScans {
		s.scans++
		if synonyms == nil && !text.Vague(a.stem) {
			v.slips()
		}
		v.compounds()
	}
	for _, stem := range synonyms {
		v.add(s.terms[stem], synonymWorth)
	}
	if long {
		v.affixes()
	}
	return v.list
}

func (v *variants) add(t *term, worth float32) {
	if t == nil || t.stop || t.stem == v.stem || len(v.list) == mostVariants || slices.ContainsFunc(v.list, func(o variant) bool { return o.term == t }) {
		return
	}
	if slices.ContainsFunc(t.postings, func(p posting) bool { return v.sees(p.entry) }) {
		v.list = append(v.list, variant{t, worth})
	}
}

func (v *variants) addWord(w *word, worth float32) {
	if v.seesWord(w) {
		v.add(w.term, worth)
	}
}

// affixes finds "repository" for "repo", and "repo" for "repository".
func (v *variants) affixes() {
	prefix := v.word
	if utf8.RuneCountInString(v.stem) >= shortestPart {
		prefix = v.stem
	}
	i, _ := slices.BinarySearchFunc(v.words, prefix, func(w *word, prefix string) int { return strings.Compare(w.text, prefix) })
	for ; i < len(v.words) && len(v.list) < mostVariants && strings.HasPrefix(v.words[i].text, prefix); i++ {
		v.addWord(v.words[i], longerWorth)
	}
	for end := range v.word {
		if start := v.word[:end]; utf8.RuneCountInString(start) >= shortestPart {
			v.addWord(v.bySpelling[start], shorterWorth)
		}
	}
}

// compounds finds "stockscreener" for "screener", and the other way round.
func (v *variants) compounds() {
	for start := range v.word {
		if end := v.word[start:]; utf8.RuneCountInString(end) >= shortestPart {
			v.addWord(v.bySpelling[end], insideWorth)
		}
	}
	typed := outlineOf(v.word)
	for i, theirs := range v.outlines {
		// A word that begins with it is left to affixes.
		if typed.letters&^theirs.letters == 0 && theirs.length > typed.length && strings.Index(v.words[i].text, v.word) > 0 {
			v.addWord(v.words[i], insideWorth)
		}
	}
}

// slips finds the words that this one may be a typo for: one slip away or, if it is
// long and begins rightly, two.
func (v *variants) slips() {
	typed := outlineOf(v.word)
	for i, theirs := range v.outlines {
		gap := int(typed.length) - int(theirs.length)
		apart := bits.OnesCount32(typed.letters^theirs.letters) + max(gap, -gap)
		if apart > 4 {
			continue
		}
		allowed := 1
		if typed.length >= 2*shortestPart && typed.first == theirs.first {
			allowed = 2
		}
		if apart > 2*allowed || max(gap, -gap) > allowed {
			continue
		}
		if n := distance(v.word, v.words[i].text); n <= allowed {
			v.addWord(v.words[i], typoWorth/float32(max(n, 1)))
		}
	}
}

// distance counts the slips between two words. A lone swap of neighbouring letters is
// one slip.
func distance(a, b string) int {
	n := levenshtein.ComputeDistance(a, b)
	if n != 2 || len(a) != len(b) {
		return n
	}
	x, y := []rune(a), []rune(b)
	for i := 1; i < min(len(x), len(y)); i++ {
		if x[i-1] != y[i-1] {
			x[i-1], x[i] = x[i], x[i-1]
			break
		}
	}
	if slices.Equal(x, y) {
		return 1
	}
	return n
}

// An outline rules out most of the vocabulary before any word is read.
type outline struct {
	// letters has a bit for each letter. A slip changes two at most, and one if it
	// changes the length.
	letters       uint32
	first, length uint16
}

func outlineOf(word string) (o outline) {
	for _, r := range word {
		if o.length++; o.length == 1 {
			o.first = uint16(r)
		}
		o.letters |= 1 << (r % 32)
	}
	return o
}
