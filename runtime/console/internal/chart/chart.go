// Package chart places bars and lines in a box of 1,000 by 100 units, which a
// page stretches to fit.
package chart

import (
	"fmt"
	"math"
	"strings"
)

const width, height = 1000.0, 100.0

// A Series is one value for each step. Class is its colour.
type Series struct {
	Class  string
	Values []float64
}

// A Plot is the shapes of one chart.
type Plot struct {
	// Top is the value at the top edge. It and its half are round numbers.
	Top   float64
	Paths []Path
}

// A Path is the SVG path data of one series.
type Path struct{ Class, Data string }

// Column returns the left edge and the width of step i of n.
func Column(i, n int) (x, w float64) {
	return math.Round(100*width*float64(i)/float64(n)) / 100, math.Round(100*width/float64(n)) / 100
}

// Bars stacks series of counts, the first at the bottom.
func Bars(series ...Series) Plot {
	n := len(series[0].Values)
	sums, most := make([]float64, n), 2.0
	for _, s := range series {
		for i, value := range s.Values {
			sums[i] += value
			most = max(most, sums[i])
		}
	}
	plot, bases := Plot{Top: 2 * math.Ceil(roundUp(most/2))}, make([]float64, n)
	for _, s := range series {
		var data strings.Builder
		for i, value := range s.Values {
			if x, w := Column(i, n); value > 0 {
				h := height * value / plot.Top
				bases[i] += h
				fmt.Fprintf(&data, "M%.1f %.2fh%.1fv%.2fh%.1fz", x+0.12*w, height-bases[i], 0.76*w, h, -0.76*w)
			}
		}
		plot.Paths = append(plot.Paths, Path{"stacked " + s.Class, data.String()})
	}
	return plot
}

// Lines draws each series as a line, with a gap wherever a value is NaN.
func Lines(series ...Series) Plot {
	most := 0.0
	for _, s := range series {
		for _, value := range s.Values {
			if value > most {
				most = value
			}
		}
	}
	plot := Plot{Top: 2 * roundUp(most/2)}
	for _, s := range series {
		var data strings.Builder
		for i, value := range s.Values {
			if math.IsNaN(value) {
				continue
			}
			x, w := Column(i, len(s.Values))
			format := "L%.1f %.2f"
			if i == 0 || math.IsNaN(s.Values[i-1]) {
				format = "M%.1f %.2fh0" // a lone point shows as a dot
			}
			fmt.Fprintf(&data, format, x+w/2, height-height*value/plot.Top)
		}
		plot.Paths = append(plot.Paths, Path{"line " + s.Class, data.String()})
	}
	return plot
}

// roundUp returns the least round number that is not below value.
func roundUp(value float64) float64 {
	if value <= 0 {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, multiple := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
		if multiple*unit >= value {
			return multiple * unit
		}
	}
	return 10 * unit
}
