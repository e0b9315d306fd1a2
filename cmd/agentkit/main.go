// Agentkit turns annotated GORM models into safe MCP tools, and guards what they
// expose.
//
// Usage:
//
//	agentkit init [folder]
//	agentkit add [folder] Model ...
//	agentkit generate [--force] [folder ...]
//	agentkit verify [--format FORMAT] [folder ...]
//	agentkit diff --against REF|FILE [--fail-on widening,breaking] [--format FORMAT] [folder ...]
//	agentkit explain [folder ...] [type ...]
//
// The exit status is 0 if all is well, 1 if there are findings, and 2 if the
// command could not run.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"

	"github.com/agentkit/agentkit/gen"
)

func main() { os.Exit(run()) }

func run() int {
	// The process is brief and its heap small, so collecting is mostly wasted time.
	debug.SetGCPercent(300)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return gen.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}
