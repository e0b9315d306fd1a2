package query

import (
	"math"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

func isFloat(v value.Value) bool { return v.Form() == value.Float || v.Form() == value.Float32 }

// asFloat takes a float32 for the number that it prints as.
func asFloat(v value.Value) float64 {
	switch v.Form() {
	case value.Float:
		return v.Float()
	case value.Float32:
		x, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return x
	}
	return exact(v).InexactFloat64()
}

func exact(v value.Value) decimal.Decimal {
	d, _ := v.Decimal()
	return d
}

// An accumulator works out one metric of one group in Go, to give the [table.Total] that SQL would.
type accumulator struct {
	count int64
	// A float field sums into float, and every other into exact.
	exact decimal.Decimal
	float float64
	// values has the least or the greatest value so far, or all of them for a percentile.
	values   []value.Value
	distinct map[string]bool
}

// add takes a value that is not null.
func (g *accumulator) add(fn offer.Function, f *resource.Field, v value.Value) (err error) {
	g.count++
	switch {
	case fn == offer.Distinct:
		if g.distinct == nil {
			g.distinct = map[string]bool{}
		}
		if f.As == resource.AsDate {
			v = value.OfTime(instant(f, v))
		}
		g.distinct[canonical(f, v).String()] = true
	case g.count == 1 && fn != offer.Sum && fn != offer.Avg, table.Percentiles[fn] > 0:
		g.values = append(g.values, v)
	case fn == offer.Min, fn == offer.Max:
		if order := compare(f, v, g.values[0]); order != 0 && order < 0 == (fn == offer.Min) {
			g.values[0] = v
		}
	case isFloat(v):
		g.float += v.Float()
	default:
		var d decimal.Decimal
		d, err = v.Decimal()
		g.exact = g.exact.Add(d)
	}
	return err
}

// canonical gives equal numbers one spelling.
func canonical(f *resource.Field, v value.Value) value.Value {
	if f.Kind == resource.Decimal && v.Form() != value.Null {
		return value.OfText(exact(v).String())
	}
	return v
}

func (g *accumulator) total(fn offer.Function, f *resource.Field) table.Total {
	t := table.Total{Count: g.count}
	switch {
	case fn == offer.Distinct:
		t.Count = int64(len(g.distinct))
	case g.values != nil:
		slices.SortFunc(g.values, func(a, b value.Value) int { return compare(f, a, b) })
		at := (len(g.values) - 1) * table.Percentiles[fn] / 100
		t.Value, t.Next = g.values[at], g.values[min(at+1, len(g.values)-1)]
	case f.Kind == resource.Float:
		t.Value = value.OfFloat(g.float)
	default:
		t.Value = value.OfNumber(g.exact.String())
	}
	return t
}

// figure returns a metric's value, as precisely as it prints. It is the same whether
// SQL or Go made the total.
func figure(fn offer.Function, c *dialect.Column, t table.Total) value.Value {
	switch {
	case fn == offer.Count, fn == offer.Distinct:
		return value.OfInt(t.Count)
	case t.Count == 0:
		return value.Value{}
	case fn == offer.Min, fn == offer.Max:
		return canonical(c.Field, t.Value)
	}
	// A percentile lies this many hundredths of the way from one value to the next.
	share := (t.Count - 1) * int64(table.Percentiles[fn]) % 100
	if c.Field.Kind == resource.Float {
		x := t.Value.Float()
		if fn == offer.Avg {
			x /= float64(t.Count)
		} else if share > 0 {
			x = (x*float64(100-share) + t.Next.Float()*float64(share)) / 100
		}
		rounded, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', table.Digits(c), 64), 64)
		if err == nil && !math.IsNaN(x) {
			x = rounded
		}
		return value.OfFloat(x)
	}
	d, places := exact(t.Value), int32(dialect.Places)
	if c.Field.Kind == resource.Duration {
		places = 0
	}
	if fn == offer.Avg {
		d = d.DivRound(decimal.NewFromInt(t.Count), places)
	} else if share > 0 {
		d = d.Add(exact(t.Next).Sub(d).Mul(decimal.New(share, -2))).Round(places)
	}
	return value.OfNumber(d.String())
}

// counted describes the figure of count and distinct.
var counted = &resource.Field{Kind: resource.Int}

// printed gives an exact figure of f the form of f's own values.
func printed(f *resource.Field, v value.Value) value.Value {
	switch {
	case v.Form() != value.Number:
	case f.Kind == resource.Decimal:
		return value.OfText(v.Text())
	case f.Kind == resource.Duration:
		if whole := value.OfWhole(exact(v)); whole.Form() == value.Int {
			return whole
		}
		return value.OfText(exact(v).Shift(-9).String() + "s") // past 292 years
	}
	return v
}
