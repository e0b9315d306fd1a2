package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/server/internal/schema"
)

// An entry is a tool as the server holds it.
type entry struct {
	runtime.Tool
	// served is the tool as it is guarded here: with the server's limits and its own,
	// and without its pool, at which the server takes the turn.
	served servedTool
	// limits are those of served, with the defaults.
	limits runtime.Limits
	// parts is set if Call does nothing but guard parts.Run. The server has a guard
	// round the call already, so it skips Call.
	parts *inner.Parts
	// words is what vocabulary returns, from its first use.
	words func() map[string]bool
	// advertised is true for a tool of Config.Tools.
	advertised bool
	// schema checks arguments, unless the tool does.
	schema *schema.Validator
	// meta runs in place of Call, in a meta-tool.
	meta metaFunc
	// relays is true for a meta-tool that makes calls, which are counted in its place.
	relays bool
}

// A servedTool hands the server's own limits on, since they bound any tool that the call
// makes in turn. The tool's limits only stand in for those that the other lacks.
type servedTool struct {
	tool  runtime.Tool
	given runtime.Limits
}

func (t *servedTool) Guard(ctx context.Context, caller policy.Caller, log *slog.Logger, call func(context.Context) error) error {
	if given, _ := ctx.Value(inner.ServerLimitsKey{}).(runtime.Limits); given != t.given {
		ctx = context.WithValue(ctx, inner.ServerLimitsKey{}, t.given)
	}
	return t.tool.Guard(ctx, caller, log, call)
}

// A registry holds a server's tools. It does not change once it is built.
type registry struct {
	// all has the advertised tools and then the catalog, which are parts of it.
	all, advertised, catalog []*entry
	// generated has those of all that read a resource.
	generated []*entry
	// byName has the meta-tools too, if there is a catalog.
	byName map[string]*entry
	finder *finder
	// fields has the names of the fields of every resource.
	fields map[string]bool
	// given are the limits that the server was given.
	given runtime.Limits
}

const maxNameBytes = 128

var validName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

// newRegistry takes the limits that the server was given, and those that it settled on.
func newRegistry(advertised, catalog []runtime.Tool, given, settled runtime.Limits) (*registry, error) {
	r := &registry{byName: map[string]*entry{}, fields: map[string]bool{}, given: given}
	var problems []error
	for i, tool := range slices.Concat(advertised, catalog) {
		if err := r.add(&entry{Tool: tool, advertised: i < len(advertised)}, core.Tightest(given, tool.Limits)); err != nil {
			problems = append(problems, fmt.Errorf("tool %q: %w", tool.Name, err))
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	r.advertised, r.catalog = r.all[:len(advertised)], r.all[len(advertised):]
	if len(r.catalog) > 0 {
		r.finder = newFinder(r.all)
		for _, e := range metaTools() {
			// A closer hint for a relay would tell of tools that a caller may not see.
			e.ClosedWorld = !e.relays
			r.enter(e, settled)
		}
	}
	return r, nil
}

func (r *registry) enter(e *entry, limits runtime.Limits) {
	if parts := inner.Of(e.Tool); parts.Behind(e.Call) {
		e.parts, limits = parts, core.Tightest(limits, parts.Limits)
	}
	e.limits = core.WithDefaults(limits)
	// A meta-tool changes nothing itself, and passes on what its calls say of themselves.
	e.served = servedTool{runtime.Tool{Name: e.Name, ReadOnly: e.ReadOnly || e.relays, Resource: e.Resource, Limits: limits}, r.given}
	e.words = sync.OnceValue(e.vocabulary)
	r.byName[e.Name] = e
	if e.Resource != nil {
		for _, f := range e.Resource.Fields {
			r.fields[f.Name] = true
		}
	}
}

func (r *registry) add(e *entry, limits runtime.Limits) (err error) {
	switch {
	case len(e.Name) > maxNameBytes || !validName.MatchString(e.Name):
		return errors.New("a name has 1 to 128 letters, digits, '_', '-' or '.'")
	case slices.Contains(reservedNames, e.Name):
		return errors.New("the name is reserved for a meta-tool")
	case r.byName[e.Name] != nil:
		return errors.New("duplicate name")
	case e.Call == nil:
		return errors.New("its Call is nil")
	case core.Negative(e.Limits):
		return errors.New("it has a negative limit; zero takes the default")
	}
	r.enter(e, limits)
	r.all = append(r.all, e)
	if e.generated() {
		r.generated = append(r.generated, e)
	}
	if e.InputSchema, err = schema.Input(e.InputSchema); err != nil {
		return fmt.Errorf("InputSchema: %w", err)
	}
	if e.OutputSchema, err = schema.Output(e.OutputSchema); err != nil {
		return fmt.Errorf("OutputSchema: %w", err)
	}
	if !e.ChecksArguments {
		if e.schema, err = schema.NewValidator(e.InputSchema); err != nil {
			return fmt.Errorf("InputSchema: %w; mend it, or set ChecksArguments if Call checks its own", err)
		}
	}
	return nil
}

// find returns the named tool, or nil if it is missing or hidden from the caller.
func (r *registry) find(name string, caller policy.Caller) *entry {
	if e := r.byName[name]; e != nil && e.VisibleTo(caller) {
		return e
	}
	return nil
}

// listed returns what tools/list shows the caller.
func (r *registry) listed(caller policy.Caller) []*entry {
	listed := visible(r.advertised, caller)
	if len(r.catalog) == 0 || caller.Subject == "" {
		return listed
	}
	listed = append(listed, r.byName[searchTools], r.byName[describeTool], r.byName[executeTools])
	if slices.ContainsFunc(r.catalog, func(e *entry) bool { return !e.ReadOnly && e.VisibleTo(caller) }) {
		listed = append(listed, r.byName[invokeTool])
	}
	return listed
}

// names returns the name of every tool that the caller may call.
func (r *registry) names(caller policy.Caller) []string {
	var names []string
	for _, e := range slices.Concat(r.listed(caller), visible(r.catalog, caller)) {
		names = append(names, e.Name)
	}
	return names
}

func visible(entries []*entry, caller policy.Caller) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.VisibleTo(caller) })
}

// definition states every hint, since some clients refuse a tool that lacks one.
func (e *entry) definition() *mcp.Tool {
	title := cmp.Or(e.Title, titleOf(e.Name))
	tool := &mcp.Tool{Name: e.Name, Title: title, Description: e.Description, InputSchema: e.InputSchema, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint:    e.ReadOnly,
		IdempotentHint:  e.ReadOnly || e.Idempotent,
		DestructiveHint: new(!e.ReadOnly && !e.Additive),
		OpenWorldHint:   new(!e.ClosedWorld && e.Resource == nil),
	}}
	if e.meta == nil {
		// Older clients read it here. The meta-tools are kept as small as they can be.
		tool.Annotations.Title = title
	}
	if e.OutputSchema != nil {
		tool.OutputSchema = e.OutputSchema
	}
	return tool
}

var separators = strings.NewReplacer("__", ": ", "_", " ", "-", " ", ".", " ")

// titleOf gives "List tickets" for list_tickets. A name is ASCII, and not empty.
func titleOf(name string) string {
	title := cmp.Or(strings.Trim(separators.Replace(name), ": "), name)
	return strings.ToUpper(title[:1]) + title[1:]
}
