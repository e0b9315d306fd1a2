package console

import (
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/console/internal/chart"
)

type chartView struct {
	chart.Plot
	Title, Headline, Aside string
	Legend                 []legendEntry
	Columns                []column
	// Scale labels the top and the middle, and Ticks the start, middle and end.
	Scale [2]string
	Ticks [3]string
}

type legendEntry struct{ Class, Label, Value string }

// A column is the part of a chart that tells of one step, and leads to it.
type column struct {
	X, Width  float64
	Tip, Link string
}

// A measure is one series of a chart.
type measure struct {
	class, label string
	of           func(audit.Point) float64
}

func calls(class, label string, outcomes ...runtime.Outcome) measure {
	return measure{class, label, func(p audit.Point) (n float64) {
		for _, outcome := range outcomes {
			n += float64(p.Outcomes[outcome])
		}
		return n
	}}
}

func latency(class, label string, of func(audit.Point) time.Duration) measure {
	return measure{class, label, func(p audit.Point) float64 {
		if p.Calls == 0 {
			return math.NaN()
		}
		return float64(of(p))
	}}
}

var (
	refusedCalls = calls("amber", "refused", runtime.OutcomeInvalid, runtime.OutcomeForbidden, runtime.OutcomeUnknown, runtime.OutcomeThrottled)
	callMeasures = []measure{
		calls("blue", "ok", runtime.OutcomeOK), refusedCalls,
		calls("red", "failed", runtime.OutcomeOverloaded, runtime.OutcomeTimeout, runtime.OutcomeCanceled, runtime.OutcomeError),
	}
	refusalMeasures = []measure{
		calls("red", "forbidden", runtime.OutcomeForbidden), calls("amber", "invalid", runtime.OutcomeInvalid),
		calls("violet", "throttled", runtime.OutcomeThrottled), calls("grey", "unknown", runtime.OutcomeUnknown),
	}
	latencyMeasures = []measure{
		latency("blue", "median", func(p audit.Point) time.Duration { return p.P50 }),
		latency("violet", "95th percentile", func(p audit.Point) time.Duration { return p.P95 }),
	}
)

func charts(series audit.Series, p period, state url.Values) []chartView {
	total, d := series.Total, drawing{series, p, state}
	asCount := func(n float64) string { return count(int64(n)) }
	asTime := func(n float64) string {
		if math.IsNaN(n) {
			return "none"
		}
		return strings.NewReplacer(".00 ", " ", ".0 ", " ").Replace(elapsed(time.Duration(n)))
	}
	return []chartView{
		d.draw("Calls", count(total.Calls), plural(int(total.Returned), "row")+" returned", chart.Bars, callMeasures, asCount),
		d.draw("Refusals", asCount(refusedCalls.of(total)), plural(int(total.Refused), "row")+" withheld", chart.Bars, refusalMeasures, asCount),
		d.draw("Latency", asTime(float64(total.Mean)), "mean; slowest "+asTime(float64(total.Max)), chart.Lines, latencyMeasures, asTime),
	}
}

type drawing struct {
	audit.Series
	period period
	state  url.Values
}

func (d drawing) draw(title, headline, aside string, plot func(...chart.Series) chart.Plot, measures []measure, format func(float64) string) chartView {
	view := chartView{Title: title, Headline: headline, Aside: aside}
	series := make([]chart.Series, len(measures))
	for i, m := range measures {
		series[i].Class = m.class
		for _, point := range d.Points {
			series[i].Values = append(series[i].Values, m.of(point))
		}
		view.Legend = append(view.Legend, legendEntry{m.class, m.label, format(m.of(d.Total))})
	}
	view.Plot = plot(series...)
	view.Scale = [2]string{format(view.Top), format(view.Top / 2)}
	start, length := d.Points[0].Time, time.Duration(len(d.Points))*d.period.Step
	view.Ticks = [3]string{d.period.tick(start), d.period.tick(start.Add(length / 2)), d.period.tick(start.Add(length))}
	for i, point := range d.Points {
		c := column{Tip: point.Time.Format("Jan 2 15:04 UTC")}
		c.X, c.Width = chart.Column(i, len(d.Points))
		c.Link = link("activity", d.state, "period", "", "since", point.Time.Format(inputTime), "until", point.Time.Add(d.period.Step).Format(inputTime))
		for _, m := range measures {
			c.Tip += fmt.Sprintf("\n%s: %s", m.label, format(m.of(point)))
		}
		view.Columns = append(view.Columns, c)
	}
	return view
}
