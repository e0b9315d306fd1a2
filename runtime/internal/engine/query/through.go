package query

import (
	"fmt"
	"slices"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A parent is a relation of policy.Through. It is a term of its owner's scope, which
// holds where the link leads into the target's scope. What SQL cannot decide, such as
// the target's check, [Access.readParents] finds out for each batch of records.
type parent struct {
	relation
	index int
	// visible says, for each key that has been read, whether it leads to a visible record.
	visible map[string]bool
}

// through runs the policy of a relation's target, and adds the relation to the scope.
func (a *Access) through(name string) error {
	includes := a.source.Spec.Includes
	i := slices.IndexFunc(includes, func(inc resource.Include) bool { return inc.Name == name && !inc.Many })
	if i < 0 {
		return fmt.Errorf("policy.Through: %q is not the wire name of an included to-one relation", name)
	}
	target, err := a.call.Grant(a.source.targets[i])
	if err != nil {
		return err
	} else if target.deciding {
		return fmt.Errorf("policy.Through: %q leads back to %s, which makes a cycle", name, target.source.Spec.ID())
	}
	p := &parent{relation: relation{spec: includes[i], owner: a, target: target}, index: i, visible: map[string]bool{}}
	a.parents, a.scope = append(a.parents, p), append(slices.Clip(a.scope), clause.Expr{SQL: "?", Vars: []any{p}})
	return nil
}

// connect needs the tables of both ends.
func (p *parent) connect() error {
	a := p.owner
	p.link = a.table.Link(p.index, p.target.table, p.target.orderBy(nil), a.on == p.target.on)
	joinable, err := p.link.Joinable(a.session, a.table)
	p.apart = !joinable
	return err
}

// Build writes the term of the scope, with the session that the target has at that moment.
func (p *parent) Build(b clause.Builder) {
	if p.apart {
		_, _ = b.WriteString("1=1")
		return
	}
	target := table.Target{Link: p.link, Where: table.Where{Scope: p.target.scope}}
	target.BuildExists(p.target.session, b)
}

// needsGo reports whether the term admits more than it should. A hook may blank a link.
func (p *parent) needsGo() bool { return p.apart || p.target.checks() || p.owner.masks() }

// readParents finds out which parents of the rows are visible, and reads each parent once.
func (a *Access) readParents(rows ...table.Row) error {
	for _, p := range a.parents {
		if !p.needsGo() {
			continue
		}
		owners := make([]visible, len(rows))
		for i, row := range rows {
			owners[i].Row = row
		}
		_, linked, err := p.families(owners)
		if err != nil {
			return err
		}
		linked = slices.DeleteFunc(linked, func(f *family) bool {
			_, known := p.visible[spell(f.key)]
			return known
		})
		// The scan that passes over the rows charges their parents, so this budget has no end.
		how := &reading{where: p.target.where(nil), size: 2, budget: new(budget)}
		how.take = func(f *family, _ table.Row) bool {
			f.rows = []visible{{}}
			return true
		}
		if err := p.rounds(linked, how); err != nil {
			return err
		}
		for _, f := range linked {
			p.visible[spell(f.key)] = f.rows != nil
		}
	}
	return nil
}

// hiddenParent returns a parent of the row that is not known to be visible, or nil. It
// also returns a row that stands for that parent in a budget.
func (a *Access) hiddenParent(row table.Row) (*parent, table.Row) {
	for _, p := range a.parents {
		if !p.needsGo() {
			continue
		}
		if key, _ := p.link.KeyOf(a.session.Context(), row); !p.visible[spell(key)] {
			return p, table.Row{Position: append(key, nil)} // a null link has a position too
		}
	}
	return nil, table.Row{}
}

func (a *Access) hasHiddenParent(row table.Row) bool {
	p, _ := a.hiddenParent(row)
	return p != nil
}

// passParent charges the row's hidden parent in its place, if it has one. So a refused
// record cannot spend the budget through all its children.
func (a *Access) passParent(b *budget, row table.Row) (charged bool) {
	p, standIn := a.hiddenParent(row)
	if p != nil {
		b.passRelated(p.target, standIn)
	}
	return p != nil
}

// allowsLate is [Access.allows] for [table.Load.Late], which asks before the batch is
// whole. If the parent cannot be read, the batch's own attempt reports that.
func (a *Access) allowsLate(row table.Row) bool { return a.readParents(row) != nil || a.allows(row) }

// find runs a query that is not paged, and drops the records whose parent is hidden. It
// reads the parents afresh, since a write may have changed them.
func (a *Access) find(q *table.Select) ([]table.Row, error) {
	if err := a.refuseMasked(q.Where.Filter.Fields()); err != nil {
		return nil, err
	}
	for _, other := range a.call.accesses {
		for _, p := range other.parents {
			clear(p.visible)
		}
	}
	q.Where.Viewer = a
	batch, err := a.table.Find(a.session, q)
	if err == nil {
		err = a.readParents(batch.Rows...)
	}
	return slices.DeleteFunc(batch.Rows, a.hasHiddenParent), err
}
