// Package signin lets MCP clients sign in with the application's own login.
//
// It is a small OAuth 2.1 authorization server, to the MCP authorization
// specification. A client sends its user to a consent page, which knows the user
// from the application's session. Each connection that a user allows is one stored
// token, so listing, revoking, rate limits and audit treat it like any other.
package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/auth/internal/protected"
	"github.com/agentkit/agentkit/runtime/auth/signin/internal/fetch"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
	"github.com/agentkit/agentkit/runtime/ratelimit"
)

// A Config describes the application. The fields down to Refresh are required.
type Config struct {
	// Resource is the MCP endpoint's public URL, such as https://example.com/mcp. It
	// is https unless it is on loopback. What is issued works only at this URL.
	Resource string
	// DB gets the agentkit_signin tables, and Tokens a token for each connection.
	DB     *gorm.DB
	Tokens *auth.Tokens
	// Tools are all the server's tools. The consent page says from them what a
	// client may read and change.
	Tools []runtime.Tool
	// User reads the application's session. The caller's Scopes are the permissions
	// that this user may give to a client, apart from mcp:connect, which every
	// connection has, and mcp:admin, which none has. Its Tier is the token's. Of its
	// Claims, only [AccountClaim] is kept.
	//
	// An error, or a caller with no Subject, leads to LoginURL. A
	// [*runtime.AuthError] with status 403 turns the user away instead.
	User func(*http.Request) (policy.Caller, error)
	// LoginURL is the login page. It gets the page to return to in a parameter named
	// next. One that ends in "=", such as "/login?return_to=", names its own.
	LoginURL string
	// Refresh says whether a connection's user may still hold its permissions.
	// [SameRights] makes one. It is asked at each refresh, and once a minute while the
	// connection is in use. [runtime.ErrForbidden] ends the connection, and any other
	// error fails only that request.
	Refresh func(context.Context, policy.Caller) error

	// Name is the application's, for the consent page. Default Resource's host.
	Name string
	// UserPage, if set, is a path such as "/agents", at which Mount adds a page for each
	// user: their connections, the requests that wait for them, and their agents' changes.
	UserPage string
	// Permissions gives the consent page a sentence for each permission, such as
	// "See invoices". It also offers those that no tool requires, but a policy reads.
	Permissions map[string]string
	// RedirectHosts, if set, lists the only hosts that a client may return to, such
	// as "claude.ai". "localhost" stands for every loopback address.
	RedirectHosts []string
	// RedirectSchemes lists the desktop applications' own URL schemes, such as
	// "cursor", that a client may return to beside https and loopback.
	RedirectSchemes []string
	// NoMetadataDocuments makes every client register. Set it if this server cannot
	// reach the internet directly.
	NoMetadataDocuments bool
	// DocumentCopies are clients' metadata documents, each of which serves when its
	// own URL cannot be fetched. Some publishers refuse requests from cloud addresses.
	DocumentCopies [][]byte
	// ClientAddress says where a request came from, for the limit on registrations.
	// Behind a proxy, give the server's ClientAddress. Default the peer's address.
	ClientAddress func(*http.Request) string

	// Lifetime is how long a connection lasts before its user must allow it again.
	// Default 90 days.
	Lifetime time.Duration
	// AccessLifetime is how long an access token lasts. Default 7 days: every call checks
	// that its connection stands, so a shorter one would not end access any sooner.
	AccessLifetime time.Duration
	// RefreshGrace is how long a spent refresh token still works, for processes that
	// share one login. After that, using it counts as theft and ends the connection.
	// Default 10 minutes; negative is none.
	RefreshGrace time.Duration
	// Auditor, if set, is told when a connection begins or ends, and when a spent
	// refresh token is used within the grace.
	Auditor runtime.Auditor
	// Logger gets connections, reused secrets and the causes of errors. Default
	// slog.Default().
	Logger *slog.Logger
}

// The limiter's tiers, each in one process.
const (
	tierRegister = "register" // by address
	tierConsent  = "consent"  // by user, for each document fetched and code issued
	tierRefresh  = "refresh"  // by user
)

// A Server signs clients in and checks their access tokens. It is safe for
// concurrent use, and replicas need share only the database.
type Server struct {
	config   Config
	site     page.Site
	resource protected.Resource
	// issuer is Resource's origin, and path is where the endpoints are under it.
	issuer, path string
	// scopes are all that a client may ask for.
	scopes []string

	tokens    tokentable.Table[auth.Token]
	tables    *tables
	limiter   *ratelimit.Memory
	network   fetch.Network
	documents *lru.Cache[string, document]
	// copies has the clients of Config.DocumentCopies, by id.
	copies map[string]client
	// accesses is by an access token's hash. Asked is by connection, since one can have any
	// number of access tokens, and no rate limit comes before authentication.
	accesses *lru.Cache[string, access]
	asked    *lru.Cache[string, leave]
	pruner   *store.Pruner
}

