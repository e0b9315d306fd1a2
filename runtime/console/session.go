package console

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

const (
	cookieName = "agentkit_console"
	sessionAge = 8 * time.Hour
)

// A refusal is answered with the sign-in page, and its reason if it has one.
type refusal problem

func (r refusal) Error() string { return r.Detail }

var (
	errAnonymous = refusal{Status: http.StatusUnauthorized}
	errNotAdmin  = refusal{http.StatusForbidden, "That credential does not have the " + runtime.ScopeAdmin + " permission."}
	errBadToken  = refusal{http.StatusUnauthorized, "That token is unknown, expired or revoked."}
	errEnded     = refusal{http.StatusUnauthorized, "Your session has ended. Sign in again."}
	errUnchecked = problem{Status: http.StatusServiceUnavailable, Detail: "Your credential could not be checked. Try again in a moment."}
)

// identify sets the visit's operator, from a session, a stored token in the
// Authorization header, or the application's own sign-in.
func (c *console) identify(v *visit) error {
	var err error = errAnonymous
	if c.Tokens != nil {
		err = c.identifyByToken(v)
	}
	if c.Authenticate != nil && errors.As(err, new(refusal)) {
		if own := c.identifyByApplication(v); !errors.Is(own, errAnonymous) {
			return own
		}
	}
	return err
}

func (c *console) identifyByToken(v *visit) error {
	if scheme, secret, _ := strings.Cut(v.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token, err := c.Tokens.Verify(v.Context(), strings.TrimSpace(secret), runtime.ScopeAdmin)
		v.operator = token.Caller()
		if !errors.Is(err, tokentable.ErrUnknown) || len(v.CookiesNamed(cookieName)) == 0 {
			return c.tokenError(v, err, errBadToken)
		}
		// The header is a proxy's, and the cookie is ours.
	}
	cookie, err := v.Cookie(cookieName)
	if err != nil {
		return errAnonymous
	}
	s, ok := c.openSession(cookie.Value)
	if !ok {
		return errEnded
	}
	token, err := tokentable.Of(c.Tokens).Check(v.Context(), s.TokenID, runtime.ScopeAdmin)
	v.operator, v.session = token.Caller(), err == nil
	return c.tokenError(v, err, errEnded)
}

func (c *console) tokenError(v *visit, err error, invalid refusal) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, tokentable.ErrScope):
		return errNotAdmin
	case errors.As(err, new(tokentable.Refusal)):
		return invalid
	}
	c.logCause(v, err)
	return errUnchecked
}

func (c *console) identifyByApplication(v *visit) error {
	caller, err := c.Authenticate(v.Request)
	failure, _ := errors.AsType[*runtime.AuthError](err)
	switch {
	case failure != nil && failure.Status == http.StatusServiceUnavailable:
		c.logCause(v, err)
		return errUnchecked
	case failure != nil && failure.Status == http.StatusForbidden:
		return errNotAdmin
	case err != nil || caller.Subject == "":
		return errAnonymous
	case !caller.HasScopes(runtime.ScopeAdmin):
		return errNotAdmin
	}
	v.operator = caller
	return nil
}

func (c *console) signIn(v *visit) error {
	if c.Tokens == nil {
		return errAnonymous
	}
	if strings.HasPrefix(v.Header.Get("Origin"), "http:") && !loopbackHost(v.Host) {
		return refusal{http.StatusForbidden, "Signing in needs HTTPS, except on localhost. That token has crossed the network unencrypted, so revoke it."}
	}
	token, err := c.Tokens.Verify(v.Context(), strings.TrimSpace(v.PostForm.Get("token")), runtime.ScopeAdmin)
	if err := c.tokenError(v, err, errBadToken); err != nil {
		c.Logger.WarnContext(v.Context(), "agentkit: console sign-in refused", "address", v.RemoteAddr, "reason", err.Error())
		return err
	}
	c.Logger.InfoContext(v.Context(), "agentkit: console sign-in", "subject", token.Subject, "token_id", token.ID, "address", v.RemoteAddr)
	v.setCookie(cookieName, seal(c.sealer, "session", sessionAge, session{token.ID, rand.Text()}), 0)
	return v.redirect(v.destination(""))
}

func (c *console) signOut(v *visit) error {
	if cookie, err := v.Cookie(cookieName); err == nil {
		if s, ok := c.openSession(cookie.Value); ok {
			c.signedOut.Add(s.Nonce, true)
		}
	}
	v.setCookie(cookieName, "", -1)
	return goHome(v)
}

// destination is where a sign-in leads: the page that was asked for, if it is
// one of ours, with the draft of a form that it interrupted.
func (v *visit) destination(draft string) string {
	page, query := v.page, v.URL.RawQuery
	if page == "sign-in" {
		page, query, _ = strings.Cut(v.PostForm.Get("next"), "?")
	}
	values, err := url.ParseQuery(query)
	if err != nil || page != "call" && !slices.ContainsFunc(tabs, func(t tab) bool { return t.Page == page }) {
		return ""
	}
	if draft != "" {
		values.Set("draft", draft)
	}
	return strings.TrimSuffix(page+"?"+values.Encode(), "?")
}

// setCookie gives no path, so the browser keeps the cookie to the console's prefix.
func (v *visit) setCookie(name, value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.TLS != nil || !loopbackHost(v.Host) || strings.HasPrefix(v.Header.Get("Origin"), "https:"),
	})
}

// A session is what the cookie holds. It has a token's id and never its secret, so a
// cookie opens the console and nothing else.
type session struct{ TokenID, Nonce string }

func (c *console) openSession(cookie string) (session, bool) {
	s, ok := unseal[session](c.sealer, "session", cookie)
	return s, ok && !c.signedOut.Contains(s.Nonce)
}
