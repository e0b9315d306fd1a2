package signin

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Access and refresh tokens have the shape of a stored token's secret, with the id
// of that token in the middle, so a leaked one can be revoked as it is.
const (
	accessPrefix  = "aga_"
	refreshPrefix = "agr_"
)

var (
	accessPattern = regexp.MustCompile(`^` + accessPrefix + `([a-z2-7]{12})_[a-z2-7]{52}$`)
	// The first group of a refresh token is its family, which never changes. It
	// proves that a token was once ours, so a spent one need not be kept past its grace.
	refreshPattern = regexp.MustCompile(`^(` + refreshPrefix + `([a-z2-7]{12})_[a-z2-7]{26})[0-9a-f]{64}$`)
)

// random returns 130 random bits, as 26 characters.
func random() string { return strings.ToLower(rand.Text()[:26]) }

// mac returns the HMAC-SHA256 of text, as 64 characters.
func mac(key, text string) string {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}

// hash is how a code or token is stored. It covers the resource, so that another
// server on the same database does not know the secret.
func (s *Server) hash(secret string) string { return mac(canonical(s.config.Resource), secret) }

func equal(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }
