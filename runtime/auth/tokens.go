// Package auth keeps per-client bearer tokens in the application's database.
//
// A secret is shown once and stored as a hash. [Tokens.Authenticate] is the
// authenticator of an HTTP server. The signin subpackage lets users get tokens
// through the application's login, and the oauth subpackage admits JWTs.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	_ "embed"
	"encoding/base32"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

const (
	table = "agentkit_tokens"
	// A secret is prefix, id, "_" and 260 random bits. The prefix lets secret
	// scanners, and Or, recognise one.
	prefix      = "agk_"
	idLength    = 12
	secretBytes = len(prefix) + idLength + 1 + 52
)

var (
	columns      = []string{"id", "secret_hash", "subject", "client", "tier", "scopes", "created_at", "expires_at", "revoked_at", "last_used_at"}
	selectTokens = "SELECT " + strings.Join(columns, ", ") + " FROM " + table

	//go:embed schema.sql
	schemaSQL string
	schema    = store.Schema{Name: "tokens", Version: 1, SQL: schemaSQL}
)

// Options configure [Open].
type Options struct {
	// Logger is told when a last use cannot be written. Default slog.Default().
	Logger *slog.Logger
}

// Tokens is the token table. It is safe for concurrent use, by several replicas
// too.
type Tokens struct {
	heldTable

	db    store.DB
	cache *lru.Cache[string, *entry]
	loads singleflight.Group
	uses  *batch.Queue[use]
	// revocations counts this process's, each of which outdates the cache.
	revocations atomic.Int64
}

// heldTable is embedded under a name that is not exported, for [tokentable.Of] to find.
type heldTable = tokentable.Holder[Token]

// internal is the [tokentable.Table], which describes its methods.
type internal struct{ *Tokens }

// Open creates the table if it is missing, and refuses one that a newer release
// wrote. Close the result to save the last uses.
func Open(ctx context.Context, db *gorm.DB, options Options) (*Tokens, error) {
	d, err := store.Open(ctx, db, schema)
	if err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	t := &Tokens{db: d}
	t.heldTable = tokentable.Hold(internal{t})
	t.cache, _ = lru.New[string, *entry](cacheSize) // fails only on a size below one
	t.uses = batch.Start(batch.Sink[use]{Name: "token uses", Log: cmp.Or(options.Logger, slog.Default()), Write: t.saveUses})
	return t, nil
}

// Close saves the last uses that are still queued. It leaves the database open.
func (t *Tokens) Close(ctx context.Context) error { return t.uses.Close(ctx) }

// Create stores a new token and returns its secret, which cannot be read again.
// A mistake in spec is a [runtime.PublicError].
func (t *Tokens) Create(ctx context.Context, spec Spec) (_ Token, secret string, _ error) {
	return t.create(ctx, strings.ToLower(rand.Text()[:idLength]), spec)
}

// CreateOnce is [Tokens.Create] for a request that may be repeated, on any replica.
// The first call with a key creates the token. Later ones return that token, in
// whatever state it is, with an empty secret. Use a key that nobody can guess.
func (t *Tokens) CreateOnce(ctx context.Context, key string, spec Spec) (_ Token, secret string, _ error) {
	if key == "" {
		return Token{}, "", errors.New("auth: CreateOnce needs a key")
	}
	// The id comes from the key, so the primary key lets only one insert win.
	sum := sha256.Sum256([]byte(key))
	id := strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:idLength])
	token, secret, err := t.create(ctx, id, spec)
	if err != nil {
		if first, readErr := t.load(ctx, id); readErr == nil {
			return first.token, "", nil
		}
	}
	return token, secret, err
}

func (t *Tokens) create(ctx context.Context, id string, spec Spec) (_ Token, secret string, _ error) {
	if err := spec.check(); err != nil {
		return Token{}, "", err
	}
	if spec.Scopes = slices.Compact(slices.Sorted(slices.Values(spec.Scopes))); len(spec.Scopes) == 0 {
		spec.Scopes = []string{runtime.ScopeConnect}
	}
	spec.Expires = store.Time(store.Micros(spec.Expires))
	token := Token{ID: id, Spec: spec, Created: store.Time(time.Now().UnixMicro())}
	secret = prefix + token.ID + "_" + strings.ToLower(rand.Text()[:26]+rand.Text()[:26])
	row := []any{
		token.ID, string(hash(secret)), spec.Subject, spec.Client, spec.Tier, strings.Join(spec.Scopes, " "),
		store.Micros(token.Created), store.Micros(spec.Expires), 0, 0,
	}
	if err := t.db.Insert(ctx, table, columns, [][]any{row}); err != nil {
		return Token{}, "", fmt.Errorf("auth: creating a token: %w", err)
	}
	return token, secret, nil
}

// Revoke ends one token: at once in this process, and within 5 s in every other.
// Revoking twice changes nothing. An id that was never issued is an error.
func (t *Tokens) Revoke(ctx context.Context, id string) error {
	_, _, err := internal{t}.End(ctx, id)
	return err
}

func (t internal) Get(ctx context.Context, id string) (Token, error) {
	e, err := t.load(ctx, id)
	if err != nil {
		return Token{}, err
	}
	return e.token, nil
}

func (t internal) End(ctx context.Context, id string) (_ Token, first bool, _ error) {
	token, err := t.Get(ctx, id)
	if err != nil {
		return Token{}, false, err
	}
	defer t.revocations.Add(1)
	const query = "UPDATE " + table + " SET revoked_at = ? WHERE id = ? AND revoked_at = 0"
	changed, err := t.db.Exec(ctx, query, time.Now().UnixMicro(), id)
	if err != nil {
		return Token{}, false, fmt.Errorf("auth: revoking a token: %w", err)
	}
	return token, changed > 0, nil
}

func (t internal) Delete(ctx context.Context, id string) error {
	defer t.revocations.Add(1)
	if _, err := t.db.Exec(ctx, "DELETE FROM "+table+" WHERE id = ?", id); err != nil {
		return fmt.Errorf("auth: deleting a token: %w", err)
	}
	return nil
}

// hash needs no salt or stretching, since a secret is random and long.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return hex.AppendEncode(make([]byte, 0, 2*sha256.Size), sum[:])
}

func scan(rows *sql.Rows) (*entry, error) {
	var (
		e                               entry
		scopes                          string
		created, expires, revoked, used int64
	)
	t := &e.token
	err := rows.Scan(&t.ID, &e.hash, &t.Subject, &t.Client, &t.Tier, &scopes, &created, &expires, &revoked, &used)
	t.Scopes = strings.Fields(scopes)
	t.Created, t.Expires, t.Revoked, t.LastUsed = store.Time(created), store.Time(expires), store.Time(revoked), store.Time(used)
	e.used.Store(used)
	return &e, err
}
