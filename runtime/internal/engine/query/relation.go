package query

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A relation is one that the caller may follow. Includes, filters and groups all reach
// its records through the target's own scope and check.
type relation struct {
	spec          resource.Include
	owner, target *Access
	link          *table.Link
	// apart is set once the two ends are found to be in different databases.
	apart bool
}

// relation returns the plan's entry for one of the resource's relations, which admit
// has allowed.
func (p *plan) relation(i int) *relation {
	a := p.access
	if p.relations == nil {
		p.relations = make([]*relation, len(a.source.targets))
	}
	if p.relations[i] == nil {
		target, _ := a.target(i)
		spec, order := a.source.Spec.Includes[i], target.order(nil)
		if spec.On != "" && !spec.Many {
			order = target.orderBy(nil)
		}
		link := a.table.Link(i, target.table, order, a.on == target.on)
		p.relations[i] = &relation{spec: spec, owner: a, target: target, link: link}
	}
	return p.relations[i]
}

// relatedInSQL describes for the database the visible related records that meet a
// filter. It returns nil if only Go can tell which those are.
func (p *plan) relatedInSQL(r *relation, filter *arguments.Filter) (*table.Target, error) {
	t := r.target
	if joinable, err := r.link.Joinable(r.owner.session, r.owner.table); !joinable {
		r.apart = true
		return nil, err
	}
	undecided := func(node *arguments.Filter) bool { return !t.table.Decides(node) }
	if !t.needsGo() && !filter.Contains(undecided) {
		return &table.Target{Link: r.link, Where: table.Where{Scope: t.scope, Filter: filter}}, nil
	}
	// Keys cannot say which of several matches comes first.
	if t.table.Key() == nil || !r.spec.Many && !r.link.Single() {
		return nil, nil
	}
	if p.keys == nil {
		p.keys = &keyReader{budget: t.call.newBudget(), left: min(t.call.limits.ScanBudget, mostKeys)}
	}
	keys, err := p.keys.read(t, filter)
	if keys == nil {
		return nil, err
	}
	return &table.Target{Link: r.link, Where: table.Where{Scope: t.scope, Only: keys}}, nil
}

// where returns what the database is asked of a relation's target. If a value may be
// masked, that leaves out the filter, since the stored value must make no difference.
func (a *Access) where(filter *arguments.Filter) table.Where {
	if a.masks() {
		filter = nil
	}
	return table.Where{Scope: a.scope, Filter: filter, Viewer: a}
}

// A family is the records related to one key.
type family struct {
	page
	key []driver.Value
	// rank is that of the last record examined.
	rank int
	// closed says that no more of its records are needed.
	closed bool
}

// families returns each row's family, and once each the families that have a key.
func (r *relation) families(rows []visible) (of, linked []*family, err error) {
	byKey := map[string]*family{}
	for _, row := range rows {
		key, err := r.link.KeyOf(r.owner.session.Context(), row.Row)
		if err != nil {
			return nil, nil, err
		}
		name := spell(key)
		if byKey[name] == nil {
			byKey[name] = &family{key: key}
			if key != nil {
				linked = append(linked, byKey[name])
			}
		}
		of = append(of, byKey[name])
	}
	return of, linked, nil
}

// spell is equal for equal keys.
func spell(key []driver.Value) string { return fmt.Sprintf("%#v", key) }

// A reading says which related records to read, and what to do with them.
type reading struct {
	fields []int
	where  table.Where
	// size is how many records of each family the first round reads.
	size   int
	budget *budget
	// take gets each visible record of a family, and reports whether that was the last
	// one needed. A to-one relation has only the first.
	take func(*family, table.Row) (enough bool)
}

const (
	mostFamilies = 250
	mostInRound  = 5000
)

// read is [relation.rounds] with a turn at the target's pool.
func (r *relation) read(families []*family, how *reading) (err error) {
	if !r.link.SameDatabase {
		if err := r.target.takeTurn(); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, r.owner.takeTurn()) }()
	}
	return r.rounds(families, how)
}

// rounds reads the families. Each round takes the next records of every family that is still
// open, so no family can crowd out another. If the budget ends, those are marked as spent.
func (r *relation) rounds(families []*family, how *reading) error {
	for open := range slices.Chunk(families, mostFamilies) {
		open = slices.Clone(open)
		for from, size := 0, how.size; len(open) > 0 && !how.budget.spent(); {
			if err := r.round(open, from, size, how); err != nil {
				return fmt.Errorf("reading %s: %w", r.spec.Name, err)
			}
			from, size = from+size, min(size*batchGrowth, mostInBatch)
			open = slices.DeleteFunc(open, func(f *family) bool {
				exhausted := f.rank < from && !how.budget.spent()
				return f.closed || exhausted
			})
		}
		for _, f := range open {
			f.spent = true
			r.target.overBudget()
		}
	}
	return nil
}

func (r *relation) round(open []*family, from, size int, how *reading) error {
	t := r.target
	q := &table.Families{
		Load: t.load(how.fields, nil), Where: how.where, From: from, Size: size,
		Limit: min(size*len(open)+1, mostInRound), Bytes: t.call.batchBytes(),
	}
	for _, f := range open {
		q.Keys = append(q.Keys, f.key)
	}
	for {
		members, full, err := r.find(q)
		if err != nil {
			return err
		}
		for _, m := range members {
			f := open[m.Key]
			if how.budget.spent() {
				return nil
			}
			if f.closed || m.Rank <= f.rank {
				continue
			}
			f.rank = m.Rank
			if t.allows(m.Row) {
				f.closed = how.take(f, m.Row) || !r.spec.Many
			} else if f.refused++; !t.passParent(how.budget, m.Row) {
				how.budget.passRelated(t, m.Row)
			}
		}
		if q.Offset += len(members); !full {
			return nil
		}
	}
}

// find runs a query for related records, and reads their own parents.
func (r *relation) find(q *table.Families) (members []table.Member, full bool, err error) {
	if members, full, err = r.link.Find(r.target.session, q); err != nil || r.target.parents == nil {
		return members, full, err
	}
	rows := make([]table.Row, len(members))
	for i, m := range members {
		rows[i] = m.Row
	}
	return members, full, r.target.readParents(rows...)
}
