package signin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/auth"
)

// maxConnections bounds a user's active connections.
const maxConnections = 20

var (
	verifierPattern = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`)

	errBadCode = refusal{"invalid_grant", "the code is unknown, expired, already used or another client's"}
)

// issued is the token endpoint's answer.
type issued struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int64  `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	var grant func(context.Context, string, url.Values) (issued, error)
	switch form.Get("grant_type") {
	case "authorization_code":
		grant = s.redeem
	case "refresh_token":
		grant = s.refresh
	default:
		return refusal{"unsupported_grant_type", "grant_type must be authorization_code or refresh_token"}
	}
	clientID, err := s.identify(r, form)
	if err != nil {
		return err
	}
	if err := s.checkResource(form); err != nil {
		return err
	}
	tokens, err := grant(r.Context(), clientID, form)
	if err != nil {
		return err
	}
	return answer(w, http.StatusOK, tokens)
}

// redeem turns a code into a connection. The code is the key of its stored token,
// so on any number of replicas it makes only one.
func (s *Server) redeem(ctx context.Context, clientID string, form url.Values) (issued, error) {
	c, err := s.checkCode(ctx, clientID, form)
	if err != nil {
		return issued{}, err
	}
	c.token.Expires = time.Now().Add(s.config.Lifetime)
	// The token's own secret is dropped. Only access tokens lead to it.
	token, secret, err := s.config.Tokens.CreateOnce(ctx, "signin "+c.hash, c.token)
	if err != nil {
		return issued{}, err
	}
	if secret == "" {
		return issued{}, s.end(ctx, token.ID, "its code was used twice", errBadCode)
	}
	tokens, err := s.connect(ctx, c, token)
	if err != nil {
		return issued{}, s.end(ctx, token.ID, "it could not be stored", err)
	}
	s.record(ctx, connected, token, "", "client_id", clientID, "scopes", token.Scopes)
	return tokens, nil
}

// checkCode spends nothing, so whoever has only a stolen code cannot spoil it.
func (s *Server) checkCode(ctx context.Context, clientID string, form url.Values) (code, error) {
	verifier := form.Get("code_verifier")
	if form.Get("code") == "" || !verifierPattern.MatchString(verifier) {
		return code{}, refusal{"invalid_request", "a code is required, and a code_verifier of 43 to 128 characters"}
	}
	c, err := s.tables.code(ctx, s.hash(form.Get("code")))
	challenge := sha256.Sum256([]byte(verifier))
	switch {
	case err != nil && !errors.Is(err, errNoRow):
		return code{}, err
	case err != nil || c.expires <= now() || c.clientID != clientID:
		return code{}, errBadCode
	case !equal(c.challenge, base64.RawURLEncoding.EncodeToString(challenge[:])):
		return code{}, refusal{"invalid_grant", "the code_verifier does not match the code_challenge"}
	// OAuth 2.1 lets a client leave it out.
	case form.Get("redirect_uri") != "" && form.Get("redirect_uri") != c.redirectURI:
		return code{}, refusal{"invalid_grant", "the redirect_uri is not the one that the code was sent to"}
	}
	return c, nil
}

func (s *Server) connect(ctx context.Context, c code, token auth.Token) (issued, error) {
	tokens, err := s.issueAccess(ctx, token, token.Scopes)
	if err != nil {
		return issued{}, err
	}
	family := refreshPrefix + token.ID + "_" + random()
	tokens.Refresh = family + mac(random(), random())
	err = s.tables.addConnection(ctx, connection{
		tokenID: token.ID, clientID: c.clientID, subject: token.Subject, account: c.account,
		familyHash: s.hash(family), refreshHash: s.hash(tokens.Refresh),
		created: token.Created.UnixMicro(), expires: token.Expires.UnixMicro(),
	})
	if err != nil {
		return issued{}, err
	}
	return tokens, s.trim(ctx, token.Subject)
}

// trim ends a user's oldest connections beyond maxConnections, and notes those
// that an operator has ended.
func (s *Server) trim(ctx context.Context, subject string) error {
	ids, err := s.tables.connectionsOf(ctx, subject)
	if err != nil || len(ids) <= maxConnections {
		return err
	}
	active := 0
	for _, id := range ids {
		token, err := s.tokens.Get(ctx, id)
		switch {
		case errors.Is(err, errNoRow), err == nil && token.Status() != "active":
			err = s.tables.endConnection(ctx, id)
		case err == nil && active == maxConnections:
			err = s.end(ctx, id, "its user has too many connections", nil)
		default:
			active++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) issueAccess(ctx context.Context, token auth.Token, scopes []string) (issued, error) {
	lifetime := min(s.config.AccessLifetime, time.Until(token.Expires))
	secret := accessPrefix + token.ID + "_" + random() + random()
	err := s.tables.addAccess(ctx, s.hash(secret), access{scopes, now() + lifetime.Microseconds()})
	return issued{Access: secret, Type: "Bearer", ExpiresIn: int64(lifetime / time.Second), Scope: strings.Join(scopes, " ")}, err
}

// end revokes a connection's token, even if the client hangs up, and then returns result.
func (s *Server) end(ctx context.Context, tokenID, reason string, result error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	token, first, err := s.tokens.End(ctx, tokenID)
	if err != nil {
		return err
	}
	if first {
		s.record(ctx, ended, token, reason)
	}
	return cmp.Or(s.tables.endConnection(ctx, tokenID), result)
}
