package write

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Status is how far a change has come.
type Status string

// The statuses. Expired is never stored: it is a Waiting or an Approved that is too old.
const (
	Waiting  Status = "needs_approval"
	Approved Status = "approved"
	Applied  Status = "applied"
	Rejected Status = "rejected"
	Expired  Status = "expired"
	// Started is an action without a transaction that has not reported success.
	Started Status = "unknown"
	// Preview is that of a dry run, which is not stored.
	Preview Status = "preview"
)

// An Entry is one row of agentkit_changes.
type Entry struct {
	// ID sorts by time. It is replaced whenever what a person would be shown is, so
	// that a decision is always about what they saw.
	ID                 string
	Subject, RequestID string
	Client, TokenID    string
	Tool               string
	// Arguments is a digest of the subject, the tool and the arguments.
	Arguments              string
	Status                 Status
	Made, Decided, Expires time.Time
	DecidedBy              string
	Detail                 Detail
}

// A Detail is what a change does, as it is stored.
type Detail struct {
	// Permissions are the caller's, with which an operator can view the change as they did.
	Permissions []string `json:"permissions,omitempty"`
	Inputs      []Field  `json:"inputs,omitempty"`
	Records     []Record `json:"records"`
	// Scope is a digest of the caller's scope, beside a record that is not in its table.
	Scope string `json:"scope,omitempty"`
	// Withheld is true in a view that leaves something out.
	Withheld bool `json:"-"`
}

// A Record is one record's part in a change.
type Record struct {
	// Key has its values in From. It is empty for a record that is yet to be created.
	Key []Field `json:"key,omitempty"`
	// Shown is the record as it stood, in From, while a change waits.
	Shown   []Field `json:"shown,omitempty"`
	Changed []Field `json:"changed,omitempty"`
	// Absent is true if the record is yet to be created, or was deleted.
	Absent bool `json:"absent,omitempty"`
	// Withheld is true in a view that leaves some of its values out.
	Withheld bool `json:"-"`
}

// A Field is an exposed field's values, as a result prints them.
type Field struct {
	Name string          `json:"name"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`
}

const (
	tableName = "agentkit_changes"
	// others are the columns beside the key, in the order of [Entry.row].
	others  = "id, client, token_id, tool, arguments, status, made_at, decided_at, expires_at, decided_by, detail"
	columns = others + ", subject, request_id"
	byKey   = " WHERE subject = ? AND request_id = ?"
)

var (
	//go:embed schema.sql
	ledgerSQL    string
	ledgerSchema = store.Schema{Name: "changes", Version: 1, SQL: ledgerSQL}
)

// Settings are a ledger's.
type Settings struct {
	// Create allows the table to be created.
	Create bool
	// Expiry is how long a request waits, and then how long its approval lasts.
	Expiry time.Duration
	// Retention is how long entries are kept, or negative for ever.
	Retention time.Duration
}

// A Ledger is agentkit_changes in one database: the audit trail of writes, their
// receipts, and the queue of approvals.
type Ledger struct {
	engine   *query.Engine
	db       store.DB
	dialect  dialect.Dialect
	settings Settings
	tools    map[string]*Tool
	// turn queues this process's writers on SQLite, whose own way of waiting is unfair.
	turn chan struct{}
	// page is the address to which an entry's ID is added to make its link, or nil.
	page atomic.Pointer[string]
	// pruner is started by the first write, so a process that only reads deletes nothing.
	pruner *store.Pruner
}

// Open returns the ledger in the engine's database.
func Open(ctx context.Context, engine *query.Engine, settings Settings) (*Ledger, error) {
	db := engine.Handle.Session(ctx, nil).DB()
	d, err := dialect.Of(db)
	if err != nil {
		return nil, err
	}
	l := &Ledger{engine: engine, dialect: d, settings: settings, tools: map[string]*Tool{}, turn: make(chan struct{}, 1)}
	l.pruner = store.NewPruner(time.Hour, engine.Log, l.Prune)
	if settings.Create {
		l.db, err = store.Open(ctx, db, ledgerSchema)
	} else {
		l.db, err = store.Existing(ctx, db, ledgerSchema)
	}
	return l, err
}

