package trail

import (
	"context"
	"log/slog"
	"math/bits"

	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
)

// transact commits what write does. If a table has been dropped, it is made again
// and write gets a second try.
func transact(ctx context.Context, db store.DB, logger *slog.Logger, write func(tx store.DB) error) error {
	err := db.Transaction(ctx, write)
	if err != nil && db.Repair(ctx) {
		logger.Error("agentkit: a table had been dropped, with what it held, and was made again", "cause", redact.Error(err))
		return db.Transaction(ctx, write)
	}
	return err
}

// inPieces writes rows in order, in pieces whose lengths are powers of two. Each
// length is a statement of its own, which PostgreSQL keeps prepared on every
// connection, so batches of all lengths would fill its memory.
func inPieces(ctx context.Context, rows [][]any, write func([][]any) error) error {
	const longest = 64
	for len(rows) > 0 {
		n := min(1<<(bits.Len(uint(len(rows)))-1), longest)
		if err := write(rows[:n]); err != nil {
			return err
		}
		batch.Progress(ctx)
		rows = rows[n:]
	}
	return nil
}
