package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/redact"
)

const probeTimeout = 3 * time.Second

// Announce logs at start-up that the tables take no rows, which would otherwise show
// only after the first call.
func (d DB) Announce(ctx context.Context, logger *slog.Logger) {
	if d.mode.survey != nil {
		return
	}
	if err := d.probe(ctx); err != nil {
		logger.Error("agentkit: the "+d.schema.Name+" tables cannot be written, so nothing will be stored in them", "cause", redact.Error(err))
	}
}

// probe tries twice more, since SQLite refuses a writer while another is busy.
func (d DB) probe(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for attempt := range 3 {
		time.Sleep(time.Duration(attempt) * 50 * time.Millisecond)
		if err = d.writeNothing(ctx); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

// writeNothing runs statements that need the right to write, and match no row. Only a
// table with a key of its own is ever updated, so no other needs the right to.
func (d DB) writeNothing(ctx context.Context) error {
	for _, creation := range slices.Concat(d.schema.migrations()...) {
		table, part := created(creation)
		if table == "" || part != "" {
			continue
		}
		_, columns, _ := strings.Cut(creation, "(")
		first := strings.Fields(columns)[0]
		statements := []string{"INSERT INTO %[1]s SELECT * FROM %[1]s WHERE 1 = 0"}
		if strings.Contains(columns, "PRIMARY KEY") {
			statements = append(statements, "UPDATE %[1]s SET "+first+" = "+first+" WHERE 1 = 0")
		}
		for _, statement := range statements {
			if _, err := d.Exec(ctx, fmt.Sprintf(statement, table)); err != nil {
				return fmt.Errorf("%s: %w", table, err)
			}
		}
	}
	return nil
}
