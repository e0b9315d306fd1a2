package sandbox

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A column holds one value of each of a table's loaded rows, as it was loaded. A time or a
// labelled number becomes text only when SQLite reads it.
type column struct {
	*sqltable.Column
	table *table
	index int
	// used says that the query reads the column, and last is the row in which it last did.
	used bool
	last int32
	// collation is the name of the one that the column is declared with.
	collation string
	numbers   map[string]int64
	labels    map[int64]string

	kinds []sqltable.Kind
	ints  []int64
	texts []string
}

// What a value costs beside its text, with room for its slice to grow.
const numberBytes, textBytes = 12, 28

func (c *column) at(row int32) sqltable.Value {
	if c.Type == sqltable.Text {
		return sqltable.Value{Kind: c.kinds[row], Text: c.texts[row]}
	}
	return sqltable.Value{Kind: c.kinds[row], Int: c.ints[row]}
}

// add returns the bytes that the value takes.
func (c *column) add(v sqltable.Value) int {
	c.kinds = append(c.kinds, v.Kind)
	if c.Type == sqltable.Text {
		c.texts = append(c.texts, v.Text)
		return textBytes + len(v.Text)
	}
	c.ints = append(c.ints, v.Int)
	return numberBytes
}

func (c *column) timed() bool { return c.Type == sqltable.Time || c.Type == sqltable.Date }

// numeric reports whether SQL sees numbers in the column, and not text.
func (c *column) numeric() bool {
	return c.Type == sqltable.Integer || c.Type == sqltable.Real || c.Type == sqltable.Boolean
}

func (c *column) readable() error {
	if !c.Withheld {
		return nil
	}
	return refusal("%s.%s is restricted, and not revealed to this caller; leave it out", c.table.Name, c.Name)
}

// shown returns what SQL sees of a loaded value.
func (c *column) shown(v sqltable.Value) sqltable.Value {
	switch {
	case v.Kind == sqltable.Null:
	case c.Type == sqltable.Time:
		return sqltable.OfText(time.Unix(v.Int, 0).UTC().Format(time.DateTime))
	case c.Type == sqltable.Date:
		return sqltable.OfText(time.Unix(v.Int, 0).UTC().Format(time.DateOnly))
	case c.Type == sqltable.Labelled:
		if label, ok := c.labels[v.Int]; ok {
			return sqltable.OfText(label)
		}
		return sqltable.OfText(strconv.FormatInt(v.Int, 10))
	}
	return v
}

// loaded returns the value that stands among the loaded ones where text does among the
// shown ones, under the column's collation. It returns false if there is none.
func (c *column) loaded(text string) (sqltable.Value, bool) {
	switch {
	case c.timed():
		t, ok := parseTime(text)
		if t.Nanosecond() > 0 {
			return sqltable.OfFloat(float64(t.Unix()) + 0.5), ok
		}
		return sqltable.OfInt(t.Unix()), ok
	case c.Type == sqltable.Labelled:
		n, ok := c.number(text)
		return sqltable.OfInt(n), ok
	}
	return sqltable.OfText(text), true
}

