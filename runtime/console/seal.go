package console

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"time"
)

// maxSealed is what browsers and proxies take in an address, with room to spare.
const maxSealed = 3000

// A sealer puts a page's state in an address or a cookie, where any replica can
// read it and nobody else can read or make it.
type sealer struct{ cipher cipher.AEAD }

// None of these steps can fail, with a key of this size.
func newSealer(sessionKey []byte) sealer {
	key, _ := hkdf.Key(sha256.New, sessionKey, nil, "agentkit console state", 32)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}
}

type envelope[T any] struct {
	Expires time.Time
	Value   T
}

// seal returns text that opens only for the same purpose, and only for so long.
func seal[T any](s sealer, purpose string, life time.Duration, value T) string {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed) // the level is valid, and a buffer takes every write
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(envelope[T]{time.Now().Add(life), value}) != nil || w.Close() != nil {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(s.cipher.Seal(nil, nil, packed.Bytes(), []byte(purpose)))
}

func unseal[T any](s sealer, purpose, text string) (value T, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return value, false
	}
	packed, err := s.cipher.Open(nil, nil, sealed, []byte(purpose))
	var e envelope[T]
	if err != nil || json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&e) != nil || time.Now().After(e.Expires) {
		return value, false
	}
	return e.Value, true
}
