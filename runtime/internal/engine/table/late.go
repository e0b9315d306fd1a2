package table

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// lateBatch is how many records one query names, which SQLite's depth of expressions bounds.
const lateBatch = 200

// mostAlike bounds a query for a few records. A plugin's join may give each several times.
const mostAlike = 100 * lateBatch

// load runs a query for records. Under [Load.Late] it leaves out the fields that the
// database works out, and then asks for those of the allowed records by their keys.
func (t *Table) load(s Session, st *statement) (Batch, error) {
	if st.load.Late == nil {
		return t.run(s, st)
	}
	load, computed := *st.load, func(i int) bool { return t.Columns[i].Derived() }
	careful := rescue{t, s, load.Late}
	if t.Identity == nil || !slices.ContainsFunc(load.Fields, computed) {
		return careful.run(st)
	}
	early, own, key := load, len(st.extras), t.distinguishing()
	early.Fields = slices.DeleteFunc(slices.Clone(load.Fields), computed)
	st.load, st.extras = &early, append(slices.Clip(st.extras), positions(key)...)
	batch, err := careful.run(st)
	if err != nil {
		return batch, err
	}
	var allowed [][]driver.Value
	waiting := map[string][]*Row{}
	for i := range batch.Rows {
		row := &batch.Rows[i]
		position := row.Position[own:]
		row.Position, row.beside = row.Position[:own], cmp.Or(row.beside, new(besides))
		if row.beside.derived == nil {
			row.beside.derived = make([]value.Value, len(t.Columns))
		}
		if load.Late(*row) {
			allowed = append(allowed, position)
			waiting[spell(position)] = append(waiting[spell(position)], row)
		}
	}
	for keys := range slices.Chunk(allowed, lateBatch) {
		rows, err := t.findAt(s, &load, st.where, key, keys)
		if failure, _ := errors.AsType[Failure](err); err != nil && (!failure.Computed || !load.OrNull) {
			return Batch{}, err
		}
		for _, found := range rows {
			for _, row := range waiting[spell(found.Position)] {
				row.beside.derived = found.besides().derived
			}
		}
	}
	return batch, nil
}

// spell returns a text that no other position has.
func spell(position []driver.Value) string { return fmt.Sprintf("%#v", position) }

// findAt reads the records at some positions, within the scope of an earlier query.
func (t *Table) findAt(s Session, load *Load, earlier *condition, key dialect.Order, at [][]driver.Value) ([]Row, error) {
	where := &condition{deleted: earlier.deleted}
	where.scope.Append(&earlier.scope)
	where.asked.Write("(").Join(len(at), " OR ", func(i int) {
		var one dialect.SQL
		key.At(&one, t.Identity, at[i])
		where.asked.Append(&one)
	}).Write(")")
	s.shielded = s.shielded || load.OrNull
	st := &statement{columns: t.columns(load), load: load, extras: positions(key), where: where, limit: mostAlike}
	batch, err := t.run(s, st)
	return batch.Rows, err
}
