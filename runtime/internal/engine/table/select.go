package table

import (
	"cmp"
	"database/sql/driver"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Select is the plan of one query for records.
type Select struct {
	Load  Load
	Where Where

	// Order, if it is set, also gives each row its position.
	Order dialect.Order
	// Run picks the part of the order that is read.
	Run dialect.Run
	// After is the position of the last record read in the run, or nil at its start.
	After []driver.Value
	// At, instead, asks for the one record at a position, by the table's Identity.
	At []driver.Value

	Limit int
	// Bytes, unless it is zero, is about how much the records may hold together. A
	// query with an Order gives fewer than Limit rather than pass it.
	Bytes int
	// Lock holds the records until the transaction ends.
	Lock bool
	// SkipLocked, with Lock, leaves out the records that another transaction holds.
	SkipLocked bool
}

// A Load says which columns a query reads into its records.
type Load struct {
	// Whole reads them all, for code that may look at any.
	Whole bool
	// Fields are the exposed fields that will be read.
	Fields []int
	// Links are the relations that will be followed.
	Links []*Link
	// Pinned reads what [Table.Pin] needs.
	Pinned bool
	// Late, if it is set, is the check. The database then works out derived fields only for the
	// records that it allows, in a second query, and a broken record that it refuses fails nothing.
	Late func(Row) bool
	// OrNull, with Late, leaves those fields null if an expression fails all the same.
	OrNull bool
}

// A Row is a record as a query gave it.
type Row struct {
	Record Record
	// Position has the values of the query's order, as the database compares them. For
	// a model without a key, it is the record's number.
	Position []driver.Value
	// Bytes is about how much the record holds. Without a position, it may be zero.
	Bytes int
	// beside is nil for most rows, which keeps a page of them small. Read it through besides.
	beside *besides
}

var nothingBeside besides

func (r Row) besides() *besides { return cmp.Or(r.beside, &nothingBeside) }

// besides are what the database gave of a row that its record does not hold.
type besides struct {
	// derived has the exposed fields that the record does not hold, by their indexes.
	derived []value.Value
	// keys has the stored values of its links, but for those that a hook has changed.
	keys []storedKey
	// blanks has those of the table's blanks that are NULL.
	blanks []int
	// fault is [Row.Fault].
	fault error
}

// A Batch is the answer to one query.
type Batch struct {
	Rows []Row
	// Full is true if the query stopped at a limit, so that more records may follow.
	Full bool
}

// Find runs the query.
func (t *Table) Find(s Session, q *Select) (Batch, error) {
	if q.Where.present = nil; q.Order != nil && t.Identity != nil && q.At == nil {
		q.Where.present = q.Order.Present(q.Run)
	}
	where, err := t.where(s, &q.Where)
	if err == nil && q.At == nil {
		err = t.sortable(s, &q.Where, q.Order)
	}
	if err != nil {
		return Batch{}, err
	}
	st := &statement{
		columns: t.columns(&q.Load), load: &q.Load, where: where,
		limit: q.Limit, bytes: q.Bytes, lock: q.Lock, skipLocked: q.SkipLocked,
	}
	if q.Order != nil && t.Identity == nil {
		return t.findByOffset(s, st, q)
	}
	st.extras = positions(q.Order)
	if q.At != nil {
		q.Order.At(&where.asked, t.Identity, q.At)
	} else if q.Order != nil {
		st.orderBy = q.Order.Within(q.Run)
		q.Order.Rest(&where.asked, q.Run, q.After)
	}
	return t.load(s, st)
}

func (t *Table) findByOffset(s Session, st *statement, q *Select) (Batch, error) {
	if q.After != nil {
		offset, _ := q.After[0].(int64)
		st.offset = int(offset)
	}
	lists := slices.DeleteFunc(slices.Clone(t.Columns), func(c *dialect.Column) bool {
		return !c.Field.List || c.Field.Restricted || c.Field.Method != ""
	})
	// With an extra column, run notices a plugin that drops rows, which would end the list early.
	st.extras, st.orderBy = []string{"0"}, q.Order.Stable(lists, t.loaded(&q.Load))
	batch, err := t.load(s, st)
	for i := range batch.Rows {
		batch.Rows[i].Position = []driver.Value{int64(st.offset + i + 1)}
	}
	return batch, err
}

func positions(order dialect.Order) []string {
	list := make([]string, len(order))
	for i, k := range order {
		list[i] = k.Position
	}
	return list
}

// readsAll reports whether a load needs every column. A serializer or a method may read any.
func (t *Table) readsAll(load *Load) bool {
	return load.Whole || slices.ContainsFunc(load.Fields, func(i int) bool {
		f := &t.Spec.Fields[i]
		return f.Encoded || f.List || f.Method != ""
	})
}

func (t *Table) loaded(load *Load) []*dialect.Column {
	if t.readsAll(load) {
		return t.everything
	}
	columns := make([]*dialect.Column, 0, len(load.Fields))
	for _, i := range load.Fields {
		if t.fields[i] != nil {
			columns = append(columns, t.Columns[i])
		}
	}
	for _, link := range load.Links {
		columns = append(columns, link.own...)
	}
	if columns = t.withKey(columns); len(columns) == 0 {
		return t.everything
	}
	return columns
}

func (t *Table) columns(load *Load) string {
	if t.readsAll(load) {
		return t.whole
	}
	return dialect.SelectList(t.loaded(load))
}

// Groups reports whether the database can group, count and order by the field as it
// prints.
func (t *Table) Groups(field int) bool {
	f := &t.Spec.Fields[field]
	if f.List {
		return t.Identity != nil || t.Dialect.Traits().Lateral
	}
	return offer.Plain(f) && (!f.IsTime() || offer.Derived(f) || !storedAsNumber(t.fields[field]))
}

// Values returns the elements of a list field, or else the field's one value.
func (t *Table) Values(field int, row Row) []value.Value {
	v := t.Value(field, row)
	if v.Form() == value.List && len(v.Items()) > 0 {
		return v.Items()
	} else if v.Form() == value.List {
		v = value.Value{}
	}
	return []value.Value{v}
}
