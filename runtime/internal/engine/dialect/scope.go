package dialect

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/sqltext"
)

// Scope writes one of a grant's conditions on a table with these columns.
//
// A database that compares loosely takes "Alice " for "alice". There the condition must hold
// both as it is written, which an index serves, and with arguments that compare exactly.
// So it never admits more than it would have, even where it negates a comparison.
func (d Dialect) Scope(s *SQL, term clause.Expr, columns map[string]Stored) error {
	if err := d.condition(s, term); err != nil || !d.Traits().loose {
		return err
	}
	if exact, differs := d.exactly(term, columns); differs {
		return d.condition(s.And(), exact)
	}
	return nil
}

// condition writes a term in brackets.
//
// GORM writes an empty list as NULL, which makes IN and NOT IN match nothing. Inside a
// NOT EXISTS, matching nothing admits the record. So such a condition must also hold
// with the list truly empty.
func (d Dialect) condition(s *SQL, term clause.Expr) error {
	s.Bind("("+Var+")", term)
	sql, vars, err := sqltext.EmptyLists(term.SQL, term.Vars, d.Traits().inNothing, d.Traits().notInNothing)
	if len(vars) < len(term.Vars) {
		s.And().Bind("("+Var+")", clause.Expr{SQL: sql, Vars: vars})
	}
	return err
}

// exactly returns the term with arguments that equal only the very same text. A term that
// names a collation has said how it compares.
func (d Dialect) exactly(term clause.Expr, columns map[string]Stored) (exact clause.Expr, differs bool) {
	place := d.product(ConnectionOf(columns).Version).exactText
	pieces := strings.SplitAfter(term.SQL, "?")
	for i, arg := range term.Vars {
		before := strings.TrimSuffix(pieces[i], "?")
		if list, isList := arg.([]any); isList {
			items := make([]any, len(list))
			for j, item := range list {
				items[j] = item
				if text, isText := asText(item, before, columns); isText {
					items[j], differs = clause.Expr{SQL: place, Vars: []any{text}}, true
				}
			}
			arg = items
		} else if text, isText := asText(arg, before, columns); isText {
			arg, pieces[i], differs = text, before+place, true
		}
		exact.Vars = append(exact.Vars, arg)
	}
	exact.SQL = strings.Join(pieces, "")
	return exact, differs && !namesCollation.MatchString(term.SQL)
}

var (
	namesCollation = regexp.MustCompile(`(?i)\sCOLLATE\s`)
	equalsColumn   = regexp.MustCompile("(?i)(\\w+)[`\"]?\\s*(=|<=>|\\sIN[\\s(]*)\\s*$")
)

// asText returns an argument as text, if it is compared as such. That includes a number which
// one of the table's text columns must equal, since 5 would equal "5x". It includes 0 for a column
// of any table, since that would equal nearly any text.
func asText(arg any, before string, columns map[string]Stored) (string, bool) {
	switch arg := arg.(type) {
	case string:
		return arg, utf8.ValidString(arg) // or else it is bytes
	case int, int64, uint, uint64:
		if name := equalsColumn.FindStringSubmatch(before); name != nil {
			c, digits := columns[strings.ToLower(name[1])], fmt.Sprint(arg)
			return digits, (c.Charset != "" || digits == "0") && c.Type != "ENUM" && c.Type != "SET"
		}
	}
	return "", false
}

// ConnectionOf returns the settings under which a table's columns were described.
func ConnectionOf(columns map[string]Stored) Connection {
	for _, c := range columns {
		return c.Connection
	}
	return Connection{}
}
