package dialect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

const (
	day = 24 * time.Hour
	// wallLayout is a time without a zone, as both servers read it.
	wallLayout = "2006-01-02 15:04:05.999999"
)

// unit is the step between the times that the field can print.
func (c *Column) unit() time.Duration {
	switch {
	case c.isDate(), c.Field.As == resource.AsDate:
		return day
	case c.Field.As == resource.AsUnix:
		return time.Second
	case c.Field.As == resource.AsUnixMilli:
		return time.Millisecond
	case c.Field.As == resource.AsUnixNano:
		return time.Nanosecond
	}
	return c.tick
}

// parseTime reads the text that a driver gives a string field for a time.
func (c *Column) parseTime(text string) (time.Time, bool) {
	if c.isDate() { // which drivers give as that day's midnight, in any zone
		date, _, _ := strings.Cut(text, "T00:00:00")
		t, err := time.Parse(time.DateOnly, date)
		return t, err == nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = time.ParseInLocation(wallLayout, text, c.wall())
	}
	return t, err == nil
}

func (c *Column) wall() *time.Location {
	if c.Wall == nil {
		return time.UTC
	}
	return c.Wall
}

func (c *Column) span(from, until time.Time) []operand {
	return []operand{{from: c.instant(from), until: c.instant(until), ranged: true}}
}

// instant returns the first value of the column that is not before t.
func (c *Column) instant(t time.Time) bound {
	unit := c.unit()
	switch t = t.Add(unit - 1).Truncate(unit).UTC(); {
	case t.Year() > 9999:
		return bound{}
	case !t.After(time.Time{}): // anything earlier, MySQL's zero date too, prints as this
		return bound{first: true}
	case c.Field.Kind == resource.Int:
		nanos := decimal.New(t.Unix(), 9).Add(decimal.NewFromInt(int64(t.Nanosecond())))
		return c.number(value.OfWhole(nanos.Div(decimal.NewFromInt(int64(unit))))).from
	}
	return c.dialect.instant(c, t)
}

// typedInstant is [Column.instant] for a database that has types for times. It takes the
// name of its type without a zone, and the bound for a clock that is before the year 1.
//
// Where clocks change, the driver reads some later stored times as earlier instants, so
// the times of a column without a zone that are not before t can be more than one range.
func (c *Column) typedInstant(t time.Time, clockType string, earliest bound) bound {
	if c.isDate() {
		return c.at(t.Format(time.DateOnly))
	} else if c.Wall == nil {
		return c.at(t)
	}
	edges := []time.Time{wallClock(t, t, c.Wall)}
	start, end := t.In(c.Wall).ZoneBounds()
	for _, change := range []time.Time{start, end} {
		if !change.IsZero() && change.Sub(t).Abs() <= 2*day {
			before := change.Add(-time.Second)
			edges = append(edges, change.UTC(), wallClock(t, before, c.Wall), wallClock(t, change, c.Wall),
				wallClock(change, before, c.Wall), wallClock(change, change, c.Wall))
		}
	}
	slices.SortFunc(edges, time.Time.Compare)
	// turns are the clocks at which stored times change from being before t to after it, and back.
	var turns []string
	for _, w := range edges {
		if reached := !fromWall(w, c.Wall).Before(t); reached == (len(turns)%2 == 0) {
			turns = append(turns, w.Format(wallLayout))
		}
	}
	switch {
	case edges[0].Year() > 9999:
		return bound{}
	case edges[0].Year() < 1:
		return earliest
	}
	b, clock := c.at(turns[0]), cast(c.compared, clockType) // which no zone moves
	for gap := range slices.Chunk(turns[1:], 2) {
		const between = "%s < '%s' AND %s >= '%s' AND %[3]s < '%[2]s'" // whose first term is for an index
		b.strays = append(b.strays, fmt.Sprintf(between, c.compared, gap[1], clock, gap[0]))
	}
	return b
}

// wallClock returns, as a time in UTC, what t reads at the offset that a zone has at another time.
func wallClock(t, at time.Time, zone *time.Location) time.Time {
	_, offset := at.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// fromWall does what a driver does with a time that has no zone.
func fromWall(w time.Time, zone *time.Location) time.Time {
	return time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), w.Second(), w.Nanosecond(), zone)
}
