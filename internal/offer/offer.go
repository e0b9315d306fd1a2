// Package offer works out what follows from a [resource.Spec]: whether it is valid, its tools'
// names, descriptions and schemas, and the arguments, operators and metrics that they take.
// The generator and the runtime both ask it, so they cannot disagree.
package offer

import "github.com/agentkit/agentkit/resource"

type (
	Operator   = resource.Operator
	Interval   = resource.Interval
	Function   = resource.Function
	Metric     = resource.Metric
	Problem    = resource.Problem
	Definition = resource.Definition
)

const (
	Eq                = resource.Eq
	Ne                = resource.Ne
	In                = resource.In
	NotIn             = resource.NotIn
	Gt                = resource.Gt
	Gte               = resource.Gte
	Lt                = resource.Lt
	Lte               = resource.Lte
	IsNull            = resource.IsNull
	Has               = resource.Has
	Day               = resource.Day
	Week              = resource.Week
	Month             = resource.Month
	Count             = resource.Count
	Sum               = resource.Sum
	Avg               = resource.Avg
	Min               = resource.Min
	Max               = resource.Max
	Median            = resource.Median
	P90               = resource.P90
	P95               = resource.P95
	P99               = resource.P99
	Distinct          = resource.Distinct
	MostLinks         = resource.MostLinks
	MaxSortKeys       = resource.MaxSortKeys
	DefaultMaxResults = resource.DefaultMaxResults
)

func Check(s *resource.Spec) []Problem { return s.Check() }

func Define(s *resource.Spec, a resource.Ability, related map[string]*resource.Spec) (Definition, error) {
	return s.Define(a, related)
}

func AllAbilities(s *resource.Spec) []resource.Ability { return s.AllAbilities() }

func ToolName(s *resource.Spec, a resource.Ability) string { return s.ToolName(a) }

func Operators(s *resource.Spec, f *resource.Field) []Operator { return s.Operators(f) }

func Measurable(s *resource.Spec, f *resource.Field) bool { return s.Measurable(f) }

func Groupable(s *resource.Spec, f *resource.Field) bool { return s.Groupable(f) }

func OperatorsOfType(f *resource.Field) []Operator { return f.Operators() }

func TableName(s *resource.Spec) string { return s.Table() }

func TableDescription(s *resource.Spec) string { return s.TableDescription() }

func SQLToolNames(prefix string) (describe, query string) { return resource.SQLToolNames(prefix) }

func CommonRequires(specs []*resource.Spec) []string { return resource.CommonRequires(specs) }

func DefineSQL(prefix string, tables []*resource.Spec) (describe, query Definition, err error) {
	return resource.DefineSQL(prefix, tables)
}

func Metrics(s *resource.Spec) []Metric { return s.Metrics() }

func Lists(s *resource.Spec) bool { return s.Lists() }

func Follows(s *resource.Spec, inc resource.Include, target *resource.Spec) bool {
	return s.Follows(inc, target)
}

func Plain(f *resource.Field) bool { return f.Plain() }

func FieldNames(s *resource.Spec, match func(*resource.Field) bool) []string { return s.Names(match) }

func Arguments(s *resource.Spec, a resource.Ability) []string { return s.Arguments(a) }

func Settable(s *resource.Spec, a resource.Ability) []string { return s.Settable(a) }

func Clearable(s *resource.Spec, a resource.Ability) []string { return s.Clearable(a) }

func Children(s *resource.Spec, a resource.Ability) []int { return s.Children(a) }

func Links(s *resource.Spec, a resource.Ability) []int { return s.Links(a) }

func IncludeNames(s *resource.Spec, includes []int) (names []string) { return s.IncludeNames(includes) }

func SettableInChild(inc resource.Include, target *resource.Spec) []string {
	return inc.Settable(target)
}

func MostRecords(s *resource.Spec, a resource.Ability) int { return s.MostRecords(a) }

func Expectable(s *resource.Spec, f *resource.Field) bool { return s.Expectable(f) }
