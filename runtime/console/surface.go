package console

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

type surfacePage struct {
	frame
	Query string
	// The counts cover the whole surface, whatever the query.
	ResourceCount, ToolCount, Advertised, Writers, FieldCount, Restricted, Hidden int
	// Widest is what tools/list costs with every scope, and Own for the operator.
	Widest, Own int
	Resources   pager[*resourceView]
	Others      pager[toolView]
	Meta        []listedTool

	// Persona is the caller whose grants are shown, if it has a subject.
	Persona           persona
	Subjects          []string
	Stranger, Mistake string
	// State keeps the query and the caller from one form to the next.
	State url.Values
}

type toolView struct {
	runtime.Tool
	// Bytes is the size of its entry in tools/list, or zero if it has none.
	Bytes int
}

type listedTool struct {
	Name  string
	Bytes int
}

func (c *console) surface(v *visit) error {
	tools := c.Invoker.Tools()
	widest := c.Invoker.Advertised(withScopes(v.operator, requiredScopes(tools)))
	page := surfacePage{
		frame: c.frame(v, "Surface"), Query: strings.TrimSpace(v.Form.Get("q")), ToolCount: len(tools),
		Persona: personaOf(v.Form, "as"), Subjects: c.subjects(v), State: only(v.Form, "q", "page", "as", "as.scopes", "as.client", "as.claims"),
		Widest: len(widest), Own: len(c.Invoker.Advertised(v.operator)),
	}
	listed, err := listedTools(widest)
	if err != nil {
		return err
	}
	resources, others := page.group(tools, listed)
	page.Resources = paginate(v, "page", slices.DeleteFunc(resources, func(r *resourceView) bool { return !matches(page.Query, r.words()...) }), 25)
	page.Others = paginate(v, "tools", slices.DeleteFunc(others, func(t toolView) bool { return !matches(page.Query, toolWords(t.Tool)...) }), 50)
	var status int
	if page.Mistake, status, err = sortOut(c.showGrants(v, &page)); err != nil {
		return err
	}
	return render(v, status, "surface", page)
}

// showGrants runs the policies of the page's resources for the chosen caller.
func (c *console) showGrants(v *visit, page *surfacePage) error {
	if page.Persona.Subject == "" {
		return nil
	}
	caller, err := c.caller(v, page.Persona)
	if err != nil {
		return err
	}
	c.Logger.InfoContext(v.Context(), "agentkit: console shows a caller's grants in development mode", "actor", v.operator.Subject, "subject", caller.Subject)
	page.Stranger = c.stranger(v, caller.Subject, page.Subjects)
	for _, r := range page.Resources.Items {
		if r.Inner == nil {
			continue
		}
		r.Grant = c.grant(v, r.Inner, caller)
		if v.Form.Get("resource") == r.Anchor() {
			r.Verdict = c.verdict(v, r.Inner, caller, typedKey(r.Key, v.Form))
		}
	}
	return nil
}

func typedKey(names []string, values url.Values) (key ordered.Object) {
	for _, name := range names {
		key = key.With(name, ordered.Quote(strings.TrimSpace(values.Get("key."+name))))
	}
	return key
}

// group sorts the tools under their resources, and counts as it goes.
func (p *surfacePage) group(tools []runtime.Tool, listed []listedTool) (resources []*resourceView, others []toolView) {
	sizes, byID := map[string]int{}, map[[2]string]*resourceView{}
	for _, t := range listed {
		sizes[t.Name] = t.Bytes
	}
	for _, tool := range tools {
		view := toolView{tool, sizes[tool.Name]}
		delete(sizes, tool.Name)
		p.Advertised += min(view.Bytes, 1)
		if !tool.ReadOnly {
			p.Writers++
		}
		specs, inner := tool.Tables, inspect.Resources([]runtime.Tool{tool})
		if tool.Resource != nil {
			specs = []*resource.Spec{tool.Resource}
			for i := 1; i < len(inner) && inner[i].Tools != nil; i++ { // those that share undo_change
				specs = append(specs, inner[i].Spec)
			}
		} else if specs == nil {
			others = append(others, view)
		}
		for i, spec := range specs {
			id := [2]string{tool.Namespace, spec.ID()}
			if byID[id] == nil {
				byID[id] = &resourceView{Spec: spec, Namespace: tool.Namespace}
				if i < len(inner) {
					byID[id].Inner = inner[i]
				}
				resources = append(resources, byID[id])
			}
			byID[id].Tools = append(byID[id].Tools, view)
		}
	}
	// An include can lead to a resource whose own tools are not served.
	all := inspect.Resources(tools)
	for _, inner := range all {
		if len(inner.Tools) == 0 {
			resources = append(resources, &resourceView{Spec: inner.Spec, Inner: inner})
		}
	}
	p.count(resources, all)
	p.Meta = slices.DeleteFunc(listed, func(t listedTool) bool { return sizes[t.Name] == 0 })
	return resources, others
}

func (p *surfacePage) count(resources []*resourceView, all []*inspect.Resource) {
	hidden := map[[2]string]bool{}
	for _, r := range resources {
		p.FieldCount += len(r.Fields)
		p.Restricted += len(offer.FieldNames(r.Spec, func(f *resource.Field) bool { return f.Restricted }))
		if r.Inner != nil {
			r.Hidden, r.Elsewhere = r.Inner.HiddenColumns(all)
		}
		for _, column := range r.Hidden {
			hidden[[2]string{r.Inner.Table(), column}] = true
		}
	}
	p.ResourceCount, p.Hidden = len(resources), len(hidden)
}

func listedTools(list json.RawMessage) ([]listedTool, error) {
	var result struct{ Tools []json.RawMessage }
	if err := json.Unmarshal(list, &result); err != nil {
		return nil, err
	}
	listed := make([]listedTool, len(result.Tools))
	for i, definition := range result.Tools {
		if err := json.Unmarshal(definition, &listed[i]); err != nil {
			return nil, err
		}
		listed[i].Bytes = len(definition)
	}
	return listed, nil
}

func requiredScopes(tools []runtime.Tool) []string {
	var scopes []string
	for _, t := range tools {
		scopes = append(scopes, t.Requires...)
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

func withScopes(caller policy.Caller, scopes []string) policy.Caller {
	caller.Scopes = slices.Concat(caller.Scopes, scopes)
	return caller
}

func toolWords(t runtime.Tool) []string {
	return append([]string{t.Name, t.Namespace, t.Description}, t.Requires...)
}
