package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
)

type tokensPage struct {
	frame
	Enabled bool
	Query   string
	Tokens  pager[auth.Token]
	// Scopes are those that the form offers, and Typed what it holds.
	Scopes  []string
	Typed   url.Values
	Mistake string

	Created, Revoked *auth.Token
	Secret           string
}

func (c *console) tokens(v *visit) error { return c.showTokens(v, http.StatusOK, tokensPage{}) }

func (c *console) showTokens(v *visit, status int, page tokensPage) error {
	page.frame, page.Enabled, page.Query = c.frame(v, "Tokens"), c.Tokens != nil, v.Form.Get("q")
	if !page.Enabled {
		return render(v, status, "tokens", page)
	}
	if page.Typed == nil {
		page.Typed = url.Values{"scope": {runtime.ScopeConnect}, "days": {"90"}}
	}
	page.Scopes = append([]string{runtime.ScopeConnect, runtime.ScopeAdmin}, slices.DeleteFunc(requiredScopes(c.Invoker.Tools()), func(scope string) bool {
		return scope == runtime.ScopeConnect || scope == runtime.ScopeAdmin
	})...)
	all, err := c.Tokens.List(v.Context())
	if err != nil && page.Created == nil {
		return err
	} else if err != nil {
		// The secret cannot be shown a second time.
		c.logCause(v, err)
		all = []auth.Token{*page.Created}
	}
	if i := slices.IndexFunc(all, func(t auth.Token) bool { return t.ID == v.Form.Get("revoked") && !t.Revoked.IsZero() }); i >= 0 {
		page.Revoked = new(all[i])
	}
	all = slices.DeleteFunc(all, func(t auth.Token) bool {
		return !matches(page.Query, append([]string{t.ID, t.Subject, t.Client, t.Status()}, t.Scopes...)...)
	})
	slices.SortStableFunc(all, func(a, b auth.Token) int { return cmp.Compare(a.Status(), b.Status()) })
	page.Tokens = paginate(v, "page", all, 50)
	return render(v, status, "tokens", page)
}

func (c *console) changeTokens(v *visit) error {
	switch {
	case c.Tokens == nil:
		return problem{http.StatusNotFound, "This console has no token table."}
	case v.PostForm.Has("revoke"):
		return c.revoke(v, v.PostForm.Get("revoke"))
	}
	token, secret, err := c.create(v)
	message, status, err := sortOut(err)
	switch {
	case err != nil:
		return err
	case message != "":
		return c.showTokens(v, status, tokensPage{Mistake: message, Typed: v.PostForm})
	}
	c.recordChange(v, "console:create_token", token)
	return c.showTokens(v, status, tokensPage{Created: &token, Secret: secret})
}

func (c *console) create(v *visit) (auth.Token, string, error) {
	get := func(name string) string { return strings.TrimSpace(v.PostForm.Get(name)) }
	spec := auth.Spec{Subject: get("subject"), Client: get("client"), Scopes: slices.Concat(v.PostForm["scope"], scopesOf(get("scopes")))}
	if tier := get("tier"); tier != "default" {
		spec.Tier = tier
	}
	if len(spec.Scopes) == 0 {
		return auth.Token{}, "", mistake("a token needs a scope")
	}
	if get("days") != "never" {
		days, err := strconv.ParseUint(get("days"), 10, 16)
		if err != nil || days == 0 {
			return auth.Token{}, "", mistake(`the expiry is a number of days, or "never"`)
		}
		spec.Expires = time.Now().Add(time.Duration(days) * day)
	}
	token, secret, err := c.Tokens.Create(v.Context(), spec)
	if wrong, ok := errors.AsType[auth.SpecError](err); ok {
		err = mistake(wrong)
	}
	return token, secret, err
}

func (c *console) revoke(v *visit, id string) error {
	all, err := c.Tokens.List(v.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(t auth.Token) bool { return t.ID == id })
	if i < 0 {
		return problem{http.StatusNotFound, "No token has that id."}
	}
	if err := c.Tokens.Revoke(v.Context(), id); err != nil {
		return err
	}
	c.recordChange(v, "console:revoke_token", all[i])
	return v.redirect("tokens?revoked=" + url.QueryEscape(id))
}

// recordChange audits a change to a token, since a new token is a way to act as
// its subject. No tool's name has a colon, so the action cannot be taken for one.
func (c *console) recordChange(v *visit, action string, token auth.Token) {
	c.Logger.InfoContext(v.Context(), "agentkit: token changed", "action", action, "actor", v.operator.Subject,
		"token_id", token.ID, "subject", token.Subject, "client", token.Client, "scopes", token.Scopes)
	if c.Events != nil {
		c.Events.Record(v.Context(), runtime.Event{
			Subject: token.Subject, Client: token.Client, TokenID: token.ID, Actor: v.operator.Subject,
			Tool: action, Via: via, Outcome: runtime.OutcomeOK,
		})
	}
}
