// Package page serves the pages on which an application's user decides
// something: whether to connect a client, or whether to approve a write.
//
// A page holds no script, loads nothing, and cannot be framed. Its user comes from
// the application's own session, and its form works only from the page itself.
package page

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

const maxFormBytes = 64 << 10

// A Site is what the pages know of an application.
type Site struct {
	// Name is the application's, for the heading.
	Name string
	// URL is any public URL on the pages' host. It is needed only if LoginURL is on
	// another host.
	URL string
	// User reads the application's session. An error, or a caller with no subject,
	// leads to LoginURL, unless a [*runtime.AuthError] says 403 or 503.
	User runtime.Authenticator
	// LoginURL gets the page to return to in a parameter named next. One that ends
	// in "=", such as "/login?return_to=", names its own parameter.
	LoginURL string
	// UserPage, if set, is the address of the user's own overview, to which pages link.
	UserPage string
	// Logger gets the causes of errors. Default slog.Default().
	Logger *slog.Logger
}

// Check reports a missing User, and an address that is neither a path nor a web address.
func (s Site) Check() error {
	var problems []error
	if s.User == nil {
		problems = append(problems, errors.New("nothing says who is signed in: give a User function"))
	}
	problems = append(problems, checkAddress("LoginURL", s.LoginURL, "/login"))
	if s.UserPage != "" {
		problems = append(problems, checkAddress("UserPage", s.UserPage, "/agents"))
	}
	return errors.Join(problems...)
}

func checkAddress(name, address, example string) error {
	u, err := url.Parse(address)
	if err == nil && u.Fragment == "" {
		if strings.HasPrefix(address, "/") || u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") {
			return nil
		}
	}
	return fmt.Errorf("%s is %q; give a path such as %s, or an absolute URL, with no fragment", name, address, example)
}

// A Problem is an error that is shown to the user, as a page.
type Problem struct {
	Status int
	Detail string
}

func (p Problem) Error() string { return p.Detail }

var (
	errLogin  = errors.New("nobody is signed in")
	errForged = Problem{http.StatusForbidden, "This form did not come from the page that you were shown, so nothing was done. Go back, reload the page and try again."}
)

// A Visit is one request for a page. Its Request has its form parsed, and no
// Authorization header, so that an agent's token cannot stand in for a person.
type Visit struct {
	Writer  http.ResponseWriter
	Request *http.Request

	site Site
	// formToken and subject are set once the user is known.
	formToken, subject string
	// signedIn is also true of an account that was turned away.
	signedIn bool
}

// Handler serves GET and POST with serve. If serve returns a [Problem], that is
// shown. Any other error is logged, and shown only as a failure.
func (s Site) Handler(serve func(*Visit) error) http.Handler {
	s.Logger = cmp.Or(s.Logger, slog.Default())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		v := &Visit{Writer: w, Request: r.Clone(r.Context()), site: s}
		v.Request.Header.Del("Authorization")
		err := v.read()
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func (v *Visit) read() error {
	r := v.Request
	if r.Method != http.MethodGet && r.Method != http.MethodHead && !v.Posted() {
		v.Writer.Header().Set("Allow", "GET, HEAD, POST")
		return Problem{http.StatusMethodNotAllowed, "This page takes only GET and POST."}
	}
	if new(http.CrossOriginProtection).Check(r) != nil {
		return errForged
	}
	r.Body = http.MaxBytesReader(v.Writer, r.Body, maxFormBytes)
	if r.ParseForm() != nil {
		return Problem{http.StatusBadRequest, "The address or the form is malformed, or too large."}
	}
	return nil
}

// Posted reports whether the user sent the page's form.
func (v *Visit) Posted() bool { return v.Request.Method == http.MethodPost }

// User returns who is signed in. After a POST it also checks that the form was
// shown to that user in this browser. Return its error from serve as it is.
func (v *Visit) User() (policy.Caller, error) {
	user, err := v.site.User(v.Request)
	failure, _ := errors.AsType[*runtime.AuthError](err)
	switch {
	case failure != nil && failure.Status == http.StatusForbidden:
		v.signedIn = true
		return policy.Caller{}, Problem{http.StatusForbidden, "Your account may not use this page."}
	case failure != nil && failure.Status >= http.StatusInternalServerError:
		return policy.Caller{}, err
	case err != nil:
		v.site.Logger.DebugContext(v.Request.Context(), "agentkit: sending a visitor to the login", "cause", redact.Error(err))
		return policy.Caller{}, errLogin
	case user.Subject == "":
		return policy.Caller{}, errLogin
	}
	v.signedIn, v.subject = true, user.Subject
	if err := v.bindForm(user.Subject); err != nil {
		return policy.Caller{}, err
	}
	return user, nil
}

// Redirect sends the browser to target with a GET.
func (v *Visit) Redirect(target string) error {
	v.Writer.Header().Set("Location", target)
	v.Writer.WriteHeader(http.StatusSeeOther)
	return nil
}

func (v *Visit) fail(err error) {
	if errors.Is(err, errLogin) {
		_ = v.Redirect(v.login())
		return
	}
	problem, ok := errors.AsType[Problem](err)
	if !ok {
		v.site.Logger.ErrorContext(v.Request.Context(), "agentkit: a page failed", "cause", redact.Error(err))
		problem = Problem{http.StatusServiceUnavailable, "Something went wrong on our side. Try again in a moment."}
		if v.Posted() {
			problem.Detail += " Until then, do not count on what you asked for having been done."
		}
	}
	if v.Render(problem.Status, problemPage, "This did not work", problem.Detail) != nil {
		http.Error(v.Writer, problem.Detail, problem.Status)
	}
}

// login returns the login page's address, with the way back.
func (v *Visit) login() string {
	// RequestURI still has a prefix that a router has stripped.
	asked, err := url.ParseRequestURI(v.Request.RequestURI)
	if err != nil {
		asked = v.Request.URL
	}
	// A path that began with two slashes would name a host.
	back := "/" + strings.TrimLeft(asked.RequestURI(), "/")
	login := v.site.LoginURL
	there, _ := url.Parse(login)
	if here, err := url.Parse(v.site.URL); err == nil && there != nil && here.Host != "" && there.Host != "" && there.Host != here.Host {
		back = here.Scheme + "://" + here.Host + back
	}
	switch {
	case strings.HasSuffix(login, "="):
	case strings.Contains(login, "?"):
		login += "&next="
	default:
		login += "?next="
	}
	return login + url.QueryEscape(back)
}
