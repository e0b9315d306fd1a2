package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Limits bound one call. A field that is zero takes its default.
type Limits struct {
	// Deadline bounds a call, in the database too. Default 10 s.
	Deadline time.Duration
	// ResultBytes bounds a result's JSON. Default 64 KiB.
	ResultBytes int
	// ScanBudget bounds the records that a call examines. Default 5,000. A call that
	// does not count refused records may examine as many of those again.
	ScanBudget int
	// FieldChars bounds the text of one field in a list. Default 2,000.
	FieldChars int
	// InValues bounds the values of an in or not_in filter. Default 100.
	InValues int
	// QueryChars bounds a search query. Default 500.
	QueryChars int
	// RequestBytes bounds a request's body, and so a call's arguments. Default 1 MiB.
	RequestBytes int
	// Nesting bounds the depth of a request's JSON. Default 32.
	Nesting int
}

// OrDefaults returns the limits with each zero field set to its default.
func (l Limits) OrDefaults() Limits {
	return Limits{
		Deadline:     cmp.Or(l.Deadline, 10*time.Second),
		ResultBytes:  cmp.Or(l.ResultBytes, 64<<10),
		ScanBudget:   cmp.Or(l.ScanBudget, 5000),
		FieldChars:   cmp.Or(l.FieldChars, 2000),
		InValues:     cmp.Or(l.InValues, 100),
		QueryChars:   cmp.Or(l.QueryChars, 500),
		RequestBytes: cmp.Or(l.RequestBytes, 1<<20),
		Nesting:      cmp.Or(l.Nesting, 32),
	}
}

// minResultBytes leaves room for a row beside a cursor and a note.
const minResultBytes = 4 << 10

func (l Limits) check() error {
	if l.Deadline < 0 || min(l.ScanBudget, l.FieldChars, l.InValues, l.QueryChars, l.RequestBytes, l.Nesting) < 0 {
		return errors.New("WithLimits: a limit is negative")
	}
	if l.ResultBytes < minResultBytes {
		return fmt.Errorf("WithLimits: ResultBytes is %d, and must be at least %d", l.ResultBytes, minResultBytes)
	}
	return nil
}
