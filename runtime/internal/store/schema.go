package store

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Schema is a set of tables, and the migrations that make them.
type Schema struct {
	Name string
	// Version is the oldest format that a program must know to use the tables. A
	// migration only adds, so older releases go on using the rest. Raise the version
	// only for a change that they must refuse.
	Version int64
	// SQL has statements that end their lines with a semicolon. A line "-- migration 2"
	// starts the second migration, and so on. Append to it, and never edit what has
	// been released.
	//
	// A statement that creates a table or an index, or adds a column, runs whenever that
	// is missing. Any other statement runs until its migration is recorded in
	// agentkit_schema, and must be safe to repeat, since two replicas may both run it.
	//
	// Besides BIGINT and BOOLEAN, a column can have these types:
	//
	//	{serial}    a primary key that the database counts up
	//	{name}      up to [NameBytes] of text, compared exactly
	//	{word}      up to 32 bytes of text, compared exactly
	//	{text}      up to [TextBytes] of text
	//	{document}  text of any size, which no index can hold; write its default as ('')
	SQL string
}

// The sizes of {name} and {text} columns.
const (
	NameBytes = 255
	TextBytes = 8000
)

const createVersions = `CREATE TABLE IF NOT EXISTS agentkit_schema (
  name {word} NOT NULL,
  version BIGINT NOT NULL,
  PRIMARY KEY (name))`

var (
	migrationLine = regexp.MustCompile(`(?m)^-- migration \d+.*`)
	commentLine   = regexp.MustCompile(`(?m)^\s*--.*\n`)
	addsTable     = regexp.MustCompile(`^CREATE TABLE IF NOT EXISTS (\w+)`)
	addsColumn    = regexp.MustCompile(`^ALTER TABLE (\w+) ADD COLUMN (\w+)`)
	addsIndex     = regexp.MustCompile(`^CREATE (?:UNIQUE )?INDEX (\w+)\s+ON (\w+)`)
)

// migrations returns the statements of each migration.
func (s Schema) migrations() (all [][]string) {
	for _, migration := range migrationLine.Split(strings.ReplaceAll(s.SQL, "\r\n", "\n")+"\n", -1) {
		var statements []string
		for statement := range strings.SplitSeq(commentLine.ReplaceAllString(migration, ""), ";\n") {
			if statement = strings.TrimSpace(statement); statement != "" {
				statements = append(statements, statement)
			}
		}
		all = append(all, statements)
	}
	return all
}

// created returns the table that a statement creates or adds to, and the column or
// index that it adds. Both are empty for a statement that changes rows.
func created(statement string) (table, part string) {
	if m := addsTable.FindStringSubmatch(statement); m != nil {
		return m[1], ""
	}
	if m := addsColumn.FindStringSubmatch(statement); m != nil {
		return m[1], m[2]
	}
	if m := addsIndex.FindStringSubmatch(statement); m != nil {
		return m[2], m[1]
	}
	return "", ""
}

// A State is how a database differs from a schema.
type State struct {
	Schema string
	// Recorded is true if the schema was once created here.
	Recorded bool
	// Missing names the tables, columns, indexes and migrations that are absent.
	Missing []string
	// Statements make all of that, in order.
	Statements []string
	// Unwritable is why the tables take no rows. Only a survey sets it.
	Unwritable error
}

type versionError struct {
	schema Schema
	found  int64
}

func (e versionError) Error() string {
	return fmt.Sprintf("the %s tables have schema version %d, and this program knows only version %d: "+
		"upgrade its agentkit module", e.schema.Name, e.found, e.schema.Version)
}

// inspect compares the database with the schema. A migration is recorded after its
// statements, so that an interrupted run is taken up again.
func (d DB) inspect(ctx context.Context) (State, error) {
	state := State{Schema: d.schema.Name}
	if err := d.compare(ctx, createVersions, false, &state); err != nil {
		return State{}, err
	}
	versions := map[string]int64{}
	if state.Missing == nil {
		if err := d.readVersions(ctx, versions); err != nil {
			return State{}, err
		}
	}
	if found := versions[d.schema.Name]; found > d.schema.Version {
		return State{}, versionError{d.schema, found}
	}
	state.Recorded = versions[d.schema.Name] > 0
	for i, statements := range d.schema.migrations() {
		row := d.schema.Name
		if i > 0 {
			row = fmt.Sprintf("%s.%d", row, i+1)
		}
		for _, statement := range statements {
			if err := d.compare(ctx, statement, versions[row] > 0, &state); err != nil {
				return State{}, err
			}
		}
		if versions[row] < d.schema.Version {
			insert := fmt.Sprintf("INSERT INTO agentkit_schema (name, version) VALUES ('%s', %d)", row, d.schema.Version)
			upsert := d.onConflict("agentkit_schema", []string{"name"}, nil, []string{"version"})
			state.Statements = append(state.Statements, insert+upsert)
		}
	}
	if state.Missing == nil && state.Statements != nil {
		state.Missing = []string{"a migration of the " + d.schema.Name + " tables"}
	}
	return state, nil
}

func (d DB) readVersions(ctx context.Context, into map[string]int64) error {
	return d.Each(ctx, func(rows *sql.Rows) error {
		var (
			name    string
			version int64
		)
		err := rows.Scan(&name, &version)
		into[name] = version
		return err
	}, "SELECT name, version FROM agentkit_schema")
}

// compare adds a statement to state if it has still to run. Recorded says whether its
// migration is.
func (d DB) compare(ctx context.Context, statement string, recorded bool, state *State) error {
	switch table, part := created(statement); {
	case table == "" && recorded:
		return nil
	case table != "" && !slices.Contains(state.Missing, table):
		present, err := Select(ctx, d, String, d.storage.Names, table, table)
		if err != nil || present != nil && (part == "" || slices.Contains(present, part)) {
			return err
		}
		state.Missing = append(state.Missing, strings.TrimSuffix(table+"."+part, "."))
	}
	state.Statements = append(state.Statements, d.storage.Types.Replace(statement))
	return nil
}
