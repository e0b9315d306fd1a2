package dialect

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Indexes returns a table's indexes. GORM's migrator also counts full-text
// and unfinished ones, and on PostgreSQL those of a table of that name in any schema.
func (d Dialect) Indexes(db *gorm.DB, table string, quote func(string) string) (Indexes, error) {
	var indexes Indexes
	err := d.indexesQuery(db, table, quote(table)).Scan(&indexes).Error
	return indexes, err
}

// Indexes has an entry for each column of each index.
type Indexes []indexed

type indexed struct {
	Name, Held, Definition string
	Inverted               bool
}

// Hold reports whether an index holds the column: an inverted one, or else an ordered one.
func (list Indexes) Hold(column string, inverted bool) bool {
	return slices.ContainsFunc(list, func(i indexed) bool {
		return strings.EqualFold(i.Held, column) && i.Inverted == inverted
	})
}

// Compute reports whether an index holds the expression. Only SQLite keeps an
// expression as it was written, so elsewhere the index is known by its name.
func (list Indexes) Compute(expression, name string) bool {
	return slices.ContainsFunc(list, func(i indexed) bool {
		return i.Name == name || strings.Contains(i.Definition, expression)
	})
}

// An IndexKey is what an index must hold to serve a column.
type IndexKey struct {
	// SQL is empty if no index can.
	SQL string
	// Expression is false for the column itself, and Inverted true for a GIN index.
	Expression, Inverted bool
}

// Indexed returns the key that serves the column's order, or else just its filters.
func (c *Column) Indexed(ordered bool) IndexKey {
	used := c.compared
	switch {
	case c.sentinels != nil:
		return c.sentinels.plain.Indexed(ordered)
	case c.list != nil && c.list.indexed != "":
		used = c.list.indexed
	case c.list != nil, !ordered && c.as == others && syntax[c.Type] == nil && !c.addresses():
		return IndexKey{}
	case ordered:
		used = c.Order
	}
	key := IndexKey{SQL: c.Quoted, Expression: used != c.Ref || c.derived, Inverted: c.list != nil}
	if key.Expression {
		key.SQL = "(" + strings.ReplaceAll(used, Table+".", "") + ")"
	}
	return c.dialect.indexKey(c, key)
}
