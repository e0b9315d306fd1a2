package write

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Query picks changes. A field that is zero picks any.
type Query struct {
	ID            string
	Status        []Status
	Subject, Tool string
	// RequestID is unique among one subject's changes.
	RequestID string
	// Resource and Key pick the changes of one record, such as "ticket" and "id=45",
	// whatever came of them. Key alone picks nothing.
	Resource, Key string
	// After is the ID of the last change of the page before.
	After string
	// Limit is 50 by default, and 500 at most.
	Limit int

	account string
}

// Own narrows a query to the caller's own changes. Those of an earlier holder of the same
// subject are not among them, if both have an account.
func Own(caller policy.Caller, q Query) Query {
	q.Subject, q.account = caller.Subject, core.Account(caller)
	return q
}

func otherAccount(a, b *Change) bool {
	return a.account != b.account && a.account != "" && b.account != ""
}

// Find returns changes as they are stored, the newest first. Pass each through
// [Viewer.View] before anyone sees it.
func (l *Ledger) Find(ctx context.Context, q Query) ([]*Change, error) {
	if q.Resource == "" && q.Key == "" {
		statement, args := q.sql("1=1")
		return store.Select(ctx, l.db, l.scanChange, statement+" LIMIT ?", append(args, q.Limit)...)
	}
	const touches = "id IN (SELECT change_id FROM agentkit_change_records WHERE resource = ?"
	statement, args := q.sql(touches+")", name(q.Resource))
	if q.Key != "" {
		statement, args = q.sql(touches+" AND record_key = ?)", name(q.Resource), name(q.Key))
	}
	found, err := store.Select(ctx, l.db, l.scanChange, statement+" LIMIT ?", append(args, q.Limit)...)
	if err != nil {
		return nil, err
	}
	unapplied, err := l.findUnapplied(ctx, q)
	found = append(found, unapplied...)
	slices.SortFunc(found, func(a, b *Change) int { return cmp.Compare(b.ID, a.ID) })
	return found[:min(len(found), q.Limit)], err
}

// findUnapplied reads through the changes whose records have no rows of their own. They are
// few, since each waits for a person or was decided by one.
func (l *Ledger) findUnapplied(ctx context.Context, q Query) (found []*Change, err error) {
	errEnough := errors.New("enough")
	picked := func(r storedRecord) bool { return r.Resource == q.Resource && (q.Key == "" || keyText(r.Key) == q.Key) }
	statement, args := q.sql("status IN (?, ?, ?, ?, ?)",
		string(Waiting), string(Approved), string(Rejected), string(Replaced), string(Started))
	err = l.db.Each(ctx, func(rows *sql.Rows) error {
		c, err := l.scanChange(rows)
		if err != nil || !slices.ContainsFunc(c.records, picked) {
			return err
		}
		if found = append(found, c); len(found) == q.Limit {
			return errEnough
		}
		return nil
	}, statement, args...)
	if errors.Is(err, errEnough) {
		return found, nil
	}
	return found, err
}

// sql selects the changes that meet a condition, and all of the query but its record.
func (q Query) sql(condition string, args ...any) (string, []any) {
	terms := []string{condition}
	for _, c := range [][2]string{
		{"id = ?", q.ID}, {"subject = ?", q.Subject}, {"request_id = ?", q.RequestID},
		{"tool = ?", q.Tool}, {"id < ?", q.After}, {"account IN ('', ?)", q.account},
	} {
		if c[1] != "" {
			terms, args = append(terms, c[0]), append(args, name(c[1]))
		}
	}
	var either []string
	now := time.Now().UnixMicro()
	for _, status := range q.Status {
		switch status {
		case Waiting, Approved:
			either, args = append(either, "status = ? AND expires_at > ?"), append(args, string(status), now)
		case Expired:
			either = append(either, "status IN (?, ?) AND expires_at <= ?")
			args = append(args, string(Waiting), string(Approved), now)
		default:
			either, args = append(either, "status = ?"), append(args, name(string(status)))
		}
	}
	if either != nil {
		terms = append(terms, "("+strings.Join(either, " OR ")+")")
	}
	return selectChange + " WHERE " + strings.Join(terms, " AND ") + " ORDER BY id DESC", args
}

// complete reads the records of an applied change, without their copies, unless it has them.
func (l *Ledger) complete(ctx context.Context, c *Change) (err error) {
	if c.records == nil {
		const records = "SELECT detail, '' FROM agentkit_change_records WHERE change_id = ? ORDER BY ordinal"
		c.records, err = store.Select(ctx, l.db, scanRecord, records, c.ID)
	}
	return err
}

// Prune removes the changes that are older than the retention, and a day after they
// expired the requests that nobody answered.
func (l *Ledger) Prune(ctx context.Context) error {
	if now := time.Now(); l.settings.Retention >= 0 {
		for _, table := range []string{"agentkit_changes", "agentkit_change_records"} {
			if err := l.db.DeleteBelow(ctx, table, "made_at", now.Add(-l.settings.Retention).UnixMicro()); err != nil {
				return err
			}
		}
		const unanswered = "DELETE FROM agentkit_changes WHERE status = ? AND expires_at < ?"
		if _, err := l.db.Exec(ctx, unanswered, string(Waiting), now.Add(-24*time.Hour).UnixMicro()); err != nil {
			return err
		}
	}
	return l.index(ctx)
}

// index gives rows of their own to the records of the changes that the first release
// applied, so that they can be found. That is no part of the SQL migration, since only
// the tools know each change's resource, and since it need not hold up a start.
func (l *Ledger) index(ctx context.Context) error {
	const old = selectChange + " WHERE id > ? AND status = ? AND detail_bytes = 0 AND tool IN ? ORDER BY id LIMIT 20"
	for after := ""; !l.indexed.Load(); {
		found, err := store.Select(ctx, l.db, l.scanChange, old, after, string(Applied), slices.Collect(maps.Keys(l.tools)))
		if err != nil {
			return err
		}
		for _, c := range found {
			if err := l.db.Transaction(ctx, func(db store.DB) error {
				row, _ := c.row()
				if n, err := db.Exec(ctx, updateChange+" AND detail_bytes = 0", row...); err != nil || n == 0 {
					return err // or another process was first
				}
				rows, _ := c.recordRows()
				return db.Insert(ctx, "agentkit_change_records", recordColumns, rows)
			}); err != nil {
				return err
			}
			after = c.ID
		}
		l.indexed.Store(found == nil)
	}
	return nil
}
