package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/agentkit/agentkit/internal/invisible"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const (
	maxNameBytes = 80
	// maxRedirectsBytes bounds all of a registration's URIs together.
	maxRedirectsBytes = 2000
	public            = "none"
)

var (
	authMethods     = []string{public, "client_secret_basic", "client_secret_post"}
	grantTypes      = []string{"authorization_code", "refresh_token"}
	clientIDPattern = regexp.MustCompile(`^[a-z2-7]{26}$`)

	errUnknownClient = refusal{"invalid_client", "the client is not registered here, or its secret is wrong; remove the connection from the client and add it again"}
)

// A client is a program that has registered, or that has a metadata document.
type client struct {
	// id is the URL of its document, if it has one. name is its own claim.
	id, name     string
	redirectURIs []string
	// secretHash is empty for a public client.
	secretHash string
}

// clientMetadata is the part of RFC 7591 that a registration and a document share.
type clientMetadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
	// AuthMethods are others that the client can use.
	AuthMethods   []string `json:"token_endpoint_auth_methods_supported,omitempty"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

type registration struct {
	clientMetadata
	IssuedAt      int64  `json:"client_id_issued_at"`
	Secret        string `json:"client_secret,omitempty"`
	SecretExpires *int64 `json:"client_secret_expires_at,omitempty"`
}

// register is dynamic client registration, as RFC 7591 has it.
func (s *Server) register(w http.ResponseWriter, r *http.Request) error {
	if err := s.allow(r.Context(), tierRegister, s.config.ClientAddress(r)); err != nil {
		return err
	}
	var asked clientMetadata
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &asked) != nil {
		return refusal{"invalid_client_metadata", "the body must be a JSON object of client metadata, of at most 16 KiB"}
	}
	metadata, err := s.config.accept(asked)
	if err != nil {
		return err
	}
	metadata.ID = random()
	given := registration{clientMetadata: metadata, IssuedAt: time.Now().Unix()}
	c := client{id: metadata.ID, name: metadata.Name, redirectURIs: metadata.RedirectURIs}
	if metadata.AuthMethod != public {
		given.Secret, given.SecretExpires = random()+random(), new(int64)
		c.secretHash = mac(c.id, given.Secret)
	}
	if err := s.tables.addClient(r.Context(), c); err != nil {
		return err
	}
	return answer(w, http.StatusCreated, given)
}

// accept returns the metadata that this server keeps of what a client asked for.
// A client may list redirects for several kinds of server, so one usable is enough.
func (c Config) accept(asked clientMetadata) (clientMetadata, error) {
	m := clientMetadata{Name: cleanName(asked.Name), AuthMethod: cmp.Or(asked.AuthMethod, public), GrantTypes: grantTypes, ResponseTypes: []string{"code"}}
	reason := errors.New("redirect_uris is required")
	for _, uri := range asked.RedirectURIs {
		if _, err := c.parseRedirect(uri); err != nil {
			reason = err
		} else {
			m.RedirectURIs = append(m.RedirectURIs, uri)
		}
	}
	switch {
	case len(m.RedirectURIs) == 0:
		return m, refusal{"invalid_redirect_uri", reason.Error()}
	case len(strings.Join(m.RedirectURIs, " ")) > maxRedirectsBytes:
		return m, refusal{"invalid_redirect_uri", "redirect_uris has more than 2000 bytes"}
	case !slices.Contains(authMethods, m.AuthMethod):
		return m, refusal{"invalid_client_metadata", "token_endpoint_auth_method must be one of " + strings.Join(authMethods, ", ")}
	case len(asked.GrantTypes) > 0 && !slices.Contains(asked.GrantTypes, "authorization_code"),
		len(asked.ResponseTypes) > 0 && !slices.Contains(asked.ResponseTypes, "code"):
		return m, refusal{"invalid_client_metadata", "this server has only the authorization code flow"}
	}
	return m, nil
}

// cleanName returns one short line, without characters that hide or reorder text.
func cleanName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || invisible.Is(r) })
	return cmp.Or(strings.TrimSpace(store.Clean(strings.Join(words, " "), maxNameBytes)), "Unnamed client")
}

func (s *Server) registered(ctx context.Context, id string) (client, error) {
	if !clientIDPattern.MatchString(id) {
		return client{}, errUnknownClient
	}
	c, err := s.tables.client(ctx, id)
	if errors.Is(err, errNoRow) {
		return client{}, errUnknownClient
	}
	return c, err
}

// identify returns the id of the client that sent a form, once it has shown its
// secret, if it has one. A client with a document has none, so nothing is fetched.
func (s *Server) identify(r *http.Request, form url.Values) (string, error) {
	id, secret := form.Get("client_id"), form.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		user, _ = url.QueryUnescape(user)
		if id != "" && id != user {
			return "", refusal{"invalid_request", "client_id is not the client in the Authorization header"}
		}
		id, secret = user, password
	}
	if hasDocument(id) {
		return id, nil
	}
	c, err := s.registered(r.Context(), id)
	if err == nil && c.secretHash != "" && !equal(c.secretHash, mac(id, secret)) {
		return "", errUnknownClient
	}
	return id, err
}

// peer returns the address that a request came from, or its /64 network for IPv6,
// where one client commands them all.
func peer(r *http.Request) string {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := from.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network.String()
}
