package console

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/console/internal/result"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// What this file finds out tells of records that a caller may not see, so only
// development mode asks.

const inspectionTime = 10 * time.Second

// A grantView is what a resource's policies give one caller.
type grantView struct {
	inspect.Grant
	Subject string
	Policy  inspect.Method
	// Unrevealed has the restricted fields that the caller does not get.
	Unrevealed []string
	// MayWrite is true if the caller holds mcp:write.
	MayWrite bool
	Failure  string
}

func (c *console) grant(v *visit, r *inspect.Resource, caller policy.Caller) *grantView {
	ctx, cancel := context.WithTimeout(v.Context(), inspectionTime)
	defer cancel()
	grant, err := r.Grant(ctx, caller)
	view := &grantView{Grant: grant, Subject: caller.Subject, Policy: r.Policy(), MayWrite: caller.HasScopes(runtime.ScopeWrite)}
	if err != nil {
		view.Failure = core.Conceal(ctx, c.Logger, r.Spec.ID(), err).Error()
	}
	view.Unrevealed = offer.FieldNames(r.Spec, func(f *resource.Field) bool { return f.Restricted && !slices.Contains(grant.Revealed, f.Name) })
	return view
}

// A verdictView says what becomes of one record under a caller's grant.
type verdictView struct {
	Record, Finding string
	// KeptBack is true if the record exists, and the policy keeps it from the caller.
	KeptBack bool

	visible bool
}

func (c *console) verdict(v *visit, r *inspect.Resource, caller policy.Caller, key ordered.Object) *verdictView {
	ctx, cancel := context.WithTimeout(v.Context(), inspectionTime)
	defer cancel()
	view := &verdictView{Record: r.Spec.ID() + " " + result.Label(key)}
	verdict, err := r.Verdict(ctx, caller, key.JSON())
	if err != nil {
		if !errors.As(err, new(runtime.ArgumentError)) {
			err = core.Conceal(ctx, c.Logger, r.Spec.ID(), err)
		}
		view.Finding = "not judged: " + err.Error()
		return view
	}
	by := " by " + r.Policy().Name
	view.visible = verdict == inspect.Visible
	view.KeptBack = !view.visible && verdict != inspect.Missing
	view.Finding = map[inspect.Verdict]string{
		inspect.Visible:    "visible to " + caller.Subject,
		inspect.Missing:    "not there for any caller: it does not exist, or is deleted",
		inspect.Forbidden:  "denied to " + caller.Subject + ", with every other record," + by,
		inspect.OutOfScope: "kept from " + caller.Subject + " by the scope of " + r.Policy().Name,
		inspect.Withheld:   "withheld from " + caller.Subject + " by the check of " + r.Policy().Name,
	}[verdict]
	return view
}
