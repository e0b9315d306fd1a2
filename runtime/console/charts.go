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
	// A phone shows the second plot, whose columns are wide enough to tap.
	Plots [2]plotView
}

type plotView struct {
	chart.Plot
	Caption string
	Columns []column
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
	view := chartView{Title: title, Headline: headline, Aside: aside, Plots: [2]plotView{d.plot(measures, 1), d.plot(measures, d.stepsOnAPhone())}}
	for _, m := range measures {
		entry := legendEntry{Class: m.class, Label: m.label, Value: d.format(m.of(d.Total))}
		if m.label == anyRefusal || slices.Contains(trail.Outcomes, runtime.Outcome(m.label)) {
			entry.Link = link("activity", d.state, "outcome", m.label) + "#events"
		}
		view.Legend = append(view.Legend, entry)
	}
	return view
}

// stepsOnAPhone makes at most seven columns, of equal length if it can.
func (d drawing) stepsOnAPhone() int {
	least := (len(d.Points) + 6) / 7
	for steps := least; steps < 2*least; steps++ {
		if len(d.Points)%steps == 0 {
			return steps
		}
	}
	return least
}

// plot gives each column so many steps. Bars are summed; lines keep every point,
// since percentiles do not add up.
func (d drawing) plot(measures []measure, steps int) plotView {
	columns, length := slices.Collect(slices.Chunk(d.Points, steps)), time.Duration(steps)*d.period.Step
	view, draw, marks := plotView{Caption: "A bar is " + span(length)}, chart.Bars, columns
	if !d.bars {
		view.Caption, draw, marks = "A point is "+span(d.period.Step), chart.Lines, slices.Collect(slices.Chunk(d.Points, 1))
	}
	series := make([]chart.Series, len(measures))
	for i, m := range measures {
		series[i].Class = m.class
		for _, points := range marks {
			series[i].Values = append(series[i].Values, m.sum(points))
		}
	}
	view.Plot = draw(series...)
	view.Scale = [2]string{d.format(view.Top), d.format(view.Top / 2)}
	start, whole := d.Points[0].Time, time.Duration(len(marks)*len(marks[0]))*d.period.Step
	view.Ticks = [3]string{d.period.tick(start), d.period.tick(start.Add(whole / 2)), d.period.tick(start.Add(whole))}
	for i, points := range columns {
		from := points[0].Time
		c := column{Tip: from.Format("Jan 2 15:04 UTC")}
		c.X, c.Width = chart.Column(i, len(columns))
		c.Link = link("activity", d.state, "period", "", "since", from.Format(inputTime), "until", from.Add(length).Format(inputTime))
		if d.bars || steps == 1 {
			for _, m := range measures {
				c.Tip += fmt.Sprintf("\n%s: %s", m.label, d.format(m.sum(points)))
			}
		}
		view.Columns = append(view.Columns, c)
	}
	return view
}

func (m measure) sum(points []trail.Point) (sum float64) {
	for _, point := range points {
		sum += m.of(point)
	}
	return sum
}
