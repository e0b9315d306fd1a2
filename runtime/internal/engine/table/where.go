package table

import (
	"database/sql/driver"
	"slices"
	"strings"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A Where says which of a table's records a query is about.
type Where struct {
	// Scope has the grant's conditions.
	Scope  []clause.Expr
	Filter *arguments.Filter
	Query  [][]arguments.Term
	// Targets has the related records of the filter's some and none nodes. The SQL takes
	// a node without an entry, or two fields that it cannot compare, to hold. Whoever
	// leaves those to it must decide them for each record.
	Targets map[*arguments.Filter]*Target
	// Only, unless it is nil, has the positions of the only records that count, in the
	// table's [Table.Key].
	Only []driver.Value
	// Pin, unless it is nil, is a further condition, such as the one that names a record.
	Pin Pin
	// Viewer is asked before a stored value refuses the query. If it is nil, any such value does.
	Viewer Viewer

	// present is a column that the rest of the query keeps from being NULL.
	present *dialect.Column
	// vetted has the fields that were found to hold no misfit. ofMisfits marks the query that looks.
	vetted    []*resource.Field
	ofMisfits bool
}

// A Target is the records at the far end of a link.
type Target struct {
	Link  *Link
	Where Where
}

// Key returns the one column that tells the records apart, or nil if it takes several.
func (t *Table) Key() *dialect.Column {
	switch {
	case len(t.Identity) == 1:
		return t.Identity[0]
	case len(t.Schema.PrimaryFields) == 1:
		return t.Column(t.Schema.PrimaryFields[0])
	}
	return nil
}

// Decides reports whether SQL can decide a node that goes through no relation.
func (t *Table) Decides(node *arguments.Filter) bool {
	return node.Kind != arguments.CompareFields || t.Columns[node.Field].Comparable(t.Columns[node.Other])
}

func (t *Table) where(s Session, w *Where) (*condition, error) {
	c := &condition{fenced: s.fenced, deleted: s.deleted, keyless: t.keyless()}
	sql := &c.asked
	for _, term := range w.Scope {
		if err := t.Dialect.Scope(c.scope.And(), term, t.stored); err != nil {
			return nil, err
		}
	}
	if s.fenced && s.HasPlugins() && !c.keyless {
		t.pluginsAllow(s, c.scope.And())
	}
	if w.Only != nil {
		t.Key().Among(sql.And(), w.Only)
	}
	if w.Pin != nil {
		sql.And().Append(w.Pin)
	}
	if err := t.filterable(s, w); err != nil {
		return nil, err
	}
	if w.Filter != nil {
		if err := t.conjunction(s, sql.And(), w, w.Filter); err != nil {
			return nil, err
		}
	}
	if w.Query != nil {
		t.Search.Write(sql.And(), w.Query)
	}
	return c, nil
}

// keyless reports whether a record may have nothing that tells it from the others. The
// field must say so too, since a database takes any column of a view to be nullable.
func (t *Table) keyless() bool {
	optional := func(c *dialect.Column) bool { return c.MayBeNull && c.Field.Nullable }
	return t.Identity == nil || len(t.Schema.PrimaryFields) == 0 && slices.ContainsFunc(t.Identity, optional)
}

// pluginsAllow writes as a condition what plugins may otherwise do by a join, which the
// database is free to make last.
func (t *Table) pluginsAllow(s Session, sql *dialect.SQL) {
	among := func(key string) {
		allowed := &subquery{session: s, model: t.Schema, columns: new(dialect.SQL).Write(key)}
		sql.Write("(", key).Bind(") IN ("+dialect.Var+")", allowed)
	}
	var refs, nulls []string
	for _, c := range t.Identity {
		refs = append(refs, c.Ref)
		if c.MayBeNull {
			nulls = append(nulls, c.Ref+" IS NULL")
		}
	}
	sql.Write("(")
	among(strings.Join(refs, ","))
	// IN matches no NULL, which a key may hold. No index serves a digest, so it comes second.
	if nulls != nil {
		sql.Write(" OR (", strings.Join(nulls, " OR "), ") AND ")
		among(t.Dialect.Digest(t.Identity))
	}
	sql.Write(")")
}

// conjunction is filter for a node that must hold. A comparison then needs no "OR NULL" on
// the column that is present, with which a database would read an index to its end.
func (t *Table) conjunction(s Session, sql *dialect.SQL, w *Where, node *arguments.Filter) (err error) {
	switch {
	case w.present == nil:
	case node.Kind == arguments.Compare && t.Columns[node.Field] == w.present && node.Operator.Orders():
		column := *w.present
		column.MayBeNull = false
		return column.Filter(s.ctx, sql, node.Operator, node.Values)
	case node.Kind == arguments.All:
		sql.Write("(").Join(len(node.Terms), " AND ", func(i int) {
			if err == nil {
				err = t.conjunction(s, sql, w, node.Terms[i])
			}
		}).Write(")")
		return err
	}
	return t.filter(s, sql, node, w.Targets)
}

// filter writes one bracketed term.
func (t *Table) filter(s Session, sql *dialect.SQL, node *arguments.Filter, targets map[*arguments.Filter]*Target) (err error) {
	switch {
	case node.Kind == arguments.Compare:
		return t.Columns[node.Field].Filter(s.ctx, sql, node.Operator, node.Values)
	case node.Related() && targets[node] != nil:
		return targets[node].exists(s, sql, node.Kind == arguments.None)
	case node.Related(), !t.Decides(node):
		sql.Write("(1=1)")
		return nil
	case node.Kind == arguments.CompareFields:
		return t.Columns[node.Field].Compare(s.ctx, sql, node.Operator, t.Columns[node.Other])
	}
	separator := " AND "
	if node.Kind == arguments.Any {
		separator = " OR "
	}
	sql.Write("(").Join(len(node.Terms), separator, func(i int) {
		if err == nil {
			err = t.filter(s, sql, node.Terms[i], targets)
		}
	}).Write(")")
	return err
}
