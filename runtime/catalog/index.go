package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/runtime/catalog/internal/text"
)

// An Index searches a fixed set of documents. It is safe for concurrent use.
//
// What it stores of a document depends on that document alone. Whatever depends on
// the others is counted during a search, over the visible ones.
type Index struct {
	// entries are in order of name, and everything else refers to them by position.
	entries []entry
	// documents and namespaces go with entries. Every search reads them whole.
	documents  []int
	namespaces []string
	// byName finds entries by their names in lower case.
	byName map[string][]int32
	terms  map[string]*term
	// words is sorted, and outlines goes with it.
	words      []*word
	outlines   []outline
	bySpelling map[string]*word
	// searches holds finished searches, for their buffers.
	searches sync.Pool
}

type entry struct {
	// spelling is the name as it was given.
	spelling string
	// name and summary are the ids of the terms of the name, without its namespace, and
	// of the description's first sentence, in order.
	name, summary []int32
}

// A term is a stem, with the entries that have any word of it.
type term struct {
	id       int32
	stem     string
	stop     bool
	postings []posting
	// spread is over all the postings, and serves a query that sees every entry.
	spread spread
	// frequency is the weighted count in the document that is being indexed.
	frequency float32
}

// A spread sums some postings of a term.
type spread struct{ strength, named uint64 }

type posting struct {
	entry int32
	// strength is how much the entry is about the term, in parts of fullStrength.
	strength uint16
	// named is 1 if the term is in the entry's name or namespace.
	named uint8
}

const fullStrength = 1<<16 - 1

// A word is one spelling of a term, with the entries that spell it so.
type word struct {
	text    string
	term    *term
	entries []int32
}

// New indexes the documents. It does not keep the slice or the schemas.
func New(documents []Document) *Index {
	n := len(documents)
	x := &Index{entries: make([]entry, n), documents: make([]int, n), namespaces: make([]string, n), byName: make(map[string][]int32, n)}
	for i := range x.documents {
		x.documents[i] = i
	}
	slices.SortStableFunc(x.documents, func(a, b int) int { return cmp.Compare(documents[a].Name, documents[b].Name) })

	b := builder{terms: map[string]*term{}, words: map[string]*word{}, runs: map[string]run{}}
	for i, position := range x.documents {
		d := documents[position]
		x.entries[i], x.namespaces[i] = b.add(int32(i), d), d.Namespace
		name := strings.ToLower(d.Name)
		x.byName[name] = append(x.byName[name], int32(i))
	}

	x.terms, x.bySpelling = b.terms, b.words
	for _, t := range x.terms {
		t.postings = slices.Clone(t.postings)
	}
	for _, spelling := range slices.Sorted(maps.Keys(b.words)) {
		w := b.words[spelling]
		w.entries = slices.Clone(w.entries)
		x.words, x.outlines = append(x.words, w), append(x.outlines, outlineOf(spelling))
	}
	return x
}

type builder struct {
	terms map[string]*term
	words map[string]*word
	// runs remembers how text was split, since most of it repeats.
	runs map[string]run

	// These belong to the current document.
	parts [fields]run
	found []*term
}

// A run is text as [text.Words] splits it.
type run struct{ words, spellings []*word }

func (b *builder) add(position int32, d Document) entry {
	b.read(d)
	b.found = b.found[:0]
	for f, part := range b.parts {
		weight := weights[f].of(len(part.words))
		b.count(position, field(f), part.words, weight)
		b.count(position, field(f), part.spellings, weight)
	}
	for _, t := range b.found {
		p := &t.postings[len(t.postings)-1]
		p.strength, t.frequency = uint16(1+(fullStrength-1)*t.frequency/(t.frequency+saturation)), 0
		t.spread = spread{t.spread.strength + uint64(p.strength), t.spread.named + uint64(p.named)}
	}
	return entry{spelling: d.Name, name: idsOf(b.parts[inName].words), summary: idsOf(b.parts[inSummary].words)}
}

func (b *builder) count(position int32, f field, words []*word, weight float32) {
	first := posting{entry: position}
	if f == inName || f == inNamespace {
		first.named = 1
	}
	for _, w := range words {
		if len(w.entries) == 0 || w.entries[len(w.entries)-1] != position {
			w.entries = append(w.entries, position)
		}
		if w.term.frequency == 0 {
			w.term.postings, b.found = append(w.term.postings, first), append(b.found, w.term)
		}
		w.term.frequency += weight
	}
}

// read sorts a document's words into fields.
func (b *builder) read(d Document) {
	for f, part := range b.parts {
		b.parts[f] = run{part.words[:0], part.spellings[:0]}
	}
	prefix, name, prefixed := strings.Cut(d.Name, "__")
	if !prefixed {
		prefix, name = "", d.Name
	}
	b.collect(inName, name)
	b.collect(inNamespace, prefix)
	if d.Namespace != prefix {
		b.collect(inNamespace, d.Namespace)
	}
	for _, keyword := range d.Keywords {
		b.collect(inKeywords, keyword)
	}
	summary, rest := text.FirstSentence(d.Description)
	b.collect(inSummary, summary)
	b.collect(inDescription, rest)
	b.collectSchema(d.InputSchema)
}

func (b *builder) collect(f field, s string) {
	part := &b.parts[f]
	for piece := range text.Runs(s) {
		r, ok := b.runs[piece]
		if !ok {
			words, spellings := text.Words(piece)
			r = run{b.intern(words), b.intern(spellings)}
			b.runs[piece] = r
		}
		for _, w := range r.words {
			// Little words tell names apart, as in sign_in and turn_on.
			if !w.term.stop || f <= inKeywords {
				part.words = append(part.words, w)
			}
		}
		part.spellings = append(part.spellings, r.spellings...)
	}
}

func (b *builder) intern(spellings []string) []*word {
	words := make([]*word, len(spellings))
	for i, spelling := range spellings {
		if b.words[spelling] == nil {
			spelling = strings.Clone(spelling)
			stem, stop := stemOf(spelling)
			if b.terms[stem] == nil {
				b.terms[stem] = &term{id: int32(len(b.terms)), stem: stem, stop: stop}
			}
			b.words[spelling] = &word{text: spelling, term: b.terms[stem]}
		}
		words[i] = b.words[spelling]
	}
	return words
}

// stemOf keeps a stop word apart from the words that stem to it, as "cans" does.
func stemOf(word string) (stem string, stop bool) {
	if text.Stop(word) {
		return " " + word, true
	}
	return text.Stem(word), false
}

func idsOf(words []*word) []int32 {
	ids := make([]int32, len(words))
	for i, w := range words {
		ids[i] = w.term.id
	}
	return ids
}
