package console

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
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
	// Meta has the listed tools that are the server's own.
	Meta []listedTool

	// Persona is the caller whose grants are shown, if it has a subject.
	Persona  persona
	Subjects []string
	Stranger string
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
	permitted := v.operator
	permitted.Scopes = slices.Concat(permitted.Scopes, requiredScopes(tools))
	widest := c.Invoker.Advertised(permitted)
	page := surfacePage{
		frame: c.frame(v, "Surface"), Query: strings.TrimSpace(v.Form.Get("q")), ToolCount: len(tools),
		Persona: personaOf(v.Form, "as"), Subjects: c.subjects(v), State: only(v.Form, "q", "page", "as", "as.scopes", "as.client", "as.claims"),
		Widest: len(widest), Own: len(c.Invoker.Advertised(v.operator)),
	}
	listed, err := listedTools(widest)
	if err != nil {
		return err
	}
	resources, others := group(tools, listed)
	page.count(tools, listed, resources)
	page.Resources = paginate(v, "page", slices.DeleteFunc(resources, func(r *resourceView) bool { return !matches(page.Query, r.words()...) }), 25)
	page.Others = paginate(v, "tools", slices.DeleteFunc(others, func(t toolView) bool { return !matches(page.Query, toolWords(t.Tool)...) }), 50)
	err = c.showGrants(v, &page)
	return render(v, "surface", &page, err)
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

// group sorts the tools under their resources. A resource that only an include leads to has none.
func group(tools []runtime.Tool, listed []listedTool) (resources []*resourceView, others []toolView) {
	sizes, generated := map[string]int{}, map[string]bool{}
	for _, t := range listed {
		sizes[t.Name] = t.Bytes
	}
	all := inspect.Resources(tools)
	for _, r := range all {
		card := &resourceView{Spec: r.Spec, Inner: r}
		card.Hidden, card.Elsewhere = r.HiddenColumns(all)
		for _, t := range r.Tools {
			card.Tools, generated[t.Name] = append(card.Tools, toolView{t, sizes[t.Name]}), true
			card.Namespace = cmp.Or(card.Namespace, t.Namespace)
		}
		resources = append(resources, card)
	}
	for _, t := range tools {
		if !generated[t.Name] {
			others = append(others, toolView{t, sizes[t.Name]})
		}
	}
	return resources, others
}

func (p *surfacePage) count(tools []runtime.Tool, listed []listedTool, resources []*resourceView) {
	names, hidden := map[string]bool{}, map[[2]string]bool{}
	for _, t := range tools {
		names[t.Name] = true
		if !t.ReadOnly {
			p.Writers++
		}
	}
	for _, r := range resources {
		p.FieldCount += len(r.Fields)
		p.Restricted += len(offer.FieldNames(r.Spec, func(f *resource.Field) bool { return f.Restricted }))
		for _, column := range r.Hidden {
			hidden[[2]string{r.Inner.Table(), column}] = true
		}
	}
	p.Meta = slices.DeleteFunc(slices.Clone(listed), func(t listedTool) bool { return names[t.Name] })
	p.ResourceCount, p.Hidden, p.Advertised = len(resources), len(hidden), len(listed)-len(p.Meta)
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

func toolWords(t runtime.Tool) []string {
	return append([]string{t.Name, t.Namespace, t.Description}, t.Requires...)
}
