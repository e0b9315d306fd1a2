package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/agentkit/agentkit/dev/bench/servers"
)

// A target is the least ratio of one server's req/s to another's.
type target struct {
	server, against, kind string
	least                 float64
}

var targets = []target{
	{servers.Check, toolbox, caseGet, 1.3},
	{servers.AllowAll, toolbox, caseList, 1.35},
	{servers.Check, toolbox, caseList, 1.1},
	{servers.Check, servers.Baseline, caseGet, 3},
	{servers.AllowAll, servers.Baseline, caseList, 3},
	{servers.Check, servers.Baseline, caseList, 3},
	{servers.Stored, servers.Check, caseGet, 0.85},
	{servers.Stored, servers.Check, caseList, 0.85},
}

const mostMegabytes = 50

func (o options) report(out io.Writer) {
	fmt.Fprintf(out, "%d rows, %d subjects, %d connections, a pool of %d, %d CPUs, %s. Medians (lowest–highest) of %d rounds of %s.\n",
		o.rows, servers.Subjects, connections, servers.Pool, runtime.NumCPU(), runtime.Version(), o.rounds, o.duration)
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	for _, kind := range o.cases {
		fmt.Fprintf(w, "\n%s\treq/s\tp99, ms\tCPU, µs a call\tpeak RSS, MB\tgenerator, µs a call\n", kind)
		for _, c := range o.field {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.1f\t%.0f\n", c.name, c.figure(kind, perSecond).format(0, ""), c.figure(kind, p99).format(1, ""),
				c.figure(kind, cpu).format(0, ""), c.peakRSS, c.figure(kind, ownCPU).median)
		}
		for _, against := range []string{toolbox, servers.Baseline} {
			o.field.reportRatios(w, kind, o.field.find(against))
		}
	}
	o.reportTargets(w)
}

func (f field) reportRatios(w io.Writer, kind string, against *contender) {
	if against == nil {
		return
	}
	fmt.Fprintf(w, "\n%s ÷ %s\treq/s\tp99\tCPU\tpeak RSS\n", kind, against.name)
	for _, c := range f {
		if c != against {
			ratio := func(m metric) string { return c.ratio(against, kind, m).format(2, "×") }
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.2f×\n", c.name, ratio(perSecond), ratio(p99), ratio(cpu), c.peakRSS/against.peakRSS)
		}
	}
}

func (o options) reportTargets(w io.Writer) {
	fmt.Fprint(w, "\ntarget\tmeasured\tbound\n")
	for _, t := range targets {
		c, against := o.field.find(t.server), o.field.find(t.against)
		if c == nil || against == nil || !slices.Contains(o.cases, t.kind) {
			continue
		}
		ratio := c.ratio(against, t.kind, perSecond)
		fmt.Fprintf(w, "%s: %s ÷ %s\t%s\t≥ %g× %s\n", t.kind, t.server, t.against, ratio.format(2, "×"), t.least, verdict(ratio.median >= t.least))
	}
	for _, c := range o.field {
		if c.agentkit {
			fmt.Fprintf(w, "peak RSS: %s\t%.1f MB\t< %d MB %s\n", c.name, c.peakRSS, mostMegabytes, verdict(c.peakRSS < mostMegabytes))
		}
	}
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