func newID(now time.Time) string {
	return fmt.Sprintf("%014x", now.UnixMicro()) + strings.ToLower(rand.Text()[:18])
}

func name(s string) string { return store.Clean(s, store.NameBytes) }

// detailBytes keeps a row, even if escaped, within MariaDB's default max_allowed_packet.
const detailBytes = 7 << 20

func (e *Entry) row() ([]any, error) {
	detail := jsonx.Marshal(&e.Detail)
	if len(detail) > detailBytes {
		return nil, invalid("the record of this change would be over %d MiB; name fewer records, or set shorter values%s", detailBytes>>20, unchanged)
	}
	return []any{
		e.ID, name(e.Client), name(e.TokenID), e.Tool, e.Arguments, string(e.Status),
		store.Micros(e.Made), store.Micros(e.Decided), store.Micros(e.Expires), name(e.DecidedBy),
		string(detail), name(e.Subject), name(e.RequestID),
	}, nil
}

func scanEntry(rows *sql.Rows) (*Entry, error) {
	e := &Entry{}
	var made, decided, expires int64
	var detail []byte
	if err := rows.Scan(&e.ID, &e.Client, &e.TokenID, &e.Tool, &e.Arguments, &e.Status, &made, &decided, &expires, &e.DecidedBy, &detail, &e.Subject, &e.RequestID); err != nil {
		return nil, err
	}
	e.Made, e.Decided, e.Expires = store.Time(made), store.Time(decided), store.Time(expires)
	if (e.Status == Waiting || e.Status == Approved) && !time.Now().Before(e.Expires) {
		e.Status = Expired
	}
	return e, json.Unmarshal(detail, &e.Detail)
}

const (
	insertEntry = "INSERT INTO " + tableName + " (" + columns + ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)"
	selectEntry = "SELECT " + columns + " FROM " + tableName
)

var updateEntry = "UPDATE " + tableName + " SET " + strings.ReplaceAll(others, ",", " = ?,") + " = ?" + byKey

// claim inserts the entry, and so makes any other call with its request_id wait for
// this transaction. If the id is taken, it locks and returns the earlier entry.
func (l *Ledger) claim(tx *gorm.DB, e *Entry) (earlier *Entry, err error) {
	row, err := e.row()
	if err != nil {
		return nil, err
	}
	// MySQL's count tells an insert from an update only if the update changes the row,
	// so it moves the entry's time by a microsecond.
	conflict, lock := " ON CONFLICT DO NOTHING", " FOR UPDATE"
	switch l.dialect {
	case dialect.MySQL:
		conflict = " ON DUPLICATE KEY UPDATE made_at = made_at ^ 1"
	case dialect.SQLite:
		lock = ""
	default:
	}
	db, ctx := l.db.In(tx), tx.Statement.Context
	if n, err := db.Exec(ctx, insertEntry+conflict, row...); err != nil || n == 1 {
		return nil, err
	}
	found, err := store.Select(ctx, db, scanEntry, selectEntry+byKey+lock, name(e.Subject), name(e.RequestID))
	if err != nil {
		return nil, err
	} else if len(found) == 0 { // pruned just now
		return nil, errConflict
	}
	return found[0], nil
}

// save writes the entry, over its claim if it has one.
func (l *Ledger) save(db *gorm.DB, e *Entry, claimed bool) error {
	statement := insertEntry
	if claimed {
		statement = updateEntry
	}
	row, err := e.row()
	if err != nil {
		return err
	}
	_, err = l.db.In(db).Exec(db.Statement.Context, statement, row...)
	return err
}

// Prune removes the entries that are older than the retention.
func (l *Ledger) Prune(ctx context.Context) error {
	if l.settings.Retention < 0 {
		return nil
	}
	return l.db.DeleteBelow(ctx, tableName, "made_at", time.Now().Add(-l.settings.Retention).UnixMicro())
}

// SetPage gives the address of the approval page, unless that is empty.
func (l *Ledger) SetPage(url string) {
	if url != "" {
		l.page.Store(new(strings.TrimSuffix(url, "/") + "/"))
	}
}

// Link returns the address at which a person decides on the entry, or "".
func (l *Ledger) Link(id string) string {
	if page := l.page.Load(); page != nil {
		return *page + id
	}
	return ""
}
