package dialect

import (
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
	rows, err := pool.QueryContext(ctx, d.columnsQuery(), schemaOf(table), bare(table))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns := map[string]Stored{}
	for rows.Next() {
		var s Stored
		var name string
		var labels []byte
		err := rows.Scan(&name, &s.Type, &s.SQLType, &s.MayBeNull, &s.Width, &s.Charset, &s.Collation,
			&s.Loose, &labels, &s.Unordered)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(labels, &s.Labels); err != nil {
			return nil, err
		}
		columns[strings.ToLower(name)] = s.on(connection)
	}
	return columns, rows.Err()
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
	// exactText is a ? whose text equals no other, where the database compares loosely.
	exactText string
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
