// Package console is a web console that shows what agents can reach, what they
// did, and why they chose it.
//
// Every page needs a credential with the mcp:admin permission. The pages hold no
// script, load nothing from outside, and are never cached.
package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

// A Config describes a console. It needs an Invoker, and Tokens or Authenticate.
type Config struct {
	// Name is the application's, for the heading.
	Name string
	// Invoker runs every call that the console makes. *server.Server is one.
	Invoker runtime.Invoker

	// Tokens lets the holder of a token with the mcp:admin permission sign in, and fills
	// the Tokens page.
	Tokens *auth.Tokens
	// Authenticate is the application's own sign-in. It is asked on every request
	// that has no stored token, and its caller needs the mcp:admin permission.
	Authenticate runtime.Authenticator
	// SessionKey signs the cookie of a sign-in, and has at least 32 bytes. It is
	// random unless set; replicas that share one accept each other's sign-ins.
	SessionKey []byte

	// Events fills the Activity and Records pages, and Traces the Discovery page. Give the
	// server the same two.
	Events *audit.Table
	Traces *audit.Traces
	// Forms lets Try run hand-written and proxied tools that write. It makes each run
	// once, however often its form is sent, and to whichever replica.
	Forms *Forms

	// Development lets an operator call as anyone, and see the SQL that ran and the
	// records that were refused. The console then answers only requests that come
	// straight from this machine. It needs Events.
	Development bool
	// Logger gets sign-ins, changes to tokens, calls made as someone else, and the
	// causes of errors. Default slog.Default().
	Logger *slog.Logger
}

const (
	via           = "console"
	minSessionKey = 32
	maxFormBytes  = 1 << 20
	maxDraftBytes = 64 << 10
)

func (c Config) check() error {
	var problems []error
	if c.Invoker == nil {
		problems = append(problems, errors.New("Config.Invoker is nil"))
	}
	if c.Tokens == nil && c.Authenticate == nil {
		problems = append(problems, errors.New("nothing can check an "+runtime.ScopeAdmin+" credential: set Config.Tokens or Config.Authenticate"))
	}
	if n := len(c.SessionKey); n > 0 && n < minSessionKey {
		problems = append(problems, fmt.Errorf("Config.SessionKey has %d bytes and needs %d", n, minSessionKey))
	}
	if c.Development && c.Events == nil {
		problems = append(problems, errors.New("Config.Development needs Config.Events, since a call made as someone else is audited"))
	}
	return errors.Join(problems...)
}

// New returns the console, or every problem with its configuration. Mount it at
// any path that ends in a slash; there is no prefix to strip or configure.
func New(config Config) (http.Handler, error) {
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("console: %w", err)
	}
	config.Name, config.Logger = cmp.Or(config.Name, "agentkit"), cmp.Or(config.Logger, slog.Default())
	if config.SessionKey = slices.Clone(config.SessionKey); len(config.SessionKey) == 0 {
		config.SessionKey = []byte(rand.Text() + rand.Text())
	}
	c := &console{Config: config, sealer: newSealer(config.SessionKey), memory: newMemory()}
	if c.Forms != nil {
		c.Forms.db.Announce(context.Background(), c.Logger)
	}
	c.signedOut, _ = lru.New[string, bool](10_000) // fails only on a size below one
	c.routes = map[string]route{
		"":             {get: c.surface},
		"try":          {get: c.try, post: c.try},
		"activity":     {get: c.activity, post: toAddress},
		"records":      {get: c.records, post: toAddress},
		"call":         {get: c.call},
		"activity.csv": {get: c.export, post: toAddress},
		"changes":      {get: c.changes, post: c.decide},
		"discovery":    {get: c.discovery, post: c.discovery},
		"tokens":       {get: c.tokens, post: c.changeTokens},
		"sign-in":      {get: goHome, post: c.signIn, public: true},
		"sign-out":     {post: c.signOut, public: true},
		"console.css":  {get: serveAsset, public: true, asset: true},
		"icon.svg":     {get: serveAsset, public: true, asset: true},
	}
	return c, nil
}

