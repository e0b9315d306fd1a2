// Package cursor seals a position in a list, so that its holder can neither read
// it, change it, nor use it for another query.
package cursor

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/base64"
	"errors"
)

// ErrInvalid is the error for every cursor that does not open.
var ErrInvalid = errors.New("invalid cursor")

// A Part is one value of a position.
type Part struct {
	// Value is a driver's value, or a [Digest].
	Value driver.Value
	// Width is the least room that the value takes. It hides the length, and the
	// nullness, of a value that the cursor's holder may not know.
	Width int
}

// A Sealer seals with its first key, and opens with any.
type Sealer struct {
	// Random is true if the key was made up, so that no other process opens the cursors.
	Random  bool
	ciphers []cipher.AEAD
}

// New returns a sealer for the secrets, or with a random key if there are none.
func New(secrets [][]byte) (*Sealer, error) {
	s := &Sealer{Random: len(secrets) == 0}
	if s.Random {
		secrets = [][]byte{[]byte(rand.Text() + rand.Text())}
	}
	for _, secret := range secrets {
		key, err := hkdf.Key(sha256.New, secret, nil, "agentkit cursor v1", 32)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		s.ciphers = append(s.ciphers, aead)
	}
	return s, nil
}

const blockSize = 16

// Seal returns a cursor that opens only with the same binding.
func (s *Sealer) Seal(position []Part, binding []byte) (string, error) {
	plain, size := make([]byte, 0, 64), 0
	for _, p := range position {
		before := len(plain)
		var err error
		if plain, err = appendValue(plain, p.Value); err != nil {
			return "", err
		}
		size += max(len(plain)-before, p.Width)
	}
	size = (size + blockSize - 1) / blockSize * blockSize
	plain = append(plain, make([]byte, size-len(plain))...)
	return base64.RawURLEncoding.EncodeToString(s.ciphers[0].Seal(nil, nil, plain, binding)), nil
}

// Open returns the position in a cursor, or [ErrInvalid].
func (s *Sealer) Open(cursor string, binding []byte) ([]driver.Value, error) {
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err != nil {
		return nil, ErrInvalid
	}
	for _, aead := range s.ciphers {
		if plain, err := aead.Open(nil, nil, sealed, binding); err == nil {
			return decode(plain)
		}
	}
	return nil, ErrInvalid
}
