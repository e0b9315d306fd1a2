package catalog

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

// mostWords is how many words of a query count, which bounds its work and its scores.
const mostWords = 128

// A request is the text of a query, read.
type request struct {
	// known saves stemming the words that the index has.
	known map[string]*word
	// asks has one member for each stem, and sequence one for each word, in order.
	asks, sequence []*ask
	byStem         map[string]*ask
	// stops has the stems of the stop words, which are not asks unless stopsCount is set.
	stops      []string
	stopsCount bool
	// runs are the words as they were typed.
	runs []typed
}

// An ask is a word that a query asks for.
type ask struct {
	word, stem string
	weight     float32
	// guess is true if variants of the word are sought too.
	guess bool

	// These are set by the search.
	found  bool
	rarity float32
}

type typed struct {
	text string
	asks []*ask
}

func (x *Index) parse(query string) *request {
	r := &request{known: x.bySpelling, byStem: map[string]*ask{}}
	for run := range text.Runs(query) {
		r.addRun(run)
	}
	if len(r.asks) > 0 {
		return r
	}
	// With nothing else to go by, stop words are sought too.
	r.runs, r.stopsCount = nil, true
	for run := range text.Runs(query) {
		r.addRun(run)
	}
	return r
}

func (r *request) addRun(run string) {
	if len(r.sequence) == mostWords {
		return
	}
	words, spellings := text.Words(run)
	t := typed{text: strings.ToLower(run)}
	for _, word := range words {
		if len(r.sequence) == mostWords {
			break
		}
		if a := r.add(word, 1); a != nil {
			t.asks, r.sequence = append(t.asks, a), append(r.sequence, a)
		}
	}
	// Single characters would match too much where the query has pairs.
	if !text.Unspaced(run) && spellings != nil {
		if a := r.add(spellings[0], spellingWorth); a != nil {
			t.asks = append(t.asks, a)
		}
	}
	if t.asks != nil || words == nil {
		r.runs = append(r.runs, t)
	}
}

// add returns nil for a stop word.
func (r *request) add(word string, weight float32) *ask {
	stem, stop := r.stemOf(word)
	if stop && !r.stopsCount {
		r.stops = append(r.stops, stem)
		return nil
	}
	first, _ := utf8.DecodeRuneInString(word)
	if text.Vague(stem) {
		weight *= vagueWorth
	} else if unicode.IsDigit(first) {
		weight *= numberWorth
	}
	weight /= 1 + positionDecay*float32(len(r.sequence))
	a := r.byStem[stem]
	if a == nil {
		a = &ask{word: word, stem: stem, weight: weight, guess: !stop && unicode.IsLetter(first) && !text.Unspaced(word)}
		r.byStem[stem], r.asks = a, append(r.asks, a)
	} else if a.weight < 2*weight {
		a.weight += repeatWorth * weight
	}
	return a
}

func (r *request) stemOf(word string) (stem string, stop bool) {
	if w := r.known[word]; w != nil {
		return w.term.stem, w.term.stop
	}
	return stemOf(word)
}

// unmatched returns the runs in which no word led to a document.
func (r *request) unmatched() (words []string) {
	seen := map[string]bool{}
	for _, run := range r.runs {
		found := seen[run.text]
		for _, a := range run.asks {
			found = found || a.found
		}
		if seen[run.text] = true; !found {
			words = append(words, run.text)
		}
	}
	return words
}
