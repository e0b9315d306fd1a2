package value

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
)

var fromNow = regexp.MustCompile(`^now(?: ?([+-]) ?(\d{1,6})(m|min|h|d|w|mo|y))?$`)

// seconds has the units of a fixed length, and months those of the calendar.
var (
	seconds = map[string]int64{"m": 60, "min": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
	months  = map[string]int{"mo": 1, "y": 12}
)

// shift moves a time by n units. A month from 31 January is the last day of February.
func shift(t time.Time, n int, unit string) time.Time {
	if months[unit] == 0 {
		return time.Unix(t.Unix()+int64(n)*seconds[unit], int64(t.Nanosecond())).In(t.Location())
	}
	moved := t.AddDate(0, n*months[unit], 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// A period is a number of calendar units from the present one.
type period struct {
	unit  string
	ahead int
}

var periods = map[string]period{
	"yesterday": {"day", -1}, "today": {"day", 0}, "tomorrow": {"day", 1},
	"last_week": {"week", -1}, "this_week": {"week", 0}, "next_week": {"week", 1},
	"last_month": {"month", -1}, "this_month": {"month", 0}, "next_month": {"month", 1},
	"last_year": {"year", -1}, "this_year": {"year", 0}, "next_year": {"year", 1},
}

// ParseRelative reads a time such as "now-7d" or "last_month" as the span that it
// names. The calendar is that of now's zone. For a date field the span is whole
// days, which are compared in UTC as the field prints.
func ParseRelative(f *resource.Field, text string, now time.Time) (Value, bool) {
	text = strings.TrimSpace(text)
	p, named := periods[strings.ToLower(text)]
	if m := fromNow.FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1] + m[2])
		now = shift(now, n, m[3])
		if f.As != resource.AsDate {
			return ofSpan(now, now.Add(time.Nanosecond)), true
		}
		p = periods["today"]
	} else if !named {
		return Value{}, false
	}
	zone := now.Location()
	if f.As == resource.AsDate {
		zone = time.UTC
	}
	return ofSpan(midnight(p.start(now, 0), zone), midnight(p.start(now, 1), zone)), true
}

// start returns the first day of the period, or of a later one.
func (p period) start(now time.Time, later int) time.Time {
	y, m, d := now.Date()
	switch n := p.ahead + later; p.unit {
	case "day":
		d += n
	case "week":
		d += 7*n - (int(now.Weekday())+6)%7
	case "month":
		m, d = m+time.Month(n), 1
	default:
		y, m, d = y+n, time.January, 1
	}
	return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
}
