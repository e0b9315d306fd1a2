package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm/clause"
)

// exactly gives text a binary collation that does not pad. A column of any character set converts
// to that, where a cast to bytes would miss the accents of latin1. A term that names a collation
// has said how it compares.
func (mysql) exactly(term clause.Expr, columns map[string]Stored) (exact clause.Expr, differs bool) {
	place := "CONVERT(? USING utf8mb4) COLLATE utf8mb4_0900_bin"
	if isMariaDB(ConnectionOf(columns).Version) {
		place = "CONVERT(? USING utf8mb4) COLLATE utf8mb4_nopad_bin"
	}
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