// number returns the number that is shown as text.
func (c *column) number(text string) (int64, bool) {
	if n, ok := c.numbers[text]; ok {
		return n, true
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// Collations make comparisons right that would otherwise go by bytes.
const (
	binaryCollation = "binary"
	// timeCollation compares any spellings of times as the instants that they name.
	timeCollation = "instant"
	// enumCollation and a number name that of an enum.
	enumCollation = "enum"
)

func (b *box) addCollations() error {
	b.collations = map[string]func(string) sqltable.Value{
		binaryCollation: sqltable.OfText,
		timeCollation:   timeKey,
		// This is coarser than SQLite's, and so serves for equality alone.
		"nocase": func(text string) sqltable.Value { return sqltable.OfText(strings.ToLower(text)) },
	}
	return b.addCollation(timeCollation, func(x, y []byte) int {
		if len(x) == len(y) && plainTime(x) && plainTime(y) {
			return bytes.Compare(x, y)
		}
		b.fail(cmp.Or(b.checkTime(string(x)), b.checkTime(string(y))))
		return sqltable.Compare(timeKey(string(x)), timeKey(string(y)))
	})
}

// addCollation makes one that ends with the query. A sort is a single instruction, which
// only a panic interrupts; see survive.
func (b *box) addCollation(name string, compare func(x, y []byte) int) error {
	return b.conn.CreateCollation(name, func(x, y []byte) int {
		if err := b.ctx.Err(); err != nil {
			panic(err)
		}
		return compare(x, y)
	})
}

// plainTime reports whether text has the shape in which a date or a time is shown.
func plainTime(text []byte) bool {
	const day = len(time.DateOnly)
	return (len(text) == day || len(text) == len(time.DateTime) && text[day] == ' ' && text[day+6] == ':') &&
		text[len("2006")] == '-' && text[len("2006-01")] == '-'
}

// startOfTime matches what sorts rightly among times as text: a year, a month, an hour.
var startOfTime = regexp.MustCompile(`^(\d{4}(-\d\d(-\d\d( \d\d(:\d\d:\d\d)?)?)?)?)?$`)

// checkTime refuses a literal that a time is compared with and that is none, such as 'now'.
func (b *box) checkTime(text string) error {
	if !b.literals[text] || startOfTime.MatchString(text) {
		return nil
	} else if _, ok := parseTime(text); ok {
		return nil
	}
	return refusal("a time is compared with '%s', which is not one; write it like '2026-12-01', "+
		"'2026-12-01 09:30:00' or datetime('now'). To compare it with other text, use t || ''", text)
}

// timeKey returns a time in the one spelling that sorts, and any other text as it is.
func timeKey(text string) sqltable.Value {
	if t, ok := parseTime(text); ok {
		text = t.Format("2006-01-02 15:04:05.999999999")
	}
	return sqltable.OfText(text)
}

var timeLayouts = []string{
	time.DateTime, time.DateOnly, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", "2006-01-02 15:04Z07:00",
	"2006-01-02 15:04:05Z07",
}

func parseTime(text string) (time.Time, bool) {
	const day = len(time.DateOnly)
	if len(text) < day || len(text) > 40 || len(text) > day+3 && text[day+3] != ':' {
		return time.Time{}, false
	}
	if len(text) > day && text[day] == 'T' {
		text = text[:day] + " " + text[day+1:]
	}
	layouts := timeLayouts
	if len(text) == day {
		layouts = layouts[1:2]
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), t.UTC().Year() >= 0 && t.UTC().Year() <= 9999
		}
	}
	return time.Time{}, false
}

// collate gives the column its collation. That of an enum orders labelled numbers by
// number, and notices a literal that is none of the values.
func (c *column) collate() error {
	b := c.table.box
	if c.collation = binaryCollation; c.timed() {
		c.collation = timeCollation
	}
	if c.Labels == nil {
		return nil
	}
	c.collation = enumCollation + strconv.Itoa(len(b.collations))
	c.numbers, c.labels = map[string]int64{}, map[int64]string{}
	for _, l := range c.Labels {
		c.numbers[l.Text], c.labels[l.Number] = l.Number, l.Text
	}
	b.collations[c.collation] = c.labelKey
	return b.addCollation(c.collation, func(x, y []byte) int {
		m, isLabel := c.numbers[string(x)]
		n, alsoLabel := c.numbers[string(y)]
		switch {
		case !isLabel || !alsoLabel:
			b.fail(cmp.Or(c.checkLabel(string(x)), c.checkLabel(string(y))))
			return sqltable.Compare(c.labelKey(string(x)), c.labelKey(string(y)))
		case c.Type == sqltable.Labelled:
			return cmp.Compare(m, n)
		}
		return bytes.Compare(x, y)
	})
}

// labelKey puts labelled numbers in their order, and any other text after them.
func (c *column) labelKey(text string) sqltable.Value {
	if n, ok := c.number(text); ok && c.Type == sqltable.Labelled {
		return sqltable.OfInt(n)
	}
	return sqltable.OfText(text)
}

// checkLiteral refuses text that the column cannot sensibly be compared with.
func (c *column) checkLiteral(text string) error {
	if c.timed() {
		return c.table.box.checkTime(text)
	}
	if c.Padded && strings.HasSuffix(text, " ") && c.table.box.literals[text] {
		return refusal("%s.%s has no spaces at its end in SQL; leave them out", c.table.Name, c.Name)
	}
	return c.checkLabel(text)
}

// checkLabel refuses a literal that the column is compared with and that is none of its
// values, since it would silently match nothing.
func (c *column) checkLabel(text string) error {
	if _, known := c.number(text); c.Labels == nil || known || text == "" || !c.table.box.literals[text] {
		return nil
	}
	return refusal("%s.%s has no value '%s'; its values are %s. To compare it with other text, use %s || ''",
		c.table.Name, c.Name, text, c.ListLabels(), sqltable.Quote(c.Name))
}
