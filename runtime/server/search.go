package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/catalog"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const (
	defaultMatches, maxMatches = 10, 25
	maxQueryChars              = 2000
	// matchesWithSchema is how many results come ready to call.
	matchesWithSchema   = 3
	maxDescriptionChars = 601 // with the ellipsis
	maxNamespaces       = 50
)

// A finder searches a server's tools, as one caller sees them.
type finder struct {
	tools []*entry
	index *catalog.Index
	// open marks the tools that every caller sees, so that a search asks only the others.
	open []bool
	// namespaces is in order, without the empty one.
	namespaces []namespace
}

type namespace struct {
	name  string
	tools []int
}

func newFinder(tools []*entry) *finder {
	f := &finder{tools: tools, open: make([]bool, len(tools))}
	documents := make([]catalog.Document, len(tools))
	groups := map[string][]int{}
	for i, e := range tools {
		documents[i] = catalog.Document{Name: e.Name, Namespace: e.Namespace, Description: e.Description, Keywords: e.Keywords, InputSchema: e.InputSchema}
		f.open[i] = len(e.Requires) == 0 && e.Visible == nil
		groups[e.Namespace] = append(groups[e.Namespace], i)
	}
	delete(groups, "")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		f.namespaces = append(f.namespaces, namespace{name, groups[name]})
	}
	f.index = catalog.New(documents)
	return f
}

// A view is the part of the tools that a caller may see.
type view struct {
	visible    []bool
	size       int
	namespaces []string
}

// view is for a caller with a subject, as every caller of a meta-tool is.
func (f *finder) view(caller policy.Caller) view {
	v := view{visible: make([]bool, len(f.tools)), namespaces: make([]string, 0, len(f.namespaces))}
	for i, open := range f.open {
		if v.visible[i] = open || f.tools[i].VisibleTo(caller); v.visible[i] {
			v.size++
		}
	}
	for _, n := range f.namespaces {
		if slices.ContainsFunc(n.tools, func(i int) bool { return v.visible[i] }) {
			v.namespaces = append(v.namespaces, n.name)
		}
	}
	return v
}

// A searchResult is the result of search_tools.
type searchResult struct {
	Results        []match  `json:"results"`
	Truncated      bool     `json:"truncated,omitempty"`
	Unmatched      []string `json:"unmatched,omitempty"`
	Size           int      `json:"total_registry_size"`
	Namespaces     []string `json:"namespaces"`
	MoreNamespaces int      `json:"more_namespaces,omitempty"`
	NextStep       string   `json:"next_step"`
}

type match struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Relevance   float64         `json:"relevance"`
	Writes      bool            `json:"writes,omitempty"`
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
}

func (s *Server) search(ctx context.Context, req request) (wire.Result, error) {
	query, err := readQuery(req.Arguments)
	if err != nil {
		return wire.Result{}, err
	}
	f := s.tools.finder
	seen := f.view(req.Caller)
	query.Visible = seen.visible
	found := f.index.Search(query)

	shown := min(len(seen.namespaces), maxNamespaces)
	result := searchResult{
		Results: []match{}, Unmatched: found.Unmatched, Size: seen.size,
		Namespaces: seen.namespaces[:shown], MoreNamespaces: len(seen.namespaces) - shown,
		NextStep: f.nextStep(query, seen, found),
	}
	if len(found.Unmatched) > 0 && s.tools.hidesWrites(req.Caller) {
		result.NextStep += " Note that " + cannotWrite + "."
	}
	for i, hit := range found.Hits {
		result.Results = append(result.Results, f.tools[hit.Document].match(hit.Relevance, i < matchesWithSchema))
	}
	out := result.fit(s.config.Limits.ResultBytes)

	step := runtime.Discovery{Step: runtime.StepSearch, Query: query.Text, Namespace: storable(query.Namespace, maxNameBytes), Unmatched: found.Unmatched, Outcome: runtime.OutcomeOK}
	for _, m := range result.Results {
		step.Ranked = append(step.Ranked, m.Name)
	}
	if s.config.Discovery != nil && len(found.Unmatched) > 0 {
		step.Tool = f.hiddenMatch(query, found)
	}
	s.discovered(ctx, req, step)
	return wire.Result{Value: out}, nil
}

