package dialect

import (
	"fmt"
	"regexp"
	"slices"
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
	pieces, end := strings.SplitAfter(term.SQL, "?"), 0
	for i, arg := range term.Vars {
		end += len(pieces[i])
		loose := looseAfter(term.SQL[:end-1], columns)
		if list, isList := arg.([]any); isList {
			items := slices.Clone(list)
			for j, item := range list {
				if text, isText := loose.asText(item); isText {
					items[j], differs = clause.Expr{SQL: place, Vars: []any{text}}, true
				}
			}
			arg = items
		} else if text, isText := loose.asText(arg); isText {
			arg, pieces[i], differs = text, strings.TrimSuffix(pieces[i], "?")+place, true
		}
		exact.Vars = append(exact.Vars, arg)
	}
	exact.SQL = strings.Join(pieces, "")
	return exact, differs && !namesCollation.MatchString(term.SQL)
}

// A looseness says which arguments would be compared loosely at one place in a condition.
type looseness struct{ text, zero, numbers bool }

// compared matches the end of SQL that compares a column or the text at a JSON path. It has that
// name and the operator.
const compared = "(`[^`]+`|" + `"\w+"|\w+|->>\s*(?:'[^']*'|"[^"]*"))` +
	`\s*([<>!=]+|(?:\sNOT)?\sIN\b)(?:[\s(]*|\s*\([^()]*,\s*)$`

var (
	namesCollation = regexp.MustCompile(`(?i)\sCOLLATE\s`)
	takesFormat    = regexp.MustCompile(`(?i)(_FORMAT|FROM_UNIXTIME)\s*\(([^()]|\([^()]*\))*,\s*$`)
	comparesName   = regexp.MustCompile(`(?i)` + compared)
	comparesAlone  = regexp.MustCompile(`(?i)(^|\(|\b(AND|OR|NOT)\s)\s*([^\s().]+\.)?` + compared)
)

// looseAfter judges an argument by the SQL before it. Text is loose, unless it is a format or meets
// one of the table's own numbers or times. So is a number that one of the table's text columns must
// equal, since 5 would equal "5x", and 0 for any other name, since that would equal nearly any text.
func looseAfter(before string, columns map[string]Stored) looseness {
	found := comparesName.FindStringSubmatch(before)
	if found == nil {
		return looseness{text: !takesFormat.MatchString(before)}
	}
	c, known := columns[strings.ToLower(strings.Trim(found[1], "`\""))]
	if known && c.Charset == "" && !containsAny(c.Type, "BINARY", "BLOB", "JSON") &&
		comparesAlone.MatchString(before) && !strings.Contains(strings.ToUpper(before), "SELECT") {
		return looseness{}
	}
	equals := slices.Contains([]string{"=", "<=>", "IN"}, strings.ToUpper(strings.TrimSpace(found[2]))) &&
		c.Type != "ENUM" && c.Type != "SET"
	return looseness{text: true, zero: equals, numbers: equals && c.Charset != ""}
}

// asText returns an argument as text, if it is loose.
func (l looseness) asText(arg any) (string, bool) {
	switch arg := arg.(type) {
	case string:
		return arg, l.text && utf8.ValidString(arg) // or else it is bytes
	case int, int64, uint, uint64:
		digits := fmt.Sprint(arg)
		return digits, l.numbers || l.zero && digits == "0"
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
