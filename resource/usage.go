package resource

import "slices"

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
func (s *Spec) Metrics() []Metric {
	metrics := []Metric{{Name: string(Count), Function: Count}}
	for i := range s.Fields {
		if f := &s.Fields[i]; s.Measurable(f) {
			for _, fn := range []Function{Sum, Avg, Min, Max} {
				metrics = append(metrics, Metric{Name: string(fn) + "_" + f.Name, Function: fn, Field: i})
			}
		}
	}
	return metrics
}

// Names returns the wire names of the fields that match.
func (s *Spec) Names(match func(*Field) bool) []string {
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
func (s *Spec) Arguments(a Ability) []string {
	var names []string
	offer := func(offered bool, name ...string) {
		if offered {
			names = append(names, name...)
		}
	}
	some := func(match func(*Field) bool) bool { return s.Names(match) != nil }
	if a == Get {
		names = slices.Clone(s.Key)
		offer(len(s.Includes) > 0, "include")
		return names
	}
	offer(a == Search || a == Aggregate && s.searchable(), "query")
	offer(some(func(f *Field) bool { return len(s.Operators(f)) > 0 }), "filter")
	if a == Aggregate {
		offer(some(s.Groupable), "group_by")
		offer(some(func(f *Field) bool { return s.Groupable(f) && f.IsTime() }), "interval", "time_zone")
		return append(names, "metrics", "sort", "limit")
	}
	offer(some(func(f *Field) bool { return f.Sortable }), "sort")
	offer(true, "fields")
	offer(len(s.Includes) > 0, "include")
	return append(names, "limit", "cursor")
}

// Orders reports whether the operator is one of gt, gte, lt and lte.
func (o Operator) Orders() bool { return o == Gt || o == Gte || o == Lt || o == Lte }
