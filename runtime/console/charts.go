package console

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/chart"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

type chartView struct {
	Title, Headline, Aside string
	Legend                 []legendEntry
	chart.Plot
	Caption string
	// Columns has one for each step. A phone gets Taps instead, which are wide enough for a finger.
	Columns, Taps []column
	// Scale labels the top and the middle, and Ticks the start, middle and end.
	Scale [2]string
	Ticks [3]string
}

type legendEntry struct{ Class, Label, Value, Link string }

// A column is the part of a chart that tells of some steps, and leads to them.
type column struct {
	X, Width  float64
	Tip, Link string
}

// A measure is one series of a chart.
type measure struct {
	class, label string
	of           func(trail.Point) float64
}

func calls(class, label string, outcomes ...runtime.Outcome) measure {
	return measure{class, label, func(p trail.Point) (n float64) {
		for _, outcome := range outcomes {
			n += float64(p.Outcomes[outcome])
		}
		return n
	}}
}

func latency(class, label string, of func(trail.Point) time.Duration) measure {
	return measure{class, label, func(p trail.Point) float64 {
		if p.Calls == 0 {
			return math.NaN()
		}
		return float64(of(p))
	}}
}

var (
	refusedCalls = calls("amber", anyRefusal, runtime.OutcomeInvalid, runtime.OutcomeForbidden, runtime.OutcomeUnknown, runtime.OutcomeThrottled)
	callMeasures = []measure{
		calls("blue", "ok", runtime.OutcomeOK), refusedCalls,
		calls("red", "failed", runtime.OutcomeOverloaded, runtime.OutcomeTimeout, runtime.OutcomeCanceled, runtime.OutcomeError),
	}
	refusalMeasures = []measure{
		calls("red", "forbidden", runtime.OutcomeForbidden), calls("amber", "invalid", runtime.OutcomeInvalid),
		calls("violet", "throttled", runtime.OutcomeThrottled), calls("grey", "unknown", runtime.OutcomeUnknown),
	}
	latencyMeasures = []measure{
		latency("blue", "median", func(p trail.Point) time.Duration { return p.P50 }),
		latency("violet", "95th percentile", func(p trail.Point) time.Duration { return p.P95 }),
	}
)

func charts(series trail.Series, p period, state url.Values) []chartView {
	total := series.Total
	counts := drawing{Series: series, period: p, state: state, bars: true, format: func(n float64) string { return page.Count(int64(n)) }}
	times := drawing{Series: series, period: p, state: state, format: func(n float64) string {
		if math.IsNaN(n) {
			return "none"
		}
		return strings.NewReplacer(".00 ", " ", ".0 ", " ").Replace(elapsed(time.Duration(n)))
	}}
	return []chartView{
		counts.draw("Agents' calls in the period", page.Count(total.Calls), page.Plural(int(total.Returned), "row")+" returned", callMeasures),
		counts.draw("Calls refused in the period", counts.format(refusedCalls.of(total)), "and "+page.Plural(int(total.Refused), "record")+" withheld by checks", refusalMeasures),
		times.draw("Mean latency", times.format(float64(total.Mean)), "slowest "+times.format(float64(total.Max)), latencyMeasures),
	}
}

type drawing struct {
	trail.Series
	period period
	state  url.Values
	bars   bool
	format func(float64) string
}

func (d drawing) draw(title, headline, aside string, measures []measure) chartView {
	const mostTaps = 7
	view := chartView{Title: title, Headline: headline, Aside: aside}
	var all []chart.Series
	for _, m := range measures {
		all, view.Legend = append(all, d.series(m)), append(view.Legend, d.legend(m))
	}
	if d.bars {
		view.Plot, view.Caption = chart.Bars(all...), "A bar is "+span(d.period.Step)
	} else {
		view.Plot, view.Caption = chart.Lines(all...), "A point is "+span(d.period.Step)
	}
	view.Scale = [2]string{d.format(view.Top), d.format(view.Top / 2)}
	start, whole := d.Points[0].Time, time.Duration(len(d.Points))*d.period.Step
	view.Ticks = [3]string{d.period.tick(start), d.period.tick(start.Add(whole / 2)), d.period.tick(start.Add(whole))}
	view.Columns, view.Taps = d.columns(1), d.columns((len(d.Points)+mostTaps-1)/mostTaps)
	for i, point := range d.Points {
		for _, m := range measures {
			view.Columns[i].Tip += fmt.Sprintf("\n%s: %s", m.label, d.format(m.of(point)))
		}
	}
	return view
}

func (d drawing) series(m measure) chart.Series {
	s := chart.Series{Class: m.class}
	for _, point := range d.Points {
		s.Values = append(s.Values, m.of(point))
	}
	return s
}

func (d drawing) legend(m measure) legendEntry {
	entry := legendEntry{Class: m.class, Label: m.label, Value: d.format(m.of(d.Total))}
	if m.label == anyRefusal || slices.Contains(trail.Outcomes, runtime.Outcome(m.label)) {
		entry.Link = link("activity", d.state, "outcome", m.label) + "#events"
	}
	return entry
}

// columns divides the chart into columns of so many steps. The last may have fewer.
func (d drawing) columns(steps int) (all []column) {
	for points := range slices.Chunk(d.Points, steps) {
		from, until := points[0].Time, points[len(points)-1].Time.Add(d.period.Step)
		x, width := chart.Column(len(all)*steps, len(d.Points))
		all = append(all, column{
			X: x, Width: width * float64(len(points)), Tip: from.Format("Jan 2 15:04 UTC"),
			Link: link("activity", d.state, "period", "", "since", from.Format(inputTime), "until", until.Format(inputTime)),
		})
	}
	return all
}
