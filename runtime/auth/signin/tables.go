package signin

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const (
	clientTable     = "agentkit_signin_clients"
	codeTable       = "agentkit_signin_codes"
	connectionTable = "agentkit_signin_connections"
	accessTable     = "agentkit_signin_access"

	// maxUnusedClients caps the registrations that no user has allowed.
	maxUnusedClients = 10_000
	pruneEvery       = time.Minute
)

var (
	clientColumns     = []string{"id", "secret_hash", "name", "redirect_uris", "created_at", "allowed_at"}
	codeColumns       = []string{"hash", "client_id", "challenge", "subject", "client", "tier", "scopes", "redirect_uri", "expires_at"}
	connectionColumns = []string{"token_id", "client_id", "subject", "family_hash", "refresh_hash", "salt", "created_at", "rotated_at", "expires_at"}
	accessColumns     = []string{"hash", "scopes", "expires_at"}

	//go:embed schema.sql
	schemaSQL string
	schema    = store.Schema{Name: "signin", Version: 1, SQL: schemaSQL}

	errNoRow = errors.New("no such row")
)

// A code is a user's consent, until its client redeems it.
type code struct {
	hash, clientID, challenge, redirectURI string
	token                                  auth.Spec
	expires                                int64
}

// A connection is what a stored token needs in order to be refreshed.
type connection struct {
	tokenID, clientID, subject string
	familyHash, refreshHash    string
	// salt made the present refresh token out of the one before it.
	salt                      string
	created, rotated, expires int64
}

// An access is an access token's row, which never changes.
type access struct {
	scopes  []string
	expires int64
}

// tables holds hashes, never secrets. Its times are microseconds since 1970.
type tables struct {
	db        store.DB
	maxUnused int
	pruner    *store.Pruner
}

func now() int64 { return time.Now().UnixMicro() }

// row scans the row with the key, or returns errNoRow.
func (t *tables) row(ctx context.Context, table string, columns []string, key string, into ...any) error {
	result := errNoRow
	err := t.db.Each(ctx, func(rows *sql.Rows) error {
		result = nil
		return rows.Scan(into...)
	}, "SELECT "+strings.Join(columns, ", ")+" FROM "+table+" WHERE "+columns[0]+" = ?", key)
	if err != nil {
		return err
	}
	return result
}

func (t *tables) insert(ctx context.Context, table string, columns []string, values ...any) error {
	return t.db.Insert(ctx, table, columns, [][]any{values})
}

// addClient makes room by forgetting the oldest unused registrations. Refusing new
// ones instead would let a flood keep everyone out for good.
func (t *tables) addClient(ctx context.Context, c client) error {
	oldest, err := store.Select(ctx, t.db, store.Int, "SELECT created_at FROM "+clientTable+" WHERE allowed_at = 0 ORDER BY created_at DESC LIMIT 1 OFFSET ?", t.maxUnused-1)
	if err == nil && len(oldest) > 0 {
		_, err = t.db.Exec(ctx, "DELETE FROM "+clientTable+" WHERE allowed_at = 0 AND created_at <= ?", oldest[0])
	}
	if err != nil {
		return err
	}
	return t.insert(ctx, clientTable, clientColumns, c.id, c.secretHash, c.name, strings.Join(c.redirectURIs, " "), now(), 0)
}

func (t *tables) client(ctx context.Context, id string) (c client, err error) {
	var uris string
	err = t.row(ctx, clientTable, clientColumns[:4], id, &c.id, &c.secretHash, &c.name, &uris)
	c.redirectURIs = strings.Fields(uris)
	return c, err
}

// addCode also keeps the client's registration for good.
func (t *tables) addCode(ctx context.Context, c code) error {
	if _, err := t.db.Exec(ctx, "UPDATE "+clientTable+" SET allowed_at = ? WHERE id = ?", now(), c.clientID); err != nil {
		return err
	}
	return t.insert(ctx, codeTable, codeColumns, c.hash, c.clientID, c.challenge,
		c.token.Subject, c.token.Client, c.token.Tier, strings.Join(c.token.Scopes, " "), c.redirectURI, c.expires)
}

func (t *tables) code(ctx context.Context, hash string) (c code, err error) {
	var scopes string
	err = t.row(ctx, codeTable, codeColumns, hash, &c.hash, &c.clientID, &c.challenge,
		&c.token.Subject, &c.token.Client, &c.token.Tier, &scopes, &c.redirectURI, &c.expires)
	c.token.Scopes = strings.Fields(scopes)
	return c, err
}

func (t *tables) addConnection(ctx context.Context, c connection) error {
	return t.insert(ctx, connectionTable, connectionColumns, c.tokenID, c.clientID, c.subject, c.familyHash, c.refreshHash, c.salt, c.created, c.rotated, c.expires)
}

func (t *tables) connection(ctx context.Context, tokenID string) (c connection, err error) {
	err = t.row(ctx, connectionTable, connectionColumns, tokenID, &c.tokenID, &c.clientID, &c.subject, &c.familyHash, &c.refreshHash, &c.salt, &c.created, &c.rotated, &c.expires)
	return c, err
}

// connectionsOf returns the ids of a user's tokens, newest first.
func (t *tables) connectionsOf(ctx context.Context, subject string) ([]string, error) {
	return store.Select(ctx, t.db, store.String, "SELECT token_id FROM "+connectionTable+" WHERE subject = ? ORDER BY created_at DESC", subject)
}

func (t *tables) deleteConnection(ctx context.Context, tokenID string) error {
	_, err := t.db.Exec(ctx, "DELETE FROM "+connectionTable+" WHERE token_id = ?", tokenID)
	return err
}

// rotate replaces c's refresh token, and reports false if another request did first.
func (t *tables) rotate(ctx context.Context, c connection, refreshHash, salt string) (bool, error) {
	changed, err := t.db.Exec(ctx, "UPDATE "+connectionTable+" SET refresh_hash = ?, salt = ?, rotated_at = ? WHERE token_id = ? AND refresh_hash = ?",
		refreshHash, salt, now(), c.tokenID, c.refreshHash)
	return changed == 1, err
}

func (t *tables) addAccess(ctx context.Context, hash string, a access) error {
	return t.insert(ctx, accessTable, accessColumns, hash, strings.Join(a.scopes, " "), a.expires)
}

func (t *tables) access(ctx context.Context, hash string) (a access, err error) {
	var scopes string
	err = t.row(ctx, accessTable, accessColumns, hash, new(string), &scopes, &a.expires)
	a.scopes = strings.Fields(scopes)
	return a, err
}

// prune deletes what has expired.
func (t *tables) prune(ctx context.Context) error {
	var errs []error
	for _, table := range []string{codeTable, connectionTable, accessTable} {
		errs = append(errs, t.db.DeleteBelow(ctx, table, "expires_at", now()))
	}
	return errors.Join(errs...)
}
