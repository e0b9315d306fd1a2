package query

import (
	"database/sql/driver"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A plan is a request with the work shared out between the database and Go.
type plan struct {
	access  *Access
	request *arguments.Request
	// where is what the database is asked. It never leaves out a record that matches.
	where table.Where
	// residue has the terms of the filter that the database cannot decide, which are
	// tested on each visible record.
	residue []*arguments.Filter
	// relations has an entry for each relation that the request names.
	relations []*relation

	budget *budget
	// trial is the budget of narrow, and trialRoom the visible records that it may still read.
	trial     *budget
	trialRoom int
}

// mostNarrowed bounds the keys that one statement may name.
const mostNarrowed = 2000

func (a *Access) plan(r *arguments.Request) (*plan, error) {
	p := &plan{
		access: a, request: r, where: table.Where{Scope: a.scope, Filter: r.Filter, Query: r.Query},
		budget: a.call.newBudget(), trialRoom: min(a.call.limits.ScanBudget, mostNarrowed),
	}
	if r.Filter == nil || r.Filter.Impossible() {
		return p, nil
	}
	terms := []*arguments.Filter{r.Filter}
	if r.Filter.Kind == arguments.All {
		terms = r.Filter.Terms
	}
	for _, term := range terms {
		decided := true
		for node := range term.Nodes {
			exact, err := p.delegate(node)
			if err != nil {
				return nil, err
			}
			decided = decided && exact
		}
		if !decided {
			p.residue = append(p.residue, term)
		}
	}
	return p, nil
}

// delegate gives the database what it needs for a node of the filter, and reports
// whether its answer is then exact.
func (p *plan) delegate(node *arguments.Filter) (exact bool, err error) {
	if !node.Related() {
		return p.access.table.Decides(node), nil
	}
	r := p.relation(node.Relation)
	// A hook can only take related records away. So SQL that knows nothing of it finds
	// every record that has some, but not every one that has none.
	if r.hooked() && node.Kind == arguments.None {
		return false, nil
	}
	target, err := p.target(r, node.Target)
	if target == nil {
		return false, err
	}
	if p.where.Targets == nil {
		p.where.Targets = map[*arguments.Filter]*table.Target{}
	}
	p.where.Targets[node] = target
	return !r.hooked(), nil
}

// target describes for SQL the visible related records that meet a filter. It returns
// nil if only Go can tell which those are.
func (p *plan) target(r *relation, filter *arguments.Filter) (*table.Target, error) {
	t := r.target
	switch {
	case !r.link.SameDatabase:
		return nil, nil
	case t.check == nil && t.decides(filter):
		return &table.Target{Link: r.link, Where: table.Where{Scope: t.scope, Filter: filter}}, nil
	case t.table.Key() == nil, !r.spec.Many && !r.link.Single():
		return nil, nil
	}
	keys, err := p.narrow(t, filter)
	if keys == nil {
		return nil, err
	}
	return &table.Target{Link: r.link, Where: table.Where{Scope: t.scope, Only: keys}}, nil
}

// decides reports whether SQL finds the records whose printed values meet a filter.
func (a *Access) decides(filter *arguments.Filter) bool {
	return !a.hooked() && !filter.Contains(func(node *arguments.Filter) bool { return !a.table.Decides(node) })
}

// related returns what the database is asked of a relation's target. Where a hook may
// mask a value, that is not the filter, since the stored value must make no difference.
func (a *Access) related(filter *arguments.Filter) table.Where {
	if a.hooked() {
		filter = nil
	}
	return table.Where{Scope: a.scope, Filter: filter}
}

// narrow returns the keys of the visible records that meet a filter, which can then
// stand in for the check in SQL. It returns nil if they are too many.
func (p *plan) narrow(t *Access, filter *arguments.Filter) ([]driver.Value, error) {
	if p.trial == nil {
		p.trial = t.call.newBudget()
	}
	s := t.scan(table.Select{Load: t.load(filter.Fields(), nil), Where: t.related(filter), Order: dialect.Order{{Column: t.table.Key()}}, Limit: firstBatch}, p.trial)
	s.related = true
	keys := []driver.Value{}
	for p.trialRoom > 0 {
		row, ok, err := s.next()
		switch {
		case err != nil:
			return nil, err
		case p.trial.spent():
			t.overBudget()
			return nil, nil
		case !ok:
			return keys, nil
		}
		if p.trialRoom--; t.meets(filter, row.Row, nil) {
			keys = append(keys, row.Position[0])
		}
	}
	return nil, nil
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
		p.relations[i] = &relation{spec: spec, owner: a, target: target, link: a.table.Link(i, target.table, order, a.on == target.on)}
	}
	return p.relations[i]
}

// load returns what to select in order to read the fields and do the rest of the plan.
func (p *plan) load(fields []int) table.Load {
	var links []*table.Link
	for _, i := range p.request.Relations() {
		links = append(links, p.relation(i).link)
	}
	for _, term := range p.residue {
		fields = slices.Concat(fields, term.Fields())
	}
	return p.access.load(fields, links)
}
