package dialect

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"gorm.io/gorm"
)

// A Guard makes the database stop a statement when its context ends. Put its texts into
// the statement, run that on the pool which Enter returns, and then call Release.
type Guard struct {
	// Before and After go round the statement.
	Before, After string
	// Hint follows the statement's first SELECT.
	Hint string

	// stop ends the statement that starts with Before. It is nil if the driver does that.
	stop func(context.Context, gorm.ConnPool)
	// setUp, if it is set, must precede a long statement in its transaction.
	setUp string
	// own is the transaction that Enter began.
	own transaction
}

// longStatement is the size in bytes past which a statement gets its guard's setUp.
const longStatement = 8 << 10

// Enter returns the pool on which to run a statement of some size.
func (g *Guard) Enter(ctx context.Context, pool gorm.ConnPool, size int) (_ gorm.ConnPool, err error) {
	if g.setUp == "" || size <= longStatement {
		return pool, nil
	}
	if _, inTransaction := pool.(gorm.TxCommitter); !inTransaction {
		if g.own, err = begin(ctx, pool); err != nil {
			return pool, err
		}
		pool = g.own
	}
	_, err = pool.ExecContext(ctx, g.setUp)
	return pool, err
}

// Release ends the guard once the statement has returned on pool, and its rows are closed.
func (g *Guard) Release(ctx context.Context, pool gorm.ConnPool, failed bool) {
	if g.own != nil {
		_ = g.own.Commit() // which keeps what a hook wrote, and rolls back after an error
	}
	if g.stop != nil && failed && ctx.Err() != nil {
		go g.stop(context.WithoutCancel(ctx), outside(pool))
	}
}

// GuardTransaction makes the database stop whichever statement of a transaction is running
// when the context ends, so that its locks are freed. That includes those of hooks and
// actions. Call release when the transaction has no more statements to run.
func (d Dialect) GuardTransaction(ctx context.Context, tx *gorm.DB) (release func()) {
	g := d.Guard(ctx, false)
	inner, ok := Unprepared(tx.Statement.ConnPool).(gorm.Tx)
	if g.stop == nil || !ok {
		return func() {}
	}
	pool := outside(inner)
	tx.Statement.ConnPool = &guardedTransaction{inner, pool, g.Before}
	forget := context.AfterFunc(ctx, func() { g.stop(context.WithoutCancel(ctx), pool) })
	return func() {
		if ctx.Err() == nil {
			forget()
		}
	}
}

// guardMark starts the Before of every guard that has a stop.
const guardMark = "/* agentkit "

// A guardedTransaction starts each statement with a guard's text.
type guardedTransaction struct {
	gorm.Tx
	pool   gorm.ConnPool
	before string
}

func (t *guardedTransaction) guarded(query string) string {
	if strings.HasPrefix(query, guardMark) {
		return query
	}
	return t.before + query
}

func (t *guardedTransaction) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	return t.Tx.PrepareContext(ctx, t.guarded(query))
}

func (t *guardedTransaction) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return t.Tx.ExecContext(ctx, t.guarded(query), args...)
}

func (t *guardedTransaction) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return t.Tx.QueryContext(ctx, t.guarded(query), args...)
}

func (t *guardedTransaction) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return t.Tx.QueryRowContext(ctx, t.guarded(query), args...)
}

// GetDBConn serves [gorm.DB.DB].
func (t *guardedTransaction) GetDBConn() (*sql.DB, error) {
	return (&gorm.DB{Config: &gorm.Config{ConnPool: t.pool}}).DB()
}

// Unprepared returns the pool behind the one that GORM's PrepareStmt makes.
func Unprepared(pool gorm.ConnPool) gorm.ConnPool {
	switch p := pool.(type) {
	case *gorm.PreparedStmtDB:
		return Unprepared(p.ConnPool)
	case *gorm.PreparedStmtTX:
		return Unprepared(p.Tx)
	}
	return pool
}

// outside returns the pool that a transaction came from, or else the pool itself.
func outside(pool gorm.ConnPool) gorm.ConnPool {
	if db, err := (&gorm.DB{Config: &gorm.Config{ConnPool: pool}}).DB(); err == nil {
		return db
	}
	return pool
}

type transaction interface {
	gorm.ConnPool
	gorm.TxCommitter
}

func begin(ctx context.Context, pool gorm.ConnPool) (transaction, error) {
	var tx gorm.ConnPool
	var err error
	switch pool := pool.(type) {
	case gorm.TxBeginner:
		tx, err = pool.BeginTx(ctx, nil)
	case gorm.ConnPoolBeginner:
		tx, err = pool.BeginTx(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	if tx, ok := tx.(transaction); ok {
		return tx, nil
	}
	return nil, errors.New("the connection pool cannot begin a transaction")
}
