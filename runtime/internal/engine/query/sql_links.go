package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// linkOutline returns what the table of a relation's pairs is: the owner's key, and then the target's.
func (t *Tables) linkOutline(named namedTable) *sqltable.Table {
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
	backlog
	*relation
	// own and theirs have the fields of the two keys.
	own, theirs []int

	owners *loading
	// targets is what the related records must meet.
	targets *arguments.Filter
	done    bool
}

// linkTable returns the table that loads a relation's pairs.
func (c *sqlCall) linkTable(named namedTable, a *Access) (*sqltable.Table, error) {
	t, r := c.linkOutline(named), (&plan{access: a}).relation(named.relation)
	blank := linkLoad{backlog: backlog{call: c, table: t}, relation: r}
	for i, key := range a.source.keyFields() {
		blank.own, blank.fields = append(blank.own, key.field), append(blank.fields, key.spec())
		c.allowNarrowing(&t.Columns[i], a, key.field)
	}
	// The target's key narrows only where the database can then find the owners.
	joinable, err := r.link.Joinable(a.session, a.table)
	for i, key := range r.target.source.keyFields() {
		blank.theirs, blank.fields = append(blank.theirs, key.field), append(blank.fields, key.spec())
		column := &t.Columns[len(blank.own)+i]
		column.Padded = r.target.table.Columns[key.field].Padded()
		if joinable && !r.target.masks() && r.target.table.Key() != nil && (r.spec.Many || r.link.Single()) {
			c.allowNarrowing(column, r.target, key.field)
		}
	}
	t.Load = func(columns []int, where []sqltable.Condition) (sqltable.Rows, error) {
		l := blank
		err := l.start(named.relation, where)
		return func(into []sqltable.Value) (bool, error) {
			for len(l.rows) == 0 && !l.done {
				if err := l.fill(); err != nil {
					return false, err
				}
			}
			return l.take(columns, into)
		}, err
	}
	return t, err
}

func (l *linkLoad) start(relation int, where []sqltable.Condition) error {
	a := l.owner
	terms := a.narrowed(l.table, 0, l.own, where)
	if l.targets = allOf(l.target.narrowed(l.table, len(l.own), l.theirs, where)); l.targets != nil {
		terms = append(terms, &arguments.Filter{Kind: arguments.Some, Relation: relation, Target: l.targets})
	}
	if err := l.call.use(a); err != nil {
		return err
	}
	p, err := a.plan(&arguments.Request{Filter: allOf(terms)})
	if err == nil {
		l.owners = l.call.startLoad(l.table, a, a.load(l.own, []*table.Link{l.link}), p.where)
		l.done = l.targets.Impossible()
	}
	return err
}

// fill reads the pairs of the next few owners.
func (l *linkLoad) fill() error {
	c := l.call
	var owners []visible
	for !l.done && len(owners) < mostFamilies {
		row, ok, err := l.owners.next()
		if l.done = !ok; err != nil {
			return err
		} else if ok {
			owners = append(owners, row)
		}
	}
	of, linked, err := l.families(owners)
	if err != nil {
		return err
	}
	// members has each family's keys, one after another.
	members, found := map[*family]summary{}, 0
	how := &reading{fields: l.theirs, where: l.target.where(l.targets), size: firstBatch, budget: c.refused}
	how.take = func(f *family, row table.Row) bool {
		c.noteLoaded(l.target, row.Record)
		members[f], found = append(members[f], l.target.values(l.theirs, row)...), found+1
		return found > c.limits.SQLRecords
	}
	if err := l.read(linked, how); err != nil {
		return err
	} else if c.refused.spent() {
		return c.errRefused(l.table, l.target)
	}
	for i, owner := range owners {
		if max(found, len(l.rows), l.owners.read-1) > c.limits.SQLRecords {
			return sqltable.TooManyRows(c.limits.SQLRecords, l.table)
		}
		key := l.owner.values(l.own, owner.Row)
		for member := range slices.Chunk(members[of[i]], len(l.theirs)) {
			if err := l.add(slices.Concat(key, member)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Access) values(fields []int, row table.Row) (values summary) {
	for _, field := range fields {
		values = append(values, a.table.Value(field, row))
	}
	return values
}
