package dialect

import "strings"

// Storage is what package store needs to keep agentkit's own tables in a database.
type Storage struct {
	// Types replaces the portable column types of a schema file, such as {name}.
	Types *strings.Replacer
	// Parameters bounds the placeholders of one INSERT.
	Parameters int
	// OnConflict follows an INSERT, and comes before the assignments for a row whose
	// key is taken. In it, {key} stands for the columns of the key.
	OnConflict string
	// OnTaken follows an INSERT that may find its key taken, and then must not count as one
	// row. It may change the lowest bit of the integer that {column} stands for.
	OnTaken string
	// Proposed is the format of the value that the INSERT had for a column.
	Proposed string
	// Greatest is the function that picks the greater of two values.
	Greatest string
	// Names lists the columns and indexes of a table, whose name it takes twice. It
	// reads the catalog, so it waits for no lock.
	Names string
}

// Storage returns the database's.
func (d Dialect) Storage() *Storage { return d.Traits().storage }
