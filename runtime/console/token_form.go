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

// specOf reads the form for a new token. The token table judges the rest, with the same
// type of error.
func specOf(form url.Values) (auth.Spec, error) {
	get := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	spec := auth.Spec{Subject: get("subject"), Client: get("client")}
	if spec.Scopes = slices.Concat(form["scope"], scopesOf(get("scopes"))); len(spec.Scopes) == 0 {
		return spec, runtime.PublicError("a token needs a permission")
	}
	if tier := get("tier"); tier != "default" {
		spec.Tier = tier
	}
	if get("days") != "never" {
		days, err := strconv.ParseUint(get("days"), 10, 16)
		if err != nil || days == 0 {
			return spec, runtime.PublicError(`the expiry is a number of days, or "never"`)
		}
		spec.Expires = time.Now().Add(time.Duration(days) * day)
	}
	return spec, nil
}

// permissions are those that the console or a tool asks for.
func (c *console) permissions() []string {
	own := []string{runtime.ScopeConnect, runtime.ScopeAdmin}
	return append(own, slices.DeleteFunc(requiredScopes(c.Invoker.Tools()), func(p string) bool { return slices.Contains(own, p) })...)
}

// tiers are the named tiers of the server's rate limiter, or the built-in one if it
// cannot tell.
func (c *console) tiers() []string {
	tiers := core.TiersOf(c.Invoker)
	if tiers == nil {
		return []string{core.TierTrusted}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tiers)), func(tier string) bool { return tier == "" || tier == core.TierUnauthenticated })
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
