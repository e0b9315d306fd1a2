package query

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// The sizes of a load's batches.
const firstLoad, largestLoad = 2048, 10_000

// recordOutline returns what the table of an access's records is, without the means to load it.
func (c *sqlCall) recordOutline(a *Access) *sqltable.Table {
	spec := a.source.Spec
	t := &sqltable.Table{
		Name: offer.TableName(spec), Description: offer.TableDescription(spec), Key: spec.Key, MaxResults: spec.MaxResults,
	}
	for i := range spec.Fields {
		column := c.column(sourceField{a.source, i})
		column.Withheld = a.hides(i)
		t.Columns = append(t.Columns, column)
	}
	return t
}

// recordTable returns the table that loads the access's visible records.
func (c *sqlCall) recordTable(a *Access) *sqltable.Table {
	t := c.recordOutline(a)
	if len(a.callbacks) > 0 {
		t.Advice = fmt.Sprintf("no other does, because the GORM callback %q may change records", a.callbacks[0])
	} else if a.source.Spec.Can(resource.Aggregate) {
		t.Advice = "or have the database do the grouping, with the totals argument"
	}
	for i := range t.Columns {
		c.allowNarrowing(&t.Columns[i], a, i)
	}
	fields := a.source.Spec.Fields
	t.Load = func(columns []int, where []sqltable.Condition) (sqltable.Rows, error) {
		filter := allOf(a.narrowed(t, 0, a.source.all, where))
		l := c.startLoad(t, a, a.load(columns, nil), table.Where{Scope: a.scope, Filter: filter})
		return func(into []sqltable.Value) (bool, error) {
			row, ok, err := l.next()
			for i := 0; i < len(columns) && ok && err == nil; i++ {
				field := columns[i]
				into[i], err = c.cell(&t.Columns[field], &fields[field], a.table.Value(field, row.Row))
			}
			return ok, err
		}, nil
	}
	return t
}

func allOf(terms []*arguments.Filter) *arguments.Filter {
	if terms == nil {
		return nil
	}
	return &arguments.Filter{Kind: arguments.All, Terms: terms}
}

// A loading is a scan for one of a query's tables.
type loading struct {
	call    *sqlCall
	table   *sqltable.Table
	scanner *scanner
	// read counts the visible records.
	read int
	// nulls says that a record may match whose first column in the order is NULL.
	nulls bool
}

// startLoad orders by the field that narrows most, so that its index serves each batch.
func (c *sqlCall) startLoad(t *sqltable.Table, a *Access, load table.Load, where table.Where) *loading {
	var keys []arguments.SortKey
	l := &loading{call: c, table: t, nulls: true}
	if term := a.leadingTerm(where.Filter); term != nil {
		keys = []arguments.SortKey{{Index: term.Field}}
		l.nulls = a.nullMeets(term.Field, where.Filter)
	}
	l.scanner = a.scan(table.Select{Load: load, Where: where, Order: a.orderBy(keys)}, c.refused)
	l.scanner.related = true
	return l
}

// nullMeets reports whether a record with NULL in a field's column may meet all of the
// filter's terms. A field that cannot hold NULL shows it as its zero value.
func (a *Access) nullMeets(field int, filter *arguments.Filter) bool {
	f := &a.source.Spec.Fields[field]
	if offer.Derived(f) || f.Null != nil {
		return true
	}
	zero := a.source.Read[field](reflect.New(a.source.Type).Interface())
	return !filter.Contains(func(term *arguments.Filter) bool {
		return term.Kind == arguments.Compare && term.Field == field && !holds(f, zero, term.Operator, term.Values)
	})
}

// leadingTerm returns the term that probably leaves the fewest records, if any.
func (a *Access) leadingTerm(filter *arguments.Filter) (best *arguments.Filter) {
	rank := func(term *arguments.Filter) int {
		if term == nil || term.Kind != arguments.Compare {
			return 0
		}
		switch f := &a.source.Spec.Fields[term.Field]; {
		case !offer.Plain(f), term.Operator == offer.NotIn, term.Operator == offer.IsNull:
			return 0
		case f.Values != nil || f.Kind == resource.Bool:
			return 1
		case term.Operator != offer.In:
			return 2
		case !slices.Contains(a.source.Spec.Key, f.Name):
			return 3
		}
		return 4
	}
	for term := range filter.Nodes {
		if rank(term) > rank(best) {
			best = term
		}
	}
	return best
}

// next returns the next visible record. A table is whole, so a spent budget is an error.
func (l *loading) next() (visible, bool, error) {
	c, s := l.call, l.scanner
	if err := c.use(s.access); err != nil {
		return visible{}, false, err
	}
	// A query can tell in which order the records come, and narrows them by their key.
	if a := s.access; l.read == 0 && len(a.callbacks) > 0 {
		if err := a.refuseMasked(a.ordering(nil)); err != nil {
			return visible{}, false, err
		}
	}
	c.resume(s)
	s.done = s.done || s.query.Run == dialect.Nulls && !l.nulls
	s.query.Limit = min(max(firstLoad, 3*l.read), largestLoad)
	refused := s.refused
	row, ok, err := s.next()
	c.tally.Refused += s.refused - refused
	if ok {
		c.noteLoaded(s.access, row.Record)
	}
	if l.read++; err == nil && !ok && c.refused.spent() {
		err = c.errRefused(l.table, s.access)
	}
	return row, ok, err
}

// mostLoadedNames is how many of one table's loaded records the audit names.
const mostLoadedNames = 1000

// noteLoaded tells the audit of a record that reaches the sandbox, whatever the query makes of it.
func (c *sqlCall) noteLoaded(a *Access, record table.Record) {
	switch c.loaded[a]++; {
	case c.loaded[a] <= mostLoadedNames:
		a.NoteRead(record)
	case c.loaded[a] == mostLoadedNames+1:
		a.noteUsed()
	}
}

func (c *sqlCall) errRefused(t *sqltable.Table, a *Access) error {
	a.overBudget()
	return core.PublicError(fmt.Sprintf("the query passes over too many records that this caller may not view; %s", t.Narrowing()))
}
