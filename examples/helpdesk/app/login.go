package app

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"html/template"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/signin"
)

const sessionCookie = "helpdesk_session"

//go:embed login.html
var loginHTML string

var (
	loginPage = template.Must(template.New("login").Parse(loginHTML))
	// A browser reads "//host" and "/\host" as another site, and skips tabs.
	ownPath = regexp.MustCompile(`^/[a-z][!-~]*$`)
)

// A login stands in for the one that a real application already has. All staff
// share one password, and sessions last as long as the process.
type login struct {
	db       *gorm.DB
	password string
	// sessions maps a cookie to a user's login name.
	sessions sync.Map
}

// snippet:start user

// user says who is signed in.
func (l *login) user(r *http.Request) (policy.Caller, error) {
	return l.lookup(r.Context(), l.signedIn(r))
}

// lookup says who has a login name now, and which permissions they may give to a client.
// A user who has left is the zero Caller.
func (l *login) lookup(ctx context.Context, name string) (policy.Caller, error) {
	u, err := l.staff(ctx, name)
	if err != nil || u.Login == "" {
		return policy.Caller{}, err
	}
	// A login name can pass to someone else, and an id cannot.
	caller := policy.Caller{Subject: u.Login, Claims: map[string]any{signin.AccountClaim: u.ID}}
	if u.Role == models.Manager || u.Role == models.Agent {
		caller.Scopes = []string{runtime.ScopeWrite}
	}
	return caller, nil
}

// snippet:end user

// signedIn returns the login name of the request's session, or "".
func (l *login) signedIn(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	session, _ := l.sessions.Load(cookie.Value)
	name, _ := session.(string)
	return name
}

// staff returns the active user with that login name, or the zero User.
func (l *login) staff(ctx context.Context, name string) (u models.User, _ error) {
	err := l.db.WithContext(ctx).Where("login = ? AND active", name).Limit(1).Find(&u).Error
	return u, err
}

func (l *login) mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) { l.show(w, r, http.StatusOK) })
	mux.Handle("POST /login", new(http.CrossOriginProtection).Handler(http.HandlerFunc(l.signIn)))
}

func (l *login) show(w http.ResponseWriter, r *http.Request, status int) {
	u, _ := l.staff(r.Context(), l.signedIn(r)) // on an error, nobody is signed in
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	w.WriteHeader(status)
	_ = loginPage.Execute(w, struct {
		Name  string
		Wrong bool
	}{u.Name, status != http.StatusOK})
}

func (l *login) signIn(w http.ResponseWriter, r *http.Request) {
	u, err := l.staff(r.Context(), strings.TrimSpace(r.PostFormValue("login")))
	if err != nil {
		http.Error(w, "The database could not be asked.", http.StatusServiceUnavailable)
		return
	}
	if subtle.ConstantTimeCompare([]byte(r.PostFormValue("password")), []byte(l.password)) != 1 || u.Login == "" {
		l.show(w, r, http.StatusForbidden)
		return
	}
	session := rand.Text()
	l.sessions.Store(session, u.Login)
	// Lax, since a client's page sends the user here from another site.
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
	next := r.URL.Query().Get("next")
	if !ownPath.MatchString(next) {
		next = "/login"
	}
	// http.Redirect would tidy the path, and could make "/\host" of it.
	w.Header().Set("Location", next)
	w.WriteHeader(http.StatusSeeOther)
}
