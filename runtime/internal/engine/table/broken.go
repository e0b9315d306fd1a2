package table

import (
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A record is broken if its hook fails, if one of its columns cannot be read, or if the
// database cannot work out an expression on it. One that the check refuses must not fail
// a query, since the error would tell that it matched.

// A rescue runs a query past the broken records that the check refuses.
type rescue struct {
	table   *Table
	session Session
	allows  func(Row) bool
}

var errMoved = errors.New("the records changed while they were read one by one")

// Fault returns why the row's record did not load whole, or nil. A query gives such a row
// only if the check has refused it.
func (r Row) Fault() error { return r.besides().fault }

// run is [Table.run], and fails only on a broken record that the check allows.
func (r rescue) run(st *statement) (Batch, error) {
	batch, err := r.table.run(r.session, st)
	// A conflict may have ended the transaction.
	if !errors.As(err, new(Failure)) || errors.Is(err, ErrChanged) || r.table.Dialect.Conflicts(err) {
		return batch, err
	}
	outline, failed := r.outline(*st)
	if failed != nil && r.session.fenced {
		outline, failed = r.exclude(st)
	}
	if failed != nil {
		return Batch{}, err
	}
	return r.fill(st, outline)
}

// outline returns the positions of a query's rows. It loads no column, so only the database can fail it.
func (r rescue) outline(st statement) ([]Row, error) {
	own := len(st.extras)
	st.extras = append(slices.Clip(st.extras), "0") // which a query needs, if it has no other
	if d := r.table.derive(r.session, st.load); d != nil {
		st.extras = append(st.extras, d.selected()...)
	}
	st.columns, st.load = "", nil
	rows, err := r.table.scan(r.withoutHooks(), &st, &sink{Context: r.session.ctx})
	for i := range rows {
		rows[i].Position = rows[i].Position[:own]
	}
	return rows, err
}

func (r rescue) withoutHooks() Session {
	s := r.session
	s.db = s.db.Session(&gorm.Session{SkipHooks: true})
	return s
}

// fill loads an outline's records in parts. It halves a part that fails, until that is one record.
func (r rescue) fill(st *statement, outline []Row) (batch Batch, _ error) {
	bytes := 0
	for size := len(outline); len(batch.Rows) < len(outline) && (st.bytes == 0 || bytes < st.bytes); {
		left, part := outline[len(batch.Rows):], *st
		part.offset, part.limit = st.offset+len(batch.Rows), min(size, len(left))
		rows, err := r.table.scan(r.session, &part, &sink{Context: r.session.ctx})
		switch {
		case err == nil:
			size *= 2
		case part.limit > 1:
			size = part.limit / 2
			continue
		default:
			row := Row{Record: r.salvage(part), Position: left[0].Position}
			if row.Record == nil || r.allows(row) {
				return Batch{}, err
			}
			row.beside = &besides{fault: err}
			rows = []Row{row}
		}
		samePlace := func(a, b Row) bool { return spell(a.Position) == spell(b.Position) }
		if !slices.EqualFunc(rows, left[:part.limit], samePlace) {
			return Batch{}, errMoved
		}
		for _, row := range rows {
			batch.Rows, bytes = append(batch.Rows, row), bytes+row.Bytes
		}
	}
	batch.Full = len(outline) == st.limit || len(batch.Rows) < len(outline)
	return batch, nil
}

// salvage returns the one record of a query with the columns that can be read, as its hook
// has left it. It returns nil if the database gives none.
func (r rescue) salvage(st statement) Record {
	st.load, st.extras = nil, append(slices.Clip(st.extras), "0")
	scan := func(s Session, columns ...*dialect.Column) Record {
		if len(columns) == 0 {
			return nil
		}
		into := &sink{Context: s.ctx}
		st.columns = dialect.SelectList(columns)
		_, _ = r.table.scan(s, &st, into) // the sink keeps a record whose hook then fails
		if len(into.rows) != 1 || into.unreadable != nil {
			return nil
		}
		return into.rows[0].Record
	}
	if record := scan(r.session, r.table.everything...); record != nil {
		return record
	}
	unreadable := func(c *dialect.Column) bool { return scan(r.withoutHooks(), c) == nil }
	return scan(r.session, slices.DeleteFunc(slices.Clone(r.table.everything), unreadable)...)
}
