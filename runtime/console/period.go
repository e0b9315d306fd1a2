package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/page"
)

const (
	day = 24 * time.Hour
	// inputTime is the format of a datetime-local input. The console reads it as UTC.
	inputTime = "2006-01-02T15:04"
	maxSteps  = 96
)

type preset struct {
	Name, Label  string
	length, step time.Duration
}

// Steps of whole hours are read from stored totals under most filters.
var presets = []preset{
	{"1h", "1 hour", time.Hour, time.Minute},
	{"24h", "24 hours", day, time.Hour},
	{"7d", "7 days", 7 * day, 3 * time.Hour},
	{"30d", "30 days", 30 * day, 12 * time.Hour},
	{"90d", "90 days", 90 * day, day},
}

// A period is the time that a page covers.
type period struct {
	// Preset is empty if the period was typed.
	Preset       string
	Since, Until time.Time
	Step         time.Duration
}

// periodOf reads since and until, or else a preset. A preset covers whole steps.
func periodOf(values url.Values, now time.Time) (period, error) {
	name := cmp.Or(values.Get("period"), "24h")
	i := slices.IndexFunc(presets, func(p preset) bool { return p.Name == name })
	if i < 0 {
		return period{}, mistake(fmt.Sprintf("%.20q is not a period. Use 1h, 24h, 7d, 30d or 90d.", name))
	}
	preset := presets[i]
	if values.Get("since") == "" && values.Get("until") == "" {
		until := now.UTC().Truncate(preset.step).Add(preset.step)
		return period{name, until.Add(-preset.length), until, preset.step}, nil
	}
	until, err := parseTime(values.Get("until"), now.UTC().Truncate(time.Minute).Add(time.Minute))
	if err != nil {
		return period{}, err
	}
	since, err := parseTime(values.Get("since"), until.Add(-preset.length))
	switch {
	case err != nil:
		return period{}, err
	case !since.Before(until):
		return period{}, mistake("The period ends before it starts.")
	case until.Sub(since) > 3660*day:
		return period{}, mistake("The period is longer than ten years.")
	}
	return period{"", since, until, stepFor(until.Sub(since))}, nil
}

func parseTime(text string, otherwise time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return otherwise, nil
	}
	for _, layout := range []string{inputTime, inputTime + ":05", time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= 1970 {
			return t.UTC(), nil
		}
	}
	return time.Time{}, mistake(fmt.Sprintf("%.40q is not a time since 1970, such as 2026-12-01T09:30.", text))
}

func stepFor(length time.Duration) time.Duration {
	for _, step := range []time.Duration{time.Minute, 5 * time.Minute, time.Hour, 3 * time.Hour, 12 * time.Hour} {
		if length <= maxSteps*step {
			return step
		}
	}
	return day * ((length-1)/(maxSteps*day) + 1)
}

// span names a length of whole minutes.
func span(length time.Duration) string {
	n, unit := length/time.Minute, "minute"
	if length%day == 0 {
		n, unit = length/day, "day"
	} else if length%time.Hour == 0 {
		n, unit = length/time.Hour, "hour"
	}
	return page.Plural(int(n), unit)
}

// tick labels a time on a chart's axis.
func (p period) tick(t time.Time) string {
	if p.Until.Sub(p.Since) > 2*day {
		return t.Format("Jan 2")
	}
	return t.Format("15:04")
}
