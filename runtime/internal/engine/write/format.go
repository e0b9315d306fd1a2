package write

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// schemaSQL also says what each column means.
//
//go:embed schema.sql
var schemaSQL string

const (
	// others are the columns of agentkit_changes beside its key, in the order of [Change.row].
	others = "id, client, token_id, tool, arguments, status, made_at, decided_at, expires_at, decided_by, " +
		"overruled_by, overruled_at, detail_bytes, detail, account"
	columns = others + ", subject, request_id"
	byKey   = " WHERE subject = ? AND request_id = ?"

	selectChange = "SELECT " + columns + ", undone_by FROM agentkit_changes"
	insertChange = "INSERT INTO agentkit_changes (" + columns + ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"

	// mostBytes keeps a statement, even if escaped, within MariaDB's default max_allowed_packet.
	mostBytes = 7 << 20
)

var (
	updateChange  = "UPDATE agentkit_changes SET " + strings.ReplaceAll(others, ",", " = ?,") + " = ?" + byKey
	recordColumns = []string{"change_id", "ordinal", "made_at", "resource", "record_key", "detail", "copies"}
)

// A storedChange is the JSON in agentkit_changes.detail.
type storedChange struct {
	Permissions []string      `json:"permissions,omitempty"`
	Inputs      []FieldChange `json:"inputs,omitempty"`
	// Records are here until the change is applied, and then have rows of their own.
	Records []storedRecord `json:"records,omitempty"`
	// Scope is where the first release kept that of its records.
	Scope string `json:"scope,omitempty"`
}

// A storedRecord is one record's part in a change, as the ledger has it. The first release
// stored no resource, ability, identity or scope.
type storedRecord struct {
	Resource string           `json:"resource,omitempty"`
	Ability  resource.Ability `json:"ability,omitempty"`
	// Key and Shown have their values in From.
	Key     []FieldChange `json:"key,omitempty"`
	Shown   []FieldChange `json:"shown,omitempty"`
	Changed []FieldChange `json:"changed,omitempty"`
	// Absent is true if the record is yet to be created, or was deleted.
	Absent bool `json:"absent,omitempty"`
	// Identity and Scope are from [identityOf] the record and [scopeOf] the caller.
	Identity string       `json:"identity,omitempty"`
	Scope    string       `json:"scope,omitempty"`
	Links    []storedLink `json:"links,omitempty"`
	// Restores is true if a soft delete is lifted.
	Restores bool `json:"restores,omitempty"`
	// Copied is true if the ledger has the record's copies.
	Copied bool `json:"copied,omitempty"`
	// Found is the identity before the change, of a record that has no time of creation.
	Found string `json:"found,omitempty"`

	// copies is the JSON of its [copies], which has a column of its own. Only an undo reads it.
	copies []byte
}

// A storedLink is one that a change added or removed. Its target has its fields in Shown.
type storedLink struct {
	Relation string       `json:"relation"`
	Added    bool         `json:"added,omitempty"`
	Target   storedRecord `json:"target"`
}

// newID returns an ID that sorts by time.
func newID(now time.Time) string {
	return fmt.Sprintf("%014x", now.UnixMicro()) + strings.ToLower(rand.Text()[:18])
}

// name returns text as its column holds it. What does not fit ends in its digest, so that two
// subjects or keys never become one.
func name(s string) string {
	if store.Clean(s, store.NameBytes) == s {
		return s
	}
	sum := digest(s)
	return store.Clean(s, store.NameBytes-len(sum)) + sum
}

// row returns the change's values for [columns], and the size of its detail.
func (c *Change) row() (_ []any, bytes int) {
	stored, requestID := storedChange{Permissions: c.Scopes, Inputs: c.Inputs}, name(c.RequestID)
	if c.Status != Applied {
		stored.Records = c.records
	}
	if c.Status == Replaced {
		requestID += "\n" + c.ID
	}
	detail := jsonx.Marshal(&stored)
	return []any{
		c.ID, name(c.Client), name(c.TokenID), c.Tool, c.arguments, string(c.Status),
		store.Micros(c.Time), store.Micros(c.Decided), store.Micros(c.Expires), name(c.DecidedBy),
		name(c.OverruledApprover), store.Micros(c.OverruledApproval), len(detail), string(detail), name(c.account),
		name(c.Subject), requestID,
	}, len(detail)
}

// recordRows returns an applied change's values for [recordColumns], and the size of
// their details and copies.
func (c *Change) recordRows() (rows [][]any, bytes int) {
	for i, r := range c.records {
		key, detail := name(keyText(r.Key)), jsonx.Marshal(&r)
		rows = append(rows, []any{c.ID, i, store.Micros(c.Time), r.Resource, key, string(detail), string(r.copies)})
		bytes += len(detail) + len(r.copies)
	}
	return rows, bytes
}

func (l *Ledger) scanChange(rows *sql.Rows) (*Change, error) {
	c := &Change{}
	var made, decided, expires, overruled, bytes int64
	var detail []byte
	if err := rows.Scan(&c.ID, &c.Client, &c.TokenID, &c.Tool, &c.arguments, &c.Status, &made, &decided, &expires,
		&c.DecidedBy, &c.OverruledApprover, &overruled, &bytes, &detail, &c.account,
		&c.Subject, &c.RequestID, &c.UndoneBy); err != nil {
		return nil, err
	}
	c.Time, c.Decided, c.Expires = store.Time(made), store.Time(decided), store.Time(expires)
	c.OverruledApproval = store.Time(overruled)
	c.RequestID, _, _ = strings.Cut(c.RequestID, "\n")
	if c.Open() && !time.Now().Before(c.Expires) {
		c.Status = Expired
	}
	var stored storedChange
	err := json.Unmarshal(detail, &stored)
	c.Scopes, c.Inputs = stored.Permissions, stored.Inputs
	l.name(c)
	for _, s := range stored.Records {
		s.Resource, s.Ability, s.Scope = cmp.Or(s.Resource, c.Resource), cmp.Or(s.Ability, c.Ability), cmp.Or(s.Scope, stored.Scope)
		c.records = append(c.records, s)
	}
	return c, err
}

// scanRecord reads a detail and its copies.
func scanRecord(rows *sql.Rows) (r storedRecord, err error) {
	var detail []byte
	if err = rows.Scan(&detail, &r.copies); err == nil {
		err = json.Unmarshal(detail, &r)
	}
	return r, err
}
