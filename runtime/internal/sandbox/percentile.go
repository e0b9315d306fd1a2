package sandbox

import (
	"errors"
	"math"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// addAggregates replaces sum, and the library's percentiles, whose values are held outside any limit.
func (b *box) addAggregates() error {
	const flags = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	add := func(name string, arguments int, whole float64) error {
		return b.conn.CreateWindowFunction(name, arguments, flags,
			func() sqlite3.AggregateFunction { return &percentile{box: b, name: name, whole: whole, share: 0.5} })
	}
	return errors.Join(add("median", 1, 1), add("percentile", 2, 100), add("percentile_cont", 2, 1),
		b.conn.CreateWindowFunction("sum", 1, flags, func() sqlite3.AggregateFunction { return &sum{box: b} }))
}

// A percentile interpolates between the two nearest values of a group or a window.
type percentile struct {
	box  *box
	name string
	// whole is what the second argument is for the greatest value.
	whole, share float64
	values       []float64
	// sorted is set once a result has been asked for. A window then goes on in order.
	sorted bool
}

const floatBytes = 16 // with room for the slice to grow

func (p *percentile) Step(ctx sqlite3.Context, args ...sqlite3.Value) {
	if len(args) == 2 {
		if p.share = args[1].Float() / p.whole; args[1].NumericType() > sqlite3.FLOAT || p.share < 0 || p.share > 1 {
			p.box.refuse("the second argument of %s is a number from 0 to %v", p.name, p.whole)
		}
	}
	switch args[0].NumericType() {
	case sqlite3.NULL:
	case sqlite3.INTEGER, sqlite3.FLOAT:
		x, at := args[0].Float(), len(p.values)
		if p.sorted {
			at, _ = slices.BinarySearch(p.values, x)
		}
		p.values = slices.Insert(p.values, at, x)
		p.box.hold(floatBytes)
	default:
		p.box.refuse("%s takes numbers; for times use unixepoch() or julianday()", p.name)
	}
	ctx.ResultError(p.box.ctx.Err())
}

func (p *percentile) Inverse(_ sqlite3.Context, args ...sqlite3.Value) {
	if args[0].NumericType() == sqlite3.NULL {
		return
	}
	p.sort()
	if at, found := slices.BinarySearch(p.values, args[0].Float()); found {
		p.values = slices.Delete(p.values, at, at+1)
		p.box.hold(-floatBytes)
	}
}

func (p *percentile) sort() {
	if !p.sorted {
		slices.Sort(p.values)
		p.sorted = true
	}
}

func (p *percentile) Value(ctx sqlite3.Context) {
	if len(p.values) == 0 || p.box.ended() {
		return
	}
	p.sort()
	at, fraction := math.Modf(p.share * float64(len(p.values)-1))
	x := p.values[int(at)]
	if fraction > 0 {
		x += fraction * (p.values[int(at)+1] - x)
	}
	ctx.ResultFloat(x)
}

func (p *percentile) Close() error {
	p.box.hold(-floatBytes * len(p.values))
	p.values = nil
	return nil
}
