package sandbox

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A clock has SQLite's own time functions, on a connection where they are not replaced.
// Ours mend their arguments, and make an error of the NULL that they give for a mistake.
type clock struct {
	conn       *sqlite3.Conn
	statements map[signature]*sqlite3.Stmt
	zones      map[string]*time.Location
}

type signature struct {
	name      string
	arguments int
}

const (
	clockBytes      = 2 << 20
	longestTimeText = 200
	mostModifiers   = 12
	mostZones       = 50
	milliseconds    = "2006-01-02 15:04:05.000"
)

func (b *box) timeFunction(name string) function {
	return func(ctx sqlite3.Context, args []sqlite3.Value) {
		values := make([]sqltable.Value, len(args), len(args)+1)
		for i, arg := range args {
			v, ok := valueOf(arg)
			if !ok || len(v.Text) > longestTimeText || i > mostModifiers {
				b.refuse("%s takes a time, and at most %d short modifiers", name, mostModifiers)
				return
			}
			values[i] = v
		}
		give(ctx, b.callTime(name, values))
	}
}

func (b *box) callTime(name string, args []sqltable.Value) sqltable.Value {
	at := 0 // where the time is among the arguments
	if name == "strftime" {
		at = 1
	}
	if len(args) == at {
		args = append(args, sqltable.OfText("now"))
	}
	for i := at; i < len(args); i++ {
		if strings.EqualFold(args[i].Text, "now") {
			args[i] = sqltable.OfText(b.Now.UTC().Format(milliseconds))
		}
	}
	switch {
	case len(args) < at, name == "timediff" && len(args) != 2:
		b.refuse("wrong number of arguments to function %s()", name)
	case name == "timediff":
	case misread(args[at], args[at+1:]):
		b.fail(badTime(name, args))
	default:
		args = append(args[:at], b.mend(args[at], args[at+1:])...)
	}
	return b.original(name, args...)
}

func isDate(text string) bool { return len(text) == len(time.DateOnly) && plainTime([]byte(text)) }

// misread reports whether SQLite would take what is no time for one: 30 February for a day
// in March, and a number such as 2026 for that many days after 4714 BC.
func misread(moment sqltable.Value, modifiers []sqltable.Value) bool {
	const day, yearOne = len(time.DateOnly), 1721425.5
	if len(modifiers) > 0 && howToRead.MatchString(modifiers[0].Text) {
		return false
	}
	switch text := moment.Text; {
	case moment.Kind != sqltable.String:
		return moment.Float() < yearOne
	case len(text) >= day && isDate(text[:day]):
		_, ok := parseTime(text[:day])
		return !ok
	default:
		days, err := strconv.ParseFloat(text, 64)
		return err == nil && days < yearOne
	}
}

var (
	howToRead = regexp.MustCompile(`(?i)^(unixepoch|julianday|auto|floor|ceiling)$`)
	weeks     = regexp.MustCompile(`^([-+]?\d{1,6}) weeks?$`)
	months    = regexp.MustCompile(`^[-+]?[\d.]+ (months?|years?)$|^[-+]\d{4}-`)
	// A second floor would take the same days off again.
	rounding = regexp.MustCompile(`(?i)^(floor|ceiling)$`)
)

// mend returns a time and its modifiers as SQLite's own functions take them. It adds weeks,
// quarters and named zones, and keeps a step of months within the month that it leads to.
func (b *box) mend(moment sqltable.Value, modifiers []sqltable.Value) []sqltable.Value {
	args, zone := []sqltable.Value{moment}, time.UTC
	add := func(modifiers ...string) {
		for _, m := range modifiers {
			args = append(args, sqltable.OfText(m))
		}
	}
	for i := range modifiers {
		switch m := strings.ToLower(modifiers[i].Text); {
		case strings.HasSuffix(m, "day"), strings.HasSuffix(m, "days"), m == "start of month":
			add(m)
		case m == "start of week":
			add("start of day", "-6 days", "weekday 1")
		case m == "start of quarter":
			args = b.change(args, func(t time.Time) time.Time {
				return time.Date(t.Year(), t.Month()-(t.Month()-1)%3, 1, 0, 0, 0, 0, time.UTC)
			})
		case m == "localtime":
			b.refuse("name the zone in place of 'localtime', as in datetime(t, 'Europe/Paris')")
		case i == 0 && strings.Contains(m, "/") && isDate(moment.Text):
			zone = b.zone(modifiers[i].Text) // a date is the same in every zone
		case m == "utc", strings.Contains(m, "/"):
			from, to := zone, b.zone(modifiers[i].Text)
			args = b.change(args, func(t time.Time) time.Time {
				return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), from).In(to)
			})
			zone = to
		case weeks.MatchString(m):
			n, _ := strconv.Atoi(weeks.FindStringSubmatch(m)[1])
			add(strconv.Itoa(7*n) + " days")
		case months.MatchString(m) && (i+1 == len(modifiers) || !rounding.MatchString(modifiers[i+1].Text)):
			add(m, "floor")
		default:
			args = append(args, modifiers[i])
		}
	}
	return args
}

