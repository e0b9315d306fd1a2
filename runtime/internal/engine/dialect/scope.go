package dialect

import (
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/sqltext"
)

// Scope writes one of a grant's conditions, in brackets.
//
// GORM writes an empty list as NULL, which makes IN and NOT IN match nothing. Inside a
// NOT EXISTS, matching nothing admits the record. So such a condition must also hold
// with the list truly empty.
func (d Dialect) Scope(s *SQL, term clause.Expr) error {
	s.Bind("("+Var+")", term)
	sql, vars, err := sqltext.EmptyLists(term.SQL, term.Vars, d.Traits().inNothing, d.Traits().notInNothing)
	if len(vars) < len(term.Vars) {
		s.And().Bind("("+Var+")", clause.Expr{SQL: sql, Vars: vars})
	}
	return err
}
