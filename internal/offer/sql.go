package offer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// TableName returns the name by which SQL knows the resource: its plural, with its version
// prefix. It is empty without the ability [resource.SQL].
func TableName(s *resource.Spec) string {
	if !s.Can(resource.SQL) {
		return ""
	}
	return prefix(s) + s.Plural
}

// TableDescription returns what an agent is told of the resource's table.
func TableDescription(s *resource.Spec) string {
	return deprecationNote(s, resource.SQL, nil) + s.Description
}

// SQLToolNames returns the names of the two tools that a package's tables share. The
// prefix is its config's sqlPrefix, and may be empty.
func SQLToolNames(prefix string) (describe, query string) {
	if prefix != "" {
		prefix += "_"
	}
	return prefix + "describe_tables", prefix + "query_sql"
}

// CommonRequires returns the permissions that every one of the resources requires.
func CommonRequires(specs []*resource.Spec) []string {
	return slices.DeleteFunc(slices.Clone(specs[0].Requires), func(p string) bool {
		return slices.ContainsFunc(specs, func(s *resource.Spec) bool { return !slices.Contains(s.Requires, p) })
	})
}

const sqlDialect = "Each table holds only what you may see, so a missing row proves nothing. " +
	"Times are UTC text like '2026-12-01 09:30:00', and dates like '2026-12-01'. " +
	"date(), datetime() and strftime() also take '-2 weeks', 'start of week' (Monday), 'start of quarter' " +
	"and a zone such as 'Europe/Paris'; '-1 month' from 31 March is February's last day. " +
	"7/2 is 3, so write 1.0*a/b. Decimals are floats: round() products before comparing. Booleans are 0 or 1. " +
	"LIKE ignores case, = does not. " +
	"Also: median(x), percentile_cont(x, 0.9), stddev_samp(x), unaccent(s), and edit_distance(a, b) for misspelt names."

// DefineSQL returns the definitions of the two SQL tools, for one table or more.
func DefineSQL(prefix string, tables []*resource.Spec) (describe, query Definition, err error) {
	describeName, queryName := SQLToolNames(prefix)
	input, output := closedObject(), object()
	property(input, "tables", array(&schema{Type: "string"}, "Default all."))
	property(output, "schema", &schema{Type: "string"})
	property(output, "note", &schema{Type: "string"})
	output.Required = []string{"schema"}
	describe, describeErr := define(describeName,
		"Get the columns, enum values and joins of the tables that "+queryName+" reads, as CREATE TABLE text.", input, output)

	description := fmt.Sprintf("Run one SQLite SELECT, for a question that no other tool answers in one call: "+
		"ratios, the top N of each group, one period against another, joins, recursion. Call %s first for the columns%s. %s", describeName, listTables(tables), sqlDialect)
	query, err = define(queryName, description, queryInput(tables), listOf(object()))
	return describe, query, errors.Join(describeErr, err)
}

// listTables names the tables that every caller of the tool may know of, and their ceilings.
func listTables(tables []*resource.Spec) string {
	const most = 60
	var names []string
	var ceilings []int
	common := CommonRequires(tables)
	for _, s := range tables {
		if !slices.ContainsFunc(s.Requires, func(permission string) bool { return !slices.Contains(common, permission) }) {
			names, ceilings = append(names, TableName(s)), append(ceilings, s.MaxResults)
		}
	}
	if len(names) == 0 {
		return ""
	}
	list := " of " + strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most || len(names) < len(tables) {
		list += ", and any other tables of yours"
	}
	if least, greatest := slices.Min(ceilings), slices.Max(ceilings); least < greatest {
		return fmt.Sprintf("%s. A result has at most %d to %d rows, by table", list, least, greatest)
	}
	return fmt.Sprintf("%s. A result has at most %d rows", list, ceilings[0])
}

func queryInput(tables []*resource.Spec) *schema {
	input := closedObject()
	property(input, "sql", &schema{Type: "string"})
	input.Required = []string{"sql"}
	if slices.ContainsFunc(tables, func(s *resource.Spec) bool { return s.Can(resource.Aggregate) }) {
		property(input, "totals", &schema{Type: "object", Description: "Only if a table is too large to load: " +
			`{"t": {"table": …, "group_by": […], "metrics": […]}} makes the result of its aggregate tool a table t.`})
	}
	return input
}