var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z]+(/[A-Z][\w+-]*){1,2}$`)

func (b *box) zone(name string) *time.Location {
	zones := b.clock.zones
	if zones[name] == nil && zoneName.MatchString(name) {
		if len(zones) == mostZones {
			clear(zones)
		}
		zones[name], _ = time.LoadLocation(name)
	}
	if zones[name] == nil && !strings.EqualFold(name, "utc") {
		b.refuse("'%s' is not an IANA time zone, such as 'Europe/Paris'", name)
	}
	return cmp.Or(zones[name], time.UTC)
}

// change works out a time with its modifiers, and returns what a function makes of it.
func (b *box) change(args []sqltable.Value, f func(time.Time) time.Time) []sqltable.Value {
	t, ok := parseTime(args[0].Text)
	if !ok || len(args) > 1 {
		text := b.original("datetime", append(args, sqltable.OfText("subsec"))...).Text
		if t, ok = parseTime(text); !ok {
			b.refuse("%s is before the year 0", text)
		}
	}
	return []sqltable.Value{sqltable.OfText(f(t).Format(milliseconds))}
}

// original calls one of SQLite's own functions, unless the query has ended.
func (b *box) original(name string, args ...sqltable.Value) (v sqltable.Value) {
	if b.ended() {
		return v
	}
	stmt, err := b.statement(signature{name, len(args)})
	for i := 0; i < len(args) && err == nil; i++ {
		switch args[i].Kind {
		case sqltable.Int:
			err = stmt.BindInt64(i+1, args[i].Int)
		case sqltable.Float:
			err = stmt.BindFloat(i+1, args[i].Float())
		default:
			err = stmt.BindText(i+1, args[i].Text)
		}
	}
	if err == nil {
		if stmt.Step() {
			v, _ = valueOf(stmt.ColumnValue(0))
		}
		err = stmt.Reset()
	}
	if b.fail(b.explain(err)); v.Kind == sqltable.Null {
		b.fail(badTime(name, args))
	}
	return v
}

func (b *box) statement(s signature) (stmt *sqlite3.Stmt, err error) {
	c := &b.clock
	if stmt = c.statements[s]; stmt != nil {
		return stmt, nil
	}
	if c.conn == nil {
		if c.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(b.ctx, clockBytes), ":memory:"); err != nil {
			return nil, err
		}
		c.statements = map[signature]*sqlite3.Stmt{}
	}
	stmt, _, err = c.conn.Prepare("SELECT " + s.name + "(?" + strings.Repeat(", ?", s.arguments-1) + ")")
	c.statements[s] = stmt
	return stmt, err
}

func badTime(name string, args []sqltable.Value) error {
	texts := make([]string, len(args))
	for i, v := range args {
		if texts[i] = "'" + v.Text + "'"; v.Kind != sqltable.String {
			texts[i] = strconv.FormatFloat(v.Float(), 'f', -1, 64)
		}
	}
	return refusal("%s(%s) has no value. A time is like '2026-12-01 09:30:00' or 'now', or is seconds "+
		"followed by 'unixepoch'. Modifiers are like '-7 days' (or seconds, minutes, hours, weeks, months, years), "+
		"'start of month' (or day, week, quarter, year), 'weekday 1' and 'Europe/Paris'. "+
		"A format has %%Y %%m %%d %%H %%M %%S %%w %%j %%G %%V %%s", name, strings.Join(texts, ", "))
}
