package catalog

import (
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

const defaultLimit = 10

// Search returns the documents that best match the query.
func (x *Index) Search(q Query) Result {
	if q.Limit < 1 {
		q.Limit = defaultLimit
	}
	s := x.newSearch(q)
	if strings.TrimSpace(q.Text) == "" {
		return Result{Hits: s.browse(q.Limit)}
	}
	r := parse(q.Text)
	for _, a := range r.asks {
		s.score(a)
	}
	s.scoreJoined(r)
	return Result{Hits: s.rank(r, s.named(q.Text), q.Limit), Unmatched: r.unmatched()}
}

// A search is the work of one query.
type search struct {
	*Index
	visible []bool
	// size counts the visible entries.
	size int
	// total has each entry's score, and ceiling what a perfect match would score.
	total   []float32
	ceiling float32
	// best has what the current ask has earned for each entry in touched.
	best    []float32
	touched []int32
	// matched has the worth of the terms that the asks led to.
	matched map[*term]float32
	// everything is true if the query has a word of every name. That is a match, but no
	// reason to prefer one tool to another.
	everything bool
	// scans counts the passes over the whole vocabulary.
	scans int
}

func (x *Index) newSearch(q Query) *search {
	n := len(x.entries)
	s := &search{Index: x, visible: make([]bool, n), total: make([]float32, n), best: make([]float32, n), matched: map[*term]float32{}}
	for i, document := range x.documents {
		if (q.Visible == nil || document < len(q.Visible) && q.Visible[document]) && (q.Namespace == "" || q.Namespace == x.namespaces[i]) {
			s.visible[i] = true
			s.size++
		}
	}
	return s
}

func (s *search) browse(limit int) (hits []Hit) {
	for i := 0; i < len(s.visible) && len(hits) < limit; i++ {
		if s.visible[i] {
			hits = append(hits, Hit{Document: s.documents[i]})
		}
	}
	return hits
}

// count returns how many visible entries have a term, each by its strength, and
// whether all of them are named for it.
func (s *search) count(t *term) (count float64, sharedPrefix bool) {
	if t == nil {
		return 0, false
	}
	var strength uint64
	named := 0
	for _, p := range t.postings {
		if s.visible[p.entry] {
			strength += uint64(p.strength)
			if p.named {
				named++
			}
		}
	}
	return float64(strength) / fullStrength, named == s.size && named > 1
}

// rarity is BM25's inverse document frequency.
func (s *search) rarity(count float64) float32 {
	return float32(math.Log(1 + (float64(s.size)-count+0.5)/(count+0.5)))
}

// score credits each entry with its best match for one word of the query.
func (s *search) score(a *ask) {
	own := s.terms[a.stem]
	count, sharedPrefix := s.count(own)
	if sharedPrefix {
		a.found, s.everything = true, true
		return
	}
	a.rarity = s.rarity(count)
	s.touched = s.touched[:0]
	if count > 0 {
		s.credit(own, 1, a.weight*a.rarity)
	}
	if a.guess {
		for _, v := range s.variants(a, count > 0) {
			if n, shared := s.count(v.term); shared {
				a.found, s.everything = true, true
			} else {
				// A rare stand-in for a common word says no more than that word does.
				s.credit(v.term, v.worth, v.worth*a.weight*s.rarity(max(n, count)))
			}
		}
	}
	for _, e := range s.touched {
		s.total[e] += s.best[e]
		s.best[e] = 0
	}
	if len(s.touched) > 0 {
		a.found, s.ceiling = true, s.ceiling+a.weight*a.rarity
	}
}

func (s *search) credit(t *term, worth, points float32) {
	s.matched[t] = max(s.matched[t], worth)
	points /= fullStrength
	for _, p := range t.postings {
		if !s.visible[p.entry] {
			continue
		}
		earned, before := points*float32(p.strength), s.best[p.entry]
		if before == 0 {
			s.touched = append(s.touched, p.entry)
		}
		if earned > before {
			s.best[p.entry], earned = earned, before
		}
		s.total[p.entry] += extraWorth * earned
	}
}

// scoreJoined finds "whiteboard" for "white board".
func (s *search) scoreJoined(r *request) {
	for i := 1; i < len(r.sequence); i++ {
		first, second := r.sequence[i-1], r.sequence[i]
		if !first.guess || !second.guess {
			continue
		}
		joined := &ask{word: first.word + second.word, weight: spellingWorth}
		if joined.stem = text.Stem(joined.word); r.byStem[joined.stem] == nil {
			r.byStem[joined.stem] = joined
			s.score(joined)
			first.found, second.found = first.found || joined.found, second.found || joined.found
		}
	}
}

func (s *search) word(spelling string) *word {
	if i, ok := s.position(spelling); ok {
		return s.words[i]
	}
	return nil
}

func (s *search) position(spelling string) (int, bool) {
	return slices.BinarySearchFunc(s.words, spelling, func(w *word, spelling string) int { return strings.Compare(w.text, spelling) })
}
