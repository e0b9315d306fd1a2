// Package userpage serves the pages on which an application's user sees their own agents:
// their connections, the requests that wait for them, and what was changed.
package userpage

import (
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/review"
)

const changesAPage = 10

// Pages has what the pages show. A part that is nil is left out.
type Pages struct {
	Changes *review.Ledger
	// Connections returns the user's, those that have ended too. Disconnect ends one of them.
	Connections func(ctx context.Context, user policy.Caller) ([]Connection, error)
	Disconnect  func(ctx context.Context, tokenID string) error
}

// A Connection is a token with which a client acts for a user.
type Connection struct {
	auth.Token
	Reach
	// Others are the permissions that Reach may not account for.
	Others []string
}

// A Reach says in words what some tools read and change.
type Reach struct {
	Reads, Changes string
	// Related is true if more comes with what is read, perhaps with no tool of its own.
	Related bool
}

//go:embed overview.html
var overviewBody string

var overviewPage = parse(overviewBody)

func parse(body string) *template.Template { return review.AddTo(page.Parse(body)) }

type overview struct {
	Pages
	Active []Connection
	// Ended is the connection that the user has just ended.
	Ended         *Connection
	Waiting, Done review.List
	Query         url.Values
}

// A visit is one of a known user.
type visit struct {
	*page.Visit
	Pages
	user        policy.Caller
	connections []Connection
}

// Serve answers at the address of the user's overview, and at the queries that it links to.
func (p Pages) Serve(asked *page.Visit) error {
	user, err := asked.User()
	if err != nil {
		return err
	}
	// Here an operator is a user like any other.
	user.Scopes = slices.DeleteFunc(slices.Clone(user.Scopes), func(s string) bool { return s == runtime.ScopeAdmin })
	v := &visit{Visit: asked, Pages: p, user: user}
	if p.Connections != nil {
		if v.connections, err = p.Connections(v.Request.Context(), user); err != nil {
			return err
		}
	}
	switch query := v.Request.URL.Query(); {
	case p.Changes != nil && query.Has("change"):
		return v.change(query.Get("change"), "?change=")
	case v.Posted():
		return v.disconnect(v.Request.PostForm.Get("disconnect"))
	default:
		return v.overview(query)
	}
}

func (v *visit) overview(query url.Values) (err error) {
	view := overview{Pages: v.Pages, Query: query}
	for _, c := range v.connections {
		if c.Status() == "active" {
			view.Active = append(view.Active, c)
		} else if c.ID == query.Get("disconnected") {
			view.Ended = &c
		}
	}
	if v.Changes != nil {
		if view.Waiting, err = v.list(query, "waiting"); err != nil {
			return err
		}
		if view.Done, err = v.list(query, "done"); err != nil {
			return err
		}
	}
	return v.Render(http.StatusOK, overviewPage, page.UserPageTitle, view)
}

func (v *visit) list(address url.Values, name string) (review.List, error) {
	query := runtime.ChangeQuery{Status: review.Statuses[name], After: address.Get(name), Limit: changesAPage}
	return v.Changes.List(v.Request.Context(), v.user, query, nil)
}

func (v *visit) disconnect(id string) error {
	if !slices.ContainsFunc(v.connections, func(c Connection) bool { return c.ID == id }) {
		return page.Problem{Status: http.StatusNotFound, Detail: "This account has no such connection."}
	}
	if err := v.Disconnect(v.Request.Context(), id); err != nil {
		return err
	}
	return v.Redirect("?disconnected=" + id)
}
