package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// explain turns one of SQLite's errors into one that says what to write instead, and returns any
// other as it is. It may quote values, since the sandbox holds none that the caller may not see.
func (b *box) explain(err error) error {
	if errors.Is(err, sqlite3.TOOBIG) {
		return refusal("a value grew past %d bytes; use substr(), or join fewer values", b.longest)
	}
	failure, ok := errors.AsType[*sqlite3.Error](err)
	if !ok && !errors.Is(err, sqlite3.MISMATCH) {
		return err
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	message = printable.Clip(message, 300)
	switch what, name, _ := strings.Cut(message, ": "); {
	case what == "no such table":
		return b.noSuchTable(name)
	case what == "no such column":
		return b.noSuchColumn(name)
	case what == "no such function":
		return noSuchFunction(name)
	case what == "ambiguous column name":
		message += "; put its table's name or alias before it"
	case strings.HasPrefix(message, "misuse of"):
		message += "; compute it in a subquery and use it outside, or test an aggregate in HAVING"
	case ok && (name == "syntax error" || what == "unrecognized token"):
		message += b.explainSyntax(failure.SQL())
	}
	return core.ArgumentError(message)
}

func (b *box) noSuchTable(name string) error {
	if slices.ContainsFunc(b.tables, func(t *table) bool { return strings.EqualFold(t.Name, name) }) {
		return core.ArgumentError(name + " has an alias here, or is in another FROM; write the alias before .*")
	}
	b.outside(func() error { return b.Schema.Missing(name) })
	return b.ctx.Err()
}

func (b *box) noSuchColumn(name string) error {
	var all, lists []string
	for _, t := range b.tables {
		names := t.ColumnNames(func(*sqltable.Column) bool { return true })
		all, lists = append(all, names...), append(lists, fmt.Sprintf(" %s has: %s.", t.Name, sqltable.List(names)))
	}
	ending := "."
	switch bare := name[strings.LastIndex(name, ".")+1:]; {
	case strings.HasSuffix(name, "?"): // SQLite has a guess of its own
		ending = ""
	case !slices.Contains(all, bare):
		ending = sqltable.DidYouMean(bare, all)
	}
	return core.ArgumentError("no such column: " + name + ending + strings.Join(lists, ""))
}

// habits has what to write for the words of other databases.
var habits = []struct {
	words  *regexp.Regexp
	advice string
}{
	{word("date_trunc"), "date(t, 'start of month'), or of the day, week, quarter or year"},
	{word("extract|date_part|year|month|day|hour|dayofweek"), "CAST(strftime('%Y', t) AS INTEGER), or %m, %d, %H or %w"},
	{word("interval|date_add|date_sub|dateadd"), "datetime(t, '-7 days')"},
	{word("datediff|timestampdiff|age"), "julianday(a) - julianday(b), which is in days"},
	{word("now|getdate|curdate"), "datetime('now') or date('now')"},
	{word("to_char|date_format"), "strftime('%Y-%m', t)"},
	{word("zone|convert_tz|timezone"), "datetime(t, 'Europe/Paris')"},
	{word("ilike"), "LIKE, which ignores case"},
	{word("greatest|least"), "max(a, b) or min(a, b)"},
	{word("within"), "percentile_cont(x, 0.9) or median(x)"},
	{word("stddev|stdev|variance"), "stddev_samp(x) or var_samp(x)"},
	{word("levenshtein|similarity|editdist3"), "edit_distance(a, b)"},
	{word("array_agg"), "json_group_array(x) or group_concat(x)"},
	{word("unnest|any"), "json_each(list), whose column is value"},
	{word("bool_or|bool_and|every"), "max(x) or min(x)"},
	{word(`qualify|distinct\s+on`), "row_number() OVER (…) in a subquery, and test it outside"},
	{word("show|describe"), "the tool that describes tables"},
	{regexp.MustCompile(`(?i)^(left|right|split_part)$`), "substr(x, 1, n) or substr(x, -n), with instr(x, y) to find a place"},
	{regexp.MustCompile(`(?i)\b(date|timestamp)\s+'`), "the text alone, as in '2026-12-01'"},
	{word("top|fetch"), "LIMIT n"},
	{regexp.MustCompile(`::`), "CAST(x AS REAL) or date(t)"},
}

func word(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(` + alternatives + `)\b`)
}

func habit(text string) string {
	for _, h := range habits {
		if h.words.MatchString(text) {
			return "; this is SQLite, so use " + h.advice
		}
	}
	return ""
}

func noSuchFunction(name string) error {
	advice := habit(name)
	if advice == "" {
		advice = sqltable.DidYouMean(name, functions) + " The functions are: " + strings.Join(functions, " ")
	}
	return core.ArgumentError("no such function: " + name + advice)
}

var (
	firstWord = regexp.MustCompile(`^\w+`)
	// lastWords matches the word before a mistake, and the name of a call that is open there.
	lastWords = regexp.MustCompile(`(?i)(\w+\s*\(\s*)?(WITHIN\s+)?\w*\s*$`)
)

// explainSyntax takes the text from the mistake on.
func (b *box) explainSyntax(rest string) string {
	if rest == "" || !strings.HasSuffix(b.SQL, rest) {
		return ""
	}
	where := fmt.Sprintf(", at %q", printable.Clip(rest, 40))
	before, token := lastWords.FindString(strings.TrimSuffix(b.SQL, rest)), firstWord.FindString(rest)
	if advice := habit(before + " " + token + rest[len(token):min(len(token)+2, len(rest))]); advice != "" {
		return where + advice
	}
	if quoted := sqltable.Quote(token); token != "" && quoted != token {
		return where + "; if that is a name, write " + strings.ToLower(quoted)
	}
	return where
}
