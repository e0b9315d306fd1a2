package console

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

type (
	formProblem  struct{ Input, Text string }
	formProblems []formProblem
)

// With reports whether the input is at fault.
func (all formProblems) With(input string) bool {
	return slices.ContainsFunc(all, func(p formProblem) bool { return p.Input == input })
}

// specOf reads the form for a new token.
func specOf(form url.Values) (spec auth.Spec, problems formProblems) {
	get := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	require := func(holds bool, input, text string) {
		if !holds {
			problems = append(problems, formProblem{input, text})
		}
	}
	spec = auth.Spec{Subject: get("subject"), Client: get("client"), Scopes: slices.Concat(form["scope"], scopesOf(get("scopes")))}
	if tier := get("tier"); tier != "default" {
		spec.Tier = tier
	}
	require(spec.Subject != "", "subject", "A token needs a subject.")
	require(spec.Client != "", "client", "A token needs a client.")
	require(len(spec.Scopes) > 0, "scopes", "A token needs a permission.")
	if get("days") != "never" {
		days, err := strconv.ParseUint(get("days"), 10, 16)
		require(err == nil && days > 0, "days", `The expiry is a number of days, or "never".`)
		spec.Expires = time.Now().Add(time.Duration(days) * day)
	}
	return spec, problems
}

// permissions are those that the console or a tool asks for.
func (c *console) permissions() []string {
	own := []string{runtime.ScopeConnect, runtime.ScopeAdmin}
	return append(own, slices.DeleteFunc(requiredScopes(c.Invoker.Tools()), func(p string) bool { return slices.Contains(own, p) })...)
}

// tiers are the named tiers of the server's rate limiter, or the built-in one if it
// cannot tell.
func (c *console) tiers() []string {
	server, ok := c.Invoker.(interface{ Tiers() map[string]int })
	if !ok || server.Tiers() == nil {
		return []string{core.TierTrusted}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(server.Tiers())), func(tier string) bool { return tier == "" || tier == core.TierUnauthenticated })
}

// warnings say where a token will not do what its maker may expect.
func (c *console) warnings(spec auth.Spec) (all []string) {
	if !slices.Contains(spec.Scopes, runtime.ScopeConnect) {
		all = append(all, "It lacks "+runtime.ScopeConnect+", so an agent that connects with it is refused with 403.")
	}
	known := c.permissions()
	for _, permission := range spec.Scopes {
		if !slices.Contains(known, permission) {
			all = append(all, fmt.Sprintf("No tool requires the permission %q, so it opens nothing unless your own code reads it.%s", permission, didYouMean(permission, known)))
		}
	}
	if tiers := c.tiers(); spec.Tier != "" && !slices.Contains(tiers, spec.Tier) {
		all = append(all, fmt.Sprintf("This server has no rate tier %q for tokens, so the default limit applies.%s", spec.Tier, didYouMean(spec.Tier, tiers)))
	}
	return all
}
