package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

var (
	mixedCase = strings.NewReplacer("IPv4", "Ipv4", "IPv6", "Ipv6", "OAuth", "Oauth", "GitHub", "Github", "GitLab", "Gitlab")
	// A run of capitals ends before the capital that starts a word, unless that
	// "word" is a plural's s, as in UserIDs.
	initialismEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}(?:[^\P{Ll}s]|s\p{Ll}))`)
	// Nothing in the capitals of OIDCID says where they part, so the common pairs are listed.
	initialismPair = regexp.MustCompile(`(API|HTTPS?|JWKS|LDAP|OIDC|SAML|SSO)(ID|URI|URL)`)
	wordStart      = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
	separators     = regexp.MustCompile(`[._]+`)
)

// Snake returns a Go name or selector in snake case: "OIDCSubject" gives
// "oidc_subject", and "Visit.Street" gives "visit_street".
func Snake(name string) string {
	name = initialismEnd.ReplaceAllString(mixedCase.Replace(name), "${1}_${2}")
	name = initialismPair.ReplaceAllString(name, "${1}_${2}")
	name = wordStart.ReplaceAllString(name, "${1}_${2}")
	return strings.ToLower(separators.ReplaceAllString(name, "_"))
}

var (
	secretWords = regexp.MustCompile(`(?:^|_)(?:` +
		`\w*(?:password|passwd|passphrase|passcode)\w*|pwd|pass_hash|[a-z]*secrets?|[a-z]*token|credentials?|salt|t?otp|jwt|bearer|cookie|dsn|ssn|cvv|cvc|mnemonic` +
		`|(?:api|app|access|private|priv|signing|encryption|crypto|master|license|licence|session|auth|ssh|client|deploy|hmac|shared|recovery)_?keys?` +
		`|(?:verification|verify|recovery|backup|reset|auth|access|security|confirmation|activation|pin|mfa)_?codes?` +
		`|(?:key|pin)_(?:hash|digest)|card_(?:number|no)|credit_card|connection_string` +
		`)\d*(?:_|$)`)
	secretEndings = regexp.MustCompile(`^(?:key|pass|session_id)$|(?:^|_)(?:pin|authorization|webhook_url)$|(?:smtp|db|user|admin)_pass$`)
	// These names take their meaning from the model's: EmailVerify.Code, APIKey.Hash.
	vagueNames = []string{"code", "digest", "hash", "value"}
	// These endings name a fact about a secret, not the secret.
	harmlessEndings = regexp.MustCompile(`_(?:id|name|type|kind|count|limit|used|usage|length|at|time|ttl|expiry|expires|version|status)$`)
)

// Sensitive says why exposing the field as wireName needs allowSecret, or is empty.
func (f *Field) Sensitive(wireName string) string {
	switch {
	case f.looksSecret(wireName):
		return "looks like a secret"
	case f.hiddenFromJSON():
		return `is kept out of JSON by json:"-"`
	}
	return ""
}

// looksSecret reports whether the name of the field, its column or wireName
// suggests a credential. It errs towards yes: allowSecret is cheap.
func (f *Field) looksSecret(wireName string) bool {
	if f.Scalar != nil && (f.Scalar.Kind == resource.Bool || f.Scalar.Kind == resource.Time) {
		return false
	}
	numeric := f.Scalar != nil && (f.Scalar.Kind == resource.Int || f.Scalar.Kind == resource.Float || f.Scalar.Kind == resource.Decimal)
	names := []string{Snake(f.Path), wireName}
	if f.Renamed {
		names = append(names, Snake(f.Column))
	}
	if slices.Contains(vagueNames, names[0]) {
		names = append(names, Snake(f.model)+"_"+names[0])
	}
	for i, name := range names {
		if i > 0 && name == names[0] {
			continue
		}
		if !numeric {
			// As a number, "tokens" is a count.
			name = strings.ReplaceAll(name, "tokens", "token")
		} else if name == "session_id" {
			continue
		}
		if secretEndings.MatchString(name) || secretWords.MatchString(name) && !harmlessEndings.MatchString(name) {
			return true
		}
	}
	return false
}