// hiddenMatch names the tool that would have come first if the caller could see it, provided
// that hidden tools have words of the query which the others lack. It is for the traces alone.
func (f *finder) hiddenMatch(query catalog.Query, found catalog.Result) string {
	visible := query.Visible
	query.Visible, query.Limit = slices.Repeat([]bool{true}, len(visible)), 1
	all := f.index.Search(query)
	if len(all.Hits) == 0 || visible[all.Hits[0].Document] || len(all.Unmatched) >= len(found.Unmatched) {
		return ""
	}
	return f.tools[all.Hits[0].Document].Name
}

func readQuery(raw json.RawMessage) (catalog.Query, error) {
	args, err := readMembers(raw, "query", "limit", "namespace")
	if err != nil {
		return catalog.Query{}, err
	}
	text, textErr := args.text("query")
	if utf8.RuneCountInString(text) > maxQueryChars {
		textErr = invalid("query is longer than %d characters; a few keywords find the most", maxQueryChars)
	}
	limit, ok := jsonx.Count(args["limit"], maxMatches)
	if !ok && !jsonx.Absent(args["limit"]) {
		return catalog.Query{}, invalid("limit must be a whole number from 1 to %d", maxMatches)
	}
	within, namespaceErr := args.text("namespace")
	return catalog.Query{Text: text, Namespace: within, Limit: cmp.Or(limit, defaultMatches)}, cmp.Or(textErr, namespaceErr)
}

func (e *entry) match(relevance float64, withSchema bool) match {
	m := match{Name: e.Name, Description: printable.Clip(e.Description, maxDescriptionChars), Relevance: math.Round(relevance*1000) / 1000, Writes: !e.ReadOnly}
	if withSchema {
		m.InputSchema = e.InputSchema
	}
	return m
}

func (f *finder) nextStep(query catalog.Query, seen view, found catalog.Result) string {
	switch {
	case len(found.Hits) > 0:
	case query.Namespace != "" && !slices.Contains(seen.namespaces, query.Namespace):
		return fmt.Sprintf("There is no namespace %s. Use one of namespaces, or leave it out.", jsonx.Quote(query.Namespace))
	case query.Namespace != "":
		return "No tool in this namespace matched. Search again without it, or browse it with an empty query."
	default:
		return "No tool matched. Search again with other words for the thing or the action, or browse with an empty query."
	}
	best := f.tools[found.Hits[0].Document]
	steps := []string{fmt.Sprintf("To run %s, %s.", best.Name, best.wayToRun())}
	if slices.ContainsFunc(found.Hits, func(h catalog.Hit) bool { e := f.tools[h.Document]; return !e.ReadOnly && !e.advertised }) {
		steps = append(steps, "Tools marked writes run with "+invokeTool+", and the others with "+executeTools+".")
	}
	steps = append(steps, "For a result without input_schema, call "+describeTool+" first.")
	if query.Text == "" && len(found.Hits) == query.Limit && query.Limit < seen.size {
		steps = append(steps, "There may be more: give a query or a namespace.")
	} else if len(found.Unmatched) > 0 {
		steps = append(steps, "No tool has the words in unmatched; if they matter, search again with others.")
	}
	return strings.Join(steps, " ")
}

// fit encodes the result within a size, if it can. It leaves out schemas, largest
// first, and then the last results.
func (r *searchResult) fit(size int) json.RawMessage {
	for {
		out := jsonx.Marshal(r)
		if len(out) <= size || len(r.Results) == 0 {
			return out
		}
		largest := &r.Results[0]
		for i, m := range r.Results {
			if len(m.InputSchema) > len(largest.InputSchema) {
				largest = &r.Results[i]
			}
		}
		switch {
		case largest.InputSchema != nil:
			largest.InputSchema = nil
		case len(r.Results) == 1:
			return out
		default:
			r.Results = r.Results[:len(r.Results)-1]
			r.Truncated = true
		}
	}
}
