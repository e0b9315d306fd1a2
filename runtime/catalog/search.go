package catalog

import (
	"math"
	"slices"
	"strings"
)

const defaultLimit = 10

// Search returns the documents that best match the query.
func (x *Index) Search(q Query) Result {
	if q.Limit < 1 {
		q.Limit = defaultLimit
	}
	s := x.newSearch(q)
	defer x.searches.Put(s)
	if strings.TrimSpace(q.Text) == "" {
		return Result{Hits: s.browse(q.Limit)}
	}
	r := x.parse(q.Text)
	for _, a := range r.asks {
		s.score(a)
	}
	s.scoreJoined(r)
	return Result{Hits: s.rank(r, s.named(q.Text), q.Limit), Unmatched: r.unmatched()}
}

// A search is the work of one query.
type search struct {
	*Index
	// visible has 1 for each of the size visible entries. It is a number so that the
	// loops over postings need not branch.
	visible []uint8
	size    int
	// total has each entry's score, a hidden one's too, and best the most that one term
	// has earned it for the current ask. Both count in parts of fullStrength.
	total, best []uint32
	// ceiling is about what a perfect match would score.
	ceiling float32
	// matched has, by id, the worth of the terms that the query led to.
	matched []float32
	// everything is true if the query has a word of every name. That is a match, but no
	// reason to prefer one tool to another.
	everything bool
	// scans counts the passes over the whole vocabulary.
	scans int
}

func (x *Index) newSearch(q Query) *search {
	s, ok := x.searches.Get().(*search)
	if n := len(x.entries); !ok {
		s = &search{visible: make([]uint8, n), total: make([]uint32, n), best: make([]uint32, n), matched: make([]float32, len(x.terms))}
	}
	clear(s.visible)
	clear(s.total)
	clear(s.matched)
	*s = search{Index: x, visible: s.visible, total: s.total, best: s.best, matched: s.matched, size: x.mark(s.visible, q.Visible, q.Namespace)}
	return s
}

// mark sets the entries that exist for a query, and counts them.
func (x *Index) mark(marks []uint8, visible []bool, namespace string) (size int) {
	for i, document := range x.documents {
		if (visible == nil || document < len(visible) && visible[document]) && (namespace == "" || namespace == x.namespaces[i]) {
			marks[i] = 1
			size++
		}
	}
	return size
}

// seesWord is false for a spelling that only hidden entries have, even if visible ones
// have its stem.
func (s *search) seesWord(w *word) bool { return w != nil && slices.ContainsFunc(w.entries, s.sees) }

func (s *search) sees(entry int32) bool { return s.visible[entry] == 1 }

func (s *search) browse(limit int) (hits []Hit) {
	for i := 0; i < len(s.visible) && len(hits) < limit; i++ {
		if s.visible[i] == 1 {
			hits = append(hits, Hit{Document: s.documents[i]})
		}
	}
	return hits
}

// count returns how many visible entries have a term, and whether all are named for
// it. Each counts by its strength, but the sum is never less than those named for it.
func (s *search) count(t *term) (count float64, sharedPrefix bool) {
	if t == nil {
		return 0, false
	}
	sum := t.spread
	if visible := s.visible; s.size < len(visible) {
		sum = spread{}
		for _, p := range t.postings {
			seen := uint64(visible[p.entry])
			sum.strength += seen * uint64(p.strength)
			sum.named += seen * uint64(p.named)
		}
	}
	return max(float64(sum.strength)/fullStrength, float64(sum.named)), sum.named == uint64(s.size) && s.size > 1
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
	var variants []variant
	if a.guess {
		variants = s.variants(a, count > 0)
	}
	if count == 0 && variants == nil {
		return
	}
	a.found, s.ceiling = true, s.ceiling+a.weight*a.rarity
	clear(s.best)
	if count > 0 {
		s.credit(own, 1, a.weight, a.rarity)
	}
	for _, v := range variants {
		if n, shared := s.count(v.term); shared {
			s.everything = true
		} else {
			// A rare stand-in for a common word says no more than that word does.
			s.credit(v.term, v.worth, a.weight, s.rarity(max(n, count)))
		}
	}
}

// credit gives each entry of a term its share of the points: in full as far as that
// beats the ask's other terms, and in part regardless.
func (s *search) credit(t *term, worth, weight, rarity float32) {
	const scale = 1 << 16
	// A term that most entries have says little about a name that consists of it.
	s.matched[t.id] = max(s.matched[t.id], worth*min(rarity, 1))
	points := worth * weight * rarity
	always, ifBest := uint64(points*extraWorth*scale), uint64(points*(1-extraWorth)*scale)
	total, best := s.total, s.best
	for _, p := range t.postings {
		before := best[p.entry]
		after := max(before, uint32(ifBest*uint64(p.strength)/scale))
		best[p.entry] = after
		total[p.entry] += 1 + after - before + uint32(always*uint64(p.strength)/scale)
	}
}

// scoreJoined finds "whiteboard" for "white board".
func (s *search) scoreJoined(r *request) {
	for i := 1; i < len(r.sequence); i++ {
		first, second := r.sequence[i-1], r.sequence[i]
		if !first.guess || !second.guess {
			continue
		}
		w := s.bySpelling[first.word+second.word]
		if !s.seesWord(w) || w.term.stop {
			continue
		}
		first.found, second.found = true, true
		if stem := w.term.stem; r.byStem[stem] == nil {
			r.byStem[stem] = &ask{stem: stem, weight: spellingWorth}
			s.score(r.byStem[stem])
		}
	}
}
