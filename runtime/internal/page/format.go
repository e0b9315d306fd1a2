package page

import (
	"fmt"
	"html/template"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Functions are those that every page's template has, in the console too.
var Functions = template.FuncMap{
	"ago": ago, "count": Count[int], "plural": Plural,
	"iso":  func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"date": func(t time.Time) string { return t.UTC().Format("2 January 2006") },
}

var english = message.NewPrinter(language.English)

// Count writes a number with commas.
func Count[N int | int64](n N) string { return english.Sprint(n) }

// Plural writes a number and a regular noun, as in "2 rows".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// ago says roughly how far a time is from now, either way.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	distance, phrase, near := time.Since(t), "%s ago", "just now"
	if distance < -5*time.Second { // and not a replica's clock that is a little ahead
		distance, phrase, near = -distance, "in %s", "in under a minute"
	}
	switch {
	case distance < time.Minute:
		return near
	case distance < time.Hour:
		return fmt.Sprintf(phrase, Count(int(distance/time.Minute))+" min")
	case distance < 2*day:
		return fmt.Sprintf(phrase, Plural(int(distance.Round(time.Hour)/time.Hour), "hour"))
	}
	return fmt.Sprintf(phrase, Plural(int(distance.Round(day)/day), "day"))
}
