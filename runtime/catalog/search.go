package catalog

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

const defaultLimit = 10

var (
	fieldWeight = [fields]float32{3, 1, 1, 0.5}
	lengthBias  = [fields]float32{0.5, 0.5, 0.5, 0.5}
	saturation  = float32(1.2)
)

// Search returns the documents that best match the query.
func (x *Index) Search(q Query) Result {
	if q.Limit < 1 {
		q.Limit = defaultLimit
	}
	s := x.newSearch(q)
	if strings.TrimSpace(q.Text) == "" {
		return Result{Hits: s.browse(q.Limit)}
	}
	var result Result
	seen := map[string]bool{}
	for run := range text.Runs(q.Text) {
		for _, w := range text.Words(run) {
			if text.Stop(w) || seen[w] {
				continue
			}
			seen[w] = true
			if !s.score(x.byStem[text.Stem(w)], 1) && !s.score(s.near(w), 0.5) {
				result.Unmatched = append(result.Unmatched, w)
			}
		}
	}
	result.Hits = s.best(q)
	return result
}

type search struct {
	*Index
	visible   []bool
	size      int
	slope     [fields]float32
	frequency []float32
	total     []float32
	touched   []int32
	ceiling   float32
}

func (x *Index) newSearch(q Query) *search {
	n := len(x.entries)
	s := &search{Index: x, visible: make([]bool, n), frequency: make([]float32, n), total: make([]float32, n)}
	var lengths [fields]int
	for i := range x.entries {
		e := &x.entries[i]
		if q.Visible != nil && (e.document >= len(q.Visible) || !q.Visible[e.document]) || q.Namespace != "" && q.Namespace != e.namespace {
			continue
		}
		s.visible[i] = true
		s.size++
		for f, length := range e.length {
			lengths[f] += int(length)
		}
	}
	for f, length := range lengths {
		s.slope[f] = lengthBias[f] * float32(s.size) / float32(max(length, 1))
	}
	return s
}

func (s *search) browse(limit int) []Hit {
	var hits []Hit
	for i, e := range s.entries {
		if s.visible[i] && len(hits) < limit {
			hits = append(hits, Hit{Document: e.document})
		}
	}
	return hits
}

func (s *search) score(words []*word, weight float32) bool {
	s.touched = s.touched[:0]
	for _, w := range words {
		for _, p := range w.postings {
			if !s.visible[p.entry] {
				continue
			}
			if s.frequency[p.entry] == 0 {
				s.touched = append(s.touched, p.entry)
			}
			for f, count := range p.count {
				if count > 0 {
					s.frequency[p.entry] += fieldWeight[f] * float32(count) / (1 - lengthBias[f] + s.slope[f]*float32(s.entries[p.entry].length[f]))
				}
			}
		}
	}
	if len(s.touched) == 0 {
		return false
	}
	found := float64(len(s.touched))
	weight *= float32(math.Log(1 + (float64(s.size)-found+0.5)/(found+0.5)))
	s.ceiling += weight
	for _, e := range s.touched {
		s.total[e] += weight * s.frequency[e] / (s.frequency[e] + saturation)
		s.frequency[e] = 0
	}
	return true
}

func (s *search) best(q Query) []Hit {
	var hits []Hit
	for _, name := range strings.FieldsFunc(strings.ToLower(q.Text), func(r rune) bool { return unicode.IsSpace(r) || r == ',' }) {
		for _, e := range s.byName[name] {
			if s.visible[e] && len(hits) < q.Limit {
				hits = append(hits, Hit{Document: s.entries[e].document, Relevance: 1})
				s.visible[e] = false
			}
		}
	}
	named := len(hits)
	for e, total := range s.total {
		relevance := float64(total / s.ceiling)
		if total == 0 || !s.visible[e] || len(hits) == q.Limit && relevance <= hits[q.Limit-1].Relevance {
			continue
		}
		at := len(hits)
		for at > named && hits[at-1].Relevance < relevance {
			at--
		}
		hits = slices.Insert(hits, at, Hit{Document: s.entries[e].document, Relevance: relevance})
		hits = hits[:min(len(hits), q.Limit)]
	}
	return hits
}
