package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/form"
	"github.com/agentkit/agentkit/runtime/console/internal/result"
)

type tryPage struct {
	frame
	Query string
	Tools pager[runtime.Tool]
	// State keeps the callers and the query from one tool to the next.
	State url.Values

	Tool     *runtime.Tool
	Form     form.Form
	Personas []persona
	Subjects []string

	Mistake   string
	Arguments string
	Sides     []side
	Overlap   *result.Overlap
}

// A side is one caller's answer.
type side struct {
	answer
	Key  string
	View *result.View
	// Hidden says why the tool is unknown to the caller.
	Hidden string
}

func (c *console) try(v *visit) error {
	tools := c.Invoker.Tools()
	page := tryPage{frame: c.frame(v, "Try"), Query: v.Form.Get("q"), State: only(v.Form, "q")}
	if c.Development {
		page.State, page.Subjects = only(v.Form, "q", "as", "as.scopes", "vs", "vs.scopes"), c.subjects(v)
	}
	page.Tools = paginate(v, "page", slices.DeleteFunc(slices.Clone(tools), func(t runtime.Tool) bool { return !matches(page.Query, t.Name, t.Namespace) }), 60)
	name := v.Form.Get("tool")
	if name == "" {
		return render(v, http.StatusOK, "try", page)
	}
	i := slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == name })
	if i < 0 {
		return problem{http.StatusNotFound, fmt.Sprintf("No tool is named %.128q.", name)}
	}
	page.Tool, page.Form = &tools[i], form.New(tools[i].InputSchema, v.PostForm)
	page.Personas = []persona{personaOf(v.Form, "as")}
	// A comparison would make a change twice.
	if page.Tool.ReadOnly {
		page.Personas = append(page.Personas, personaOf(v.Form, "vs"))
	}
	var err error
	if v.posted() {
		err = c.run(v, &page)
	}
	var status int
	if page.Mistake, status, err = sortOut(err); err != nil {
		return err
	}
	return render(v, status, "try", page)
}

// run makes no call until the whole form has been read.
func (c *console) run(v *visit, page *tryPage) error {
	if !page.Tool.ReadOnly && v.PostForm.Get("confirm") == "" {
		return mistake("This tool can change data. Tick the box to run it.")
	}
	// A cursor belongs to one caller, so the next page is that caller's alone.
	pageOf, cursor, _ := strings.Cut(v.PostForm.Get("next"), ":")
	arguments, err := page.Form.Arguments(cursor)
	if err != nil {
		return mistake(err.Error())
	}
	var sides []side
	for i, p := range page.Personas {
		caller, err := c.caller(v, p)
		if err != nil {
			return err
		}
		if (i == 0 || p != persona{Key: p.Key}) && cmp.Or(pageOf, p.Key) == p.Key {
			sides = append(sides, side{answer: answer{Caller: caller}, Key: p.Key})
		}
	}
	for i := range sides {
		sides[i].fill(c.invoke(v, sides[i].Caller, page.Tool.Name, arguments), page.Tool)
	}
	page.Sides, page.Arguments = sides, string(arguments)
	if len(sides) == 2 && sides[0].View != nil && sides[1].View != nil {
		page.Overlap = result.Compare(sides[0].View, sides[1].View, keyOf(page.Tool))
	}
	return nil
}

func (s *side) fill(a answer, tool *runtime.Tool) {
	s.answer = a
	switch {
	case a.Err == nil && tool.RawResult:
		s.View = result.NewWhole(a.Result)
	case a.Err == nil:
		s.View = result.New(a.Result)
	case !tool.VisibleTo(a.Caller):
		s.Hidden = whyHidden(tool, a.Caller)
	}
}

func whyHidden(tool *runtime.Tool, caller policy.Caller) string {
	missing := slices.DeleteFunc(slices.Clone(tool.Requires), func(scope string) bool { return caller.HasScopes(scope) })
	if len(missing) > 0 {
		return "The tool is hidden from a caller without " + strings.Join(missing, " and ") + "."
	}
	return "The tool's Visible function hides it from this caller."
}

func keyOf(tool *runtime.Tool) []string {
	if tool.Resource == nil {
		return nil
	}
	return tool.Resource.Key
}

// subjects suggests whom to call as. The form works without them.
func (c *console) subjects(v *visit) []string {
	if c.Tokens == nil {
		return nil
	}
	tokens, err := c.Tokens.List(v.Context())
	if err != nil {
		c.logCause(v, err)
	}
	var subjects []string
	for _, t := range tokens[:min(len(tokens), 200)] {
		subjects = append(subjects, t.Subject)
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

// Schema is the tool's input schema, indented.
func (p tryPage) Schema() string { return result.Indent(p.Tool.InputSchema) }
