package dialect

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// A Search matches queries against some columns.
type Search struct {
	Columns []*Column
	// Index is nil for a search by LIKE.
	Index *FullText
}

// Write writes one bracketed term. No text is a syntax error: what the index
// cannot find is looked for with LIKE.
func (q Search) Write(s *SQL, alternatives [][]arguments.Term) {
	s.Write("(").Join(len(alternatives), " OR ", func(i int) {
		var all SQL
		var indexed, asked []arguments.Term
		// What no index serves is looked for only if the query has such text, and so reads the scope anyway.
		within := q.contains
		hasUnspaced := func(t arguments.Term) bool { return strings.ContainsFunc(t.Text, unspaced) }
		if q.Index.Missed() != "" && !slices.ContainsFunc(alternatives[i], hasUnspaced) {
			within = func(...arguments.Term) *SQL { return new(SQL) }
		}
		for _, t := range alternatives[i] {
			found, whole := q.indexable(t)
			unindexed := q.unindexed(t.Text)
			if unindexed.Empty() && found != nil {
				indexed, asked = append(indexed, found...), append(asked, t)
			}
			if !whole {
				all.And().Append(q.contains(t))
			} else if !unindexed.Empty() {
				q.Index.dialect.match(all.And().Write("("), q.Index, found, within(t))
				all.Append(unindexed).Write(")")
			}
		}
		if indexed != nil {
			q.Index.dialect.match(all.And(), q.Index, indexed, within(asked...))
		}
		s.Append(&all)
	}).Write(")")
}

// contains returns the condition that each of the terms is part of some column.
func (q Search) contains(terms ...arguments.Term) *SQL {
	s := new(SQL)
	for _, t := range terms {
		s.And().Write("(").Join(len(q.Columns), " OR ", func(i int) { q.Columns[i].like(s, t.Text) }).Write(")")
	}
	return s
}

// unindexed returns the alternatives, each after an OR, that find a text in the columns
// that the index lacks.
func (q Search) unindexed(text string) *SQL {
	s := new(SQL)
	for _, c := range q.Columns {
		inLabel := func(label string) bool { return strings.Contains(strings.ToLower(label), strings.ToLower(text)) }
		lacks := q.Index != nil && !slices.Contains(q.Index.columns, c.Quoted)
		if lacks && (c.as != enums || slices.ContainsFunc(c.Labels, inLabel)) {
			c.like(s.Write(" OR "), text)
		}
	}
	return s
}

// unspacedText has the letters of Thai, Lao, Khmer, kana and Han, for a class of characters.
// Other words stand among them without a space, as in 新款Kindle保护壳.
const unspacedText = "\u0e01-\u0eff\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f" +
	"\U00020000-\U0003fffd"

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
	c.write(s, bound{place: place + " ESCAPE '!'", value: "%" + likeEscaper.Replace(text) + "%"})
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

// A FullText is the full-text index of some columns of a table.
type FullText struct {
	dialect     Dialect
	table, name string
	columns     []string // quoted
	quote       func(string) string
	connection  Connection
}

// FullText describes the index. Its name depends on the columns, so that an
// index of other columns, which may not be exposed, is never taken for it.
func (d Dialect) FullText(table string, columns []string, quote func(string) string, c Connection) *FullText {
	f := &FullText{dialect: d, table: table, quote: quote, connection: c}
	f.name = IndexName(table, "fts", slices.Concat(columns, strings.Fields(d.Traits().words)))
	for _, name := range columns {
		f.columns = append(f.columns, quote(name))
	}
	return f
}

// Indexable reports whether a full-text index can hold a column. It takes only text.
func (d Dialect) Indexable(s Stored) bool {
	return d.Traits().untyped || d.family(s.Type) == texts && s.Type != "ENUM" && s.Type != "SET"
}

// IndexName returns a name that is short enough for every database.
func IndexName(table, purpose string, columns []string) string {
	sum := sha256.Sum256([]byte(table + "\x00" + strings.Join(columns, "\x00")))
	name := bare(table)
	return fmt.Sprintf("%s_%s_%x", strings.ToValidUTF8(name[:min(len(name), 40)], ""), purpose, sum[:4])
}

func (f *FullText) list(prefix string) string { return prefix + strings.Join(f.columns, ", "+prefix) }

// anyColumn returns the condition that any of the columns meets a template.
func (f *FullText) anyColumn(template, prefix string) string {
	s := new(SQL).Write("(")
	return s.Join(len(f.columns), " OR ", func(i int) { s.Write(fill(template, prefix+f.columns[i])) }).Write(")").Text()
}

// Missed returns the condition for the records in which no index finds every word, or nothing.
func (f *FullText) Missed() string {
	if f == nil || f.dialect.Traits().missed == "" {
		return ""
	}
	return f.anyColumn(f.dialect.Traits().missed, Table+".")
}

// phrases returns the terms in double quotes, within which no text is a syntax error.
func phrases(terms []arguments.Term) []string {
	quoted := make([]string, len(terms))
	for i, t := range terms {
		quoted[i] = `"` + strings.ReplaceAll(t.Text, `"`, " ") + `"`
	}
	return quoted
}

// Statements returns the SQL that creates the index.
func (f *FullText) Statements() []string { return f.dialect.createFullText(f) }

// Create runs all of the statements or none, since on SQLite triggers without
// their index would fail the application's own writes.
func (f *FullText) Create(db *gorm.DB) error {
	return db.Transaction(func(tx *gorm.DB) error {
		for _, statement := range f.Statements() {
			if err := tx.Exec(statement).Error; err != nil {
				return err
			}
		}
		return nil
	})
}

// Exists reports whether the index is there and kept up to date.
func (f *FullText) Exists(db *gorm.DB) (exists bool, err error) {
	err = f.dialect.fullTextQuery(db, f).Scan(&exists).Error
	return exists, err
}