// New creates the tables if they are missing. It reports every problem with config.
func New(ctx context.Context, config Config) (*Server, error) {
	resource, err := protected.ParseURL("Resource", config.Resource)
	copies, copiesErr := parseCopies(config.DocumentCopies)
	if err := errors.Join(err, copiesErr, config.check()); err != nil {
		return nil, fmt.Errorf("signin: %w", err)
	}
	db, err := store.Open(ctx, config.DB, schema)
	if err != nil {
		return nil, fmt.Errorf("signin: %w", err)
	}
	config = config.orDefaults(resource)
	s := &Server{
		config: config, site: config.site(), scopes: config.scopes(),
		issuer: resource.Scheme + "://" + resource.Host, path: strings.TrimSuffix(resource.EscapedPath(), "/") + "/oauth",
		tokens: tokentable.Of(config.Tokens), tables: &tables{db: db, maxUnused: maxUnusedClients},
		network: fetch.Internet(), copies: copies,
	}
	s.resource = protected.New(config.Resource, s.issuer, s.scopes)
	// These fail only on a size below one.
	s.limiter, _ = ratelimit.New(ratelimit.Tiers{tierRegister: 20, tierConsent: 30, tierRefresh: 30})
	s.documents, _ = lru.New[string, document](256)
	s.accesses, _ = lru.New[string, access](10_000)
	s.asked, _ = lru.New[string, leave](10_000)
	s.pruner = store.NewPruner(pruneEvery, config.Logger, s.prune)
	s.pruner.Start()
	return s, nil
}

func (c Config) check() error {
	problems := []error{c.site().Check()}
	problem := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }
	if c.DB == nil || c.Tokens == nil {
		problem("Config.DB and Config.Tokens are required")
	}
	if c.Refresh == nil {
		problem("Config.Refresh is required, or a connection would outlive its user's rights; signin.SameRights makes one")
	}
	if len(c.Tools) == 0 {
		problem("Config.Tools is empty, so the consent page could not say what a client may do")
	}
	if c.Lifetime < 0 || c.AccessLifetime < 0 {
		problem("a lifetime is negative; zero takes the default")
	}
	if c.UserPage != "" && !pathPattern.MatchString(c.UserPage) {
		problem("Config.UserPage is %q; give a path alone, such as /agents", c.UserPage)
	}
	for name := range c.Permissions {
		if !bearer.ValidScope(name) || name == runtime.ScopeAdmin {
			problem("Config.Permissions has %q, which a user cannot give to a client", name)
		}
	}
	for _, host := range c.RedirectHosts {
		if !hostPattern.MatchString(host) {
			problem("Config.RedirectHosts has %q; give a name alone, such as claude.ai", host)
		}
	}
	for _, scheme := range c.RedirectSchemes {
		if !schemePattern.MatchString(scheme) || slices.Contains(browserSchemes, scheme) {
			problem("Config.RedirectSchemes has %q; give an application's own scheme in lower case, such as cursor", scheme)
		}
	}
	return errors.Join(problems...)
}

func (c Config) orDefaults(resource *url.URL) Config {
	c.Name = cmp.Or(c.Name, resource.Hostname())
	c.Lifetime = cmp.Or(c.Lifetime, 90*24*time.Hour)
	c.AccessLifetime = cmp.Or(c.AccessLifetime, 7*24*time.Hour)
	c.RefreshGrace = cmp.Or(c.RefreshGrace, 10*time.Minute)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.ClientAddress == nil {
		c.ClientAddress = peer
	}
	return c
}

func (c Config) site() page.Site {
	return page.Site{
		Name: c.Name, URL: c.Resource, User: c.User, LoginURL: c.LoginURL, UserPage: c.UserPage, Logger: c.Logger,
	}
}

// Mount adds the metadata under /.well-known/, the endpoints under Resource's path, as
// /mcp/oauth/, and UserPage. The mux must serve the root of Resource's host.
func (s *Server) Mount(mux *http.ServeMux) {
	s.resource.Mount(mux)
	mux.Handle("/.well-known/oauth-authorization-server", s.endpoint(http.MethodGet, s.metadata))
	mux.Handle(s.path+"/authorize", s.site.Handler(s.authorize))
	mux.Handle(s.path+"/register", s.endpoint(http.MethodPost, s.register))
	mux.Handle(s.path+"/token", s.endpoint(http.MethodPost, s.token))
	mux.Handle(s.path+"/revoke", s.endpoint(http.MethodPost, s.revoke))
	if s.config.UserPage != "" {
		mux.Handle(s.config.UserPage, s.userPage())
	}
}

// metadata answers as RFC 8414 has it.
func (s *Server) metadata(w http.ResponseWriter, _ *http.Request) error {
	base := s.issuer + s.path
	return answer(w, http.StatusOK, map[string]any{
		"issuer":                 s.issuer,
		"authorization_endpoint": base + "/authorize",
		"token_endpoint":         base + "/token",
		"registration_endpoint":  base + "/register",
		"revocation_endpoint":    base + "/revoke",

		"scopes_supported":                 s.scopes,
		"response_types_supported":         []string{"code"},
		"response_modes_supported":         []string{"query"},
		"grant_types_supported":            grantTypes,
		"code_challenge_methods_supported": []string{"S256"},

		"token_endpoint_auth_methods_supported":          authMethods,
		"revocation_endpoint_auth_methods_supported":     authMethods,
		"authorization_response_iss_parameter_supported": true,
		"client_id_metadata_document_supported":          !s.config.NoMetadataDocuments,
	})
}
