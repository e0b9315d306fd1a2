package dialect

import (
	"database/sql/driver"
	"strings"
)

// copier takes a value out of a column and puts it back, without passing it through a Go type.
type copier interface {
	// copyOf returns what to select, and putBack the value to assign for what that gave.
	copyOf(c *Column) string
	putBack(c *Column, copied driver.Value) bound
}

// Copy returns what to select for a copy of the column's value. Two copies are equal if the
// same is stored.
func (c *Column) Copy() string { return c.dialect.Database.(copier).copyOf(c) }

// PutBack returns the expression that stores a copy again.
func (c *Column) PutBack(copied driver.Value) *SQL {
	s := new(SQL)
	if copied == nil {
		return s.Write("NULL")
	}
	b := c.dialect.Database.(copier).putBack(c, copied)
	c.write(s, b.place, b.value)
	return s
}

func (d postgres) copyOf(c *Column) string { return d.storedKey(c) }

func (postgres) putBack(c *Column, copied driver.Value) bound {
	return bound{place: cast(cast(Var, "text"), c.SQLType), value: copied}
}

// copyOf widens a FLOAT, which would print with six digits.
func (mysql) copyOf(c *Column) string {
	if c.family == floats {
		return cast(c.Ref+"+0e0", "BINARY")
	}
	return cast(c.Ref, "BINARY")
}

func (mysql) putBack(c *Column, copied driver.Value) bound {
	if c.family == documents { // which takes no bytes
		return bound{place: utf8mb4(Var), value: copied}
	}
	return bound{place: Var, value: copied}
}

// copyOf marks text, or the driver might parse it as a time.
func (d sqlite) copyOf(c *Column) string { return d.storedKey(c) }

func (sqlite) putBack(_ *Column, copied driver.Value) bound {
	switch v := copied.(type) {
	case string:
		return bound{place: Var, value: strings.TrimPrefix(v, "t")}
	case []byte: // a driver may send none as NULL
		return bound{place: "coalesce(" + Var + ",x'')", value: v}
	}
	return bound{place: Var, value: copied}
}
