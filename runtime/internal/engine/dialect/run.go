package dialect

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Run is a stretch of an [Order] that an index can serve. No index keeps a NULL where
// the order wants it, so a list is read run by run, as its first key divides it.
type Run int

// The runs, in ascending order. Only a key that prints a NULL as zero has the first two.
const (
	Negatives Run = iota - 2
	// Zeros has the NULLs that print as zero.
	Zeros
	Values
	// Nulls has what prints as null. It is last in either direction.
	Nulls
)

// A ranking sorts a NULL where it prints, for a field that prints it as its zero value.
type ranking struct {
	// rank is a column that holds each record's run. It is sorted by before the field's own.
	rank, field *Column
	// conditions picks the records of each run, beside what the field's column does.
	conditions            map[Run]string
	ascending, descending []Run
}

// withRankings prepares the column for [Order.AsPrinted].
func (c *Column) withRankings(zeroed bool) *Column {
	if !zeroed || c.Field.Name == "" || !offer.Plain(c.Field) {
		return c
	}
	c.alone = c.ranking(c.plain().Order + " IS NULL")
	c.followed = c.alone
	var zero SQL
	if c.sentinels == nil && c.Filter(context.Background(), &zero, offer.Eq, []value.Value{c.zero}) == nil {
		zeros := newSentinels(c, &zero).column(c.Field)
		c.followed = zeros.ranking(zeros.unplaced())
	}
	return c
}

func (c *Column) ranking(zero string) *ranking {
	r := &ranking{field: c, conditions: map[Run]string{}}
	r.ascending, r.descending = []Run{Zeros, Values}, []Run{Values, Zeros}
	expr := fmt.Sprintf("CASE WHEN %s THEN %d", zero, Zeros)
	if plain := c.plain(); c.counts() && (c.as.numeric() || c.untyped) {
		r.conditions[Negatives], r.conditions[Values] = plain.compared+" < 0", plain.compared+" >= 0"
		r.ascending, r.descending = []Run{Negatives, Zeros, Values}, []Run{Values, Zeros, Negatives}
		expr += fmt.Sprintf(" WHEN %s THEN %d", r.conditions[Negatives], Negatives)
	}
	expr += fmt.Sprintf(" ELSE %d END", Values)
	if c.Field.Nullable { // by its null=
		r.conditions[Zeros], r.conditions[Nulls] = c.sentinels.absent, c.sentinels.present
		r.ascending, r.descending = append(r.ascending, Nulls), append(r.descending, Nulls)
		expr = c.sentinels.hide(expr)
	}
	r.rank = c.dialect.whole(expr, c.Connection)
	r.rank.MayBeNull, r.rank.ranks = c.Field.Nullable, r
	return r
}

// AsPrinted returns the order in which its first n keys sort a NULL where it prints.
//
// Before another of those keys, NULLs tie with stored zeros, so that it orders them all.
// Otherwise they stand next to them, which lets an index serve any number of zeros.
func (o Order) AsPrinted(n int, identity []*Column) Order {
	for i := n - 1; i >= 0; i-- {
		k, r := o[i], o[i].alone
		if i < n-1 && !slices.Contains(identity, k.Column) {
			r = k.followed
		}
		if r != nil {
			o = slices.Replace(o, i, i+1, Key{r.rank, k.Descending}, Key{r.field, k.Descending})
		}
	}
	return o
}

var plainRuns = []Run{Values, Nulls}

// Runs returns the runs of the order, in turn.
func (o Order) Runs() []Run {
	switch r := o[0].ranks; {
	case r != nil && o[0].Descending:
		return r.descending
	case r != nil:
		return r.ascending
	case o[0].MayBeNull:
		return plainRuns
	}
	return plainRuns[:1]
}

// RunAt returns the run in which a position lies.
func (o Order) RunAt(position []driver.Value) Run {
	if position[0] == nil {
		return Nulls
	} else if o[0].ranks == nil {
		return Values
	}
	run, _ := strconv.Atoi(text(position[0]))
	return Run(run)
}

func (run Run) tied() bool { return run == Zeros || run == Nulls }

// unranked drops the first key's rank, which is the same throughout a run.
func (o Order) unranked() Order {
	if o[0].ranks != nil {
		return o[1:]
	}
	return o
}

// indexed returns the order of a run in which the first key has a value. A field
// with null= is then its plain column, which an index may serve.
func (o Order) indexed() Order {
	if o[0].sentinels == nil {
		return o
	}
	return append(Order{{o[0].plain(), o[0].Descending}}, o[1:]...)
}

// Present returns a column that holds no NULL within a run though it may elsewhere, or nil.
func (o Order) Present(run Run) *Column {
	if c := o.unranked()[0].plain(); c.MayBeNull && !run.tied() {
		return c
	}
	return nil
}

// Within returns the ORDER BY list for one run.
func (o Order) Within(run Run) string {
	switch o = o.unranked(); {
	case !run.tied():
		return o.indexed().by(1)
	// A database that seeks rows needs the constant key, to see that an index serves the rest.
	case len(o) == 1, o[0].dialect.Traits().seeksRows && o[0].sentinels == nil:
		return o.by(1)
	}
	return o[1:].by(0)
}

// Rest adds the terms for what is left of a run after a position, which is nil
// at the run's start.
func (o Order) Rest(s *SQL, run Run, position []driver.Value) {
	switch {
	case o[0].ranks != nil:
		if condition := o[0].ranks.conditions[run]; condition != "" {
			s.And().Write(condition)
		}
		if position != nil {
			position = position[1:]
		}
		o[1:].Rest(s, run, position)
	case run.tied():
		s.And().Write(o[0].unplaced())
		if position != nil {
			o[1:].after(s.And(), position[1:], true)
		}
	case o[0].sentinels != nil:
		o.indexed().Rest(s.And().Write(o[0].sentinels.absent), run, position)
	case position != nil:
		o.after(s.And(), position, false)
	case o[0].MayBeNull:
		s.And().Write(o[0].Order, " IS NOT NULL")
	}
}

// unplaced returns the condition for the records that have no place in the column's order.
func (c *Column) unplaced() string {
	if c.sentinels != nil {
		return "(" + c.sentinels.present + " OR " + c.plain().Order + " IS NULL)"
	}
	return c.Order + " IS NULL"
}
