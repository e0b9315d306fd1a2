package server

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server/internal/schema"
)

// An entry is a tool as the server holds it.
type entry struct {
	runtime.Tool
	// advertised is true for a tool of Config.Tools.
	advertised bool
	// schema checks arguments, unless the tool does.
	schema *schema.Validator
	// meta runs in place of Call, in a meta-tool.
	meta metaFunc
	// relays is true for a meta-tool that makes calls, which are counted in its place.
	relays bool
}

// A registry holds a server's tools. It does not change once it is built.
type registry struct {
	// all has the advertised tools and then the catalog, which are parts of it.
	all, advertised, catalog []*entry
	// byName has the meta-tools too, if there is a catalog.
	byName map[string]*entry
	finder *finder
}

const maxNameBytes = 128

var validName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

func newRegistry(advertised, catalog []runtime.Tool) (*registry, error) {
	r := &registry{byName: map[string]*entry{}}
	var problems []error
	for i, tool := range slices.Concat(advertised, catalog) {
		if err := r.add(&entry{Tool: tool, advertised: i < len(advertised)}); err != nil {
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
			r.byName[e.Name] = e
		}
	}
	return r, nil
}

func (r *registry) add(e *entry) (err error) {
	switch {
	case len(e.Name) > maxNameBytes || !validName.MatchString(e.Name):
		return errors.New("a name has 1 to 128 letters, digits, '_', '-' or '.'")
	case slices.Contains(reservedNames, e.Name):
		return errors.New("the name is reserved for a meta-tool")
	case r.byName[e.Name] != nil:
		return errors.New("duplicate name")
	case e.Call == nil:
		return errors.New("its Call is nil")
	}
	r.byName[e.Name] = e
	r.all = append(r.all, e)
	if e.InputSchema, err = schema.Input(e.InputSchema); err != nil {
		return fmt.Errorf("InputSchema: %w", err)
	}
	if e.OutputSchema, err = schema.Output(e.OutputSchema); err != nil {
		return fmt.Errorf("OutputSchema: %w", err)
	}
	if !e.ChecksArguments {
		if e.schema, err = schema.NewValidator(e.InputSchema); err != nil {
			return fmt.Errorf("InputSchema: %w", err)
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

func (e *entry) definition() *mcp.Tool {
	tool := &mcp.Tool{Name: e.Name, Description: e.Description, InputSchema: e.InputSchema}
	if e.OutputSchema != nil {
		tool.OutputSchema = e.OutputSchema
	}
	// Without annotations, a client takes a tool to be destructive.
	if e.ReadOnly {
		tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
	}
	return tool
}
