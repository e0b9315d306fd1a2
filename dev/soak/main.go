// Command soak runs two replicas under load and faults, and checks each claim made
// of them. It then sends input past every limit, measures what ten times the
// rows, tools and callers cost, and has some tenants take all the connections and
// memory that they can.
//
// It starts its own PostgreSQL (14 or later) and Redis on loopback, so it needs their
// programs, and Linux. The exit status is 0 if every check held, 1 if one failed, and
// 2 if it could not run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/agentkit/agentkit/dev/bench/rig"
	"github.com/agentkit/agentkit/dev/soak/replica"
)

// overtime is the most that a run may take beyond its load.
const overtime = 12 * time.Minute

// A part is a set of checks that can run alone.
type part struct {
	name string
	run  func(context.Context, *cluster, *verdicts) error
}

var duration = flag.Duration("duration", 2*time.Minute, "length of the load; it lasts longer if the faults, about a minute, need it")

// parts run in order. A file may append its own in an init function.
var parts = []part{
	{"load", func(ctx context.Context, c *cluster, v *verdicts) error {
		return (&soak{cluster: c, verdicts: v, duration: *duration}).run(ctx)
	}},
	{"limits", func(ctx context.Context, c *cluster, v *verdicts) error { return limits{c, v}.run(ctx) }},
	{"scale", func(ctx context.Context, c *cluster, v *verdicts) error { return scale{c, v}.run(ctx) }},
	{"share", func(ctx context.Context, c *cluster, v *verdicts) error { return share{c, v}.run(ctx) }},
	{"costly", func(ctx context.Context, c *cluster, v *verdicts) error { return costly{c, v}.run(ctx) }},
	{"bulk", func(ctx context.Context, c *cluster, v *verdicts) error { return bulk{c, v}.run(ctx) }},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("soak: ")
	v := &verdicts{out: os.Stdout}
	if err := run(v); err != nil {
		log.Print(err)
		os.Exit(2)
	}
	if v.failed > 0 {
		os.Exit(1)
	}
}

func run(v *verdicts) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if config, ok := rig.Role[replica.Config](); ok {
		return replica.Serve(ctx, config)
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := flag.String("only", "", "run one part: "+strings.Join(names, ", "))
	flag.Parse()
	if flag.NArg() > 0 || *duration <= 0 || *only != "" && !slices.Contains(names, *only) {
		return fmt.Errorf("it takes only flags; -duration must be positive, and -only one of %s", strings.Join(names, ", "))
	}
	ctx, cancel := context.WithTimeout(ctx, *duration+overtime)
	defer cancel()

	c := new(cluster)
	if err := c.open(ctx); err != nil {
		return errors.Join(err, c.close(false))
	}
	err := runParts(ctx, c, v, *only)
	fmt.Fprintf(v.out, "\n%d checks held, %d failed.\n", v.held, v.failed)
	keepLogs := v.failed > 0 || err != nil && !errors.Is(ctx.Err(), context.Canceled)
	if keepLogs {
		log.Printf("the replicas' logs are in %s", c.dir)
	}
	return errors.Join(err, c.close(keepLogs))
}

func runParts(ctx context.Context, c *cluster, v *verdicts, only string) error {
	for _, p := range parts {
		if only != "" && only != p.name {
			continue
		}
		if err := p.run(ctx, c, v); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}
