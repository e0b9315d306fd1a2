package policy

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Where limits a grant to the records that match sql. Records outside it are
// never loaded or counted, which makes it the boundary of secrecy. Several are
// ANDed, each in brackets. Reach another table with EXISTS (SELECT ...).
//
// Each ? takes one argument: a scalar, a driver.Valuer, or a slice of those. An
// empty slice stands for NULL, so IN and NOT IN both match nothing. Blank SQL, a
// count of ? that differs from the arguments, unbalanced brackets or quotes, a
// comment, a semicolon, a backslash, another style of placeholder, and a nil or
// non-scalar argument all refuse the call without touching the database.
func Where(sql string, args ...any) Option {
	return Option{func(d *Decision) error {
		expr, err := condition(sql, args)
		if err != nil {
			return fmt.Errorf("policy.Where: %w", err)
		}
		d.Scope = append(d.Scope, expr)
		return nil
	}}
}

func condition(sql string, args []any) (clause.Expr, error) {
	if err := checkSQL(sql); err != nil {
		return clause.Expr{}, err
	}
	if n := strings.Count(sql, "?"); n != len(args) {
		return clause.Expr{}, fmt.Errorf("the SQL has %d placeholders for %d arguments", n, len(args))
	}
	vars := make([]any, len(args))
	for i, arg := range args {
		var err error
		if vars[i], err = argument(arg); err != nil {
			return clause.Expr{}, fmt.Errorf("argument %d %w", i+1, err)
		}
		if _, bytes := arg.([]byte); bytes && listOpening.MatchString(strings.Split(sql, "?")[i]) {
			return clause.Expr{}, fmt.Errorf("argument %d is bytes where a list belongs; pass a []int or a [][]byte", i+1)
		}
	}
	if len(args) > 0 && strings.ContainsAny(sql, "\n\t ") && strings.Contains(sql, "(") {
		// GORM brackets a list unless its placeholder directly follows a bracket.
		sql = spacedList.ReplaceAllLiteralString(sql, "(?")
	}
	return clause.Expr{SQL: sql, Vars: vars}, nil
}

var (
	spacedList  = regexp.MustCompile(`\(\s+\?`)
	listOpening = regexp.MustCompile(`(?i)\bIN[\s(]*$`)
)

// checkSQL makes sure that sql, once bracketed, is one expression on every
// database: nothing in it can close our bracket, hide what follows, or take an
// argument that belongs to another term.
func checkSQL(sql string) error {
	if strings.TrimSpace(sql) == "" {
		return errors.New("the SQL is blank")
	}
	var quote byte
	depth := 0
	for i := range len(sql) {
		c, rest := sql[i], sql[i:]
		switch {
		case c == '\\', c == 0:
			return errors.New("the SQL has a backslash or NUL; pass such text as an argument")
		case quote != 0 && c == '?':
			return errors.New("the SQL has a ? in quotes; pass such text as an argument")
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'', c == '"', c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth < 0 {
				return errors.New("the SQL closes a bracket that it did not open")
			}
		case c == ';':
			return errors.New("the SQL has a semicolon")
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "/*"), c == '#' && !strings.HasPrefix(rest, "#>"):
			return errors.New("the SQL has a comment")
		case otherPlaceholder(sql, i):
			return errors.New("the SQL has a numbered or named placeholder; use ?")
		}
	}
	if quote != 0 || depth != 0 {
		return errors.New("the SQL leaves a quote or bracket open")
	}
	return nil
}

// otherPlaceholder reports whether $1, ?1, @name or :name starts at sql[i].
// PostgreSQL's :: and @> are operators.
func otherPlaceholder(sql string, i int) bool {
	next := byte(' ')
	if i+1 < len(sql) {
		next = sql[i+1]
	}
	digit := next >= '0' && next <= '9'
	letter := next == '_' || next|0x20 >= 'a' && next|0x20 <= 'z'
	switch sql[i] {
	case '$':
		return true
	case '?':
		return digit
	case '@':
		return letter || digit
	case ':':
		return (letter || digit) && (i == 0 || sql[i-1] != ':')
	}
	return false
}

// argument reduces arg to driver values, so that GORM finds nothing in it to
// interpret and later changes to it have no effect.
func argument(arg any) (any, error) {
	list := reflect.ValueOf(arg)
	_, valuer := arg.(driver.Valuer)
	if valuer || list.Kind() != reflect.Slice && list.Kind() != reflect.Array || list.Type().Elem() == reflect.TypeFor[byte]() {
		return scalar(arg)
	}
	items := make([]any, list.Len())
	for i := range items {
		var err error
		if items[i], err = scalar(list.Index(i).Interface()); err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
	}
	return items, nil
}

func scalar(arg any) (any, error) {
	switch arg.(type) {
	case bool, int, int64, uint, uint64, string, time.Time:
		return arg, nil
	case clause.Expression, gorm.Valuer, *gorm.DB:
		return nil, fmt.Errorf("is a %T; write subqueries and expressions in the SQL", arg)
	}
	v, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return nil, fmt.Errorf("is a %T, which gives no scalar", arg)
	}
	if v == nil {
		return nil, errors.New("is nil; write IS NULL in the SQL")
	}
	if b, ok := v.([]byte); ok {
		return blob(string(b)), nil
	}
	return v, nil
}

// A blob is bytes that GORM binds as one value. It would spread a plain []byte
// after a bracket into a list of numbers.
type blob string

func (b blob) Value() (driver.Value, error) { return []byte(b), nil }
