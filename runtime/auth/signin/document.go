package signin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/auth/signin/internal/fetch"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A document is a client as its own metadata document describes it. The URL of the
// document is the client's id.
type document struct {
	client client
	// expires is when to fetch it again. fetched is zero for a copy that the application gave.
	fetched, expires time.Time
}

const (
	// lastGoodAge is how long a document may stand in while it cannot be fetched again.
	lastGoodAge = 7 * 24 * time.Hour
	retryFetch  = time.Minute

	fetchCure = "fetch it elsewhere and put it in signin.Config.DocumentCopies, or set NoMetadataDocuments so that clients register"
)

var errNoDocument = refusal{"invalid_client", "the client's metadata document could not be fetched; " +
	"it must be at a public address, answer within 5 s without a redirect, and have at most 16 KiB"}

func hasDocument(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

// client finds a client for a user who is signed in, so a stranger cannot make
// this server fetch anything.
func (s *Server) client(ctx context.Context, id, subject string) (client, error) {
	if !hasDocument(id) || s.config.NoMetadataDocuments {
		return s.registered(ctx, id)
	}
	if d, ok := s.documents.Get(id); ok && time.Now().Before(d.expires) {
		return d.client, nil
	}
	if !validDocumentURL(id) {
		return client{}, refusal{"invalid_client", "the URL of a client's metadata document has a path and at most 255 bytes, and no user, fragment or dot segment"}
	}
	if err := s.allow(ctx, tierConsent, subject); err != nil {
		return client{}, err
	}
	body, age, err := s.network.Get(ctx, id)
	if err != nil {
		return s.standIn(ctx, id, err)
	}
	c, err := parseDocument(body)
	if err == nil && c.id != id {
		err = errors.New("has a client_id that is not its own URL")
	}
	if err != nil {
		s.documents.Remove(id)
		return client{}, refusal{"invalid_client", "the client's metadata document " + err.Error()}
	}
	s.documents.Add(id, document{client: c, fetched: time.Now(), expires: time.Now().Add(age)})
	return c, nil
}

// standIn returns the last good copy of a document that could not be fetched, or else
// the application's copy.
func (s *Server) standIn(ctx context.Context, id string, cause error) (client, error) {
	d, _ := s.documents.Get(id)
	if time.Since(d.fetched) > lastGoodAge || errors.Is(cause, fetch.ErrGone) {
		s.documents.Remove(id)
		d = document{client: s.copies[id]}
	}
	if d.client.id == "" {
		// The cause would tell the user which private names exist.
		s.config.Logger.WarnContext(ctx, "agentkit: a client's metadata document could not be fetched",
			"url", id, "cause", cause, "cure", fetchCure)
		return client{}, errNoDocument
	}
	s.config.Logger.InfoContext(ctx, "agentkit: a copy stands in for a client's metadata document", "url", id, "cause", cause)
	d.expires = time.Now().Add(retryFetch)
	s.documents.Add(id, d)
	return d.client, nil
}

func parseCopies(bodies [][]byte) (map[string]client, error) {
	copies := map[string]client{}
	for i, body := range bodies {
		c, err := parseDocument(body)
		if err == nil && (!hasDocument(c.id) || !validDocumentURL(c.id)) {
			err = errors.New("has a client_id that is not an https URL with a path")
		}
		if err != nil {
			return nil, fmt.Errorf("Config.DocumentCopies[%d] %w", i, err)
		}
		copies[c.id] = c
	}
	return copies, nil
}

func validDocumentURL(id string) bool {
	u, err := url.Parse(id)
	if err != nil || len(id) > store.NameBytes || !uriPattern.MatchString(id) || u.User != nil || u.Hostname() == "" || len(u.Path) < 2 {
		return false
	}
	segments := strings.Split(u.Path, "/")
	return !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

func parseDocument(body []byte) (client, error) {
	const byteOrderMark = "\uFEFF"
	var m clientMetadata
	switch {
	case json.Unmarshal(bytes.TrimPrefix(body, []byte(byteOrderMark)), &m) != nil:
		return client{}, errors.New("is not a JSON object of client metadata")
	case m.Name == "" || len(m.RedirectURIs) == 0:
		return client{}, errors.New("lacks client_name or redirect_uris")
	// ChatGPT prefers private_key_jwt, and lists none as its other method.
	case m.AuthMethod != "" && m.AuthMethod != public && !slices.Contains(m.AuthMethods, public):
		return client{}, errors.New("does not allow the token_endpoint_auth_method none, the only one that this server has for such a client")
	}
	return client{id: m.ID, name: cleanName(m.Name), redirectURIs: m.RedirectURIs}, nil
}
