package dialect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// A Search matches queries against some columns.
type Search struct {
	Columns []*Column
	// Index is nil for a search by LIKE.
	Index *FullText
	// Unspaced says that rows may have words within a script that has no spaces, as in
	// 新款Kindle保护壳. No index splits those off, so LIKE looks for them in such rows.
	Unspaced bool
}

// Write writes one bracketed term. No text is a syntax error: what the index
// cannot find is looked for with LIKE.
func (q Search) Write(s *SQL, alternatives [][]arguments.Term) {
	s.Write("(").Join(len(alternatives), " OR ", func(i int) {
		q := q // whoever asks for such text expects rows that have it
		q.Unspaced = q.Unspaced || slices.ContainsFunc(alternatives[i], func(t arguments.Term) bool {
			return strings.ContainsFunc(t.Text, unspaced)
		})
		var all SQL
		var indexed []arguments.Term
		for _, t := range alternatives[i] {
			found, whole := q.indexable(t)
			unindexed := q.unindexed(t.Text)
			if unindexed.Empty() {
				indexed = append(indexed, found...)
			}
			if !whole {
				all.And().Write("(").Join(len(q.Columns), " OR ", func(i int) { q.Columns[i].like(&all, t.Text) }).Write(")")
			} else if !unindexed.Empty() {
				q.Index.match(all.And().Write("("), found)
				all.Append(unindexed).Write(")")
			}
		}
		if indexed != nil {
			q.Index.match(all.And(), indexed)
		}
		s.Append(&all)
	}).Write(")")
}

// unindexed returns the alternatives, each after an OR, that find a text where the
// index cannot.
func (q Search) unindexed(text string) *SQL {
	s := new(SQL)
	for _, c := range q.Columns {
		inLabel := func(label string) bool { return strings.Contains(strings.ToLower(label), strings.ToLower(text)) }
		switch {
		case q.Index == nil, c.as == enums && !slices.ContainsFunc(c.Labels, inLabel):
		case !slices.Contains(q.Index.columns, c.Quoted):
			c.like(s.Write(" OR "), text)
		case q.Unspaced:
			c.like(s.Write(" OR "), text)
			s.Write(" AND ", c.HasUnspaced())
		}
	}
	return s
}

// HasUnspaced returns the condition that the column has a letter of a script
// without spaces: Thai, Lao, Khmer, kana or Han.
func (c *Column) HasUnspaced() string {
	return c.dialect.holdsAny(c, "[\u0e01-\u0eff\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f]")
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// like writes the condition that the column contains a text, in any case.
func (c *Column) like(s *SQL, text string) {
	if c.sentinels != nil {
		s.Write(c.sentinels.absent, " AND ")
	}
	c.dialect.like(s, c, text)
}

// containing writes the LIKE pattern for values that contain a text.
func (c *Column) containing(s *SQL, place, text string) {
	c.write(s, place+" ESCAPE '!'", "%"+likeEscaper.Replace(text)+"%")
}

func ascii(text string) bool { return len(text) == utf8.RuneCountInString(text) }

// indexable returns what the index can find of a term, and whether that is all.
func (q Search) indexable(t arguments.Term) (found []arguments.Term, whole bool) {
	if q.Index == nil || strings.ContainsFunc(t.Text, unspaced) || !strings.ContainsFunc(t.Text, alphanumeric) {
		return nil, false
	}
	return q.Index.dialect.indexable(q.Columns, t)
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// unspaced scripts put no space between words, so no index here splits them.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}
