package table

import (
	"cmp"
	"database/sql/driver"
	"regexp"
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
	c := &condition{fenced: s.fenced, deleted: s.deleted}
	sql := &c.asked
	for _, term := range w.Scope {
		if err := t.Dialect.Scope(c.scope.And(), term, t.stored); err != nil {
			return nil, err
		}
	}
	if s.fenced && s.HasPlugins() {
		if err := t.pluginsAllow(s, &c.scope); err != nil {
			return nil, err
		}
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

// pluginsAllow adds as a condition what plugins may otherwise do by a join, which the
// database is free to make last.
func (t *Table) pluginsAllow(s Session, scope *dialect.SQL) error {
	key := new(dialect.SQL)
	key.Join(len(t.Identity), ",", func(i int) { key.Write(t.Identity[i].Ref) })
	if t.Identity == nil {
		named, err := t.joinedOn(s)
		if named == nil {
			return err
		}
		key.Write(t.Dialect.Digest(named))
	}
	allowed := &subquery{session: s, model: t.Schema, columns: key}
	scope.And().Write("((").Append(key).Bind(") IN ("+dialect.Var+"))", allowed)
	return nil
}

var sqlName = regexp.MustCompile("[\"`]([^\"`]+)[\"`]|([\\pL\\w]+)")

// joinedOn returns the columns that plugins name, if they join. Only those may stand in for a
// key, since another column of a view may fail on a hidden record, or differ each time it is read.
func (t *Table) joinedOn(s Session) (named []*dialect.Column, _ error) {
	q := subquery{session: s, model: t.Schema, columns: new(dialect.SQL).Write("1")}
	r, err := q.rehearse(nil)
	if err != nil || !strings.Contains(strings.ToLower(r.sql), "join") {
		return nil, err
	}
	for _, word := range sqlName.FindAllStringSubmatch(r.sql, -1) {
		name := cmp.Or(word[1], strings.ToLower(word[2]))
		if stored, is := t.stored[strings.ToLower(name)]; is { // which the model need not have
			stored.Quoted = t.Quote(name)
			named = append(named, t.Dialect.Column(&resource.Field{Kind: resource.Opaque}, stored))
		}
	}
	return named, nil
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
