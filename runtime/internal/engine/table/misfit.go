package table

import (
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A Viewer is a caller who may be refused some of the records within a scope.
type Viewer interface {
	// MaySee is false only if every one of the records is known to be refused.
	MaySee(records Where) bool
}

// usable refuses a column that the database would not compare as it prints, by its type or
// by a value in one of the records that w may be about. A hidden record refuses nothing.
func (t *Table) usable(s Session, w *Where, c *dialect.Column) error {
	if c.Fault != "" {
		return c.Fault
	} else if !c.Misfit.Refuses || w.ofMisfits || slices.Contains(w.vetted, c.Field) {
		return nil
	}
	misfits := t.misfits(w, c)
	found, err := t.hasAny(s, &misfits)
	if err != nil {
		return err
	} else if found && (w.Viewer == nil || w.Viewer.MaySee(misfits)) {
		return c.Refusal(c.Misfit.Problem, c.Misfit.Cure)
	}
	w.vetted = append(slices.Clip(w.vetted), c.Field)
	return nil
}

// filterable is usable for each of a filter's own fields.
func (t *Table) filterable(s Session, w *Where) error {
	for _, field := range w.Filter.Fields() {
		if err := t.usable(s, w, t.Columns[field]); err != nil {
			return err
		}
	}
	return nil
}

// sortable is usable for each key of an order, but for the fields that only break ties.
func (t *Table) sortable(s Session, w *Where, order dialect.Order) (err error) {
	for i := 0; i < len(order) && err == nil; i++ {
		if c := order[i].Column; c.Fault != "" || c.Misfit.Refuses && t.queried(c.Field) {
			err = t.usable(s, w, c)
		}
	}
	return err
}

// misfits returns the records that have a misfit in the column and may be among w's. It keeps
// the terms of the filter that no misfit can change, so that their indexes serve it too.
func (t *Table) misfits(w *Where, c *dialect.Column) Where {
	misfits := Where{Scope: w.Scope, Only: w.Only, Pin: new(dialect.SQL).Write(c.Misfit.Condition), ofMisfits: true}
	doubtful := func(node *arguments.Filter) bool {
		return node.Kind != arguments.All && node.Kind != arguments.Any &&
			(node.Kind != arguments.Compare || t.Columns[node.Field].Misfit.Refuses)
	}
	terms := []*arguments.Filter{w.Filter}
	if w.Filter != nil && w.Filter.Kind == arguments.All {
		terms = slices.Clone(w.Filter.Terms)
	}
	terms = slices.DeleteFunc(terms, func(term *arguments.Filter) bool { return term == nil || term.Contains(doubtful) })
	if len(terms) > 0 {
		misfits.Filter = &arguments.Filter{Kind: arguments.All, Terms: terms}
	}
	return misfits
}

// hasAny reports whether there is such a record. It passes through GORM's callbacks, but loads nothing.
func (t *Table) hasAny(s Session, w *Where) (found bool, err error) {
	where, err := t.where(s, w)
	if err != nil {
		return false, err
	}
	records, err := t.rehearse(s, where)
	if err != nil {
		return false, err
	}
	query := "SELECT EXISTS (" + records.sql + ") AS " + probed
	if err := records.pool.QueryRowContext(s.ctx, query, records.vars...).Scan(&found); err != nil {
		return false, t.explain(s, err)
	}
	return found, nil
}
