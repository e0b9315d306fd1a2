package console

import (
	"errors"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
)

var outcomes = []runtime.Outcome{
	runtime.OutcomeOK, runtime.OutcomeInvalid, runtime.OutcomeForbidden, runtime.OutcomeUnknown, runtime.OutcomeThrottled,
	runtime.OutcomeOverloaded, runtime.OutcomeTimeout, runtime.OutcomeCanceled, runtime.OutcomeError,
}

type activityPage struct {
	frame
	Enabled bool
	// State is the filter as it was typed.
	State    url.Values
	Presets  []preset
	Outcomes []runtime.Outcome
	Period   period
	Mistake  string

	Total      audit.Point
	Charts     []chartView
	Suspects   pager[audit.Suspect]
	Deprecated pager[audit.DeprecatedUse]
	Events     []runtime.Event
	// Cursor is this page's, and Next the following page's.
	Cursor, Next string
}

func (c *console) activity(v *visit) error {
	page := activityPage{
		frame: c.frame(v, "Activity"), Enabled: c.Events != nil, Presets: presets, Outcomes: outcomes, Cursor: v.Form.Get("cursor"),
		State: only(v.Form, "client", "subject", "tool", "outcome", "period", "since", "until"),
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

func filterOf(values url.Values) (audit.Filter, period, error) {
	p, err := periodOf(values, time.Now())
	filter := audit.Filter{
		Client: values.Get("client"), Subject: values.Get("subject"), Tool: values.Get("tool"),
		Outcome: runtime.Outcome(values.Get("outcome")), Since: p.Since, Until: p.Until,
	}
	if filter.Outcome != "" && !slices.Contains(outcomes, filter.Outcome) {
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
		series     audit.Series
		suspects   []audit.Suspect
		deprecated []audit.DeprecatedUse
	)
	reads, ctx := errgroup.WithContext(v.Context())
	reads.Go(func() (err error) {
		series, err = c.Events.Series(ctx, filter, period.Step)
		return err
	})
	reads.Go(func() (err error) {
		if page.Events, page.Next, err = c.Events.Events(ctx, filter, audit.Page{Cursor: page.Cursor}); err != nil {
			return cursorMistake(err)
		}
		if suspects, err = c.Events.Suspects(ctx, filter.Since, filter.Until); err != nil {
			return err
		}
		deprecated, err = c.Events.DeprecatedUses(ctx, filter.Since, filter.Until)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	page.Period, page.Total, page.Charts = period, series.Total, charts(series, period, page.State)
	page.Suspects, page.Deprecated = paginate(v, "suspects", suspects, 5), paginate(v, "deprecated", deprecated, 5)
	return nil
}

func cursorMistake(err error) error {
	if errors.Is(err, audit.ErrCursor) {
		return mistake("The link to this page is damaged. Apply the filter again.")
	}
	return err
}

// Filtered is true if anything but the period narrows the page.
func (p activityPage) Filtered() bool {
	return len(only(p.State, "client", "subject", "tool", "outcome")) > 0
}

// When is the period alone, for links that start a new filter.
func (p activityPage) When() url.Values { return only(p.State, "period", "since", "until") }
