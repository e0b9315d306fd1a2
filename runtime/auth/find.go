package auth

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Query picks tokens, newest first. The zero Query picks all, whatever their status.
type Query struct {
	// Subject, if set, picks that user's tokens.
	Subject string
	// Match, if set, picks the tokens for which it returns true. It is given every row
	// in turn, and must not use the database.
	Match func(Token) bool
	// ByStatus puts active tokens first, then expired ones, and revoked ones last.
	ByStatus bool
	// Offset skips so many of the picked tokens. Limit, unless it is zero, bounds the rest.
	Offset, Limit int
}

// List returns every token, revoked and expired ones too, newest first. Use
// [Tokens.Find] if there may be many.
func (t *Tokens) List(ctx context.Context) ([]Token, error) {
	tokens, _, err := t.Find(ctx, Query{})
	return tokens, err
}

// Find returns a page of the tokens that q picks, and how many it picks in all.
func (t *Tokens) Find(ctx context.Context, q Query) (tokens []Token, total int, err error) {
	if q.Match == nil && q.Limit > 0 {
		tokens, total, err = t.page(ctx, q)
	} else {
		tokens, total, err = t.walk(ctx, q)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("auth: listing tokens: %w", err)
	}
	return tokens, total, nil
}

// page lets the database skip and count.
func (t *Tokens) page(ctx context.Context, q Query) ([]Token, int, error) {
	where, args := q.where()
	count, err := store.Select(ctx, t.db, store.Int, "SELECT COUNT(*) FROM "+table+where, args...)
	if err != nil {
		return nil, 0, err
	}
	query, args := q.sql()
	tokens, err := store.Select(ctx, t.db, scanToken, query+" LIMIT ? OFFSET ?", append(args, q.Limit, max(q.Offset, 0))...)
	return tokens, int(count[0]), err
}

// walk reads every row, and keeps only those of the page.
func (t *Tokens) walk(ctx context.Context, q Query) (tokens []Token, total int, err error) {
	query, args := q.sql()
	err = t.db.Each(ctx, func(rows *sql.Rows) error {
		token, err := scanToken(rows)
		if err != nil || q.Match != nil && !q.Match(token) {
			return err
		}
		if total++; total > q.Offset && (q.Limit <= 0 || len(tokens) < q.Limit) {
			tokens = append(tokens, token)
		}
		return nil
	}, query, args...)
	return tokens, total, err
}

func (q Query) where() (string, []any) {
	if q.Subject == "" {
		return "", nil
	}
	return " WHERE subject = ?", []any{q.Subject}
}

func (q Query) sql() (string, []any) {
	where, args := q.where()
	order := "created_at DESC, id"
	if q.ByStatus {
		order = "CASE WHEN revoked_at > 0 THEN 2 WHEN expires_at BETWEEN 1 AND ? THEN 1 ELSE 0 END, " + order
		args = append(args, time.Now().UnixMicro())
	}
	return selectTokens + where + " ORDER BY " + order, args
}

func scanToken(rows *sql.Rows) (Token, error) {
	e, err := scan(rows)
	return e.token, err
}
