// Package store keeps agentkit's own tables in an application's database.
//
// It sends plain SQL straight to the connection pool. So the application's naming
// strategy, hooks and tenancy plugins have no say in a stored format, and a tracing
// plugin cannot export what is stored.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A DB is a handle on the primary database that carries no conditions and logs
// nothing.
type DB struct {
	gorm    *gorm.DB
	storage *dialect.Storage
	schema  Schema
	mode    mode
}

func newDB(db *gorm.DB, schema Schema, m mode) (DB, error) {
	if db == nil {
		return DB{}, errors.New("the database handle is nil")
	}
	d, err := dialect.Of(db)
	if err != nil {
		return DB{}, err
	}
	if db.DryRun {
		return DB{}, errors.New("the database handle is in DryRun mode, and would store nothing")
	}
	return DB{storage: d.Storage(), schema: schema, mode: m}.In(db), nil
}

// In returns a handle whose statements run on db, such as a transaction.
func (d DB) In(db *gorm.DB) DB {
	d.gorm = Primary(db.Session(&gorm.Session{Logger: logger.Discard}))
	return d
}

// bind lets GORM write the database's own placeholders, which runs no callback.
func (d DB) bind(ctx context.Context, query string, args []any) (*gorm.Statement, error) {
	bound := d.gorm.WithContext(ctx).Raw(query, args...)
	return bound.Statement, bound.Error
}

// Exec runs a statement and returns how many rows it changed.
func (d DB) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	s, err := d.bind(ctx, query, args)
	if err != nil {
		return 0, err
	}
	result, err := s.ConnPool.ExecContext(ctx, s.SQL.String(), s.Vars...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Each calls scan once per row. Scan must not use the database, whose pool may
// hold a single connection.
func (d DB) Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	s, err := d.bind(ctx, query, args)
	if err != nil {
		return err
	}
	rows, err := s.ConnPool.QueryContext(ctx, s.SQL.String(), s.Vars...)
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

// Select returns what scan makes of each row.
func Select[T any](ctx context.Context, d DB, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := d.Each(ctx, func(rows *sql.Rows) error {
		item, err := scan(rows)
		all = append(all, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Int scans a row of one integer.
func Int(rows *sql.Rows) (n int64, err error) {
	err = rows.Scan(&n)
	return n, err
}

// String scans a row of one text.
func String(rows *sql.Rows) (s string, err error) {
	err = rows.Scan(&s)
	return s, err
}

// Transaction commits everything that run does, or nothing.
func (d DB) Transaction(ctx context.Context, run func(DB) error) error {
	return d.gorm.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return run(d.In(tx)) })
}

// Insert adds rows, each with a value per column, in order.
func (d DB) Insert(ctx context.Context, table string, columns []string, rows [][]any) error {
	return d.insert(ctx, table, columns, rows, "")
}

// Merge inserts rows whose values are those of key, sums and maxima, in that
// order. Where a key is taken, the row's sums are added to the stored ones and
// the greater of each maximum is kept. Writers that sort their rows alike do not
// deadlock on them.
func (d DB) Merge(ctx context.Context, table string, key, sums, maxima []string, rows [][]any) error {
	return d.insert(ctx, table, slices.Concat(key, sums, maxima), rows, d.onConflict(table, key, sums, maxima))
}

func (d DB) onConflict(table string, key, sums, maxima []string) string {
	var set []string
	for _, c := range sums {
		set = append(set, fmt.Sprintf("%s = %s.%[1]s + %[3]s", c, table, fmt.Sprintf(d.storage.Proposed, c)))
	}
	for _, c := range maxima {
		proposed := fmt.Sprintf(d.storage.Proposed, c)
		set = append(set, fmt.Sprintf("%s = %s(%s.%[1]s, %[4]s)", c, d.storage.Greatest, table, proposed))
	}
	return " " + strings.Replace(d.storage.OnConflict, "{key}", strings.Join(key, ", "), 1) + " " + strings.Join(set, ", ")
}

func (d DB) insert(ctx context.Context, table string, columns []string, rows [][]any, suffix string) error {
	head := "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES "
	tuple := "(?" + strings.Repeat(",?", len(columns)-1) + ")"
	for chunk := range slices.Chunk(rows, d.storage.Parameters/len(columns)) {
		query := head + tuple + strings.Repeat(","+tuple, len(chunk)-1) + suffix
		if _, err := d.Exec(ctx, query, slices.Concat(chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

// Clean returns s as every database accepts it: valid UTF-8 without NUL, cut to
// at most size bytes. One bad string would otherwise fail its whole batch.
func Clean(s string, size int) string {
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
	if len(s) > size {
		return strings.ToValidUTF8(s[:size], "")
	}
	return s
}

// Micros returns t as it is stored: microseconds since 1970, or 0 for no time.
func Micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Time undoes [Micros], in UTC.
func Time(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
