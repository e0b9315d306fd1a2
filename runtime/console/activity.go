package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// anyRefusal is the outcome filter that lists refusals together.
const anyRefusal = "refused"

// narrowing names the parameters that filter the page, but for its period.
var narrowing = []string{"client", "subject", "tool", "outcome", "token"}

type activityPage struct {
	frame
	Enabled bool
	// State is the filter as it was typed.
	State    url.Values
	Presets  []preset
	Outcomes []runtime.Outcome
	Period   period
	Mistake  string

	Total      trail.Point
	Charts     []chartView
	Suspects   pager[suspect]
	Deprecated pager[trail.DeprecatedUse]
	Events     []runtime.Event
	// Cursor is this page's, and Next the following page's.
	Cursor, Next string
}

// A suspect has the token that it used, if that is one of ours.
type suspect struct {
	trail.Suspect
	Token *tokenView
}

func (c *console) activity(v *visit) error {
	page := activityPage{
		frame: c.frame(v, "Activity"), Enabled: c.Events != nil, Presets: presets, Outcomes: trail.Outcomes, Cursor: v.Form.Get("cursor"),
		State: only(v.Form, slices.Concat(narrowing, []string{"period", "since", "until"})...),
	}
	var err error
	if page.Enabled {
		err = c.readActivity(v, &page)
	}
	var status int
	if page.Mistake, status, err = sortOut(err); err != nil {
		return err
	}
	return render(v, status, "activity", page)
}

func filterOf(values url.Values) (trail.Filter, period, error) {
	p, err := periodOf(values, time.Now())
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
	filter, period, err := filterOf(v.Form)
	if err != nil {
		return err
	}
	var (
		series     trail.Series
		suspects   []trail.Suspect
		deprecated []trail.DeprecatedUse
	)
	reads, ctx := errgroup.WithContext(v.Context())
	reads.Go(func() (err error) {
		agents := filter
		agents.AgentsOnly = true
		series, err = c.Events.Stored().Series(ctx, agents, period.Step)
		return err
	})
	reads.Go(func() (err error) {
		if page.Events, page.Next, err = c.Events.Stored().Events(ctx, filter, trail.Page{Cursor: page.Cursor}); err != nil {
			return cursorMistake(err)
		}
		if suspects, err = c.Events.Suspects(ctx, filter.Since, filter.Until); err != nil {
			return err
		}
		deprecated, err = c.Events.Stored().DeprecatedUses(ctx, filter.Since, filter.Until)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	page.Period, page.Total, page.Charts = period, series.Total, charts(series, period, page.State)
	page.Suspects, page.Deprecated = c.pageOfSuspects(v, suspects), paginate(v, "deprecated", deprecated, 5)
	return nil
}

func (c *console) pageOfSuspects(v *visit, found []trail.Suspect) pager[suspect] {
	all := make([]suspect, len(found))
	for i := range found {
		all[i].Suspect = found[i]
	}
	page := paginate(v, "suspects", all, 5)
	for i, s := range page.Items {
		page.Items[i].Token = c.token(v, s.TokenID)
	}
	return page
}

type callPage struct {
	frame
	runtime.Event
	Token *tokenView
}

func (c *console) call(v *visit) error {
	if c.Events == nil {
		return problem{http.StatusNotFound, "This console has no audit table."}
	}
	event, found, err := c.Events.Stored().Event(v.Context(), v.Form.Get("id"))
	if err != nil {
		return err
	}
	if !found {
		return problem{http.StatusNotFound, "No call has that id. It may be older than the audit trail keeps."}
	}
	return render(v, http.StatusOK, "call", callPage{c.frame(v, "Activity"), event, c.token(v, event.TokenID)})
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
func (p activityPage) Filtered() bool {
	return len(only(p.State, narrowing...)) > 0
}

// Box is a bound of the period, in the only form that its input shows.
func (p activityPage) Box(name string) string {
	t, err := parseTime(p.State.Get(name), time.Time{})
	if err != nil || t.IsZero() {
		return ""
	}
	return strings.TrimSuffix(t.Format(inputTime+":05"), ":00")
}

// When is the period alone, for links that start a new filter.
func (p activityPage) When() url.Values { return only(p.State, "period", "since", "until") }
