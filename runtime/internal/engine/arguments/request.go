package arguments

import (
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Request is a valid call. It names fields and relations by their index in the
// spec.
type Request struct {
	Ability resource.Ability
	// Filter is nil if the call has none. For a get, it is the key.
	Filter *Filter
	// Query has alternatives, each of terms that must all occur.
	Query [][]Term
	// Sort is empty for the default order.
	Sort []SortKey
	// Fields is nil for the whole allowlist.
	Fields  []int
	Include []Include
	Limit   int
	// Cursor is the sealed part of the cursor argument.
	Cursor string

	GroupBy  []FieldRef
	Interval offer.Interval
	Zone     *time.Location
	Metrics  []offer.Metric
	Having   []Having

	// Now is the moment from which the filter's relative times count, and zero if it
	// has none.
	Now time.Time
	// Notes point out what the agent may not have meant. They depend on the
	// arguments alone.
	Notes []string
	// NoteIfEmpty is one more, for a result without rows.
	NoteIfEmpty string
}

// A FieldRef names a field of the resource, or of the target of one of its relations.
type FieldRef struct{ Relation, Field int }

// Own is the Relation of the resource's own fields.
const Own = -1

// An Include is a relation to expand.
type Include struct {
	Relation int
	// Fields is nil for the target's whole allowlist.
	Fields []int
}

// A SortKey is one key of an order. In an aggregate, Index counts through the
// groups and then the metrics.
type SortKey struct {
	Index      int
	Descending bool
}

// A Having keeps the groups whose metric meets a condition.
type Having struct {
	// Metric is an index into the request's Metrics.
	Metric   int
	Operator offer.Operator
	Values   []value.Value
}

// A Filter is a tree of conditions on one record.
type Filter struct {
	Kind FilterKind
	// Terms are the parts of All and Any.
	Terms []*Filter

	// Field is the left side of Compare and CompareFields, and Values or Other the
	// right. Only in, not_in and has take other than one value.
	Field    int
	Operator offer.Operator
	Values   []value.Value
	Other    int

	// Relation leads to the records of Some and None. Target is what those must
	// meet, or nil for any record.
	Relation int
	Target   *Filter
}

// A FilterKind says what a node of a filter tests.
type FilterKind uint8

// The kinds of node.
const (
	// All holds if every term does.
	All FilterKind = iota
	// Any holds if a term does, and so never if it has none.
	Any
	// Compare holds a field against values.
	Compare
	// CompareFields holds a field against another of the same record.
	CompareFields
	// Some holds if a visible related record meets the target filter.
	Some
	// None holds if none does.
	None
)

// Equality reports whether the node is an eq or an in.
func (f *Filter) Equality() bool {
	return f.Kind == Compare && (f.Operator == offer.Eq || f.Operator == offer.In)
}

// Related reports whether the node goes through a relation.
func (f *Filter) Related() bool { return f.Kind == Some || f.Kind == None }

// Nodes yields the filter and all that is below it, without entering relations.
// The filter may be nil.
func (f *Filter) Nodes(yield func(*Filter) bool) {
	f.Contains(func(node *Filter) bool { return !yield(node) })
}

// Contains reports whether one of the filter's [Filter.Nodes] matches.
func (f *Filter) Contains(match func(*Filter) bool) bool {
	return f != nil && (match(f) || slices.ContainsFunc(f.Terms, func(term *Filter) bool { return term.Contains(match) }))
}

// Requires returns nodes that match, such that every record which meets the filter meets
// one of them. It returns nil if a record can meet the filter without any.
func (f *Filter) Requires(match func(*Filter) bool) (nodes []*Filter) {
	if f == nil {
		return nil
	} else if match(f) {
		return []*Filter{f}
	}
	for _, term := range f.Terms {
		required := term.Requires(match)
		if required == nil && f.Kind == Any {
			return nil
		}
		nodes = append(nodes, required...)
	}
	return nodes
}

// Elements returns the elements of a list field that the filter asks for, or nil if a
// record can meet it with any. Only those make groups.
func (f *Filter) Elements(field int) (elements []value.Value) {
	for _, node := range f.Requires(func(node *Filter) bool { return node.Operator == offer.Has && node.Field == field }) {
		elements = append(elements, node.Values...)
	}
	return elements
}

// Impossible reports whether the filter plainly matches no record.
func (f *Filter) Impossible() bool {
	if f == nil {
		return false
	}
	switch f.Kind {
	case All:
		return slices.ContainsFunc(f.Terms, (*Filter).Impossible)
	case Any:
		return !slices.ContainsFunc(f.Terms, func(term *Filter) bool { return !term.Impossible() })
	}
	return f.Kind == Compare && f.Operator != offer.NotIn && len(f.Values) == 0
}

// Uses returns every field that the request reads or compares by name, with repeats.
func (r *Request) Uses() []FieldRef {
	uses := slices.Clone(r.GroupBy)
	add := func(relation int, fields ...int) {
		for _, i := range fields {
			uses = append(uses, FieldRef{relation, i})
		}
	}
	add(Own, r.Fields...)
	add(Own, r.Filter.Fields()...)
	for node := range r.Filter.Nodes {
		add(node.Relation, node.Target.Fields()...)
	}
	for _, inc := range r.Include {
		add(inc.Relation, inc.Fields...)
	}
	for _, m := range r.Metrics {
		if m.Function != offer.Count {
			add(Own, m.Field)
		}
	}
	if r.Ability != resource.Aggregate {
		for _, k := range r.Sort {
			add(Own, k.Index)
		}
	}
	return uses
}

// Fields returns the record's own fields that the filter compares, with repeats.
func (f *Filter) Fields() (fields []int) {
	for node := range f.Nodes {
		switch node.Kind {
		case Compare:
			fields = append(fields, node.Field)
		case CompareFields:
			fields = append(fields, node.Field, node.Other)
		}
	}
	return fields
}

// Follows returns the relations that the filter and the groups go through, with repeats.
func (r *Request) Follows() (relations []int) {
	for node := range r.Filter.Nodes {
		if node.Related() {
			relations = append(relations, node.Relation)
		}
	}
	for _, ref := range r.GroupBy {
		if ref.Relation != Own {
			relations = append(relations, ref.Relation)
		}
	}
	return relations
}

// Relations returns those that the request follows or includes, with repeats.
func (r *Request) Relations() []int {
	relations := r.Follows()
	for _, inc := range r.Include {
		relations = append(relations, inc.Relation)
	}
	return relations
}
