package surface

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A Change is one difference between two surfaces. It may be on both axes, or on
// neither.
type Change struct {
	// Rule is a stable id, such as "field-added".
	Rule string
	// Widening says that agents can learn or change something that they could not before.
	Widening bool
	// Breaking says that a client loses something that it could rely on.
	Breaking bool
	// Resource is the resource's ID. Field is the wire name of a field or an
	// include, the tool of a write, or empty. Option is the declaration option that governs the change.
	Resource, Field, Option string
	// Message is one sentence. It may quote text from the declarations.
	Message string
}

type axes uint8

const (
	neutral  axes = 0
	widening axes = 1
	breaking axes = 2
	both          = widening | breaking
)

// Diff returns the changes from before to after, in after's order, with removals
// last. Reordering resources, fields or lists is no change.
func Diff(before, after *Surface) []Change {
	var changes []Change
	match(before.Resources, after.Resources, func(r *Resource) string { return r.ID }, func(id string, old, now *Resource) {
		d := differ{changes: &changes, resource: id}
		switch {
		case old == nil:
			d.add("resource-added", widening, "", "%s is a new resource, with the tools %s and the fields %s", id, quote(now.Tools), quote(fieldNames(now.Fields)))
			d.table(&Resource{}, now)
			d.newWrites(now)
		case now == nil:
			d.add("resource-removed", breaking, "", "%s is gone, with the tools %s", id, quote(old.Tools))
		default:
			d.identity(old, now)
			d.access(old, now)
			d.table(old, now)
			d.behaviour(old, now)
			d.members(old, now)
			d.required(old, now)
			d.writes(old, now)
		}
	})
	if before.SQLTools != nil && after.SQLTools != nil && !slices.Equal(before.SQLTools, after.SQLTools) {
		differ{changes: &changes}.add("sql-tools-renamed", breaking, "",
			"the SQL tools are now %s, not %s", quote(after.SQLTools), quote(before.SQLTools))
	}
	return changes
}

// match pairs items by name. One of a pair is nil if only the other side has it.
func match[T any](before, after []T, name func(*T) string, visit func(name string, old, now *T)) {
	unmatched := map[string]*T{}
	for i := range before {
		unmatched[name(&before[i])] = &before[i]
	}
	for i := range after {
		n := name(&after[i])
		visit(n, unmatched[n], &after[i])
		delete(unmatched, n)
	}
	for i := range before {
		if n := name(&before[i]); unmatched[n] != nil {
			visit(n, &before[i], nil)
		}
	}
}

// A differ records the changes to one resource, or to one of its members.
type differ struct {
	changes         *[]Change
	resource, field string
}

func (d differ) add(rule string, on axes, option, format string, args ...any) {
	*d.changes = append(*d.changes, Change{
		Rule: rule, Widening: on&widening != 0, Breaking: on&breaking != 0,
		Resource: d.resource, Field: d.field, Option: option, Message: fmt.Sprintf(format, args...),
	})
}

// each adds a change for each of the names. Its format is given the member that d is at,
// or else the resource, and then the name.
func (d differ) each(names []string, rule string, on axes, option, format string) {
	for _, name := range names {
		d.add(rule, on, option, format, cmp.Or(d.field, d.resource), name)
	}
}

func (d differ) identity(old, now *Resource) {
	if old.Model != now.Model {
		d.add("model-changed", widening, "", "%s now reads the model %s, not %s", d.resource, now.Model, old.Model)
	}
	if old.Policy != now.Policy {
		d.add("policy-changed", widening, "", "%s is now decided by the policy method %s, not %s", d.resource, now.Policy, old.Policy)
	}
	if old.Description != now.Description {
		d.add("description-changed", neutral, "description", "%s is now described as %q", d.resource, now.Description)
	}
	if old.Successor != now.Successor || old.Removal != now.Removal {
		d.add("deprecation-changed", neutral, "successor", "%s now has the successor %q and the removal date %q", d.resource, now.Successor, now.Removal)
	}
}

