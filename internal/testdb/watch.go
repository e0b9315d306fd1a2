package testdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"testing"

	"github.com/libtnb/sqlite"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// Watch returns a second handle on db's database, whose driver passes each query to saw.
// Unlike a GORM callback, that cannot be noticed by the code under test.
func Watch(t testing.TB, db *gorm.DB, saw func(query string)) *gorm.DB {
	t.Helper()
	original, err := db.DB()
	must(t, err)
	w := &watcher{inner: original.Driver(), saw: saw}
	pool := sql.OpenDB(w)
	t.Cleanup(func() { must(t, pool.Close()) })
	var dialector gorm.Dialector
	switch d := db.Dialector.(type) {
	case *sqlite.Dialector:
		w.dsn, dialector = d.DSN, sqlite.New(sqlite.Config{Conn: pool})
	case *postgres.Dialector:
		w.dsn, dialector = d.DSN, postgres.New(postgres.Config{Conn: pool})
	case *mysql.Dialector:
		w.dsn, dialector = d.DSN, mysql.New(mysql.Config{Conn: pool, DSN: d.DSN})
	default:
		t.Fatalf("cannot watch a %T", d)
	}
	watched, err := gorm.Open(dialector, &gorm.Config{Logger: logger.Discard})
	must(t, err)
	return watched
}

type watcher struct {
	inner driver.Driver
	dsn   string
	saw   func(query string)
}

func (w *watcher) Driver() driver.Driver { return w.inner }

func (w *watcher) Connect(context.Context) (driver.Conn, error) {
	conn, err := w.inner.Open(w.dsn)
	if err != nil {
		return nil, err
	}
	full, ok := conn.(contextConn)
	if !ok {
		return nil, errors.Join(errors.New("the driver takes no contexts"), conn.Close())
	}
	return watchedConn{full, w.saw}, nil
}

type contextConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
}

// A watchedConn sees each query once, since database/sql offers it to QueryContext even
// where the driver then asks for it to be prepared.
type watchedConn struct {
	contextConn
	saw func(query string)
}

func (c watchedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	c.saw(query)
	return c.contextConn.QueryContext(ctx, query, args)
}
