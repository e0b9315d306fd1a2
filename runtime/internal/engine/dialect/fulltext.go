package dialect

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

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
