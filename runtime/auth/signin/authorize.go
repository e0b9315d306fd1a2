package signin

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const codeLifetime = 5 * time.Minute

var (
	challengePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

	refusedPage = page.Parse(`<p role="alert">The client's request was refused: {{.Data.Reason}}.</p>
<p><a href="{{.Data.Back}}">Return to {{.Data.Place}}</a></p>`)
)

// A request is a client's wish to act for a user, with a redirect that is its own.
type request struct {
	user     policy.Caller
	client   client
	redirect redirect
	query    url.Values
}

// authorize shows the consent page, and takes its answer. The form goes back to
// the same URL, so both read and check the same request, and nothing is kept between.
func (s *Server) authorize(v *page.Visit) error {
	user, err := v.User()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(v.Request.Context(), requestTimeout)
	defer cancel()
	req, err := s.readRequest(ctx, user, v.Request.URL.Query())
	if err != nil {
		return problem(err)
	}
	if refused, ok := errors.AsType[refusal](s.checkRequest(req.query)); ok {
		return s.refuse(v, req, refused)
	}
	switch {
	case !v.Posted():
		return s.showConsent(v, req)
	case v.Request.PostForm.Get("decision") != "allow":
		return v.Redirect(s.backWith(req, refusal{"access_denied", "the user did not allow the connection"}))
	}
	code, err := s.issueCode(ctx, req, v.Request.PostForm["permission"])
	if err != nil {
		return problem(err)
	}
	return v.Redirect(s.back(req, url.Values{"code": {code}}))
}

// readRequest fails if the answer has nowhere safe to go.
func (s *Server) readRequest(ctx context.Context, user policy.Caller, query url.Values) (request, error) {
	if err := checkSingle(query); err != nil {
		return request{}, err
	}
	c, err := s.client(ctx, query.Get("client_id"), user.Subject)
	if err != nil {
		return request{}, err
	}
	uri := query.Get("redirect_uri")
	if uri == "" && len(c.redirectURIs) == 1 {
		uri = c.redirectURIs[0]
	}
	back, err := s.config.parseRedirect(uri)
	if err != nil {
		return request{}, refusal{"invalid_request", err.Error()}
	}
	if !slices.ContainsFunc(c.redirectURIs, func(own string) bool { return sameRedirect(own, uri) }) {
		return request{}, refusal{"invalid_request", "the redirect URI is not one that the client registered"}
	}
	return request{user, c, back, query}, nil
}

func (s *Server) checkRequest(query url.Values) error {
	switch {
	case query.Get("response_type") != "code":
		return refusal{"unsupported_response_type", "response_type must be code"}
	case query.Get("code_challenge_method") != "S256" || !challengePattern.MatchString(query.Get("code_challenge")):
		return refusal{"invalid_request", "a PKCE code_challenge is required, with the method S256"}
	}
	return s.checkResource(query)
}

// problem makes a page of an error that the user can act on.
func problem(err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return page.Problem{Status: http.StatusBadRequest, Detail: "The client's request was refused: " + refused.Description + "."}
	}
	if errors.As(err, new(core.ThrottledError)) {
		return page.Problem{Status: http.StatusTooManyRequests, Detail: "You have made too many requests. Try again in a minute."}
	}
	return err
}

// refuse tells the client of its mistake. Anyone can register any web address, so
// the user goes to one unasked only if the application has listed it.
func (s *Server) refuse(v *page.Visit, req request, refused refusal) error {
	back := s.backWith(req, refused)
	if req.redirect.local || len(s.config.RedirectHosts) > 0 {
		return v.Redirect(back)
	}
	return v.Render(http.StatusBadRequest, refusedPage, "This did not work", struct {
		Reason, Place string
		Back          template.URL
	}{refused.Description, req.redirect.place, template.URL(back)})
}

func (s *Server) backWith(req request, refused refusal) string {
	return s.back(req, url.Values{"error": {refused.Code}, "error_description": {refused.Description}})
}

// back returns the URL that gives the client an answer, and says who gave it (RFC 9207).
func (s *Server) back(req request, answer url.Values) string {
	answer.Set("iss", s.issuer)
	if state := req.query.Get("state"); state != "" {
		answer.Set("state", state)
	}
	return req.redirect.with(answer)
}

// issueCode records a consent to those of the ticked permissions that were on offer.
func (s *Server) issueCode(ctx context.Context, req request, ticked []string) (string, error) {
	if err := s.allow(ctx, tierConsent, req.user.Subject); err != nil {
		return "", err
	}
	account := core.Account(req.user)
	if store.Clean(account, store.NameBytes) != account {
		return "", fmt.Errorf("the claim %q must be text of at most %d bytes", AccountClaim, store.NameBytes)
	}
	scopes := slices.DeleteFunc(s.offered(req), func(scope string) bool { return !slices.Contains(ticked, scope) })
	secret := random() + random()
	return secret, s.tables.addCode(ctx, code{
		hash: s.hash(secret), clientID: req.client.id, challenge: req.query.Get("code_challenge"), redirectURI: req.redirect.uri,
		token: req.token(scopes), account: account, expires: now() + codeLifetime.Microseconds(),
	})
}

// token describes the stored token that the request would get. Its client's name
// ends in where the user returned to, which is the part that a client cannot choose freely.
func (req request) token(scopes []string) auth.Spec {
	return auth.Spec{
		Subject: req.user.Subject, Client: fmt.Sprintf("%s (%s)", req.client.name, req.redirect.place), Tier: req.user.Tier,
		Scopes: append([]string{runtime.ScopeConnect}, scopes...),
	}
}
