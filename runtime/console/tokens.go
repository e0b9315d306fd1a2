package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

// A new token's secret reaches its page in this cookie, which the page deletes.
const (
	secretCookie = "agentkit_console_secret"
	secretAge    = time.Minute
)

const tokensPerPage = 50

type tokensPage struct {
	frame
	Enabled bool
	Query   string
	Tokens  pager[*tokenView]
	// Scopes and Tiers are those that the form offers, and Typed what it holds.
	Scopes, Tiers []string
	Typed         url.Values

	// Unrevoked is a token whose revocation met the end of the operator's session.
	Created, Revoked, Unrevoked *tokenView
	// Secret is empty once it has been shown.
	Secret   string
	Warnings []string
}

// A tokenView is a token, which may be the one that the operator signed in with.
type tokenView struct {
	auth.Token
	Own bool
}

// token is nil if the id is not that of a stored token, or it cannot be read.
func (c *console) token(v *visit, id string) *tokenView {
	if c.Tokens == nil || id == "" {
		return nil
	}
	token, err := tokentable.Of(c.Tokens).Get(v.Context(), id)
	if err != nil {
		if !errors.Is(err, tokentable.ErrUnknown) {
			c.logCause(v, err)
		}
		return nil
	}
	return &tokenView{token, id == v.operator.TokenID}
}

// A newToken is what came of a form. It has no Secret if the form had already made it.
type newToken struct {
	Token  auth.Token
	Secret string
	err    error
}

func (v *visit) secretPurpose(id string) string { return "secret " + id + " " + v.operator.Subject }

func (c *console) tokens(v *visit) error {
	page := tokensPage{Typed: c.draft(v)}
	if page.Unrevoked = c.token(v, page.Typed.Get("revoke")); page.Unrevoked != nil {
		page.Typed = nil
		v.Form.Set("q", page.Unrevoked.ID)
	}
	if revoked := c.token(v, v.Form.Get("revoked")); revoked != nil && !revoked.Revoked.IsZero() {
		page.Revoked = revoked
	}
	id := v.Form.Get("created")
	if cookie, err := v.Cookie(secretCookie); err == nil {
		if made, ok := unseal[newToken](c.sealer, v.secretPurpose(id), cookie.Value); ok {
			page.Created, page.Secret = &tokenView{Token: made.Token}, made.Secret
			v.setCookie(secretCookie, "", -1)
		}
	}
	if page.Created == nil {
		page.Created = c.token(v, id)
	}
	return c.showTokens(v, page, nil)
}

func (c *console) showTokens(v *visit, page tokensPage, wrong error) error {
	page.frame, page.Enabled, page.Query = c.frame(v, "Tokens"), c.Tokens != nil, v.Form.Get("q")
	if !page.Enabled {
		return render(v, "tokens", &page, wrong)
	}
	if page.Typed == nil {
		page.Typed = url.Values{"scope": {runtime.ScopeConnect}, "days": {"90"}}
	}
	page.Scopes, page.Tiers = c.permissions(), c.tiers()
	if page.Created != nil {
		page.Warnings = c.warnings(page.Created.Spec)
	}
	var err error
	if page.Tokens, err = c.findTokens(v, page.Query); err != nil && page.Secret == "" {
		return err
	} else if err != nil {
		// The secret cannot be shown a second time.
		c.logCause(v, err)
		page.Tokens.Items = []*tokenView{page.Created}
	}
	return render(v, "tokens", &page, wrong)
}

// findTokens loads one page of the tokens that have the words.
func (c *console) findTokens(v *visit, words string) (pager[*tokenView], error) {
	query := auth.Query{ByStatus: true, Limit: tokensPerPage}
	if words != "" {
		query.Match = func(t auth.Token) bool {
			return matches(words, append([]string{t.ID, t.Subject, t.Client, t.Status()}, t.Scopes...)...)
		}
	}
	found, total, err := c.Tokens.Find(v.Context(), query)
	page := emptyPage[*tokenView](v, "page", total, tokensPerPage)
	// Which page is the last one depends on the total.
	if query.Offset = page.First - 1; query.Offset > 0 {
		found, _, err = c.Tokens.Find(v.Context(), query)
	}
	for _, t := range found {
		page.Items = append(page.Items, &tokenView{t, t.ID == v.operator.TokenID})
	}
	return page, err
}

func (c *console) changeTokens(v *visit) error {
	switch {
	case c.Tokens == nil:
		return problem{Status: http.StatusNotFound, Detail: "This console has no token table."}
	case v.PostForm.Has("q"):
		return toAddress(v)
	case v.PostForm.Has("revoke"):
		return c.revoke(v, v.PostForm.Get("revoke"))
	}
	return c.create(v)
}

// outlasting returns a context that sees a change through, even if the first click of two is abandoned.
func (v *visit) outlasting() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(v.Context()), 30*time.Second)
}

func (c *console) create(v *visit) error {
	made := c.createOnce(v)
	if wrong, ok := errors.AsType[runtime.PublicError](made.err); ok {
		return c.showTokens(v, tokensPage{Typed: v.PostForm}, mistake("No token was made: "+wrong+"."))
	} else if made.err != nil {
		return made.err
	}
	sealed := seal(c.sealer, v.secretPurpose(made.Token.ID), secretAge, made)
	if !v.fromBrowser() || len(sealed) > maxSealed {
		return c.showTokens(v, tokensPage{Created: &tokenView{Token: made.Token}, Secret: made.Secret}, nil)
	}
	if made.Secret != "" {
		v.setCookie(secretCookie, sealed, int(secretAge.Seconds()))
	}
	return v.redirect("tokens?created=" + url.QueryEscape(made.Token.ID))
}

// createOnce gives both clicks of two the same secret. A form that failed can be sent again.
func (c *console) createOnce(v *visit) newToken {
	spec, err := specOf(v.PostForm)
	if err != nil {
		return newToken{err: err}
	}
	id := c.formID(v)
	return once(c.memory, "token "+id, 10*time.Second, func() (newToken, bool) {
		ctx, cancel := v.outlasting()
		defer cancel()
		token, secret, err := c.Tokens.CreateOnce(ctx, id, spec)
		if secret != "" {
			c.recordChange(v, "console:create_token", token)
		}
		return newToken{token, secret, err}, err == nil
	})
}

func (c *console) revoke(v *visit, id string) error {
	ctx, cancel := v.outlasting()
	defer cancel()
	token, first, err := tokentable.Of(c.Tokens).End(ctx, id)
	switch {
	case errors.Is(err, tokentable.ErrUnknown):
		return problem{Status: http.StatusNotFound, Detail: "No token has that id."}
	case err != nil:
		return err
	case first:
		c.recordChange(v, "console:revoke_token", token)
	}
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
