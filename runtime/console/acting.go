package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/trail"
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

var errNotDevelopment = problem{Status: http.StatusForbidden, Detail: "Calling as someone else works only in development mode."}

// caller returns who a persona is. One without a subject is the operator.
func (c *console) caller(v *visit, p persona) (policy.Caller, error) {
	switch {
	case p == persona{Key: p.Key}:
		return v.operator, nil
	case !c.Development:
		return policy.Caller{}, errNotDevelopment
	}
	caller := policy.Caller{Subject: cmp.Or(p.Subject, v.operator.Subject), Client: cmp.Or(p.Client, via), Scopes: scopesOf(p.Scopes), Tier: v.operator.Tier}
	if caller.Subject == v.operator.Subject && p.Scopes == "" {
		caller.Scopes = v.operator.Scopes
	}
	if p.Claims == "" {
		return caller, nil
	}
	// Numbers are json.Numbers, as a policy gets them from a JWT.
	tree, err := jsonx.Tree([]byte(p.Claims))
	claims, ok := tree.(map[string]any)
	if err != nil || !ok {
		return policy.Caller{}, mistake("The claims of " + caller.Subject + " are not a JSON object.")
	}
	caller.Claims = claims
	return caller, nil
}

func scopesOf(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// subjects are those that hold tokens, to suggest whom to call as.
func (c *console) subjects(v *visit) []string {
	if c.Tokens == nil || !c.Development {
		return nil
	}
	tokens, _, err := c.Tokens.Find(v.Context(), auth.Query{Limit: 200})
	if err != nil {
		c.logCause(v, err)
	}
	var subjects []string
	for _, t := range tokens {
		subjects = append(subjects, t.Subject)
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

// stranger warns of a subject that may be mistyped, since a policy answers a name
// that it does not know as it answers someone whom it refuses.
func (c *console) stranger(v *visit, subject string, known []string) string {
	if subject == v.operator.Subject || slices.Contains(known, subject) {
		return ""
	}
	filter := trail.Filter{Subject: subject, AgentsOnly: true}
	seen, _, err := trail.Of(c.Events).Events(v.Context(), filter, trail.Page{Limit: 1})
	if err != nil || len(seen) > 0 {
		return ""
	}
	return fmt.Sprintf("No token and no agent's call has the subject %q, so this may be the answer to a misspelt name.%s", subject, didYouMean(subject, known))
}

// An answer is what came of one call.
type answer struct {
	Result  json.RawMessage `json:",omitempty"`
	Outcome runtime.Outcome
	// Failure is the error as an agent would read it.
	Failure string
	Time    time.Time
	Elapsed time.Duration
	// Report is nil outside development, since it tells of refused records.
	Report *percall.Report
}

func (a answer) OK() bool { return a.Outcome == runtime.OutcomeOK }

// invoke is the console's only way to a tool. The call outlives its request, since
// the second click of two cancels the first and then waits for the same answer.
func (c *console) invoke(v *visit, call runtime.Call) answer {
	ctx, a := context.WithoutCancel(v.Context()), answer{Time: time.Now()}
	call.Via = via
	if c.Development {
		a.Report, call.Actor = &percall.Report{Explain: true}, v.operator.Subject
		ctx = percall.WithReport(ctx, a.Report)
		c.Logger.InfoContext(ctx, "agentkit: console call in development mode",
			"actor", call.Actor, "subject", call.Caller.Subject, "tool", call.Tool)
	}
	result, err := c.Invoker.Invoke(ctx, call)
	a.Result, a.Outcome, a.Elapsed = result, trail.OutcomeOf(err), time.Since(a.Time)
	if err != nil {
		a.Failure = err.Error()
	}
	return a
}

// read calls a read-only tool, unless the key's answer is remembered. A failure is
// not, so that a reload tries again.
func (c *console) read(v *visit, key string, caller policy.Caller, tool string, arguments ordered.Object) answer {
	return once(c.memory, "read "+key, 30*time.Minute, func() (answer, bool) {
		a := c.invoke(v, runtime.Call{Caller: caller, Tool: tool, Arguments: arguments.JSON()})
		return a, a.OK()
	})
}
