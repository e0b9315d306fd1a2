package accesstest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A census finds what the personas get.
type census struct {
	ctx      context.Context
	personas map[string]policy.Caller
	// names has the personas in order.
	names []string
	// resources and fixtures are by the resource's id. Those are the fixtures that a write can reach.
	resources map[string]*inspect.Resource
	fixtures  map[string][]inspect.Record
	// own has the test's trials, and unreached says why one has not yet got as far as a permit.
	own       []Trial
	unreached map[Trial]error
}

// take returns today's snapshot, or every reason why there can be none.
func take(ctx context.Context, tools []runtime.Tool, personas map[string]policy.Caller, own []Trial) (*accessfile.Snapshot, error) {
	if err := checkInput(tools, personas, own); err != nil {
		return nil, err
	}
	c := census{
		ctx: ctx, personas: personas, names: slices.Sorted(maps.Keys(personas)), own: own,
		resources: map[string]*inspect.Resource{}, fixtures: map[string][]inspect.Record{}, unreached: map[Trial]error{},
	}
	s := &accessfile.Snapshot{Personas: c.names, Resources: map[string]accessfile.Resource{}, Tools: map[string]accessfile.Tool{}}
	s.Permissions, s.Requires = map[string]accessfile.Keys{}, map[string]accessfile.Keys{}
	for name, caller := range personas {
		if len(caller.Scopes) > 0 {
			s.Permissions[name] = slices.Compact(slices.SortedFunc(slices.Values(caller.Scopes), accessfile.Compare))
		}
	}
	var problems []error
	for _, r := range inspect.Resources(tools) {
		id := r.Spec.ID()
		if _, again := s.Resources[id]; again {
			return nil, fmt.Errorf("two resources are named %s; test each package of tools in a folder of its own", id)
		}
		found, err := c.resource(r)
		c.resources[id], s.Resources[id], problems = r, found, append(problems, err)
	}
	for _, tool := range tools {
		if inspect.HandWritten(tool) {
			found, err := c.tool(tool)
			s.Tools[tool.Name], problems = found, append(problems, err)
		} else if changed := changedRequires(tool); changed != nil {
			s.Requires[tool.Name] = changed
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return s, c.tryWrites(s)
}

// changedRequires compares the permissions of a generated tool with those that it was built with.
func changedRequires(tool runtime.Tool) (changed accessfile.Keys) {
	built := inspect.BuiltRequires(tool)
	for _, p := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(built, tool.Requires)))) {
		if !slices.Contains(built, p) {
			changed = append(changed, "+"+p)
		} else if !slices.Contains(tool.Requires, p) {
			changed = append(changed, "-"+p)
		}
	}
	return changed
}

func checkInput(tools []runtime.Tool, personas map[string]policy.Caller, own []Trial) error {
	if len(tools) == 0 {
		return errors.New("there are no tools; check the error of Tools, and the list in agentkit.yaml")
	}
	if len(personas) == 0 {
		return errors.New("there are no personas; name at least one caller")
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		if seen[tool.Name] {
			return fmt.Errorf("two tools are named %s", tool.Name)
		}
		seen[tool.Name] = true
	}
	for i, trial := range own {
		again := slices.ContainsFunc(own[:i], func(other Trial) bool { return other.Name == trial.Name })
		if again || trial.Name == "" {
			return fmt.Errorf("trial %d needs a name of its own", i+1)
		}
	}
	return nil
}

// read returns the caller's grant, and every record within its scopes.
func read(ctx context.Context, r *inspect.Resource, caller policy.Caller) (inspect.Grant, []inspect.Record, error) {
	grant, err := r.Grant(ctx, caller)
	if err != nil || !grant.Allowed {
		return grant, nil, err
	}
	records, err := grant.Records()
	return grant, records, err
}

// A tally gathers one resource's part of the snapshot.
type tally struct {
	resource *inspect.Resource
	found    accessfile.Resource
	fixtures map[string]bool
	// databases has the name of each location that a policy reads.
	databases map[query.Location]string
	// redirected says that some grant has policy.On.
	redirected bool
}

