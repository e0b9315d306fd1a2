// Package protected describes an MCP endpoint to the clients that must sign in to
// it, as RFC 9728 has it.
package protected

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	mcpauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
)

// A Resource is an endpoint's metadata, and the challenge that points to it.
type Resource struct {
	Challenge bearer.Challenge
	path      string
	metadata  http.Handler
}

// New describes the endpoint at address, which [ParseURL] has accepted, whose
// clients should ask issuer for the scopes.
func New(address, issuer string, scopes []string) Resource {
	// The resource does not need refresh tokens, so the MCP specification leaves this scope
	// to clients, which ask for it where the provider has it.
	scopes = slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return scope == "offline_access" })
	u, _ := url.Parse(address)
	// The well-known part goes between the host and the resource's path.
	path := "/.well-known/oauth-protected-resource"
	if u.Path != "/" {
		path += u.EscapedPath()
	}
	return Resource{
		Challenge: bearer.Challenge{Scope: strings.Join(scopes, " "), Metadata: u.Scheme + "://" + u.Host + path},
		path:      path,
		metadata: mcpauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource: address, AuthorizationServers: []string{issuer},
			ScopesSupported: scopes, BearerMethodsSupported: []string{"header"},
		}),
	}
}

// Mount adds the metadata to mux, at the path that the challenge names.
func (r Resource) Mount(mux *http.ServeMux) { mux.Handle(r.path, r.metadata) }

// ParseURL reads the setting of the given name as the URL of a resource or issuer.
func ParseURL(name, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#\"\\") {
		return nil, fmt.Errorf("%s is %q; give an absolute URL with no user, query or fragment", name, text)
	}
	if !Secure(u) {
		return nil, fmt.Errorf("%s is %q; it must be https, unless it is on loopback", name, text)
	}
	return u, nil
}

// Secure reports whether what is sent to u cannot be read on a network.
func Secure(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && Loopback(u) }

// Loopback reports whether u names the machine that opens it.
func Loopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || address.IsLoopback()
}
