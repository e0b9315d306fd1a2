package policy

import "slices"

// A Caller is who is asking. A call with no Subject is refused.
type Caller struct {
	// Subject identifies the user on whose behalf the agent acts.
	Subject string
	// Client names the program that holds the credential.
	Client string
	// TokenID identifies the credential, without being a secret.
	TokenID string
	// Scopes are what the credential may do.
	Scopes []string
	// Claims holds whatever else the authenticator knows, such as a JWT's claims.
	// Calls may share the map, so treat it as read-only.
	Claims map[string]any
	// Tier picks the caller's rate limit. Empty is the default tier.
	Tier string
	// SharedLimit counts the calls against the subject's rate limit, as for a caller
	// with no TokenID. Set it for a kind of token that users can get for themselves.
	SharedLimit bool
}

// HasScopes reports whether the caller holds every one of the scopes.
func (c Caller) HasScopes(scopes ...string) bool {
	for _, s := range scopes {
		if !slices.Contains(c.Scopes, s) {
			return false
		}
	}
	return true
}
