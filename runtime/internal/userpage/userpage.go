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
	Changes     *review.Ledger
	Connections Connections
}

// Connections are the tokens with which clients act for users.
type Connections interface {
	// List returns the user's, those that have ended too.
	List(ctx context.Context, user policy.Caller) ([]Connection, error)
	// End revokes one that List returned.
	End(ctx context.Context, token auth.Token) error
}

// A Connection is a token, and what it may do in words.
type Connection struct {
	auth.Token
	Reads, Changes string
	// Related is true if more comes with what is read.
	Related bool
	// Others are the permissions that Reads and Changes may not account for.
	Others []string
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
		if v.connections, err = p.Connections.List(v.Request.Context(), user); err != nil {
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
	i := slices.IndexFunc(v.connections, func(c Connection) bool { return c.ID == id })
	if i < 0 {
		return page.Problem{Status: http.StatusNotFound, Detail: "This account has no such connection."}
	}
	if err := v.Connections.End(v.Request.Context(), v.connections[i].Token); err != nil {
		return err
	}
	return v.Redirect("?disconnected=" + id)
}
