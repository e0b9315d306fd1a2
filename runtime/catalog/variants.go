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
	mostVariants = 24
	mostScans    = 16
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
	synonyms, related := text.Synonyms(a.stem), text.Related(a.stem)
	long := utf8.RuneCountInString(a.word) >= shortestPart
	if !known && long && s.scans < mostScans {
		s.scans++
		v.scan(synonyms == nil && related == nil && !text.Vague(a.stem))
	}
	for _, stem := range synonyms {
		v.add(s.terms[stem], synonymWorth)
	}
	if long {
		v.affixes()
	}
	for _, stem := range related {
		v.add(s.terms[stem], relatedWorth)
	}
	return v.list
}

func (v *variants) add(t *term, worth float32) {
	if t == nil || t.stop || t.stem == v.stem || len(v.list) == mostVariants || slices.ContainsFunc(v.list, func(o variant) bool { return o.term == t }) {
		return
	}
	if slices.ContainsFunc(t.postings, func(p posting) bool { return v.visible[p.entry] }) {
		v.list = append(v.list, variant{t, worth})
	}
}

// addWord passes over a spelling that only hidden entries have, even if visible ones
// have its stem.
func (v *variants) addWord(w *word, worth float32) {
	if w != nil && slices.ContainsFunc(w.entries, func(e int32) bool { return v.visible[e] }) {
		v.add(w.term, worth)
	}
}

// affixes finds "repository" for "repo", and "repo" for "repository".
func (v *variants) affixes() {
	prefix := v.ask.word
	if utf8.RuneCountInString(v.stem) >= shortestPart {
		prefix = v.stem
	}
	for i, _ := v.position(prefix); i < len(v.words) && strings.HasPrefix(v.words[i].text, prefix); i++ {
		v.addWord(v.words[i], longerWorth)
	}
	letters := []rune(v.ask.word)
	for n := len(letters) - 1; n >= shortestPart; n-- {
		v.addWord(v.search.word(string(letters[:n])), shorterWorth)
	}
}

// scan finds the words that end with this one or that it ends with, and those that
// it may be a slip for.
func (v *variants) scan(slips bool) {
	typed := v.ask.word
	letters, allowed := lettersOf(typed), 1
	if utf8.RuneCountInString(typed) >= 2*shortestPart {
		allowed = 2
	}
	for i, theirs := range v.letters {
		missing, extra := bits.OnesCount64(uint64(letters&^theirs)), bits.OnesCount64(uint64(theirs&^letters))
		if missing != 0 && extra != 0 && max(missing, extra) > allowed {
			continue
		}
		w := v.words[i]
		if slips && max(missing, extra) <= allowed {
			if n := distance(typed, w.text, allowed); n <= allowed {
				v.addWord(w, typoWorth/float32(max(n, 1)))
				continue
			}
		}
		if missing == 0 && strings.Contains(w.text, typed) || extra == 0 && len(w.text) >= shortestPart && strings.HasSuffix(typed, w.text) {
			v.addWord(w, insideWorth)
		}
	}
}

// distance counts the slips between two words, up to allowed. Swapping two
// neighbouring letters is one slip.
func distance(a, b string, allowed int) int {
	if gap := utf8.RuneCountInString(a) - utf8.RuneCountInString(b); max(gap, -gap) > allowed {
		return allowed + 1
	}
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

// A letterSet has a bit for each letter of a word. It rules out most of the
// vocabulary before any word is read.
type letterSet uint64

func lettersOf(word string) (letters letterSet) {
	for _, r := range word {
		letters |= 1 << (r % 64)
	}
	return letters
}
