package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// anyRefusal is the outcome filter that lists refusals together.
const anyRefusal = "refused"

// narrowing names the parameters that filter the page, but for its period.
var narrowing = []string{"client", "subject", "tool", "outcome", "token", "record"}

// A trailPage is a page that filters the audit trail.
type trailPage struct {
	frame
	Page    string
	Enabled bool
	// State is the filter as it was typed, and Shown the moment that a preset period counts from.
	State    url.Values
	Shown    time.Time
	Presets  []preset
	Outcomes []runtime.Outcome
	Period   period

	filter trail.Filter
}

type activityPage struct {
	trailPage
	Total      trail.Point
	Charts     []chartView
	Suspects   pager[trail.Suspect]
	Deprecated pager[trail.DeprecatedUse]
	Trail      eventList
	// Tokens has those of the suspects' tokens that are ours.
	Tokens map[string]*tokenView
}

// An eventList is one page of events.
type eventList struct {
	Events []runtime.Event
	State  url.Values
	// Newest and Older lead to other pages, if there are any.
	Newest, Older string
}

// trailPage reads a page's filter. Usual is the period unless another was chosen.
func (c *console) trailPage(v *visit, title, usual string) (page trailPage, err error) {
	page = trailPage{
		frame: c.frame(v, title), Page: v.page, Enabled: c.Events != nil, Presets: presets, Outcomes: trail.Outcomes,
		State: only(v.Form, slices.Concat(narrowing, []string{"period", "since", "until"})...), Shown: time.Now(),
	}
	v.Form.Set("period", cmp.Or(v.Form.Get("period"), usual))
	page.filter, page.Period, err = filterOf(v.Form, page.Shown)
	return page, err
}

// listEvents reads the page of events whose cursor the parameter holds.
func (c *console) listEvents(v *visit, page *trailPage, parameter string) (eventList, error) {
	events, next, err := trail.Of(c.Events).Events(v.Context(), page.filter, trail.Page{Cursor: v.Form.Get(parameter)})
	list := eventList{Events: events, State: without(page.State, "record")}
	anchor := "#" + strings.Replace(parameter, "cursor", "events", 1)
	if v.Form.Get(parameter) != "" {
		list.Newest = link(v.page, page.State) + anchor
	}
	if next != "" {
		list.Older = link(v.page, page.State, parameter, next) + anchor
	}
	return list, cursorMistake(err)
}

func (c *console) activity(v *visit) (err error) {
	var page activityPage
	v.Form.Del("record")
	if page.trailPage, err = c.trailPage(v, "Activity", "24h"); err == nil && page.Enabled {
		err = c.readActivity(v, &page)
	}
	return render(v, "activity", &page, err)
}

func filterOf(values url.Values, now time.Time) (trail.Filter, period, error) {
	p, err := periodOf(values, now)
	names := only(values, narrowing...)
	filter := trail.Filter{
		Client: names.Get("client"), Subject: names.Get("subject"), Tool: names.Get("tool"), TokenID: names.Get("token"),
		Outcome: runtime.Outcome(names.Get("outcome")), Since: p.Since, Until: p.Until,
	}
	if filter.Outcome == anyRefusal {
		filter.Outcome, filter.Refusals = "", true
	}
	if filter.Outcome != "" && !slices.Contains(trail.Outcomes, filter.Outcome) {
		err = mistake("That is not an outcome. Pick one from the list.")
	}
	return filter, p, err
}

func (c *console) readActivity(v *visit, page *activityPage) error {
	var reads errgroup.Group
	ctx, table, agents := v.Context(), trail.Of(c.Events), page.filter
	agents.AgentsOnly = true
	reads.Go(func() error {
		series, err := table.Series(ctx, agents, page.Period.Step)
		if err == nil {
			page.Total, page.Charts = series.Total, charts(series, page.Period, page.State)
		}
		return err
	})
	events, eventsErr := c.listEvents(v, &page.trailPage, "cursor")
	suspects, suspectsErr := table.Suspects(ctx, page.Period.Since, page.Period.Until)
	page.Trail, page.Suspects, page.Tokens = events, paginate(v, "suspects", suspects, 5), map[string]*tokenView{}
	for _, s := range page.Suspects.Items {
		for _, id := range s.TokenIDs {
			page.Tokens[id] = c.token(v, id)
		}
	}
	deprecated, err := table.DeprecatedUses(ctx, page.Period.Since, page.Period.Until)
	page.Deprecated = paginate(v, "deprecated", deprecated, 5)
	return errors.Join(eventsErr, suspectsErr, err, reads.Wait())
}

type callPage struct {
	frame
	runtime.Event
	Token *tokenView
}

func (c *console) call(v *visit) error {
	if c.Events == nil {
		return problem{Status: http.StatusNotFound, Detail: "This console has no audit table."}
	}
	event, found, err := trail.Of(c.Events).Event(v.Context(), v.Form.Get("id"))
	if err != nil {
		return err
	}
	if !found {
		return problem{Status: http.StatusNotFound, Detail: "No call has that id. It may be older than the audit trail keeps."}
	}
	return render(v, "call", &callPage{c.frame(v, "Activity"), event, c.token(v, event.TokenID)}, nil)
}

// Reads has the call's records.
func (p callPage) Reads() (reads []trail.Read) {
	for name, database := range identity.Each(p.Records) {
		reads = append(reads, trail.Read{Record: name, Database: database})
	}
	return reads
}

// Unnamed is true if the event leaves out the name of an argument.
func (p callPage) Unnamed() bool { return strings.Contains(p.ArgumentNames, "?") }

// Day is the period around the call, for links back to the trail.
func (p callPage) Day() url.Values {
	start := p.Time.UTC().Truncate(day)
	return url.Values{"since": {start.Format(inputTime)}, "until": {start.Add(day).Format(inputTime)}}
}

func cursorMistake(err error) error {
	if errors.Is(err, trail.ErrCursor) {
		return mistake("The link to this page is damaged. Apply the filter again.")
	}
	return err
}

// Filtered is true if anything but the period narrows the page.
func (p trailPage) Filtered() bool {
	return len(only(p.State, narrowing...)) > 0
}

// Box is a bound of the period, in the only form that its input shows.
func (p trailPage) Box(name string) string {
	t, err := parseTime(p.State.Get(name), time.Time{})
	if err != nil || t.IsZero() {
		return ""
	}
	return strings.TrimSuffix(t.Format(inputTime+":05"), ":00")
}

// When is the period alone, for links that start a new filter.
func (p trailPage) When() url.Values { return only(p.State, "period", "since", "until") }
