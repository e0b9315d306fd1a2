package console

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
)

type surfacePage struct {
	frame
	Query string
	// The counts cover the whole surface, whatever the query.
	ResourceCount, ToolCount, Advertised, Writers, FieldCount, Restricted int
	// Widest is what tools/list costs with every scope, and Own for the operator.
	Widest, Own int
	Resources   pager[*resourceView]
	Others      pager[toolView]
	Meta        []listedTool
}

type resourceView struct {
	*resource.Spec
	Namespace string
	Tools     []toolView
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
		frame: c.frame(v, "Surface"), Query: v.Form.Get("q"), ToolCount: len(tools),
		Widest: len(widest), Own: len(c.Invoker.Advertised(v.operator)),
	}
	listed, err := listedTools(widest)
	if err != nil {
		return err
	}
	resources, others := page.group(tools, listed)
	page.Resources = paginate(v, "page", slices.DeleteFunc(resources, func(r *resourceView) bool { return !matches(page.Query, r.words()...) }), 25)
	page.Others = paginate(v, "tools", slices.DeleteFunc(others, func(t toolView) bool { return !matches(page.Query, toolWords(t.Tool)...) }), 50)
	return render(v, http.StatusOK, "surface", page)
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
		if tool.Resource == nil {
			others = append(others, view)
			continue
		}
		id := [2]string{tool.Namespace, tool.Resource.ID()}
		if byID[id] == nil {
			byID[id] = &resourceView{Spec: tool.Resource, Namespace: tool.Namespace}
			resources = append(resources, byID[id])
			p.count(tool.Resource)
		}
		byID[id].Tools = append(byID[id].Tools, view)
	}
	p.Meta = slices.DeleteFunc(listed, func(t listedTool) bool { return sizes[t.Name] == 0 })
	return resources, others
}

func (p *surfacePage) count(spec *resource.Spec) {
	p.ResourceCount++
	p.FieldCount += len(spec.Fields)
	for _, f := range spec.Fields {
		if f.Restricted {
			p.Restricted++
		}
	}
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

func (r *resourceView) words() []string {
	words := append([]string{r.ID(), r.Namespace, r.Description}, r.Scopes()...)
	for _, f := range r.Fields {
		words = append(words, f.Name)
	}
	for _, t := range r.Tools {
		words = append(words, t.Name)
	}
	return words
}

// Scopes are read from the tools, where the server checks them.
func (r *resourceView) Scopes() []string {
	tools := make([]runtime.Tool, len(r.Tools))
	for i, t := range r.Tools {
		tools[i] = t.Tool
	}
	return requiredScopes(tools)
}

func (r *resourceView) DeniedMode() resource.DeniedMode {
	return cmp.Or(r.Denied, resource.DeniedEquality)
}

func (r *resourceView) DeniedMeaning() string {
	return map[resource.DeniedMode]string{
		resource.DeniedNever:    "Withheld records are never counted.",
		resource.DeniedEquality: "Withheld records are counted in plain lists that filter by equality.",
		resource.DeniedAlways:   "Withheld records are counted in every query, which can reveal their values.",
	}[r.DeniedMode()]
}

type fieldView struct {
	*resource.Field
	Key, Groupable, Measurable bool
	Operators                  []resource.Operator
}

func (r *resourceView) FieldViews() []fieldView {
	views := make([]fieldView, len(r.Fields))
	for i := range r.Fields {
		f := &r.Fields[i]
		views[i] = fieldView{f, slices.Contains(r.Key, f.Name), r.Groupable(f), r.Measurable(f), r.Operators(f)}
	}
	return views
}