func (d differ) access(old, now *Resource) {
	d.each(without(now.Tools, slices.Concat(old.Tools, writeNames(now.Writes))), "tool-added", widening, "abilities",
		"%s has the new tool %q")
	d.each(without(old.Tools, slices.Concat(now.Tools, writeNames(old.Writes))), "tool-removed", breaking, "abilities",
		"%s no longer has the tool %q")
	d.each(without(old.Requires, now.Requires), "requires-removed", widening, "requires",
		"%s no longer requires the permission %q")
	d.each(without(now.Requires, old.Requires), "requires-added", breaking, "requires",
		"%s now requires the permission %q")
	d.each(without(now.Unmasked, old.Unmasked), "unmasked-added", widening, "unmasked",
		"queries now see the stored %s.%s, whatever a hook does to it")
	d.each(without(old.Unmasked, now.Unmasked), "unmasked-removed", neutral, "unmasked",
		"%s.%s is no longer declared unmasked")
	d.each(without(now.HookKeeps, old.HookKeeps), "hook-kept", widening, "hook",
		"an update of %s now stores what a hook assigns to %s")
	d.each(without(old.HookKeeps, now.HookKeeps), "hook-dropped", neutral, "hook",
		"an update of %s no longer stores what a hook assigns to %s")
	if now.MaxResults > old.MaxResults {
		d.add("ceiling-raised", widening, "maxResults", "%s now returns up to %d rows, not %d", d.resource, now.MaxResults, old.MaxResults)
	} else if now.MaxResults < old.MaxResults {
		d.add("ceiling-lowered", breaking, "maxResults", "%s now returns up to %d rows, not %d", d.resource, now.MaxResults, old.MaxResults)
	}
	looser := slices.Index(offer.DeniedModes, now.Denied) - slices.Index(offer.DeniedModes, old.Denied)
	if looser > 0 {
		d.add("denied-loosened", widening, "denied", "%s now counts refused records in more queries: denied=%s, not %s", d.resource, now.Denied, old.Denied)
	} else if looser < 0 {
		d.add("denied-tightened", breaking, "denied", "%s now counts refused records in fewer queries: denied=%s, not %s", d.resource, now.Denied, old.Denied)
	}
}

func (d differ) table(old, now *Resource) {
	switch {
	case old.Table == now.Table:
	case old.Table == "":
		d.add("sql-added", widening, "abilities", "%s is now the SQL table %q, so agents can filter, join and compute over all its fields",
			d.resource, now.Table)
	case now.Table == "":
		d.add("sql-removed", breaking, "abilities", "%s is no longer the SQL table %q", d.resource, old.Table)
	default:
		d.add("sql-table-renamed", breaking, "plural", "%s is now the SQL table %q, not %q", d.resource, now.Table, old.Table)
	}
}

func (d differ) behaviour(old, now *Resource) {
	// A key that comes or goes shows as its get tool doing so.
	if len(old.Key) > 0 && len(now.Key) > 0 && !slices.Equal(old.Key, now.Key) {
		d.add("key-changed", both, "key", "%s is now looked up by %s, not %s", d.resource, quote(now.Key), quote(old.Key))
	} else if !slices.Equal(old.Key, now.Key) {
		d.add("key-changed", neutral, "key", "the key of %s is now %s, not %s", d.resource, quote(now.Key), quote(old.Key))
	}
	// The denied count tells where refused records fall in the default order.
	if on := breaking; !slices.Equal(old.Order, now.Order) {
		if now.Denied != resource.DeniedNever && len(now.Order) > 0 {
			on = both
		}
		d.add("order-changed", on, "order", "the default order of %s is now %s, not %s", d.resource, orderText(now.Order), orderText(old.Order))
	}
	switch {
	case old.Search == resource.SearchFullText && now.Search == resource.SearchLike:
		d.add("search-mode-changed", widening, "search", "a search of %s now matches parts of words", d.resource)
	case old.Search == resource.SearchLike && now.Search == resource.SearchFullText:
		d.add("search-mode-changed", breaking, "search", "a search of %s now matches whole words only", d.resource)
	}
}

func (d differ) members(old, now *Resource) {
	match(old.Fields, now.Fields, func(f *Field) string { return f.Name }, func(name string, old, now *Field) {
		d.field = name
		d.diffField(old, now)
	})
	match(old.Includes, now.Includes, func(inc *Include) string { return inc.Name }, func(name string, old, now *Include) {
		switch d.field = name; {
		case old == nil && now.On != "":
			d.add("include-added", widening, "include", "%s can now include %q, through %s %s", d.resource, name, now.Target, now.source())
		case old == nil:
			d.add("include-added", widening, "include", "%s can now include %q, through %s", d.resource, name, now.Target)
		case now == nil:
			d.add("include-removed", breaking, "include", "%s can no longer include %q", d.resource, name)
		case *old != *now:
			option := "include"
			if now.On != "" {
				option = "relation"
			}
			d.add("include-changed", both, option, "the include %q of %s is now %s, not %s", name, d.resource, now.text(), old.text())
		}
	})
}

func (inc *Include) text() string {
	count := "one"
	if inc.Many {
		count = "many"
	}
	return fmt.Sprintf("%s %s from %s", count, inc.Target, inc.source())
}

func orderText(order []string) string {
	if len(order) == 0 {
		return "its key's"
	}
	return quote(order)
}

func fieldNames(fields []Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(s string) bool { return slices.Contains(others, s) })
}

func quote(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	quoted := make([]string, len(items))
	for i, s := range items {
		quoted[i] = fmt.Sprintf("%q", s)
	}
	return strings.Join(quoted, ", ")
}
