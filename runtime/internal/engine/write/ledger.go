package write

import (
	"context"
	"database/sql"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// Settings are a ledger's.
type Settings struct {
	// Create allows the tables to be created and migrated.
	Create bool
	// Expiry is how long a request waits, and then how long its approval lasts.
	Expiry time.Duration
	// Retention is how long changes are kept, or negative for ever.
	Retention time.Duration
}

// A Ledger is the record of changes in one database: the audit trail of writes, their
// receipts, and the queue of approvals.
type Ledger struct {
	engine   *query.Engine
	db       store.DB
	dialect  dialect.Dialect
	settings Settings
	// writes has every tool. Tools has them by name, and so only one of the undos. Sources
	// has their resources and the targets of their links, by ID.
	writes  []*Tool
	tools   map[string]*Tool
	sources map[string]*query.Source
	// turn queues this process's writers on SQLite, whose own way of waiting is unfair.
	turn chan struct{}
	// page is the address to which a change's ID is added to make its link, or nil.
	page atomic.Pointer[string]
	// Witness is that of the last server to be built on the tools, or nil.
	Witness atomic.Pointer[Witness]
	// pruner is started by the first write, so a process that only reads deletes nothing.
	pruner *store.Pruner
	// indexed is set once [Ledger.index] has nothing left to do.
	indexed atomic.Bool
}

// A Witness runs a person's undo within an audit event, as a server runs an agent's call.
type Witness func(ctx context.Context, call Call, via, actor string, undo func(context.Context) error) error

// Open returns the ledger in the engine's database.
func Open(ctx context.Context, engine *query.Engine, settings Settings) (*Ledger, error) {
	db := engine.Handle.Session(ctx, nil).DB()
	d, err := dialect.Of(db)
	if err != nil {
		return nil, err
	}
	l := &Ledger{engine: engine, dialect: d, settings: settings, tools: map[string]*Tool{}, sources: map[string]*query.Source{}}
	l.pruner = store.NewPruner(time.Hour, engine.Log, l.Prune)
	if d.Traits().Embedded {
		l.turn = make(chan struct{}, 1)
	}
	open := store.Existing
	if settings.Create {
		open = store.Open
	}
	l.db, err = open(ctx, db, store.Schema{Name: "changes", Version: 1, SQL: schemaSQL})
	return l, err
}

// Tool returns the tool with a name, or nil if the application no longer has it.
func (l *Ledger) Tool(name string) *Tool { return l.tools[name] }

// name fills in what follows from a change's tool.
func (l *Ledger) name(c *Change) {
	if t := l.tools[c.Tool]; t != nil {
		if c.Resource, c.Ability = t.spec.ID(), t.Ability; t.action != nil {
			c.Description = t.action.Description
		}
		if t.Ability == resource.Undo && c.records != nil { // whose tool is shared
			c.Resource = c.records[0].Resource
		}
	}
}

// claim inserts the change as applied, and so makes any other call with its request_id
// wait for this transaction. If the id is taken, it locks and returns the earlier change.
func (l *Ledger) claim(tx *gorm.DB, c *Change) (earlier *Change, err error) {
	conflict := " " + strings.ReplaceAll(l.dialect.Storage().OnTaken, "{column}", "made_at")
	lock := l.dialect.Traits().ForUpdate
	db, ctx := l.db.In(tx), tx.Statement.Context
	row, _ := c.row()
	if n, err := db.Exec(ctx, insertChange+conflict, row...); err != nil || n == 1 {
		return nil, err
	}
	found, err := store.Select(ctx, db, l.scanChange, selectChange+byKey+lock, name(c.Subject), name(c.RequestID))
	if err != nil {
		return nil, err
	} else if len(found) == 0 { // pruned just now
		return nil, errConflict
	}
	return found[0], nil
}

// record stores a change over its claim, or else over the earlier one with its request_id.
// An earlier one that it replaces is kept if a person had approved it.
func (l *Ledger) record(tx *gorm.DB, c, earlier *Change) error {
	db, ctx := l.db.In(tx), tx.Statement.Context
	if earlier != nil && earlier.ID != c.ID && earlier.DecidedBy != "" {
		earlier.Status = Replaced
		row, _ := earlier.row()
		if _, err := db.Exec(ctx, insertChange, row...); err != nil {
			return err
		}
	}
	if earlier != nil || c.Status != Applied {
		row, bytes := c.row()
		if bytes > mostBytes {
			return errUnrecordable
		}
		if c.Status == Waiting {
			if err := makeRoom(ctx, db, c, bytes); err != nil {
				return err
			}
		}
		if _, err := db.Exec(ctx, updateChange, row...); err != nil || c.Status != Applied {
			return err
		}
	}
	rows, bytes := c.recordRows()
	if bytes > mostBytes {
		return errUnrecordable
	}
	return db.Insert(ctx, "agentkit_change_records", recordColumns, rows)
}

// What one subject may have waiting for a person.
const (
	mostWaiting      = 100
	mostWaitingBytes = 8 << 20
)

// makeRoom fails if the request's subject has too much waiting. Requests that have expired
// unanswered give way, the oldest first.
func makeRoom(ctx context.Context, db store.DB, c *Change, bytes int) error {
	type request struct {
		id      string
		expires int64
		bytes   int
	}
	const others = "SELECT request_id, expires_at, detail_bytes FROM agentkit_changes " +
		"WHERE subject = ? AND request_id <> ? AND status = ? ORDER BY expires_at"
	waiting, err := store.Select(ctx, db, func(rows *sql.Rows) (r request, err error) {
		err = rows.Scan(&r.id, &r.expires, &r.bytes)
		return r, err
	}, others, name(c.Subject), name(c.RequestID), string(Waiting))
	for _, r := range waiting {
		bytes += r.bytes
	}
	for ; err == nil && (len(waiting) >= mostWaiting || bytes > mostWaitingBytes); waiting = waiting[1:] {
		oldest := waiting[0]
		if oldest.expires > c.Time.UnixMicro() {
			return errTooManyWaiting
		}
		bytes -= oldest.bytes
		_, err = db.Exec(ctx, "DELETE FROM agentkit_changes"+byKey+" AND status = ? AND expires_at = ?",
			name(c.Subject), oldest.id, string(Waiting), oldest.expires)
	}
	return err
}

// Decide records a person's answer, and reports whether the change was open to it. An
// approval can be overruled until it is used.
func (l *Ledger) Decide(ctx context.Context, id, by string, approve bool) (bool, error) {
	now, to, alsoFrom := time.Now(), Rejected, Approved
	if approve {
		to, alsoFrom = Approved, Waiting
	}
	// MySQL assigns from left to right, so the earlier decision is moved first.
	const decide = "UPDATE agentkit_changes SET overruled_by = decided_by, overruled_at = decided_at, " +
		"status = ?, decided_by = ?, decided_at = ?, expires_at = ? WHERE id = ? AND status IN (?, ?) AND expires_at > ?"
	n, err := l.db.Exec(ctx, decide, string(to), name(by), now.UnixMicro(), now.Add(l.settings.Expiry).UnixMicro(),
		id, string(Waiting), string(alsoFrom), now.UnixMicro())
	return n == 1, err
}

// SetPage gives the address of the approval page, unless that is empty.
func (l *Ledger) SetPage(url string) {
	if url != "" {
		l.page.Store(new(strings.TrimSuffix(url, "/") + "/"))
	}
}

// Link returns the address at which a person decides on the change, or "".
func (l *Ledger) Link(id string) string {
	if page := l.page.Load(); page != nil {
		return *page + id
	}
	return ""
}
