package dialect

import (
	"fmt"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Two bytes that no identifier holds are filled in when a statement is built.
const (
	// Table stands for the statement's table, which a plugin may have changed.
	Table = "\x00"
	// Var stands for the next bound value.
	Var = "\x01"
)

// SQL is text with bound values. Only the schema and this module supply the text.
type SQL struct {
	text strings.Builder
	vars []any
}

// Write appends text that has no [Var].
func (s *SQL) Write(parts ...string) *SQL {
	if s.text.Cap() == 0 {
		s.text.Grow(96)
	}
	for _, p := range parts {
		s.text.WriteString(p)
	}
	return s
}

// Bind appends text that has one [Var], and its value.
func (s *SQL) Bind(text string, v any) *SQL {
	s.vars = append(s.vars, v)
	return s.Write(text)
}

// Append appends other.
func (s *SQL) Append(other *SQL) *SQL {
	s.vars = append(s.vars, other.vars...)
	return s.Write(other.text.String())
}

// And starts another term of a conjunction.
func (s *SQL) And() *SQL {
	if s.Empty() {
		return s
	}
	return s.Write(" AND ")
}

// Text returns what was written, which must have no bound value.
func (s *SQL) Text() string { return s.text.String() }

// Vars returns the bound values, in order.
func (s *SQL) Vars() []any { return s.vars }

// Empty reports whether nothing was written.
func (s *SQL) Empty() bool { return s.text.Len() == 0 }

// Build makes SQL a GORM expression.
func (s *SQL) Build(b clause.Builder) { Build(b, s.text.String(), s.vars...) }

// Build writes text and its values into a statement.
func Build(b clause.Builder, text string, vars ...any) {
	stmt, ok := b.(*gorm.Statement)
	if !ok {
		_ = b.AddError(fmt.Errorf("a plugin builds SQL with a %T", b))
		return
	}
	table, start := "", 0
	for i := range len(text) {
		if text[i] > Var[0] {
			continue
		}
		stmt.SQL.WriteString(text[start:i])
		start = i + 1
		switch at := stmt.SQL.Len(); {
		case text[i] == Var[0]:
			stmt.AddVar(stmt, vars[0])
			vars = vars[1:]
		case table == "":
			stmt.Dialector.QuoteTo(&stmt.SQL, stmt.Table)
			table = stmt.SQL.String()[at:]
		default:
			stmt.SQL.WriteString(table)
		}
	}
	stmt.SQL.WriteString(text[start:])
}

// Join appends what write gives for each of n items, with a separator.
func (s *SQL) Join(n int, separator string, write func(i int)) *SQL {
	for i := range n {
		if i > 0 {
			s.Write(separator)
		}
		write(i)
	}
	return s
}

func cast(expr, as string) string { return "CAST(" + expr + " AS " + as + ")" }

func when(condition, expr string) string { return "CASE WHEN " + condition + " THEN " + expr + " END" }

// fill puts an expression in the place of each $ of a template.
func fill(template, expr string) string { return strings.ReplaceAll(template, "$", expr) }
