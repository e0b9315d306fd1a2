package dialect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// writer knows what a database asks of a write.
type writer interface {
	// rulesQueries each take a schema and a table. A row has a column's name, and one of
	// the facts of [Rules]: default, drawn, counter, generated, barred, trigger, diverted, refers,
	// narrow or constraint. Its third value is the fact's expression or constraint, if it has one.
	rulesQueries() []string
	// violation reads the error of a driver.
	violation(err error) Violation
}

// Rules are what a table says of writes to one column.
type Rules struct {
	// Filled is true if the table gives the column a value when an INSERT leaves it out.
	// A Counter is the one such value that a database without RETURNING reports.
	Filled, Counter bool
	// Default is the expression that fills the column, if a SELECT can work it out. If that
	// draws from a sequence, LastDrawn gives the number that the connection drew last.
	Default, LastDrawn string
	// Diverted is true if a rule or a trigger may insert a row in another table instead.
	// The INSERT then reports nothing.
	Diverted bool
	// Generated is true if no statement may set the column.
	Generated bool
	// Barred is true if the connection's user may not use the sequence that fills the column.
	Barred bool
	// Triggered is true if a trigger may change any row that is inserted.
	Triggered bool
	// Refers is true of a part of a foreign key.
	Refers bool
	// Narrow is true of a type that takes only some values of its kind, such as years.
	Narrow bool
	// Constraints names those that the column is part of.
	Constraints []string
}

// DescribeRules adds their rules to the columns that [Dialect.Describe] gave.
func (d Dialect) DescribeRules(ctx context.Context, pool gorm.ConnPool, table string, columns map[string]Stored) error {
	for _, query := range d.rulesQueries() {
		if err := readRules(ctx, pool, query, table, columns); err != nil {
			return err
		}
	}
	return nil
}

func readRules(ctx context.Context, pool gorm.ConnPool, query, table string, columns map[string]Stored) error {
	rows, err := pool.QueryContext(ctx, query, schemaOf(table), bare(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var column, fact, detail string
		if err := rows.Scan(&column, &fact, &detail); err != nil {
			return err
		}
		if s, known := columns[strings.ToLower(column)]; known {
			s.Rules.add(fact, detail)
			columns[strings.ToLower(column)] = s
		}
	}
	return rows.Err()
}

func (r *Rules) add(fact, detail string) {
	switch fact {
	case "default":
		r.Filled, r.Default = true, cmp.Or(detail, r.Default)
	case "drawn":
		r.LastDrawn = detail
	case "diverted":
		r.Diverted = true
	case "counter":
		r.Filled, r.Counter = true, true
	case "generated":
		r.Filled, r.Generated = true, true
	case "trigger":
		r.Triggered = true
	case "barred":
		r.Barred = true
	case "narrow":
		r.Narrow = true
	case "refers", "constraint":
		if r.Refers = r.Refers || fact == "refers"; detail != "" {
			r.Constraints = append(r.Constraints, detail)
			slices.Sort(r.Constraints) // so that a table is described alike each time
		}
	}
}

// TakesEmptyText reports whether "" is a value of the column's type.
func (c *Column) TakesEmptyText() bool {
	if labels := c.dialect.capacity(c).labels; len(labels) > 0 {
		return slices.Contains(labels, "")
	}
	return c.untyped || c.textual() || c.family == binaries
}

// A Violation is a database's reason for refusing a write. It holds no stored value.
type Violation struct {
	Broke Constraint
	// Names has those of the columns or the constraint, if the database gave any.
	Names []string
}

// A Constraint is a kind of rule that a write can break.
type Constraint uint8

// The kinds of rule.
const (
	NoConstraint Constraint = iota
	Unique
	ForeignKey
	NotNull
	// Check is also the condition of a view, or of row security.
	Check
	// Trigger is an error that a trigger raised.
	Trigger
	// ColumnType is broken by a value that the column cannot hold.
	ColumnType
)

// Violation says which rule a failed write broke, if any.
func (d Dialect) Violation(err error) Violation {
	// Under TranslateError, GORM's error may be all that is left of the driver's.
	switch v := d.violation(innermost(err)); {
	case v.Broke != NoConstraint:
		return v
	case errors.Is(err, gorm.ErrDuplicatedKey):
		return Violation{Broke: Unique}
	case errors.Is(err, gorm.ErrForeignKeyViolated):
		return Violation{Broke: ForeignKey}
	case errors.Is(err, gorm.ErrCheckConstraintViolated):
		return Violation{Broke: Check}
	}
	return Violation{}
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Concerns reports whether the violation is known to be about the column. Not every catalog
// lists the columns of a check, so its name counts too, as in chk_tasks_points.
func (v Violation) Concerns(c *Column) bool {
	return slices.ContainsFunc(v.Names, func(name string) bool {
		return strings.EqualFold(name, c.Name()) || slices.Contains(c.Rules.Constraints, name) ||
			v.Broke == Check && strings.HasSuffix(name, "_"+c.Name())
	})
}
