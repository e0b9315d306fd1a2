package console_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"html"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

var pages = []string{"", "try", "try?tool=echo", "activity", "activity.csv", "changes", "discovery", "tokens"}

// A site is a console over a real server and real tables, with olga signed in.
type site struct {
	testing.TB
	console.Config
	served  console.Config
	db      *gorm.DB
	handler http.Handler
	admin   auth.Token
	secret  string
	cookie  *http.Cookie
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t testing.TB, changes ...func(*console.Config)) *site {
	return openSite(t, testdb.SQLite.Open(t), nil, changes...)
}

func development(c *console.Config) { c.Development = true }

func openSite(t testing.TB, db *gorm.DB, more []runtime.Tool, changes ...func(*console.Config)) *site {
	t.Helper()
	ctx, quiet := t.Context(), slog.New(slog.DiscardHandler)
	s := &site{TB: t, db: db, Config: console.Config{Name: "desk", Logger: quiet}}
	var err error
	s.Tokens, err = auth.Open(ctx, db, auth.Options{Logger: quiet})
	must(t, err)
	s.Events, err = audit.OpenTable(ctx, db, audit.Options{Logger: quiet})
	must(t, err)
	s.Traces, err = audit.OpenTraces(ctx, db, audit.TraceOptions{Logger: quiet})
	must(t, err)
	s.Forms, err = console.OpenForms(ctx, db)
	must(t, err)
	for _, end := range []func(context.Context) error{s.Tokens.Close, s.Events.Close, s.Traces.Close} {
		t.Cleanup(func() { must(t, end(context.Background())) })
	}
	limiter, err := ratelimit.New(ratelimit.Tiers{"": -1})
	must(t, err)
	s.Invoker, err = server.New(server.Config{
		Name: "desk", Tools: []runtime.Tool{echo}, Catalog: append([]runtime.Tool{refund}, more...), Auditor: s.Events, Limiter: limiter, Discovery: s.Traces, Logger: quiet,
	})
	must(t, err)
	s.admin, s.secret = s.token("olga", runtime.ScopeAdmin)
	config := s.Config
	config.SessionKey = []byte(rand.Text() + rand.Text())
	for _, change := range changes {
		change(&config)
	}
	s.served = config
	s.handler, err = console.New(config)
	must(t, err)
	if config.Tokens != nil {
		s.cookie = s.post("sign-in", "token", s.secret).want(http.StatusSeeOther).cookie()
	}
	return s
}

var (
	echo = runtime.Tool{
		Name: "echo", Description: "Repeats its arguments.", ReadOnly: true,
		InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"},"n":{"type":"integer"},"extra":{"type":"object"}}}`),
		Call: func(_ context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error) {
			return json.Marshal(map[string]any{"caller": caller.Subject, "claims": caller.Claims, "rows": []json.RawMessage{args}})
		},
	}
	refund = runtime.Tool{
		Name: "refund", Namespace: "money", Description: "Pays money back.", Requires: []string{"billing"},
		Call: func(context.Context, policy.Caller, json.RawMessage) (json.RawMessage, error) {
			return json.RawMessage(`{"paid":true}`), nil
		},
	}
)

func (s *site) token(subject string, scopes ...string) (auth.Token, string) {
	token, secret, err := s.Tokens.Create(s.Context(), auth.Spec{Subject: subject, Client: "browser", Scopes: scopes})
	must(s.TB, err)
	return token, secret
}

// request is what a browser on the same machine would send.
func (s *site) request(method, page string, pairs ...string) *http.Request {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	ctx := context.WithValue(s.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 8090})
	r := httptest.NewRequestWithContext(ctx, method, "http://localhost:8090/console/"+page, strings.NewReader(form.Encode()))
	r.RemoteAddr = "127.0.0.1:40000"
	if method == http.MethodPost {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Origin", "http://localhost:8090")
	}
	if s.cookie != nil {
		r.AddCookie(s.cookie)
	}
	return r
}

func (s *site) send(r *http.Request) reply {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return reply{s.TB, w, r.Method + " " + r.URL.RequestURI()}
}

func (s *site) get(page string) reply { return s.send(s.request(http.MethodGet, page)) }

func (s *site) post(page string, pairs ...string) reply {
	return s.send(s.request(http.MethodPost, page, pairs...))
}

// follow goes where a reply leads, as a browser would.
func (s *site) follow(r reply) reply {
	r.t.Helper()
	target, _, _ := strings.Cut(r.want(http.StatusSeeOther).Header().Get("Location"), "#")
	next := s.request(http.MethodGet, target[2:])
	if r.Header().Get("Set-Cookie") != "" {
		next.Header.Set("Cookie", r.cookie().Name+"="+r.cookie().Value+"; "+next.Header.Get("Cookie"))
	}
	return s.send(next)
}

// submit posts a form as a browser does, and follows the reply.
func (s *site) submit(page string, pairs ...string) reply {
	return s.follow(s.post(page, append(pairs, "once", rand.Text())...))
}

// click follows the link whose text starts so.
func (s *site) click(r reply, text string) reply {
	r.t.Helper()
	return s.get(r.find(`href="./([^"#]*)[^>]*>` + text))
}

// replica is another process over the same tables, with the same session key.
func (s *site) replica() *site {
	other := *s
	var err error
	other.handler, err = console.New(s.served)
	must(s.TB, err)
	return &other
}

// trail returns the audit trail, newest first.
func (s *site) trail() []runtime.Event {
	must(s.TB, s.Events.Flush(s.Context()))
	events, _, err := trail.Of(s.Events).Events(s.Context(), audit.Filter{}, trail.Page{})
	must(s.TB, err)
	return events
}

func (s *site) record(n int, event runtime.Event) {
	for range n {
		s.Events.Record(s.Context(), event)
	}
	must(s.TB, s.Events.Flush(s.Context()))
}

type reply struct {
	t testing.TB
	*httptest.ResponseRecorder
	asked string
}

var tag = regexp.MustCompile(`<[^>]*>`)

// text is what a reader sees, with a space for each tag.
func (r reply) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(r.Body.String(), " "))), " ")
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("%s: status %d, want %d\n%s", r.asked, r.Code, status, r.text())
	}
	for _, text := range texts {
		if !strings.Contains(r.text(), text) {
			r.t.Errorf("%s lacks %q:\n%s", r.asked, text, r.text())
		}
	}
	return r
}

func (r reply) without(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.text(), text) || strings.Contains(r.Body.String(), text) {
			r.t.Errorf("%s has %q:\n%s", r.asked, text, r.text())
		}
	}
	return r
}

// find returns the first group of the pattern, in the page's source.
func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.Body.String())
	if match == nil {
		r.t.Fatalf("%s lacks %s:\n%s", r.asked, pattern, r.Body)
	}
	return html.UnescapeString(match[1])
}

func (r reply) cookie() *http.Cookie {
	r.t.Helper()
	cookie, err := http.ParseSetCookie(r.Header().Get("Set-Cookie"))
	must(r.t, err)
	return cookie
}