func (c census) resource(r *inspect.Resource) (accessfile.Resource, error) {
	t := tally{resource: r, fixtures: map[string]bool{}, databases: map[query.Location]string{{}: ""}}
	t.found.Grants = map[string]accessfile.Grant{}
	var problem error
	for _, name := range c.names {
		if err := t.addPersona(c.ctx, name, c.personas[name]); err != nil {
			problem = fmt.Errorf("reading %s as %s: %w", r.Spec.ID(), name, err)
			break
		}
	}
	records, err := r.Fixtures(c.ctx)
	t.addFixtures(records)
	c.fixtures[r.Spec.ID()] = records
	advice := fmt.Sprintf("store a few %s in the test's database", r.Type)
	switch {
	// Where policies pick the handle, the plain one may have no table, or no tenant.
	case err != nil && !t.redirected:
		return t.found, errors.Join(problem, fmt.Errorf("%s has no fixture that can be read (%w); if it has no table, %s", r.Spec.ID(), err, advice))
	case problem != nil:
		return t.found, problem
	case len(t.fixtures) == 0:
		return t.found, fmt.Errorf("%s has no fixture, so nothing tests its policy; %s", r.Spec.ID(), advice)
	}
	t.found.Fixtures = slices.SortedFunc(maps.Keys(t.fixtures), accessfile.Compare)
	return t.found, nil
}

func (t *tally) addFixtures(records []inspect.Record) {
	for _, r := range records {
		t.fixtures[r.Key] = true
	}
}

func (t *tally) addPersona(ctx context.Context, name string, caller policy.Caller) error {
	grant, records, err := read(ctx, t.resource, caller)
	t.redirected = t.redirected || grant.On
	if err != nil || !grant.Allowed {
		t.found.Forbidden = append(t.found.Forbidden, name)
		return err
	}
	t.addFixtures(records)
	if grant.On {
		all, err := grant.Fixtures()
		if err != nil {
			return err
		}
		t.addFixtures(all)
	}
	if _, named := t.databases[grant.Location()]; !named {
		t.databases[grant.Location()] = name
	}
	g, err := describe(grant, records)
	g.Database = t.databases[grant.Location()]
	g.Writes, g.Hidden = t.tools(grant, caller)
	t.found.Grants[name] = g
	return err
}

func describe(grant inspect.Grant, records []inspect.Record) (accessfile.Grant, error) {
	g := accessfile.Grant{Check: grant.Check, Revealed: slices.Sorted(slices.Values(grant.Revealed))}
	for _, r := range records {
		if r.Withheld {
			g.Records.Withheld = append(g.Records.Withheld, r.Key)
		} else {
			g.Records.Seen = append(g.Records.Seen, r.Key)
		}
	}
	for i, sql := range grant.Scopes {
		// The layout of the SQL in its Go file is no matter for review.
		g.Scopes = append(g.Scopes, strings.Join(strings.Fields(sql), " "))
		if excludes, err := grant.Excludes(i, len(records)); err != nil {
			return g, err
		} else if !excludes {
			g.Unproven = append(g.Unproven, g.Scopes[i])
		}
	}
	if g.Check && g.Records.Withheld == nil {
		g.Unproven = append(g.Unproven, accessfile.TheCheck)
	}
	return g, nil
}

// tools says which writes the caller may use, and which other tools the application
// has hidden from them with Tool.Requires or Tool.Visible.
func (t *tally) tools(grant inspect.Grant, caller policy.Caller) (writes map[string]accessfile.Write, hidden []string) {
	writes = map[string]accessfile.Write{}
	for _, tool := range t.resource.Tools {
		i := slices.IndexFunc(grant.Writes, func(w inspect.Write) bool { return w.Tool == tool.Name })
		switch visible := tool.VisibleTo(caller); {
		case i >= 0 && visible && grant.Writes[i].Permitted:
			writes[tool.Name] = accessfile.Permitted
		case i >= 0:
			writes[tool.Name] = accessfile.Forbidden
		case !visible:
			hidden = append(hidden, tool.Name)
		}
	}
	slices.Sort(hidden)
	return writes, hidden
}

func (c census) tool(tool runtime.Tool) (accessfile.Tool, error) {
	found := accessfile.Tool{Writes: !tool.ReadOnly, Requires: slices.Compact(slices.Sorted(slices.Values(tool.Requires)))}
	for _, name := range c.names {
		if tool.VisibleTo(c.personas[name]) {
			found.VisibleTo = append(found.VisibleTo, name)
		}
	}
	hash := sha256.New()
	for _, schema := range []json.RawMessage{tool.InputSchema, tool.OutputSchema} {
		// Decoding and encoding again makes spacing and the order of keys immaterial.
		tree, err := jsonx.Decode[any](schema)
		if err != nil && len(schema) > 0 {
			return found, fmt.Errorf("a schema of the tool %s is not JSON: %w", tool.Name, err)
		}
		if err := json.NewEncoder(hash).Encode(tree); err != nil {
			return found, err
		}
	}
	found.Schemas = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	return found, nil
}
