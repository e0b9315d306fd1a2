package dialect

import (
	"database/sql"
	"database/sql/driver"
)

// keeper serves the undo, the locks and the audit of a record.
type keeper interface {
	// copyOf returns what to select so as not to pass a value through a Go type, and putBack
	// what to assign for the value that this gave.
	copyOf(c *Column) string
	putBack(c *Column, copied driver.Value) bound
	Holding() Holding
	// PlaceQuery gives a name that tells the database from others.
	PlaceQuery() string
}

// Copy returns what to select for a copy of the column's value. Two copies are equal if the
// same is stored.
func (c *Column) Copy() string { return c.dialect.copyOf(c) }

// PutBack returns the expression that stores a copy again.
func (c *Column) PutBack(copied driver.Value) *SQL {
	s := new(SQL)
	if copied == nil {
		return s.Write("NULL")
	}
	b := c.dialect.putBack(c, copied)
	c.write(s, b.place, b.value)
	return s
}

// Holding is how a write keeps a record that it refers to from changing.
type Holding struct {
	// Lock follows a SELECT of the record. It is empty if rows have no locks.
	Lock string
	// NoWait follows Lock where the database is slow to notice a deadlock.
	NoWait string
	// Shared is the lock to prefer where Lock would hold up others who refer to the record.
	// It also serves if Lock fails with an error that begins with Denied.
	Shared, Denied string
	// Allowed, unless it is empty, takes a quoted table and says whether its rows can be locked.
	Allowed string
	// Fresh is the isolation under which each statement reads what is committed by then.
	Fresh sql.IsolationLevel
}

// Denies reports whether the error is for a Lock that the database's user may not take.
func (h Holding) Denies(err error) bool {
	return err != nil && h.Denied != "" && driverSays(err, h.Denied)
}
