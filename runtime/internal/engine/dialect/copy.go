package dialect

import (
	"database/sql"
	"database/sql/driver"
	"strings"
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

// Holding is how a write keeps a record that it refers to from changing.
type Holding struct {
	// Lock follows a SELECT of the record. It is empty if rows have no locks.
	Lock string
	// Allowed, unless it is empty, takes a quoted table and says whether its rows can be locked.
	Allowed string
	// Fresh is the isolation under which each statement reads what is committed by then.
	Fresh sql.IsolationLevel
}

// Holding takes no shared lock, since two writes whose hooks then update the record would deadlock.
func (postgres) Holding() Holding {
	return Holding{Lock: " FOR NO KEY UPDATE", Allowed: `SELECT EXISTS (SELECT 1 FROM pg_class
		WHERE oid = to_regclass($1) AND relkind IN ('r','p') AND has_any_column_privilege(oid, 'UPDATE'))`}
}

// Holding takes the lock that a foreign key's constraint takes.
func (mysql) Holding() Holding {
	return Holding{Lock: " LOCK IN SHARE MODE", Fresh: sql.LevelReadCommitted}
}

func (sqlite) Holding() Holding { return Holding{} }

func (postgres) PlaceQuery() string {
	return `SELECT concat(current_database(), '.', current_schema(),
		'@' || host(inet_server_addr()), ':' || inet_server_port())`
}

func (mysql) PlaceQuery() string {
	return "SELECT concat(coalesce(DATABASE(), ''), '@', @@hostname, ':', @@port)"
}

func (sqlite) PlaceQuery() string {
	return "SELECT iif(file = '', 'memory', file) FROM pragma_database_list WHERE name = 'main'"
}
