package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A plan is a request with the work shared out between the database and Go.
type plan struct {
	access  *Access
	request *arguments.Request
	// where is what the database is asked. It never leaves out a record that matches.
	where table.Where
	// postFilter has the terms of the filter that the database cannot decide. Go tests
	// them on each visible record.
	postFilter []*arguments.Filter
	// relations has an entry for each relation that the request names.
	relations []*relation

	budget *budget
	// keys is shared by the relations, and has a budget of its own.
	keys *keyReader
}

func (a *Access) plan(r *arguments.Request) (*plan, error) {
	p := &plan{access: a, request: r, budget: a.call.newBudget()}
	p.where = table.Where{Scope: a.scope, Filter: r.Filter, Query: r.Query}
	if r.Filter == nil || r.Filter.Impossible() {
		return p, nil
	}
	terms := []*arguments.Filter{r.Filter}
	if r.Filter.Kind == arguments.All {
		terms = r.Filter.Terms
	}
	for _, term := range terms {
		inSQL := true
		for node := range term.Nodes {
			exact, err := p.pushDown(node)
			if err != nil {
				return nil, err
			}
			inSQL = inSQL && exact
		}
		if !inSQL {
			p.postFilter = append(p.postFilter, term)
		}
	}
	return p, nil
}

// pushDown gives the database what it needs for a node of the filter, and reports
// whether its answer is then exact.
func (p *plan) pushDown(node *arguments.Filter) (exact bool, err error) {
	if !node.Related() {
		return p.access.table.Decides(node), nil
	}
	// A hook may blank a record's link. SQL then still finds every record that has related
	// ones, and some more, but it would miss some that have none.
	// A callback may even change the link.
	link := p.relation(node.Relation).link
	if p.access.masks() && node.Kind == arguments.None || len(p.access.mayMask(nil, link.Own...)) > 0 {
		return false, nil
	}
	target, err := p.relatedInSQL(p.relation(node.Relation), node.Target)
	if target == nil {
		return false, err
	}
	if p.where.Targets == nil {
		p.where.Targets = map[*arguments.Filter]*table.Target{}
	}
	p.where.Targets[node] = target
	return !p.access.masks(), nil
}

// load returns what to select in order to read the fields and do the rest of the plan.
func (p *plan) load(fields []int) table.Load {
	var links []*table.Link
	for _, i := range p.request.Relations() {
		links = append(links, p.relation(i).link)
	}
	for _, term := range p.postFilter {
		fields = slices.Concat(fields, term.Fields())
	}
	return p.access.load(fields, links)
}

// errBudget is the answer when the budget ends in the middle of an answer.
func (p *plan) errBudget() error {
	p.access.overBudget()
	return p.errTooMany("the scan budget ran out: the answer takes examining over %d records, or very large ones")
}

// errTooMany completes a message about the budget with its cause and its cure.
func (p *plan) errTooMany(format string) error {
	why := p.access.whyGo()
	for _, i := range p.request.Follows() {
		r := p.relation(i)
		if why = cmp.Or(why, r.target.whyGo()); why == "" && r.apart {
			why = "the records of " + r.spec.Name + " are in another database, or their policy gives policy.On a handle that differs"
		}
	}
	return core.PublicError(fmt.Sprintf(format, p.access.call.limits.ScanBudget) +
		". They are read one by one because " + cmp.Or(why, "the database cannot work this out exactly") +
		". Narrow the filter by the records' own fields, such as to a shorter time range")
}
