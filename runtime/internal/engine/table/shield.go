package table

import (
	"errors"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// Shielded returns a session whose transaction, if it is in one, survives a query that fails.
// That query may have met a hidden record, and must then be asked again in another way.
func (s Session) Shielded() Session {
	s.shielded = true
	return s
}

func (s Session) inTransaction() bool {
	_, is := s.db.Statement.ConnPool.(gorm.TxCommitter)
	return is
}

// shield runs a query, after a savepoint if the session needs one.
func (s Session) shield(d dialect.Dialect, query func() error) error {
	if !s.shielded || !s.inTransaction() || !d.Traits().Aborts {
		return query()
	}
	send := func(command string) error {
		_, err := dialect.Unprepared(s.db.Statement.ConnPool).ExecContext(s.ctx, command+" agentkit_read")
		return err
	}
	if err := send("SAVEPOINT"); err != nil {
		return err
	}
	if err := query(); err != nil {
		return errors.Join(err, send("ROLLBACK TO SAVEPOINT"), send("RELEASE SAVEPOINT"))
	}
	return send("RELEASE SAVEPOINT")
}
