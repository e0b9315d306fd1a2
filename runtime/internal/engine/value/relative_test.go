package value

import (
	"testing"
	"time"

	"github.com/agentkit/agentkit/resource"
)

func TestRelativeTimesNameTheirWholePeriod(t *testing.T) {
	t.Parallel()
	chicago, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	// A Sunday evening, on which the clocks went forward. In UTC it is Monday.
	now := time.Date(2026, 3, 8, 21, 0, 0, 0, chicago)
	for _, c := range []struct {
		as                resource.Format
		text, from, until string
	}{
		{"", "today", "2026-03-08 06:00", "2026-03-09 05:00"},
		{"", "yesterday", "2026-03-07 06:00", "2026-03-08 06:00"},
		{"", "this_week", "2026-03-02 06:00", "2026-03-09 05:00"},
		{"", "last_month", "2026-02-01 06:00", "2026-03-01 06:00"},
		{"", "last_year", "2025-01-01 06:00", "2026-01-01 06:00"},
		{"", "now-2w", "2026-02-23 02:00", "2026-02-23 02:00"},
		{"", "now-90min", "2026-03-09 00:30", "2026-03-09 00:30"},
		{"", "now-3mo", "2025-12-09 03:00", "2025-12-09 03:00"},
		{resource.AsDate, "now+1y", "2027-03-08 00:00", "2027-03-09 00:00"},
		{resource.AsDate, "today", "2026-03-08 00:00", "2026-03-09 00:00"},
		{resource.AsDate, "now+30d", "2026-04-07 00:00", "2026-04-08 00:00"},
	} {
		const layout = "2006-01-02 15:04"
		v, ok := ParseRelative(&resource.Field{Kind: resource.Time, As: c.as}, c.text, now)
		if from, until := v.Time().UTC().Format(layout), v.Until().UTC().Format(layout); !ok || from != c.from || until != c.until {
			t.Errorf("%s as %q is %s to %s; want %s to %s", c.text, c.as, from, until, c.from, c.until)
		}
	}
}

func TestAMonthFromTheLastDayStaysInItsMonth(t *testing.T) {
	t.Parallel()
	got := shift(time.Date(2026, 12, 31, 9, 0, 0, 0, time.UTC), -10, "mo")
	if want := time.Date(2026, 2, 28, 9, 0, 0, 0, time.UTC); !got.Equal(want) {
		t.Errorf("got %s; want %s", got, want)
	}
}
