// Package approval serves the page on which a person approves or rejects a write that
// an agent has asked for.
//
// The person is whoever is signed in to the application. The page never sees an
// Authorization header, so an agent's token cannot approve.
package approval

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/page"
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
	// Logger gets the causes of errors. Default slog.Default().
	Logger *slog.Logger
}

// New returns the page for the generated writes among the tools, which from then on
// give agents links to it. Mount it on the URL's path and a slash, as in "/approvals/".
func New(tools []runtime.Tool, config Config) (http.Handler, error) {
	changes := runtime.ChangesOf(tools)
	if changes == nil {
		return nil, errors.New("approval: none of the tools is a generated write")
	}
	site := page.Site{Name: config.Name, URL: config.URL, User: config.User, LoginURL: config.LoginURL, Logger: config.Logger}
	if err := site.Check(); err != nil {
		return nil, fmt.Errorf("approval: %w", err)
	}
	if err := changes.LinkTo(config.URL); err != nil {
		return nil, fmt.Errorf("approval: URL: %w", err)
	}
	return site.Handler(func(v *page.Visit) error { return problem(serve(changes, v)) }), nil
}

//go:embed approval.html
var body string

var changePage = page.Parse(body)

func serve(changes *runtime.Changes, v *page.Visit) error {
	user, err := v.User()
	if err != nil {
		return err
	}
	ctx, id := v.Request.Context(), path.Base(v.Request.URL.Path)
	if v.Posted() {
		decision := v.Request.PostForm.Get("decision")
		if decision != "approve" && decision != "reject" {
			return page.Problem{Status: http.StatusBadRequest, Detail: "Choose Approve or Reject."}
		}
		if err := changes.Decide(ctx, user, id, runtime.Verdict{Approve: decision == "approve"}); err != nil {
			return err
		}
		return v.Redirect("./" + id) // Decide has found the ID, so it is one of ours
	}
	change, err := changes.Get(ctx, user, id)
	if err != nil {
		return err
	}
	return v.Render(http.StatusOK, changePage, titles[change.Status], view{change})
}

var titles = map[runtime.ChangeStatus]string{
	runtime.ChangeWaiting:  "Approve this change?",
	runtime.ChangeApproved: "Approved",
	runtime.ChangeApplied:  "This change was made",
	runtime.ChangeRejected: "Rejected",
	runtime.ChangeExpired:  "This request has expired",
	runtime.ChangeReplaced: "This request was replaced",
	runtime.ChangeUnknown:  "This change was started",
}

func problem(err error) error {
	switch {
	case errors.Is(err, runtime.ErrNoChange):
		return page.Problem{Status: http.StatusNotFound, Detail: "There is no such request for your account. If a record changed in the meantime, the agent has a newer link."}
	case errors.Is(err, runtime.ErrDecided):
		return page.Problem{Status: http.StatusConflict, Detail: "This request was already decided, or has expired. Go back and reload the page."}
	case errors.Is(err, runtime.ErrWithheld):
		return page.Problem{Status: http.StatusForbidden, Detail: "You may not view everything that this change touches, so you cannot approve it."}
	}
	return err
}

type view struct{ runtime.Change }

// Value gives text in quotation marks, so that it cannot pass for an empty field.
func (view) Value(raw json.RawMessage) string {
	if text, ok := jsonx.String(raw); ok {
		return "“" + page.Visible(text) + "”"
	} else if jsonx.Null(raw) {
		return "none"
	}
	return page.Visible(string(raw))
}
