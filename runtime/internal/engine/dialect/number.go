package dialect

import (
	"math"
	"math/big"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// number returns the operand for an integer or a decimal. It is an empty range if
// the number falls between two values of the column's type.
func (c *Column) number(v value.Value) operand {
	if v.Form() == value.Int && (c.as == integers || c.untyped) {
		return operand{from: c.at(v.Int())}
	}
	d, _ := v.Decimal()
	if c.as == floats && !c.untyped {
		return c.float(d.InexactFloat64())[0]
	}
	next, equal := c.ceiling(d)
	return operand{from: next, until: next, ranged: !equal}
}

// ceiling returns the first value of the column's type that is not below d, and
// whether that is d.
func (c *Column) ceiling(d decimal.Decimal) (_ bound, equal bool) {
	if c.as == decimals || c.untyped {
		return c.dialect.ceiling(c, d)
	}
	whole := value.OfWhole(d.Ceil())
	if whole.Form() == value.Int {
		return c.at(whole.Int()), d.IsInteger()
	}
	return bound{place: c.dialect.convert(Var, resource.Decimal), value: whole.String()}, d.IsInteger()
}

// numeral returns the operands for a number that a string field reads as text.
func (c *Column) numeral(text string) []operand {
	x, notFloat := strconv.ParseFloat(text, 64)
	if notFloat == nil && (c.as == floats || c.as == decimals && !finite(x)) {
		return c.float(x)
	}
	d, ok := jsonx.Number(jsonx.AppendString(nil, text))
	if !ok || c.as == integers && d.String() != text {
		return nil
	}
	return []operand{c.number(value.OfText(d.String()))}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// pastFloat32 is the number that would follow the largest float32.
const pastFloat32 = 0x1p128

// float returns the operand for the stored numbers that the field rounds to x.
func (c *Column) float(x float64) []operand {
	switch {
	case !finite(x):
		return c.dialect.notFinite(c, x)
	case c.Significant > 0:
		margin := math.Pow(10, math.Floor(math.Log10(math.Abs(x)))+1-float64(c.Significant)) / 2
		from, until := max(x-margin, -math.MaxFloat64), math.Nextafter(x+margin, math.MaxFloat64)
		return []operand{{from: c.at(from), until: c.at(until), ranged: true}}
	case c.Float32 && math.Abs(x) < (math.MaxFloat32+pastFloat32)/2:
		narrow := float32(min(max(x, -math.MaxFloat32), math.MaxFloat32))
		next := func(sign int) float64 {
			return min(max(float64(math.Nextafter32(narrow, float32(math.Inf(sign)))), -pastFloat32), pastFloat32)
		}
		return c.between(next(-1), float64(narrow), next(1), math.Float32bits(narrow)%2 == 0)
	case c.as == floats, c.untyped:
		return c.oneOf(x)
	}
	return c.between(math.Nextafter(x, -math.MaxFloat64), x, math.Nextafter(x, math.MaxFloat64), math.Float64bits(x)%2 == 0)
}

// between returns the range of numbers that are nearer to x than to its neighbours.
// One that is halfway rounds to the even float.
func (c *Column) between(below, x, above float64, even bool) []operand {
	halfway := func(neighbour float64) bound {
		if c.as == floats || c.untyped {
			return c.at((x + neighbour) / 2)
		}
		tie := 0x1p-60
		if !even {
			tie = -tie
		}
		share := new(big.Float).SetPrec(256).Add(big.NewFloat(0.5), big.NewFloat(tie))
		share.Add(share.Mul(share, big.NewFloat(neighbour-x)), big.NewFloat(x))
		b, _ := c.ceiling(decimal.RequireFromString(share.Text('e', 45)))
		return b
	}
	return []operand{{from: halfway(below), until: halfway(above), ranged: true}}
}
