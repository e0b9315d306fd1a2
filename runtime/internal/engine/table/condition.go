package table

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A condition is a [Where] as the WHERE clause of a statement.
type condition struct {
	// scope says which records count, and asked what the call wants of them.
	scope, asked dialect.SQL
	// fenced and deleted are the session's.
	fenced, deleted bool
	// keyless is [Table.keyless].
	keyless bool
	// written is set once the clause has been.
	written bool
}

// Fenced returns a session whose queries work nothing out from a record before they
// know it to be in scope. Only the scope can then use an index.
//
// A database may otherwise test a filter first. If an expression then fails on a record
// outside the scope, as a division by zero does, the error tells of that record.
func (s Session) Fenced() Session {
	s.fenced = true
	return s
}

// PastSoftDelete returns a session whose own queries also find soft-deleted records. Unlike
// [Session.WithDeleted], it leaves plugins and subqueries as they are.
func (s Session) PastSoftDelete() Session {
	s.deleted = true
	return s
}

func (c *condition) empty() bool { return !c.fenced && c.scope.Empty() && c.asked.Empty() }

func (c *condition) addTo(stmt *gorm.Statement) {
	if c.deleted {
		LiftSoftDelete(stmt)
	}
	if !c.empty() {
		stmt.Clauses["WHERE"] = clause.Clause{Name: "WHERE", Builder: c.buildClause, Expression: clause.Where{Exprs: []clause.Expression{c}}}
	}
}

// refusal returns an error if the statement cannot keep what plugins have added to it.
//
// Only a key can bring a plugin's join within the fence. Without one the join is always refused,
// since refusing it only after a failure would tell of the record that failed.
func (c *condition) refusal(stmt *gorm.Statement) error {
	switch {
	case len(stmt.Omits) > 0:
		return errOmits
	case c.keyless && joined(stmt):
		return errKeyless
	}
	return droppedClause(stmt)
}

// buildClause brackets what plugins and soft delete have added, so that an OR in it
// cannot reach past our condition.
func (c *condition) buildClause(where clause.Clause, b clause.Builder) {
	c.written = true
	withAdded := func(parts ...*dialect.SQL) {
		conjoin(b, parts...)
		if added := c.others(where.Expression); added != nil {
			write(b, " AND (")
			added.Build(b)
			write(b, ")")
		}
	}
	write(b, "WHERE ")
	if !c.fenced {
		withAdded(&c.scope, &c.asked)
		return
	}
	withAdded(&c.scope) // for an index, which a CASE cannot use
	write(b, " AND CASE WHEN ")
	withAdded(&c.scope)
	write(b, " THEN ")
	conjoin(b, &c.asked)
	write(b, " ELSE 1=0 END")
}

// others returns what a WHERE clause has beside c, or nil.
func (c *condition) others(all clause.Expression) clause.Expression {
	w, ok := all.(clause.Where)
	if !ok || len(w.Exprs) == 0 {
		return all
	}
	if _, ours := w.Exprs[0].(*condition); !ours {
		return all
	} else if len(w.Exprs) == 1 {
		return nil
	}
	return clause.Where{Exprs: w.Exprs[1:]}
}

func (c *condition) Build(b clause.Builder) { conjoin(b, &c.scope, &c.asked) }

// conjoin writes, in brackets, the condition that all the parts hold.
func conjoin(b clause.Builder, parts ...*dialect.SQL) {
	before := "("
	for _, part := range parts {
		if !part.Empty() {
			write(b, before)
			part.Build(b)
			before = " AND "
		}
	}
	if before == "(" {
		write(b, "(1=1")
	}
	write(b, ")")
}
