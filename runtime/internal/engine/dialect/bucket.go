package dialect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Buckets divide time into the days, weeks or months of a zone, and number them.
//
// SQLite knows no zones, and MySQL often has none loaded, so Go's are written
// into the SQL. They cover the years 1900 to 2099; other times count as UTC.
type Buckets struct {
	Interval offer.Interval
	Zone     *time.Location
}

const (
	secondsPerDay = 86400
	// Days are counted from 0001-01-01, a Monday.
	epochDay    = 719162
	epochSecond = epochDay * secondsPerDay
)

var (
	firstZoned = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	lastZoned  = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
)

func (b Buckets) zoneOf(c *Column) *time.Location {
	if c.unit() == day {
		return time.UTC
	}
	return b.Zone
}

func offset(t time.Time, zone *time.Location) int64 {
	if t.Before(firstZoned) || !t.Before(lastZoned) {
		return 0
	}
	_, seconds := t.In(zone).Zone()
	return int64(seconds)
}

// Of returns the number of the bucket that a time of the column falls in.
func (b Buckets) Of(c *Column, t time.Time) int64 {
	local := time.Unix(t.Unix()+offset(t, b.zoneOf(c)), 0).UTC()
	days := (local.Unix() + epochSecond) / secondsPerDay
	switch b.Interval {
	case offer.Week:
		return days / 7
	case offer.Month:
		return int64(local.Year())*100 + int64(local.Month())
	}
	return days
}

// Start returns the first day of a bucket.
func (b Buckets) Start(n int64) string {
	switch b.Interval {
	case offer.Week:
		n *= 7
	case offer.Month:
		return fmt.Sprintf("%04d-%02d-01", n/100, n%100)
	}
	return time.Unix((n-epochDay)*secondsPerDay, 0).UTC().Format(time.DateOnly)
}

// SQL returns the expression that gives what [Buckets.Of] does.
func (b Buckets) SQL(c *Column) string {
	d, seconds := c.dialect, c.seconds()
	var shift strings.Builder
	writeSteps(&shift, seconds, steps(c.wall(), b.zoneOf(c)))
	local := fmt.Sprintf("(%s+%s+%d)", seconds, shift.String(), int64(epochSecond))
	days := d.Divide(local, secondsPerDay)
	switch b.Interval {
	case offer.Week:
		return d.Divide(local, 7*secondsPerDay)
	case offer.Day:
		return days
	}
	return fill(d.Traits().yearMonth, days)
}

// seconds returns the column as whole seconds since 1970: on its own wall clock
// if it is stored without a zone.
func (c *Column) seconds() string {
	if c.sentinels != nil {
		return c.sentinels.hide(c.sentinels.plain.seconds())
	}
	if c.Field.Kind == resource.Int {
		n := c.dialect.convert(c.orZero(c.Ref, "0"), resource.Int)
		per := int64(time.Second / c.unit())
		if c.unit() >= time.Millisecond { // as the field prints
			n = fmt.Sprintf("(CASE WHEN %[1]s<%[2]d THEN %[2]d WHEN %[1]s>%[3]d THEN %[3]d ELSE %[1]s END)",
				n, value.FirstSecond*per, value.LastSecond*per)
		}
		if per > 1 {
			return c.dialect.Divide(fmt.Sprintf("(%s-(%[1]s%%%d+%[2]d)%%%[2]d)", n, per), per)
		}
		return n
	}
	expr := c.dialect.seconds(c)
	if c.Field.Nullable {
		return expr
	}
	return fmt.Sprintf("COALESCE(%s,%d)", expr, -int64(epochSecond))
}

// A step is what to add to the seconds from from on, to get the zone's wall clock.
type step struct{ from, shift int64 }

// steps converts from the wall clock of stored.
func steps(stored, zone *time.Location) []step {
	points := []int64{-epochSecond}
	for _, t := range slices.Concat(transitions(zone), transitions(stored)) {
		_, before := t.Add(-time.Second).In(stored).Zone()
		_, after := t.In(stored).Zone()
		points = append(points, t.Unix(), t.Unix()+int64(before), t.Unix()+int64(after))
	}
	slices.Sort(points)
	list := make([]step, len(points))
	for i, p := range points {
		t := fromWall(time.Unix(p, 0).UTC(), stored)
		if list[i].from = p; i > 0 {
			list[i].shift = t.Unix() + offset(t, zone) - p
		}
	}
	return slices.CompactFunc(list, func(a, b step) bool { return a.shift == b.shift })
}

func transitions(zone *time.Location) []time.Time {
	var list []time.Time
	for t := firstZoned; !t.IsZero() && t.Before(lastZoned); {
		list = append(list, t)
		_, end := t.In(zone).ZoneBounds()
		if !end.IsZero() && !end.After(t) {
			end = t.Add(day) // past a zone's table, Go ends a leap year a day early
		}
		t = end
	}
	return append(list, lastZoned)
}

func writeSteps(sql *strings.Builder, seconds string, list []step) {
	if len(list) == 1 {
		fmt.Fprintf(sql, "(%d)", list[0].shift)
		return
	}
	half := len(list) / 2
	fmt.Fprintf(sql, "CASE WHEN %s<%d THEN ", seconds, list[half].from)
	writeSteps(sql, seconds, list[:half])
	sql.WriteString(" ELSE ")
	writeSteps(sql, seconds, list[half:])
	sql.WriteString(" END")
}
