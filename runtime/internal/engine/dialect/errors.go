package dialect

import (
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// A Cause is what may have made a query fail.
type Cause uint8

// The causes.
const (
	// NoRecord is a fault of the connection, the statement or the server.
	NoRecord Cause = iota
	// SomeRecord is an error that the values of one record may have caused.
	SomeRecord
	// StalePlan is the same, or else a plan that a connection has kept past a migration.
	StalePlan
	// Overflow is the same, or else a sum of integers that the database has no type for.
	Overflow
)

// driverSays reports whether the innermost error starts with any of some texts. No driver is
// imported here, so an error without a method for its code is known by its words.
func driverSays(err error, starts ...string) bool {
	err = innermost(err)
	says := func(start string) bool { return strings.HasPrefix(err.Error(), start) }
	return err != nil && slices.ContainsFunc(starts, says)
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
