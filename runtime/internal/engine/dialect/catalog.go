package dialect

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Describe returns the columns of a table, by their names in lower case. The
// table's name may follow its schema's and a dot. It returns none if the catalog
// does not list the table.
func (d Dialect) Describe(ctx context.Context, pool gorm.ConnPool, table string) (map[string]Stored, error) {
	connection, err := d.Connection(ctx, pool)
	if err != nil {
		return nil, err
	}
	columns := map[string]Stored{}
	return columns, eachRow(ctx, pool, d.columnsQuery(), table, func(rows *sql.Rows) error {
		var s Stored
		var name string
		var labels []byte
		err := rows.Scan(&name, &s.Type, &s.SQLType, &s.MayBeNull, &s.Width, &s.Charset, &s.Collation,
			&s.Loose, &labels, &s.Unordered)
		if err == nil {
			err = json.Unmarshal(labels, &s.Labels)
		}
		columns[strings.ToLower(name)] = s.on(connection)
		return err
	})
}

// eachRow runs a query of the catalog, which takes a schema and a table.
func eachRow(ctx context.Context, pool gorm.ConnPool, query, table string, scan func(*sql.Rows) error) error {
	rows, err := pool.QueryContext(ctx, query, schemaOf(table), bare(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Reported returns what a driver tells of a column that the catalog does not list.
func Reported(t *sql.ColumnType, c Connection) Stored {
	name := strings.TrimPrefix(t.DatabaseTypeName(), "UNSIGNED ")
	return Stored{Type: name, SQLType: name, MayBeNull: true, Width: -1, Unordered: name == "JSON"}.on(c)
}

func (s Stored) on(c Connection) Stored {
	if s.Type, s.Connection = strings.ToUpper(s.Type), c; !zoneless(s.Type) {
		s.Wall = nil
	}
	return s
}

// Connection asks a connection of the pool for its settings.
func (d Dialect) Connection(ctx context.Context, pool gorm.ConnPool) (c Connection, err error) {
	var sample any
	if err := pool.QueryRowContext(ctx, d.settingsQuery()).Scan(&sample, &c.Version, &c.Results, &c.Folding); err != nil {
		return c, fmt.Errorf("reading the connection's settings: %w", err)
	}
	t, _ := sample.(time.Time) // text, where the driver parses no times, counts as UTC
	c.Wall, c.Zone = t.Location(), t.Location()
	return c, nil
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
	add := func(rows *sql.Rows) error {
		var column, fact, detail string
		err := rows.Scan(&column, &fact, &detail)
		if s, known := columns[strings.ToLower(column)]; known {
			s.Rules.add(fact, detail)
			columns[strings.ToLower(column)] = s
		}
		return err
	}
	for _, query := range d.rulesQueries() {
		if err := eachRow(ctx, pool, query, table, add); err != nil {
			return err
		}
	}
	return nil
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

// bare returns a table's name without its schema's, and schemaOf that one or nothing.
func bare(table string) string { return table[strings.LastIndexByte(table, '.')+1:] }

func schemaOf(table string) string { return table[:max(strings.LastIndexByte(table, '.'), 0)] }

// A product is a database server, with the oldest version that has all the SQL that we send.
type product struct {
	name, oldest string
	// other is true of another product that speaks this one's protocol.
	other bool
	// movesTies is true if the order of rows that tie may change with a query's limit.
	movesTies bool
	// documentQuery, where JSON is binary text with a check, takes a schema, a table and a quoted
	// column. It gives whether that column has the check.
	documentQuery string
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// Unsupported asks the server what it is, and says why that is not supported, or nothing if it is.
func (d Dialect) Unsupported(db *gorm.DB) (why string, err error) {
	var version string
	if err := db.Raw(d.Traits().versionQuery).Scan(&version).Error; err != nil {
		return "", err
	}
	p, number := d.product(version), versionNumber.FindString(version)
	switch {
	case p.other:
		why = fmt.Sprintf("the server is %q, which only resembles %s, so answers may be wrong; "+
			"use PostgreSQL, MySQL, MariaDB or SQLite", version, p.name)
	case slices.Compare(numbers(number), numbers(p.oldest)) < 0:
		why = fmt.Sprintf("the server is %s %s, on which some calls fail; upgrade it to %s or later",
			p.name, number, p.oldest)
	}
	return why, nil
}

func numbers(version string) (list []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		list = append(list, n)
	}
	return list
}
