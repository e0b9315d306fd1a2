package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

// A Grant is what a resource's policies give one caller.
type Grant struct {
	Allowed bool
	// Lacks has the permissions of requires= that the caller lacks. If there are
	// any, the policy did not run.
	Lacks []string
	// Scopes has the SQL of each policy.Where, without its arguments.
	Scopes []string
	// Check says that there is a per-record check.
	Check bool
	// Revealed has the restricted fields that the caller sees.
	Revealed []string
	// On says that policy.On picked the handle.
	On bool
	// Writes has every write of the resource.
	Writes []Write

	survey *query.Survey
}

// A Write is a tool that changes a resource's records.
type Write struct {
	// Name is the ability or the action's verb, such as "update" or "solve".
	Name, Tool string
	Policy     Method
	// Permitted says that the caller may try the write. Its check still decides on
	// each record.
	Permitted bool

	tool *write.Tool
}

// Try is [write.Tool.Try].
func (w Write) Try(ctx context.Context, caller policy.Caller, args json.RawMessage) (_, undo *write.Trial, err error) {
	defer catch(&err)
	return w.tool.Try(ctx, caller, args)
}

// Writes returns the resource's writes, with none permitted.
func (r *Resource) Writes() (writes []Write) {
	for _, w := range r.writes {
		writes = append(writes, Write{Name: string(w.Ability), Tool: w.Name, Policy: locate(w.Policy.Method), tool: w})
	}
	return writes
}

// Grant runs the policies, and reads no record. A denial is no error. An error is
// the policy's own, and is not concealed.
func (r *Resource) Grant(ctx context.Context, caller policy.Caller) (g Grant, err error) {
	defer catch(&err)
	g.Writes = r.Writes()
	g.Lacks = slices.DeleteFunc(slices.Clone(r.Spec.Requires), func(p string) bool { return caller.HasScopes(p) })
	g.survey, err = r.source.Survey(ctx, caller)
	if errors.Is(err, runtime.ErrForbidden) {
		return g, nil
	} else if err != nil {
		return g, err
	}
	g.Allowed, g.Check, g.On = true, g.survey.Checked(), g.survey.Elsewhere()
	g.Scopes, g.Revealed = g.survey.Scopes(), g.survey.Revealed()
	for i, w := range r.writes {
		if g.Writes[i].Permitted, err = w.Permitted(ctx, caller); err != nil && !errors.Is(err, runtime.ErrForbidden) {
			return g, err
		}
	}
	return g, nil
}

// BuiltRequires returns the permissions that a generated tool required when it was built.
func BuiltRequires(tool runtime.Tool) []string { return inner.Of(tool).Requires }

// catch turns a panic of the application's code into an error.
func catch(err *error) {
	if v := recover(); v != nil {
		*err = redact.Panic(v)
	}
}

// A Verdict is what becomes of one record under one caller's grant.
type Verdict int

// The verdicts.
const (
	// Missing is a record that does not exist, is soft-deleted or is hidden by a plugin.
	Missing Verdict = iota
	// Forbidden is every record under a denial.
	Forbidden
	// OutOfScope is a record that a policy.Where keeps back.
	OutOfScope
	// Withheld is a record that the per-record check keeps back.
	Withheld
	// Visible is a record that the caller gets.
	Visible
)

// Verdict judges the record with the key, as a get tool takes it, such as {"id": 7}. A bad
// key gives a [runtime.ArgumentError].
func (r *Resource) Verdict(ctx context.Context, caller policy.Caller, key json.RawMessage) (_ Verdict, err error) {
	if len(r.Spec.Key) == 0 {
		return Missing, runtime.ArgumentError(fmt.Sprintf("%s has no key by which to name a record", r.Spec.ID()))
	}
	g, err := r.Grant(ctx, caller)
	if err != nil {
		return Missing, err
	}
	defer catch(&err)
	related := map[string]*resource.Spec{}
	for _, target := range r.source.Included() {
		related[target.Spec.ID()] = target.Spec
	}
	request, err := arguments.NewParser(r.Spec, related, resource.Get).Parse(key, caller, core.WithDefaults(runtime.Limits{}))
	if err != nil {
		return Missing, runtime.ArgumentError(err.Error())
	}
	return g.verdict(request.Filter)
}

func (g Grant) verdict(key *arguments.Filter) (Verdict, error) {
	if !g.Allowed {
		return Forbidden, nil
	}
	switch found, allowed, err := g.survey.Lookup(key); {
	case err != nil:
		return Missing, err
	case allowed:
		return Visible, nil
	case found:
		return Withheld, nil
	}
	if found, _, err := g.survey.Unguarded().Lookup(key); !found {
		return Missing, err
	}
	return OutOfScope, nil
}
