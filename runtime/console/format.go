package console

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

var functions = template.FuncMap{
	"link": link, "join": strings.Join, "has": slices.Contains[[]string], "elapsed": elapsed, "label": offer.Label,
	"count64": page.Count[int64], "tone": tone, "verdict": verdict, "elsewhere": trail.Elsewhere,
	"stamp":   func(t time.Time) string { return t.UTC().Format("Jan 2 15:04:05") },
	"next":    func(i int) int { return i + 1 },
	"without": without, "words": strings.Fields, "source": source, "operator": func(e runtime.Event) bool { return e.Via == via },
}

// link returns the relative address of a page, with the base query changed by
// pairs of name and value. Empty values are left out.
func link(page string, base url.Values, pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, base)
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return len(values) == 0 || values[0] == "" })
	return strings.TrimSuffix("./"+page+"?"+query.Encode(), "?")
}

// only returns the named values, trimmed, for links that carry a page's state.
func only(values url.Values, names ...string) url.Values {
	kept := url.Values{}
	for _, name := range names {
		if value := strings.TrimSpace(values.Get(name)); value != "" {
			kept.Set(name, value)
		}
	}
	return kept
}

// without returns the values but for the named ones, which a form has inputs for.
func without(values url.Values, names ...string) url.Values {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(name string, _ []string) bool { return slices.Contains(names, name) })
	return values
}

func elapsed(d time.Duration) string {
	switch ms := float64(d) / float64(time.Millisecond); {
	case ms < 1:
		return fmt.Sprintf("%.2f ms", ms)
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// source shortens a file's path to what tells it from others in a project.
func source(file string) string {
	parts := strings.Split(file, "/")
	return path.Join(parts[max(0, len(parts)-3):]...)
}

// didYouMean is a sentence to append, or empty if no name is near.
func didYouMean(typed string, names []string) string {
	if closest := suggest.Closest(typed, names); closest != "" {
		return fmt.Sprintf(" Did you mean %q?", closest)
	}
	return ""
}

// tone is the colour of an outcome.
func tone(outcome runtime.Outcome) string {
	switch outcome {
	case runtime.OutcomeOK:
		return "good"
	case runtime.OutcomeForbidden, runtime.OutcomeError, runtime.OutcomeTimeout, runtime.OutcomeOverloaded:
		return "bad"
	}
	return "warn"
}

type finding struct{ Label, Tone, Advice string }

func verdict(run trail.Run) finding {
	v := run.Verdict
	if v == trail.VerdictNothingFound && run.Namespace != "" {
		return finding{"Nothing in the namespace", "warn", "Try the query without it."}
	}
	return cmp.Or(map[trail.Verdict]finding{
		trail.VerdictFound:            {"Found", "good", ""},
		trail.VerdictNothingFound:     {"Nothing found", "bad", "Add a tool, or keywords to one."},
		trail.VerdictNotPermitted:     {"Not permitted", "bad", "Look at the caller's permissions and the policy."},
		trail.VerdictBadRanking:       {"Bad ranking", "warn", "Give that tool keywords."},
		trail.VerdictVagueDescription: {"Vague description", "warn", "Rewrite the description."},
		trail.VerdictIgnored:          {"Ignored", "warn", "Look at the agent's prompt or model."},
		trail.VerdictAbandoned:        {"Abandoned", "", ""},
	}[v], finding{Label: string(v)})
}

// A pager is one page of a list.
type pager[T any] struct {
	Items              []T
	First, Last, Total int
	Previous, Next     string
}

// paginate shows the page that the query's parameter names, and links to its
// neighbours.
func paginate[T any](v *visit, parameter string, all []T, size int) pager[T] {
	p := emptyPage[T](v, parameter, len(all), size)
	p.Items = all[p.First-1 : p.Last]
	return p
}

// emptyPage is [paginate] for a list of which the caller will load just the page.
func emptyPage[T any](v *visit, parameter string, total, size int) pager[T] {
	query := v.URL.Query()
	n, _ := strconv.Atoi(query.Get(parameter))
	n = min(max(n, 1), max(1, (total+size-1)/size))
	p := pager[T]{First: (n-1)*size + 1, Last: min(n*size, total), Total: total}
	if n > 1 {
		p.Previous = link(v.page, query, parameter, strconv.Itoa(n-1))
	}
	if p.Last < total {
		p.Next = link(v.page, query, parameter, strconv.Itoa(n+1))
	}
	return p
}

// matches reports whether every word of the query occurs in one of the texts. It
// ignores underscores, so that a column is found by its Go name too.
func matches(query string, texts ...string) bool {
	fold := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "") }
	words := strings.Fields(fold(query))
	if len(words) == 0 {
		return true
	}
	all := fold(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}
