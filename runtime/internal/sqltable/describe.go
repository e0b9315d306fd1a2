package sqltable

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// reserved has the words that SQLite does not take for a name.
var reserved = strings.Fields(`add all alter and as autoincrement between case cast check collate commit constraint
	create cross current_date current_time current_timestamp default deferrable delete distinct drop else escape except
	exists foreign from full group having in index indexed inner insert intersect into is isnull join left limit natural
	not nothing notnull null on or order outer primary raise references returning right select set table then to
	transaction union unique update using values when where`)

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Quote returns a name as a query must write it.
func Quote(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

var typeNames = [...]string{
	Text: "TEXT", Integer: "INTEGER", Real: "REAL", Boolean: "BOOLEAN", Time: "DATETIME", Date: "DATE", Labelled: "TEXT",
}

// Describe returns the table as a CREATE TABLE statement, for an agent to read.
func (t *Table) Describe() string {
	var b strings.Builder
	b.WriteString(comment("", t.Description))
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, "CREATE TABLE %s (\n", Quote(t.Name))
	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Withheld })
	for i, c := range columns {
		fmt.Fprintf(&b, "  %s %s", Quote(c.Name), typeNames[c.Type])
		if len(t.Key) == 1 && t.Key[0] == c.Name {
			b.WriteString(" PRIMARY KEY")
		} else if !c.Nullable {
			b.WriteString(" NOT NULL")
		}
		if i < len(columns)-1 || len(t.Key) > 1 {
			b.WriteString(",")
		}
		b.WriteString(comment(" ", c.Description+" "+c.describeLabels()) + "\n")
	}
	if len(t.Key) > 1 {
		fmt.Fprintf(&b, "  PRIMARY KEY (%s)\n", List(t.Key))
	}
	b.WriteString(");\n")
	for _, join := range t.Joins {
		fmt.Fprintf(&b, "-- Join: %s\n", join)
	}
	return b.String()
}

// comment returns the text as one line, or nothing if there is none.
func comment(before, text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	return before + "-- " + text
}

func (c *Column) describeLabels() string {
	switch {
	case c.Labels == nil:
		return ""
	case c.Type == Labelled:
		return "In ascending order: " + c.ListLabels()
	}
	return "Values: " + c.ListLabels()
}

// ListLabels returns an enum's values as literals.
func (c *Column) ListLabels() string {
	literals := make([]string, len(c.Labels))
	for i, l := range c.Labels {
		literals[i] = "'" + strings.ReplaceAll(l.Text, "'", "''") + "'"
	}
	return strings.Join(literals, ", ")
}

// List returns the names as a query must write them, with commas.
func List(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// ColumnNames returns the names of the columns that the caller may read, and that match.
func (t *Table) ColumnNames(match func(*Column) bool) (names []string) {
	for i := range t.Columns {
		if c := &t.Columns[i]; !c.Withheld && match(c) {
			names = append(names, c.Name)
		}
	}
	return names
}

// Narrowing returns the advice for a query that needs too many of the table's rows.
func (t *Table) Narrowing() string {
	advice := "no condition narrows " + t.Name
	if names := t.ColumnNames(func(c *Column) bool { return c.ByValue || c.ByRange }); names != nil {
		advice = fmt.Sprintf("narrow %s in WHERE by comparing one of these columns itself, not a function of it: %s",
			t.Name, List(names))
	}
	if t.Advice != "" {
		advice += "; " + t.Advice
	}
	return advice
}

// TooManyRows returns the error for a query that needs more rows than it may load.
func TooManyRows(most int, t *Table) core.ArgumentError {
	return core.ArgumentError(fmt.Sprintf("the query needs more than the %d rows that one call may load; %s", most, t.Narrowing()))
}

// NoSuchTable returns the error for a name that is not among the caller's tables.
func NoSuchTable(name string, names []string) core.ArgumentError {
	return core.ArgumentError("no such table: " + name + DidYouMean(name, names) + " The tables are: " + List(names))
}

// DidYouMean ends a sentence about an unknown name, with the nearest of names if any is near.
func DidYouMean(name string, names []string) string {
	if closest := suggest.Closest(name, names); closest != "" {
		return "; did you mean " + Quote(closest) + "?"
	}
	return "."
}
