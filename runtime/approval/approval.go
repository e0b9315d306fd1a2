// Package approval serves the page on which a person approves or rejects a write that
// an agent has asked for.
//
// The person is whoever is signed in to the application. The page never sees an
// Authorization header, so an agent's token cannot approve.
package approval

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"strings"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/review"
	"github.com/agentkit/agentkit/runtime/internal/userpage"
)

// A Config describes the page. URL, User and LoginURL are required.
type Config struct {
	// Name is the application's, for the heading.
	Name string
	// URL is where people reach the page, such as https://app.example.com/approvals.
	// A link is that address, a slash, and the change's ID.
	URL string
	// User reads the application's own session. It may be the function of the sign-in
	// server. A user decides on their own changes, and with [runtime.ScopeAdmin] on
	// anyone's. The caller that it returns is given to the read policies, since nobody
	// can approve what they may not view.
	User runtime.Authenticator
	// LoginURL is where a visitor who is not signed in is sent, with the way back in a
	// parameter named next. One that ends in "=" names its own parameter.
	LoginURL string
	// UserPage is the address of the sign-in server's page of that name, to which this page
	// links. Without it, URL and a slash lists the user's requests and changes.
	UserPage string
	// Tokens, if clients use stored tokens, lets the page refuse to approve a request whose
	// client has been disconnected.
	Tokens *auth.Tokens
	// Logger gets the causes of errors. Default slog.Default().
	Logger *slog.Logger
}

// New returns the page for the generated writes among the tools, which from then on
// give agents links to it. Mount it on the URL's path and a slash, as in "/approvals/".
func New(tools []runtime.Tool, config Config) (http.Handler, error) {
	if runtime.ChangesOf(tools) == nil {
		return nil, errors.New("approval: none of the tools is a generated write")
	}
	site := page.Site{
		Name: config.Name, URL: config.URL, User: config.User, LoginURL: config.LoginURL, Logger: config.Logger,
		UserPage: config.UserPage,
	}
	if err := site.Check(); err != nil {
		return nil, fmt.Errorf("approval: %w", err)
	}
	if err := core.CheckPageURL(config.URL); err != nil {
		return nil, fmt.Errorf("approval: URL: %w", err)
	}
	for _, tool := range tools {
		if parts := inner.Of(tool); parts != nil && parts.Writer != nil {
			parts.Writer.Ledger.SetPage(config.URL)
		}
	}
	site.UserPage = cmp.Or(site.UserPage, strings.TrimSuffix(config.URL, "/")+"/")
	pages := userpage.Pages{Changes: review.New(tools, config.Tokens)}
	return site.Handler(func(v *page.Visit) error {
		if _, id := path.Split(v.Request.URL.Path); id != "" {
			return pages.ServeChange(v, id)
		} else if config.UserPage != "" {
			return v.Redirect(config.UserPage)
		}
		return pages.Serve(v)
	}), nil
}
