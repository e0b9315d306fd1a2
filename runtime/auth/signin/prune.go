package signin

import (
	"context"
	"errors"
	"time"
)

const (
	pruneEvery = time.Hour
	// keepEnded lets an operator still see a connection that has ended, and lets its
	// client sign in again without registering.
	keepEnded = 30 * 24 * time.Hour
)

// prune deletes the secrets that have expired, the connections that ended keepEnded ago,
// and the clients that are left without one.
func (s *Server) prune(ctx context.Context) error {
	var errs []error
	for _, table := range []string{codeTable, accessTable, spentTable} {
		errs = append(errs, s.tables.db.DeleteBelow(ctx, table, "expires_at", now()))
	}
	before := now() - keepEnded.Microseconds()
	errs = append(errs, s.pruneConnections(ctx, before), s.tables.deleteIdleClients(ctx, before))
	return errors.Join(errs...)
}

// pruneConnections deletes each token first, since only its connection's row says that
// nobody made it by hand.
func (s *Server) pruneConnections(ctx context.Context, before int64) error {
	for {
		ids, err := s.tables.endedConnections(ctx, before)
		if err != nil || len(ids) == 0 {
			return err
		}
		for _, id := range ids {
			if err := s.tokens.Delete(ctx, id); err != nil {
				return err
			}
			if err := s.tables.deleteConnection(ctx, id); err != nil {
				return err
			}
		}
	}
}
