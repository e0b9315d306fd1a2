package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// linkTable returns the table of a relation's pairs: the owner's key, and then the target's.
func (t *Tables) linkTable(named namedTable) *sqltable.Table {
	owner, inc, target := named.source, named.source.Spec.Includes[named.relation], named.source.targets[named.relation]
	link := &sqltable.Table{
		Name: named.name, MaxResults: min(owner.Spec.MaxResults, target.Spec.MaxResults),
		Description: fmt.Sprintf("Links each of %s to its %s.", offer.TableName(owner.Spec), strings.ReplaceAll(inc.Name, "_", " ")),
	}
	prefixes := []string{owner.Spec.Name, target.Spec.Name}
	if !inc.Many || prefixes[0] == prefixes[1] {
		prefixes[1] = inc.Name
	}
	for end, s := range named.ends() {
		var terms []string
		for _, key := range s.keyFields() {
			c := t.column(key)
			c.Name, c.Description = prefixes[end]+"_"+c.Name, ""
			for slices.Contains(link.Key, c.Name) {
				c.Name = "linked_" + c.Name
			}
			link.Columns, link.Key = append(link.Columns, c), append(link.Key, c.Name)
			terms = append(terms, fmt.Sprintf("%s.%s = %s", named.name, c.Name, key))
		}
		link.Joins = append(link.Joins, strings.Join(terms, " AND "))
	}
	return link
}

// A linkLoad reads a relation's pairs as an include does: visible owners, and then the
// visible records that each leads to.
type linkLoad struct {
	call     *sqlCall
	table    *sqltable.Table
	relation *relation
	// keys has the field behind each column. The first own of them are the owner's.
	keys []sourceField
	own  int

	owners *loading
	// targets is what the related records must meet.
	targets *arguments.Filter
	pairs   [][]sqltable.Value
	done    bool
}

// loadLinks lets a link table load its pairs.
func (c *sqlCall) loadLinks(t *sqltable.Table, a *Access, relation int) error {
	r := (&plan{access: a}).relation(relation)
	outline := linkLoad{call: c, table: t, relation: r, own: len(a.source.Spec.Key)}
	outline.keys = slices.Concat(a.source.keyFields(), r.target.source.keyFields())
	// The target's key narrows only where the database can then find the owners.
	joinable, err := r.link.Joinable(a.session, a.table)
	for i, key := range outline.keys {
		switch {
		case i < outline.own:
			c.allowNarrowing(&t.Columns[i], a, key.field)
		case joinable && !r.target.masks() && r.target.table.Key() != nil && (r.spec.Many || r.link.Single()):
			c.allowNarrowing(&t.Columns[i], r.target, key.field)
		default:
			t.Columns[i].Padded = r.target.table.Columns[key.field].Padded()
		}
	}
	t.Load = func(columns []int, where []sqltable.Condition) (sqltable.Rows, error) {
		l := outline
		err := l.start(relation, where)
		return func(into []sqltable.Value) (bool, error) { return l.next(columns, into) }, err
	}
	return err
}

func (l *linkLoad) start(relation int, where []sqltable.Condition) error {
	var own, theirs []*arguments.Filter
	for _, condition := range where {
		key, typ, isOwn := l.keys[condition.Column], l.table.Columns[condition.Column].Type, condition.Column < l.own
		condition.Column = key.field
		if term := narrowing(key.spec(), typ, condition); term != nil && isOwn {
			own = append(own, term)
		} else if term != nil {
			theirs = append(theirs, term)
		}
	}
	if l.targets = allOf(theirs); l.targets != nil {
		own = append(own, &arguments.Filter{Kind: arguments.Some, Relation: relation, Target: l.targets})
	}
	a := l.relation.owner
	if err := l.call.use(a); err != nil {
		return err
	}
	p, err := a.plan(&arguments.Request{Filter: allOf(own)})
	if err == nil {
		l.owners = l.call.startLoad(l.table, a, a.load(fieldsOf(l.keys[:l.own]), []*table.Link{l.relation.link}), p.where)
		l.done = l.targets.Impossible()
	}
	return err
}

func fieldsOf(keys []sourceField) (fields []int) {
	for _, key := range keys {
		fields = append(fields, key.field)
	}
	return fields
}

func (l *linkLoad) next(columns []int, into []sqltable.Value) (bool, error) {
	for len(l.pairs) == 0 {
		if l.done {
			return false, nil
		}
		if err := l.fill(); err != nil {
			return false, err
		}
	}
	for i, column := range columns {
		into[i] = l.pairs[0][column]
	}
	l.call.memory.Used -= pairBytes(l.pairs[0])
	l.pairs[0], l.pairs = nil, l.pairs[1:]
	return true, nil
}

// fill reads the pairs of the next few owners.
func (l *linkLoad) fill() error {
	c, r := l.call, l.relation
	var owners []visible
	for !l.done && len(owners) < mostFamilies {
		row, ok, err := l.owners.next()
		if l.done = !ok; err != nil {
			return err
		} else if ok {
			owners = append(owners, row)
		}
	}
	of, linked, err := r.families(owners)
	if err != nil {
		return err
	}
	members, found, failure := map[*family][][]sqltable.Value{}, 0, error(nil)
	how := &reading{fields: fieldsOf(l.keys[l.own:]), where: r.target.where(l.targets), size: firstBatch, budget: c.refused}
	how.take = func(f *family, row table.Row) bool {
		c.noteLoaded(r.target, row.Record)
		key, err := l.key(r.target, l.own, len(l.keys), row)
		members[f], found, failure = append(members[f], key), found+1, cmp.Or(failure, err)
		return found > c.limits.SQLRecords
	}
	switch err := cmp.Or(r.read(linked, how), failure); {
	case err != nil:
		return err
	case c.refused.spent():
		return c.errRefused(l.table, r.target)
	}
	for i, owner := range owners {
		key, err := l.key(r.owner, 0, l.own, owner.Row)
		if err != nil {
			return err
		}
		if max(found, len(l.pairs), l.owners.read-1) > c.limits.SQLRecords {
			return sqltable.TooManyRows(c.limits.SQLRecords, l.table)
		}
		for _, member := range members[of[i]] {
			pair := slices.Concat(key, member)
			if err := c.memory.Hold(pairBytes(pair)); err != nil {
				return err
			}
			l.pairs = append(l.pairs, pair)
		}
	}
	return nil
}

func pairBytes(pair []sqltable.Value) (n int) {
	for _, v := range pair {
		n += table.GroupBytes/2 + len(v.Text)
	}
	return n
}

// key returns a record's cells for a range of the columns.
func (l *linkLoad) key(a *Access, from, to int, row table.Row) (cells []sqltable.Value, err error) {
	cells = make([]sqltable.Value, to-from)
	for i := from; i < to && err == nil; i++ {
		cells[i-from], err = l.call.cell(&l.table.Columns[i], l.keys[i].spec(), a.table.Value(l.keys[i].field, row))
	}
	return cells, err
}
