package console

import (
	"encoding/json"
	"net/url"
	"slices"

	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
)

const searchTool = "search_tools"

type discoveryPage struct {
	frame
	// Searchable is true if the server has a catalog, and Enabled if traces are kept.
	Searchable, Enabled bool
	Mistake             string

	Query   string
	Persona persona
	Search  *search

	State        url.Values
	Runs         []audit.Run
	Empty        pager[audit.EmptySearch]
	Cursor, Next string
}

// A search is the answer of search_tools.
type search struct {
	answer  `json:"-"`
	Results []struct {
		Name, Description string
		Relevance         float64
		Writes            bool
	}
	Unmatched []string
	Total     int `json:"total_registry_size"`
}

func (c *console) discovery(v *visit) error {
	listed, err := listedTools(c.Invoker.Advertised(v.operator))
	if err != nil {
		return err
	}
	page := discoveryPage{
		frame: c.frame(v, "Discovery"), Enabled: c.Traces != nil, Query: v.Form.Get("query"), Persona: personaOf(v.PostForm, "as"),
		Searchable: slices.ContainsFunc(listed, func(t listedTool) bool { return t.Name == searchTool }),
		State:      only(v.Form, "client", "subject"), Cursor: v.Form.Get("cursor"),
	}
	if page.Enabled {
		err = c.readTraces(v, &page)
	}
	if err == nil && v.posted() {
		page.Search, err = c.search(v, page.Persona, page.Query)
	}
	var status int
	if page.Mistake, status, err = sortOut(err); err != nil {
		return err
	}
	return render(v, status, "discovery", page)
}

func (c *console) readTraces(v *visit, page *discoveryPage) (err error) {
	filter := audit.RunFilter{Client: page.State.Get("client"), Subject: page.State.Get("subject")}
	if page.Runs, page.Next, err = c.Traces.Runs(v.Context(), filter, audit.Page{Cursor: page.Cursor, Limit: 20}); err != nil {
		return cursorMistake(err)
	}
	empty, err := c.Traces.EmptySearches(v.Context(), filter)
	page.Empty = paginate(v, "empty", empty, 10)
	return err
}

func (c *console) search(v *visit, p persona, query string) (*search, error) {
	caller, err := c.caller(v, p)
	if err != nil {
		return nil, err
	}
	s := &search{answer: c.invoke(v, caller, searchTool, ordered.Object{{Name: "query", Value: ordered.Quote(query)}}.JSON())}
	if s.Err == nil {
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
