package servers

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/dev/bench/tickets"
)

// serveTyped is the least that a server on database/sql can do: fixed SQL, and a Scan
// into typed fields. It shows how much room agentkit has left.
func serveTyped(ctx context.Context, c Config) error {
	db, err := Open(c.DSN, c.Schema)
	if err != nil {
		return err
	}
	pool, err := db.DB()
	if err != nil {
		return err
	}
	columns, more := 5, ""
	if c.Name == TypedWhole {
		columns, more = 9, ", org_id, owner_id, body, secret"
	}
	fixed := func(sql string) string {
		return strings.Replace(fmt.Sprintf(sql, strconv.Itoa(Org)), " FROM", more+" FROM", 1)
	}
	get, list := fixed(GetSQL), fixed(ListSQL)
	return c.listen(ctx, floor{structured: true, find: func(ctx context.Context, q question, each func(*view)) error {
		sql, argument := get, any(q.ID)
		if q.Status != "" {
			sql, argument = list, q.Status
		}
		rows, err := pool.QueryContext(ctx, sql, argument)
		if err != nil {
			return err
		}
		defer rows.Close()
		var v view
		var t tickets.Ticket
		into := []any{&v.ID, &v.Subject, &v.Status, &v.Priority, &v.CreatedAt, &t.OrgID, &t.OwnerID, &t.Body, &t.Secret}
		for rows.Next() {
			if err := rows.Scan(into[:columns]...); err != nil {
				return err
			}
			each(&v)
		}
		return rows.Err()
	}})
}
