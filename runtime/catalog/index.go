package catalog

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

// An Index searches a fixed set of documents. It is safe for concurrent use.
type Index struct {
	// entries are in order of name, and postings refer to them by position.
	entries []entry
	// byName finds entries by their names in lower case.
	byName map[string][]int32
	// words is the vocabulary, sorted, so that no order depends on hidden documents.
	words  []word
	byStem map[string][]*word
}

type entry struct {
	document        int
	name, namespace string
	length          [fields]int32
}

type word struct {
	text, stem string
	letters    uint64
	postings   []posting
}

// A posting counts a word in each field of one entry.
type posting struct {
	entry int32
	count [fields]uint8
}

// A field is a part of a document with a weight of its own.
type field int

const (
	inName field = iota
	inDescription
	inParameter
	inParameterText
	fields
)

// New indexes the documents. It does not keep the slice or the schemas.
func New(documents []Document) *Index {
	x := &Index{entries: make([]entry, len(documents)), byName: map[string][]int32{}, byStem: map[string][]*word{}}
	for i, d := range documents {
		x.entries[i] = entry{document: i, name: d.Name, namespace: d.Namespace}
	}
	slices.SortStableFunc(x.entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })

	b := builder{entries: x.entries, words: map[string]*word{}, runs: map[string][]*word{}}
	for i, e := range x.entries {
		b.current = int32(i)
		b.addDocument(documents[e.document])
		name := strings.ToLower(e.name)
		x.byName[name] = append(x.byName[name], b.current)
	}

	x.words = make([]word, len(b.words))
	for i, spelling := range slices.Sorted(maps.Keys(b.words)) {
		w := &x.words[i]
		*w = word{text: spelling, stem: text.Stem(spelling), letters: lettersOf(spelling), postings: slices.Clone(b.words[spelling].postings)}
		x.byStem[w.stem] = append(x.byStem[w.stem], w)
	}
	return x
}

type builder struct {
	entries []entry
	current int32
	words   map[string]*word
	// runs remembers how text was split, since most of it repeats.
	runs map[string][]*word
}

func (b *builder) addDocument(d Document) {
	b.add(inName, d.Name)
	if !strings.Contains(d.Name, d.Namespace) {
		b.add(inParameter, d.Namespace)
	}
	b.add(inDescription, d.Description)
	for _, keyword := range d.Keywords {
		b.add(inName, keyword)
	}
	b.addSchema(d.InputSchema)
}

func (b *builder) add(f field, s string) {
	for run := range text.Runs(s) {
		for _, w := range b.wordsOf(run) {
			if len(w.postings) == 0 || w.postings[len(w.postings)-1].entry != b.current {
				w.postings = append(w.postings, posting{entry: b.current})
			}
			if count := &w.postings[len(w.postings)-1].count[f]; *count < math.MaxUint8 {
				*count++
			}
			b.entries[b.current].length[f]++
		}
	}
}

func (b *builder) wordsOf(run string) []*word {
	words, ok := b.runs[run]
	if ok {
		return words
	}
	for _, spelling := range text.Words(run) {
		if text.Stop(spelling) {
			continue
		}
		if b.words[spelling] == nil {
			b.words[strings.Clone(spelling)] = &word{}
		}
		words = append(words, b.words[spelling])
	}
	b.runs[run] = words
	return words
}
