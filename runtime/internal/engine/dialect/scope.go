package dialect

import (
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/sqltext"
)

// Scope writes one of a grant's conditions on a table with these columns.
//
// A database that compares loosely takes "Alice " for "alice". There the condition must hold
// both as it is written, which an index serves, and with arguments that compare exactly.
// So it never admits more than it would have, even where it negates a comparison.
func (d Dialect) Scope(s *SQL, term clause.Expr, columns map[string]Stored) error {
	if err := d.condition(s, term); err != nil {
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
