package console

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

const searchTool = "search_tools"

type discoveryPage struct {
	frame
	// Searchable is true if the server has a catalog, and Enabled if traces are kept.
	Searchable, Enabled bool

	Query, Namespace string
	Namespaces       []string
	Persona          persona
	Search           *search

	State        url.Values
	Runs         []trail.Run
	Empty        pager[trail.EmptySearch]
	Cursor, Next string
}

// A search is the answer of search_tools.
type search struct {
	answer  `json:"-"`
	Subject string `json:"-"`
	Results []struct {
		Name, Description string
		Relevance         float64
		Writes            bool
	}
	Unmatched []string
	Total     int `json:"total_registry_size"`
}

func (c *console) discovery(v *visit) error {
	sent, err := c.submission(v, searchTool)
	if err != nil {
		return err
	}
	if v.fromBrowser() {
		return v.redirect(c.addressOf(v, sent, nil) + "#search")
	}
	listed, err := listedTools(c.Invoker.Advertised(v.operator))
	if err != nil {
		return err
	}
	page := discoveryPage{
		frame: c.frame(v, "Discovery"), Enabled: c.Traces != nil, Persona: personaOf(sent.Form, "as"),
		Query: sent.Form.Get("query"), Namespace: strings.TrimSpace(sent.Form.Get("namespace")), Namespaces: namespaces(c.Invoker.Tools()),
		Searchable: slices.ContainsFunc(listed, func(t listedTool) bool { return t.Name == searchTool }),
		State:      only(v.Form, "client", "subject"), Cursor: v.Form.Get("cursor"),
	}
	if page.Enabled {
		err = c.readTraces(v, &page)
	}
	if err == nil && sent.ID != "" {
		page.Search, err = c.search(v, sent.ID, &page)
	}
	return render(v, "discovery", &page, err)
}

// Misnamed says so if the search was limited to a namespace that no tool has.
func (p discoveryPage) Misnamed() string {
	if p.Namespace == "" || slices.Contains(p.Namespaces, p.Namespace) {
		return ""
	}
	return fmt.Sprintf("There is no namespace %q.%s", p.Namespace, didYouMean(p.Namespace, p.Namespaces))
}

func namespaces(tools []runtime.Tool) (names []string) {
	for _, t := range tools {
		if t.Namespace != "" && !slices.Contains(names, t.Namespace) {
			names = append(names, t.Namespace)
		}
	}
	return names
}

func (c *console) readTraces(v *visit, page *discoveryPage) (err error) {
	filter := trail.Filter{Client: page.State.Get("client"), Subject: page.State.Get("subject")}
	if page.Runs, page.Next, err = trail.Of(c.Traces).Runs(v.Context(), filter, trail.Page{Cursor: page.Cursor, Limit: 20}); err != nil {
		return cursorMistake(err)
	}
	empty, err := trail.Of(c.Traces).EmptySearches(v.Context(), filter)
	page.Empty = paginate(v, "empty", empty, 10)
	return err
}

func (c *console) search(v *visit, id string, page *discoveryPage) (*search, error) {
	caller, err := c.caller(v, page.Persona)
	if err != nil {
		return nil, err
	}
	arguments := ordered.Object{{Name: "query", Value: ordered.Quote(page.Query)}}
	if page.Namespace != "" {
		arguments = arguments.With("namespace", ordered.Quote(page.Namespace))
	}
	s := &search{answer: c.read(v, id, caller, searchTool, arguments), Subject: caller.Subject}
	if s.OK() {
		err = json.Unmarshal(s.Result, s)
	}
	return s, err
}

// Best is the highest relevance, against which the others are drawn.
func (s *search) Best() (best float64) {
	for _, r := range s.Results {
		best = max(best, r.Relevance)
	}
	return best
}
