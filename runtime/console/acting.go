package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// local reports whether a request came straight from this machine. A proxy on the
// same machine has a loopback address too, so any sign of one counts against it,
// and so does a foreign name, which is what DNS rebinding leaves.
func local(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if _, host, _ := strings.Cut(origin, "://"); !loopbackHost(host) {
			return false
		}
	}
	listener, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && listener.IP.IsLoopback() && loopbackHost(r.RemoteAddr) && loopbackHost(r.Host)
}

func loopbackHost(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.Unmap().IsLoopback()
}

// A persona is someone to call as, as it was typed.
type persona struct {
	// Key starts the names of its form fields.
	Key                             string
	Subject, Client, Scopes, Claims string
}

func personaOf(values url.Values, key string) persona {
	get := func(suffix string) string { return strings.TrimSpace(values.Get(key + suffix)) }
	return persona{key, get(""), get(".client"), get(".scopes"), get(".claims")}
}

var errNotDevelopment = problem{http.StatusForbidden, "Calling as someone else works only in development mode."}

// caller returns who a persona is. One without a subject is the operator.
func (c *console) caller(v *visit, p persona) (policy.Caller, error) {
	switch {
	case p == persona{Key: p.Key}:
		return v.operator, nil
	case !c.Development:
		return policy.Caller{}, errNotDevelopment
	}
	caller := policy.Caller{Subject: cmp.Or(p.Subject, v.operator.Subject), Client: cmp.Or(p.Client, via), Scopes: scopesOf(p.Scopes), Tier: v.operator.Tier}
	// Numbers are json.Numbers, as a policy gets them from a JWT.
	claims := json.NewDecoder(strings.NewReader(p.Claims))
	claims.UseNumber()
	if p.Claims != "" && (!json.Valid([]byte(p.Claims)) || claims.Decode(&caller.Claims) != nil) {
		return policy.Caller{}, mistake("The claims of " + caller.Subject + " are not a JSON object.")
	}
	return caller, nil
}

func scopesOf(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// An answer is what came of one call.
type answer struct {
	Caller  policy.Caller
	Result  json.RawMessage
	Err     error
	Elapsed time.Duration
	// Report is nil outside development, since it tells of refused records.
	Report *runtime.Report
}

func (a answer) Outcome() runtime.Outcome { return runtime.OutcomeOf(a.Err) }

// invoke is the console's only way to a tool.
func (c *console) invoke(v *visit, caller policy.Caller, tool string, arguments json.RawMessage) answer {
	ctx, a := v.Context(), answer{Caller: caller}
	call := runtime.Call{Caller: caller, Tool: tool, Arguments: arguments, Via: via}
	if c.Development {
		a.Report, call.Actor = &runtime.Report{Explain: true}, v.operator.Subject
		ctx = runtime.WithReport(ctx, a.Report)
		c.Logger.InfoContext(ctx, "agentkit: console call in development mode", "actor", call.Actor, "subject", caller.Subject, "tool", tool)
	}
	began := time.Now()
	a.Result, a.Err = c.Invoker.Invoke(ctx, call)
	a.Elapsed = time.Since(began)
	return a
}

// A mistake is shown beside the form that has it, which keeps what was typed.
type mistake string

func (m mistake) Error() string { return string(m) }

// sortOut turns a mistake into a message and a status, and passes other errors on.
func sortOut(err error) (message string, status int, _ error) {
	if m, ok := errors.AsType[mistake](err); ok {
		return string(m), http.StatusUnprocessableEntity, nil
	}
	return "", http.StatusOK, err
}
