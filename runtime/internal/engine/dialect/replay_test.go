package dialect_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A tape is a database/sql driver that notes each query. It gets the answer from a real
// database if it has one, and otherwise from what it recorded earlier.
type tape struct {
	live    *sql.DB
	answers map[string]answer
	sent    []string
}

// An answer is the result of a query. Each value is text that starts with its type.
type answer struct {
	Names, Types []string
	Rows         [][]string
}

var (
	// varying matches what differs from run to run: random tags, and the time that is left.
	varying = regexp.MustCompile(`[A-Z2-7]{26}|(MAX_EXECUTION_TIME\(|max_statement_time=)[\d.]+`)
	spaces  = regexp.MustCompile(`\s+`)

	errOnlyQueries = errors.New("a tape only runs queries")
)

func (t *tape) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	values, spelled := make([]any, len(args)), make([]string, len(args))
	for i, arg := range args {
		values[i], spelled[i] = arg.Value, encode(arg.Value)
	}
	statement := strings.TrimSpace(spaces.ReplaceAllString(varying.ReplaceAllString(query, "${1}_"), " ")) + ";"
	if len(args) > 0 {
		statement += "\n-- " + strings.Join(spelled, ", ")
	}
	t.sent = append(t.sent, statement)
	if t.live != nil {
		a, err := record(t.live.QueryContext(ctx, query, values...))
		if err != nil {
			return nil, err
		}
		t.answers[statement] = a
	}
	a, found := t.answers[statement]
	if !found {
		return nil, errors.New("this statement was never recorded")
	}
	return &a, nil
}

// ExecContext only notes its statement, which can be nothing but a setting.
func (t *tape) ExecContext(_ context.Context, statement string, _ []driver.NamedValue) (driver.Result, error) {
	t.sent = append(t.sent, statement+";")
	return driver.ResultNoRows, nil
}

func record(rows *sql.Rows, err error) (a answer, _ error) {
	if err != nil {
		return a, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return a, err
	}
	values, into := make([]any, len(types)), make([]any, len(types))
	for i, t := range types {
		a.Names, a.Types, into[i] = append(a.Names, t.Name()), append(a.Types, t.DatabaseTypeName()), &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return a, err
		}
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = encode(v)
		}
		a.Rows = append(a.Rows, row)
	}
	return a, rows.Err()
}

func encode(v driver.Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case time.Time:
		return "time " + v.UTC().Format(time.RFC3339Nano)
	case []byte:
		return "bytes " + hex.EncodeToString(v)
	case string:
		return "text " + v
	case float32, float64:
		return fmt.Sprint("float ", v)
	case bool:
		return fmt.Sprint("bool ", v)
	}
	return fmt.Sprint("int ", v)
}

func decode(encoded string) (driver.Value, error) {
	switch kind, text, _ := strings.Cut(encoded, " "); kind {
	case "time":
		return time.Parse(time.RFC3339Nano, text)
	case "bytes":
		return hex.DecodeString(text)
	case "text":
		return text, nil
	case "float":
		return strconv.ParseFloat(text, 64)
	case "bool":
		return strconv.ParseBool(text)
	case "int":
		return strconv.ParseInt(text, 10, 64)
	}
	return nil, nil
}

func (a *answer) Columns() []string                       { return a.Names }
func (a *answer) ColumnTypeDatabaseTypeName(i int) string { return a.Types[i] }
func (a *answer) Close() error                            { return nil }

func (a *answer) Next(into []driver.Value) (err error) {
	if len(a.Rows) == 0 {
		return io.EOF
	}
	for i := 0; i < len(into) && err == nil; i++ {
		into[i], err = decode(a.Rows[0][i])
	}
	a.Rows = a.Rows[1:]
	return err
}

func (t *tape) Connect(context.Context) (driver.Conn, error) { return t, nil }
func (t *tape) Open(string) (driver.Conn, error)             { return t, nil }
func (t *tape) Driver() driver.Driver                        { return t }
func (t *tape) Close() error                                 { return nil }
func (t *tape) Begin() (driver.Tx, error)                    { return t, nil }
func (t *tape) Commit() error                                { return nil }
func (t *tape) Rollback() error                              { return nil }
func (t *tape) Prepare(query string) (driver.Stmt, error)    { return prepared{t, query}, nil }

type prepared struct {
	tape  *tape
	query string
}

func (p prepared) Close() error                               { return nil }
func (p prepared) NumInput() int                              { return -1 }
func (p prepared) Exec([]driver.Value) (driver.Result, error) { return nil, errOnlyQueries }
func (p prepared) Query([]driver.Value) (driver.Rows, error)  { return nil, errOnlyQueries }

func (p prepared) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return p.tape.QueryContext(ctx, p.query, args)
}
