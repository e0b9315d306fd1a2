package table

import (
	"database/sql/driver"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// smallestWindow is how many records [rescue.exclude] loads and checks together.
const smallestWindow = 64

var errVisiblyBroken = errors.New("the query fails on a record that the check allows")

// exclude takes the refused records on which the database fails out of a fenced query's scope,
// and returns the query's outline. The database does not say which those are. So the query is tried
// on one window of the scope after another, which grows while it passes and shrinks where it fails.
func (r rescue) exclude(st *statement) ([]Row, error) {
	order := r.table.distinguishing()
	var after []driver.Value
	for size := smallestWindow; ; {
		window, last, err := r.window(st, order, after, size)
		switch {
		case err != nil:
			return nil, err
		case !r.fails(st, window):
			size *= 2
		case size > smallestWindow:
			size /= 2
			continue
		default:
			if err := r.excludeWithin(st, order, window); err != nil {
				return nil, err
			}
			if outline, err := r.outline(*st); err == nil {
				return outline, nil
			}
		}
		if after = last; last == nil {
			return r.outline(*st)
		}
	}
}

// distinguishing returns an order in which no records tie, unless they have no key and look alike.
func (t *Table) distinguishing() (order dialect.Order) {
	columns := t.Identity
	if columns == nil {
		columns = slices.DeleteFunc(slices.Clone(t.everything), func(c *dialect.Column) bool { return c.Unordered })
	}
	if len(columns) == 0 || columns[0].MayBeNull || t.Identity == nil { // so that one run has them all
		columns = append([]*dialect.Column{t.Dialect.Constant()}, columns...)
	}
	for _, c := range columns {
		order = append(order, dialect.Key{Column: c})
	}
	return order
}

// window returns the condition for the next records of the query's scope, and the position of the
// last one. That is nil if the window reaches the scope's end.
func (r rescue) window(st *statement, order dialect.Order, after []driver.Value, size int,
) (window *dialect.SQL, last []driver.Value, _ error) {
	window = new(dialect.SQL).Write("1=1")
	order.Rest(window, dialect.Values, after)
	end := r.records(st, order, window)
	end.offset, end.limit = size-1, 1
	rows, err := r.outline(*end)
	if len(rows) == 0 {
		return window, nil, err
	}
	beyond := new(dialect.SQL)
	order.Rest(beyond, dialect.Values, rows[0].Position)
	return window.Write(" AND NOT (").Append(beyond).Write(")"), rows[0].Position, nil
}

// excludeWithin excludes those of a window's refused records on which the query fails.
func (r rescue) excludeWithin(st *statement, order dialect.Order, window *dialect.SQL) error {
	rows, err := r.load(r.records(st, order, window))
	if err != nil {
		return err
	}
	broken := new(dialect.SQL).Write("(1=0")
	for _, row := range rows {
		at := new(dialect.SQL)
		order.At(at, nil, row.Position)
		if r.allows(row) || !r.fails(st, at) {
			continue
		}
		// Without a key, the position may be that of other records too.
		if r.table.Identity == nil {
			if alike, err := r.load(r.records(st, order, at)); err != nil || slices.ContainsFunc(alike, r.allows) {
				return errVisiblyBroken
			}
		}
		broken.Write(" OR ").Append(at)
	}
	if st.where = st.where.within(broken.Write(") IS NOT TRUE")); r.fails(st, window) {
		return errVisiblyBroken
	}
	return nil
}

// records returns a query for a part of another's scope, which works nothing out.
func (r rescue) records(st *statement, order dialect.Order, part *dialect.SQL) *statement {
	where := st.where.within(part)
	where.asked = dialect.SQL{}
	return &statement{
		columns: r.table.whole, load: &Load{Whole: true, Links: st.load.Links}, extras: positions(order),
		where: where, orderBy: order.Within(dialect.Values), limit: mostAlike,
	}
}

// load returns all the records of a query that works nothing out.
func (r rescue) load(st *statement) ([]Row, error) {
	outline, err := r.outline(*st)
	if err != nil {
		return nil, err
	} else if len(outline) == st.limit {
		return nil, errVisiblyBroken // as any of the rest may be
	}
	batch, err := r.fill(st, outline)
	return batch.Rows, err
}

// fails reports whether the database fails the query on a part of its scope.
func (r rescue) fails(st *statement, part *dialect.SQL) bool {
	narrowed := *st
	narrowed.where, narrowed.offset = st.where.within(part), 0
	_, err := r.outline(narrowed)
	return err != nil
}

// within returns the condition with one more term in its scope.
func (c *condition) within(term *dialect.SQL) *condition {
	narrowed := &condition{fenced: c.fenced, deleted: c.deleted, keyless: c.keyless}
	narrowed.scope.Append(&c.scope).And().Write("(").Append(term).Write(")")
	narrowed.asked.Append(&c.asked)
	return narrowed
}
