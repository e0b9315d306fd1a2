package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A Call is one run of the pipeline.
type Call struct {
	engine *Engine
	ctx    context.Context
	caller policy.Caller
	limits core.Limits
	tally  *percall.Report
	// room is how many more visible records the call may examine for its result.
	room     int
	accesses []*Access
	// surveying is set by [Engine.BeginSurvey].
	surveying bool
	// hooked is set by [Call.BeginHolding], and awaitBusy locks a record that [Access.Held] could not.
	hooked    bool
	awaitBusy func() error
}

// Begin starts a call.
func (e *Engine) Begin(ctx context.Context, caller policy.Caller, limits core.Limits, tally *percall.Report) *Call {
	return &Call{engine: e, ctx: percall.Begin(ctx), caller: caller, limits: limits, tally: tally, room: limits.ScanBudget}
}

// Read answers a valid call of one of the source's reading tools. Every policy has
// decided before any record is read, so that a refusal tells nothing of the data.
func (c *Call) Read(s *Source, r *arguments.Request) ([]byte, error) {
	a, err := c.Grant(s)
	if err != nil {
		return nil, err
	}
	if err := a.admit(r); err != nil {
		return nil, err
	}
	before := *c.tally
	var result []byte
	err = c.retrying(func() (err error) {
		c.tally.Returned, c.tally.Refused, c.room = before.Returned, before.Refused, c.limits.ScanBudget
		result, err = a.read(r)
		return err
	})
	if err == nil {
		a.noteFollowed(r)
	}
	if err == nil && s.looksUp(r) {
		c.tally.Lookup = true
		c.tally.Missed = c.tally.Missed || c.tally.Returned == before.Returned
	}
	return result, err
}

func (a *Access) read(r *arguments.Request) ([]byte, error) {
	if err := a.call.Connect(); err != nil {
		return nil, err
	}
	p, err := a.plan(r)
	if err != nil {
		return nil, err
	}
	switch r.Ability {
	case resource.Get:
		return p.get()
	case resource.List, resource.Search:
		return p.list()
	case resource.Aggregate:
		return p.aggregate()
	}
	return nil, fmt.Errorf("%s is not a way to read", r.Ability)
}

// Grant runs the source's policy, once per call.
func (c *Call) Grant(s *Source) (*Access, error) {
	if i := slices.IndexFunc(c.accesses, func(a *Access) bool { return a.source == s }); i >= 0 {
		return c.accesses[i], nil
	}
	if c.caller.Subject == "" || !c.caller.HasScopes(s.Spec.Requires...) {
		return nil, core.ErrForbidden
	}
	decision, check, err := s.Decide(c.ctx, c.caller)
	if err == nil && !decision.Allowed {
		return nil, core.ErrForbidden
	}
	var a *Access
	if err == nil {
		a, err = c.open(s, decision, check)
	}
	if err != nil {
		return nil, fmt.Errorf("the policy of %s: %w", s.Spec.ID(), err)
	}
	return a, nil
}

func (c *Call) open(s *Source, decision policy.Decision, check Check) (_ *Access, err error) {
	a := &Access{call: c, source: s, model: s.model, scope: decision.Scope, check: check, on: decision.DB}
	if a.shown, err = s.reveal(decision.Revealed); err != nil {
		return nil, err
	}
	handle := c.engine.Handle
	if decision.DB != nil {
		if handle, err = table.NewHandle(decision.DB); err != nil {
			return nil, err
		}
		if a.model, err = s.modelOn(handle); err != nil {
			return nil, err
		}
		// One statement reads two resources only if they have one handle.
		if i := slices.IndexFunc(c.accesses, func(other *Access) bool { return other.on != nil && table.Alike(other.on, a.on) }); i >= 0 {
			a.on = c.accesses[i].on
		}
	}
	var statements *[]string
	if c.tally.Explain {
		statements = &c.tally.Statements
	}
	a.session = handle.Session(c.ctx, statements).Shielded()
	a.callbacks = a.session.MaskingCallbacks(c.engine.Harmless)
	granted := len(c.accesses)
	c.accesses, a.deciding = append(c.accesses, a), true
	defer func() {
		if a.deciding { // a parent's policy has refused, failed or panicked
			c.accesses = c.accesses[:granted]
		}
	}()
	for _, name := range decision.Through {
		if err := a.through(name); err != nil {
			return nil, err
		}
	}
	a.deciding = false
	return a, nil
}

// Connect is the call's first contact with a database. It readies every access that
// has been granted.
func (c *Call) Connect() (err error) {
	for i, a := range c.accesses {
		// The first is the tool's own. A relation takes its turn while it is read.
		if i == 0 && a.on != nil {
			if err := a.takeTurn(); err != nil {
				return err
			}
		}
		if a.table, err = a.model.Table(a.session); err != nil && c.surveying {
			a.table, err = a.tableWithoutExpressions()
		}
		if err != nil {
			return err
		}
	}
	for _, a := range c.accesses {
		for _, p := range a.parents {
			if err := p.connect(); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Site is where a source's records live.
type Site struct {
	Model   *table.Model
	Session table.Session
	// Targets has the session of each relation's records.
	Targets []table.Session
}

// Home returns the source's site on the engine's own handle.
func (s *Source) Home(ctx context.Context) Site {
	session := s.engine.Handle.Session(ctx, nil)
	return Site{s.model, session, slices.Repeat([]table.Session{session}, len(s.targets))}
}

// Site runs the policies, and returns the site that they pick for the caller.
func (c *Call) Site(s *Source) (Site, error) {
	a, err := c.Grant(s)
	if err != nil {
		return Site{}, err
	}
	site := s.Home(c.ctx)
	site.Model, site.Session = a.model, a.session
	for i, source := range s.targets {
		if target, err := c.Grant(source); err == nil {
			site.Targets[i] = target.session
		}
	}
	return site, nil
}
