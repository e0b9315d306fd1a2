// Package gateway offers the tools of other MCP servers as [runtime.Tool] values,
// so that they take the same path as an application's own: visibility, rate limit,
// deadline, size cap and audit.
//
// An upstream is not trusted. Only the tools that are listed are offered, they count
// as writing unless the list says otherwise, and their definitions can be pinned. It
// gets the gateway's credentials, and learns nothing of the caller.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/agentkit/agentkit/runtime"
)

// A Gateway holds connections to upstreams. It is safe for concurrent use.
type Gateway struct {
	links []*link
	tools []runtime.Tool
}

// Connect reaches all upstreams at once, and waits until each has answered or
// timed out. The connections outlive ctx.
//
// It fails only if config is invalid or ctx ends. An upstream that is down or
// malformed is logged, and shows in [Gateway.Problems]. If it is pinned, its tools
// are offered all the same and work once it is back; otherwise they are left out.
func Connect(ctx context.Context, config Config) (*Gateway, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	g := new(Gateway)
	for _, u := range config.Upstreams {
		pins, err := u.readPins()
		if err != nil {
			return nil, Problem{Namespace: u.Namespace, Err: err}
		}
		g.links = append(g.links, newLink(u, pins, cmp.Or(config.Logger, slog.Default())))
	}
	stop := context.AfterFunc(ctx, g.Close)
	g.each(func(l *link) { l.refresh() })
	if !stop() {
		g.Close()
		return nil, ctx.Err()
	}
	for _, l := range g.links {
		g.tools = append(g.tools, l.offer()...)
	}
	return g, nil
}

// Tools returns the upstreams' tools, in the order of the configuration. The set
// never changes. Each Call is safe on its own, and returns a whole MCP result.
func (g *Gateway) Tools() []runtime.Tool { return slices.Clone(g.tools) }

// Problems returns what was wrong when each upstream was last checked, and which
// tools were left out at the start.
func (g *Gateway) Problems() []Problem {
	var problems []Problem
	for _, l := range g.links {
		problems = append(problems, l.problems()...)
	}
	return problems
}

// Close ends the connections and the processes that the gateway started. Calls in
// flight, and later ones, fail.
func (g *Gateway) Close() { g.each((*link).close) }

func (g *Gateway) each(do func(*link)) {
	var group sync.WaitGroup
	for _, l := range g.links {
		group.Go(func() { do(l) })
	}
	group.Wait()
}

// ErrChanged is in the [Problem] of a tool whose definition differs from its pin.
var ErrChanged = errors.New("its definition differs from its pin")

// A Problem is why an upstream, or one of its tools, cannot be used. It is for
// operators, not agents.
type Problem struct {
	Namespace string
	// Tool is the upstream's name for the tool, or empty if all are affected.
	Tool string
	Err  error
}

func (p Problem) Error() string {
	if p.Tool == "" {
		return fmt.Sprintf("upstream %q: %v", p.Namespace, p.Err)
	}
	return fmt.Sprintf("upstream %q: tool %q: %v", p.Namespace, p.Tool, p.Err)
}

func (p Problem) Unwrap() error { return p.Err }
