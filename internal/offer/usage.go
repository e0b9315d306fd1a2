package offer

import (
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/resource"
)

// An Interval is the length of an aggregate's time buckets.
type Interval string

// The intervals. A week starts on Monday.
const (
	Day   Interval = "day"
	Week  Interval = "week"
	Month Interval = "month"
)

// A Function is what a metric computes.
type Function string

// The functions.
const (
	Count Function = "count"
	Sum   Function = "sum"
	Avg   Function = "avg"
	Min   Function = "min"
	Max   Function = "max"
	// Median and the percentiles interpolate between the two nearest values.
	Median Function = "median"
	P90    Function = "p90"
	P95    Function = "p95"
	P99    Function = "p99"
	// Distinct counts the different values of a field, without null.
	Distinct Function = "distinct"
)

// A Metric is one figure that an aggregate tool offers.
type Metric struct {
	// Name is the wire name, such as "count" or "sum_minutes".
	Name     string
	Function Function
	// Field is the index of the measured field. A count has none.
	Field int
}

// Metrics returns the metrics that the aggregate tool offers, count first.
func Metrics(s *resource.Spec) []Metric {
	metrics := []Metric{{Name: string(Count), Function: Count}}
	for i := range s.Fields {
		f := &s.Fields[i]
		offer := func(offered bool, functions ...Function) {
			for _, fn := range functions {
				if offered {
					metrics = append(metrics, Metric{Name: string(fn) + "_" + f.Name, Function: fn, Field: i})
				}
			}
		}
		listed := s.Can(resource.Aggregate) && Lists(s)
		offer(Measurable(s, f), Sum, Avg, Min, Max)
		offer(listed && Measurable(s, f), Median, P90, P95, P99)
		offer(listed && f.IsTime() && Plain(f), Min, Max)
		offer(listed && f.Filterable && !f.List, Distinct)
	}
	return metrics
}

// Lists reports whether the resource has a list or a search tool. Only such a
// resource takes the arguments whose answers could be worked out from its rows:
// or, relations, comparisons of two fields, having, and the further metrics.
func Lists(s *resource.Spec) bool { return s.Can(resource.List) || s.Can(resource.Search) }

// Follows reports whether filters and groups may go through the relation.
func Follows(s *resource.Spec, inc resource.Include, target *resource.Spec) bool {
	return Lists(s) && (!inc.Many || Lists(target))
}

// Label returns what agents see of an enum's value.
func Label(c resource.Choice) string { return cmp.Or(c.Label, c.Stored) }

// Derived reports whether the field has SQL, JSON or Method for its source.
func Derived(f *resource.Field) bool { return f.SQL != "" || f.JSON != "" || f.Method != "" }

// Plain reports whether the field is one value that the database holds as it prints.
func Plain(f *resource.Field) bool { return !f.List && f.Method == "" && printsAsHeld(f) }

// printsAsHeld reports whether no serializer or marshaller stands between the field's
// values and what it prints.
func printsAsHeld(f *resource.Field) bool {
	return !f.Encoded && f.Kind != resource.Custom && f.Kind != resource.Opaque
}

// FieldNames returns the wire names of the fields that match.
func FieldNames(s *resource.Spec, match func(*resource.Field) bool) []string {
	var names []string
	for i := range s.Fields {
		if match(&s.Fields[i]) {
			names = append(names, s.Fields[i].Name)
		}
	}
	return names
}

// Arguments returns the names of the arguments that the ability's tool takes.
// One that the resource has no use for is left out.
func Arguments(s *resource.Spec, a resource.Ability) []string {
	if Writes(a) {
		return writeArguments(s, a)
	}
	var names []string
	offer := func(offered bool, name ...string) {
		if offered {
			names = append(names, name...)
		}
	}
	some := func(match func(*resource.Field) bool) bool { return FieldNames(s, match) != nil }
	if a == resource.Get {
		names = slices.Clone(s.Key)
		offer(len(s.Includes) > 0, "include")
		return names
	}
	related := Lists(s) && len(s.Includes) > 0
	timed := related || some(func(f *resource.Field) bool { return f.Filterable && f.IsTime() })
	offer(a == resource.Search || a == resource.Aggregate && searchable(s), "query")
	offer(related || some(func(f *resource.Field) bool { return len(Operators(s, f)) > 0 }), "filter")
	if a == resource.Aggregate {
		grouped := related || GroupableNames(s) != nil
		offer(grouped, "group_by")
		offer(timed, "interval", "time_zone")
		offer(true, "metrics")
		offer(grouped && Lists(s), "having")
		offer(true, "sort", "limit")
		offer(grouped && Lists(s), "cursor")
		return names
	}
	offer(timed, "time_zone")
	offer(some(func(f *resource.Field) bool { return f.Sortable }), "sort")
	offer(true, "fields")
	offer(len(s.Includes) > 0, "include")
	return append(names, "limit", "cursor")
}

// Orders reports whether the operator is one of gt, gte, lt and lte.
func (o Operator) Orders() bool { return o == Gt || o == Gte || o == Lt || o == Lte }
