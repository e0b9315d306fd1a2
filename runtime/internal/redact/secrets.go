package redact

import "regexp"

// secret matches a stored token's secret, and the access and refresh tokens of a sign-in.
var secret = regexp.MustCompile(`(?:Bearer[ +])?ag[kar]_([a-z0-9]{12})_[\w.-]*`)

// Secrets replaces each secret in text with the id of its token. Whoever has found a leaked
// secret searches for that.
func Secrets(text string) string { return secret.ReplaceAllString(text, "$1") }
