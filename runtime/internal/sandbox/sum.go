package sandbox

import (
	"math"

	"github.com/ncruces/go-sqlite3"
)

// A sum is SQLite's, except that decimals add up as they do on paper. Payments of 0.1 and
// 0.2 then settle a bill of 0.3.
type sum struct {
	box *box
	// values counts those that are not null, and floats those that are no integers.
	values, floats int
	whole          int64
	// The floats add up to total + lost, and to size without their signs.
	total, lost, size float64
}

func (s *sum) Step(_ sqlite3.Context, args ...sqlite3.Value)    { s.add(args[0], 1) }
func (s *sum) Inverse(_ sqlite3.Context, args ...sqlite3.Value) { s.add(args[0], -1) }

func (s *sum) add(arg sqlite3.Value, sign int) {
	switch arg.NumericType() {
	case sqlite3.NULL:
		return
	case sqlite3.INTEGER:
		n, before := int64(sign)*arg.Int64(), s.whole
		if s.whole += n; s.whole < before != (n < 0) {
			s.box.refuse("integer overflow; use total() in place of sum(), or multiply by 1.0")
		}
	case sqlite3.FLOAT: // Knuth's exact sum of two
		x := float64(sign) * arg.Float()
		total := s.total + x
		taken := total - s.total
		s.lost += s.total - (total - taken) + (x - taken)
		s.total, s.size, s.floats = total, s.size+float64(sign)*math.Abs(x), s.floats+sign
	default:
		s.box.refuse("sum takes numbers; for text that begins with one, use CAST(x AS REAL)")
	}
	s.values += sign
}

func (s *sum) Value(ctx sqlite3.Context) {
	switch whole := float64(s.whole); {
	case s.floats > 0 && math.IsInf(s.total, 0):
		ctx.ResultFloat(s.total)
	case s.floats > 0:
		ctx.ResultFloat(nearDecimal(s.total+s.lost+whole, s.size+math.Abs(whole)))
	case s.values > 0:
		ctx.ResultInt64(s.whole)
	}
}

// nearDecimal returns the decimal of 15 digits from which x differs only by the rounding of
// floats of that size, or else x.
func nearDecimal(x, size float64) float64 {
	const rounding, mostExactPower = 4e-16, 22
	if places := 14 - math.Floor(math.Log10(size)); places >= 0 && places <= mostExactPower {
		power := math.Pow10(int(places))
		if near := math.Round(x*power) / power; math.Abs(near-x) <= size*rounding {
			return near
		}
	}
	return x
}
