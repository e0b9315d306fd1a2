package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/form"
	"github.com/agentkit/agentkit/runtime/console/internal/result"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

type tryPage struct {
	frame
	Query string
	Tools pager[runtime.Tool]
	// State keeps the callers and the query from one tool to the next.
	State url.Values

	Tool *chosenTool
	Form *form.Form
	// Personas are whom to call as. A tool that writes has one, since a comparison
	// would make its change twice.
	Personas []persona
	Subjects []string

	Result *trial
}

// A chosenTool is the tool that is being tried.
type chosenTool struct {
	runtime.Tool
	// Previews is true for a generated write, which has a dry run and a request id.
	Previews bool
	// own is nil unless the tool is generated. related has the target of each include.
	own     *inspect.Resource
	related map[string]*inspect.Resource
}

func choose(tools []runtime.Tool, name string) (*chosenTool, error) {
	i := slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == name })
	if i < 0 {
		return nil, problem{Status: http.StatusNotFound, Detail: fmt.Sprintf("No tool is named %.128q.", name)}
	}
	t := &chosenTool{Tool: tools[i], Previews: !tools[i].ReadOnly && !inspect.HandWritten(tools[i]), related: map[string]*inspect.Resource{}}
	if t.Tables != nil { // an SQL tool has no resource of its own
		return t, nil
	}
	resources := inspect.Resources(tools[i : i+1])
	for _, r := range resources {
		t.own = resources[0]
		for _, inc := range t.own.Spec.Includes {
			if inc.Target == r.Spec.ID() {
				t.related[inc.Name] = r
			}
		}
	}
	return t, nil
}

func (t *chosenTool) is(a resource.Ability) bool {
	return t.own != nil && offer.ToolName(t.own.Spec, a) == t.Name
}

func (t *chosenTool) form(values url.Values) *form.Form {
	if t.own == nil {
		f := form.New(t.InputSchema, nil, values)
		if t.Tables != nil {
			f.Enlarge("sql")
		}
		return f
	}
	r := &form.Resource{Spec: t.own.Spec, Related: map[string]*resource.Spec{}}
	for name, target := range t.related {
		r.Related[name] = target.Spec
	}
	f := form.New(t.InputSchema, r, values)
	if t.Previews {
		f.Omit("dry_run")
	} else if t.ReadOnly && !t.is(resource.Get) && values.Get("arg.cursor") == "" {
		f.Omit("cursor") // the result links to its pages
	}
	return f
}

// Schema is the tool's input schema, indented.
func (t *chosenTool) Schema() string { return result.Indent(t.InputSchema) }

func (c *console) try(v *visit) error {
	tools, name := c.Invoker.Tools(), v.Form.Get("tool")
	sent, err := c.submission(v, name)
	if err != nil {
		return err
	}
	page := tryPage{frame: c.frame(v, "Try"), Query: strings.TrimSpace(v.Form.Get("q")), State: url.Values{}, Subjects: c.subjects(v)}
	if c.Development {
		page.State = only(sent.Form, "as", "as.scopes", "vs", "vs.scopes")
	}
	page.State.Set("q", page.Query)
	page.Tools = paginate(v, "page", slices.DeleteFunc(slices.Clone(tools), func(t runtime.Tool) bool { return !matches(page.Query, t.Name, t.Namespace) }), 60)
	if name == "" {
		return render(v, "try", &page, nil)
	}
	if page.Tool, err = choose(tools, name); err != nil {
		return err
	}
	page.Form, page.Personas = page.Tool.form(sent.Form), []persona{personaOf(sent.Form, "as")}
	if page.Tool.ReadOnly {
		page.Personas = append(page.Personas, personaOf(sent.Form, "vs"))
	}
	if sent.ID == "" {
		return render(v, "try", &page, nil)
	}
	return c.run(v, &page, sent)
}

// run makes no call until the whole form has been read.
func (c *console) run(v *visit, page *tryPage, sent submission) error {
	t, err := c.plan(v, page, sent)
	if err != nil && !errors.As(err, new(mistake)) {
		return err
	}
	if err == nil && v.posted() && !page.Tool.ReadOnly {
		sent.Written = c.write(v, t, sent)
	}
	address := c.addressOf(v, sent, only(v.Form, "tool", "q"))
	if v.fromBrowser() {
		return v.redirect(address + "#result")
	}
	if err == nil {
		page.Result, t.address = t, address
		c.show(v, t, sent, page.Subjects)
		if t.Sides[0].Outcome == runtime.OutcomeInvalid {
			page.Mistake = page.Form.MarkFaults()
		}
	}
	return render(v, "try", page, err)
}

func (c *console) plan(v *visit, page *tryPage, sent submission) (*trial, error) {
	t := &trial{tool: page.Tool}
	for i, p := range page.Personas {
		caller, err := c.caller(v, p)
		if err != nil {
			return nil, err
		}
		if i == 0 || p != (persona{Key: p.Key}) {
			t.Sides = append(t.Sides, &side{Caller: caller, Key: p.Key, persona: p})
		}
	}
	var err error
	if t.arguments, err = page.Form.Arguments(); err != nil {
		return nil, mistake(err.Error())
	}
	switch {
	case t.tool.ReadOnly || t.tool.Previews:
	case c.Forms == nil:
		return nil, mistake("This tool can change data, and only a table can keep a double click from running it twice. " +
			"Open one with console.OpenForms, and give it to the console as Forms.")
	case sent.Form.Get("confirm") == "":
		return nil, mistake("This tool can change data. Tick the box to run it.")
	}
	return t, nil
}
