package catalog

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

// shortlist is how many of the best entries get a closer look.
const shortlist = 50

type candidate struct {
	entry int32
	score float64
}

// rank puts the named entries first, and the best of the others after them.
func (s *search) rank(r *request, named []int32, limit int) (hits []Hit) {
	for _, e := range named {
		hits, s.visible[e] = append(hits, Hit{Document: s.documents[e], Relevance: 1}), 0
	}
	candidates := s.top(max(limit, shortlist))
	s.refine(r, candidates[:min(len(candidates), shortlist)])
	for _, c := range candidates {
		hits = append(hits, Hit{Document: s.documents[c.entry], Relevance: c.score / (c.score + float64(s.ceiling)/2)})
	}
	for e := 0; s.everything && e < len(s.total) && len(hits) < limit; e++ {
		if s.visible[e] == 1 && s.total[e] == 0 {
			hits = append(hits, Hit{Document: s.documents[e]})
		}
	}
	return hits[:min(len(hits), limit)]
}

func (s *search) top(n int) (best []candidate) {
	floor := uint32(0)
	for e, total := range s.total {
		if total <= floor || s.visible[e] == 0 {
			continue
		}
		c := candidate{int32(e), float64(total) / fullStrength}
		at := sort.Search(len(best), func(i int) bool { return best[i].score < c.score })
		if best = slices.Insert(best, at, c); len(best) >= n {
			best, floor = best[:n], s.total[best[n-1].entry]
		}
	}
	return best
}

func byScore(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.entry, b.entry))
}

// refine favours an entry whose name says little that the query does not, and one
// that has the query's words next to each other.
func (s *search) refine(r *request, candidates []candidate) {
	for _, stem := range r.stops {
		if t := s.terms[stem]; t != nil {
			s.matched[t.id] = 1
		}
	}
	phrases := map[[2]int32]float32{}
	for i := 1; i < len(r.sequence); i++ {
		a, b := r.sequence[i-1], r.sequence[i]
		if first, second := s.terms[a.stem], s.terms[b.stem]; first != nil && second != nil {
			phrases[[2]int32{first.id, second.id}] = min(a.weight*a.rarity, b.weight*b.rarity)
		}
	}
	for i := range candidates {
		c := &candidates[i]
		e := s.entries[c.entry]
		c.score += phraseWorth * float64(s.adjacent(e.name, phrases)+s.adjacent(e.summary, phrases))
		c.score *= float64(1 + nameWorth*s.covered(e.name) + summaryWorth*s.covered(e.summary))
	}
	slices.SortFunc(candidates, byScore)
}

func (s *search) adjacent(terms []int32, phrases map[[2]int32]float32) (points float32) {
	for i := 1; i < len(terms); i++ {
		if s.matched[terms[i-1]] > 0 && s.matched[terms[i]] > 0 {
			points += phrases[[2]int32(terms[i-1:])]
		}
	}
	return points
}

// covered returns the share of the terms that the query has.
func (s *search) covered(terms []int32) (share float32) {
	for _, id := range terms {
		share += s.matched[id]
	}
	return share / float32(max(len(terms), 1))
}

// named returns the visible entries whose names the query holds, in its order. A name
// that is an ordinary word, such as "search", counts only if it is quoted as code, or
// if the query has another name or nothing else.
func (s *search) named(query string) []int32 {
	if whole := s.called(strings.TrimSpace(query)); whole != nil {
		return whole
	}
	var all []int32
	prose, distinct := false, false
	for token := range strings.FieldsFuncSeq(query, endsName) {
		name := strings.Trim(token, ".-`")
		entries := s.called(name)
		prose = prose || entries == nil && name != "" && !text.Stop(strings.ToLower(name))
		if entries == nil || slices.Contains(all, entries[0]) {
			continue
		}
		words, _ := text.Words(name)
		distinct = distinct || all != nil || len(words) > 1 || strings.ContainsAny(name, "_-.") || token[0] == '`'
		all = append(all, entries...)
	}
	if prose && !distinct {
		return nil
	}
	return all
}

// called returns the visible entries of a name, in that case first and then in any.
func (s *search) called(name string) (entries []int32) {
	for _, e := range s.byName[strings.ToLower(name)] {
		switch {
		case !s.sees(e):
		case s.entries[e].spelling == name:
			entries = slices.Insert(entries, 0, e)
		default:
			entries = append(entries, e)
		}
	}
	return entries
}

func endsName(r rune) bool {
	return !strings.ContainsRune("_-.`", r) && (!unicode.IsLetter(r) && !unicode.IsDigit(r) || text.Unspaced(string(r)))
}