type console struct {
	Config
	routes      map[string]route
	crossOrigin http.CrossOriginProtection
	signedOut   *lru.Cache[string, bool]
	sealer      sealer
	memory      memory
}

type route struct {
	get, post func(*visit) error
	// A public route needs no credential. An asset also dresses a refusal.
	public, asset bool
}

// A visit is one request, and who made it.
type visit struct {
	*http.Request
	w http.ResponseWriter
	// page is the last segment of the path. Routing on it alone, with relative
	// links, is what lets the console live under any prefix.
	page     string
	operator policy.Caller
	// session is true if the operator signed in with the form.
	session bool
}

var headers = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	// Under no-referrer a browser would send "Origin: null" with our own forms.
	"Referrer-Policy": "same-origin",
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	v := &visit{Request: r.WithContext(r.Context()), w: w}
	_, v.page = path.Split(r.URL.Path)
	if err := c.serve(v); err != nil {
		c.fail(v, err)
	}
}

func (c *console) serve(v *visit) error {
	if v.URL.Path == "" {
		return v.addSlash()
	}
	route, ok := c.routes[v.page]
	if !ok {
		return problem{Status: http.StatusNotFound, Detail: "The console has no such page."}
	}
	handle, err := route.handler(v)
	if err != nil {
		return err
	}
	if c.Development && !route.asset && !local(v.Request) {
		return problem{Status: http.StatusForbidden, Detail: "This console is in development mode, so it answers only a browser on the same machine, with no proxy between."}
	}
	if c.crossOrigin.Check(v.Request) != nil {
		return problem{Status: http.StatusForbidden, Detail: "The form was sent from another site, so nothing was done."}
	}
	if query := redact.Secrets(v.URL.RawQuery); query != v.URL.RawQuery && !v.posted() {
		return v.redirect(v.page + "?" + query)
	}
	v.Body = http.MaxBytesReader(v.w, v.Body, maxFormBytes)
	if !route.public {
		if err := c.identify(v); err != nil {
			return err
		}
	}
	if err := v.ParseForm(); errors.As(err, new(*http.MaxBytesError)) {
		return problem{Status: http.StatusRequestEntityTooLarge, Detail: "The form is larger than 1 MiB."}
	} else if err != nil {
		return problem{Status: http.StatusBadRequest, Detail: "The address or the form is malformed."}
	}
	return handle(v)
}

func (r route) handler(v *visit) (func(*visit) error, error) {
	var allowed []string
	if r.get != nil {
		allowed = append(allowed, http.MethodGet, http.MethodHead)
	}
	if r.post != nil {
		allowed = append(allowed, http.MethodPost)
	}
	switch {
	case !slices.Contains(allowed, v.Method):
		v.w.Header().Set("Allow", strings.Join(allowed, ", "))
		return nil, problem{Status: http.StatusMethodNotAllowed, Detail: "This page takes only " + strings.Join(allowed, ", ") + "."}
	case v.posted():
		return r.post, nil
	}
	return r.get, nil
}

func (v *visit) posted() bool { return v.Method == http.MethodPost }

// redirect leaves the target relative. http.Redirect would resolve it against a
// path that may have lost its prefix.
func (v *visit) redirect(target string) error {
	v.w.Header().Set("Location", "./"+target)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// addSlash answers a request for the bare prefix, which a router has stripped.
func (v *visit) addSlash() error {
	original, _, _ := strings.Cut(v.RequestURI, "?")
	name, _ := url.PathUnescape(path.Base(original))
	return v.redirect(url.PathEscape(name) + "/")
}

func goHome(v *visit) error { return v.redirect("") }

// toAddress leads a posted filter to its address. It is posted so that a secret which was pasted
// into it can give way to its token's id first.
func toAddress(v *visit) error {
	return v.redirect(redact.Secrets(strings.TrimPrefix(link(v.page, v.PostForm), "./")))
}
