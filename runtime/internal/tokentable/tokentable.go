// Package tokentable gives the console, the commands and the sign-in server the parts of an
// auth.Tokens that it does not export.
package tokentable

import "context"

// A Refusal is a reason not to admit a token. Any other error from a [Table] means that the
// database could not be asked.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals.
const (
	ErrUnknown Refusal = "no such token"
	ErrExpired Refusal = "the token has expired"
	ErrRevoked Refusal = "the token was revoked"
	ErrScope   Refusal = "the token lacks a permission"
)

// A Table holds tokens. T is auth.Token, which this package cannot import.
type Table[T any] interface {
	// Check is Tokens.Verify for a session that showed its secret earlier and kept the
	// token's id. An id is public: never take one from a request as proof.
	Check(ctx context.Context, id, scope string) (T, error)
	// Get reads a token from the database, whatever its status.
	Get(ctx context.Context, id string) (T, error)
	// End revokes a token. Of all the calls for one id, on any replica, only one is the first.
	End(ctx context.Context, id string) (_ T, first bool, _ error)
	// Delete removes a token's row, if it has one.
	Delete(ctx context.Context, id string) error
}

// A Holder is embedded in auth.Tokens. It has no exported field or method, so it adds
// nothing to that type's API.
type Holder[T any] struct{ table Table[T] }

// Hold returns the holder of a table.
func Hold[T any](table Table[T]) Holder[T] { return Holder[T]{table} }

func (h Holder[T]) held() Table[T] { return h.table } //nolint:unused // Of calls it, through a generic interface

// Of returns the table of an auth.Tokens.
func Of[T any](tokens interface{ held() Table[T] }) Table[T] { return tokens.held() }
