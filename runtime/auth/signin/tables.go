package signin

import (
	"context"
	"database/sql"
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

const (
	clientTable     = "agentkit_signin_clients"
	codeTable       = "agentkit_signin_codes"
	connectionTable = "agentkit_signin_connections"
	accessTable     = "agentkit_signin_access"
	spentTable      = "agentkit_signin_spent"

	// maxUnusedClients caps the registrations that no user has allowed.
	maxUnusedClients = 10_000
)

var (
	clientColumns = []string{"id", "secret_hash", "name", "redirect_uris", "created_at", "allowed_at"}
	codeColumns   = []string{
		"hash", "client_id", "challenge", "subject", "client", "tier", "scopes", "redirect_uri", "expires_at", "account",
	}
	connectionColumns = []string{
		"token_id", "client_id", "subject", "family_hash", "refresh_hash", "created_at", "expires_at", "account",
	}
	accessColumns = []string{"hash", "scopes", "expires_at"}
	spentColumns  = []string{"hash", "salt", "expires_at"}

	//go:embed schema.sql
	schemaSQL string
	schema    = store.Schema{Name: "signin", Version: 1, SQL: schemaSQL}
)

// errNoRow is the token table's, since a credential is unknown whichever of its rows is missing.
const errNoRow = tokentable.ErrUnknown

// A code is a user's consent, until its client redeems it.
type code struct {
	hash, clientID, challenge, redirectURI string
	token                                  auth.Spec
	account                                string
	expires                                int64
}

// A connection is what a stored token needs in order to be refreshed.
type connection struct {
	tokenID, clientID, subject, account string
	familyHash, refreshHash             string
	// expires is brought forward when this package ends the connection.
	created, expires int64
}

// A spent is a refresh token that was replaced. Its grace lasts until it expires.
type spent struct {
	// salt made the next refresh token out of this one.
	salt    string
	expires int64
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
}

func now() int64 { return time.Now().UnixMicro() }

// row scans the row with the key, or returns errNoRow.
func (t *tables) row(ctx context.Context, table string, columns []string, key string, into ...any) error {
	var result error = errNoRow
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

// deleteIdleClients forgets the clients that were last allowed before a time, and have
// no connection.
func (t *tables) deleteIdleClients(ctx context.Context, before int64) error {
	_, err := t.db.Exec(ctx, "DELETE FROM "+clientTable+" WHERE allowed_at BETWEEN 1 AND ?"+
		" AND NOT EXISTS (SELECT 1 FROM "+connectionTable+" WHERE client_id = "+clientTable+".id)", before)
	return err
}

// addCode also keeps the client's registration from making room for new ones.
func (t *tables) addCode(ctx context.Context, c code) error {
	if _, err := t.db.Exec(ctx, "UPDATE "+clientTable+" SET allowed_at = ? WHERE id = ?", now(), c.clientID); err != nil {
		return err
	}
	return t.insert(ctx, codeTable, codeColumns, c.hash, c.clientID, c.challenge,
		c.token.Subject, c.token.Client, c.token.Tier, strings.Join(c.token.Scopes, " "), c.redirectURI, c.expires, c.account)
}

func (t *tables) code(ctx context.Context, hash string) (c code, err error) {
	var scopes string
	err = t.row(ctx, codeTable, codeColumns, hash, &c.hash, &c.clientID, &c.challenge,
		&c.token.Subject, &c.token.Client, &c.token.Tier, &scopes, &c.redirectURI, &c.expires, &c.account)
	c.token.Scopes = strings.Fields(scopes)
	return c, err
}

// addConnection fills in salt and rotated_at, which have no default and are no longer read.
func (t *tables) addConnection(ctx context.Context, c connection) error {
	return t.insert(ctx, connectionTable, slices.Concat(connectionColumns, []string{"salt", "rotated_at"}),
		c.tokenID, c.clientID, c.subject, c.familyHash, c.refreshHash, c.created, c.expires, c.account, "", 0)
}

func (t *tables) connection(ctx context.Context, tokenID string) (c connection, err error) {
	err = t.row(ctx, connectionTable, connectionColumns, tokenID,
		&c.tokenID, &c.clientID, &c.subject, &c.familyHash, &c.refreshHash, &c.created, &c.expires, &c.account)
	return c, err
}

// connectionsOf returns the ids of a user's connections that are not known to have
// ended, newest first.
func (t *tables) connectionsOf(ctx context.Context, subject string) ([]string, error) {
	const query = "SELECT token_id FROM " + connectionTable + " WHERE subject = ? AND expires_at > ? ORDER BY created_at DESC"
	return store.Select(ctx, t.db, store.String, query, subject, now())
}

// endedConnections returns the ids of some connections that ended before a time.
func (t *tables) endedConnections(ctx context.Context, before int64) ([]string, error) {
	const query = "SELECT token_id FROM " + connectionTable + " WHERE expires_at < ? LIMIT 500"
	return store.Select(ctx, t.db, store.String, query, before)
}

func (t *tables) endConnection(ctx context.Context, tokenID string) error {
	const query = "UPDATE " + connectionTable + " SET expires_at = ? WHERE token_id = ? AND expires_at > ?"
	_, err := t.db.Exec(ctx, query, now(), tokenID, now())
	return err
}

func (t *tables) deleteConnection(ctx context.Context, tokenID string) error {
	_, err := t.db.Exec(ctx, "DELETE FROM "+connectionTable+" WHERE token_id = ?", tokenID)
	return err
}

// rotate replaces c's refresh token, and reports false if another request did first.
func (t *tables) rotate(ctx context.Context, c connection, refreshHash string, old spent) (won bool, err error) {
	const query = "UPDATE " + connectionTable + " SET refresh_hash = ? WHERE token_id = ? AND refresh_hash = ?"
	err = t.db.Transaction(ctx, func(tx store.DB) error {
		changed, err := tx.Exec(ctx, query, refreshHash, c.tokenID, c.refreshHash)
		if won = changed == 1; err != nil || !won {
			return err
		}
		return tx.Insert(ctx, spentTable, spentColumns, [][]any{{c.refreshHash, old.salt, old.expires}})
	})
	return won, err
}

func (t *tables) spent(ctx context.Context, hash string) (s spent, err error) {
	err = t.row(ctx, spentTable, spentColumns, hash, new(string), &s.salt, &s.expires)
	return s, err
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
