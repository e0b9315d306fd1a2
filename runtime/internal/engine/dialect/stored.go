package dialect

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Stored is how a column is kept. All but the last three fields are the database's word.
type Stored struct {
	// Quoted is the column's name, as SQL.
	Quoted string
	// Type is the name of its type, in upper case. Any PostgreSQL enum is an ENUM,
	// and an array's name is its element's after an underscore.
	Type string
	// SQLType is what a CAST takes on PostgreSQL, and the declared type elsewhere.
	SQLType string
	// MayBeNull is false only if the column is known to hold no NULL.
	MayBeNull bool
	// Width is the declared length of MySQL's text, and PostgreSQL's type modifier.
	Width int64
	// Charset is that of MySQL's text. Collation is SQL, and on PostgreSQL is empty
	// for the database's default.
	Charset, Collation string
	// Loose is true of PostgreSQL text that may equal other text: citext, or a
	// nondeterministic collation.
	Loose bool
	// Labels are those of a PostgreSQL enum.
	Labels []string
	// Unordered is true of a PostgreSQL type that ORDER BY may not take.
	Unordered bool
	// Rules are known only for a resource that has writes.
	Rules Rules
	Connection

	// Key is true for a part of the primary key.
	Key bool
	// Float32 is true if the Go field keeps fewer digits than a float64.
	Float32 bool
	// Encode, if set, returns what is stored for a value, or false if no stored
	// value prints as it.
	Encode func(context.Context, value.Value) (driver.Value, bool, error)
}

// A Connection has the settings that change how values are read.
type Connection struct {
	// Wall is the zone in which the driver reads a time that is stored without one.
	// It is nil for a column that holds no such times.
	Wall *time.Location
	// Zone is that zone whatever the column.
	Zone *time.Location
	// Version is what the server says that it is.
	Version string
	// Results is the character set of the text that the server sends.
	Results string
	// Folding is a PostgreSQL collation, as SQL, that knows the case of every letter.
	Folding string
}

// ConnectionOf returns the settings under which a table's columns were described.
func ConnectionOf(columns map[string]Stored) Connection {
	for _, c := range columns {
		return c.Connection
	}
	return Connection{}
}

// A family is a set of column types that compare alike.
type family uint8

const (
	others family = iota // known only by how they print
	texts
	integers
	decimals
	floats
	booleans
	instants
	dates
	uuids
	binaries
	bits
	documents
	enums
	arrays
)

// familyNames has the names of each family's types, with spaces between them.
type familyNames map[family]string

func (all familyNames) of(typeName string) family {
	for f, names := range all {
		if slices.Contains(strings.Fields(names), typeName) {
			return f
		}
	}
	return others
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func (f family) numeric() bool { return f == integers || f == decimals || f == floats }

func (f family) timed() bool { return f == instants || f == dates }

// zoneless reports whether the driver supplies the zone of the type's times.
func zoneless(typeName string) bool {
	return typeName == "TIMESTAMP" || typeName == "DATETIME"
}
