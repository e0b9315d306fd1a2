package query

import (
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// This file decides when a result has a denied count: the number of matching records
// that the check refused. A count that followed any question would give their values away.

// deniedMode returns the resource's mode. Without a check nothing is refused, so the
// count of zero can always be given. The records of hidden parents are never counted.
func (a *Access) deniedMode() resource.DeniedMode {
	if !a.checks() {
		return resource.DeniedAlways
	} else if slices.ContainsFunc(a.parents, (*parent).needsGo) {
		return resource.DeniedNever
	}
	return cmp.Or(a.source.Spec.Denied, resource.DeniedCoarse)
}

// countsIncluded reports whether an included list of these records has a count. Each
// such count is for one owner, whom the agent can choose.
func (a *Access) countsIncluded() bool {
	mode := a.deniedMode()
	return mode == resource.DeniedEquality || mode == resource.DeniedAlways
}

// countsRefused reports whether the request gets a count. That never depends on the data.
func (p *plan) countsRefused() bool {
	a, r := p.access, p.request
	switch mode := a.deniedMode(); {
	case !a.checks():
		return true
	case mode == resource.DeniedNever, p.singlesOut():
		return false
	case mode == resource.DeniedAlways:
		return true
	case r.Query != nil, !p.inDefaultOrder():
		return false
	case mode == resource.DeniedEquality:
		return !r.Filter.Contains(func(node *arguments.Filter) bool {
			return node.Kind == arguments.Compare && !node.Equality()
		})
	}
	return r.Filter == nil || byCategory(a.source.Spec, r.Filter)
}

// singlesOut reports whether the request could ask about one chosen record. A key tells
// whether it exists, and an or, a relation or a second field can pick it out as surely.
func (p *plan) singlesOut() bool {
	return p.request.Follows() != nil || p.request.Filter.Contains(func(node *arguments.Filter) bool {
		unique := node.Equality() && p.access.model.Unique[node.Field]
		return unique || node.Kind == arguments.Any || node.Kind == arguments.CompareFields
	})
}

func (p *plan) inDefaultOrder() bool {
	a, r := p.access, p.request
	return r.Ability == resource.Aggregate || r.Sort == nil || slices.Equal(a.order(r.Sort), a.order(nil))
}

// byCategory reports whether the filter is one condition on a boolean, or on the
// declared values of an enum.
func byCategory(spec *resource.Spec, filter *arguments.Filter) bool {
	if filter.Kind != arguments.Compare {
		return false
	}
	switch f := &spec.Fields[filter.Field]; {
	case f.List && len(filter.Values) > 1: // which would tell which values occur together
		return false
	case f.Kind == resource.Bool, len(f.Values) > 0 && filter.Operator == offer.IsNull:
		return true
	default:
		// A filter may name any number, and not only those that have a label.
		undeclared := func(v value.Value) bool {
			return !slices.ContainsFunc(f.Values, func(c resource.Choice) bool { return c.Stored == v.String() })
		}
		return len(f.Values) > 0 && !slices.ContainsFunc(filter.Values, undeclared)
	}
}

// postponesCount reports whether a page that is not the last leaves its count to the
// last one. Counts of short pages would tell between which two records a refused one
// lies. So would those of the pages after a short one, which start where the agent chose.
func (p *plan) postponesCount(found *page, start position) bool {
	short := found.spent || len(found.rows) < p.access.source.Spec.MaxResults
	return p.access.deniedMode() == resource.DeniedCoarse && (short || start.postponed)
}
